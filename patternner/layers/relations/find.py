"""Find the typed relations between the entities of some documents.

Precedence: relations already in the input, `never`, `must`, a grammar's other rules, the weights.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from patternner.document import Document, Relation
from patternner.kernels.bonuses import no_bonuses
from patternner.kernels.decode import Spans
from patternner.kernels.links import by_sentence, sentence_scores
from patternner.kernels.match import Firings
from patternner.kernels.ragged import ints
from patternner.layers.context import Decoding, LayerContext
from patternner.layers.frames import Frames, Mentions
from patternner.layers.layer_plan import Unweighed
from patternner.layers.relations.pairs import Candidates, EntityPairs, are_apart
from patternner.layers.relations.signatures import EVERY_PAIR, admits
from patternner.rules.layers import RELATIONS
from patternner.rules.rule import Section

# Pairs are judged this many at a time, so that memory stays flat.
AT_ONCE = 20_000

Answer = tuple[str, float | None]
"""A relation and its score. A grammar's has none."""


class Settled(NamedTuple):
    """What the joint search chose. It has judged every pair of these entities in one sentence."""

    spans: Spans
    """By start; none overlap."""
    types: Sequence[str]
    sentence: np.ndarray
    head: np.ndarray
    tail: np.ndarray
    """For each relation, indices into `spans`."""
    answers: list[Answer]


class Weighed(NamedTuple):
    """What the rules say of some pairs, which are numbered from 0."""

    pairs: Candidates
    scores: np.ndarray
    """(pairs, 1 + relations); minus infinity for a relation that is barred or not tried."""
    ruled: dict[int, str]
    barred: set[tuple[int, str]]
    """The relations that a grammar gives, and those that it forbids."""


def find_relations(
    documents: Sequence[Document], scene: LayerContext, settled: Settled | None = None
) -> list[list[Relation]]:
    """For each document, its new relations. A pair that is already related gets none."""
    constraints = scene.plan.constraints
    line = EntityPairs(scene.batch, documents, constraints.subjects)
    pairs, names = line.candidates(), scene.plan.weighed(RELATIONS)
    found, sentence = _adopted(settled, line.mentions)

    def is_open(own: Candidates) -> np.ndarray:
        return (sentence[own.head] < 0) | (sentence[own.head] != sentence[own.tail])

    if not constraints.of_grammar:
        pairs = pairs.take(is_open(pairs))
    for own, scores, ruled, barred in weigh_pairs(line, pairs, scene):
        keys = own.keys() if barred else []
        for pair, name in barred:  # the search saw other entities around the pair
            if found.get(keys[pair], ("",))[0] == name:
                del found[keys[pair]]
        linked = np.flatnonzero((best := scores.argmax(axis=1)) * is_open(own))
        shares = probabilities(scores[linked], best[linked]).tolist()
        answers = zip((names[k - 1] for k in best[linked].tolist()), shares, strict=True)
        decided: dict[int, Answer] = dict(zip(linked.tolist(), answers, strict=True))
        decided |= {pair: (name, None) for pair, name in ruled.items()}
        found.update(zip(own.take(ints(list(decided))).keys(), decided.values(), strict=True))
    given = {
        (number, *ends)
        for number, document in enumerate(documents)
        for relation in document.relations
        for ends in ((relation.head, relation.tail), (relation.tail, relation.head))
    }
    relations: list[list[Relation]] = [[] for _ in documents]
    for key, (name, score) in sorted(found.items(), key=lambda own: (sorted(own[0][1:]), own[0])):
        number, head, tail = key
        rival = found.get((number, tail, head))
        if key not in given and not (
            rival and _loses((name, score), rival, head > tail, constraints.mutual)
        ):
            relations[number].append(Relation(name, head, tail, None, score))
    return relations


def applicable(firings: Firings, frames: Frames, rules: Unweighed) -> Firings:
    """A grammar's rule that gives a relation is written for one sentence, unless it asks for a
    subject that stands elsewhere."""
    kept = rules.reaches_out[firings.slot] | ~are_apart(frames)[frames.frame_of(firings.gap)]
    return Firings(firings.gap[kept], firings.slot[kept])


