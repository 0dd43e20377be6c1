"""Candidate cues whose body is a path through known facts, or a conjunction of paths."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.sparse import csc_array

from patternner.kernels.ragged import ints
from patternner.learn.cues.conjunctions import FEWEST
from patternner.learn.pairs.cues import PairSet
from patternner.rules.rule import Both
from patternner.text.kinds import PATH

LARGEST_SET = 3
COMMONEST = 30
"""How many of a relation's paths are conjoined, which bounds the number of sets."""


def with_path_tests(corpus: PairSet, support: int) -> PairSet:
    """The corpus with a lone test for each path that recurs, and each conjunction worth trying."""
    vocabulary, (first, _) = corpus.vocabulary, corpus.anchors
    held, paths = corpus.items.of_position.take(first), ints([*vocabulary.of_kind(PATH).values()])
    is_path = np.isin(held.values, paths)
    cells = held.row_numbers()[is_path], held.values[is_path]
    table = csc_array((np.ones(len(cells[0]), np.int8), cells), (len(first), len(vocabulary)))
    tests, additions = [*paths[np.diff(table.indptr)[paths] >= FEWEST]], []
    for items, pairs in dict(conjunctions(table, corpus.relation, support)).items():
        both = Both(tuple(sorted(vocabulary.items[item] for item in items)))
        tests.append(vocabulary.numbers("condition", [both])[0])
        additions.append((first[pairs], np.full(len(pairs), tests[-1])))
    return replace(corpus, items=corpus.items.adding(additions), lone_tests=tests)


def conjunctions(
    table: csc_array, relation: np.ndarray, support: int
) -> Iterator[tuple[tuple[int, ...], np.ndarray]]:
    """The sets of paths that `support` pairs of one relation have, and that point to it more
    surely than any of their parts; each with all the pairs that have it.

    `table` is (pairs, paths), and `relation` is 0 for a pair that has none.
    """
    for state in np.unique(relation[relation > 0]):
        is_own = relation == state
        counts = is_own.astype(np.int64) @ table
        paths = np.sort(np.argsort(-counts, kind="stable")[:COMMONEST])
        if len(paths := paths[counts[paths] >= support]) < 2:
            continue
        has, best = table[:, paths].toarray() > 0, dict[tuple[int, ...], float]()
        for chosen in _frequent_sets(has[is_own], support):
            pairs = np.flatnonzero(has[:, chosen].all(axis=1))
            confidence = float(is_own[pairs].mean())
            of_parts = max(best.get(chosen[:i] + chosen[i + 1 :], 0) for i in range(len(chosen)))
            best[chosen] = max(confidence, of_parts)
            if len(chosen) > 1 and confidence > of_parts:
                yield tuple(paths[list(chosen)].tolist()), pairs


def _frequent_sets(has: np.ndarray, support: int) -> list[tuple[int, ...]]:
    """Of columns, the smallest first."""
    from mlxtend.frequent_patterns import fpgrowth
    from pandas import DataFrame

    share = (support - 0.5) / len(has)  # half a row less, so that rounding loses no set
    found = fpgrowth(DataFrame(has), min_support=share, max_len=LARGEST_SET)["itemsets"]
    return sorted((tuple(sorted(own)) for own in found), key=lambda own: (len(own), own))
