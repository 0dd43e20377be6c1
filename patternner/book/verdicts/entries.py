"""Verdicts on the entries of word lists. Such a verdict outlives its list."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from patternner.book.cells import escape_formula
from patternner.book.folder.manifest import ENTRY_VERDICT_FILE
from patternner.book.verdicts.common import NOTE, VerdictFiles
from patternner.book.word_lists import PRIVATE, ListLine, list_text, sides
from patternner.errors import InputError
from patternner.kernels.engine import ALSO, NOT
from patternner.text.learned_lists import knows_words, unit_of
from patternner.text.spelling import normal

ADD, REMOVE = "add", "remove"


class EntryVerdict(NamedTuple):
    """What a reviewer decided about one entry of one list."""

    kind: str
    """`add`, `remove`, or `note` for no decision."""
    note: str = ""
    private: bool = False
    """Whether the entry may be a name."""
    ids: str = ""
    """What follows the tab on each of an added entry's lines, one to a line."""
    over: str = ""
    """The `state` of the hand edit that this verdict came after, and so overrules."""

    @property
    def decision(self) -> tuple[str, object]:
        return self.kind, self.ids

    @property
    def state(self) -> str:
        """Text that changes when the entry is edited again."""
        return " ".join([self.kind, *self.ids.split()])


EntryKey = tuple[str, str]
"""A list's name and an entry."""
EntryVerdicts = Mapping[EntryKey, EntryVerdict]


def lists_in_force(texts: Mapping[str, str], verdicts: EntryVerdicts) -> dict[str, str]:
    """Word lists as the verdicts leave them. Applying them twice changes nothing more."""
    by_list = defaultdict[str, dict[str, EntryVerdict]](dict)
    for (name, entry), verdict in verdicts.items():
        if verdict.kind != NOTE:
            by_list[name][entry] = verdict
    return {
        name: _list_in_force(text, by_list[name]) if name in by_list else text
        for name, text in texts.items()
    }


def _list_in_force(text: str, verdicts: Mapping[str, EntryVerdict]) -> str:
    """Drop the lines of the entries that have verdicts, and write new ones for them at the end.

    Some lists also define which words the book knows, and that decides how all the other lists
    look a word up. A verdict changes one list only, so there a removed word keeps its line and
    gets a `not:`, and a word that was unknown is added with `also:`.
    """
    of_words, defines_known_words = bool(unit_of(text)), knows_words(text)
    public, private, listed = list[str](), list[str](), set[str]()
    for kept, lines in zip((public, private), sides(text), strict=True):
        for line in lines:
            if line.isalpha() and normal(line) not in verdicts:  # most lines, and quick to tell
                kept.append(line)
                continue
            mark, entry, _ = ListLine.of(line, of_words=of_words)
            verdict = verdicts.get(entry)
            if verdict and not mark:
                listed.add(entry)
            if not verdict or (defines_known_words and not mark and verdict.kind == REMOVE):
                kept.append(line)
    for entry, verdict in verdicts.items():
        kept = private if verdict.private else public
        if verdict.kind == ADD:
            mark = ALSO if defines_known_words and entry not in listed else ""
            kept += (f"{mark}{entry}\t{ref}".rstrip() for ref in verdict.ids.split("\n"))
        elif of_words:  # or its ending might bring it back
            kept.append(NOT + entry)
    if private or PRIVATE in text:
        return list_text([], public, private)
    return "\n".join([*public, ""])


def _parse_row(cells: list[str], path: Path, line: int) -> tuple[EntryKey, EntryVerdict]:
    name, entry, kind, note, ids, over = cells
    if (kind := kind.lower()) not in (ADD, REMOVE, NOTE) or not (entry or kind == NOTE):
        cause = "expected, between tabs: a list, an entry, and add, remove or note."
        raise InputError(cause, path, line)
    key = name.removeprefix("@"), normal(" ".join(entry.split()))
    return key, EntryVerdict(kind, note, ids=ids, over=over)


def _format_row(key: EntryKey, verdict: EntryVerdict) -> Iterable[str]:
    kind, note, _, ids, over = verdict
    return map(escape_formula, (*key, kind, note.replace("\r", ""), ids, over))


ENTRY_VERDICTS = VerdictFiles(
    ENTRY_VERDICT_FILE,
    f"names.{ENTRY_VERDICT_FILE}",
    ("list", "entry", "verdict", "note", "ids", "over"),
    _parse_row,
    _format_row,
)
