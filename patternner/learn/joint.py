"""Learn the weights of the joint search.

A book is too sure of the text that it was mined from. So the perceptron learns from what books
that were mined on the other folds propose for each fold, which is as wrong as on new text.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from patternner.book.compiled.annotator import Annotator
from patternner.book.contents import CUES, Book
from patternner.book.verdicts.rules import ACCEPT, PIN, REJECT, Verdict
from patternner.document import Document
from patternner.errors import PatternnerError
from patternner.kernels.joint_beam import NONE, WIDTH, Space, Terms, best_parts, perceptron
from patternner.kernels.ragged import ints, offsets_of
from patternner.layers.context import LayerContext
from patternner.layers.frames import Mentions
from patternner.layers.joint.search import JointSearch, Problem
from patternner.layers.joint.terms import FORBIDDEN
from patternner.learn.cues.lines import DECIMALS
from patternner.rules.joint import (
    FEATURES,
    LOCAL,
    UNSTATED,
    Key,
    arguments_of,
    joint_line,
    key_of,
    weights_by_key,
)
from patternner.rules.layers import JOINT
from patternner.rules.rule import Rule
from patternner.settings import Progress, Settings

# All of these were chosen on dev splits.
FOLDS = 4
FEWEST_RELATIONS, ENOUGH_RELATIONS = 200, 3000
"""Below the first, the search is learned only if asked for. Past the second, no fold is added."""
MOST_LINES, FEWEST_TERMS = 600, 5


class PerceptronSettings(NamedTuple):
    passes: int = 10
    rate: float = 0.03
    score_rate: float = 0.001
    """For the features whose value is a score, not a count."""
    missed_entity: float = 1.5
    false_entity: float = 1.0
    missed_relation: float = 2.0
    false_relation: float = 0.35
    """The margins by which the gold answer must beat one with each mistake."""


_START: dict[Key, float] = {("markers",): 1.0, ("pairs",): 0.7, ("ends",): 0.7}
_CERTAIN = 1e6


class Fold(NamedTuple):
    problem: Problem
    gold: np.ndarray
    """For each part of the space."""
    annotated: tuple[int, int] = (0, 0)
    """How many entities and relations its documents have, proposed or not."""


def joint_room(documents: Sequence[Document], settings: Settings) -> int:
    """How many weights the joint search gets; 0 if the book is to be a pipeline."""
    counts = [len(document.relations) for document in documents if document.relations]
    room = min(MOST_LINES, settings.max_rules // 20) if settings.max_rules else MOST_LINES
    if settings.joint is None:
        usual = settings.preset in ("default", "cues") and not (
            settings.given_entities or settings.paths
        )
        return room if usual and sum(counts) >= FEWEST_RELATIONS and len(counts) >= FOLDS else 0
    if settings.joint and len(counts) < FOLDS:
        raise PatternnerError(
            f"--joint learns from documents that are held out in turn, so at least {FOLDS} must "
            f"have relations, and here {len(counts)} do. Split the documents, or leave it out."
        )
    return max(room, 1) * settings.joint


def held_out_folds(
    documents: Sequence[Document],
    mine: Callable[[Sequence[Document]], Book],
    progress: Progress,
    seed: int = 0,
) -> Iterator[Fold]:
    """Each fold has its share of the documents with relations."""
    order = np.random.default_rng(seed).permutation(len(documents)).tolist()
    order.sort(key=lambda i: not documents[i].relations)
    documents, relations = [replace(own, events=()) for own in documents], 0
    for fold in range(FOLDS):
        if relations < ENOUGH_RELATIONS:
            progress(f"Joint search: mining without fold {fold + 1} of {FOLDS}")
            held = set(order[fold::FOLDS])
            book = mine([own for i, own in enumerate(documents) if i not in held])
            yield fold_of(book, [documents[i] for i in sorted(held)])
            relations += sum(len(documents[i].relations) for i in held)


def search_in(book: Book, gold: Sequence[Document]) -> JointSearch:
    """The search that a book would make in some documents if they had no annotation."""
    annotator, given = Annotator.of(book), book.settings.given_entities
    blank = [replace(own, entities=own.entities * given, relations=()) for own in gold]
    return JointSearch(LayerContext(annotator.plan.layers, annotator.entities, blank))


def fold_of(book: Book, gold: Sequence[Document]) -> Fold:
    """A gold entity or relation that the book does not propose is no part of the gold answer."""
    search = search_in(book, gold)
    (mentions, *_), _, _, links, names = search.problem.proposals
    keys = _keys(mentions)
    true = Mentions.of(search.context.batch, [own.entities for own in gold])
    entities = dict(zip(true.keys(), _keys(true), strict=True))
    relations = {
        (entities.get((number, head)), entities.get((number, tail)), name)
        for number, document in enumerate(gold)
        for name, head, tail, *_ in document.relations
    }
    ends = zip(links.head.tolist(), links.tail.tolist(), links.relation.tolist(), strict=True)
    wanted = set(entities.values())
    right = [own in wanted for own in keys]
    right += [(keys[head], keys[tail], names[name]) in relations for head, tail, name in ends]
    answer = _answer(search.problem, np.array(right, np.bool_))
    return Fold(search.problem, answer, (len(wanted), len(relations)))


def joint_lines(
    folds: Sequence[Fold],
    room: int,
    verdicts: Sequence[Verdict],
    is_secret: Callable[[str], bool],
    groups: Collection[str] | None = None,
    perceptron_settings: PerceptronSettings = PerceptronSettings(),  # noqa: B008
    seed: int = 0,
) -> list[Rule]:
    """At most `room` lines, from the features of some `groups`; by default, of all."""
    space, terms, gold, keys = _end_to_end(folds)
    decided = {key_of(own.rule): own for own in verdicts if own.rule.layer == JOINT}
    accepted = {key for key, own in decided.items() if own.kind == ACCEPT}
    fixed = {FORBIDDEN: -np.inf}
    for key, verdict in decided.items():
        if verdict.kind in (PIN, REJECT):
            pinned = verdict.rule.marker_weight or 0.0
            fixed[key] = pinned if verdict.kind == PIN else UNSTATED.get(key, 0.0)
    counts = Counter(dict(zip(keys, np.bincount(terms.feature, minlength=len(keys)), strict=True)))
    free = [
        key
        for key, count in counts.most_common()
        if key not in fixed
        and count >= FEWEST_TERMS
        and (groups is None or FEATURES[key[0]].group in groups)
        and not any(map(is_secret, arguments_of(key, "word")))
    ]
    free.sort(key=lambda key: (key not in accepted, FEATURES[key[0]].group != LOCAL))
    learned = set(free[:room])
    start = UNSTATED | {key: _START[key] for key in learned & _START.keys()} | fixed
    rates = [
        (perceptron_settings.score_rate if k in _START else perceptron_settings.rate)
        * (k in learned)
        for k in keys
    ]
    is_link, random = space.needs[:, 0] != NONE, np.random.default_rng(seed)
    margins = np.where(
        gold,
        np.where(is_link, -perceptron_settings.missed_relation, -perceptron_settings.missed_entity),
        np.where(is_link, perceptron_settings.false_relation, perceptron_settings.false_entity),
    )
    order = ints(
        [random.permutation(len(space.sentences) - 1) for _ in range(perceptron_settings.passes)]
    )
    first = np.array([start.get(key, 0.0) for key in keys])
    weights = perceptron(space, terms, gold, margins, first, np.array(rates), order.ravel(), WIDTH)
    lines = [
        joint_line(key, weight)._replace(file=CUES)
        for key, weight in zip(keys, weights.round(DECIMALS).tolist(), strict=True)
        if key in learned and (weight or key in UNSTATED)
    ]
    names = list(FEATURES)
    return sorted(
        lines, key=lambda own: (names.index(key_of(own)[0]), -abs(own.marker_weight or 0))
    )


def beats_pipeline(folds: Sequence[Fold], learn: Callable[[Sequence[Fold]], list[Rule]]) -> bool:
    """Whether the F1 of entities and that of relations add up to more with the search. Each fold
    is decoded with lines that were learned from the others."""
    if len(folds) < 2:
        return True  # it alone has ENOUGH_RELATIONS
    right, wanted = np.zeros((2, 2)), np.zeros((2, 2))
    for fold in folds:
        proposals, space, part, terms, _ = fold.problem
        is_link, pipeline = space.needs[:, 0] != NONE, np.zeros(len(part))
        is_best = proposals.segments.is_best
        pipeline[part[: len(is_best)]] = np.where(is_best, _CERTAIN, -np.inf)
        lines = learn([own for own in folds if own is not fold])
        for system, (own, bonus) in enumerate([(lines, np.zeros(len(part))), ([], pipeline)]):
            weights = fold.problem.weights(weights_by_key(own))
            chosen = best_parts(space, terms, weights, bonus, WIDTH)
            right[system] += np.bincount(is_link[chosen & fold.gold], minlength=2)
            wanted[system] += np.bincount(is_link[chosen], minlength=2) + fold.annotated
    jointly, in_turn = (right / np.maximum(wanted, 1)).sum(axis=1)
    return bool(jointly > in_turn)


def _keys(mentions: Mentions) -> list[tuple[int, int, str]]:
    start, end, state = (column.tolist() for column in mentions.spans)
    return list(zip(start, end, (mentions.types[own] for own in state), strict=True))


def _answer(problem: Problem, right: np.ndarray) -> np.ndarray:
    """The right parts as an answer that the search could give: with every forced segment, and
    without a part that an earlier one rules out, as a nested entity is."""
    _, space, part, terms, _ = problem
    gold, latest = right[np.argsort(part)] | space.forced, NONE
    for own in np.flatnonzero(gold).tolist():
        rivals = terms.others[terms.offsets[own] : terms.offsets[own + 1], 1]
        rivals = rivals[terms.feature[terms.offsets[own] : terms.offsets[own + 1]] == 0]
        needs = space.needs[own][space.needs[own] != NONE]
        gold[own] = latest < space.resumes[own] and gold[needs].all() and not gold[rivals].any()
        latest = own if gold[own] else latest
    return gold


def _end_to_end(folds: Sequence[Fold]) -> tuple[Space, Terms, np.ndarray, list[Key]]:
    keys = list(dict.fromkeys(key for own in folds for key in own.problem.keys))
    numbers = {key: number for number, key in enumerate(keys)}
    parts = offsets_of([len(own.gold) for own in folds])
    counts = offsets_of([len(own.problem.terms.value) for own in folds])
    spaces, all_terms = [], []
    for (_, space, _, terms, own), part, count in zip(
        (fold.problem for fold in folds), parts, counts, strict=False
    ):
        needs, others = (np.where(n == NONE, NONE, n + part) for n in (space.needs, terms.others))
        feature = ints([numbers[key] for key in own])[terms.feature]
        spaces.append((space.sentences[:-1] + part, space.resumes + part, needs, space.forced))
        all_terms.append((terms.offsets[:-1] + count, others, feature, terms.value))
    sentences, resumes, needs, forced = map(np.concatenate, zip(*spaces, strict=True))
    offsets, others, feature, value = map(np.concatenate, zip(*all_terms, strict=True))
    return (
        Space(ints(np.append(sentences, parts[-1])), ints(resumes), ints(needs), forced),
        Terms(ints(np.append(offsets, counts[-1])), ints(others), feature, value),
        np.concatenate([own.gold for own in folds]),
        keys,
    )
