"""CRFsuite with the features of a CRF++ template. This imports nothing of patternner's."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import pycrfsuite

from benchmarks.crf import PARAMETERS, open_model

Rows = Sequence[Sequence[str]]
"""The cells of one sentence."""

VARIANTS = {
    # CRF++ penalises w² / 2C, with C = 1, and weighs each feature for every label.
    "as CRF++": {
        "c1": 0.0,
        "c2": 0.5,
        "feature.possible_states": True,
        "feature.possible_transitions": True,
    },
    "light L2": {
        "c1": 0.0,
        "c2": 0.05,
        "feature.possible_states": True,
        "feature.possible_transitions": True,
    },
    "elastic net": PARAMETERS,
}


def expand(line: str, rows: Rows, token: int) -> str:
    """A line of a template, with the cells around one token in place of its macros."""

    def cell(macro: re.Match[str]) -> str:
        row = token + int(macro[1])
        if row < 0:
            return f"_B{row}"
        if row >= len(rows):
            return f"_B+{row - len(rows) + 1}"
        return rows[row][int(macro[2])]

    return re.sub(r"%x\[(-?\d+),(\d+)\]", cell, line)


def features(template: str, rows: Rows) -> list[list[str]]:
    """CRFsuite always weighs pairs of labels, which is what a bare B asks for."""
    lines = [line for line in template.splitlines() if line.startswith("U")]
    return [[expand(line, rows, token) for line in lines] for token in range(len(rows))]


def tags(
    template: str, variant: str, train: Iterable[Rows], test: Iterable[Rows], model: Path
) -> list[list[str]]:
    """Learn from the last column of `train`, and tag `test`."""
    trainer = pycrfsuite.Trainer("lbfgs", VARIANTS[variant], verbose=False)
    for rows in train:
        trainer.append(features(template, rows), [row[-1] for row in rows])
    trainer.train(str(model))
    tagger = open_model(model)
    return [tagger.tag(features(template, rows)) for rows in test]
