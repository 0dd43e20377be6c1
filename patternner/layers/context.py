"""What the layers after the entities share: their plan, and a batch's items for them."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from patternner.kernels.bonuses import Bonuses
from patternner.kernels.context import Layout, as_written
from patternner.kernels.decode import Spans
from patternner.kernels.itemise import read_items
from patternner.kernels.items import Items, derive
from patternner.kernels.match import Firings
from patternner.layers.entities.find import Draft
from patternner.layers.frames import Frames
from patternner.layers.layer_plan import LayerPlan, View
from patternner.layers.paths.items import Paths
from patternner.rules.rule import Section


class Decoding(NamedTuple):
    """How one section was decoded, for explanations."""

    section: Section
    frames: Frames
    source: np.ndarray
    """For each position of `items`, the one of the frames."""
    items: Items
    scores: np.ndarray
    bonuses: Bonuses
    found: Spans


class LayerContext:
    """One batch. With `traced`, it keeps what explanations need."""

    def __init__(self, plan: LayerPlan, draft: Draft, *, traced: bool = False) -> None:
        self.plan, self.draft, self.batch = plan, draft, draft.analysis.batch
        self.steps: list[Decoding] | None = [] if traced else None
        self.paths: Paths | None = None
        """Those that the last pass over the pairs could follow."""
        self.matches: list[tuple[str, Frames, Firings]] = []
        """If traced, the firings of the grammar's rules, each time with their layer and frames."""

    def items(self, frames: Frames) -> Items:
        """For the lines with a weight, before their tests are combined."""
        return frames.items(self._whole, self.plan.view.number)

    def derived(self, items: Items) -> Items:
        return derive(items, self.plan.clauses)

    def fire_grammar(self, layer: str, frames: Frames) -> Firings:
        """The firings of the grammar's rules for a layer."""
        rules = self.plan.unweighed
        if not (own := rules.layer == layer).any():
            return Firings(rules.rule[:0], rules.rule[:0])
        gap, slot = rules.matcher.fire(frames.items(self._for_grammar, rules.view.number))
        firings = Firings(gap[own[slot]], slot[own[slot]])
        if self.steps is not None:
            self.matches.append((layer, frames, firings))
        return firings

    def record(self, step: Decoding) -> None:
        if self.steps is not None:
            self.steps.append(step)

    @cached_property
    def _whole(self) -> Items:
        return self._read(self.plan.view, self.draft.analysis.layout)

    @cached_property
    def _for_grammar(self) -> Items:
        return self._read(self.plan.unweighed.view, as_written(self.draft.analysis.layout))

    def _read(self, view: View, layout: Layout) -> Items:
        draft = self.draft
        return read_items(view.reader, layout, draft.listed, draft.workings.tags)[0]
