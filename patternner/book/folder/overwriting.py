"""A new book replaces only a book for the same job, and loses nothing that a person did to it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from patternner.book.contents import RULE_FILES, Book
from patternner.book.folder.damage import is_blank, refuse_damage
from patternner.book.folder.loading import load_book
from patternner.book.folder.manifest import MANIFEST, Manifest
from patternner.book.folder.transaction import COMMITTED, DRAFT, finish_saving
from patternner.book.verdicts.entries import (
    ENTRY_VERDICTS,
    NAME_ENTRY_VERDICTS,
    read_entry_verdicts,
)
from patternner.book.verdicts.migration import taken_over
from patternner.book.verdicts.rule_edits import as_mined, has_stray_comment
from patternner.book.verdicts.rules import NAME_VERDICTS, VERDICTS, read_verdicts
from patternner.errors import PatternnerError
from patternner.files.reading import read_text, reading


def holds_book(folder: Path) -> bool:
    """Refuses a folder that is for something else. Hidden files, such as Git's, do not count."""
    with reading(folder):
        if (folder / MANIFEST).is_file() or (folder / COMMITTED).is_dir():
            return True
        if folder.exists() and (
            not folder.is_dir() or any(path.name != DRAFT for path in folder.glob("[!.]*"))
        ):
            raise PatternnerError("this exists and is not a rule book. Give --out a new folder.")
    return False


def replaceable_book(folder: Path, language: str, types: Iterable[str]) -> Book | None:
    """The book in a folder, without its rules. Refuses a folder that saving would."""
    if not holds_book(folder):
        return None
    finish_saving(folder)
    manifest = Manifest.read(folder)
    is_edited = _check_replaceable(folder, manifest, language, types)
    if is_edited or read_verdicts(folder, language) or read_entry_verdicts(folder, language):
        return replace(load_book(folder), rules=[], lines=[])
    settings = manifest.settings_in(folder)
    return Book(
        language, settings, manifest.summary, [], manifest.pack(folder), folder=folder.resolve()
    )


def as_successor(book: Book, earlier: Book, folder: Path) -> Book:
    """The book as it is to replace the `earlier` one, which the folder holds now."""
    if book.settings.names and not earlier.settings.names:
        raise PatternnerError(
            f"the book in {folder} is one without names, and this one would put them back. "
            "Mine with names=False, or save to another folder."
        )
    if book.folder == folder.resolve():  # so the review went on while this book was mined
        return taken_over(earlier, book)
    if not _decisions(earlier) <= _decisions(book):
        raise PatternnerError(
            f"the book in {folder} has verdicts or hand edits that this one lacks. "
            "Mine with earlier=load(folder), or save to another folder."
        )
    return book


def _decisions(book: Book) -> set[tuple[object, object, str]]:
    return {
        *((key, verdict.decision, verdict.note) for key, verdict in book.verdicts.items()),
        *((key, verdict.state, verdict.note) for key, verdict in book.entry_verdicts.items()),
    }


def replaced_files(folder: Path) -> set[str]:
    """Those that mining wrote, and those whose contents are kept as verdicts."""
    manifest = Manifest.read(folder)
    names = {*manifest.files, *manifest.editable, MANIFEST}
    names |= {VERDICTS, NAME_VERDICTS, ENTRY_VERDICTS, NAME_ENTRY_VERDICTS}
    return {name for name in names if (folder / name).is_file()}


def refuse_taking_places(folder: Path, files: Mapping[str, bytes], replaced: set[str]) -> None:
    """No file of the new book may take the place of somebody else's."""
    for name in sorted(files.keys() - replaced):
        path = folder / name
        if path.exists() and not is_blank(path) and path.read_bytes() != files[name]:
            raise PatternnerError(
                f"the book needs the place of {path}, which patternner did not write. "
                "Move that file, or give --out another folder."
            )


def _check_replaceable(
    folder: Path, manifest: Manifest, language: str, types: Iterable[str]
) -> bool:
    """Refuse a book for another job, or with changes that cannot be kept as verdicts. Returns
    whether its rules or lists were edited by hand."""
    earlier, changed = manifest.summary.types, manifest.changed(folder)
    with reading(folder):
        refuse_damage(folder, manifest, changed)
        edited = {
            name for name in changed & manifest.editable if _can_be_kept(folder, name, language)
        }
        if manifest.language != language:
            cause = f"is for the language {manifest.language}, not {language}"
        elif earlier.isdisjoint(types):
            cause = f"has none of this corpus's types, but {', '.join(sorted(earlier))}"
        elif changed - edited:
            cause = f"has changes that mining would lose, in {', '.join(sorted(changed - edited))}"
        else:
            return bool(edited)
        raise PatternnerError(f"the rule book here {cause}. Give --out another folder.")


def _can_be_kept(folder: Path, name: str, language: str) -> bool:
    text = read_text(folder / name, None, language)
    mined = as_mined(folder, name, text)
    if mined is None:
        return not text.strip()
    return name not in RULE_FILES or not has_stray_comment(mined, text)
