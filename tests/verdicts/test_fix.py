"""Repairs. What a trial foresees is checked against the book that is really compiled."""

import json
import shlex
from dataclasses import replace
from pathlib import Path

import pytest

import patternner
from patternner import Document, PatternnerError, Repairer, Review, RuleBook, Span
from patternner.document import nesting_levels, outermost
from patternner.repair import repairer as remarks
from patternner.repair.mending import example_failures, mend
from patternner.repair.repairs import with_repairs
from patternner.review.mistakes.blame import blame
from tests.examples import contents, hand_made, markup, tagged
from tests.verdicts.helpers import MINE_AGAIN, listed

CITIES = "<whole loc> @city </loc> +3\n<whole org> @club </org> +4\n<*> -1\n"
PASSAGE = "Later, <org>Oslo</org> won."


def clubs(more=""):
    return hand_made(CITIES + more, city="Oslo\nLima\nNew York\nYork", club="Ajax")


def repaired(book, *repairs):
    return RuleBook(with_repairs(book.contents, repairs))


def places(documents, level=1):
    return {
        (document.id, *entity[:3])
        for document in documents
        for entities in nesting_levels(document.entities)[level - 1 : level]
        for entity in entities
    }


def assert_as_foreseen(book, repair, corpus, level=1):
    """Returns the repaired book."""
    mended = repaired(book, repair)
    before, after = (places(b.predict(corpus), level) for b in (book, mended))
    changes = [*repair.gains, *repair.losses, *repair.unjudged]
    assert {(c.document.id, *e[:3]) for c in changes for e in c.before} == before - after, repair
    assert {(c.document.id, *e[:3]) for c in changes for e in c.after} == after - before, repair
    gold = places(corpus, level)
    errors = len(before ^ gold) - len(after ^ gold)
    assert repair.losses or errors >= len(repair.gains)
    assert repair.gains or errors <= -len(repair.losses)
    return mended


def summaries(book, passage, corpus=()):
    (proposal,) = Repairer(book, corpus).propose(passage)
    return [" ".join(str(repair).split()) for repair in proposal.repairs]


def test_every_repair_of_a_mined_book_does_what_it_says(small_folder):
    book = patternner.load(small_folder / "book")
    corpus = list(patternner.read([small_folder / "unseen", small_folder / "more"]))
    repairer, kinds = Repairer(book, corpus), set()
    blames = blame(corpus, book.predict(corpus), book.explainer, 0, nested=False)
    for document, gold, found in [group.mistakes[0] for group in blames][:8]:
        span = Span(*(gold or found)[0][:2])
        outer = document.with_entities(outermost(document.entities))
        correction = repairer.correction(outer, within=span)
        for proposal in repairer.propose(correction):
            assert proposal.repairs
            for repair in proposal.repairs[:1] + [
                r for r in proposal.repairs if r.kind not in kinds
            ]:
                kinds.add(repair.kind)
                mended = assert_as_foreseen(book, repair, corpus)
                assert proposal.remark or not Repairer(mended).propose(correction)
    assert kinds >= {"list", "rule", "exception", "narrowing", "rejection"}


def test_each_kind_of_repair_is_offered():
    assert summaries(clubs(), PASSAGE)[:2] == [
        "Add “Oslo” to @club",
        'Add the rule <whole org> "Oslo" </org> +3.01',
    ]
    book = clubs("in <whole loc> case:capital </loc> +2")
    (proposal,) = Repairer(book).propose("It ends in Tears.")
    told = {repair.kind: " ".join(str(repair).split()) for repair in proposal.repairs[::-1]}
    assert told["exception"] == 'Add the exception <whole *> "Tears" </*> -1.01'
    assert told["narrowing"].endswith('in <whole loc> case:capital&!"Tears" </loc> +2.00')
    assert told["rejection"].endswith("in <whole loc> case:capital </loc> +2.00")
    assert summaries(clubs(), "Later, Lima won.")[0] == "Take “Lima” out of @city"


