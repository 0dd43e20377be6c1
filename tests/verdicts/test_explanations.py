"""An explanation is exact: it is checked against the decoder's own scores, by brute force."""

import json
import math
import random
import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import patternner
from patternner.arrays.ragged import ints
from patternner.arrays.spans import Spans
from patternner.explain import readings
from patternner.layers.findings import Finding
from patternner.rules.spell import spell_rule
from patternner.text.learned_lists import KNOWN
from tests.examples import hand_made, tagged

WORDS = ["Ada", "Quill", "Oslo", "Bank", "of", "in", "the", "Monday", "3", "euros", "mayor"]
NESTED = [
    f"{lead} <org>{kind} of <loc>{town}</loc></org> hired <pers>{name}</pers> in <loc>Lima</loc>."
    for lead, kind in (("The", "Bank"), ("Then", "University"), ("So", "Port"))
    for town, name in (("Oslo", "Ada"), ("Rome", "Ben"), ("Bern", "Eva"), ("Cairo", "Tom"))
]


@pytest.fixture(scope="module")
def books(small_folder, paper_book):
    nested = patternner.mine(map(tagged, NESTED), language="en", max_rules=60)
    assert {rule.level for rule in nested.rules} == {1, 2}
    return {
        "default": patternner.load(small_folder / "book"),
        "paper": paper_book,
        "nested": nested,
    }


def annotations(start, end, states):
    """Every way to mark spans among some positions."""
    if start == end:
        yield ()
        return
    yield from annotations(start + 1, end, states)
    for stop in range(start + 1, end + 1):
        for rest in annotations(stop, end, states):
            yield from (((start, stop, state), *rest) for state in range(1, states + 1))


def totals(stage, left, right):
    """The decoder's score, at each gap, of every annotation of the tokens between two edges."""
    columns, decoding, result = stage.reasons.level.columns, stage.decoding, {}
    for spans in annotations(left + 1, right, len(stage.types)):
        gold = columns.gold(Spans(*ints(np.reshape(spans, (-1, 3)).T)), decoding.items.edges)
        ways = [
            tuple(columns.markers[k] for k in way if k >= 0) for way in gold[left + 1 : right + 1]
        ]
        wanted = list(map(columns.scored, ways))
        if not columns._listed or all(len(own) == 1 for own in wanted):
            result[spans] = [
                decoding.scores[g, own].sum() for g, own in enumerate(wanted, left + 1)
            ]
            for start, end, state, weight in zip(*decoding.bonuses, strict=True):
                if (start, end, state) in spans:  # it is shown where the span opens
                    result[spans][start - left - 1] += weight
    return result


def check(explanation, span, scores, left):
    having = {spans: sum(own) for spans, own in scores.items() if span in spans}
    lacking = {spans: sum(own) for spans, own in scores.items() if span not in spans}
    ours, theirs = (having, lacking) if explanation.found else (lacking, having)
    best = max(ours, key=ours.get)
    assert explanation.margin == pytest.approx(ours[best] - max(theirs.values()), abs=1e-3)
    assert explanation.margin >= 0
    for reading in (explanation.chosen, explanation.rival):
        weights = [reason.weight for gap in reading.gaps for reason in gap.reasons]
        assert math.fsum(weights) == pytest.approx(reading.score, abs=1e-6)
    if len(ours) == 1 or sorted(ours.values())[-2] < ours[best] - 1e-3:
        at_its_gaps = scores[best][span[0] - left - 1 : span[1] - left]
        shown = [gap.score for gap in explanation.chosen.gaps]
        assert any(
            shown[i : i + len(at_its_gaps)] == pytest.approx(at_its_gaps, abs=1e-3)
            for i in range(len(shown))
        )


