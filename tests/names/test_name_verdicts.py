import json
import pickle
import random
import subprocess
import sys
from pathlib import Path

import pytest

import patternner
from patternner import Document, Entity, NameReview, PatternnerError, Span
from patternner.names.revision import containment_test
from patternner.names.spelling import NameSearch
from tests.examples import STAFF, contents, markup, tagged

TRIP = (
    "We went to Paris and met Paris there. Paris was wet. We met Ada near Oslo, and went to Rome."
)


def test_the_inconsistent_and_the_doubtful_come_first(folder):
    names = NameReview(folder, [TRIP]).names()
    assert [(found.name, found.doubts) for found in names[:2]] == [
        ("Paris", ["several types", "not always tagged"]),
        ("Oslo", ["low score"]),
    ]
    assert (names[0].types, names[0].untagged) == ({"loc": 1, "pers": 1}, 1)
    assert {found.name for found in names[2:]} == {"Ada", "Rome"}


def test_a_decided_name_goes_last(folder):
    review = NameReview(folder, [TRIP])
    review.refuse("Paris")
    last = review.names()[-1]
    assert (last.name, last.types, last.doubts, len(last.mentions)) == ("Paris", {}, [], 3)


@pytest.mark.parametrize(
    ("verdict", "expected"),
    [
        (("accept", "loc"), "to <loc>Paris</loc>, met <loc>Paris</loc>, saw <loc>Paris</loc>"),
        (("retype", "org"), "to <org>Paris</org>, met <org>Paris</org>, saw Paris"),
        (("refuse",), "to Paris, met Paris, saw Paris"),
    ],
)
def test_a_verdict_holds_everywhere(folder, tag, verdict, expected):
    getattr(NameReview(folder), verdict[0])("Paris", *verdict[1:])
    assert tag("to Paris, met Paris, saw Paris") == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Paris", "We met <pers>Paris Hilton</pers>, a Parisian, in paris."),
        ("Denis", "In Saint-Denis, <org>Denis</org>'s shop."),
        ("York Post", "Write to <org>York\nPost</org> in York\n\nPost it."),
        ("L'Été", "Read <org>L’E\u0301te\u0301</org> and <org>L'Été</org>."),
        ("A+B (Ltd)", "Ask <org>A+B (Ltd)</org> now."),
    ],
)
def test_an_accepted_name_is_tagged_as_whole_words_outside_longer_ones(folder, tag, name, expected):
    NameReview(folder).accept(name, "org")
    assert tag(tagged(expected).text) == expected


def test_verdicts_leave_a_person_s_entities_alone(folder, tag):
    review = NameReview(folder)
    review.refuse("Paris")
    review.accept("Old Rome", "org")
    text = "to <pers>Paris</pers> and Old <loc>Rome</loc>"
    assert tag(tagged(text)) == text


def test_one_mention_prevails_over_its_name_and_survives_edits(folder, tag):
    review = NameReview(folder, [Document(TRIP, id="trip")])
    first, second, _ = (mention.id for mention in review.name("Paris").mentions)
    review.accept("Paris", "loc")
    review.refuse("Paris", mentions=[first])
    review.accept("Paris", "pers", mentions=[second])
    expected = "to Paris and met <pers>Paris</pers> there. <loc>Paris</loc> was"
    assert expected in tag(TRIP)
    assert expected in " ".join(tag(TRIP.replace(" We", "\n  We")).split())
    assert expected in tag(Document(f"Dear Tom, a word first. {TRIP}", id="trip"))
    assert tag("They went to Paris too.") == "They went to <loc>Paris</loc> too."


def test_one_of_many_equal_lines_is_refused(folder, tag):
    text = "We went to Paris. " * 20
    review = NameReview(folder, [text])
    review.refuse("Paris", mentions=[review.name("Paris").mentions[9].id])
    lines = tag(text).split(". ")
    assert [number for number, line in enumerate(lines) if "<loc>" not in line] == [9]


def test_every_change_can_be_undone(folder):
    review, before = NameReview(folder, [TRIP]), contents(folder)
    first = review.accept("Oslo", note="checked")
    second = review.refuse("Oslo")
    assert [(v.kind, v.note) for v in review.verdicts.values()] == [("refuse", "checked")]
    review.restore(second)
    assert review.name("Oslo").verdict.type == "loc"
    review.restore(first)
    assert contents(folder) == before


def test_two_reviewers_lose_nothing(folder):
    one, other = NameReview(folder), NameReview(folder)
    one.refuse("Paris")
    other.refuse("=SUM(A1)")
    assert [verdict.name for verdict in NameReview(folder).verdicts.values()] == [
        "Paris",
        "=SUM(A1)",
    ]
    assert "'=SUM" in (folder / "names.decisions.tsv").read_text()


def test_slips_are_named(folder):
    review = NameReview(folder, [TRIP])
    with pytest.raises(PatternnerError, match="as loc and as pers"):
        review.accept("Paris")
    with pytest.raises(PatternnerError, match="Did you mean Paris"):
        review.name("Pariss")
    with pytest.raises(PatternnerError, match="no mention"):
        review.refuse("Paris", mentions=["1:3"])
    with pytest.raises(PatternnerError, match="no verdict"):
        review.withdraw("Paris")
    with pytest.warns(UserWarning, match="Did you mean pers"):
        review.retype("Paris", "per")
    (folder / "names.decisions.tsv").write_text("Paris\trefuse\nRome\tkeep\n")
    with pytest.raises(PatternnerError, match=r"names\.decisions\.tsv:2"):
        patternner.load(folder)("to Rome")


