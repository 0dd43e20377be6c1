"""Hand edits of a word list, read as verdicts by comparing its lines with those as mined.

A new line adds its entry, a deleted line removes it, and a comment is a note.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from patternner.book.verdicts.common import NOTE, join_notes
from patternner.book.verdicts.entries import ADD, REMOVE, EntryVerdict, EntryVerdicts
from patternner.book.verdicts.entry_checker import EntryChecker
from patternner.book.word_lists import NAME_LISTS, ListLine
from patternner.errors import InputError
from patternner.kernels.engine import NOT

NumberedLines = dict[int, str]
"""Lines by their numbers in a file."""


class EditedLines(NamedTuple):
    """The lines that one list has in one file, before and after an edit."""

    path: Path
    mined: list[str]
    edited: NumberedLines


def list_edits(name: str, files: Iterable[EditedLines], checker: EntryChecker) -> EntryVerdicts:
    """The verdicts in the edited files of the list `name`."""
    of_words = checker.is_of_words(name)
    unbarred, deleted, written, notes = (dict[str, EntryVerdict]() for _ in range(4))
    for path, mined, edited in files:
        private = path.name == NAME_LISTS
        before = dict.fromkeys(ListLine.of(line, of_words=of_words) for line in mined)
        after = {ListLine.of(line, of_words=of_words): number for number, line in edited.items()}
        ids = defaultdict[str, list[str]](list)  # a phrase has a line for each thing that it names
        for line in () if of_words else after:
            ids[line.entry].append(line.id)
        for mark, entry, _ in (line for line in before if line.entry and line not in after):
            kind = ADD if mark == NOT or entry in ids else REMOVE
            verdict = EntryVerdict(kind, "", private, "\n".join(ids.get(entry, ())))
            (unbarred if mark == NOT else deleted)[entry] = verdict
        for line in (line for line in after if line.entry and line not in before):
            kind, entry = REMOVE if line.mark == NOT else ADD, checker.spell(name, line.entry)
            if kind == ADD and (cause := checker.fault(name, entry)):
                raise InputError(cause, path, after[line])
            written[entry] = EntryVerdict(kind, "", private, "\n".join(ids.get(entry, ())))
        for typed, note in _notes(mined, edited.values(), deleted, of_words=of_words):
            entry = checker.spell(name, typed)
            earlier = notes[entry].note if entry in notes else ""
            notes[entry] = EntryVerdict(NOTE, join_notes(earlier, note), private)
    # A new line counts for more than a deleted entry, and that for more than a deleted `not:`.
    verdicts = notes | unbarred | deleted | written
    return {
        (name, entry): verdict._replace(note=notes[entry].note) if entry in notes else verdict
        for entry, verdict in verdicts.items()
    }


def _notes(
    mined: Iterable[str], edited: Iterable[str], deleted: Container[str], *, of_words: bool
) -> Iterator[tuple[str, str]]:
    """Each new comment with its entry, which is the next or else the last. A `deleted` entry that
    was commented out is no note, but a further comment on its line is one."""
    mined_comments = {line.strip() for line in mined if line.startswith("#")}
    entry, waiting = "", list[str]()
    for line in map(str.strip, edited):
        if not line or line in mined_comments:
            continue
        if line.startswith("#"):
            comment = line.lstrip("# \t")
            line, _, reason = comment.partition(" #")
            if ListLine.of(line, of_words=of_words).entry not in deleted:
                waiting.append(comment)
                continue
            waiting.append(reason.strip())
        entry = ListLine.of(line, of_words=of_words).entry
        yield from ((entry, note) for note in waiting if note)
        waiting = []
    yield from ((entry, note) for note in waiting if note)
