"""Mining and finding typed relations between entities."""

import random
import re
from dataclasses import replace
from itertools import permutations

import pytest
from scipy.special import softmax

import patternner
from patternner.book.contents import NAMES
from patternner.cli import main
from patternner.document import Document, Entity, Relation
from patternner.errors import PatternnerError
from patternner.layers.relations.pairs import MOST_BETWEEN
from patternner.learn.joint import method as mine_joint
from patternner.rules.spell import spell_rule
from tests.examples import contents, hand_made
from tests.layers.stories import mined, staff, story, triples


@pytest.fixture(scope="module")
def book():
    return mined(staff())


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("Eva Holt, director of Acme, spoke today.", [("Eva Holt", "works_for", "Acme")]),
        ("Last year Numex hired Ann Shaw.", [("Ann Shaw", "works_for", "Numex")]),
        ("Tom Lund often criticised Acme.", []),
        ("Ivo Stone was born in Rome and sued Acme.", [("Ivo Stone", "born_in", "Rome")]),
        ("Ada Shaw made way for Ben Holt.", [("Ben Holt", "follows", "Ada Shaw")]),
        ("Ada Shaw proudly succeeded Ben Holt.", [("Ada Shaw", "follows", "Ben Holt")]),
        ("", []),
    ],
)
def test_relations_are_found_in_raw_text(book, text, facts):
    assert triples(book(text)) == facts


def test_the_mined_rules_name_the_pair(book):
    mined = [spell_rule(r) for r in book.rules if r.layer == "relations" and r.support]
    assert any(re.search(r"ARG2.* ARG1\S* => works_for", text) for text in mined)


def test_a_saved_book_finds_the_same_and_has_the_same_bytes(book, tmp_path):
    book.save(tmp_path / "a")
    mined(staff()).save(tmp_path / "b")
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    assert patternner.load(tmp_path / "a").predict(staff()) == book.predict(staff())


def test_a_batch_gives_what_single_calls_give(book):
    texts = [document.text for document in staff()[:20]]
    assert list(book.pipe(texts)) == list(map(book, texts))


def test_only_the_file_of_names_quotes_names(book):
    quoting = {rule.file for rule in book.rules if re.search("(?i)zorbix", spell_rule(rule))}
    assert quoting == {NAMES}


def test_the_budget_bounds_all_layers_together():
    small = mined(staff(), max_rules=120)
    assert len(small.rules) <= 120
    assert {rule.layer for rule in small.rules} == {"entities", "relations"}


def test_given_entities_get_no_company():
    book = mined(staff(), given_entities=True)
    found = book(story("Last year [org Xy] hired [pers Qu], not Ada Quill."))
    assert (len(found.entities), triples(found)) == (2, [("Qu", "works_for", "Xy")])


def test_a_relation_of_the_input_stays_and_has_no_rival(book):
    given = story("Last year [org Acme] hired [pers Ada Quill].", ("pays", 0, 1))
    assert book(given).relations == given.relations


def test_a_relation_is_tried_only_on_the_types_that_it_had(book):
    assert not book(story("Last year [loc Acme] hired [org Ada Quill].")).relations


def test_renamed_entities_keep_their_relations(book):
    found = book.renamed({"pers": "PER"})("Last year Numex hired Ann Shaw.")
    assert [entity.type for entity in found.entities] == ["org", "PER"]
    assert triples(found) == [("Ann Shaw", "works_for", "Numex")]


def test_two_types_may_swap_their_names_but_not_share_one(book):
    text = "Last year Numex hired Ann Shaw."
    found = book.renamed({"pers": "org", "org": "pers"})(text)
    assert [entity.type for entity in found.entities] == ["pers", "org"]
    assert triples(found) == [("Ann Shaw", "works_for", "Numex")]
    with pytest.raises(PatternnerError, match="org and pers cannot both be called pers"):
        book.renamed({"org": "pers"})(text)


@pytest.mark.parametrize(
    "renames", [{"PER": "pers"}, {"pers": "PER"}, {"PER": "person", "pers": "person"}]
)
def test_a_grammar_s_relations_follow_the_new_names(renames, write):
    book = hand_made("<no entity> +1\n<PER> shape:Xx </PER> +9\nARG1:PER ARG2 => beside +1")
    grammar = write("ARG1:pers ('met' | [pers])+ ARG2:pers => met", "g.rules")
    found = book.renamed(renames).with_grammar(grammar)("so Ann met Bo")
    assert triples(found) == [("Ann", "met", "Bo")]


