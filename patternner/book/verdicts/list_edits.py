"""Read a book's word lists, with hand edits as verdicts: a new line adds its entry, a deleted one
removes it, and a comment is kept as a note."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from patternner.book.folder.list_files import Lines, list_file, private_lines, with_private_lines
from patternner.book.folder.manifest import Manifest
from patternner.book.verdicts.common import NOTE, joined_notes
from patternner.book.verdicts.entries import (
    ADD,
    REMOVE,
    EntryVerdict,
    EntryVerdicts,
    lists_in_force,
    read_entry_verdicts,
)
from patternner.book.verdicts.rule_edits import as_mined, standing
from patternner.book.word_lists import NAME_LISTS, EntryChecker, ListLine
from patternner.errors import InputError
from patternner.files.reading import read_text
from patternner.text.learned_lists import NOT, unit_of
from patternner.text.pack import LISTS
from patternner.text.wordlists import pack_lists, read_lists


class ReviewedLists(NamedTuple):
    texts: dict[str, str]
    """As the verdicts leave them."""
    verdicts: EntryVerdicts
    edits: EntryVerdicts


class _Change(NamedTuple):
    """To the lines that one list has in one file."""

    path: Path
    mined: list[str]
    edited: Lines


def read_reviewed_lists(folder: Path, manifest: Manifest, changed: Container[str]) -> ReviewedLists:
    """`changed` are the files that differ from the manifest. One whose copy as mined is lost holds
    as it stands, and gives no verdicts."""
    language, path = manifest.language, folder / NAME_LISTS
    public = pack_lists(language) if manifest.shipped else {}
    public |= read_lists(folder / LISTS, language)
    changes = defaultdict[str, list[_Change]](list)
    for name, text in public.items():
        if (file := list_file(name)) in changed and (mined := as_mined(folder, file, text)):
            edited = dict(enumerate(text.splitlines(), 1))
            before = _counted(mined.splitlines(), edited, is_whole=file in manifest.files)
            changes[name].append(_Change(folder / file, before, edited))
            public[name] = "\n".join([*before, ""])
    text = read_text(path, None, language) if path.exists() else ""
    rows = private_lines(text, path, public)
    private = {name: list(rows[name].values()) for name in public}
    if NAME_LISTS in changed and (mined := as_mined(folder, NAME_LISTS, text)) is not None:
        originals = private_lines(mined, path, {*public, *_lists_named(mined)})
        for name in public:
            if (before := list(originals[name].values())) != private[name]:
                private[name] = _counted(before, rows[name], is_whole=NAME_LISTS in manifest.files)
                changes[name].append(_Change(path, private[name], rows[name]))
    texts = {
        name: with_private_lines(text, [line for line in private[name] if line[:1] != "#"])
        for name, text in public.items()
    }
    edits: dict[tuple[str, str], EntryVerdict] = {}
    if changes:
        checker = EntryChecker(texts, language, manifest.pack(folder), manifest.settings)
        for name, each in changes.items():
            edits |= _hand_edits(name, each, checker, of_words=bool(unit_of(texts[name])))
    verdicts = standing_entries(read_entry_verdicts(folder, language), edits)
    return ReviewedLists(lists_in_force(texts, verdicts), verdicts, edits)


def standing_entries(stored: EntryVerdicts, edits: EntryVerdicts) -> EntryVerdicts:
    """The later holds, and an entry stays in the file where it was typed."""
    verdicts = standing(stored, edits)
    for key, edit in edits.items():
        if edit.kind == verdicts[key].kind == ADD:
            verdicts[key] = verdicts[key]._replace(private=edit.private)
    return verdicts


def _lists_named(rows: str) -> Iterator[str]:
    return (row.partition("\t")[0] for row in rows.splitlines() if "\t" in row)


def _counted(mined: list[str], edited: Lines, *, is_whole: bool) -> list[str]:
    """The lines to compare with. Unless the file is meant to be whole, its loss is no verdict."""
    left = set(edited.values())
    return [line for line in mined if is_whole or line in left or line[:1] == "#"]


def _hand_edits(
    name: str, changes: Iterable[_Change], checker: EntryChecker, *, of_words: bool
) -> EntryVerdicts:
    """A new line counts for more than a deleted entry, and that for more than a deleted `not:`."""
    unbarred, deleted, written, notes = (dict[str, EntryVerdict]() for _ in range(4))
    for path, mined, edited in changes:
        private = path.name == NAME_LISTS
        before = dict.fromkeys(ListLine.of(line, of_words=of_words) for line in mined)
        after = {ListLine.of(line, of_words=of_words): number for number, line in edited.items()}
        ids = defaultdict[str, list[str]](list)
        for line in () if of_words else after:
            ids[line.entry].append(line.id)
        for mark, entry, _ in (line for line in before if line.entry and line not in after):
            kind = ADD if mark == NOT or entry in ids else REMOVE
            verdict = EntryVerdict(kind, "", private, "\n".join(ids.get(entry, ())))
            (unbarred if mark == NOT else deleted)[entry] = verdict
        for line in (line for line in after if line.entry and line not in before):
            kind, entry = REMOVE if line.mark == NOT else ADD, checker.spelled(name, line.entry)
            if kind == ADD and (cause := checker.fault(name, entry)):
                raise InputError(cause, path, after[line])
            written[entry] = EntryVerdict(kind, "", private, "\n".join(ids.get(entry, ())))
        for entry, note in _notes(mined, edited.values(), deleted, of_words=of_words):
            key = checker.spelled(name, entry)
            earlier = notes.get(key, EntryVerdict(NOTE))
            notes[key] = EntryVerdict(NOTE, joined_notes(earlier.note, note), private)
    verdicts = notes | unbarred | deleted | written
    return {
        (name, entry): verdict._replace(note=notes[entry].note) if entry in notes else verdict
        for entry, verdict in verdicts.items()
    }


def _notes(
    mined: Iterable[str],
    edited: Iterable[str],
    deleted: Mapping[str, EntryVerdict],
    *,
    of_words: bool,
) -> Iterator[tuple[str, str]]:
    """Each new comment, with the next entry or else the last. Some just hide a `deleted` line."""
    known, entry, waiting = {line.strip() for line in mined if line[:1] == "#"}, "", list[str]()
    for line in (line.strip() for line in edited if line.strip() not in known):
        if line[:1] == "#":
            comment = line.lstrip("# \t")
            line, _, reason = comment.partition(" #")
            hides = ListLine.of(line, of_words=of_words).entry in deleted
            line = line * hides
            waiting.append(reason.strip() if hides else comment)
        if line:
            entry = ListLine.of(line, of_words=of_words).entry
            yield from ((entry, note) for note in waiting if note)
            waiting = []
    yield from ((entry, note) for note in waiting if note)
