"""Telling a book that has lost a file, or much of one, from a book that somebody edited."""

import re

from patternner.book.contents import RULE_FILES
from patternner.book.folder.book_folder import BookFolder
from patternner.book.folder.manifest import FACTS, MANIFEST, NAME_IDS, quotes_names
from patternner.book.folder.mined_copies import original_of
from patternner.errors import InputError
from patternner.files.reading import is_blank

MANY_LINES = 100
"""Nobody deletes so many lines, and most of a file, to give a verdict on each."""
_CONTENT_LINE = re.compile(r"^[ \t]*[^#\s].*(?<![:\r])\r?$", re.MULTILINE)
"""A rule or an entry: a line that is neither blank, nor a comment, nor a heading."""
_EMPTY = "is empty"


def refuse_damage(folder: BookFolder) -> None:
    """Refuse a book that would run with a part missing."""
    for name in sorted(folder.manifest.files):
        if not (fault := _fault(folder, name)):
            continue
        advice = "Or mine again, into a new folder."
        is_edited = name in folder.editable and folder.has(name)
        if is_edited or name in RULE_FILES or quotes_names(name) or fault == _EMPTY:
            advice = (
                f"If that was meant, delete the line for {name} under [files] in {MANIFEST}: the "
                "book then runs with what is left, and mining again fills the file anew."
            )
        raise InputError(f"this file of the book {fault}. Restore it. {advice}", folder.path / name)


def _fault(folder: BookFolder, name: str) -> str | None:
    if not folder.has(name):
        return None if _may_be_missing(folder, name) else "is missing"
    if name not in folder.changed:
        return None
    if name not in RULE_FILES and is_blank(folder.path / name):
        return _EMPTY
    return _lost_lines(folder, name) if name in folder.editable else None


def _may_be_missing(folder: BookFolder, name: str) -> bool:
    if original := original_of(name):  # a copy as mined is no loss where its file is gone too
        return not folder.has(original)
    return name in (FACTS, NAME_IDS) or (folder.lacks_names and quotes_names(name))


def _lost_lines(folder: BookFolder, name: str) -> str | None:
    text = "" if is_blank(folder.path / name) else folder.read_text(name)
    mined, left = folder.as_mined(name, text), len(_CONTENT_LINE.findall(text))
    lost = len(_CONTENT_LINE.findall(mined or "")) - left
    if name in RULE_FILES and not left and (mined is None or lost > 0):
        return "has no rules left"
    if mined is None or lost <= 0:
        return None
    if mined.startswith(text) and "\n" not in mined[len(text) - 1 : len(text) + 1]:
        return "breaks off in the middle of a line"
    if lost > max(left, MANY_LINES):
        return f"has lost {lost:,} of its {lost + left:,} lines"
    return None
