"""Adding an entry to a word list, or removing one, is a verdict."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import patternner
from patternner.book.folder.saving import save_book
from patternner.book.verdicts.entries import ADD, REMOVE, EntryVerdict, lists_in_force
from patternner.book.word_lists import lists_holding
from patternner.text.learned_lists import KNOWN, first_line

pytestmark = pytest.mark.usefixtures("run")
TEXT = "we met Zorvex there"


def word_list(*entries, knows=False):
    return "\n".join([first_line("words", "is one"), *[KNOWN] * knows, *entries, ""])


LISTS = {
    "named": word_list("Ada", "shape:Xx", "shape:Xx&*son", knows=True),
    "plain": word_list("table", "shape:x", knows=True),
    "pers": word_list("Ada", "shape:Xx&*son"),
    "org": word_list("shape:Xx"),
}


@pytest.mark.parametrize("word", ["Ada", "Orvson", "Zorvex", "table", "#tag", "not:it"])
@pytest.mark.parametrize("name", LISTS)
@pytest.mark.parametrize("kind", [ADD, REMOVE])
def test_a_verdict_changes_one_word_in_one_list(word, name, kind):
    def holders(lists, form):
        return set(dict(lists_holding(lists, form, "en")))

    verdicts = {(name, "\\" * (word[0] in "#n") + word): EntryVerdict(kind, private=True)}
    lists, before = lists_in_force(LISTS, verdicts), holders(LISTS, word)
    assert holders(lists, word) == (before | {name} if kind == ADD else before - {name})
    assert holders(lists, "Ulfson") == {"named", "pers"}
    assert lists_in_force(lists, verdicts) == lists


def test_a_new_ending_leaves_its_words_their_other_lists():
    lists = lists_in_force(LISTS, {("pers", "shape:Xx&*vex"): EntryVerdict(ADD)})
    found = dict(lists_holding(lists, "Zorvex", "en"))
    assert found == {"named": "shape:Xx", "pers": "shape:Xx&*vex", "org": "shape:Xx"}


def save_again(mined):
    """As `mine` does when the folder was reviewed after it began."""
    save_book(replace(mined, folder=Path("book").resolve()), Path("book"))


def append(path, text):
    with Path(path).open("a", encoding="utf-8") as file:
        file.write(text)


def shared_text(*patterns):
    paths = (path for pattern in patterns for path in Path("book").glob(pattern))
    return "".join(path.read_text("utf-8") for path in paths if path.name[:6] != "names.")


def decisions():
    verdicts = patternner.load("book").contents.entry_verdicts
    return {key: (verdict.kind, verdict.note) for key, verdict in verdicts.items()}


def test_commands_change_what_is_found(run):
    def found():
        return [
            TEXT[e.start : e.end] for e in patternner.load("book")(TEXT).entities if e.type == "x"
        ]

    assert "@name_word" in run("lists find Zorvex --model book").out
    run("rules add 'meet <whole x> @name_word </x> +40' --model book")
    assert found() == ["Zorvex"]
    run("lists remove name_word Zorvex --model book --note typo")
    assert found() == [] and "Zorvex  note: typo" in run("lists verdicts --model book").out
    assert "Zorvex" not in shared_text("*.tsv", "lists/*")
    run("lists withdraw name_word Zorvex --model book")
    assert found() == ["Zorvex"] and decisions() == {}


def test_rules_for_any_type_say_nothing_of_a_type_that_a_reviewer_adds(run):
    text = "Ada Quill met Omar Vance in Lisbon, at gate K9."
    before = [entity[:3] for entity in patternner.load("book")(text).entities if entity.end < 40]
    run("rules add '<whole gate> \"K9\" </gate> +40' --model book")
    found = [entity[:3] for entity in patternner.load("book")(text).entities]
    assert before and found == [*before, (44, 46, "gate")]


def test_verdicts_and_hand_edits_survive_mining_again(run):
    Path("ships.txt").write_text("Sea Wren\tq1\nGannet\tq2\n")
    mine = "mine first --lang en --out book --max-rules 20"
    shutil.copytree("book", "old")
    run("lists add '*name_word' Zorvex quietly --model book")
    run("lists remove city london --model book")
    append("book/lists/month.txt", "# of the revolution\nBrumaire\n")
    append("book/names.lists.tsv", "city\tPort Ondrel\n")
    run(f"{mine} --lexicon ships.txt")
    Path("book/lists/ships.txt").write_text("# Sea Wren\tq1\nGannet\tq3\n")
    before = decisions()
    assert before["month", "Brumaire"] == (ADD, "of the revolution")
    assert f"{len(before)} verdicts" in run(f"{mine} --lexicon ships.txt").err
    assert decisions() == before
    assert Path("book/lists/ships.txt").read_text() == "Gannet\tq3\n"
    assert not patternner.load("book").contents.entry_edits
    shared = shared_text("*.tsv", "lists/*")
    assert "\nBrumaire\n" in shared and "Ondrel" not in shared and "Zorvex" not in shared
    assert run("lists show city --model book --limit 1").out == "Port Ondrel\n"
    changes = {c["list"]: c for c in json.loads(run("rules diff old book --json").out)["lists"]}
    assert (changes["month"]["gained"], changes["ships"]["change"]) == (["Brumaire"], "added")


def test_verdicts_given_while_mining_hold_and_wait_for_their_list():
    mined = patternner.load("book").contents
    patternner.Review("book").remove_entries("month", "May")
    append("book/lists/name_word.txt", "Zorvex\n")
    save_again(replace(mined, lists={n: t for n, t in mined.lists.items() if n != "month"}))
    assert "Zorvex" in Path("book/lists/name_word.txt").read_text("utf-8")
    save_again(mined)
    review = patternner.Review("book")
    assert "May" not in review.entries("month") and "name_word" in review.lists_with("Zorvex")
    with pytest.raises(patternner.PatternnerError, match="verdicts or hand edits"):
        save_book(replace(mined, folder=None), Path("book"))


def test_of_an_edit_and_a_command_the_later_holds(run):
    run("lists remove month Brumaire --model book")
    append("book/lists/month.txt", "Brumaire\n")
    assert decisions() == {("month", "Brumaire"): (ADD, "")}
    assert "hand edit" in run("lists withdraw month Brumaire --model book", status=2).err
    run("lists remove month Brumaire --model book")
    assert decisions() == {("month", "Brumaire"): (REMOVE, "")}


def test_a_list_that_was_only_sorted_and_saved_again_gives_no_verdict():
    before = patternner.load("book").contents.lists
    for path in (Path("book/lists/name_word.txt"), Path("book/names.lists.tsv")):
        lines = sorted(path.read_text("utf-8").splitlines(), reverse=True)
        path.write_bytes("".join(f"{line} \r\n" for line in lines).encode("utf-8-sig"))
    book = patternner.load("book").contents
    assert book.lists == before and not book.entry_verdicts


def test_an_entry_that_cannot_match_is_refused(run):
    for entry in ("'Ada Quill'", "Ada,Quill"):
        assert "one by one" in run(f"lists add name_word {entry} --model book", status=2).err
    assert "Did you mean city" in run("lists add citty Oslo --model book", status=2).err
    append("book/lists/name_word.txt", "Ada Quill\n")
    said = run("check book", status=2).err
    assert "name_word.txt:" in said and "single words" in said


def test_a_list_that_lost_most_of_its_lines_is_damage(run):
    Path("book/lists/city.txt").write_text("Oslo\n")
    assert "has lost" in run("check book", status=2).err


def test_no_names_is_refused_over_a_verdict_on_a_name(run):
    run("lists add surname Zorvex --model book")
    said = run("mine first --lang en --out book --no-names", status=2).err
    assert "names.list-verdicts.tsv" in said
