"""Reading the rules of relations and events, and giving verdicts on them."""

import json
import re
import shutil
from pathlib import Path

import pytest

import patternner
from patternner.review.concordances.search import Concordance
from patternner.review.page.server import create_app
from patternner.review.page.workspace import Workspace
from patternner.rules.describe import describe
from patternner.rules.lint import unknown_names
from patternner.rules.parse import parse_rules
from patternner.rules.spell import spell_rule
from tests.layers.stories import mined
from tests.verdicts.helpers import listed, read_rows, write_rows

LATER = ("relations", "triggers", "arguments")
TEXT = "Tom criticised Acme."
PLANTED = {
    "ARG1 'criticised' ARG2 => works_for +30": "relations",
    "<Hire> 'criticised' </Hire> +30": "triggers",
    "<Person> '.'&side:after </Person> +30": "arguments",
}


def plant(run):
    for rule in PLANTED:
        run(f'rules add "{rule}" --model book')


def has_planted(document):
    roles = [document.words(argument) for event in document.events for argument in event.arguments]
    return len(document.relations) == 1 and "." in roles


def test_every_mined_line_reads_as_english_and_passes_the_lint(book):
    assert {rule.layer for rule in book.rules} == {"entities", *LATER}
    assert not [gloss for gloss in map(describe, book.rules) if "passes the test" in gloss]
    assert not list(unknown_names(book.rules, {}, book.contents.lists, book.contents.classes, []))


@pytest.mark.parametrize(
    ("line", "reading"),
    [
        ("ARG1:pers of ARG2 => x +1", "relation x to the tail, where the sentence has the head (a"),
        ("ARG1&between:1 => no relation +1", "a pair with one other entity between them"),
        ("TRIGGER <x> distance:3-4 +1", "and the trigger, after a word of the trigger"),
        (
            "triggers:\n<no entity> likely:E.trigger +1",
            "no trigger before a word much like those of",
        ),
    ],
)
def test_a_rule_in_plain_words(line, reading):
    assert reading in describe(next(parse_rules(line, "")))


def test_a_concordance_counts_what_mining_did(small_folder):
    """Mining counts a repeated sentence once, so none is repeated here. It reads each part of the
    corpus with lists learned from the others, so none are learned."""
    corpus = list(
        {
            document.text: document for document in patternner.read([small_folder / "train.jsonl"])
        }.values()
    )
    distinct = patternner.mine(
        corpus, language="en", support=3, max_rules=400, without=["classes", "learned lists"]
    )
    rules = [rule for rule in distinct.rules if rule.support]
    assert {rule.layer for rule in rules} >= set(LATER)
    for rule, hits in zip(rules, Concordance(distinct.contents, corpus).find(rules), strict=True):
        counts = rule.support, pytest.approx(rule.confidence)
        assert (hits.right.sum(), hits.precision) == counts, spell_rule(rule)


def test_added_rules_find_their_layer_and_hold_after_mining_again(run):
    assert not has_planted(patternner.load("book")(TEXT))
    plant(run)
    pinned = listed(run, "--verdict pin")
    assert sorted(rule["layer"] for rule in pinned.values()) == sorted(LATER)
    assert has_planted(patternner.load("book")(TEXT))
    rejected = [next(iter(listed(run, f"--layer {layer} --unreviewed"))) for layer in LATER]
    run(f"rules reject {' '.join(rejected)} --model book")
    accepted = [next(iter(listed(run, f"--layer {layer} --unreviewed"))) for layer in LATER]
    run(f"rules accept {' '.join(accepted)} --model book")
    with Path("book/mined.rules").open("a", encoding="utf-8") as file:
        file.write("\ntriggers:\n<Hire> 'left' </Hire> +30\n")
    assert patternner.load("book")("Tom left.").events

    mined("train.jsonl", support=3, max_rules=800, earlier=patternner.load("book")).save("book")
    rules, book = listed(run), patternner.load("book")
    assert rules.keys() >= {*pinned, *accepted} and rules.keys().isdisjoint(rejected)
    assert {rules[key]["weight"] for key in pinned} == {30}
    assert has_planted(book(TEXT)) and book("Tom left.").events


@pytest.mark.parametrize(
    ("rule", "settings", "said"),
    [
        ("ARG1:pers of ARG2 => works_for +1", {"renames": {"pers": "P"}}, "the type pers"),
        ("<org> 'firm' +1", {"renames": {"org": "pers", "pers": "org"}}, "the type org"),
        ("<org> 'firm' +1", {"renames": {"org": ""}}, "the type org"),
        ("<org> 'firm' +1", {"given_entities": True}, "entities"),
    ],
)
def test_mining_again_may_not_void_a_verdict(run, rule, settings, said):
    run(f'rules add "{rule}" --model book')
    with pytest.raises(patternner.PatternnerError, match=f"is about {said}"):
        mined("train.jsonl", earlier=patternner.load("book"), **settings)


def test_a_verdict_outlives_the_renaming_of_another_type(run):
    run("rules add \"<org> 'firm' +1\" --model book")
    earlier = patternner.load("book")
    book = mined("train.jsonl", max_rules=800, earlier=earlier, renames={"pers": "P"})
    assert book.contents.verdicts.keys() == earlier.contents.verdicts.keys()