def test_an_entry_that_goes_uncovers_a_shorter_one():
    assert "Take “New York” out of @city" not in summaries(clubs(), "He is in New York.")
    assert summaries(clubs(), "He is in New <loc>York</loc>.")[0] == "Take “New York” out of @city"


@pytest.mark.parametrize(
    "passage",
    [
        PASSAGE,
        "Later, Ajax won.",
        "Later, <loc>Oslo Lima</loc> won.",
        "Later, <org>New</org> <org>York</org> won.",
        'Later, <loc>the "far" =north</loc>',
    ],
)
def test_a_weight_is_the_least_that_works(passage):
    book = clubs()
    (proposal,) = Repairer(book).propose(passage)
    weighed = [repair for repair in proposal.repairs if repair.kind in ("rule", "exception")]
    assert weighed
    for repair in weighed:
        (verdict,) = repair.verdicts
        weight = verdict.rule.weight
        less = verdict._replace(
            rule=verdict.rule._replace(weight=weight * (1 - 0.02 / abs(weight)))
        )
        assert markup(repaired(book, repair)(proposal.passage.text)) == passage
        weaker = repaired(book, repair._replace(verdicts=(less,)))
        assert markup(weaker(proposal.passage.text)) != passage


def test_the_corpus_decides_how_narrow_a_repair_is():
    towns = [tagged(f"She flew to <loc>Oslo</loc> on day {n}.", str(n)) for n in range(3)]
    teams = [tagged(f"In game {n}, <org>Oslo</org> lost.", f"t{n}") for n in range(2)]
    (proposal,) = Repairer(clubs(), towns + teams).propose(PASSAGE)
    best, *others = proposal.repairs
    assert '"," <whole org> "Oslo" </org>' in str(best)
    assert (len(best.gains), len(best.losses)) == (2, 0)
    assert {(len(r.gains), len(r.losses)) for r in others if r.kind == "list"} == {(2, 3)}


def test_raw_text_is_changed_and_not_judged():
    (proposal,) = Repairer(clubs(), [Document("We saw Oslo.")]).propose(PASSAGE)
    assert [len(side) for side in proposal.repairs[0][3:]] == [0, 0, 1]


def test_a_passage_is_also_mended_in_its_document():
    book = clubs("<whole loc> elsewhere:loc </loc> +2\nto <whole loc> case:capital </loc> +5")
    document = tagged("We flew to <loc>Bern</loc>. Later, Bern won.", "d")
    assert Repairer(book).propose("Later, Bern won.") == []
    (proposal,) = Repairer(book, [document]).propose("Later, Bern won.")
    assert markup(repaired(book, proposal.repairs[0])(document.text)) == markup(document)
    for repair in proposal.repairs:
        assert_as_foreseen(book, repair, [document])


def test_inner_entities_are_judged_only_if_asked_for():
    book = clubs('<whole org> "FC" @city </org> +9\nlevel 2:\n<whole loc> @city </loc> +2\n<*> -1')
    outer = "Later, <org>FC Oslo</org> won."
    repairer = Repairer(book, corpus := [tagged("Then <org>FC Oslo</org> lost.", "d")])
    assert repairer.propose(outer) == []
    correction = repairer.correction(outer, nested=True)
    for repair in repairer.propose(correction)[0].repairs:
        assert_as_foreseen(book, repair, corpus, level=2)
    assert markup(mend(repairer, [correction]).book("Later, FC Oslo won.")) == outer
    both = "Later, <org>Real <loc>Bern</loc></org> won."
    assert markup(mend(repairer, [repairer.correction(both)]).book("Later, Real Bern won.")) == both


def test_a_later_repair_spares_an_earlier_example():
    book = clubs()
    for passage in (PASSAGE, "We saw <loc>Oslo</loc> then.", "Later, Oslo lost."):
        repairer = Repairer(book)
        book, _, left = mend(repairer, [repairer.correction(passage)])
        assert not left and not list(example_failures(book))
    assert len(book.contents.examples) == 3


