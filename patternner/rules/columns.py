"""The columns in which a gap's markers are scored, and the lattice of which may follow which.

With n types, column 0 is `<no entity>`. Then come the n markers that go on, the n that open and the
n that close.
"""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from itertools import chain, product

import numpy as np

from patternner.arrays.decode import Lattice
from patternner.arrays.ragged import ints
from patternner.arrays.spans import Spans
from patternner.errors import PatternnerError
from patternner.kernels.engine import PAIR_CELLS
from patternner.rules.rule import FIRST, OUTSIDE, GapClass, Marker, MarkerKind

_TYPED: tuple[MarkerKind, ...] = ("inside", "open", "close")


class Columns:
    """The columns of entities. State 0 is outside, and state `t` is inside a `types[t - 1]`.

    Where one entity follows another, the gap scores the closing plus the opening. A book that
    lists weights for whole gap classes instead has a column for each such pair that it names,
    and no other pair is possible.
    """

    def __init__(self, types: Sequence[str], pairs: Iterable[GapClass] | None = None) -> None:
        self.types = list(types)
        self.markers = [OUTSIDE, *(Marker(kind, name) for kind in _TYPED for name in types)]
        self._listed = pairs is not None
        gaps = [*((marker,) for marker in self.markers), *sorted(set(pairs or ()))]
        self._numbers: dict[GapClass, int] = {gap: number for number, gap in enumerate(gaps)}
        self._of_marker = {
            marker: [number for number, gap in enumerate(gaps) if marker in gap]
            for marker in self.markers
        }
        self.limit_any_type(types)
        self.entering = [n for n, gap in enumerate(gaps) if gap[-1].kind in ("open", "inside")]
        """The columns that put the next token in an entity."""

    def __len__(self) -> int:
        return len(self._numbers)

    def limit_any_type(self, names: Container[str]) -> None:
        """A marker with no type stands for that of each of these types."""
        self._any_type = [name for name in self.types if name in names]
        for kind in _TYPED:
            typed = (self._of_marker[Marker(kind, name)] for name in self._any_type)
            self._of_marker[Marker(kind)] = list(chain.from_iterable(typed))

    def of_marker(self, marker: Marker) -> list[int]:
        if marker not in self._of_marker:
            raise PatternnerError(
                "this marker cannot be weighed here. One with `after` goes neither with lists of "
                "weights, nor with <no earlier>, nor with descriptors."
            )
        return self._of_marker[marker]

    def known(self, marker: Marker) -> list[int]:
        """A marker's columns. It has none if its type is not among these."""
        return self._of_marker.get(marker, [])

    def states_of(self, marker: Marker) -> list[int]:
        names = [marker.type] if marker.type else self._any_type
        return [state for state, name in enumerate(self.types, 1) if name in names]

    def of_gap(self, gap: GapClass) -> list[int]:
        return [self._numbers[gap]] if gap else list(range(len(self.types) + 1))

    def scored(self, markers: GapClass) -> list[int]:
        """The columns that score a gap with one marker, or with a closing and an opening."""
        if markers in self._numbers:
            return [self._numbers[markers]]
        return [self._numbers[marker,] for marker in markers]

    def _add_marker(self, marker: Marker) -> int:
        column = self._numbers[marker,] = len(self.markers)
        self._of_marker[marker] = [column]
        self.markers.append(marker)
        return column

    def lattice(self) -> Lattice:
        if not self._listed:
            return Lattice(len(self.types), len(self))
        state = {name: number for number, name in enumerate(self.types, 1)}
        pairs = ((gap, column) for gap, column in self._numbers.items() if len(gap) == 2)
        return self._with_pairs(
            (state[gap[0].type], state[gap[1].type], column, -1, -1) for gap, column in pairs
        )

    def _with_pairs(self, pairs: Iterable[tuple[int, ...]]) -> Lattice:
        """A lattice in which one span follows another only in these ways."""
        table = ints(list(pairs)).reshape(-1, PAIR_CELLS)
        return Lattice(len(self.types), len(self), chains=False, pairs=table)

    def gold(self, spans: Spans, edges: np.ndarray) -> np.ndarray:
        """(gaps, 2): the column of each gap's marker, and of a second one or -1."""
        count, gap_count = len(self.types), edges[-1] + 2
        change = np.zeros(gap_count + 1, np.int32)
        change[spans.start + 1] += spans.state
        change[spans.end] -= spans.state
        gold = np.stack([np.cumsum(change[:-1]), np.full(gap_count, -1)], axis=1)
        gold[spans.end, 0] = 2 * count + spans.state
        gold[spans.start, (gold[spans.start, 0] > 0).astype(int)] = count + spans.state
        return ints(gold)


