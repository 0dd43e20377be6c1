import json
import subprocess
import sys
from dataclasses import replace
from random import Random

import pytest
from nervaluate import Evaluator

from patternner.document import Document, Entity, outermost
from patternner.errors import PatternnerError
from patternner.scoring import MatchCounts, compare


def test_only_exact_span_and_type_is_correct(tagged):
    gold = tagged("<pers>Ada Quill</pers> left <org>Acme</org> for <loc>Oslo</loc> in May")
    found = tagged("Ada <pers>Quill</pers> left <loc>Acme</loc> for <loc>Oslo</loc> in <t>May</t>")
    report = compare([gold], [found])
    assert report.overall == MatchCounts(gold=3, predicted=4, correct=1)
    assert (report.overall.precision, report.overall.recall) == (1 / 4, 1 / 3)
    assert report.overall.f1 == 2 / 7
    assert list(report.by_type.items()) == [
        ("loc", MatchCounts(1, 2, 1)),
        ("org", MatchCounts(1, 0, 0)),
        ("pers", MatchCounts(1, 1, 0)),
        ("t", MatchCounts(0, 1, 0)),
    ]


def test_inner_entities_count_only_when_asked(tagged):
    gold = [tagged("<org>University of <loc>Oslo</loc></org>")]
    found = [tagged("<org>University of Oslo</org>")]
    assert compare(gold, found).overall == MatchCounts(1, 1, 1)
    assert compare(gold, found, nested=True).overall == MatchCounts(2, 1, 1)


@pytest.mark.parametrize("nested", [False, True])
def test_scores_and_repeats_are_ignored(nested):
    gold = Document("Ada", (Entity(0, 3, "pers"),))
    found = Document("Ada", (Entity(0, 3, "pers", 0.9), Entity(0, 3, "pers")))
    assert compare([gold], [found], nested=nested) == compare([gold], [gold])


def test_nothing_to_score():
    report = compare([], [])
    assert (report.overall.precision, report.overall.recall, report.overall.f1) == (0, 0, 0)
    assert report.slot_errors.rate is None


@pytest.mark.parametrize("seed", range(5))
def test_agrees_with_nervaluate(random_document, seed):
    random = Random(seed)
    gold, found = ([random_document(random) for _ in range(300)] for _ in range(2))

    def inclusive(documents):
        return [
            [{"label": e.type, "start": e.start, "end": e.end - 1} for e in outermost(d.entities)]
            for d in documents
        ]

    theirs = Evaluator(inclusive(gold), inclusive(found), list("abc"), loader="dict").evaluate()
    report = compare(gold, found)
    results = [(report.overall, theirs["overall"]["strict"])]
    results += [(report.by_type[name], theirs["entities"][name]["strict"]) for name in "abc"]
    assert report.overall.correct > 0
    for ours, strict in results:
        assert ours == MatchCounts(strict.possible, strict.actual, strict.correct)
        assert (ours.precision, ours.recall, ours.f1) == pytest.approx(
            (strict.precision, strict.recall, strict.f1)
        )


@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize("costs", ["etape", "ester2"])
def test_order_of_entities_changes_nothing(random_document, costs, nested):
    random = Random(0)
    for _ in range(300):
        sides = [random_document(random, most=8) for _ in range(2)]
        mixed = [
            replace(d, entities=tuple(random.sample(d.entities, len(d.entities)))) for d in sides
        ]
        first, second = (compare([g], [p], costs=costs, nested=nested) for g, p in (sides, mixed))
        assert first == second


def test_as_dict_is_plain_json(tagged):
    values = compare([tagged("<pers>Ada</pers>")], [tagged("<org>Ada</org>")]).as_dict()
    assert json.loads(json.dumps(values, allow_nan=False)) == values
    assert values["overall"]["f1"] == values["by_type"]["pers"]["recall"] == 0
    assert values["slot_errors"]["rate"] == 0.5
    assert values["slot_errors"]["costs"]["name"] == "etape"
    assert values["slot_errors_by_type"]["org"]["rate"] is None
    assert values["confusion"]["<pers>"]["<org>"] == 1


def test_unknown_costs_are_refused():
    with pytest.raises(PatternnerError, match=r"'ester'\. Use etape or ester2"):
        compare([], [], costs="ester")


@pytest.mark.parametrize(
    ("texts", "message"),
    [([], "has no partner"), (["Bo left."], "different texts"), (["Ada left ."], "pair_documents")],
)
def test_unpaired_documents_are_refused(texts, message):
    with pytest.raises(PatternnerError, match=message):
        compare([Document("Ada left.")], [Document(text) for text in texts])


def test_importing_does_not_load_scipy():
    check = "import sys, patternner.scoring; sys.exit('scipy.optimize' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
