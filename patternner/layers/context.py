"""What the layers share while they annotate one batch of documents."""

from collections.abc import Iterable, Sequence
from copy import copy
from typing import NamedTuple, TypeVar

import numpy as np

from patternner.arrays.automaton import Firings
from patternner.arrays.bonuses import Bonuses
from patternner.arrays.itemise import read_items
from patternner.arrays.items import Items
from patternner.arrays.layout import as_written
from patternner.arrays.spans import Spans
from patternner.document import Argument, Document, Entity, Relation
from patternner.layers.entities.find import Draft, EntityFinder
from patternner.layers.frames import Frames, PairPaths
from patternner.layers.plan import LayerPlan, View
from patternner.rules.rule import Section

_Scored = TypeVar("_Scored", Entity, Relation, Argument)


class Decoding(NamedTuple):
    """What the decoder saw and chose in one section, kept for explanations."""

    section: Section
    frames: Frames
    source: np.ndarray
    """For each position of `items`, the position of the frames that it copies."""
    items: Items
    scores: np.ndarray
    bonuses: Bonuses
    found: Spans


class LayerContext:
    """A batch with its outermost entities drafted, and the plan that is being run on it."""

    def __init__(
        self,
        plan: LayerPlan,
        finder: EntityFinder,
        documents: Sequence[Document],
        min_score: float = 0.0,
        *,
        traced: bool = False,
    ) -> None:
        self.plan, self.finder, self.min_score = plan, finder, min_score
        self.draft = finder.draft(documents)
        self.batch = self.draft.analysis.batch
        self.paths: PairPaths | None = None
        """The paths that rules for relations may follow."""
        self.triggers: Sequence[Sequence[Entity]] = ()
        """The new triggers of each document, those below the minimum score included."""
        self.decodings: list[Decoding] = []
        self.matches: list[tuple[str, Frames, Firings]] = []
        """The firings of a grammar's rules, with their layer and frames. Like the decodings, they
        are kept only if the run is `traced`."""
        self._traced = traced
        self._batch_items: dict[bool, Items] = {}

    def with_draft(self, draft: Draft) -> "LayerContext":
        """A context for the same batch with other outermost entities, and with nothing traced."""
        context = copy(self)
        context.draft = draft
        context.clear_trace()
        return context

    def clear_trace(self) -> None:
        self.decodings, self.matches = [], []

    def record(self, decoding: Decoding) -> None:
        if self._traced:
            self.decodings.append(decoding)

    def as_mined(self, documents: Sequence[Document]) -> Sequence[Document]:
        """The documents with their entities' types under the names that the rules know."""
        if not self.plan.as_mined:
            return documents
        return [document.renamed(self.plan.as_mined) for document in documents]

    def above_minimum(self, findings: Iterable[_Scored]) -> list[_Scored]:
        """A grammar's findings have no score, and always stay."""
        return [found for found in findings if found.score is None or found.score >= self.min_score]

    def items(self, frames: Frames) -> Items:
        """The items of some frames, as the rules with a weight number them."""
        return self._frame_items(frames, self.plan.view, for_grammar=False)

    def fire_grammar(self, layer: str, frames: Frames) -> Firings:
        """Where a layer's rules without a weight match in some frames."""
        rules = self.plan.unweighed
        of_layer = rules.layer == layer
        if not of_layer.any():
            return Firings(rules.rule[:0], rules.rule[:0])
        gap, slot = rules.matcher.fire(self._frame_items(frames, rules.view, for_grammar=True))
        firings = Firings(gap[of_layer[slot]], slot[of_layer[slot]])
        if self._traced:
            self.matches.append((layer, frames, firings))
        return firings

    def _frame_items(self, frames: Frames, view: View, *, for_grammar: bool) -> Items:
        """The whole batch is read once for each view. A grammar sees words in their own case."""
        if for_grammar not in self._batch_items:
            draft = self.draft
            layout = as_written(draft.analysis.layout) if for_grammar else draft.analysis.layout
            items = read_items(view.reader, layout, draft.listed, draft.workings.tags)
            self._batch_items[for_grammar] = items
        return frames.items(self._batch_items[for_grammar], view.number)
