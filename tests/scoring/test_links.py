import json
from dataclasses import replace
from itertools import permutations
from random import Random

import pytest

from patternner.document import Argument, Document, Event, Relation, Span
from patternner.scoring import MatchCounts, compare
from tests.examples import tagged

STAFF = tagged("<pers>Ada</pers> is the new head of <org>Acme</org> in <loc>Oslo</loc>")
SALE = Document("Ada Quill sold the old mill")
SOLD = Event("sale", Span(10, 14), (Argument("seller", 0, 9), Argument("goods", 15, 27)))


def related(*relations, document=STAFF):
    return [replace(document, relations=tuple(Relation(*each) for each in relations))]


def happened(*events):
    return [replace(SALE, events=events)]


def test_layers_that_the_gold_lacks_are_not_reported():
    report = compare([STAFF], related(("works", 0, 1)))
    assert (report.relations, report.descriptors, report.events) == (None, None, None)
    assert list(report.as_dict())[-1] == "confusion"


def test_relations_need_their_type_and_direction():
    gold = related(("works", 0, 1), ("based", 1, 2))
    found = related(("works", 0, 1), ("works", 0, 1, None, 0.5), ("based", 2, 1), ("lives", 0, 2))
    scores = compare(gold, found).relations
    assert scores.overall == MatchCounts(2, 3, 1)
    assert scores.by_type["based"] == MatchCounts(1, 1, 0)
    assert scores.macro_f1 == pytest.approx(1 / 3)


def test_relations_need_their_entities_but_not_their_order_or_scores():
    ada, acme, _ = STAFF.entities
    gold = related(("works", 0, 1))
    reordered = STAFF.with_entities([acme._replace(score=0.7), ada])
    mistyped = STAFF.with_entities([ada, acme._replace(type="loc")])
    assert compare(gold, related(("works", 1, 0), document=reordered)).relations.overall.f1 == 1
    assert compare(gold, related(("works", 0, 1), document=mistyped)).relations.overall.f1 == 0


def test_links_count_only_in_their_own_document():
    report = compare(related(("works", 0, 1)) + related(), related() + related(("works", 0, 1)))
    assert report.relations.overall == MatchCounts(1, 1, 0)


def test_links_in_an_unannotated_passage_are_not_judged():
    partial = replace(STAFF, unannotated_passages=(Span(28, 35),))
    gold = related(("works", 0, 1), document=partial)
    assert compare(gold, related(("works", 0, 1), ("based", 1, 2))).relations.overall.f1 == 1
    gold = [replace(SALE, events=(SOLD,), unannotated_passages=(Span(15, 27),))]
    found = happened(SOLD, Event("milling", Span(23, 27)))
    assert set(compare(gold, found).headlines.values()) == {MatchCounts(1, 1, 1)}


def test_partial_descriptors_pair_as_many_as_can_be():
    random = Random(0)
    for _ in range(300):
        ours, theirs = (
            sorted({Span(s, s + random.randint(1, 5)) for s in random.choices(range(9), k=k)})
            for k in (random.randint(1, 4), random.randint(0, 4))
        )
        few, many = sorted((ours, theirs), key=len)
        most = max(
            sum(a.start < b.end and b.start < a.end for a, b in zip(few, order, strict=False))
            for order in permutations(many)
        )
        sides = (related(*(("related", 0, 1, span) for span in side)) for side in (ours, theirs))
        scores = compare(*sides).descriptors
        assert scores.partial == MatchCounts(len(ours), len(theirs), most)
        assert scores.complete.correct == len({*ours} & {*theirs})


def test_a_descriptor_of_another_pair_is_wrong():
    gold, found = related(("related", 0, 1, Span(15, 22))), related(("related", 0, 2, Span(15, 22)))
    assert compare(gold, found).descriptors.partial == MatchCounts(1, 1, 0)


def test_an_argument_needs_its_event_type_but_not_its_trigger():
    moved = Event("sale", Span(23, 27), (Argument("seller", 0, 9, 0.9),))
    scores = compare(happened(SOLD), happened(SOLD._replace(type="gift"), moved)).events
    assert scores.trigger_spans == MatchCounts(1, 2, 1)
    assert scores.triggers.overall == MatchCounts(1, 2, 0)
    assert scores.arguments.by_type == {"gift": MatchCounts(0, 2, 0), "sale": MatchCounts(2, 1, 1)}
    assert scores.roles.by_type == {"goods": MatchCounts(1, 1, 0), "seller": MatchCounts(1, 2, 1)}


def test_token_scores_ignore_types_and_extents():
    found = SOLD._replace(arguments=(Argument("buyer", 4, 9), Argument("goods", 10, 22)))
    report = json.loads(json.dumps(compare(happened(SOLD), happened(found)).as_dict()))
    assert report["events"]["arguments"]["overall"]["f1"] == 0
    assert report["tokens"]["triggers"]["f1"] == 1
    assert report["tokens"]["arguments"] == pytest.approx(
        MatchCounts(5, 4, 3).as_dict() | {"type_correct": 2 / 3, "accuracy": 3 / 6}
    )
