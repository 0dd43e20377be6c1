"""A run on a Dask cluster. Each input file is a task, which its worker reads and writes itself."""

import hashlib
import json
import logging
import os
import pickle
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from patternner.errors import Failure, InputError, PatternnerError
from patternner.files.addresses import cause_of, is_remote
from patternner.files.atomic import checksum, remove_drafts, replacing, writing
from patternner.files.cache import code_digest
from patternner.files.reading import is_compressed
from patternner.formats.batching import batches, size_on_disk
from patternner.formats.reading import File
from patternner.formats.source import ReadOptions
from patternner.formats.table import format_named
from patternner.runs.job import Job, JobSpec
from patternner.runs.resume import Fingerprint, refuse_changes
from patternner.runs.stream import AnnotationRun, NothingDone, RunListener
from patternner.runs.totals import RunTotals
from patternner.workers import Pool

try:
    from distributed import Client, KilledWorker, WorkerPlugin, as_completed, get_worker
    from distributed.comm import CommClosedError
except ImportError:
    raise PatternnerError("--scheduler needs Dask. Run: pip install 'patternner[dask]'") from None

_RECORDS, _MANIFEST = ".patternner", "run.json"

Receipt = dict[str, Any]
"""What there is to report of a finished shard, as JSON: its `totals`, `failures` and `sha256`."""


class Shard(NamedTuple):
    """One input file, and where its output goes."""

    file: File
    size: int
    out: Path
    receipt: Path
    """Written once `out` is whole."""


def annotate_shards(
    run: AnnotationRun, address: str, to: str, out: Path | None, *, resume: bool
) -> list[Path]:
    """Write a file into the folder `out` for each file of the run, and give their paths."""
    if out is None or to not in ("jsonl", "parquet"):
        raise PatternnerError("--scheduler writes jsonl or parquet, to a folder that --out names.")
    shards = _shards(run.files, to, out.absolute())
    if not shards:
        raise NothingDone
    now = run.fingerprint(to)
    _check_folder(out, now, resume=resume)
    with writing(out):
        finished = {
            shard: json.loads(shard.receipt.read_bytes())
            for shard in (shards if resume else ())
            if shard.receipt.exists() and shard.out.exists()
        }
    waiting = [shard for shard in shards if shard not in finished]
    if finished:
        run.listener.say(f"Resuming after {len(finished):,} of {len(shards):,} shards.")
    total, bytes_done = sum(shard.size for shard in shards) or 1, 0

    def take(shard: Shard, receipt: Receipt) -> None:
        nonlocal bytes_done
        bytes_done += shard.size
        run.totals.add(RunTotals.from_dict(receipt["totals"]))
        if receipt["sha256"]:
            run.checksums[shard.out] = receipt["sha256"]
        for failure in receipt["failures"]:
            run.fail(Failure(*failure))

    for shard, receipt in finished.items():
        take(shard, receipt)
    if waiting:
        with _connect(address) as client:
            _write_json(out / _RECORDS / _MANIFEST, now)
            run.listener.advance(run.totals.documents, bytes_done / total)
            for shard, receipt in _receipts(client, run, waiting, to, out):
                take(shard, receipt)
                run.listener.advance(run.totals.documents, bytes_done / total)
    with writing(out):
        remove_drafts(path for shard in shards for path in (shard.out, shard.receipt))
    run.require_documents()
    return [shard.out for shard in shards if shard.out in run.checksums]


def _shards(files: Sequence[File], to: str, out: Path) -> list[Shard]:
    shards: dict[str, Shard] = {}
    for number, (path, name) in enumerate(files):
        if (size := size_on_disk(path)) is None:
            raise InputError("this is not a file, and workers read only files. Check it.", path)
        output = f"{name}.{to}.gz" if to == "jsonl" and is_compressed(path) else f"{name}.{to}"
        if namesake := shards.get(output.casefold()):
            raise PatternnerError(
                f"{namesake.file.path} and {path} would both be written to {output}. Rename one, "
                "or name a folder that holds both."
            )
        receipt = out / _RECORDS / f"{number}.json"
        shards[output.casefold()] = Shard(File(path.absolute(), name), size, out / output, receipt)
    return list(shards.values())


def _check_folder(out: Path, now: Fingerprint, *, resume: bool) -> None:
    manifest = out / _RECORDS / _MANIFEST
    with writing(out):
        if not manifest.exists():
            if out.exists() and (out.is_file() or any(out.iterdir())):
                raise PatternnerError(f"{out} is not a new or empty folder. Name one that is.")
        elif resume:
            refuse_changes(json.loads(manifest.read_bytes()), now, "name a new folder")
        else:
            raise PatternnerError(
                f"{out} holds an earlier run. Add --resume, or name a new folder."
            )


