"""Descriptors: by a grammar, by mined rules, and beside typed relations."""

import json
import random
from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pytest

import patternner
from patternner.document import RELATED, Entity, Relation, Span
from patternner.errors import GrammarError
from patternner.formats.documents.inline import parse_inline
from patternner.formats.standoff.jsonl import record_of
from patternner.layers.descriptors.layer import Descriptors
from patternner.layers.findings import layers_of
from patternner.layers.gold import AnnotatedBatch
from patternner.rules.layers import DESCRIPTORS, RELATIONS
from patternner.text.analysis import Analyser

PEOPLE = ("Ada Quill", "Bo Lind", "Cy Marsh", "Di Rowe")
FIRMS = ("Acme", "Bolt Works", "Corix")
ROLES = ("director", "founder", "head of sales", "owner")
STATED = (
    "<pers>{}</pers>, the <d>{2}</d> of <org>{1}</org>, resigned.",
    "The <d>{2}</d> of <org>{1}</org>, <pers>{}</pers>, resigned.",
    "<pers>{}</pers> praised the {2} who left <org>{1}</org>.",
)


def marked(text, name=RELATED):
    """A document whose person is related to its organisation by the words in <d>, if any."""
    document = parse_inline(text)
    spans = [Span(entity.start, entity.end) for entity in document.entities if entity.type == "d"]
    document = document.renamed({"d": ""})
    types = [entity.type for entity in document.entities]
    ends = types.index("pers"), types.index("org")
    return replace(document, relations=tuple(Relation(name, *ends, span) for span in spans))


def corpus(name=RELATED):
    return [
        marked(form.replace("{}", "{0}").format(*words), name)
        for form, *words in product(STATED, PEOPLE, FIRMS, ROLES)
    ]


def triples(book, text):
    document = book(parse_inline(text) if isinstance(text, str) else text)
    return [document.triple(relation) for relation in document.relations]


@pytest.fixture(scope="module")
def book():
    return patternner.mine(corpus(), language="en", without=("classes", "lists"))


def test_mined_rules_find_the_words_and_the_direction(book):
    assert set(book.summary.layers) == {DESCRIPTORS}
    texts = {
        "Bo Lind, the treasurer of Corix, resigned.": [("Bo Lind", "treasurer", "Corix")],
        "The head of design of Acme, Di Rowe, resigned.": [("Di Rowe", "head of design", "Acme")],
        "Ada Quill praised the treasurer who left Acme.": [],
    }
    assert {text: triples(book, text) for text in texts} == texts


def test_a_saved_book_finds_the_same(book, tmp_path):
    book.save(tmp_path / "book")
    gold = corpus()[::7]
    assert patternner.load(tmp_path / "book").predict(gold) == book.predict(gold)


def test_a_score_bound_drops_descriptors(book):
    given = parse_inline("<pers>Bo Lind</pers>, the owner of <org>Acme</org>, resigned.")
    (relation,) = book(given).relations
    assert 0.5 < relation.score < 1
    assert not book(given, min_score=relation.score + 1e-4).relations


def test_weights_are_tried_only_on_types_that_the_corpus_related(book):
    assert not triples(book, "<org>Corix</org>, the owner of <org>Acme</org>, resigned.")


def test_a_grammar_overrules_the_weights(book, write):
    text = "<pers>Bo Lind</pers>, the head of sales of <org>Acme</org>, resigned."
    ruled = book.with_grammar(write("ARG2 ... ARG1 _ <descriptor> resign </descriptor>"))
    assert triples(ruled, text) == [("Acme", "resigned", "Bo Lind")]
    barred = book.with_grammar(write("never ARG1 _ _ <descriptor> _ _ _ </descriptor> _ ARG2"))
    assert ("Bo Lind", "head of sales", "Acme") in set(triples(book, text)) - set(
        triples(barred, text)
    )


def test_typed_relations_are_learned_with_their_descriptors():
    assert RELATIONS not in layers_of(corpus())
    gold = corpus("works_for")
    book = patternner.mine(gold, language="en", given_entities=True, without=("classes", "lists"))
    found = book.predict(gold, given_entities=True)
    assert [[r[:4] for r in document.relations] for document in found] == [
        [r[:4] for r in document.relations] for document in gold
    ]


def test_a_pair_takes_its_one_descriptor_from_the_first_rule(grammar):
    rules = [
        "ARG2 ... <descriptor> join </descriptor> ARG1",
        "ARG1 <descriptor> resign </descriptor> ... ARG2",
    ]
    text = "<pers>Bo</pers> resigned and joined <org>Acme</org>."
    assert triples(grammar("\n".join(rules)), text) == [("Acme", "joined", "Bo")]
    rules[1] = "must " + rules[1]
    assert triples(grammar("\n".join(rules)), text) == [("Bo", "resigned", "Acme")]


