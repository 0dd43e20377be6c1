"""Joint decoding against a pipeline with the same features and the same tuning."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from statistics import mean, stdev

import numpy as np

from benchmarks.corpora.linked import RELATIONS
from benchmarks.output import percent, progress, table
from benchmarks.run import Run
from patternner import Document, Entity, Relation, RuleBook, compare, mine
from patternner.book.contents import Book
from patternner.kernels.engine import BEAM_WIDTH, NONE, best_parts
from patternner.layers.joint.search import JointSearch, Problem
from patternner.learn.joint.folds import Fold, held_out_folds, search_in
from patternner.learn.joint.method import FOLDS, MOST_LINES
from patternner.learn.joint.perceptron import PerceptronSettings, joint_lines
from patternner.rules.joint import GLOBAL, LOCAL, SEGMENT, weights_by_key
from patternner.rules.rule import Rule
from patternner.settings import silently

SEEDS = 5
# Each trained system tries these, and keeps the one that is best on dev over all the seeds.
GRID = [
    PerceptronSettings(rate=rate, missed_relation=price)
    for rate in (0.003, 0.03)
    for price in (1.2, 2.0, 3.5)
]
Decoder = Callable[[Problem], np.ndarray]
"""Says which parts of a space are chosen."""
Scores = tuple[float, float]


def report(run: Run) -> Iterator[str]:
    corpus = RELATIONS["conll04"]
    (train, dev), gold = corpus.split(run.data, "dev"), corpus.split(run.data, run.split)[1]
    systems = {
        "Pipeline, both stages reweighed by the perceptron": partial(_pipeline, (LOCAL, SEGMENT)),
        "Joint, the rules' scores alone": partial(_joint, (LOCAL,)),
        "Joint, with whole-segment features": partial(_joint, (LOCAL, SEGMENT)),
        "Joint, with global features too": partial(_joint, (LOCAL, SEGMENT, GLOBAL)),
    }
    plain, default = list[Scores](), list[Scores]()
    tried = {
        name: {settings: list[tuple[Scores, Scores]]() for settings in GRID} for name in systems
    }
    for seed in range(SEEDS):
        progress(f"Mining conll04 and its folds, seed {seed + 1} of {SEEDS}")
        shuffled = [train[i] for i in np.random.default_rng(seed).permutation(len(train))]
        book = _mined(shuffled)
        folds = list(held_out_folds(shuffled, FOLDS, _mined, silently, seed))
        whole = replace(book, rules=[*book.rules, *_lines(folds, None, PerceptronSettings(), seed)])
        plain.append(_scores(gold, RuleBook(book).predict(gold)))
        default.append(_scores(gold, RuleBook(whole).predict(gold)))
        tuning, final = search_in(book, dev), search_in(book, gold)
        for name, system in systems.items():
            for settings in GRID:
                decoder = system(folds, settings, seed)
                on_dev = _scores(dev, _annotated(dev, tuning, decoder))
                tried[name][settings].append(
                    (on_dev, _scores(gold, _annotated(gold, final, decoder)))
                )
    rows = {"`--pipeline`": plain}
    for name, outcomes in tried.items():
        best = max(outcomes.values(), key=lambda own: mean(on_dev[1] for on_dev, _ in own))
        rows[name] = [scores for _, scores in best]
    rows["`--joint`, the default"] = default
    yield "## Joint decoding"
    yield (
        f"F1 on conll04, the mean of {SEEDS} seeds and their standard deviation. A seed orders the "
        "corpus, draws the folds and orders the perceptron's passes. The four middle rows each "
        f"chose on dev among the same {len(GRID)} settings of the rate and the margin."
    )
    cells = [[name, *map(_spread, zip(*own, strict=True))] for name, own in rows.items()]
    yield table(["Decoder", "Entities", "Strict relations"], cells)


def _mined(documents: Sequence[Document]) -> Book:
    return mine(documents, language="en", joint=False).contents


def _lines(
    folds: Sequence[Fold], groups: Collection[str] | None, settings: PerceptronSettings, seed: int
) -> list[Rule]:
    return joint_lines(folds, MOST_LINES, (), lambda word: False, groups, settings, seed)


def _joint(
    groups: Collection[str], folds: Sequence[Fold], settings: PerceptronSettings, seed: int
) -> Decoder:
    weights = weights_by_key(_lines(folds, groups, settings, seed))

    def decode(problem: Problem) -> np.ndarray:
        own = problem.weights(weights)
        return best_parts(
            problem.space, problem.terms, own, np.zeros(len(problem.part)), BEAM_WIDTH
        )

    return decode


def _pipeline(
    groups: Collection[str], folds: Sequence[Fold], settings: PerceptronSettings, seed: int
) -> Decoder:
    """The same search twice: for entities with no links, and for links between those entities."""

    def entities(problem: Problem) -> Problem:
        return _without(problem, _is_link(problem))

    def links(problem: Problem) -> Problem:
        chosen = first(entities(problem))
        own = _without(problem, ~chosen & ~_is_link(problem))
        return own._replace(space=own.space._replace(forced=chosen))

    unlinked = [Fold(entities(problem), gold & ~_is_link(problem)) for problem, gold, _ in folds]
    first, linked = _joint(groups, unlinked, settings, seed), []
    for problem, gold, _ in folds:
        own = links(problem)
        reached = gold & _is_link(own) & own.space.forced[own.space.needs].all(axis=1)
        linked.append(Fold(own, own.space.forced | reached))
    second = _joint(groups, linked, settings, seed)
    return lambda problem: second(links(problem))


def _is_link(problem: Problem) -> np.ndarray:
    return problem.space.needs[:, 0] != NONE


def _without(problem: Problem, parts: np.ndarray) -> Problem:
    """Each part's first term is of it alone, so giving that the forbidden feature bars the part."""
    terms = problem.terms
    feature, value, first = terms.feature.copy(), terms.value.copy(), terms.offsets[:-1][parts]
    feature[first], value[first] = 0, 1.0
    return problem._replace(terms=terms._replace(feature=feature, value=value))


def _annotated(gold: Sequence[Document], search: JointSearch, decoder: Decoder) -> list[Document]:
    (mentions, *_), sentence, _, links, names = search.problem.proposals
    kept, linked = np.split(decoder(search.problem)[search.problem.part], [len(sentence)])
    document, start, end = (own.tolist() for own in search.context.batch.offsets(mentions.spans))
    entities, relations, numbers = [[] for _ in gold], [[] for _ in gold], {}
    for i in np.flatnonzero(kept).tolist():
        numbers[i] = len(entities[document[i]])
        entities[document[i]].append(
            Entity(start[i], end[i], mentions.types[mentions.spans.state[i]])
        )
    for head, tail, name in zip(*(own[linked].tolist() for own in links[:3]), strict=True):
        relations[document[head]].append(Relation(names[name], numbers[head], numbers[tail]))
    return [
        replace(own, entities=tuple(found), relations=tuple(related))
        for own, found, related in zip(gold, entities, relations, strict=True)
    ]


def _scores(gold: Sequence[Document], found: Sequence[Document]) -> Scores:
    headlines = compare(gold, found).headlines
    return headlines["entities"].f1, headlines["relations"].f1


def _spread(scores: Sequence[float]) -> str:
    return f"{percent(mean(scores))} ± {100 * stdev(scores):.1f}"
