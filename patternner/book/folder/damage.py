"""Telling a book that has lost a file, or much of one, from a book that somebody edited."""

import re
from collections.abc import Container
from pathlib import Path

from patternner.book.contents import RULE_FILES
from patternner.book.folder.manifest import FACTS, MANIFEST, Manifest, original_of, quotes_names
from patternner.book.verdicts.rule_edits import as_mined
from patternner.errors import InputError
from patternner.files.reading import read_text, reading

MANY_LINES = 100
"""Nobody deletes so many lines, and most of a file, to give a verdict on each."""
_RULE_LINE = re.compile(r"^[ \t]*[^#\s].*(?<![:\r])\r?$", re.MULTILINE)


def refuse_damage(folder: Path, manifest: Manifest, changed: Container[str]) -> None:
    """Refuse a book that would run with a part missing. One that was shared has no names.* at all.
    `changed` are the files that differ from the manifest."""
    is_shared, editable = manifest.is_shared(folder), manifest.editable
    for name in sorted(manifest.files):
        path, fault = folder / name, None
        if not path.exists():
            # A copy as mined is no loss where its file is gone too.
            original = original_of(name)
            is_idle = original != name and not (folder / original).exists()
            is_optional = name == FACTS or (is_shared and quotes_names(name))
            fault = None if is_idle or is_optional else "is missing"
        elif name in changed and name in RULE_FILES:
            fault = _lost_lines(folder, name, manifest.language)
        elif name in changed and is_blank(path):
            fault = "is empty"
        elif name in changed and name in editable:
            fault = _lost_lines(folder, name, manifest.language)
        if fault:
            otherwise = (
                f"If that was meant, delete the line for {name} under [files] in {MANIFEST}: the "
                "book then runs with what is left, and mining again fills the file anew."
                if (name in editable and path.exists())
                or name in RULE_FILES
                or quotes_names(name)
                or fault == "is empty"
                else "Or mine again, into a new folder."
            )
            raise InputError(f"this file of the book {fault}. Restore it. {otherwise}", path)


def is_blank(path: Path) -> bool:
    """A crash can leave a file that is all zeros."""
    with reading(path):
        return not path.read_bytes().strip(b" \t\r\n\0\xef\xbb\xbf\xfe\xff")


def _lost_lines(folder: Path, name: str, language: str) -> str | None:
    text = "" if is_blank(folder / name) else read_text(folder / name, None, language)
    mined, left = as_mined(folder, name, text), len(_RULE_LINE.findall(text))
    needs_rules = name in RULE_FILES
    if mined is None:
        return "has no rules left" if needs_rules and not left else None
    lost = len(_RULE_LINE.findall(mined)) - left
    if lost > 0 and needs_rules and not left:
        return "has no rules left"
    if lost > 0 and mined.startswith(text) and "\n" not in mined[len(text) - 1 : len(text) + 1]:
        return "breaks off in the middle of a line"
    return (
        f"has lost {lost:,} of its {lost + left:,} lines" if lost > max(left, MANY_LINES) else None
    )