def check_text(book, text, layer="entities"):
    """Ask about every span and type. Returns the depths at which something found was explained."""
    account, depths = book.explain(text), set()
    stages = [own for own in account._text.sections if own.decoding.section.layer == layer]
    for stage in stages:
        step, depth = stage.decoding, stage.decoding.section.level - 1
        others = [own for own in stages if own is not stage]
        for left, right in pairwise(step.items.edges.tolist()):
            scores = totals(stage, left, right)
            for span in {span for spans in scores for span in spans}:
                first, last = step.source[[span[0], span[1] - 1]]
                name = stage.types[span[2] - 1]
                anchors = stage.reader.anchors(step.frames.frame_of(first))
                start, end, *_ = stage.reader.span(first, last + 1, name)
                explanation = account.why(Finding(start, end, name, layer, anchors))
                # Where two levels could hold a span, only the closer one is explained.
                if any(name in o.types and {first, last} <= set(o.decoding.source) for o in others):
                    inner = depth and span[0] in step.found.start
                    if not (inner and explanation.found):
                        continue
                check(explanation, span, scores, left)
                depths |= {depth} if explanation.found else set()
    return depths


@pytest.mark.parametrize("kind", ["default", "paper", "nested"])
def test_weights_add_up_and_the_rival_is_the_best_other_reading(books, kind):
    chance = random.Random(kind)
    texts = [" ".join(chance.choices(WORDS, k=3)) for _ in range(5)]
    texts += (
        ["in Oslo", "The Bank of Oslo hired"] if kind == "nested" else ["on Monday", "for 3 years"]
    )
    depths = set().union(*(check_text(books[kind], text) for text in texts))
    assert depths == ({0, 1} if kind == "nested" else {0})


def test_random_hand_written_books_are_explained_exactly():
    chance, depths = random.Random(0), set()
    tests = ["a", "b", "_", "(a | b)+", "b?", "!a", "_{0,2}", "a+"]
    markers = ["<x>", "</x>", "<y>", "</y>", "<in x>", "<no entity>", "</x> <y>"]
    for _ in range(8):
        lines = ["<x> _ </x> +0.25", "<y> b +0.125"]
        for _ in range(8):
            parts = [chance.choice("ab_"), *chance.choices(tests, k=chance.randint(0, 2))]
            parts += chance.sample(markers, chance.randint(1, 2))
            chance.shuffle(parts)
            lines.append(f"{' '.join(parts)} {chance.uniform(-3, 3):+.3f}")
        depths |= check_text(hand_made("\n".join(lines)), " ".join(chance.choices("abc", k=4)))
    assert depths == {0}


@pytest.mark.parametrize("layer", ["triggers", "arguments"])
def test_random_rules_for_events_are_explained_exactly(layer):
    chance, depths = random.Random(layer), set()
    tests = ["a", "b", "_", "(a | b)+", "!a"]
    tests += ["TRIGGER", "side:after", "distance:0", "...", "TRIGGER:E+"] * (layer == "arguments")
    markers = ["<x>", "</x>", "<y>", "</y>", "<in x>", "<no entity>", "</x> <y>"]
    for _ in range(5):
        lines = ["triggers:\n<E> c </E> +9\n<no entity> +1"] * (layer == "arguments")
        lines += [f"{layer}:", "<x> _ </x> +0.25", "<y> b +0.125"]
        for _ in range(8):
            parts = [chance.choice("ab_"), *chance.choices(tests, k=chance.randint(0, 2))]
            parts += chance.sample(markers, chance.randint(1, 2))
            chance.shuffle(parts)
            lines.append(f"{' '.join(parts)} {chance.uniform(-3, 3):+.3f}")
        words = [*chance.choices("abc", k=3), "c"]
        chance.shuffle(words)
        depths |= check_text(hand_made("\n".join(lines)), " ".join(words), layer)
    assert depths == {0}


def test_a_span_between_a_closing_and_an_opening_can_be_asked_about():
    book = hand_made("<x> a </x> +5\n<x> c </x> +5\n<y> b </y> -1")
    explanation = book.explain("a b c").why_not(2, 3, "y")
    assert [entity.type for entity in explanation.rival.entities] == ["x", "y", "x"]
    assert explanation.margin == 2


