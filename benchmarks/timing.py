"""Median times of functions and of whole commands."""

import json
import subprocess
import sys
from collections.abc import Callable
from statistics import median
from timeit import repeat
from typing import NamedTuple

from benchmarks.output import progress

REPEATS = 3
LONG = 10
"""Seconds. With `unless_long`, what takes more is run only once."""


class Usage(NamedTuple):
    seconds: float
    peak_bytes: int
    output: str


def time_call(function: Callable[[], object]) -> float:
    return median(repeat(function, number=1, repeat=REPEATS))


def time_module(*arguments: object, repeats: int = REPEATS, unless_long: bool = False) -> Usage:
    """Run `python -m ARGUMENTS`: its median time, its highest memory and its last output."""
    words = list(map(str, arguments))
    progress(f"Timing {' '.join(words)}")
    command = [sys.executable, "-m", "benchmarks.meter", sys.executable, "-m", *words]
    runs: list[Usage] = []
    while len(runs) < repeats and not (unless_long and runs and runs[0].seconds > LONG):
        runs.append(Usage(**json.loads(subprocess.check_output(command))))
    seconds, peaks, outputs = zip(*runs, strict=True)
    return Usage(median(seconds), max(peaks), outputs[-1])


def time_command(*arguments: object) -> Usage:
    """One run of `patternner ARGUMENTS`."""
    return time_module("patternner", *arguments, repeats=1)
