"""A book's folder under damage, under other people's files, and under two programs at once."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import patternner
from patternner.book.folder import transaction as store
from patternner.book.folder.manifest import Manifest
from patternner.errors import PatternnerError
from patternner.learn import api as learning
from tests.examples import STAFF, contents, tagged
from tests.verdicts.helpers import MINE_AGAIN, listed

COMMANDS = (
    *("check book", "annotate --model book -", "evaluate unseen --model book"),
    *("rules list --model book", "rules add '<loc> _ +1' --model book", MINE_AGAIN),
)


def small(corpus=STAFF, **settings):
    return patternner.mine([tagged(corpus)] * 2, language="en", preset="paper", **settings)


def unlist(book, name):
    text = (book / "book.toml").read_text("utf-8")
    (book / "book.toml").write_text(re.sub(f'"{name}" = .*\n', "", text), "utf-8")


@pytest.mark.parametrize(
    ("name", "damage", "said"),
    [
        ("mined.rules", None, "is missing"),
        ("mined.rules", lambda data: b"", "has no rules left"),
        ("mined.rules", lambda data: bytes(len(data)), "has no rules left"),
        ("mined.rules", lambda data: data.split(b"\n")[0] + b"\r\n", "has no rules left"),
        ("mined.rules", lambda data: data[: data.rindex(b"\n", 0, -300) + 2], "breaks off"),
        ("names.rules", lambda data: b"", "has no rules left"),
        ("names.lists.tsv", None, "is missing"),
        ("lists/month.txt", lambda data: b"\n", "is empty"),
    ],
)
def test_a_book_that_lost_a_file_is_refused_by_every_command(
    run, with_cues, book, name, damage, said
):
    data = (book / name).read_bytes()
    (book / name).write_bytes(damage(data)) if damage else (book / name).unlink()
    before = contents(book)
    for command in COMMANDS:
        error = run(command, "Ada left.", status=2).err
        assert f"{name}: this file of the book {said}" in error and "under [files]" in error
    assert contents(book) == before


def test_the_loss_of_most_lines_is_not_taken_for_verdicts(run, book, monkeypatch):
    monkeypatch.setattr("patternner.book.folder.damage.MANY_LINES", 5)
    lines = (book / "mined.rules").read_text("utf-8").splitlines(keepends=True)
    (book / "mined.rules").write_text("".join([*lines[:12], "<loc> the -3\n"]), "utf-8")
    assert "has lost" in run("check book", status=2).err
    unlist(book, "mined.rules")
    assert "all sound" in run("check book").out
    run(MINE_AGAIN)
    assert [verdict.kind for verdict in patternner.Review(book).verdicts.values()] == ["pin"]


@pytest.mark.parametrize("name", ["mined.rules", "names.rules"])
def test_an_accepted_loss_leaves_no_rejections(run, book, name):
    (book / name).write_bytes(b"")
    unlist(book, name)
    assert "all sound" in run("check book").out
    run(MINE_AGAIN)
    assert not patternner.Review(book).verdicts and (book / name).stat().st_size


def test_a_copy_without_names_says_so_and_gets_none_back(run, book):
    for path in book.glob("names.*"):
        path.unlink()
    assert "lacks its files names.*" in run("check book").err
    run(MINE_AGAIN)
    assert "all sound" in run("check book").out
    assert not Manifest.read(book).settings.names


def test_a_book_without_names_stays_so(run, book):
    run(f"{MINE_AGAIN} --no-names")
    assert "with --no-names too" in run(MINE_AGAIN).err
    assert all(entry["file"] != "names.rules" for entry in listed(run).values())
    assert not small(earlier=patternner.load(book)).settings.names
    with pytest.raises(PatternnerError, match="would put them back"):
        small().save(book)


def test_no_names_is_refused_over_verdicts_that_quote_names(run):
    run("""rules add '<pers> "Thrandwick" +2' --model book""")
    assert "--no-names keeps none" in run(f"{MINE_AGAIN} --no-names", status=2).err


def test_verdicts_given_during_mining_hold_in_the_new_book(run, book, monkeypatch):
    first, second, third = list(listed(run))[:3]
    run(f"rules reject {first} --model book")
    review, mine, added = patternner.Review(book), learning.mine, []

    def mine_during_review(*arguments, **options):
        mined = mine(*arguments, **options)
        review.decide({first: (None, None), second: ("reject", "late"), third: ("accept", None)})
        with (book / "mined.rules").open("a") as file:
            file.write("level 1:\n<loc> the -3\n")
        (book / "lists/when.txt").write_text("soon\n")
        added.append(patternner.Review(book).add("<time> @when +1"))
        return mined

    monkeypatch.setattr(learning, "mine", mine_during_review)
    assert "kept as a note" in run(MINE_AGAIN).err
    assert Manifest.read(book).summary.documents == 10
    verdicts = patternner.Review(book).verdicts
    assert sorted(verdict.kind for verdict in verdicts.values()) == [
        "accept",
        "note",
        "pin",
        "reject",
    ]
    assert verdicts[second].note == "late" and "@when" in verdicts[added[0]].note
    assert second not in listed(run) and third in listed(run)


def test_files_that_patternner_did_not_write_stay(tmp_path, write):
    names = ("README.md", ".gitignore", ".git/HEAD", "notes/2024.txt", "pack/mine.txt", "names.csv")
    write("*.bak", ".gitignore")
    small().save(tmp_path)
    paths = [write("mine", name) for name in names]
    (tmp_path / "names.rules").chmod(0o600)
    small(STAFF.replace("flew", "sailed") + " <pers>Zed</pers> left.").save(tmp_path)
    assert {path.read_text() for path in paths} == {"mine"}
    assert "sail" in (tmp_path / "mined.rules").read_text("utf-8")
    assert (tmp_path / "names.rules").stat().st_mode & 0o777 == 0o600


def test_a_file_in_the_way_is_not_overwritten(run, book, write):
    write("theirs\n", "book/lists/ships.txt")
    write("Argo\n", "ships.txt")
    assert "did not write" in run(f"{MINE_AGAIN} --lexicon ships.txt", status=2).err
    assert (book / "lists/ships.txt").read_text() == "theirs\n"


def test_a_manifest_cannot_name_a_file_outside_the_book(run, book):
    with (book / "book.toml").open("a") as file:
        file.write('"../first" = "0"\n')
    assert "../first is not in the book" in run(MINE_AGAIN, status=2).err


KILLED = """
import os, sys
from pathlib import Path
from patternner.book.folder import transaction as store

