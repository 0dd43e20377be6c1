"""The rule book as a folder that people read, edit and copy."""

import re
import shutil

import pytest

import patternner
from patternner.errors import InputError, PatternnerError
from tests.examples import STAFF, contents, markup, tagged

pytestmark = pytest.mark.filterwarnings("ignore:.*(no type time|another language)")
TEXT = "Soon, Mia Dunn flew to Bern."
FOUND = "Soon, <pers>Mia Dunn</pers> flew to <loc>Bern</loc>."


def mine(corpus=STAFF, language="en"):
    return patternner.mine([tagged(corpus)] * 2, language=language, preset="paper")


@pytest.fixture
def folder(tmp_path):
    mine().save(tmp_path / "book")
    return tmp_path / "book"


def edit(path, change):
    path.write_text(change(path.read_text("utf-8")), "utf-8")


def add_line(folder, line):
    edit(folder / "mined.rules", lambda text: f"{line}\n{text}")


def found(folder):
    return markup(patternner.load(folder)(TEXT))


def test_a_saved_book_finds_what_it_found_before(sample, paper_book, tmp_path):
    paper_book.save(tmp_path)
    assert patternner.load(tmp_path).predict(sample) == paper_book.predict(sample)


def test_the_same_corpus_gives_the_same_bytes(folder, tmp_path):
    mine().save(tmp_path / "again")
    patternner.load(folder).save(tmp_path / "loaded")
    assert contents(folder) == contents(tmp_path / "again") == contents(tmp_path / "loaded")


def test_a_copied_book_needs_nothing_else(folder, tmp_path, monkeypatch):
    shutil.copytree(folder, tmp_path / "copy")
    shutil.rmtree(folder)
    monkeypatch.setattr("patternner.text.pack.PACKS", tmp_path / "nowhere")
    assert found(tmp_path / "copy") == FOUND


def test_changing_a_weight_changes_the_output(folder):
    edit(
        folder / "mined.rules",
        lambda text: re.sub(r"\{<loc> \+[\d.]+", "{<loc> -99", text, count=1),
    )
    assert "<loc>Bern" not in found(folder)


def test_deleting_a_line_changes_the_output(folder):
    edit(folder / "mined.rules", lambda text: re.sub(r".*<loc> PROPN.*\n", "", text, count=1))
    assert "<loc>Bern" not in found(folder)


def test_a_line_added_by_hand_takes_effect(folder):
    add_line(folder, '<time> "Soon" </time> +50')
    assert found(folder) == FOUND.replace("Soon", "<time>Soon</time>")


def test_the_file_of_names_may_be_left_out(folder):
    (folder / "names.rules").unlink()
    with pytest.warns(UserWarning, match="set names = false"):
        assert found(folder) == FOUND


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_saved_by_windows_editors(folder, encoding):
    add_line(folder, '<time> "Bientôt" </time> +50  # écrit à la main')
    for path in [*folder.glob("*.rules"), *folder.rglob("*.toml")]:
        path.write_text(path.read_text("utf-8").rstrip(), encoding, newline="\r\n")
    assert markup(patternner.load(folder)(f"Bientôt. {TEXT}")) == f"<time>Bientôt</time>. {FOUND}"


def test_a_word_list_may_be_added(folder):
    add_line(folder, "<time> @when </time> +50")
    with pytest.raises(InputError, match=r"mined\.rules:1:8: there is no word list named @when"):
        patternner.load(folder)
    (folder / "lists").mkdir()
    (folder / "lists/when.txt").write_text("soon\nlater\n")
    assert found(folder).startswith("<time>Soon</time>")


@pytest.mark.parametrize(
    ("line", "warning"),
    [
        ("<per> PROPN +1", r"mined\.rules:1: the corpus had no type per, .* Did you mean pers\?"),
        ('<loc> "New York" +1', 'Write "New" "York"'),
    ],
)
def test_likely_slips_are_reported(folder, line, warning):
    add_line(folder, line)
    with pytest.warns(UserWarning, match=warning):
        patternner.load(folder)


def test_a_rule_file_that_is_not_read_is_reported(folder):
    (folder / "my.rules").write_text("<pers> PROPN +1")
    with pytest.warns(UserWarning, match=r"my\.rules is not read"):
        patternner.load(folder)


def test_another_version_of_the_lemmatiser_is_reported(folder):
    edit(folder / "book.toml", lambda text: re.sub('simplemma = ".*"', 'simplemma = "0.1"', text))
    with pytest.warns(UserWarning, match=r"mined with simplemma 0\.1"):
        patternner.load(folder)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("book.toml", None, "not a rule book"),
        ("book.toml", "format = 1", "damaged"),
        ("book.toml", "<<<<<<< HEAD", "damaged"),
        ("book.toml", "format = 99", "Upgrade"),
        ("pack/tagger.npz", None, "missing"),
        ("pack/tagger.npz", "version of a large file", "damaged"),
        ("pack/language.toml", "clitics = 3", "one string of words"),
    ],
)
def test_a_damaged_book_is_refused(folder, name, content, cause):
    (folder / name).unlink()
    if content:
        (folder / name).write_text(content)
    with pytest.raises(PatternnerError, match=cause):
        found(folder)


def test_mining_again_replaces_an_unedited_book(folder):
    mine(STAFF.replace("flew", "sailed")).save(folder)
    assert "sail" in (folder / "mined.rules").read_text("utf-8")


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (
            lambda folder: add_line(folder, "# mine"),
            {},
            "has verdicts or hand edits that this one lacks",
        ),
        (lambda folder: (folder / "mined.rules").unlink(), {}, "is missing"),
        (lambda folder: (folder / "book.toml").unlink(), {}, "not a rule book"),
        (lambda folder: None, {"language": "fr"}, "language en, not fr"),
        (lambda folder: None, {"corpus": "<gene>p53</gene> binds"}, "none of this corpus's types"),
    ],
)
def test_nothing_of_value_is_mined_over(folder, change, options, cause):
    change(folder)
    before = contents(folder)
    with pytest.raises(PatternnerError, match=cause):
        mine(**options).save(folder)
    assert contents(folder) == before


def test_a_full_disk_leaves_the_earlier_book_whole(folder, monkeypatch):
    def full(*arguments):
        raise OSError(28, "No space left on device")

    before, book = contents(folder.parent), mine()
    monkeypatch.setattr("pathlib.Path.write_bytes", full)
    with pytest.raises(PatternnerError, match="No space left"):
        book.save(folder)
    assert contents(folder.parent) == before
