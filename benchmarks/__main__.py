"""Run patternner beside its peers, on one core, and print the results as Markdown."""

import argparse
import os
import time
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.output import progress

SECTIONS = (
    "packs",
    "paper",
    "miner",
    "accuracy",
    "ingredients",
    "casing",
    "calibration",
    "curve",
    "speed",
    "install",
    "commands",
    "interfaces",
    "cluster",
    "shipped",
    "hybrid",
    "partial",
    "first_mentions",
    "effort",
    "raw_beside",
    "raw_round",
    "linking",
    "matcher",
    "review",
    "fixes",
    "relations",
    "joint",
    "descriptors",
    "paths",
    "events",
    "templates",
)
OPTIONAL_SECTIONS = ("distilling", "paper_command")
THREAD_VARIABLES = (
    "MKL_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "data", type=Path, help="the folder that holds entities/, events/ and the rest"
    )
    parser.add_argument(
        "sections",
        nargs="*",
        metavar="section",
        help=f"default: {' '.join(SECTIONS)}; only if named: {' '.join(OPTIONAL_SECTIONS)}",
    )
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--figures", type=Path, default=Path("docs"), help="default: docs")
    parser.add_argument(
        "--scale", type=float, default=1.0, help="multiplies the size of synthetic inputs"
    )
    options = parser.parse_intermixed_args()
    if not (options.data / "entities").is_dir():
        parser.error(f"{options.data} has no folder named entities.")
    if unknown := set(options.sections) - {*SECTIONS, *OPTIONAL_SECTIONS}:
        parser.error(f"there is no section {min(unknown)!r}. --help lists them.")
    return options


def main() -> None:
    options = arguments()
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))
    from benchmarks.run import Run  # NumPy reads those variables when it is first imported

    with TemporaryDirectory() as scratch:
        run = Run(options.data, options.split, Path(scratch), options.figures, options.scale)
        print(run.description(), end="\n\n")
        for name in options.sections or SECTIONS:
            start = time.perf_counter()
            for block in import_module(f"benchmarks.sections.{name}").report(run):
                print(block, end="\n\n", flush=True)
            progress(f"Section {name} took {time.perf_counter() - start:.0f} s")


if __name__ == "__main__":
    main()
