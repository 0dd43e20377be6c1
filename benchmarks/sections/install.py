"""Installing from a clone, with and without a C compiler, and the first use afterwards."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from time import perf_counter

from benchmarks.output import progress, table
from benchmarks.run import Run

ROOT = Path(__file__).resolve().parents[2]
SENTENCE, LATER_RUNS = b"On 3 May, Ada Quill sold Acme Ltd in Lisbon.", 5


def report(run: Run) -> Iterator[str]:
    yield "## Installing"
    yield (
        "`pip install .` in a new clone of the last commit and a new virtual environment, on all "
        "cores. The first use tags a sentence with the English book, with a home and a cache that "
        f"cannot be written; a later one is the median of {LATER_RUNS} with a cache."
    )
    rows = [
        ["The machine's", *_install(run, "with")],
        ["None on the PATH", *_install(run, "without")],
    ]
    yield table(["C compiler", "Install", "First use", "Later use", "Ratio (target ≤ 1.5)"], rows)


def _install(run: Run, compiler: str) -> list[str]:
    progress(f"Installing {compiler} a compiler")
    source, folder = run.scratch / f"source-{compiler}", run.scratch / f"venv-{compiler}"
    subprocess.run(["git", "clone", "--quiet", ROOT, source], check=True)
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    if compiler == "without":
        environment |= {"PATH": str(folder / "bin"), "CC": ""}

    def seconds(command: Sequence[object], **more: str) -> float:
        start, words = perf_counter(), list(map(str, command))
        subprocess.run(
            words,
            input=SENTENCE,
            env=environment | more,
            cwd=folder,
            capture_output=True,
            check=True,
        )
        return perf_counter() - start

    installing = seconds([folder / "bin/pip", "install", source])
    tag = [folder / "bin/patternner", "annotate", "--lang", "en"]
    first = seconds(tag, HOME=os.devnull, PATTERNNER_CACHE=os.devnull)
    cache = str(run.scratch / f"cache-{compiler}")
    later = median(seconds(tag, PATTERNNER_CACHE=cache) for _ in range(LATER_RUNS))
    return [f"{installing:.0f} s", f"{first:.2f} s", f"{later:.2f} s", f"{first / later:.2f}"]