def weigh_pairs(line: EntityPairs, pairs: Candidates, scene: LayerContext) -> Iterator[Weighed]:
    """Those of the pairs that some rule is tried on, a few at a time."""
    constraints = scene.plan.constraints
    names, types = scene.plan.weighed(RELATIONS), line.mentions.types
    tried = np.stack(
        [
            admits([EVERY_PAIR], types),
            *(admits(constraints.signatures[own], types) for own in names),
        ],
        axis=1,
    )
    wanted = tried[:, 1:].any(axis=1) | admits(constraints.of_grammar, types)
    pairs = pairs.take(wanted[pairs.signatures()])
    for first in range(0, len(pairs.head), AT_ONCE):
        own = pairs.take(np.arange(first, min(first + AT_ONCE, len(pairs.head))))
        frames = scene.paths.added(line.frames(own), own) if scene.paths else line.frames(own)
        allowed = tried[own.signatures()]
        ruled, barred = _by_grammar(frames, scene)
        for pair, name in barred:
            allowed[pair, 1:] &= np.array(names, str) != name
        scores = _scores(frames, allowed, scene) if names else np.zeros(allowed.shape)
        yield Weighed(own, scores, ruled, barred)


def probabilities(scores: np.ndarray, column: np.ndarray) -> np.ndarray:
    """Of one column in each row of `Weighed.scores`."""
    odds = np.exp(scores - scores.max(axis=1, keepdims=True), dtype=float)
    return (odds[np.arange(len(odds)), column] / odds.sum(axis=1)).round(4)


def _scores(frames: Frames, allowed: np.ndarray, scene: LayerContext) -> np.ndarray:
    items, scorer = scene.items(frames), scene.plan.decoders[RELATIONS][0].scorer
    scores = sentence_scores(scorer, scene.plan.plain_links, scene.derived(items))
    scores = np.where(allowed, scores, -np.inf)
    linked = np.flatnonzero(best := scores.argmax(axis=1))
    found = Spans(ints(linked + 1), ints(linked + 2), ints(best[linked]))
    source = np.arange(len(frames.source))
    scene.record(Decoding(Section(RELATIONS), frames, source, items, scores, no_bonuses(), found))
    return scores


def _adopted(
    settled: Settled | None, mentions: Mentions
) -> tuple[dict[tuple[int, int, int], Answer], np.ndarray]:
    """The search's relations between the entities that stayed, and for each mention, its sentence
    if the search chose it, or else -1."""
    sentence = np.full(len(mentions.number), -1)
    if settled is None or not len(settled.sentence):
        return {}, sentence
    numbers = {name: state for state, name in enumerate(mentions.types)}
    state = ints([numbers.get(name, -1) for name in settled.types])[settled.spans.state]
    place = np.searchsorted(settled.spans.start, mentions.spans.start).clip(max=len(state) - 1)
    same = np.equal(settled.spans._replace(state=state).take(place), mentions.spans).all(axis=0)
    mention = np.full(len(state), -1)
    mention[place[same]] = np.flatnonzero(same)
    sentence[mention[mention >= 0]] = settled.sentence[mention >= 0]
    pairs = Candidates(mentions, mention[settled.head], mention[settled.tail])
    stays = np.flatnonzero((pairs.head >= 0) & (pairs.tail >= 0))
    answers = map(settled.answers.__getitem__, stays.tolist())
    return dict(zip(pairs.take(stays).keys(), answers, strict=True)), sentence


def _by_grammar(frames: Frames, scene: LayerContext) -> tuple[dict[int, str], set[tuple[int, str]]]:
    """The relation that a grammar gives to each pair, and those that it forbids."""
    rules, firings = scene.plan.unweighed, scene.fire_grammar(RELATIONS, frames)
    if not len(firings.gap):
        return {}, set()
    gap, slot = by_sentence(applicable(firings, frames, rules), frames.edges, len(rules.rule))
    fired = [
        (rules.force[own], pair - 1, scene.plan.types[rules.type[own]])
        for own, pair in sorted(zip(slot.tolist(), gap.tolist(), strict=True))
    ]
    barred, ruled = {own[1:] for own in fired if own[0] == "never"}, dict[int, str]()
    for _, pair, name in sorted(fired, key=lambda own: own[0] != "must"):
        if (pair, name) not in barred:
            ruled.setdefault(pair, name)
    return ruled, barred


def _loses(own: Answer, rival: Answer, is_later: bool, mutual: Collection[str]) -> bool:
    """Whether a relation gives way to one that runs the other way. A grammar's never does."""
    (name, score), (other, theirs) = own, rival
    if score is None or (name in mutual and other in mutual):
        return False
    return theirs is None or (score, not is_later) < (theirs, is_later)
