"""Mine rules over the whole hierarchy, and keep those that add something to a shorter one."""

from collections.abc import Sequence

import numpy as np

from patternner.engine.automaton import NO_STEP, repeated
from patternner.engine.items import START
from patternner.engine.ragged import ints
from patternner.mining.corpus import TrainingSet
from patternner.mining.search import (
    NO_MARK,
    Found,
    Ladder,
    Thresholds,
    frequent_rules,
    repeat_rung,
)
from patternner.text.cells import is_column

# The rungs that rules climb, with those that are easiest to read first.
RUNGS = (
    *("spelling", "entity", "within", "tag", "shape", "place", "number", "run", "word"),
    *("likely 0", "maybe 0", "word.likely 0", "class 2", "word.class 2"),
)
MOST_COLUMNS = 3
REPEATABLE = {"shape": ("Xx", "X"), "tag": ("PROPN",)}
# A rule must remove this share of the errors of the best rule that is a part of it.
GAIN = 0.5


def candidate_rules(corpus: TrainingSet, thresholds: Thresholds) -> tuple[Found, int]:
    """The candidates, and how many rules met the thresholds."""
    # The user's own columns come after the spelling. A few are enough, since each slows the search.
    rungs = (RUNGS[0], *list(filter(is_column, corpus.rungs))[:MOST_COLUMNS], *RUNGS[1:])
    names = [name for name in rungs if name in corpus.rungs]
    found, count = frequent_rules(
        _ladder(corpus, names), thresholds, informative=False, most_markers=2
    )
    found = found.take(np.flatnonzero(_well_formed(found, len(corpus.columns.types))))
    found = plainest(found, corpus, rungs)
    return found.take(np.flatnonzero(~_says_less(found))), count


def plainest(found: Found, corpus: TrainingSet, rungs: Sequence[str]) -> Found:
    """The rules that add to their parts. Of those with the same occurrences, the shortest stays,
    and then the one from the first `rungs`."""
    found = found.take(np.flatnonzero(_better_than_parts(found)))
    cost = np.full(len(corpus.vocabulary) + 1, len(rungs))
    for rank, name in enumerate(own for own in rungs if own in corpus.rungs):
        cost[corpus.rungs[name]] = len(rungs) + rank
    cost[NO_STEP] = 0
    costs = cost[np.maximum(found.steps, repeated(found.steps))] + (found.steps < NO_STEP)
    order = np.argsort(costs.sum(axis=1), kind="stable")
    return found.take(order[np.unique(found.fingerprint[order], return_index=True)[1]])


def _says_less(found: Found) -> np.ndarray:
    """Whether a rule is one half of a rule with two markers and the same support."""
    factors = np.random.default_rng(0).integers(1 << 62, size=found.steps.shape[1] + 3) | 1
    rule, step, side = np.nonzero(found.marks != NO_MARK)
    columns = [found.support[rule], step, found.marks[rule, step, side]]
    keys = np.column_stack([found.steps[rule], *columns]) @ factors
    paired = np.bincount(rule)[rule] > 1
    less = np.zeros(len(found.support), np.bool_)
    less[rule[~paired]] = np.isin(keys[~paired], keys[paired])
    return less


def _ladder(corpus: TrainingSet, names: list[str]) -> Ladder:
    is_token = corpus.items.words > 0
    rungs = [corpus.rungs[name] for name in names]
    rungs[0] = np.where(is_token, rungs[0], START)
    for name in ("anchor", "typed anchor"):
        if name in corpus.rungs:
            anchor = corpus.rungs[name]
            rungs.append(repeat_rung(anchor, np.unique(anchor[anchor >= 0])))
    for kind, values in REPEATABLE.items():
        if kind in corpus.rungs:
            allowed = corpus.vocabulary.numbers(kind, values)
            rungs.append(repeat_rung(corpus.rungs[kind], allowed[allowed >= 0]))
    if "entity" in corpus.rungs:
        found = corpus.rungs["entity"]
        rungs.append(repeat_rung(found, np.unique(found[found >= 0])))
    types, first = len(corpus.columns.types), corpus.gold[:, 0]
    opens = (first > types) & (first <= 2 * types)
    closing = np.where(opens | (first == 0), NO_MARK, first)
    marks = np.stack([closing, np.where(opens, first, corpus.gold[:, 1])], axis=1)
    return Ladder(
        ints(np.stack(rungs, axis=1)), ints(marks), is_token, ints(np.arange(len(is_token) - 1))
    )


def _well_formed(found: Found, type_count: int) -> np.ndarray:
    """One marker, or an opening and then a closing of its type."""
    marks = found.marks.reshape(len(found.marks), 2 * found.marks.shape[1])
    present = marks != NO_MARK
    rows = np.arange(len(marks))
    first = marks[rows, present.argmax(axis=1)]
    last = marks[:, ::-1][rows, present[:, ::-1].argmax(axis=1)]
    return (present.sum(axis=1) == 1) | ((first > type_count) & (last == first + type_count))


def _better_than_parts(found: Found) -> np.ndarray:
    """A part is a shorter run of a rule's steps that still has all its markers."""
    steps, longest = found.steps.astype(np.int64) + 1, found.steps.shape[1]
    gaps = (found.marks[:, :, 0] + 1).astype(np.int64) << 16 | (found.marks[:, :, 1] + 1)
    lengths, marked = np.count_nonzero(steps, axis=1), np.cumsum(gaps != 0, axis=1)
    # Smoothed, so that five of five does not beat ninety of a hundred.
    errors = (found.occurrences - found.support + 1) / (found.occurrences + 2)
    factors = np.random.default_rng(0).integers(1 << 62, size=(2, longest + 1)) | 1

    def digests(rows: np.ndarray | slice, first: int, length: int) -> np.ndarray:
        of_steps = steps[rows, first : first + length] @ factors[0, :length]
        return of_steps + gaps[rows, first : first + length + 1] @ factors[1, : length + 1]

    short = np.flatnonzero(lengths < longest)
    known = digests(short, 0, longest)
    short, known = short[np.argsort(known)], np.sort(known)
    best = np.full(len(steps), np.inf)
    for length in range(1, longest if len(short) else 0):
        for first in range(longest - length + 1):
            kept = marked[:, first + length] - (marked[:, first - 1] if first else 0)
            rows = np.flatnonzero((kept == marked[:, -1]) & (lengths >= max(first, 1) + length))
            wanted = digests(rows, first, length)
            part = np.minimum(np.searchsorted(known, wanted), len(known) - 1)
            hit = known[part] == wanted
            best[rows[hit]] = np.minimum(best[rows[hit]], errors[short[part[hit]]])
    return errors <= (1 - GAIN) * best
