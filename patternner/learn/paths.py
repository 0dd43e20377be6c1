"""Learning with `--paths`: the facts, and cues that test a path through them or several paths."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csc_array

from patternner.arrays.ragged import ints
from patternner.document import Document
from patternner.formats.tables.facts import Fact
from patternner.layers.paths.fact_graph import FactGraph, facts_of, respell_relations
from patternner.layers.paths.items import Paths
from patternner.learn.cues.conjunctions import FEWEST
from patternner.learn.pairs.pair_set import PairSet
from patternner.rules.rule import Both
from patternner.text.kinds import PATH

LARGEST_SET = 3
COMMONEST = 30
"""How many of a relation's paths are conjoined, which bounds the number of sets."""


def facts_and_paths(
    documents: Sequence[Document], known: Iterable[Fact]
) -> tuple[list[Fact], Paths]:
    """The facts that the user knows or the corpus states, and the paths through them."""
    stated = [fact for document in documents for fact in facts_of(document)]
    known = respell_relations(known, {fact.relation for fact in stated})
    facts = list(dict.fromkeys([*known, *stated]))
    return facts, Paths(FactGraph(facts), documents)


def with_path_tests(corpus: PairSet, support: int) -> PairSet:
    """The corpus with a lone test for each path that recurs, and each conjunction worth trying."""
    vocabulary, (first, _) = corpus.vocabulary, corpus.anchors
    held = corpus.items.of_position.take(first)
    paths = ints([*vocabulary.of_kind(PATH).values()])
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
        has_relation = relation == state
        counts = has_relation.astype(np.int64) @ table
        paths = np.sort(np.argsort(-counts, kind="stable")[:COMMONEST])
        if len(paths := paths[counts[paths] >= support]) < 2:
            continue
        has, best = table[:, paths].toarray() > 0, dict[tuple[int, ...], float]()
        for chosen in _frequent_sets(has[has_relation], support):
            pairs = np.flatnonzero(has[:, chosen].all(axis=1))
            confidence = float(has_relation[pairs].mean())
            of_parts = max(best.get(chosen[:i] + chosen[i + 1 :], 0) for i in range(len(chosen)))
            best[chosen] = max(confidence, of_parts)
            if len(chosen) > 1 and confidence > of_parts:
                yield tuple(paths[list(chosen)].tolist()), pairs


def _frequent_sets(has: np.ndarray, support: int) -> list[tuple[int, ...]]:
    """The sets of columns that `support` rows have, the smallest first."""
    from mlxtend.frequent_patterns import fpgrowth
    from pandas import DataFrame

    share = (support - 0.5) / len(has)  # half a row less, so that rounding loses no set
    found = fpgrowth(DataFrame(has), min_support=share, max_len=LARGEST_SET)["itemsets"]
    return sorted((tuple(sorted(items)) for items in found), key=lambda items: (len(items), items))
