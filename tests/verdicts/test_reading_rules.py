"""Listing, describing, comparing and blaming rules."""

import json
import re
import shutil

import pytest

import patternner
from patternner.review.concordances.search import Concordance
from patternner.review.mistakes.blame import UNKNOWN_TYPE, blame
from patternner.review.mistakes.inconsistencies import inconsistencies
from patternner.rules.describe import describe
from patternner.rules.parse import parse_rules
from tests.examples import hand_made, tagged
from tests.verdicts.helpers import listed


@pytest.mark.parametrize(
    ("line", "reading"),
    [
        (
            "to <loc> PROPN +2",
            "Evidence that a loc entity starts with a proper noun, after a form of “to”.",
        ),
        (
            "<org> ~bank+ </org> +1",
            "an org entity consists of one or more tokens, each a word like “bank”.",
        ),
        ("</pers> $ -1", "it is less likely that a pers entity ends at the end of the sentence."),
        ("<no entity> +1", "there is no entity at any gap"),
        ("<in x> run.first:@city.last +1", "starts with the last word of an entry of the list"),
        ("<x> !NUM <in x> _ +1", "starts at the beginning and a x entity runs on after part 1"),
        ('"town" _ <loc> +1', "starts after whatever word follows “town”."),
        ('<loc> _ ":" -1', "starts with whatever word precedes “:”."),
        ("^ _ </loc> -1", "ends with the sentence's first word."),
        ("PROPN <in loc> of NOUN +1", "from a proper noun into a form of “of” (that word being"),
        ("<org> case:capital&NOUN +1", "with a common noun that starts with a capital."),
        ("<org> mask:XXX +1", "with a token of exactly 3 capitals."),
        ("<whole loc> [loc] </loc> +1", "of an entity that an earlier pass tagged loc."),
        ("<org> inner:org.first +1", "the first word of an entity that the grammar tagged org in"),
        (
            "by:firms.last </org> +1",
            "last word of an entity from the grammar's pass or rule “firms”",
        ),
    ],
)
def test_a_rule_in_plain_words(line, reading):
    assert reading in describe(next(parse_rules(line, "")), {})


def test_every_mined_line_has_a_reading_without_syntax(run, cues_folder, paper_book):
    books = [book.contents for book in (*map(patternner.load, ("book", cues_folder)), paper_book)]
    readings = [describe(rule, book.lists) for book in books for rule in book.rules]
    assert not [text for text in readings if "passes the test" in text or "Item(" in text]


def test_the_most_useful_rules_are_of_several_types(run):
    rules = [rule for rule in listed(run).values() if rule["file"] == "mined.rules"]
    marks = [next(parse_rules(rule["rule"], "")).marks[0].marker.type for rule in rules]
    assert len(set(marks[:6])) > 3
    lines = [
        r["line"]
        for r, name in zip(rules, marks, strict=True)
        if name == "time" and r["weight"] > 0
    ]
    assert lines == sorted(lines)


def test_a_gloss_says_what_a_learned_list_means(run):
    run("rules add 'the <whole *> @name_word </*> +1' --model book")
    (key,) = listed(run, "--verdict pin")
    for command in (f"show {key} first", "export --to csv", "export first --to html"):
        said = " ".join(run(f"rules {command} --model book").out.split())
        assert "any type consists of a word that is usually part of some entity" in said


def test_evidence_from_the_document_is_found_though_no_rule_uses_it():
    book = hand_made("mr <x> _ </x> +5\n<no entity> +1")
    corpus = [tagged("Then mr <x>Orvo</x> left. Later <x>Orvo</x> met Ulm.")]
    (hits,) = Concordance(book.contents, corpus).find(list(parse_rules("<x> elsewhere:x +1", "")))
    assert hits.right.tolist() == [True]


