from dataclasses import replace

import pytest

from benchmarks.official import iberlef_exact, semeval_macro_f1
from patternner.document import Relation, Span
from patternner.scoring import MatchCounts
from tests.examples import tagged

PAIR = tagged("<n>Rita</n>, sócia de a filial de <n>Casa</n>")


def answered(*relations, **extra):
    return replace(PAIR, relations=tuple(Relation(*own) for own in relations), extra=extra)


def test_semeval_counts_direction_and_one_answer_and_leaves_out_other():
    gold = [answered(("a", 0, 1)), answered(("a", 1, 0)), answered(("b", 0, 1)), answered()]
    unsure = answered(("a", 0, 1, None, 0.6), ("b", 0, 1, None, 0.9))
    found = [answered(("a", 0, 1)), answered(("a", 0, 1)), unsure, answered(("b", 0, 1))]
    assert semeval_macro_f1(gold, found) == pytest.approx((1 / 2 + 2 / 3) / 2)


def test_iberlef_compares_words_and_not_places():
    gold = [answered(descriptor=words) for words in ("de", "Socia de", "sócia de", "é dona de")]
    spans = Span(24, 26), Span(4, 14), Span(6, 11)
    found = [*(answered(("related", 0, 1, span)) for span in spans), answered()]
    assert iberlef_exact(gold, found) == MatchCounts(4, 3, 2)
