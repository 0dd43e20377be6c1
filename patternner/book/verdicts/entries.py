"""What a reviewer decided about entries of word lists. Such a verdict outlives its list."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from patternner.book.verdicts.common import NOTE
from patternner.book.verdicts.rules import guarded, read_rows, table_text
from patternner.book.word_lists import PRIVATE, ListLine, list_text, sides
from patternner.errors import InputError
from patternner.text.learned_lists import ALSO, NOT, knows_words, unit_of
from patternner.text.spelling import normal

ADD, REMOVE = "add", "remove"
ENTRY_VERDICTS, NAME_ENTRY_VERDICTS = "list-verdicts.tsv", "names.list-verdicts.tsv"
_HEADER = ("list", "entry", "verdict", "note", "ids", "over")


class EntryVerdict(NamedTuple):
    kind: str
    """`add`, `remove`, or `note` for no decision."""
    note: str = ""
    private: bool = False
    """Whether the entry may be a name."""
    ids: str = ""
    """What follows the tab on each of an added entry's lines, one to a line."""
    over: str = ""
    """The hand edit of the entry that this verdict came after, and so overrules."""

    @property
    def state(self) -> str:
        return " ".join([self.kind, *self.ids.split()])


EntryVerdicts = Mapping[tuple[str, str], EntryVerdict]
"""By list and entry."""


def lists_in_force(texts: Mapping[str, str], verdicts: EntryVerdicts) -> dict[str, str]:
    """Word lists as the verdicts leave them. Applying them twice changes nothing more."""
    by_list = defaultdict[str, dict[str, EntryVerdict]](dict)
    for (name, entry), verdict in verdicts.items():
        if verdict.kind != NOTE:
            by_list[name][entry] = verdict
    return {
        name: _in_force(text, by_list[name]) if name in by_list else text
        for name, text in texts.items()
    }


def _in_force(text: str, verdicts: Mapping[str, EntryVerdict]) -> str:
    """A verdict changes one list only. So it leaves a known word known and an unknown one unknown,
    since that decides how all the other lists look it up."""
    of_words, makes_known = bool(unit_of(text)), knows_words(text)
    kept, listed = (list[str](), list[str]()), set[str]()
    for side, lines in zip(kept, sides(text), strict=True):
        for line in lines:
            mark, entry, _ = ListLine.of(line, of_words=of_words)
            verdict = verdicts.get(entry)
            if verdict and not mark:
                listed.add(entry)
            if not verdict or (makes_known and not mark and verdict.kind == REMOVE):
                side.append(line)
    for entry, (kind, _, private, ids, _) in verdicts.items():
        if kind == ADD:
            mark = ALSO * (makes_known and entry not in listed)
            kept[private].extend(f"{mark}{entry}\t{ref}".rstrip() for ref in ids.split("\n"))
        elif of_words:  # or its ending might bring it back
            kept[private].append(NOT + entry)
    return list_text([], *kept) if kept[1] or PRIVATE in text else "\n".join([*kept[0], ""])


def read_entry_verdicts(folder: Path, language: str) -> dict[tuple[str, str], EntryVerdict]:
    verdicts = {}
    for path in (folder / ENTRY_VERDICTS, folder / NAME_ENTRY_VERDICTS):
        for line, (name, entry, kind, note, ids, over) in read_rows(path, _HEADER, language):
            if (kind := kind.lower()) not in (ADD, REMOVE, NOTE) or not (entry or kind == NOTE):
                cause = "expected, between tabs: a list, an entry, and add, remove or note."
                raise InputError(cause, path, line)
            key = name.removeprefix("@"), normal(" ".join(entry.split()))
            verdicts[key] = EntryVerdict(kind, note, path.name == NAME_ENTRY_VERDICTS, ids, over)
    return verdicts


def entry_verdict_files(verdicts: EntryVerdicts) -> dict[str, str]:
    """The text of both files, by name."""
    return {
        file: table_text(
            _HEADER,
            (
                map(guarded, (*key, kind, note.replace("\r", ""), ids, over))
                for key, (kind, note, private, ids, over) in verdicts.items()
                if private == (file == NAME_ENTRY_VERDICTS)
            ),
        )
        for file in (ENTRY_VERDICTS, NAME_ENTRY_VERDICTS)
    }
