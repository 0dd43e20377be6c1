"""Gold annotation as the learner takes it: a layer's frames, and their spans level by level."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from patternner.arrays.ragged import ints
from patternner.arrays.spans import Spans, painted
from patternner.document import Document, Entity, nesting_levels
from patternner.errors import PatternnerError
from patternner.layers.frames import Frames, PairPaths
from patternner.layers.signatures import Signature
from patternner.rules.columns import Columns
from patternner.rules.layers import LayerSpec, spec_of
from patternner.text.batch import Batch

DEEPEST_LEVEL = 4
MOST_TYPES = 200
NO_ANNOTATION = (
    "this corpus has no entities or events to learn from. Mine annotated text, such as "
    "<pers>Ada Quill</pers>; `patternner check` shows how a file is read. For raw text, give a "
    "few names of each type with --seeds."
)


class AnnotatedBatch(NamedTuple):
    """Annotated documents with their tokens, and the options for making frames of them."""

    documents: Sequence[Document]
    batch: Batch
    fewest_nested: float = inf
    """How many spans a nested level must have."""
    subjects: Mapping[str, str] | None = None
    """The types that are related across sentences. By default the documents decide."""
    paths: PairPaths | None = None
    """The paths that the frames of relations carry."""
    signature: Signature | None = None
    """The one kind of pair that gets frames for relations, in place of those that are related."""


class GoldLevel(NamedTuple):
    """The spans at one depth of nesting, as positions of a layer's frames."""

    spans: Spans
    """A relation is a span of one position: the number of its pair's frame, counted from 1."""
    columns: Columns

    def states(self, position_count: int) -> np.ndarray:
        """The state of each position: 0 outside a span."""
        return painted(self.spans, position_count, 0).astype(np.int64)


class LayerGold(NamedTuple):
    """What a corpus has in one layer."""

    layer: str
    frames: Frames
    levels: list[GoldLevel]
    """Empty if the corpus lacks the layer."""

    @property
    def spec(self) -> LayerSpec:
        return spec_of(self.layer)

    def counts(self) -> dict[str, int]:
        """How many spans each type has, at any level."""
        counts = Counter(
            columns.types[state - 1]
            for spans, columns in self.levels
            for state in spans.state.tolist()
        )
        return dict(sorted(counts.items()))


def gold_levels(spans: Spans, types: Sequence[str], fewest_nested: float) -> list[GoldLevel]:
    """Sort spans by depth. Their states index `types`; each level numbers its own from 1."""
    names = [types[state] for state in spans.state.tolist()]
    levels: list[GoldLevel] = []
    for level in nesting_levels(map(Entity, spans.start.tolist(), spans.end.tolist(), names)):
        if len(levels) == DEEPEST_LEVEL or (levels and len(level) < fewest_nested):
            break
        start, end, names, *_ = map(list, zip(*level, strict=True))
        states = number_types(names)
        numbered = Spans(ints(start), ints(end), ints([states[name] for name in names]))
        levels.append(GoldLevel(numbered, Columns(list(states))))
    return levels


def number_types(names: Iterable[str]) -> dict[str, int]:
    """A state for each type, from 1 in alphabetical order."""
    types = sorted(set(names))
    if len(types) > MOST_TYPES:
        raise PatternnerError(
            f"this corpus has {len(types):,} types in one layer, and the limit is {MOST_TYPES}. "
            "`patternner check` lists them; was the wrong column read as the tags?"
        )
    return {name: state for state, name in enumerate(types, 1)}