@pytest.mark.parametrize(
    ("passage", "remark"),
    [
        ("An <org>Aja</org>x game.", remarks.NO_TOKENS),
        ("It is <org>over. Then</org> we left.", remarks.NO_TOKENS),
        ("<org>Real <loc>Bern</loc></org> won.", remarks.NOT_LEARNED),
    ],
)
def test_what_no_rule_can_mend_says_why(passage, remark):
    repairer = Repairer(clubs())
    assert [p.remark for p in mend(repairer, [repairer.correction(passage)]).left] == [remark]


def test_no_repair_beats_a_grammar(write):
    book = clubs().with_grammar(write('must <loc> "Oslo" </loc>'))
    (proposal,) = Repairer(book).propose(PASSAGE)
    assert (proposal.repairs, proposal.remark) == ([], remarks.NOTHING_WORKS)


@pytest.mark.parametrize(
    ("passage", "message"),
    [
        ("<orgs>Oslo</orgs>", "Did you mean org"),
        (" ", "give a passage"),
        ("<org>a", "never closed"),
    ],
)
def test_a_faulty_passage_is_refused(passage, message):
    with pytest.raises(PatternnerError, match=message):
        Repairer(clubs()).propose(passage)


def test_types_may_be_in_any_letter_case():
    assert summaries(clubs(), "Later, <ORG>Oslo</ORG> won.") == summaries(clubs(), PASSAGE)


WRONG = "The cook liked <org>Zorvek Lane</org> and <prod>plain soup</prod>."


def annotated(run, passage):
    text = tagged(passage).text
    return run("annotate --model book --from text --to inline", text).out.strip()


def test_fix_proposes_and_changes_nothing(run, book):
    before = contents(book)
    shown = run(f"fix {shlex.quote(WRONG)} unseen --model book").out
    assert "Wanted prod “plain soup”, found no entity." in shown
    assert "  1. " in shown and "In the corpus it gains" in shown
    records = [
        json.loads(line) for line in run("fix - --model book --json", WRONG).out.splitlines()
    ]
    assert records[-1]["wanted"][0]["text"] == "plain soup" and records[-1]["repairs"]
    assert contents(book) == before


def test_an_applied_fix_holds_is_checked_and_stays_private(run, book):
    run(f"fix {shlex.quote(WRONG)} unseen --model book --apply --note 'a brand'")
    assert annotated(run, WRONG) == WRONG
    assert "1 example, none failed" in run("check book").out
    assert "already tags" in run(f"fix {shlex.quote(WRONG)} --model book").err
    shared = [data for path, data in contents(book).items() if not path.name.startswith("names.")]
    assert not any(b"Zorvek" in data or b"cook liked" in data for data in shared)

    pinned = listed(run, "--verdict pin")
    run(f"rules reject {' '.join(pinned)} --model book")
    failure = run("check book", status=1).out
    assert "names.examples.tsv:2: " in failure and "wanted prod “plain soup”" in failure
    run(MINE_AGAIN)
    assert annotated(run, WRONG) == WRONG
    assert listed(run, "--verdict reject").keys() == pinned.keys()
    assert "1 example, none failed" in run("check book").out


def test_mining_without_names_does_not_drop_an_example(run):
    run("fix 'It was late.' --model book --apply")
    assert "names.examples.tsv" in run(f"{MINE_AGAIN} --no-names", status=2).err


def test_another_repair_can_be_picked(run):
    passage = shlex.quote("The cook liked <prod>plain soup</prod> and <org>Zorvek</org>.")
    offered = [
        repair["summary"]
        for line in run(f"fix {passage} --model book --json").out.splitlines()
        for repair in json.loads(line)["repairs"]
    ]
    assert "no repair 99" in run(f"fix {passage} --model book --apply --pick 99", status=2).err
    last = len(offered)
    assert offered[-1] in run(f"fix {passage} --model book --apply --pick {last}").out


