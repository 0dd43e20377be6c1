import pytest

import patternner
from patternner import Document, PatternnerError, Relation
from tests.examples import STAFF, quoted_entities, tagged


def test_answers_about_names_make_a_better_book(sample, learner, seeds):
    gold = {d.words(e): e.type for d in sample[:45] for e in d.entities}
    kept = [d.with_entities(e for e in d.entities if e.type in seeds.values()) for d in sample[45:]]
    answers = dict(seeds)
    for _ in range(2):
        asked = learner.suggest_names(40, answers)
        assert len({suggestion.name for suggestion in asked} - answers.keys()) == 40
        answers |= {
            s.name: gold[s.name] if gold.get(s.name) in seeds.values() else "-" for s in asked
        }
    first, second = (
        patternner.evaluate(kept, learner.mine(s, max_rules=30)).overall.f1
        for s in (seeds, answers)
    )
    assert 0.45 < first < second


def test_an_example_is_from_the_text(learner, texts, seeds):
    whole = " ".join(" ".join(document.text for document in texts).split())
    first, *rest = learner.suggest_names(10, seeds)
    assert all(s.before + s.name + s.after in whole for s in (first, *rest))
    assert learner.suggest_names(9, seeds, skip=[first.name]) == rest


@pytest.mark.parametrize("method", ["suggest_sentences", "random_sentences"])
def test_no_sentence_comes_twice(learner, texts, seeds, method):
    choose, by_id = getattr(learner, method), {document.id: document.text for document in texts}
    first = choose(6, seeds)
    second = choose(6, seeds, first[:3], skip=first[3:])
    assert len({sentence.text for sentence in first + second}) == 12
    assert any(sentence.entities for sentence in first)
    for sentence in first:
        id, _, start = sentence.id.rpartition("@")
        assert by_id[id].startswith(sentence.text, int(start))


def test_random_sentences_do_not_depend_on_the_answers(learner, seeds):
    drawn = [sentence.id for sentence in learner.random_sentences(5, seeds)]
    annotated = [tagged("<pers>Zed Null</pers> is not in the text.")]
    assert [sentence.id for sentence in learner.random_sentences(5, seeds, annotated)] == drawn


def test_a_book_alone_is_enough_to_suggest(learner, book):
    guesses = {s.name: s.type for s in learner.suggest_names(10_000, book=book)}
    assert (guesses["Teresa Couto"], guesses["Lisbon"]) == ("pers", "loc")


def test_annotated_text_stands_in_for_seeds(sample, texts):
    book = patternner.mine(sample[:6], raw=texts[6:25], language="en", max_rules=30)
    assert book.summary.documents == 25
    assert patternner.evaluate(sample[45:], book).by_type["pers"].f1 > 0.7


def test_a_type_with_no_mention_is_warned_of():
    with pytest.warns(UserWarning, match="no seed of the type 'org' occurs"):
        book = patternner.mine(
            [tagged(STAFF).unannotated()], seeds={"Oslo": "loc", "Acme": "org"}, language="en"
        )
    assert quoted_entities(book("Then, Tom Shaw flew to Oslo.")) == [("Oslo", "loc")]


def test_raw_text_cannot_teach_relations():
    related = tagged("<pers>Ada</pers> left <loc>Oslo</loc>.")
    related = Document(related.text, related.entities, relations=(Relation("left", 0, 1),))
    with pytest.raises(PatternnerError, match="teaches only entities"):
        patternner.mine([related], raw=[Document(STAFF)], language="en")
