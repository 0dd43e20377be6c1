"""Choose a sentence's outermost entities and its relations together (Li and Ji 2014).

The entity finder hands over its outermost level, and goes on inside the entities that the search
chose. The search's relations wait until `find_relations` asks for them.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from patternner.document import Document
from patternner.engine.beam import WIDTH, Space, Terms, best_parts
from patternner.engine.decode import Spans
from patternner.engine.ragged import ints
from patternner.engine.spans import leftmost_longest
from patternner.rules.joint import UNSTATED, Key, key_of
from patternner.rules.rule import Rule
from patternner.tasks.entities.find_entities import Decoding
from patternner.tasks.frames.frames import Mentions
from patternner.tasks.joint.joint_terms import FORBIDDEN, Text, terms_of
from patternner.tasks.joint.proposals import Proposals, propose, segments_of
from patternner.tasks.layers.find_relations import Constraints, Settled
from patternner.tasks.layers.scene import LaterRules, Scene
from patternner.text.analysis import Analysis
from patternner.text.wordlists import WordLists


class JointRules:
    def __init__(
        self,
        lines: Sequence[Rule],
        later: LaterRules,
        constraints: Constraints,
        as_mined: Mapping[str, str],
    ) -> None:
        """`as_mined` gives the names under which the book knows types that were renamed."""
        self.later, self.constraints, self.as_mined = later, constraints, as_mined
        self.lines = defaultdict[Key, list[Rule]](list)
        for line in lines:
            self.lines[key_of(line)].append(line)
        self.weights = weights_of(lines)


def weights_of(lines: Sequence[Rule]) -> dict[Key, float]:
    sums = defaultdict[Key, float](float)
    for line in lines:
        sums[key_of(line)] += line.own_weight or 0
    return UNSTATED | sums | {FORBIDDEN: -np.inf}


class Problem(NamedTuple):
    """All the answers for a batch, and what each would score."""

    proposals: Proposals
    space: Space
    part: np.ndarray
    """For each segment and link of the proposals, its number in the space."""
    terms: Terms
    keys: list[Key]
    """That of each feature of the terms."""


class JointSearch:
    """One batch. With `traced`, it keeps what explanations need."""

    scene: Scene
    problem: Problem

    def __init__(
        self,
        rules: JointRules,
        documents: Sequence[Document],
        lists: WordLists,
        *,
        traced: bool = False,
    ) -> None:
        self.rules, self._documents, self._lists, self._traced = rules, documents, lists, traced

    def choose(
        self,
        analysis: Analysis,
        fixed: Spans,
        types: Sequence[str],
        decoded: tuple[Decoding, np.ndarray] | None,
    ) -> tuple[Spans, np.ndarray]:
        """The outermost entities, in place of the `decoded` ones, and their probabilities.
        `fixed` are those of grammars, whose states index `types`."""
        rules, batch = self.rules, analysis.batch
        given = Mentions.of(batch, [own.without_automatic().entities for own in self._documents])
        names = list(decoded[0].level.columns.types) if decoded else []
        parts = []
        for spans, own in ((given.spans, given.types), (fixed.take(fixed.state > 0), types)):
            own = [rules.as_mined.get(name, name) for name in own]
            names += [name for name in dict.fromkeys(own) if name not in names]
            parts.append(spans._replace(state=ints(list(map(names.index, own)))[spans.state]))
        start, end, _ = fixed = Spans.joined(parts)
        fixed = fixed.take(leftmost_longest(start, end, np.arange(len(start))))
        segments = segments_of(batch, fixed, names, decoded)
        self.scene = Scene(rules.later, analysis, traced=self._traced)
        proposals = propose(segments, self.scene, rules.constraints, self._related(given))
        space, part = proposals.space()
        text = Text(self._documents, analysis, self._lists)
        terms, keys = terms_of(proposals, part, text, rules.constraints.mutual)
        self.problem = Problem(proposals, space, part, terms, keys)
        new = self.chosen[: len(segments.is_fixed)] & ~segments.is_fixed
        found = segments.mentions.spans.take(new)
        return found._replace(state=found.state + 1), segments.probability[new]

    @cached_property
    def weights(self) -> np.ndarray:
        return np.array([self.rules.weights.get(key, 0.0) for key in self.problem.keys])

    @cached_property
    def chosen(self) -> np.ndarray:
        """For each segment and link of the proposals."""
        _, space, part, terms, _ = self.problem
        return best_parts(space, terms, self.weights, np.zeros(len(part)), WIDTH)[part]

    def settled(self) -> Settled:
        (mentions, *_), sentence, _, links, names = self.problem.proposals
        kept, linked = np.split(self.chosen, [len(sentence)])
        number = np.cumsum(kept) - 1
        ends = number[links.head[linked]], number[links.tail[linked]]
        relations = [names[own] for own in links.relation[linked].tolist()]
        answers = zip(relations, links.probability[linked].tolist(), strict=True)
        return Settled(mentions.spans.take(kept), mentions.types, sentence[kept], *ends, [*answers])

    def _related(self, given: Mentions) -> set[tuple[int, int]]:
        """Where the entities start that the input relates, both ways round."""
        if not any(own.relations for own in self._documents):
            return set()
        starts = dict(zip(given.keys(), given.spans.start.tolist(), strict=True))
        return {
            (starts.get((number, one), -1), starts.get((number, other), -1))
            for number, document in enumerate(self._documents)
            for _, head, tail, *_ in document.without_automatic().relations
            for one, other in ((head, tail), (tail, head))
        }