def test_nothing_is_stored_unless_all_is_mended(run, book):
    before = contents(book)
    ran = run("fix '<prod>plain soup</prod> by <org>Zor</org>vek' --model book --apply", status=1)
    assert remarks.NO_TOKENS in ran.out and contents(book) == before


def test_a_verdict_on_a_name_is_given_as_the_cause(run):
    run("names refuse Zorvek --model book")
    ran = run("fix 'We met <org>Zorvek</org>.' --model book --apply", status=1)
    assert "refused by a reviewer" in ran.out


def test_examples_follow_a_book_to_another_folder_and_can_be_taken_back(run):
    review, passage = Review("book"), '=One\tline,\r\n"and" <prod>plain &lt;b soup</prod>.'
    assert not review.fix(passage, note="odd").left
    (text,) = review.book.contents.examples
    review.book.save("copy")
    (kept,) = patternner.load("copy").contents.examples.values()
    assert (kept.passage.text, kept.note) == (text, "odd") and "\r\n" in text
    with pytest.raises(PatternnerError, match="has verdicts"):
        RuleBook(replace(review.book.contents, examples={}, folder=None)).save("copy")
    review.restore_examples({text: None})
    assert not patternner.load("book").contents.examples


@pytest.mark.parametrize("row", ["<org>Oslo\toutermost", "<org>Oslo</org> won.;outermost;"])
def test_a_faulty_example_is_located(run, row):
    Path("book/names.examples.tsv").write_text(f"\ufeffPassage\tEntities\n\n{row}\n")
    assert "names.examples.tsv:3" in run("check book", status=2).err


def test_books_with_cues_and_of_the_paper_are_mended(run, with_cues, paper_book):
    for book in (patternner.load("book"), paper_book):
        repairer = Repairer(book)
        correction = repairer.correction(WRONG)
        assert markup(mend(repairer, [correction]).book(tagged(WRONG).text)) == WRONG


def test_errors_offers_the_repairs_that_gain_most_and_its_commands_store_them(run):
    lines = [f"In game {n}, <prod>Zorvek</prod> won." for n in range(4)]
    lines += [f"- It's <prod>soup</prod> &lt;{n}&gt; now." for n in range(2)]
    Path("gold.txt").write_text("\n".join([*lines, "We ate <prod>figs</prod>."]))
    errors = "evaluate gold.txt --from inline --model book --errors"
    offers = json.loads(run(f"{errors} --json --repairs 2").out)["repairs"]
    assert [len(offer["gains"]) - len(offer["losses"]) for offer in offers] == [4, 2]
    assert offers[0]["summary"] in run(errors).out
    assert "gain most" not in run(f"{errors} --repairs 0").out
    assert "No repairs" in run(f"{errors} --map loc=place").err
    for offer in offers:
        assert offer["summary"] in run(offer["command"].removeprefix("patternner")).out
    assert "\n1 mistake in entities" in run(errors).out


def test_a_corpus_with_other_names_for_the_types_needs_a_map(run):
    Path("gold.txt").write_text("We like <FOOD>soup</FOOD>. " * 2)
    command = "fix 'We like <prod>soup</prod>.' gold.txt --from inline --model book"
    assert "--map FOOD=" in run(command, status=2).err
    assert "gains 2 and loses 0" in run(f"{command} --map FOOD=prod").out


def test_a_rejection_that_loses_anything_goes_last():
    book = clubs("in <whole loc> case:capital </loc> +2")
    endings = [f"It ends in {word}." for word in ("Joy", "Pain", "Love", "Fear", "Hope", "Rage")]
    corpus = [tagged(text, text) for text in [*endings, "<org>Ajax</org> won."]]
    assert summaries(book, "It ends in Tears.", corpus)[2].startswith("Reject")
    corpus += [tagged("He is in <loc>Bern</loc>.", "d")]
    assert summaries(book, "It ends in Tears.", corpus)[-1].startswith("Reject")
