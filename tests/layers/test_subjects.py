"""Relations between a document's subject and the entities of other sentences."""

import random

import pytest

import patternner
from patternner.layers.relations.pairs import FURTHEST, EntityPairs, are_apart
from patternner.layers.relations.subjects import WAYS, learn_subjects
from patternner.text.analysis import Analyser
from tests.layers.stories import PEOPLE, PLACES, filled, staff, story

BORN, TAKES = "He was born in [loc {l}].", "Takes [drug {d}] daily."
BIOGRAPHIES = [
    (f"[pers {{p}}] was a poet. He met [pers {{p}}] once. {BORN}", ("born_in", 0, 2)),
    (f"[pers {{p}}] wrote. He often left [loc {{l}}]. {BORN}", ("born_in", 0, 2)),
]
RECORDS = [
    (
        f"Patient: [patient {{p}}]. {TAKES} Patient: [patient {{p}}]. {TAKES}",
        *(("takes", 0, 1), ("takes", 2, 3)),
    )
]


def batch_of(documents):
    return Analyser("en").analyse(documents).batch


def corpus(frames):
    return list(filled(frames, 24, p=PEOPLE, l=PLACES, d=["aspirin", "iron"]))


@pytest.fixture(scope="module")
def biographer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("subjects") / "book"
    book = patternner.mine(corpus(BIOGRAPHIES), language="en", given_entities=True, max_rules=300)
    book.save(folder)
    return patternner.load(folder)


def triples(book, markup):
    found = book(story(markup))
    return [found.triple(relation) for relation in found.relations]


@pytest.mark.parametrize(
    ("documents", "subjects"),
    [
        (corpus(BIOGRAPHIES), {"pers": "first"}),
        (corpus(RECORDS), {"patient": "latest"}),
        (staff(), {}),
        (corpus(BIOGRAPHIES)[:4], {}),
    ],
)
def test_a_subject_is_learned_only_where_the_corpus_often_has_one(documents, subjects):
    assert learn_subjects(documents, batch_of(documents)) == subjects


def test_the_subject_is_related_in_sentences_that_do_not_name_it(biographer):
    text = "[pers Uma Reed] sang. He met [pers Bo Li]. He often left [loc Bern]. "
    found = triples(biographer, text + "He was born in [loc Nice].")
    assert found == [("Uma Reed", "born_in", "Nice")]


def test_a_subject_may_come_after_what_is_said_of_it(biographer):
    found = triples(biographer, "He was born in [loc Nice]. [pers Uma Reed] sang.")
    assert found == [("Uma Reed", "born_in", "Nice")]


def test_a_grammar_reaches_across_sentences_only_if_it_asks(biographer, write):
    text = "[pers Uma Reed] sang. Then [pers Bo Li] married [pers Cy Orr]."
    near = biographer.with_grammar(write("ARG1:pers ... marry ARG2:pers => wed"))
    far = biographer.with_grammar(write("ARG1:pers&distance:elsewhere then ARG2:pers => knew"))
    assert triples(near, text) == [("Bo Li", "wed", "Cy Orr")]
    assert triples(far, text) == [("Uma Reed", "knew", "Bo Li")]


@pytest.mark.parametrize("way", WAYS)
def test_pairs_across_sentences_are_those_of_a_plain_search(way):
    chance, documents, wanted = random.Random(0), [], []
    for number in range(40):
        sentences = [chance.choices("sxx", k=chance.randrange(3)) for _ in range(4)]
        marked = (" ".join(f"[{name} Ada] and" for name in names) for names in sentences)
        documents.append(story("".join(f"We saw {words} more.\n\n" for words in marked)))
        places = [(at, name) for at, names in enumerate(sentences) for name in names]
        subjects = [i for i, (_, name) in enumerate(places) if name == "s"]
        for i, (at, _) in enumerate(places if subjects else ()):
            earlier = [number for number in subjects if places[number][0] < at and way == "latest"]
            subject = earlier[-1] if earlier else subjects[0]
            if places[subject][0] != at:
                wanted += [(number, subject, i), (number, i, subject)]
    line = EntityPairs.of(batch_of(documents), documents, {"s": way})
    pairs = line.candidates()
    assert sorted(pairs.take(are_apart(line.frames(pairs))).keys()) == sorted(set(wanted))


def test_a_frame_stays_short_in_a_sentence_without_end():
    documents = [story("[s Ada] sang. And " + "so on " * 500 + "[x Bo]")]
    line = EntityPairs.of(batch_of(documents), documents, {"s": "first"})
    assert list(line.frames(line.candidates()).edges) == [0, FURTHEST + 3, 2 * (FURTHEST + 3)]