def test_an_entity_under_the_minimum_score_is_said_to_be_so():
    account = hand_made("<x> a </x> +0.1").explain("a", min_score=0.9)
    assert "below the minimum" in account.why_not(0, 1).remark


def test_json_names_the_line_that_holds_each_weight(run):
    out = run("annotate --model book --explain", "Mayor Ada Quill flew to Oslo.").out
    record = json.loads(out)
    assert [own["text"] for own in record["explanations"]] == [
        e["text"] for e in record["entities"]
    ]
    rules = [r for gap in record["explanations"][0]["chosen"]["gaps"] for r in gap["rules"]]
    assert rules
    for rule in rules:
        line = Path("book", rule["file"]).read_text("utf-8").split("\n")[rule["line"] - 1]
        assert line.startswith(rule["rule"])
        assert float(line.removeprefix(rule["rule"]).split()[0]) == rule["weight"]


def test_the_figures_on_the_terminal_add_up(run):
    out = run("explain 'They left on Monday.' --model book --top 2").out
    chosen = out[out.index("Chosen") : out.index("Runner-up")]
    gaps = re.findall(r"^ {4,6}([-+][\d.]+) .*\n((?: {9,}.*\n)+)", chosen, re.MULTILINE)
    assert len(gaps) > 1 and "weaker lines" in chosen
    for total, lines in gaps:
        assert sum(float(own.split()[0]) for own in lines.splitlines()) == pytest.approx(
            float(total)
        )
    score = float(re.search(r"score (\S+)", chosen)[1])
    assert sum(float(total) for total, _ in gaps) == pytest.approx(score)


def test_a_pinned_weight_is_traced_to_its_verdict(run):
    run("""rules add '<org> "left" </org> +20' --model book""")
    assert "verdicts.tsv:2" in run("explain 'They left.' --model book").out


@pytest.mark.parametrize(
    ("asked", "status", "said"),
    [
        ("--why-not left --type org", 0, "Asked for: org “left”"),
        ("--why-not 5:9", 0, "“left” at 5:9"),
        ("--why-not eft", 0, "where tokens do"),
        ("--why-not 'Monday. It'", 0, "end of a sentence"),
        ("--why-not right", 2, "does not have 'right'"),
        ("--why-not left --type per", 2, "Did you mean pers?"),
        ("--type org", 2, "goes with --why-not"),
    ],
)
def test_why_not(run, asked, status, said):
    ran = run(f"explain 'They left on Monday. It rained.' --model book {asked}", status=status)
    assert said in ran.out + ran.err


def test_a_grammar_names_its_winner_and_its_losers(run):
    rules = '<org> "Oslo" "Bank" </org>\n<loc> "Oslo" </loc>\nnever <loc> "May" </loc>'
    Path("g.rules").write_text(f"language en\n{rules}")
    out = run("explain 'the Oslo Bank' --grammar g.rules").out
    assert re.search(r"marks it.\n +g.rules:2 .*\n.* and lost:\n +g.rules:3", out)
    assert "g.rules:4" in run("explain 'in May' --grammar g.rules --why-not May").out


def listed_words(explanation, text, **options):
    return [
        [(text[start:end], name, entry) for start, end, name, entry in ground.entries]
        for ground in explanation.grounds(**options)
    ]


def test_the_first_ground_speaks_for_the_decision_however_heavy_the_others_are():
    shared, against = "<whole *> b </*> +9", "<whole x> b </x> -5"
    book = hand_made(f"{shared}\n{against}\na <x> +4\n</x> c +2\n<y> c -1")
    (why,) = book.explain("a b c").explanations()
    assert [(spell_rule(g.rule), g.lead) for g in why.grounds()] == [("a <x>", 4), ("</x> c", 2)]
    assert [ground.lead for ground in why.grounds(against=True)] == [-5]
    assert sum(lead for _, lead, _ in why.leads()) == why.margin == 1


