"""check, evaluate and the other commands, with grammars and --map."""

import json
import re
import shutil
from pathlib import Path

import pytest

from patternner.files.resources import BOOKS, GRAMMARS, SAMPLE

TOWNS = 'language en\n<loc> ("Oslo" | "Lima") </loc>\n'


@pytest.fixture(autouse=True)
def towns(run):
    Path("towns.rules").write_text(TOWNS)


def report(run, options):
    ran = run(f"evaluate {options} --json")
    assert ran.status == 0, ran.err
    return json.loads(ran.out)


@pytest.mark.parametrize("name", sorted(path.parent.name for path in GRAMMARS.glob("*/main.rules")))
def test_the_grammars_that_ship_pass_their_examples(run, name):
    ran = run(f"check {name}")
    assert ran.status == 0 and "none failed" in ran.out, ran.out
    assert "warning" not in ran.err


def test_check_runs_examples(run):
    examples = [
        "match: to <loc>Oslo</loc>",
        "match: to <loc>Bern</loc>",
        "no match: to <loc>Bern</loc> and Lima",
        "no match: to Lima",
        "no match: to <lok>Lima</lok>",
    ]
    Path("towns.rules").write_text(TOWNS + "\n".join(examples))
    ran = run("check towns.rules")
    assert ran.status == 1
    assert ran.out.splitlines() == [
        "towns.rules:4: did not find <loc>Bern</loc>; found nothing",
        "towns.rules:6: should not have found <loc>Lima</loc>",
        "towns.rules:7: no rule marks lok, so this tests nothing. Did you mean loc?",
        "1 rule, 5 examples, 3 failed",
    ]


def test_check_names_dead_and_shadowed_rules_but_not_steps(run):
    rules = ['<org> "Oslo" </org>', '<loc> "Bern" </loc>', '<_n> "Rome" </_n>', "pass two:"]
    Path("towns.rules").write_text(TOWNS + "\n".join([*rules, "<loc> [_n] </loc>"]))
    assert run("check towns.rules corpus").out.splitlines()[:-1] == [
        "towns.rules:3: shadowed: all of its 3 matches lose, most often to towns.rules:2",
        "towns.rules:4: dead: it matches nothing in this corpus",
    ]


def test_a_grammar_is_scored_alone(run):
    overall = report(run, "corpus --grammar towns.rules --map pers=")["overall"]
    assert (overall["gold"], overall["predicted"], overall["correct"]) == (18, 6, 6)


def test_types_that_the_gold_lacks_are_pointed_out(run):
    Path("towns.rules").write_text(f'{TOWNS}<time> "Today" </time>')
    assert "--map time= leaves them out" in run("evaluate corpus --grammar towns.rules").err
    assert "warning" not in run("evaluate corpus --grammar towns.rules --map time=").err


@pytest.mark.parametrize("source", ["--model book", "--folds 3", "--predicted corpus"])
def test_types_are_mapped_on_both_sides(run, source):
    by_type = report(run, f"corpus {source} --map pers=loc,loc=pers")["by_type"]
    assert [own["f1"] for own in by_type.values()] == [1, 1]


@pytest.mark.parametrize("source", ["--model book", "--folds 2"])
def test_the_halves_are_set_beside_the_hybrid(run, source):
    found = report(run, f"corpus {source} --grammar towns.rules")
    assert {name: own["overall"]["correct"] for name, own in found["systems"].items()} == {
        "grammar": 6,
        "mined": 36,
        "hybrid": 36,
    }
    assert found["change_from"]["grammar"]["by_type"]["loc"]["deletions"] == -12
    out = run(f"evaluate corpus {source} --grammar towns.rules").out
    assert re.search(r"all +28\.6 +100\.0 +100\.0 +83\.3 +0\.0 +0\.0", out)
    assert re.search(r"all +\. +-30 +\. +\. +\.", out)


def test_each_rule_that_fills_a_gap_gains_what_it_says_once_pasted(run):
    def cost():
        errors = report(run, f"{SAMPLE} --grammar towns.rules --map P=pers")["slot_errors"]
        return errors["rate"] * errors["gold"]

    grammar = "language en\n<P> @given_name </P>\n<_town> @city </_town>\nnever <P> _ </P> ,\n"
    Path("towns.rules").write_text(grammar)
    assert run("mine --out sample").status == 0
    options = f"{SAMPLE} --model sample --grammar towns.rules --map P=pers"
    fillers, before = report(run, options)["gap_rules"], cost()
    assert len(fillers) > 5
    for filler in fillers[:8]:
        Path("towns.rules").write_text(f"{grammar}pass mined:\n{filler['rule']}")
        assert before - cost() == pytest.approx(filler["gain"]), filler
    Path("towns.rules").write_text(grammar)
    printed = run(f"evaluate {options}").out
    Path("towns.rules").write_text(grammar + printed[printed.index("# Mined rules") :])
    assert cost() < before


def test_the_book_that_ships_is_found_by_language(run, tmp_path, monkeypatch):
    shutil.copytree("book", tmp_path / BOOKS.name / "en")
    for module in ("files.resources", "rulebook"):
        monkeypatch.setattr(f"patternner.{module}.BOOKS", tmp_path / BOOKS.name)
    assert report(run, "corpus --lang en")["overall"]["f1"] == 1
    assert report(run, "corpus")["overall"]["f1"] == 1
    listed = run("rules list --lang en").out
    assert listed == run("rules list --model book").out
    assert "mined.rules:" in run(f"rules show {listed.split()[0]} --lang en").out


def test_annotate_and_convert_map_types(run):
    converted = run("convert corpus/a.txt --to inline --map pers=PER --map loc=").out
    assert converted.startswith("Yesterday, <PER>Ada Quill</PER> flew to Oslo.")
    annotated = run("annotate --grammar towns.rules --map loc=LOC --to inline", "to Lima")
    assert annotated.out.strip() == "to <LOC>Lima</LOC>"