def test_a_book_is_not_saved_without_its_rules_for_entities(run):
    with pytest.raises(patternner.PatternnerError, match="would lose the rules for entities"):
        patternner.load("book").for_given_entities().save("book")
    assert patternner.load("book")(TEXT).entities


def test_examples_show_the_pair_or_the_trigger(run):
    plant(run)
    run("rules add 'ARG1:org hire ARG2:pers => employs +1' --model book")
    out = "".join(
        run(f"rules show {key} dev.jsonl --model book").out for key in listed(run, "--verdict pin")
    )
    assert "</ARG1> criticised <ARG2>" in out and "has no relation" in out
    assert "</ARG1> hired <ARG2>" in out
    assert "<TRIGGER>joined</TRIGGER>" in out and "has no trigger" in out


def test_mistakes_and_changes_are_told_by_layer(run):
    shutil.copytree("book", "old")
    plant(run)
    errors = json.loads(run("evaluate dev.jsonl --model book --errors --json").out)["errors"]
    blamed = [error["rule"] for error in errors if error["rule"]]
    assert {rule["layer"] for rule in blamed if rule["verdict"] == "pin"} == set(LATER)
    assert (
        "2 mistakes in relations"
        in run("evaluate dev.jsonl --model book --errors --given-entities").out
    )
    changes = json.loads(run("rules diff old book dev.jsonl --json").out)
    assert [(change["change"], change["right"]) for change in changes["relations"]] == [
        ("gained", False)
    ] * 2
    assert "Triggers gained: 2 (0 right)" in run("rules diff old book dev.jsonl").out


def test_a_sheet_carries_the_layer(run):
    run("rules export train.jsonl --model book --layer arguments --out rules.csv")
    first, *_ = rows = read_rows()
    assert {row["layer"] for row in rows} == {"arguments"} and "<TRIGGER>" in first["examples"]
    first["verdict"] = "reject"
    new = {"rule": "<Quit> left </Quit>", "layer": "triggers", "weight": "30", "verdict": "pin"}
    write_rows([*rows, new])
    run("rules import rules.csv --model book")
    assert list(listed(run, "--verdict reject")) == [first["id"][1:]]
    assert patternner.load("book")("Tom left.").events[0].type == "Quit"


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ("'ARG1 of ARG2 => x +1' --level 2", "relations do not nest"),
        ("'TRIGGER <Person> +1' --layer triggers", "that of arguments, not triggers"),
        ("'<pers> side:after +1'", "holds only in rules for"),
        ("'<Person> distance:3 +1'", "comes one of 0, 1, 2, 3-4"),
    ],
)
def test_a_rule_that_does_not_fit_its_layer_is_refused(run, rule, said):
    assert said in run(f"rules add {rule} --model book", status=2).err


def test_every_layer_comes_from_the_cache_as_from_the_rules(book, small_folder, monkeypatch):
    texts = [document.text for document in patternner.read([small_folder / "dev.jsonl"])]
    wanted = list(patternner.RuleBook(book.contents).pipe(texts))
    assert any(document.relations for document in wanted)
    assert any(document.events for document in wanted)
    book("")
    monkeypatch.setattr("patternner.book.folder.loading.with_rules", None)
    assert list(patternner.load(small_folder / "book").pipe(texts)) == wanted


def test_a_verdict_that_changes_no_rule_compiles_nothing(run):
    review = patternner.Review("book")
    explainer, key = review.book.explainer, next(iter(review.rules))
    review.accept(key, note="sound")
    assert review.book.explainer is explainer and key in review.book.contents.verdicts
    review.reject(key)
    assert review.book.explainer is not explainer


def test_the_page_with_a_corpus_that_has_only_events(run):
    corpus = [document.with_entities(()) for document in patternner.read(["dev.jsonl"])]
    workspace = Workspace(Path("book"), corpus)
    client = create_app(workspace).test_client()

    def ask(path, **body):
        return client.post(f"/api/{path}", json=body).json

    assert '<option value="arguments">' in client.get("/").text
    assert "=&gt;" not in ask("rules", layer="triggers")["html"]
    assert 'data-type="TRIGGER"' in ask("try", text="TRIGGER <Person> _")["html"]
    assert "no type Quit" in ask("try", text="<Quit> left </Quit>", layer="triggers")["html"]
    with pytest.warns(UserWarning, match="no type Quit"):
        key = ask("add", text="<Quit> left </Quit>", weight="30", layer="triggers")["key"]
    assert "Quit" in ask("rule", key=key)["about"]
    assert key in ask("rules", layer="triggers")["html"]
    assert key not in ask("rules", layer="arguments")["html"]
    assert "Quit" in ask("explain", text="Tom left.")["findings"]
    text = "Hooli hired Eva today."
    claims = re.findall("data-claim='(.*?)'", ask("explain", text=text)["findings"])
    assert "works_for" in ask("explain", text=text, claims=[json.loads(claims[0])])["why"]
    while (scores := ask("scores", in_full=True))["pending"]:
        with workspace.session.scorer._working:
            pass
    assert 'data-layer="arguments"' in scores["html"] and "Entities" not in scores["html"]