class Succession(Columns):
    """Columns with markers such as `<VP after NP>`, so that a book can learn which type follows
    which. Where one span follows another, the gap scores that on top of the closing and opening."""

    def __init__(self, types: Sequence[str], followers: Iterable[Marker]) -> None:
        super().__init__(types)
        self._by_states = np.full((len(types) + 1, len(types) + 1), -1, np.int32)
        for marker in followers:
            before, after = (self.types.index(name) + 1 for name in (marker.after, marker.type))
            self._by_states[before, after] = self._add_marker(marker)

    @classmethod
    def seen(cls, columns: Columns, spans: Spans, fewest: int) -> Columns:
        """Plain columns, with a marker for each pair of types that the spans have often enough."""
        if type(columns) is not Columns:
            return columns
        _, before, after = np.intersect1d(spans.end, spans.start, return_indices=True)
        pairs = Counter(zip(spans.state[after].tolist(), spans.state[before].tolist(), strict=True))
        names = ["", *columns.types]
        followers = [
            Marker("follows", names[later], names[earlier])
            for (later, earlier), count in sorted(pairs.items())
            if count >= fewest
        ]
        return cls(columns.types, followers) if followers else columns

    def lattice(self) -> Lattice:
        count = len(self.types)
        return self._with_pairs(
            (before, after, 2 * count + before, count + after, self._by_states[before, after])
            for before, after in product(range(1, count + 1), repeat=2)
        )

    def gold(self, spans: Spans, edges: np.ndarray) -> np.ndarray:
        """With a third column for each gap."""
        gold, count = super().gold(spans, edges), len(self.types)
        third, both = np.full(len(gold), -1), gold[:, 1] >= 0
        third[both] = self._by_states[gold[both, 0] - 2 * count, gold[both, 1] - count]
        return ints(np.c_[gold, third])


class FirstSpan(Columns):
    """The columns of triggers. The first span of a sentence also scores `<no earlier>`, which lets
    a book learn that most sentences have one event, and few have two."""

    def __init__(self, types: Sequence[str]) -> None:
        super().__init__(types)
        self._add_marker(FIRST)

    def lattice(self) -> Lattice:
        return Lattice(len(self.types), len(self), has_start=True, first_column=len(self) - 1)

    def gold(self, spans: Spans, edges: np.ndarray) -> np.ndarray:
        gold, starts = super().gold(spans, edges), np.sort(spans.start)
        firsts = np.unique(np.searchsorted(edges, starts), return_index=True)[1]
        gold[starts[firsts], 1] = len(self) - 1
        return gold


class OneSpan(Columns):
    """The columns of descriptors. A frame has at most one span."""

    def lattice(self) -> Lattice:
        return Lattice(len(self.types), len(self), chains=False, reopens=False, has_start=True)


class Links(Columns):
    """The columns of relations. A pair is a sentence of one gap, with a column for each answer."""

    def __init__(self, types: Sequence[str]) -> None:
        self.types, self.markers = list(types), [Marker("link", name) for name in ("", *types)]
        self._numbers = {(marker,): number for number, marker in enumerate(self.markers)}
        self._of_marker = {marker: [number] for number, marker in enumerate(self.markers)}
        self.entering = []

    def lattice(self) -> Lattice:
        return Lattice(0, len(self))

    def gold(self, spans: Spans, edges: np.ndarray) -> np.ndarray:
        gold = np.tile(ints([0, -1]), (edges[-1] + 2, 1))
        gold[spans.start, 0] = spans.state
        return gold
