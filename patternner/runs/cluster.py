"""Shards on a Dask cluster. A task is one shard, which its worker reads and writes itself."""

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
from patternner.files.atomic import remove_drafts, replacing, writing
from patternner.files.cache import code_digest
from patternner.files.reading import is_compressed
from patternner.formats.batching import batches, size_on_disk
from patternner.formats.reading import File
from patternner.formats.source import ReadOptions
from patternner.formats.table import format_named
from patternner.runs.job import Job, Recipe
from patternner.runs.resume import Fingerprint, fingerprint, refuse_changes
from patternner.runs.stream import Listener, NothingDone, Run
from patternner.runs.tally import Tally
from patternner.workers import Pool

try:
    from distributed import Client, KilledWorker, WorkerPlugin, as_completed, get_worker
    from distributed.comm import CommClosedError
except ImportError:
    raise PatternnerError("--scheduler needs Dask. Run: pip install 'patternner[dask]'") from None

_RECORDS, _MANIFEST = ".patternner", "run.json"


class Shard(NamedTuple):
    file: File
    size: int
    out: Path
    receipt: Path
    """Written once `out` is whole, with what there is to report."""


def annotate_shards(
    run: Run, address: str, to: str, out: Path | None, *, resume: bool
) -> list[Path]:
    """Write a file into the folder `out` for each file of the run, and give their paths."""
    if out is None or to not in ("jsonl", "parquet"):
        raise PatternnerError("--scheduler writes jsonl or parquet, to a folder that --out names.")
    shards = _shards(run.files, to, out.absolute())
    if not shards:
        raise NothingDone
    now = fingerprint(run.files, run.pool.call(Job.fingerprint), run.recipe, run.reading, to)
    _check_folder(out, now, resume=resume)
    waiting = [shard for shard in shards if not (shard.receipt.exists() and shard.out.exists())]
    finished = sorted(set(shards) - set(waiting))
    if finished:
        run.listener.say(f"Resuming after {len(finished):,} of {len(shards):,} shards.")
    total, behind = sum(shard.size for shard in shards) or 1, 0

    def take(shard: Shard, receipt: dict[str, Any]) -> None:
        nonlocal behind
        behind += shard.size
        run.tally.add(Tally.from_dict(receipt["tally"]))
        for failure in receipt["failures"]:
            run.fail(Failure(*failure))

    for shard in finished:
        take(shard, json.loads(shard.receipt.read_bytes()))
    if waiting:
        with _connected(address) as client:
            with replacing(out / _RECORDS / _MANIFEST) as file:
                file.write(json.dumps(now).encode())
            run.listener.advance(run.tally.documents, behind / total)
            for shard, receipt in _receipts(client, run, waiting, to, out):
                take(shard, receipt)
                run.listener.advance(run.tally.documents, behind / total)
    remove_drafts(path for shard in shards for path in (shard.out, shard.receipt))
    if run.failures and not run.tally.documents:
        raise NothingDone
    return [shard.out for shard in shards if shard.out.exists()]


def _shards(files: Sequence[File], to: str, out: Path) -> list[Shard]:
    shards: dict[str, Shard] = {}
    for number, (path, name) in enumerate(files):
        if (size := size_on_disk(path)) is None:
            raise InputError("this is not a file, and workers read only files. Check it.", path)
        own = f"{name}.{to}" + ".gz" * (to == "jsonl" and is_compressed(path))
        if other := shards.get(own.casefold()):
            raise PatternnerError(
                f"{other.file.path} and {path} would both be written to {own}. Rename one, or "
                "name a folder that holds both."
            )
        receipt = out / _RECORDS / f"{number}.json"
        shards[own.casefold()] = Shard(File(path.absolute(), name), size, out / own, receipt)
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


def _connected(address: str) -> Any:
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
    client: Any, run: Run, shards: Sequence[Shard], to: str, out: Path
) -> Iterator[tuple[Shard, dict[str, Any]]]:
    # Named after the output, so that resuming replaces the plugin that a killed client left.
    name = f"patternner-{hashlib.sha256(os.fsencode(out.resolve())).hexdigest()[:16]}"
    client.register_plugin(_Book(run.recipe, run.pool.call(pickle.dumps)), name=name)
    if not client.nthreads():
        run.listener.say("Waiting for a worker to join the scheduler.")
    task = partial(_annotate_shard, name, run.reading, to)
    futures = {
        # The largest go first, so that none is left to run alone at the end.
        client.submit(task, _Sealed(shard), pure=False, priority=shard.size): shard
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


def _result(client: Any, future: Any) -> dict[str, Any]:
    """A request that is under way when the scheduler dies may never be answered."""
    while client.status == "running":
        with suppress(TimeoutError):
            return future.result(timeout=10)
    raise CancelledError


class _Sealed:
    """Keeps Dask from searching a tuple for tasks and keys."""

    def __init__(self, shard: Shard) -> None:
        self.shard = shard


class _Book(WorkerPlugin):
    """The book as it was opened. The scheduler gives a plugin to each worker, whenever it joins.

    Each of the worker's threads gets a process, so they do not contend for the interpreter, and a
    document that kills its process does not take the worker with it.
    """

    def __init__(self, recipe: Recipe, job: bytes) -> None:
        self.recipe, self._job, self._digest = recipe, job, code_digest()

    def setup(self, worker: Any) -> None:
        self.is_same_code = code_digest() == self._digest
        make = partial(pickle.loads, self._job)
        self.pool = Pool[Job](make, worker.state.nthreads, worker.local_directory)

    def teardown(self, worker: Any) -> None:
        self.pool.close()


def _annotate_shard(plugin: str, reading: ReadOptions, to: str, sealed: _Sealed) -> dict[str, Any]:
    worker, shard = get_worker(), sealed.shard
    for path in (shard.file.path, shard.receipt.with_name(_MANIFEST)):
        if not path.exists():
            raise PatternnerError(
                f"the worker at {worker.address} cannot see {path}. The input and the output "
                "must have the same paths on every machine."
            )
    book, failures = worker.plugins[plugin], list[tuple]()
    if not book.is_same_code:
        raise PatternnerError(
            f"the worker at {worker.address} has another version of patternner. Install this one."
        )
    listener = Listener(lambda error: failures.append(Failure.of(error).args))
    cut, described = batches([shard.file], reading), book.pool.call(Job.describe)
    run = Run([shard.file], reading, book.recipe, book.pool, listener, cut, Tally(), described)
    try:
        # No journal: a worker that was given up for dead may still hold its lock.
        run.write(format_named(to), shard.out, resume=None)
    except NothingDone:
        return {"tally": run.tally.as_dict(), "failures": failures}
    receipt = {"tally": run.tally.as_dict(), "failures": failures}
    with replacing(shard.receipt) as file:
        file.write(json.dumps(receipt).encode())
    return receipt