def test_filters(run):
    rules = listed(run, "--type time --min-support 10").values()
    assert rules and all("time>" in record["rule"] and record["support"] >= 10 for record in rules)
    rules = listed(run, "--word propn").values()
    assert rules and all("PROPN" in record["rule"] for record in rules)
    supports = [record["support"] for record in listed(run, "--sort support --limit 9").values()]
    assert len(supports) == 9 and supports == sorted(supports, reverse=True)
    assert "Did you mean time?" in run("rules list --model book --type tim", status=2).err


def test_show_says_whether_the_corpus_was_mined(run, with_cues):
    # Learned lists and a first pass know the corpus better afterwards than while it is mined.
    key, rule = next(
        (key, rule)
        for key, rule in listed(run, "--min-support 5").items()
        if not re.search(r"@|elsewhere|part.of|defined|nearby", rule["rule"])
    )
    mined = run(f"rules show {key} first --model book").out
    assert "this very corpus" in mined and f"{rule['support']} with its markers" in mined
    unseen = run(f"rules show {key} unseen --model book").out
    assert "not the corpus that was mined" in unseen and "Examples:" in unseen


def test_diff(run):
    shutil.copytree("book", "old")
    first, second, *_ = listed(run)
    run(f"rules reject {first} --model book")
    run(f"rules edit {second} 0.01 --model book")
    run("rules add '<org> the </org> +30' --model book")
    changes = json.loads(run("rules diff old book unseen --json").out)
    kinds = {record["change"]: record["id"] for record in changes["rules"]}
    assert len(changes["rules"]) == 3 and (kinds["removed"], kinds["reweighed"]) == (first, second)
    the = [record for record in changes["entities"] if record["text"] == "the"]
    assert the and all((record["change"], record["right"]) == ("gained", False) for record in the)
    assert changes["f1"][0] > changes["f1"][1]
    plain = run("rules diff old - --model book", "We saw the sea.").out
    assert "Entities gained: 1\n  We saw <org>the</org> sea." in plain and "F1" not in plain


def test_mistakes_go_to_the_rule_that_caused_them():
    book = hand_made("<x> (a | b) </x> +2\n<x> a </x> c -5\n<x> d </x> +1\n<no entity> +0.1")
    gold = [tagged("<x>a</x> e b e b e <x>a</x> c <z>f</z> <x>d</x>")]
    blames = blame(gold, book.predict(gold), book.explainer, 0, nested=False)
    causes = [(getattr(cause, "line", cause), len(mistakes)) for _, cause, mistakes in blames]
    assert causes == [(1, 2), (2, 1), (UNKNOWN_TYPE, 1)]


def test_errors_names_a_planted_rule_first(run):
    run("rules add '<org> the </org> +30' --model book")
    report = json.loads(run("evaluate unseen --model book --errors --json").out)
    assert report["errors"][0]["rule"]["rule"] == "<org> the </org>"
    assert "verdicts.tsv:2  <org> the </org>" in run("evaluate unseen --model book --errors").out


@pytest.mark.parametrize(
    ("last", "types"),
    [
        ("in La\nPaz", [""]),
        ("in <org>La Paz</org>", ["org"]),
        ("<org>Radio La Paz</org> in La Pazuela", []),
        ("La Paz, La Paz and La Paz", []),
    ],
)
def test_inconsistent_annotation(last, types):
    corpus = [tagged("to <loc>La Paz</loc>")] * 3 + [tagged(last)]
    assert [doubt.entity.type for doubt in inconsistencies(corpus)] == types


def test_a_word_that_is_often_inconsistent_is_listed_once(run):
    text = "He went to <loc>Oslo</loc>. " * 9 + "He left Oslo. " * 3
    out = run("evaluate - --from inline --model book --errors --repairs 0", text).out
    (line,) = [line for line in out.splitlines() if "is loc in 9 of 12 places" in line]
    assert line.endswith("and 2 other places")


def test_inconsistent_annotation_without_blanks():
    (doubt,) = inconsistencies([tagged("在<loc>北京</loc>住，到<loc>北京</loc>去，从北京来")])
    assert (doubt.entity.start, doubt.usual, doubt.times, doubt.out_of) == (11, "loc", 2, 3)
