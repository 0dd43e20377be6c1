import json
from collections import Counter

import pytest

from benchmarks.corpora import gum, ijcnlp, msner
from benchmarks.corpora.linked import EVENTS, RELATIONS

LAYERS = ("entities", "relations", "events")


def marked(document):
    return [(document.text[entity.start : entity.end], entity.type) for entity in document.entities]


def test_msner_joins_tokens_and_spells_types_one_way(tmp_path):
    record = {
        "id": "u1",
        "input": ["L", "'", "Islande", " a", " vingt", " trois", " phares"],
        "annotation": [
            {"type": "geopolitical_area", "position": [2]},
            {"type": "cardinal number", "position": [4, 5]},
        ],
    }
    path = tmp_path / "msner.jsonl"
    path.write_text(json.dumps(record))
    (document,) = msner.read(path)
    assert document.text == "L'Islande a vingt trois phares"
    assert marked(document) == [
        ("Islande", "geopolitical_area"),
        ("vingt trois", "cardinal_number"),
    ]


def test_gum_has_the_mentions_that_its_source_counts(corpora):
    documents = list(gum.read(corpora / "entities" / "gum-en" / "open"))
    types = Counter(entity.type for document in documents for entity in document.entities)
    assert (len(documents), sum(len(own.tokens.starts) for own in documents)) == (108, 98_363)
    assert (types.total(), types["person"], types["plant"]) == (28_465, 6_787, 76)


@pytest.mark.parametrize(
    ("corpus", "part", "counts"),
    [
        ("fewfc", "test", (1_821, 0, 0, 3_320, 10_331)),
        ("conll04", "test", (288, 1_079, 422, 0, 0)),
        ("semeval", "test", (2_717, 2 * 2_717, 2_717 - 454, 0, 0)),
        ("culotta", "test", (333, 333 + 2_260, 1_349, 0, 0)),
        ("iberlef", "test", (149, 2 * 149, 149, 0, 0)),
    ],
)
def test_linked_corpora_have_what_their_sources_count(corpora, corpus, part, counts):
    documents = (EVENTS | RELATIONS)[corpus].documents(corpora, part)
    layers = ([x for own in documents for x in getattr(own, name)] for name in LAYERS)
    entities, relations, events = layers
    arguments = [argument for event in events for argument in event.arguments]
    assert tuple(map(len, (documents, entities, relations, events, arguments))) == counts


def test_connected_people_stay_on_one_side(corpora):
    train, test = RELATIONS["culotta-apart"].split(corpora, "test")
    named = {own.entities[relation.tail].ref for own in train for relation in own.relations}
    named |= {own.extra["subject"] for own in train}
    assert len(test) > 300
    assert not named & {own.extra["subject"] for own in test}


def test_a_sentence_is_known_wherever_its_pair_is(tmp_path):
    sentences = (
        "arg1 of arg2 met bo_li of lund_ & _holt",
        "arg1 of arg2 left",
        "ada of acme met arg1 of arg2",
        "arg1 of acme met bo_li of arg2",
    )
    path = tmp_path / "Wikipedia.txt"
    path.write_text(
        "\n".join(
            "W\t0\n" + "".join(f"0\t{word}\tN\tO\tO\n" for word in sentence.split())
            for sentence in sentences
        )
    )
    assert [own.extra["sentence"] for own in ijcnlp.read_all(path)] == [0, 1, 0, 0]
