"""Two jobs and a loopback cluster against one job, and what a billion tokens would cost."""

import filecmp
import json
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks import synthetic, workload
from benchmarks.corpora.catalogue import CONLL
from benchmarks.output import mebibytes, progress, table
from benchmarks.run import Run
from benchmarks.timing import REPEATS, time_module

TOKENS = 10_000_000
SHARDS, WORKERS = 10, 2
BILLION = 1_000_000_000
DOLLARS_PER_CORE_HOUR = 0.05
"""An assumption, unlike the other figures."""
_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class Corpus(NamedTuple):
    shards: list[Path]
    tokens: int
    documents: int


def report(run: Run) -> Iterator[str]:
    sentences, tokens = workload.tagged_sentences(run, CONLL), round(run.scale * TOKENS)
    corpus = write_shards(sentences, tokens, run.scratch / "shards")
    yield "## Several cores and machines"
    yield from measure(run.scratch, workload.learners(run).book, corpus)


def write_shards(corpus: Sequence[synthetic.Tagged], wanted: int, folder: Path) -> Corpus:
    progress(f"Writing {wanted:,} tokens")
    folder.mkdir()
    shards = [folder / f"part-{number}.jsonl" for number in range(SHARDS)]
    sentences, tokens, documents = synthetic.recombined(corpus, wanted), 0, 0
    with ExitStack() as stack:
        files = [stack.enter_context(shard.open("w", encoding="utf-8")) for shard in shards]
        while own := list(islice(sentences, workload.SENTENCES_PER_DOCUMENT)):
            text = synthetic.paragraphs(list(map(synthetic.as_written, own)))
            record = {"id": f"d{documents}", "text": text}
            print(json.dumps(record), file=files[documents % SHARDS])
            tokens, documents = tokens + sum(map(len, own)), documents + 1
    return Corpus(shards, tokens, documents)


def measure(scratch: Path, book: Path, corpus: Corpus) -> Iterator[str]:
    annotate = ("patternner", "annotate", "--model", book)
    alone, paired = scratch / "one-job.jsonl", scratch / "two-jobs.jsonl"
    # The first use compiles the book, which would count in one shard's peak memory.
    time_module(*annotate, corpus.shards[0], "--out", alone, repeats=1)
    tenth = time_module(*annotate, corpus.shards[0], "--out", alone)
    one = time_module(*annotate, *corpus.shards, "--out", alone)
    two = time_module(*annotate, *corpus.shards, "--out", paired, "--jobs", 2)
    folders = [scratch / f"cluster-{repeat}" for repeat in range(REPEATS)]
    with _cluster(scratch) as address:
        command = (*annotate, *corpus.shards, "--scheduler", address)
        seconds = median(time_module(*command, "--out", out, repeats=1).seconds for out in folders)
    joined = b"".join((folders[0] / shard.name).read_bytes() for shard in corpus.shards)
    if not filecmp.cmp(alone, paired, shallow=False) or joined != alone.read_bytes():
        raise RuntimeError("the outputs differ")
    yield (
        f"{corpus.tokens:,} synthetic tokens in {corpus.documents:,} documents and {SHARDS} shards "
        "of JSON Lines, with the CoNLL-2003 book. Whole commands, start-up included; medians of "
        f"{REPEATS} runs. The outputs are the same bytes. The cluster's scheduler, client and "
        f"{WORKERS} workers share this machine. Memory is that of the largest process."
    )
    rows = {
        "One job": (one.seconds, mebibytes(one.peak_bytes)),
        "`--jobs 2`": (two.seconds, mebibytes(two.peak_bytes)),
        f"`--scheduler`, {WORKERS} workers": (seconds, ""),
    }
    yield table(
        ["Run", "Seconds", "Tokens a second", "Times one job", "Peak memory"],
        [
            [name, f"{own:.1f}", f"{corpus.tokens / own:,.0f}", f"{one.seconds / own:.2f}", memory]
            for name, (own, memory) in rows.items()
        ],
    )
    yield (
        f"With one job, {SHARDS} shards take {one.seconds / tenth.seconds:.1f} times as long as "
        f"one, and {one.peak_bytes / tenth.peak_bytes:.2f} times the memory."
    )
    scale = BILLION / corpus.tokens
    hours = scale * seconds * WORKERS / 3600
    read = sum(shard.stat().st_size for shard in corpus.shards)
    yield (
        f"At the cluster's rate, a billion tokens take {hours:.2f} core-hours: "
        f"${hours * DOLLARS_PER_CORE_HOUR:.2f} at an assumed ${DOLLARS_PER_CORE_HOUR} a core-hour. "
        f"They are {scale * read / 1e9:.1f} GB to read and {scale * len(joined) / 1e9:.1f} GB to "
        "write, uncompressed. This is extrapolated, and no network was measured."
    )


@contextmanager
def _cluster(scratch: Path) -> Iterator[str]:
    """The address of a scheduler whose workers have joined."""
    from distributed import Client

    file = scratch / "scheduler.json"
    with ExitStack() as stack:

        def start(*arguments: str) -> None:
            command = [sys.executable, "-m", "dask", *arguments, "--scheduler-file", str(file)]
            process = subprocess.Popen([*command, *_LOOPBACK], stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.terminate)

        start("scheduler", "--port", "0")
        for _ in range(WORKERS):
            start("worker", "--nthreads", "1", "--no-nanny", "--local-directory", str(scratch))
        deadline = time.monotonic() + 60
        while not file.exists():
            if time.monotonic() > deadline:
                raise RuntimeError("`dask scheduler` did not start")
            time.sleep(0.1)
        with Client(scheduler_file=str(file)) as client:
            client.wait_for_workers(WORKERS, timeout=60)
            address = client.scheduler.address
        yield address