@pytest.mark.parametrize(
    "table",
    [
        "Acme\taccept\torg\n",
        "note\tType\tName\tVerdict\r\nseen\torg\tAcme\tAccept\r\n\t\t\t\r\n",
        "\ufeffname;verdict;type\r\nAcme;accept;org\r\n",
    ],
)
def test_the_table_as_a_spreadsheet_saves_it(folder, tag, table):
    (folder / "names.decisions.tsv").write_bytes(table.encode())
    assert tag("Ask Acme.") == "Ask <org>Acme</org>."


def test_verdicts_follow_new_type_names_and_pickles(folder):
    NameReview(folder).accept("Acme", "org")
    book = pickle.loads(pickle.dumps(patternner.load(folder)))
    assert markup(book.renamed({"org": "ORG"})("Ask Acme.")).strip() == "Ask <ORG>Acme</ORG>."
    assert not book.renamed({"org": ""})("Ask Acme.").entities


def test_relations_see_the_revised_entities(folder, write):
    review = NameReview(folder)
    review.accept("Acme", "org")
    book = patternner.load(folder).with_grammar(write("ARG1:pers of ARG2:org => works_for"))
    document = book("We met Ada of Acme.")
    assert [document.triple(r) for r in document.relations] == [("Ada", "works_for", "Acme")]


def test_explanations_name_the_verdict(folder):
    review = NameReview(folder)
    review.refuse("Rome")
    review.accept("Acme", "org")
    account = patternner.load(folder).explain("Acme went to Rome.")
    assert "accepted as org" in account.explanations()[0].remark
    assert "refused" in account.why_not(13, 17).remark


def test_verdicts_outlive_mining_and_hold_in_every_job(run):
    assert run("names refuse Bern --model book").status == 0
    assert run("mine corpus --lang en --preset paper --out book").status == 0
    for jobs in (1, 2):
        found = json.loads(run(f"annotate new.txt --model book --jobs {jobs}").out)["entities"]
        assert [entity["text"] for entity in found] == ["Mia Dunn"]
    holders = [name for name, data in contents(Path("book")).items() if b"Bern" in data]
    assert holders == [Path("names.decisions.tsv")]
    assert "--no-names keeps none" in run("mine corpus --lang en --no-names --out book").err
    corpus, earlier = [tagged(STAFF)] * 2, patternner.load("book")
    patternner.mine(corpus, language="en", preset="paper", earlier=earlier).save("copy")
    assert len(patternner.load("copy")("Soon, Mia Dunn flew to Bern.").entities) == 1
    with pytest.raises(PatternnerError, match="has verdicts"):
        patternner.mine(corpus, language="en", preset="paper").save("book")


def test_the_commands(run, folder):
    Path("trip.txt").write_text(TRIP)
    listed = run("names list trip.txt --model hand")
    assert listed.out.splitlines()[1].split()[:4] == ["Paris", "loc", "1,", "pers"]
    assert "4 names: 2 with doubts" in listed.err
    assert "went to [Paris] and met" in run("names show Paris trip.txt --model hand").out
    assert "pers 2" in run("names retype Paris pers trip.txt --model hand --mention trip:11").err
    assert "Accepted Oslo as loc everywhere" in run("names accept Oslo trip.txt --model hand").err
    assert "Paris as pers at trip:11" in run("names verdicts --model hand").out
    assert run("names withdraw Paris --model hand --mention trip:11").status == 0
    first = json.loads(run("names list trip.txt --model hand --json --limit 1").out)
    assert [mention["type"] for mention in first["mentions"]] == ["loc", "pers", None]
    assert run("names refuse Paris --model hand --mention trip:11").status == 2


def test_a_book_without_verdicts_or_ids_imports_none_of_this(folder):
    program = (
        "import sys, patternner; patternner.load(sys.argv[1])('to Rome'); "
        "print([m for m in sys.modules if '.names' in m or '.register' in m])"
    )
    ran = subprocess.run([sys.executable, "-c", program, folder], capture_output=True, check=True)
    assert ran.stdout.strip() == b"[]"


@pytest.mark.parametrize("seed", range(5))
def test_the_search_and_containment_against_brute_force(seed):
    choose = random.Random(seed)
    words = choose.choices(["a", "ab", "b", "A"], k=60)
    names = {" ".join(choose.choices(words, k=choose.randint(1, 3))) for _ in range(8)}
    text = " ".join(words)
    expected = {
        (Span(start, start + len(name)), name)
        for start in range(len(text))
        for name in names
        if f" {text} ".startswith(f" {name} ", start)
    }
    assert set(NameSearch(names).find(text)) == expected
    outer = [
        Entity(start, start + choose.randint(1, 9), "x") for start in choose.sample(range(99), 9)
    ]
    for span, _ in expected:
        inside = any(e.start <= span.start and span.end <= e.end for e in outer)
        assert containment_test(outer)(span) == inside


@pytest.mark.parametrize("seed", range(3))
def test_a_review_that_revises_only_some_texts_agrees_with_a_new_one(folder, seed):
    choose, names = random.Random(seed), ["Ada", "Ada Quill", "Quill", "Quill Bay", "Oslo", "wet"]
    texts = [" ".join(choose.choices([*names, "met", "to", "and"], k=6)) for _ in range(12)]
    review = NameReview(folder, texts)
    for _ in range(10):
        review.names()
        name = choose.choice(names)
        if any(key[0] == name for key in review.verdicts):
            review.withdraw(name)
        elif choose.random() < 0.5:
            review.refuse(name)
        else:
            review.accept(name, "org")
        fresh = NameReview(folder, texts)
        assert (review.names(), review.documents) == (fresh.names(), fresh.documents)
