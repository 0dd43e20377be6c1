"""What the rules of a second pass may test: the entities that the first found elsewhere.

A training set is shuffled and has each sentence once, so findings are first put back in their
documents.
"""

from collections.abc import Callable

import numpy as np

from patternner.arrays.layout import evidence_from_findings
from patternner.arrays.ragged import Ragged, group, ints
from patternner.arrays.spans import Spans
from patternner.learn.reviewed import Reviewed
from patternner.learn.training_set import TrainingSet
from patternner.text.analysis import Analysis
from patternner.text.itemise import wanted_items


class SecondPass:
    def __init__(
        self,
        analysis: Analysis,
        first_copies: np.ndarray,
        corpus: TrainingSet,
        for_verdicts: TrainingSet,
        match_verdicts: Callable[[TrainingSet], Reviewed],
    ) -> None:
        """`first_copies` has, for each sentence of the analysis, the one that stands for it in the
        `corpus`. `for_verdicts` is that corpus with the items that the verdicts' rules test."""
        self._analysis, self._first_copies, self._source = analysis, first_copies, corpus.source
        self._for_verdicts, self._match_verdicts = for_verdicts, match_verdicts
        self._wanted = wanted_items(corpus.vocabulary, corpus.columns.types)
        self._wanted_by_verdicts = wanted_items(for_verdicts.vocabulary, corpus.columns.types)

    def evidence(self, found: Spans) -> tuple[Ragged, Reviewed]:
        """Given what a first pass found: each position's items, and the verdicts matched anew."""
        spans, for_verdicts = self._in_documents(found), self._for_verdicts
        if len(self._wanted_by_verdicts):
            for_verdicts = for_verdicts.with_items(self._items(spans, self._wanted_by_verdicts))
        return self._items(spans, self._wanted), self._match_verdicts(for_verdicts)

    def _in_documents(self, found: Spans) -> Spans:
        """The spans as positions of the analysis, once in each copy of their sentence."""
        edges, start = self._analysis.batch.edges, self._source[found.start]
        sentence, order = np.searchsorted(edges, start) - 1, np.argsort(start)
        by_copy = group(sentence[order], order, len(self._first_copies)).take(self._first_copies)
        which = by_copy.values
        start = start[which] + edges[by_copy.row_numbers()] - edges[sentence[which]]
        end = start + (found.end - found.start)[which]
        return Spans(ints(start), ints(end), found.state[which])

    def _items(self, spans: Spans, wanted: np.ndarray) -> Ragged:
        return evidence_from_findings(self._analysis.layout, spans, wanted).take(self._source)