def test_an_entity_may_be_related_to_the_one_that_holds_it():
    book = hand_made("ARG1:org ARG2:loc => based_in +1")
    entities = Entity(0, 12, "org"), Entity(8, 12, "loc")
    assert triples(book(Document("Bank of Oslo won.", entities))) == [
        ("Bank of Oslo", "based_in", "Oslo")
    ]


def test_a_long_list_of_entities_is_paired_only_with_its_neighbours():
    book = hand_made("ARG1 ... ARG2 => before +1")
    found = book(story(", ".join(["[pers Ada]"] * 200)))
    assert {tail - head for _, head, tail, *_ in found.relations} == {*range(1, MOST_BETWEEN + 2)}


def test_mutual_relations_are_found_both_ways():
    married = ("[pers {}] married [pers {}].", ("spouse", 0, 1), ("spouse", 1, 0))
    corpus = [story(married[0].format(*two), *married[1:]) for two in permutations("ABCD", 2)]
    book = mined(corpus, given_entities=True)
    assert len(book(replace(corpus[0], relations=())).relations) == 2


@pytest.mark.parametrize("seed", range(25))
def test_scores_are_those_of_regular_expressions_over_each_pair(seed):
    """The oracle spells a frame with a letter for each token: H and T for the head and tail."""
    draw = random.Random(seed)
    spelled = {"H": "ARG1", "T": "ARG2", "e": "other:x", ".": "_", ".*": "..."}
    spelled |= {letter: f'"{letter}"' for letter in "abc"}
    rules = []
    while len(rules) < 12:
        steps = draw.choices([*spelled, "H", "T", ".*"], k=draw.randint(1, 5))
        if set(steps) != {".*"}:
            rules.append((steps, draw.choice("rs"), round(draw.uniform(-1, 2), 3)))
    book = hand_made(
        "\n".join(f"{' '.join(map(spelled.get, s))} => {name} {w:+}" for s, name, w in rules)
    )
    letters = draw.choices("abcee", k=8)
    places = [i for i, letter in enumerate(letters) if letter == "e"]
    best = {}
    for head, tail in permutations(range(len(places)), 2):
        frame = list(letters)
        frame[places[head]], frame[places[tail]] = "H", "T"
        scores = {"": 0.0} | dict.fromkeys(sorted(name for _, name, _ in rules), 0.0)
        for steps, name, weight in rules:
            scores[name] += weight * bool(re.search("".join(steps), "".join(frame)))
        if name := max(scores, key=scores.get):
            best[head, tail] = name, round(softmax(list(scores.values())).max(), 4)
    expected = {
        Relation(name, head, tail, None, score)
        for (head, tail), (name, score) in best.items()
        if (score, head < tail) > (best.get((tail, head), ("", 0))[1], tail < head)
    }
    found = book(story(" ".join("[x Q Z]" if letter == "e" else letter for letter in letters)))
    assert set(found.relations) == expected


def test_the_command_relates_given_entities_alone(book, tmp_path):
    source, out = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    book.save(tmp_path / "book")
    patternner.write([story("Last year [org Xy] hired [pers Qu], not Ada Quill.")], "jsonl", source)
    options = ["--model", tmp_path / "book", "--given-entities", "--out", out]
    with pytest.raises(SystemExit, match="0"):
        main(list(map(str, ["annotate", source, *options])))
    (found,) = patternner.read([out])
    assert (len(found.entities), triples(found)) == (2, [("Qu", "works_for", "Xy")])


def test_a_rule_can_ask_whether_two_names_are_alike():
    book = hand_made("ARG1 ... ARG2&name:same => is +2\nARG1 ... ARG2&name:similar => kin +2")
    found = book(story("[pers Ada Quill] met [pers Ben Quill], [pers Eva] and [pers Ada Quill]."))
    assert sorted(relation[:3] for relation in found.relations) == [
        ("is", 0, 3),
        ("kin", 0, 1),
        ("kin", 1, 3),
    ]


def test_a_search_that_gains_nothing_on_held_out_text_is_left_out(monkeypatch):
    monkeypatch.setattr(mine_joint, "FEWEST_RELATIONS", 10)
    stages = []
    book = mined(staff(), max_rules=1000, progress=stages.append)
    assert any(stage.startswith("Joint search") for stage in stages)
    assert {rule.layer for rule in book.rules} == {"entities", "relations"}
