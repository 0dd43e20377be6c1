"""Relations, for a batch in which the joint search has chosen them with the entities."""

import numpy as np

from patternner.arrays.ragged import ints
from patternner.layers.context import LayerContext
from patternner.layers.frames import Mentions
from patternner.layers.joint.search import JointSearch
from patternner.layers.relations.find import Answers, score_pairs
from patternner.layers.relations.layer import Relations
from patternner.layers.relations.pairs import Candidates, EntityPairs


class JointRelations(Relations):
    """The search's choice stands for two entities that it chose in one sentence. The weights judge
    the other pairs, such as those with a nested entity, and a grammar judges all."""

    def __init__(self, search: JointSearch) -> None:
        self._search = search

    def answers(self, entity_pairs: EntityPairs, context: LayerContext) -> Answers:
        mentions, proposals = entity_pairs.mentions, self._search.problem.proposals
        mention_of = self._mentions_of_segments(mentions)
        stayed = mention_of >= 0
        sentence = np.full(len(mentions.number), -1)  # only for those that the search chose
        sentence[mention_of[stayed]] = proposals.sentence[stayed]

        def is_open(pairs: Candidates) -> np.ndarray:
            return (sentence[pairs.head] < 0) | (sentence[pairs.head] != sentence[pairs.tail])

        answers, pairs = self._chosen_links(mentions, mention_of), entity_pairs.candidates()
        if not context.plan.scopes[self.name].of_grammar:
            pairs = pairs.take(is_open(pairs))
        for scored in score_pairs(entity_pairs, pairs, context):
            keys = scored.pairs.keys() if scored.barred else []
            for pair, name in scored.barred:  # the search saw other entities around the pair
                if keys[pair] in answers and answers[keys[pair]][0] == name:
                    del answers[keys[pair]]
            answers |= scored.answers(is_open(scored.pairs))
        return answers

    def _mentions_of_segments(self, mentions: Mentions) -> np.ndarray:
        """For each proposed segment, the mention that it became, or -1."""
        segments = self._search.problem.proposals.segments.mentions
        mention_of = np.full(len(segments.number), -1)
        chosen = np.flatnonzero(self._search.chosen[: len(mention_of)])
        if len(chosen):
            states = {name: state for state, name in enumerate(mentions.types)}
            as_mention = ints([states.get(name, -1) for name in segments.types])
            spans = segments.spans._replace(state=as_mention[segments.spans.state])
            nearest = np.searchsorted(spans.start[chosen], mentions.spans.start)
            segment = chosen.take(nearest, mode="clip")
            is_same = np.equal(spans.take(segment), mentions.spans).all(axis=0)
            mention_of[segment[is_same]] = np.flatnonzero(is_same)
        return mention_of

    def _chosen_links(self, mentions: Mentions, mention_of: np.ndarray) -> Answers:
        """The search's relations between entities that are still there."""
        proposals = self._search.problem.proposals
        links = proposals.links
        pairs = Candidates(mentions, mention_of[links.head], mention_of[links.tail])
        kept = self._search.chosen[len(mention_of) :] & (pairs.head >= 0) & (pairs.tail >= 0)
        names = [proposals.relations[number] for number in links.relation[kept].tolist()]
        answers = zip(names, links.probability[kept].tolist(), strict=True)
        return dict(zip(pairs.take(kept).keys(), answers, strict=True))