def test_a_relation_gives_the_direction_and_keeps_its_own_descriptor(grammar):
    book = grammar(
        "ARG1 <descriptor> VERB </descriptor> ... ARG2\nARG2 ... <descriptor> in </descriptor> ARG1"
    )
    document = parse_inline("<pers>Bo</pers> worked in <org>Acme</org>.")

    def given(relation):
        return book(replace(document, relations=(relation,))).relations

    assert given(Relation("employs", 1, 0)) == (Relation("employs", 1, 0, Span(10, 12)),)
    assert given(stated := Relation("employs", 1, 0, Span(3, 12))) == (stated,)


def test_tests_of_place_and_of_chunks(grammar):
    text = "<pers>Bo</pers>, a cook, was the new owner of <org>Acme</org> in May."

    def words(test):
        book = grammar(f"descriptors:\n<descriptor> ({test})+ </descriptor>")
        return [triple[1] for triple in triples(book, text)]

    assert words("side:after") == ["in May."]
    assert words("behind:3-4") == [", was"]
    assert words("ahead:1") == ["owner"]
    assert words("commas.behind:1&commas.ahead:1") == ["a cook"]
    assert words("commas.ahead:0&chunk:NP") == ["the new owner"]
    assert words("chunk:NP.last&side:between") == ["cook"]


def test_a_descriptor_has_one_name(grammar):
    with pytest.raises(GrammarError, match="marked <descriptor>"):
        grammar("ARG1 <link> of </link> ARG2")


@pytest.mark.parametrize("seed", range(5))
def test_a_lesson_has_each_descriptor_that_its_frame_can_hold(seed):
    """Words are single letters, so word `i` starts at `2 * i`."""
    chance, documents, wanted = random.Random(seed), [], []
    for _ in range(40):
        places = sorted(chance.sample(range(0, 24, 3), 3))
        entities = [Entity(2 * at, 2 * at + chance.choice([1, 3]), "t") for at in places]
        head, tail = chance.choice(list(permutations(range(3), 2)))
        span = Span(start := 2 * chance.randrange(22), start + chance.choice([1, 3, 5]))
        relation = Relation(RELATED, head, tail, span)
        text = " ".join("abcdefghijklmnopqrstuvwx")
        documents.append(patternner.Document(text, tuple(entities), relations=(relation,)))
        pair = sorted((entities[head], entities[tail]))
        cuts = any(e.start < edge < e.end for e in entities for edge in span)
        overlaps = any(e.start < span.end and span.start < e.end for e in pair)
        joined = [e.start + 2 for e in entities if e.end - e.start == 3]
        starts = [at for at in range(0, len(text), 2) if at not in joined]
        before = sum(span.start <= at < pair[0].start for at in starts)
        after = sum(pair[1].end < at < span.end for at in starts)
        if not (cuts or overlaps) and max(before, after) <= 8:
            wanted.append((len(documents) - 1, *span))
    batch = Analyser("en").analyse(documents).batch
    _, frames, (level,) = Descriptors().gold(AnnotatedBatch(documents, batch))
    found = np.column_stack(batch.offsets(frames.outward(level.spans)))
    assert list(map(tuple, found.tolist())) == wanted
    assert frames.size == 5 * len(documents) + len(wanted)


def test_hundreds_of_entities_in_a_sentence_are_each_linked_to_the_next(grammar):
    book = grammar("ARG1 <descriptor> of </descriptor> ARG2")
    names = [f"N{number}" for number in range(1000)]
    found = triples(book, " of ".join(f"<org>{name}</org>" for name in names))
    assert found == [(names[i], "of", names[i + 1]) for i in range(999)]


def test_raw_portuguese_gives_triples_without_the_article():
    book = patternner.load("pt").with_grammar("pt")
    document = book("Mário Vaz, diretor da Central Globo, falou ontem.")
    assert triples(book, document) == [("Mário Vaz", "diretor de", "Central Globo")]
    record = record_of(document)
    descriptor = {"start": 11, "end": 21, "text": "diretor da", "wording": "diretor de"}
    assert record["relations"][0]["descriptor"] == descriptor


def test_a_wording_is_read_back(write):
    record = record_of(marked("<pers>Rui</pers>, <d>dono da</d> <org>Tecla</org>"))
    record["relations"][0]["descriptor"]["wording"] = "dono de"
    (document,) = patternner.read([write(json.dumps(record), "found.jsonl")])
    assert document.triple(document.relations[0]) == ("Rui", "dono de", "Tecla")


def test_the_officer_is_the_head_wherever_the_office_stands():
    book = patternner.load_grammar("pt")
    text = "O presidente da <org>Tecla</org>, <pers>Rui Lobo</pers>, saiu."
    assert triples(book, text) == [("Rui Lobo", "presidente de", "Tecla")]
