"""Mine, review in a spreadsheet, and mine a larger corpus."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

import patternner
from patternner.book.folder.mined_copies import decode_copy
from patternner.errors import PatternnerError
from patternner.review.concordances.search import Concordance
from patternner.rules.spell import rule_id
from patternner.text.vocabulary import Item
from tests.examples import STAFF, contents, tagged
from tests.verdicts.helpers import MINE_AGAIN, listed, read_rows, write_rows


def places(rules, book, documents):
    return [
        frozenset(
            (gap, mark.marker)
            for row in hits.gaps.tolist()
            for gap, mark in zip(row, hits.rule.marks, strict=True)
        )
        for hits in Concordance(book.contents, documents).find(rules)
    ]


def test_verdicts_from_a_spreadsheet_outlive_mining(run):
    run("rules export --model book --out rules.csv")
    rows = read_rows()
    for row in rows[:6]:
        row.update(verdict="reject", note="trop général; à revoir")
    rows[6].update(verdict="Pin", weight="1.25")
    rows[-1]["verdict"] = "accept "
    write_rows(rows, "plain.csv")
    for row in rows:
        row.update({name: row[name].replace(".", ",") for name in ("weight", "confidence")})
    write_rows(rows, "rules.csv", ";", "cp1252")
    assert "accept 1, pin 1, reject 6" in run("rules import rules.csv --model book").err
    assert "0 changes" in run("rules import plain.csv --model book").err
    ids = [row["id"][1:] for row in rows]
    rejected, pinned, accepted = ids[:6], ids[6], ids[-1]
    assert listed(run).keys().isdisjoint(rejected)

    run(MINE_AGAIN)
    after = listed(run)
    assert after.keys().isdisjoint(rejected)
    assert (after[pinned]["weight"], after[accepted]["verdict"]) == (1.25, "accept")
    assert listed(run, "--unreviewed").keys() == after.keys() - {pinned, accepted}
    notes = {key: record["note"] for key, record in listed(run, "--verdict reject").items()}
    assert notes == dict.fromkeys(rejected, "trop général; à revoir")
    review = patternner.Review("book")
    # Learned lists fit their own corpus so well that different rules can agree on all of it.
    corpus = list(patternner.read(["first", "more", "unseen"]))
    barred = places([review.rule(key) for key in rejected], review.book, corpus)
    assert all(barred) and set(barred).isdisjoint(places(review.book.rules, review.book, corpus))


def test_the_other_rules_are_weighed_without_the_rejected(run):
    review = patternner.Review("book")
    timely = listed(run, "--type time --min-support 1")
    review.reject(*timely)
    corpus = list(patternner.read(["first"]))
    crippled = patternner.evaluate(corpus, review.book).by_type["time"].f1
    again = patternner.mine(corpus, language="en", max_rules=60, earlier=review.book)
    assert timely.keys().isdisjoint(map(rule_id, again.rules))
    assert patternner.evaluate(corpus, again).by_type["time"].f1 > max(0.8, crippled + 0.1)


def test_accepted_rules_outlast_a_small_budget_and_keep_their_classes(run, with_cues):
    before = patternner.load("book").contents
    weakest = list(listed(run, "--min-support 1"))[-12:]
    classy = [key for key, record in listed(run).items() if record["rule"].count("~")][:5]
    run(f"rules accept {' '.join([*weakest, *classy])} --model book")
    run("mine first more --lang en --out book --preset cues --max-rules 60")
    after, review = listed(run), patternner.Review("book")
    assert len(after) <= 60 and all(after[key]["weight"] for key in [*weakest, *classy])
    steps = (step for key in classy for step in review.rule(key).steps)
    classes = [step for step in steps if isinstance(step, Item) and step.kind == "class"]
    assert classes
    for item in classes:
        assert set(review.book.contents.classes.members(item)) == set(before.classes.members(item))


def test_verdicts_hold_under_the_paper_preset(tmp_path):
    corpus = [tagged(STAFF)] * 2
    patternner.mine(corpus, language="en", preset="paper").save(tmp_path)
    review = patternner.Review(tmp_path)
    rejected, accepted, pinned = list(review.rules)[:3]
    review.decide({rejected: ("reject", None), accepted: ("accept", None)})
    review.edit(pinned, "0,75")
    options = {"preset": "paper", "support": 50, "earlier": review.book}
    patternner.mine(corpus * 2, language="en", **options).save(tmp_path)
    rules = {rule_id(rule): rule for rule in patternner.load(tmp_path).rules}
    assert rejected not in rules and accepted in rules and rules[pinned].weight == 0.75


def test_an_edited_rule_takes_the_old_ones_place(run):
    old = next(iter(listed(run)))
    run(f"rules edit {old} 'on <time> @weekday </time>' --note narrower --model book")
    run("rules add '<loc> the -4' --model book")
    judged = listed(run, "--verdict accept --verdict pin --verdict reject")
    kinds = {record["rule"]: record["verdict"] for key, record in judged.items() if key != old}
    assert kinds == {"on <time> @weekday </time>": "accept", "<loc> the": "pin"}
    assert (judged[old]["verdict"], judged[old]["note"]) == ("reject", "narrower")


def test_a_withdrawn_verdict_leaves_the_book_as_it_was(run, book):
    before, (first, second, *_) = contents(book), listed(run)
    run(f"rules reject {first} --model book")
    run(f"rules edit {second} -1.5 --model book")
    assert listed(run)[second]["weight"] == -1.5
    run(f"rules withdraw {first} {second} --model book")
    assert contents(book) == before


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("accept 0123456789", "no rule with the id"),
        ("add '<loc> PROPN'", "weight"),
        ("add '<loc> @citty +1'", "Did you mean @city?"),
        ("add 'PROPN +1'", "no marker"),
    ],
)
def test_a_bad_verdict_changes_nothing(run, book, command, said):
    before = contents(book)
    assert said in run(f"rules {command} --model book", status=2).err
    assert contents(book) == before


@pytest.mark.parametrize("step", ["os.fsync", "pathlib.Path.rename"])
@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_verdict_that_is_cut_short_leaves_the_files_whole(
    run, with_cues, book, monkeypatch, step, fault
):
    def fail(*arguments):
        raise fault

    review, rules = patternner.Review(book), listed(run)
    by_file = {record["file"]: key for key, record in rules.items()}
    review.accept(by_file["cues.rules"])
    before = contents(book)
    monkeypatch.setattr(step, fail)
    with pytest.raises((KeyboardInterrupt, PatternnerError)):
        review.reject(by_file["mined.rules"], by_file["names.rules"])
    assert contents(book) == before and len(review.verdicts) == 1


@pytest.mark.parametrize("step", ["rename", "replace"])
@pytest.mark.parametrize("is_entry", [False, True])
def test_a_killed_verdict_leaves_names_only_in_what_is_called_names(
    book, tmp_path, monkeypatch, step, is_entry
):
    review, left, move = patternner.Review(book), tmp_path / "left", getattr(Path, step)

    def copy_first(path, target):  # the folder as a kill would leave it
        if not left.exists():
            shutil.copytree(book, left)
        return move(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, step, copy_first)
        if is_entry:
            review.add_entries("city", "Zorvexia")
        else:
            review.add('<loc> "Zorvexia" </loc> +1')
    files = filter(Path.is_file, left.rglob("*"))
    holders = [path for path in files if b"zorvexia" in path.read_bytes().lower()]
    assert holders and all(path.relative_to(left).parts[0].startswith("names.") for path in holders)
    reopened = patternner.Review(left)
    assert bool(reopened.verdicts or reopened.entry_verdicts) == (step == "replace")


def test_names_stay_in_the_files_called_names(run, book, sample):
    secrets = ["zorvexia", "quillabeth", "thrandwick"]
    planted = [
        replace(tagged(f"On visit {n} <org>Zorvexia</org> met <pers>Quillabeth</pers>."), id=str(n))
        for n in range(12)
    ]
    corpus = [*sample[:3], *planted]

    def leaks():
        texts = {path.name: data.decode(errors="replace") for path, data in contents(book).items()}
        for path in book.rglob("*.z"):  # as someone could read them who lacks names.rules
            texts[f"copy of {path.name}"] = decode_copy(path.read_bytes(), "") or ""
        assert "support" in texts["copy of mined.rules.z"]
        for to in ("csv", "html"):
            texts[to] = run(f"rules export --model book --cues --to {to}").out
        return {name for name, text in texts.items() if any(s in text.lower() for s in secrets)}

    patternner.mine(corpus, language="en", preset="cues", max_rules=1500).save(book)
    review = patternner.Review(book)
    quoting = [
        k for k, record in listed(run).items() if any(s in record["rule"].lower() for s in secrets)
    ]
    rejected, *accepted = quoting
    review.reject(rejected, note="Zorvexia is a client")
    review.accept(*accepted)
    review.edit(next(iter(review.rules)), "'zorvexia' </org> VERB")
    review.add('<pers> "Thrandwick" </pers> +2')
    review.add("<pers> /Quillabeth?/ </pers> +2")
    private = {"names.rules", "names.verdicts.tsv", "names.lists.tsv"}
    assert leaks() == private
    patternner.mine(corpus, language="en", preset="cues", max_rules=400, earlier=review.book).save(
        book
    )
    assert leaks() == private
    assert "Thrandwick" in run("rules export --model book --names").out
    for path in Path(book).glob("names.*"):
        path.unlink()
    assert not leaks()


def test_reviewers_who_write_at_once_lose_no_verdict(run):
    reviews = [patternner.Review("book") for _ in range(4)]
    keys = list(reviews[0].rules)[:20]

    def reject_in_turn(number):
        for key in keys[number::4]:
            reviews[number].reject(key)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(reject_in_turn, range(4)))
    assert patternner.Review("book").verdicts.keys() == set(keys)