def _connect(address: str) -> Any:
    # It would log a traceback for each failure that is explained below.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        return Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise PatternnerError(
            f"no Dask scheduler answers at {address} ({error}). "
            "Give the address that `dask scheduler` printed."
        ) from None


def _receipts(
    client: Any, run: AnnotationRun, shards: Sequence[Shard], to: str, out: Path
) -> Iterator[tuple[Shard, Receipt]]:
    # Named after the output, so that resuming replaces the plugin that a killed client left.
    name = f"patternner-{hashlib.sha256(os.fsencode(str(out.resolve()))).hexdigest()[:16]}"
    client.register_plugin(_BookPlugin(run.spec, run.pool.call(pickle.dumps)), name=name)
    if not client.nthreads():
        run.listener.say("Waiting for a worker to join the scheduler.")
    task = partial(_annotate_shard, name, run.reading, to)
    futures = {
        # The largest go first, so that none is left to run alone at the end. The shard is no
        # argument of the task, or Dask would search the tuple for tasks and keys.
        client.submit(partial(task, shard), pure=False, priority=shard.size): shard
        for shard in shards
    }
    is_connected = True
    try:
        for future in as_completed(futures, loop=client.loop):
            try:
                yield futures[future], _result(client, future)
            except KilledWorker:
                cause = "this shard was left out: its workers kept dying. --resume tries it again."
                run.fail(InputError(cause, futures[future].file.path))
    except (CancelledError, CommClosedError):
        is_connected = False
        raise PatternnerError(
            "the scheduler went away or cancelled the run. Go on with --resume."
        ) from None
    finally:
        if is_connected:
            client.cancel(list(futures))
            client.unregister_worker_plugin(name)


def _result(client: Any, future: Any) -> Receipt:
    """Wait in steps: a request may never be answered if the scheduler dies meanwhile."""
    while client.status == "running":
        with suppress(TimeoutError):
            return future.result(timeout=10)
    raise CancelledError


class _BookPlugin(WorkerPlugin):
    """The book as it was opened. The scheduler gives a plugin to each worker, whenever it joins.

    Each of the worker's threads gets a process, so they do not contend for the interpreter, and a
    document that kills its process does not take the worker with it.
    """

    def __init__(self, spec: JobSpec, job: bytes) -> None:
        self.spec, self._job, self._digest = spec, job, code_digest()

    def setup(self, worker: Any) -> None:
        self.is_same_code = code_digest() == self._digest
        make = partial(pickle.loads, self._job)
        self.pool = Pool[Job](make, worker.state.nthreads, worker.local_directory)

    def teardown(self, worker: Any) -> None:
        self.pool.close()


def _annotate_shard(name: str, reading: ReadOptions, to: str, shard: Shard) -> Receipt:
    """The task that a Dask worker runs, with the plugin of that name."""
    worker = get_worker()
    for path in (shard.file.path, shard.receipt.with_name(_MANIFEST)):
        _require_visible(path, worker.address)
    plugin = worker.plugins[name]
    if not plugin.is_same_code:
        raise PatternnerError(
            f"the worker at {worker.address} has another version of patternner. Install this one."
        )
    files, pool, failures = [shard.file], plugin.pool, list[tuple]()
    book = pool.call(Job.describe)
    listener = RunListener(lambda error: failures.append(Failure.of(error).args))
    run = AnnotationRun(files, reading, batches(files, reading), plugin.spec, pool, book, listener)
    written = []
    with suppress(NothingDone):
        # No journal: a worker that was given up for dead may still hold its lock.
        written = run.write(format_named(to), shard.out, resume=None)
    receipt: Receipt = {"totals": run.totals.as_dict(), "failures": failures, "sha256": None}
    if written:
        with writing(shard.out):
            receipt["sha256"] = checksum(shard.out)
        _write_json(shard.receipt, receipt)
    return receipt


def _require_visible(path: Path, worker: str) -> None:
    try:
        path.stat()
    except Exception as error:
        advice = (
            "Give every worker the store's credentials and endpoint."
            if is_remote(path)
            else "Give the input and the output the same paths on every machine, or use addresses."
        )
        raise PatternnerError(
            f"the worker at {worker} cannot see {path} ({cause_of(error)}). {advice}"
        ) from None


def _write_json(path: Path, value: object) -> None:
    with replacing(path) as file:
        file.write(json.dumps(value).encode())
