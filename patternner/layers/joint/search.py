"""Choose a sentence's outermost entities and its relations together (Li and Ji 2014).

It starts from the entity finder's draft, which then goes on inside the entities that the search
chose. The search's relations wait until `find_relations` asks for them.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from patternner.document import Document
from patternner.kernels.decode import Spans
from patternner.kernels.joint_beam import WIDTH, Space, Terms, best_parts
from patternner.kernels.ragged import ints
from patternner.kernels.spans import leftmost_longest
from patternner.layers.context import LayerContext
from patternner.layers.entities.plan import EntityPlan
from patternner.layers.frames import Mentions
from patternner.layers.joint.proposals import Proposals, propose, segments_of
from patternner.layers.joint.terms import FORBIDDEN, terms_of
from patternner.layers.relations.find import Settled
from patternner.rules.joint import UNSTATED, Key


class Problem(NamedTuple):
    """All the answers for a batch, and what each would score."""

    proposals: Proposals
    space: Space
    part: np.ndarray
    """For each segment and link of the proposals, its number in the space."""
    terms: Terms
    keys: list[Key]
    """That of each feature of the terms."""

    def weights(self, stated: Mapping[Key, float]) -> np.ndarray:
        """For each feature, given those that a book states."""
        known = {**UNSTATED, **stated, FORBIDDEN: -np.inf}
        return np.array([known.get(key, 0.0) for key in self.keys])


class JointSearch:
    """For one batch."""

    def __init__(self, scene: LayerContext, entities: EntityPlan) -> None:
        self.scene, draft = scene, scene.draft
        documents = [own.without_automatic() for own in draft.documents]
        given = Mentions.of(scene.batch, [own.entities for own in documents])
        segments = segments_of(draft, entities, *_fixed(given, scene, entities))
        proposals = propose(segments, scene, _related(given, documents))
        space, part = proposals.space()
        terms = terms_of(proposals, part, draft, entities.lists, scene.plan.constraints.mutual)
        self.problem = Problem(proposals, space, part, *terms)

    @cached_property
    def weights(self) -> np.ndarray:
        return self.problem.weights(self.scene.plan.joint)

    @cached_property
    def chosen(self) -> np.ndarray:
        """For each segment and link of the proposals."""
        _, space, part, terms, _ = self.problem
        return best_parts(space, terms, self.weights, np.zeros(len(part)), WIDTH)[part]

    def entities(self) -> tuple[Spans, np.ndarray]:
        """The outermost ones, in place of the decoder's, and their probabilities."""
        segments = self.problem.proposals.segments
        new = self.chosen[: len(segments.is_fixed)] & ~segments.is_fixed
        found = segments.mentions.spans.take(new)
        return found._replace(state=found.state + 1), segments.probability[new]

    def settled(self) -> Settled:
        (mentions, *_), sentence, _, links, names = self.problem.proposals
        kept, linked = np.split(self.chosen, [len(sentence)])
        number = np.cumsum(kept) - 1
        ends = number[links.head[linked]], number[links.tail[linked]]
        relations = [names[own] for own in links.relation[linked].tolist()]
        answers = zip(relations, links.probability[linked].tolist(), strict=True)
        return Settled(mentions.spans.take(kept), mentions.types, sentence[kept], *ends, [*answers])


def _fixed(given: Mentions, scene: LayerContext, entities: EntityPlan) -> tuple[Spans, list[str]]:
    """The outermost entities of the input and of the grammars, and the types that their states
    index: those that the book was mined with, and then any others."""
    names, parts, ruled = list(entities.outermost), [], scene.draft.workings.ruling.fixed
    for spans, types in ((given.spans, given.types), (ruled.take(ruled.state > 0), entities.types)):
        own = [scene.plan.as_mined.get(name, name) for name in types]
        names += [name for name in dict.fromkeys(own) if name not in names]
        parts.append(spans._replace(state=ints(list(map(names.index, own)))[spans.state]))
    start, end, _ = fixed = Spans.joined(parts)
    return fixed.take(leftmost_longest(start, end, np.arange(len(start)))), names


def _related(given: Mentions, documents: Sequence[Document]) -> set[tuple[int, int]]:
    """Where the entities start that the input relates, both ways round."""
    if not any(own.relations for own in documents):
        return set()
    starts = dict(zip(given.keys(), given.spans.start.tolist(), strict=True))
    return {
        (starts.get((number, one), -1), starts.get((number, other), -1))
        for number, document in enumerate(documents)
        for _, head, tail, *_ in document.relations
        for one, other in ((head, tail), (tail, head))
    }