def test_rejecting_the_first_ground_weakens_a_mined_decision(books):
    book, text = books["default"], "Mayor Ada Quill left Zorvek Bank for Oslo on Monday."
    for why in book.explain(text).explanations():
        rule, lead, *_ = why.grounds()[0]
        without = replace(book.contents, rules=[line for line in book.rules if line != rule])
        (after,) = patternner.RuleBook(without).explain(text).explain([why.claim.bare])
        assert (after.margin if after.found else -after.margin) <= why.margin - lead + 1e-3


WORD_LIST = "# Learned words: each is a name.\n" + KNOWN + "\nAda\nshape:Xx&*son\n"


@pytest.mark.parametrize(
    ("rule", "used"),
    [
        ("<whole x> @names+ </x>", [("Ada", "names", "Ada"), ("Benson", "names", "shape:Xx&*son")]),
        ('"Dr" <x> @names _ </x> !@names', [("Ada", "names", "Ada"), ("of", "names", None)]),
        ("<x> _ _ </x> of @city", [("New York", "city", "New York")]),
        ("<whole x> _ _ </x> _ _ @city.last", [("New York", "city", "New York")]),
        ("@rank+ <whole x> _ _ </x>", [("Lord Mayor", "rank", "Lord Mayor"), ("Dr", "rank", "Dr")]),
        ('"Dr" <x> (@city | @names) _ </x>', [("Ada", "names", "Ada")]),
        ("<whole x> _ _ </x> of ... !@city.word $", [("left", "city", None)]),
    ],
)
def test_a_ground_names_the_entries_that_it_used(rule, used):
    text = "Lord Mayor Dr Ada Benson of New York left"
    lists = {"names": WORD_LIST, "city": "New York\nOslo", "rank": "Lord Mayor\nDr"}
    weight = 12 if "whole" in rule else 9  # for each marker
    book = hand_made(f"{rule} +{weight}\n<x> -10\n<in x> -0.1", **lists)
    why = book.explain(text).why(Finding(14, 24, "x"))
    assert why.found and listed_words(why, text)[0] == used


def test_a_relation_names_the_entries_that_it_used():
    book = hand_made(
        "ARG1 ... @tie ... ARG2&@city.word => lives_in +2", tie="born\nlives", city="Oslo"
    )
    document = tagged("Once born, <pers>Ada</pers> now lives in <loc>Oslo</loc> too.")
    (why,) = book.explain(document).explanations("relations")
    assert listed_words(why, document.text) == [
        [("lives", "tie", "lives"), ("Oslo", "city", "Oslo")]
    ]


def test_many_questions_at_once_get_the_answers_that_each_would(books, monkeypatch):
    monkeypatch.setattr(readings, "_MOST_POSITIONS", 50)
    text = " ".join(tagged(sentence).text for sentence in NESTED[::3])
    account = books["nested"].explain(text)
    spans = [found.span() for found in re.finditer(r"\w+( of \w+)?", text)]
    claims = [Finding(*span, name) for span in spans for name in ("", "loc", "org")]
    assert account.explain(claims) == [account.explain([claim])[0] for claim in claims]


def test_every_printer_leads_with_the_grounds(run):
    command = "explain 'They flew to Oslo.' --model book"
    (ground, *_) = json.loads(run(f"{command} --json").out.splitlines()[0])["grounds"]
    assert ground["lead"] > 0 and ground["gloss"].startswith("Evidence that")
    _, heading, first, *rest = run(command).out.splitlines()
    assert heading.startswith("  For loc “Oslo”, rather than")
    assert ground["gloss"].startswith(first.split(maxsplit=1)[1])
    html = patternner.load("book").explain("They flew to Oslo.")._repr_html_()
    assert html.index(ground["id"]) < html.index("Chosen") and " is in @" in html
    assert any(" is in @" in line for line in rest)
