"""Rules of a grammar that test the entities of the book."""

import random

import pytest

import patternner
from patternner import Document, NameReview
from patternner.errors import GrammarError
from tests.examples import markup, tagged
from tests.names.conftest import folder, letter, run, staff_book  # noqa: F401

MAYOR = "<func> mayor to [loc] </func>\n"


@pytest.fixture
def behind(folder, write):  # noqa: F811
    """A book that finds a person after `met` and a place after `to`, with a grammar."""
    return lambda rules, **renames: (
        patternner.load(folder).renamed(renames).with_grammar(write(rules))
    )


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        (MAYOR, "The <func>mayor to <loc>Oslo</loc></func> and a mayor to nobody."),
        ("<func> mayor </func> to [loc]", "The <func>mayor</func> to <loc>Oslo</loc> left."),
        ("<org> [loc] </org> 'ltd'", "Go to <org>Oslo</org> ltd, or to <loc>Lima</loc> now."),
        ("never <loc> [loc] </loc> 'ltd'", "Go to Oslo ltd, or to <loc>Lima</loc> now."),
        ("<loc> [loc] city </loc>", "Go to <loc><loc>Oslo</loc> city</loc> now."),
        ("<x> [pers] _ [loc] </x>", "I met <x><pers>Ada Quill</pers> to <loc>Oslo</loc></x>."),
        ("<x> [loc] and 'met' 'Ada' </x>", "On to <x><loc>Rio</loc> and met <pers>Ada</pers></x>."),
        ("<x> [loc] and 'met' 'Ada' </x>", "Go to <loc>Oslo</loc> and met <pers>Ada Quill</pers>."),
        (
            f"{MAYOR}pass more:\n<x> old [func] </x>",
            "An <x>old <func>mayor to <loc>Oslo</loc></func></x>.",
        ),
        (
            "<_o> mayor </_o>\npass more:\n<func> [_o] to [loc] </func>",
            "A <func>mayor to <loc>Oslo</loc></func>.",
        ),
        (f"{MAYOR}never <func> mayor to 'Lima' </func>", "A mayor to <loc>Lima</loc>."),
        (f"{MAYOR}<org> 'Lima' </org>", "A mayor to <org>Lima</org>."),
        (f"<loc> 'rome' </loc>\npass more:\n{MAYOR}", "A mayor to <loc>Oslo</loc>."),
        (
            f"<loc> 'rome' </loc>\nafter the book:\n{MAYOR}",
            "A <func>mayor to <loc>Oslo</loc></func>, a <func>mayor to <loc>rome</loc></func>.",
        ),
    ],
)
@pytest.mark.filterwarnings("error")
def test_what_the_rules_do(behind, rules, expected):
    text = tagged(expected).text
    assert [markup(found).strip() for found in behind(rules).pipe([text, "", text])] == [
        expected,
        "",
        expected,
    ]


def test_the_input_s_entities_are_only_context(behind):
    book = behind(f"{MAYOR}<x> chief </x> of [loc]\nnever <loc> [loc] </loc> 'ltd'")
    given = "A mayor to <loc>Oslo</loc>, a {} of <loc>Lima</loc> ltd."
    assert markup(book(tagged(given.format("chief")))).strip() == given.format("<x>chief</x>")


def test_scores_verdicts_and_new_names_count(behind, folder):  # noqa: F811
    assert not behind("<x> near [loc] </x>")("Stay near Oslo.", min_score=0.9).entities
    assert behind("to <loc> [loc] </loc>")("Go to Oslo.").entities[0].score
    for rules in (MAYOR, MAYOR.replace("[loc]", "[place]")):
        found = behind(rules, loc="place", func="job")("A mayor to Oslo.").entities
        assert [(e.type, e.score is None) for e in found] == [("job", True), ("place", False)]
    review = NameReview(folder)
    review.refuse("Oslo")
    review.accept("rome", "loc")
    review.refuse("mayor to Lima")
    expected = (
        "A mayor to Oslo, a <func>mayor to <loc>rome</loc></func>, a mayor to <loc>Lima</loc>."
    )
    assert markup(behind(MAYOR)(tagged(expected).text)).strip() == expected


def test_ids_and_relations(behind, write):
    write("mayor\tQ30185\n", "jobs.txt")
    rules = 'list job from "jobs.txt"\n<func> @job </func> to [loc]\nARG1:func to ARG2:loc => in'
    document = behind(rules)("A mayor to Oslo.")
    assert document.entities[0].ref == "Q30185"
    assert [document.triple(relation) for relation in document.relations] == [
        ("mayor", "in", "Oslo")
    ]


def test_explanations_name_the_rule(behind):
    book = behind(f"{MAYOR}<org> [loc] </org> 'ltd'\nnever <loc> [loc] </loc> NUM")
    account = book.explain("A mayor to Oslo went to Lima ltd and to Bern 3.")
    func, oslo, lima = account.explanations()
    assert (func.rule.line, oslo.rule, lima.rule.line) == (1, None, 2) and oslo.chosen
    assert [account.why_not(start, start + 4, "loc").rule.line for start in (24, 40)] == [2, 3]


def test_slips_are_named(behind, grammar):
    with pytest.raises(GrammarError, match=r"Did you mean \[loc\]"):
        behind("after the book:\n<func> mayor to [locc] </func>")
    with pytest.raises(GrammarError, match="--model"):
        grammar(MAYOR)


def test_the_commands(run, folder, letter, write):  # noqa: F811
    write(f"{MAYOR}<x> king to [loc] </x>\nmatch: A <func>mayor to Oslo</func>.", "g.rules")
    path = letter("<p>A mayor to Oslo.</p>")
    checked = run("check g.rules drafts --model hand")
    assert checked.out.splitlines() == [
        "g.rules:2: dead: it matches nothing in this corpus",
        "2 rules, 1 example, none failed",
    ]
    for jobs in (2, 1):
        assert (
            run(f"annotate drafts --model hand --grammar g.rules --in-place --jobs {jobs}").status
            == 0
        )
        assert path.read_text().count("#patternner") == 2
    assert "func" in run("evaluate drafts --model hand --grammar g.rules").out


@pytest.mark.parametrize("seed", range(5))
def test_against_a_grammar_that_finds_the_book_s_entities_itself(behind, grammar, seed):
    choose = random.Random(seed)
    tests = ["[loc]", "[pers]", "[x]", "'and'", "'to'", "_", "![loc]", "[loc]+"]
    passes = "<x> [loc] 'and' </x>\n"
    for number in range(3):
        left, inside = choose.choice(tests), " ".join(choose.choices(tests, k=choose.randint(1, 2)))
        name = choose.choice(["x", "loc", "pers"])
        passes += f"pass p{number}:\n{left} <{name}> {inside} </{name}>\n"
    hybrid = behind(f"after the book:\n{passes}")
    alone = grammar(f"<pers> 'Ada' </pers>\n<loc> 'Oslo' </loc>\nafter the book:\n{passes}")
    phrases = ["met Ada", "to Oslo", "and", "then"]
    texts = [Document(" ".join(choose.choices(phrases, k=12))) for _ in range(20)]
    for found, expected in zip(hybrid.pipe(texts), alone.pipe(texts), strict=True):
        assert {e[:3] for e in found.entities} == {e[:3] for e in expected.entities}
