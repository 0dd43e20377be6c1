"""Choose a sentence's outermost entities and its relations together (Li and Ji 2014).

The entity finder's draft proposes segments, and the rules for relations propose links between
them. A beam search picks the set of these parts that scores most.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from patternner.arrays.joint import Space, Terms
from patternner.arrays.ragged import ints
from patternner.arrays.spans import Spans
from patternner.document import Document
from patternner.kernels.engine import BEAM_WIDTH, best_parts, leftmost_longest
from patternner.layers.context import LayerContext
from patternner.layers.entities.find import Draft
from patternner.layers.frames import Mentions
from patternner.layers.joint.proposals import Proposals, propose_links, propose_segments
from patternner.layers.joint.terms import FORBIDDEN, terms_of
from patternner.rules.joint import UNSTATED, Key


class Problem(NamedTuple):
    """All the possible answers for a batch, and the terms that would score them."""

    proposals: Proposals
    space: Space
    part: np.ndarray
    """For each segment and link of the proposals, its number in the space."""
    terms: Terms
    keys: list[Key]
    """The key of each feature that the terms number."""

    def weights(self, stated: Mapping[Key, float]) -> np.ndarray:
        """The weight of each feature, given those that a book states."""
        known = {**UNSTATED, **stated, FORBIDDEN: -np.inf}
        return np.array([known.get(key, 0.0) for key in self.keys])


class JointSearch:
    """The search in one batch."""

    def __init__(self, context: LayerContext) -> None:
        self.context = context
        documents = [document.without_automatic() for document in context.draft.documents]
        given = Mentions.of(context.batch, [document.entities for document in documents])
        segments = propose_segments(context, *_fixed_segments(given, context))
        proposals = propose_links(segments, context, _related_starts(given, documents))
        space, part = proposals.space()
        self.problem = Problem(proposals, space, part, *terms_of(proposals, part, context))

    @cached_property
    def weights(self) -> np.ndarray:
        return self.problem.weights(self.context.plan.joint)

    @cached_property
    def chosen(self) -> np.ndarray:
        """For each segment and link of the proposals, whether the best answer has it."""
        _, space, part, terms, _ = self.problem
        return best_parts(space, terms, self.weights, np.zeros(len(part)), BEAM_WIDTH)[part]

    def chosen_draft(self) -> Draft:
        """The context's draft, with the search's entities in place of the decoder's."""
        segments, context = self.problem.proposals.segments, self.context
        is_new = self.chosen[: len(segments.is_fixed)] & ~segments.is_fixed
        found = segments.mentions.spans.take(is_new)
        found = found._replace(state=found.state + 1)
        return context.finder.with_outermost(context.draft, found, segments.probability[is_new])


def _fixed_segments(given: Mentions, context: LayerContext) -> tuple[Spans, list[str]]:
    """The outermost entities of the input and of the grammars, and the types that their states
    index: those that the book was mined with, and then any others."""
    plan, ruled = context.finder.plan, context.draft.workings.ruling.fixed
    types, parts = list(plan.outermost), []
    for spans, names in ((given.spans, given.types), (ruled.take(ruled.state > 0), plan.types)):
        as_mined = [context.plan.as_mined.get(name, name) for name in names]
        types += [name for name in dict.fromkeys(as_mined) if name not in types]
        parts.append(spans._replace(state=ints(list(map(types.index, as_mined)))[spans.state]))
    fixed = Spans.joined(parts)
    return fixed.take(leftmost_longest(fixed.start, fixed.end, np.arange(len(fixed.end)))), types


def _related_starts(given: Mentions, documents: Sequence[Document]) -> set[tuple[int, int]]:
    """Where each two entities start that the input relates, both ways round."""
    if not any(document.relations for document in documents):
        return set()
    starts = dict(zip(given.keys(), given.spans.start.tolist(), strict=True))
    return {
        (starts.get((number, first), -1), starts.get((number, second), -1))
        for number, document in enumerate(documents)
        for _, head, tail, *_ in document.relations
        for first, second in ((head, tail), (tail, head))
    }