step, new, book = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
files = {p.relative_to(new).as_posix(): p.read_bytes() for p in new.rglob("[!.]*") if p.is_file()}
move = getattr(Path, step)

def die(path, target):
    if step == "replace":
        move(path, target)
    os._exit(9)

setattr(Path, step, die)
with store.locked(book):
    store.replace_files(book, files, [])
"""


@pytest.mark.parametrize(("step", "survivor"), [("rename", "old"), ("replace", "new")])
def test_a_killed_writer_leaves_a_whole_book_and_no_lock(tmp_path, step, survivor):
    book = tmp_path / "book"
    small().save(book)
    small().save(tmp_path / "old")
    small(STAFF.replace("flew", "sailed") + " <pers>Zed</pers> left.").save(tmp_path / "new")
    ended = subprocess.run([sys.executable, "-c", KILLED, step, tmp_path / "new", book])
    assert ended.returncode == 9
    (draft,) = (path for path in book.glob("names.*") if path.is_dir())
    assert draft.stat().st_mode & 0o077 == 0
    assert {path.name for path in tmp_path.iterdir()} == {"book", "old", "new"}
    patternner.load(book)
    patternner.Review(book).decide({})
    assert contents(book) == contents(tmp_path / survivor)


def test_a_writer_that_never_ends_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "LOCK_TIMEOUT", 0)
    with store.locked(tmp_path), pytest.raises(PatternnerError, match="still writing"):
        store.locked(tmp_path).__enter__()


def test_a_book_that_is_replaced_while_it_is_read_is_read_again(tmp_path):
    small().save(tmp_path)
    later = [small(STAFF.replace("flew", "sailed"))]

    def read():
        text = Path(tmp_path, "mined.rules").read_text("utf-8")
        if later:
            later.pop().save(tmp_path)
        return text

    assert "sail" in store.read_whole(tmp_path, read)


def save_another(book):
    small(STAFF.replace("flew", "sailed") + " <pers>Zed</pers> left.").save(book)
    assert "sail" in (book / "mined.rules").read_text("utf-8")


@pytest.fixture
def linked_book(tmp_path):
    small().save(book := tmp_path / "book")
    (book / "mined.rules").symlink_to((book / "mined.rules").rename(tmp_path / "kept.rules"))
    return book


def test_mining_again_keeps_symbolic_links_and_hard_links_of_unchanged_files(linked_book, tmp_path):
    (tmp_path / "twin").hardlink_to(linked_book / "verdicts.tsv")
    save_another(linked_book)
    assert (linked_book / "mined.rules").samefile(tmp_path / "kept.rules")
    assert (linked_book / "verdicts.tsv").samefile(tmp_path / "twin")
    assert {path.name for path in tmp_path.iterdir()} == {"book", "kept.rules", "twin"}


@pytest.mark.parametrize("is_hard", [True, False])
def test_a_book_is_not_changed_through_a_copy_made_of_links(linked_book, tmp_path, is_hard):
    before, twin = contents(linked_book), tmp_path / "twin"
    if is_hard:
        subprocess.run(["cp", "-al", linked_book, twin], check=True)
    else:
        (tmp_path / "kept.rules").replace(linked_book / "mined.rules")
        verdicts = shutil.ignore_patterns("verdicts.tsv", store.LOCK)
        shutil.copytree(linked_book, twin, copy_function=os.symlink, ignore=verdicts)
    save_another(twin)
    patternner.Review(twin).add("<loc> _ +1")
    assert contents(linked_book) == before
