"""The mlxtend peer. It mines sets, so each window of tokens becomes a set of placed items."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from mlxtend.frequent_patterns import fpgrowth

from patternner.kernels.engine import NO_STEP
from patternner.kernels.mining import NO_MARK
from patternner.learn.paper.search import Found, Ladder

Placed = tuple[str, int, int]
"""`token`, `close` or `open`; how far into the window; and which item or marker."""
Window = frozenset[Placed]


def windows(ladder: Ladder, length: int) -> list[Window]:
    """One from each token, cut short at the end of its sentence."""
    edges = np.flatnonzero(~ladder.is_token)
    ends = np.minimum(ladder.starts + length, edges[np.searchsorted(edges, ladder.starts)])
    return [
        _placed(ladder.steps[start:end], ladder.marks[start : end + 1])
        for start, end in zip(ladder.starts, ends, strict=True)
    ]


def has_marker(window: Window) -> bool:
    return any(kind != "token" for kind, _, _ in window)


class Itemsets:
    """The windows as the table that fpgrowth takes, without the items that are too rare."""

    def __init__(self, rows: Sequence[Window], support: int, *, sparse: bool) -> None:
        counts = Counter(item for row in rows for item in row)
        frequent = sorted(item for item, count in counts.items() if count >= support)
        self._columns = {item: column for column, item in enumerate(frequent)}
        cells = np.zeros((len(rows), len(frequent)), np.bool_)
        for cell_row, row in zip(cells, rows, strict=True):
            cell_row[[self._columns[item] for item in row if item in self._columns]] = True
        self._table = pd.DataFrame(cells).astype(pd.SparseDtype(bool, False) if sparse else bool)
        self._share = (support - 0.5) / len(rows)  # safe from rounding
        self._found = pd.DataFrame()

    def search(self) -> None:
        self._found = fpgrowth(self._table, min_support=self._share)

    def __len__(self) -> int:
        return len(self._found)

    def agreeing(self, rules: Found) -> int:
        """For how many of the rules the last search found the same support."""
        counts = (self._found["support"] * len(self._table)).round()
        supports = dict(zip(self._found["itemsets"], counts, strict=True))
        return sum(
            supports.get(frozenset(map(self._columns.get, _placed(steps[:, None], marks)))) == count
            for steps, marks, count in zip(rules.steps, rules.marks, rules.support, strict=True)
        )


def _placed(steps: np.ndarray, marks: np.ndarray) -> Window:
    """`steps` is (tokens, rungs), and `marks` is (tokens + 1, 2)."""
    tokens = (
        ("token", offset, item)
        for offset, items in enumerate(steps.tolist())
        for item in items
        if item != NO_STEP
    )
    markers = (
        (side, offset, marker)
        for offset, pair in enumerate(marks.tolist())
        for side, marker in zip(("close", "open"), pair, strict=True)
        if marker != NO_MARK
    )
    return frozenset((*tokens, *markers))
