"""A book that comes from the cache is the book in its folder."""

import os
import pickle
import random
import shutil
import tempfile
import warnings

import pytest

import patternner
from patternner.book.folder import loading
from patternner.book.word_lists import list_text
from patternner.files import cache
from patternner.rules.spell import rule_id
from tests.examples import contents, hand_made, markup, tagged

RULES = """
<no entity> +1
<loc> @city +9
@city </loc> +9
<pers> "Quill" +9
"Quill" </pers> +9
"""
TEXT = "Quill left Oslo for Lima."
BOTH = "<pers>Quill</pers> left <loc>Oslo</loc> for Lima."


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A book that has been used once."""
    book = hand_made(RULES, "xx", city="Oslo")
    book.save(tmp_path / "book")
    monkeypatch.setenv(cache.VARIABLE, str(tmp_path / "cache"))
    assert markup(patternner.load(tmp_path / "book")(TEXT)) == BOTH
    return tmp_path / "book"


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_a_second_run_reads_no_rules_and_leaves_the_folder_alone(folder, monkeypatch):
    before = contents(folder)
    monkeypatch.setattr(loading, "with_rules", None)
    assert markup(patternner.load(folder)(TEXT)) == BOTH
    assert contents(folder) == before


def test_each_way_of_running_it_has_its_own_entry(folder, write, monkeypatch):
    grammar = write('<org> "Lima" </org>\nARG1 left ARG2 => left')

    def variants():
        book, given = patternner.load(folder), tagged("<pers>Quill</pers> left <a>Oslo</a>.")
        behind = book.with_grammar(grammar)
        found = [variant(TEXT) for variant in (book, book.renamed({"loc": "town"}), behind)]
        return [*found, behind.for_given_entities()(given), behind.for_given_entities()(TEXT)]

    first = variants()
    assert [(len(found.entities), len(found.relations)) for found in first] == [
        *((2, 0), (2, 0), (3, 1), (2, 1), (0, 0))
    ]
    assert first[1].entities[1].type == "town"
    with monkeypatch.context() as patch:
        patch.setattr(loading, "with_rules", None)
        assert variants() == first
    edit(grammar, "org", "city")
    assert variants()[2].entities[2].type == "city"


def test_a_changed_list_takes_effect(folder):
    edit(folder / "lists/city.txt", "Oslo", "Lima")
    assert markup(patternner.load(folder)(TEXT)).endswith("Oslo for <loc>Lima</loc>.")


def test_a_hand_edit_takes_effect(folder):
    edit(folder / "mined.rules", "Quill", "Marsh")
    assert markup(patternner.load(folder)(TEXT)).startswith("Quill left <loc>")


def test_a_verdict_takes_effect(folder):
    review = patternner.Review(folder)
    for rule in review.book.rules[3:]:
        review.reject(rule_id(rule))
    assert markup(patternner.load(folder)(TEXT)).startswith("Quill left <loc>")


def test_warnings_come_each_time_and_name_the_folder(folder):
    (folder / "more.rules").write_text("")
    for path in (folder, folder, shutil.copytree(folder, folder.with_name("copy"))):
        with pytest.warns(UserWarning, match=f"{path.name}/more.rules is not read"):
            patternner.load(path)(TEXT)


def test_a_damaged_entry_is_made_again(folder):
    (entry,) = (cache.folder() / "books").iterdir()
    whole = entry.read_bytes()
    entry.write_bytes(whole[:100] + b"?" + whole[101:])
    with warnings.catch_warnings(action="error"):
        assert markup(patternner.load(folder)(TEXT)) == BOTH
    assert entry.read_bytes() == whole


def test_a_book_stays_as_it_was_opened(folder):
    book = patternner.load(folder)
    shutil.rmtree(folder)
    assert len(book.rules) == 5
    assert [explanation.found for explanation in book.explain(TEXT).explanations()] == [True, True]
    assert markup(pickle.loads(pickle.dumps(book))(TEXT)) == BOTH


@pytest.mark.parametrize("leave", [shutil.rmtree, lambda _: os.chdir("..")])
def test_a_book_keeps_its_tagger_when_its_folder_is_out_of_reach(leave, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hand_made("<no entity> +1\n<act> VERB </act> +9").save("book")
    book, text = patternner.load("book"), "She left Oslo."
    assert len(book.rules) == 2
    leave("book")
    assert markup(book.renamed({"act": "verb"})(text)) == "She <verb>left</verb> Oslo."
    book.save(tmp_path / "saved")
    assert markup(patternner.load(tmp_path / "saved")(text)) == "She <act>left</act> Oslo."


def test_a_pickle_leaves_no_copy_on_disk_and_takes_no_other_file(folder, tmp_path, monkeypatch):
    (folder / "patients.tsv").write_text("Zyxwqv")
    data = pickle.dumps(patternner.load(folder))
    assert b"Zyxwqv" not in data
    shutil.rmtree(folder)
    monkeypatch.setattr(tempfile, "tempdir", str(scratch := tmp_path / "scratch"))
    scratch.mkdir()
    book = pickle.loads(data)
    assert (len(book.rules), markup(book(TEXT))) == (5, BOTH)
    assert not list(scratch.iterdir())


def test_a_second_explanation_reads_no_word_list(folder, monkeypatch):
    monkeypatch.setattr(loading, "read_reviewed_lists", None)
    book = patternner.load(folder)
    (use,) = book.explain(TEXT).explanations()[1].grounds()[0].entries
    assert (use.list_name, use.entry) == ("city", "Oslo")
    assert len(book.without_entries.rules) == len(RULES.split("\n")) - 2


def test_private_entries_come_back_as_they_were_saved(tmp_path):
    odd = ["=sum", 'a "b"', "Oslo\tQ585", "é", "-x", "'t", "list", "New York", "3"]
    chance, header = random.Random(0), ["# Some names."]
    lists = {name: list_text(header, ["a"], chance.choices(odd, k=30)) for name in ("a", "ab", "b")}
    hand_made("<loc> (@a | @ab | @b) </loc> +1", "xx", **lists).save(tmp_path / "book")
    assert patternner.load(tmp_path / "book").contents.lists == lists
