"""Score pairs of entities, and turn the best answer for each into relations.

Precedence: relations already in the input, `never`, `must`, a grammar's other rules, the weights.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from patternner.arrays.automaton import Firings, by_sentence
from patternner.arrays.bonuses import no_bonuses
from patternner.arrays.ragged import ints
from patternner.arrays.score import sentence_scores
from patternner.arrays.spans import Spans
from patternner.document import Document, Relation
from patternner.layers.context import Decoding, LayerContext
from patternner.layers.frames import Frames, PairKey
from patternner.layers.plan import Unweighed
from patternner.layers.relations.pairs import AT_ONCE, Candidates, EntityPairs, are_apart
from patternner.layers.signatures import EVERY_PAIR, admits
from patternner.rules.layers import RELATIONS
from patternner.rules.rule import Section

Answer = tuple[str, float | None]
"""A relation and its score. A grammar's has none."""
Answers = dict[PairKey, Answer]


class ScoredPairs(NamedTuple):
    """What the rules say of some pairs, which are numbered from 0."""

    pairs: Candidates
    names: Sequence[str]
    """The relations that have weights."""
    scores: np.ndarray
    """(pairs, 1 + names), with no relation first. One that is barred or not tried has -inf."""
    ruled: dict[int, str]
    """The relation that a grammar gives to a pair."""
    barred: set[tuple[int, str]]
    """The pairs and relations that a grammar forbids."""

    def answers(self, is_open: np.ndarray | bool = True) -> Answers:
        """The grammar's relations, and the best by the weights for the pairs that are open."""
        best = self.scores.argmax(axis=1)
        related = np.flatnonzero((best > 0) & is_open)
        names = [self.names[column - 1] for column in best[related].tolist()]
        scores = probabilities(self.scores[related], best[related]).tolist()
        found: dict[int, Answer] = dict(
            zip(related.tolist(), zip(names, scores, strict=True), strict=True)
        )
        found |= {pair: (name, None) for pair, name in self.ruled.items()}
        return dict(zip(self.pairs.take(ints(list(found))).keys(), found.values(), strict=True))


def score_pairs(
    entity_pairs: EntityPairs, pairs: Candidates, context: LayerContext
) -> Iterator[ScoredPairs]:
    """Score those of the pairs that any rule is tried on, AT_ONCE at a time."""
    scope, names = context.plan.scopes[RELATIONS], context.plan.weighed(RELATIONS)
    types = pairs.mentions.types
    by_column = [[EVERY_PAIR], *(scope.of_weights[name] for name in names)]
    is_tried = np.stack([admits(signatures, types) for signatures in by_column], axis=1)
    has_rules = is_tried[:, 1:].any(axis=1) | admits(scope.of_grammar, types)
    pairs = pairs.take(has_rules[pairs.signatures()])
    for first in range(0, len(pairs.head), AT_ONCE):
        chunk = pairs.take(np.arange(first, min(first + AT_ONCE, len(pairs.head))))
        frames, allowed = entity_pairs.frames(chunk, context.paths), is_tried[chunk.signatures()]
        ruled, barred = _grammar_relations(frames, context)
        for pair, name in barred:
            allowed[pair, 1:] &= np.array(names, str) != name
        scores = _scores(frames, allowed, context) if names else np.zeros(allowed.shape)
        yield ScoredPairs(chunk, names, scores, ruled, barred)


def probabilities(scores: np.ndarray, column: np.ndarray) -> np.ndarray:
    """The probability of one column in each row of `ScoredPairs.scores`."""
    odds = np.exp(scores - scores.max(axis=1, keepdims=True), dtype=float)
    return (odds[np.arange(len(odds)), column] / odds.sum(axis=1)).round(4)


def applicable(firings: Firings, frames: Frames, rules: Unweighed) -> Firings:
    """The firings of a grammar's rules that count. A rule that gives a relation is written for
    one sentence, unless it asks for a subject that stands elsewhere."""
    in_one_sentence = ~are_apart(frames)[frames.frame_of(firings.gap)]
    kept = in_one_sentence | rules.crosses_sentences[firings.slot]
    return Firings(firings.gap[kept], firings.slot[kept])


def new_relations(
    answers: Answers, documents: Sequence[Document], mutual: Collection[str]
) -> list[list[Relation]]:
    """The answers for each document, in the order of its entities. Those are left out whose pair
    the input relates, or that lose to an answer that runs the other way."""
    given = {
        (number, *ends)
        for number, document in enumerate(documents)
        for _, head, tail, *_ in document.relations
        for ends in ((head, tail), (tail, head))
    }
    relations: list[list[Relation]] = [[] for _ in documents]
    for key in sorted(answers.keys() - given, key=lambda key: (sorted(key[1:]), key)):
        number, head, tail = key
        name, score = answer = answers[key]
        reverse = answers.get((number, tail, head))
        if not (reverse and _loses(answer, reverse, mutual, wins_ties=head < tail)):
            relations[number].append(Relation(name, head, tail, None, score))
    return relations


def _scores(frames: Frames, allowed: np.ndarray, context: LayerContext) -> np.ndarray:
    plan, items = context.plan, context.items(frames)
    scorer = plan.decoders[RELATIONS][0].scorer
    scores = sentence_scores(scorer, plan.plain_links, items)
    scores = np.where(allowed, scores, -np.inf)
    best = scores.argmax(axis=1)
    related = np.flatnonzero(best)
    found = Spans(ints(related + 1), ints(related + 2), ints(best[related]))
    source = np.arange(len(frames.source))
    context.record(Decoding(Section(RELATIONS), frames, source, items, scores, no_bonuses(), found))
    return scores


def _grammar_relations(
    frames: Frames, context: LayerContext
) -> tuple[dict[int, str], set[tuple[int, str]]]:
    """`ruled` and `barred`, as in ScoredPairs."""
    rules, firings = context.plan.unweighed, context.fire_grammar(RELATIONS, frames)
    if not len(firings.gap):
        return {}, set()
    frame, slots = by_sentence(applicable(firings, frames, rules), frames.edges, len(rules.rule))
    by_force: dict[str, list[tuple[int, str]]] = {"never": [], "must": [], "": []}
    for slot, pair in sorted(zip(slots.tolist(), (frame - 1).tolist(), strict=True)):
        by_force[rules.force[slot]].append((pair, context.plan.types[rules.type[slot]]))
    ruled, barred = dict[int, str](), set(by_force["never"])
    for pair, name in (*by_force["must"], *by_force[""]):
        if (pair, name) not in barred:
            ruled.setdefault(pair, name)
    return ruled, barred


def _loses(answer: Answer, reverse: Answer, mutual: Collection[str], *, wins_ties: bool) -> bool:
    """Whether a relation gives way to one that runs the other way. A grammar's never does."""
    (name, score), (reverse_name, reverse_score) = answer, reverse
    if score is None or (name in mutual and reverse_name in mutual):
        return False
    if reverse_score is None:
        return True
    return score < reverse_score or (score == reverse_score and not wins_ties)
