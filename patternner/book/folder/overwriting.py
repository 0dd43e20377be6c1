"""The checks before a new book replaces the one in a folder.

It replaces only a book for the same job, and must lose nothing that a person did to that.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from patternner.book.contents import RULE_FILES, Book
from patternner.book.folder.book_folder import BookFolder
from patternner.book.folder.damage import refuse_damage
from patternner.book.folder.loading import load_book
from patternner.book.folder.manifest import MANIFEST, NAME_VERDICTS
from patternner.book.folder.transaction import COMMITTED, DRAFT, finish_saving
from patternner.book.verdicts.entries import ENTRY_VERDICTS
from patternner.book.verdicts.examples import EXAMPLES
from patternner.book.verdicts.migration import add_late_verdicts, with_name_verdicts
from patternner.book.verdicts.rule_edits import has_stray_comment
from patternner.book.verdicts.rules import RULE_VERDICTS
from patternner.errors import PatternnerError
from patternner.files.reading import is_blank, reading

_TABLES = RULE_VERDICTS, ENTRY_VERDICTS, EXAMPLES


def holds_book(path: Path) -> bool:
    """Refuses a folder that is for something else. Hidden files, such as Git's, do not count."""
    with reading(path):
        if (path / MANIFEST).is_file() or (path / COMMITTED).is_dir():
            return True
        has_files = any(file.name != DRAFT for file in path.glob("[!.]*"))
        if has_files or (path.exists() and not path.is_dir()):
            raise PatternnerError("this exists and is not a rule book. Give --out a new folder.")
    return False


def replaceable_book(path: Path, language: str, types: Iterable[str] | None) -> Book | None:
    """The book in a folder, without its rules. Refuses one that a book for this language and
    these types, if any are given, may not replace."""
    if not holds_book(path):
        return None
    finish_saving(path)
    folder = BookFolder(path)
    with reading(path):
        refuse_damage(folder)
        if cause := _obstacle(folder, language, types):
            raise PatternnerError(f"the rule book here {cause}. Give --out another folder.")
    is_edited = folder.changed or folder.has(NAME_VERDICTS)
    if is_edited or any(tables.read(path, language) for tables in _TABLES):
        return replace(load_book(path), rules=[], lines=[])
    # Nobody has reviewed it, so nothing more of it need be read.
    summary = folder.manifest.summary
    return Book(language, folder.settings, summary, [], folder.pack, folder=path.resolve())


def as_successor(book: Book, earlier: Book, path: Path) -> Book:
    """The book as it is to replace the `earlier` one, which the folder holds now."""
    if book.settings.names and not earlier.settings.names:
        raise PatternnerError(
            f"the book in {path} is one without names, and this one would put them back. "
            "Mine with names=False, or save to another folder."
        )
    if book.folder == path.resolve():  # the review may have gone on while this book was mined
        return add_late_verdicts(earlier, with_name_verdicts(earlier, book))
    if not _decisions(earlier) <= _decisions(book):
        raise PatternnerError(
            f"the book in {path} has verdicts or hand edits that this one lacks. "
            "Mine with earlier=load(folder), or save to another folder."
        )
    return book


def replaced_files(folder: BookFolder) -> set[str]:
    """The files that mining wrote, and those whose contents are kept as verdicts."""
    names = {*folder.manifest.files, *folder.editable, MANIFEST, NAME_VERDICTS}
    for tables in _TABLES:
        names |= {tables.public, tables.private}
    return {name for name in names if (folder.path / name).is_file()}


def refuse_taking_places(path: Path, files: Mapping[str, bytes], replaced: set[str]) -> None:
    """No file of the new book may take the place of somebody else's."""
    for name in sorted(files.keys() - replaced):
        file = path / name
        if file.exists() and not is_blank(file) and file.read_bytes() != files[name]:
            raise PatternnerError(
                f"the book needs the place of {file}, which patternner did not write. "
                "Move that file, or give --out another folder."
            )


def _decisions(book: Book) -> set[tuple[object, object, str]]:
    return {
        *((key, verdict.decision, verdict.note) for key, verdict in book.verdicts.items()),
        *((key, verdict.state, verdict.note) for key, verdict in book.entry_verdicts.items()),
        *((NAME_VERDICTS, row, "") for row in book.name_tables.get(NAME_VERDICTS, "").splitlines()),
        *((text, kept.passage.entities, kept.note) for text, kept in book.examples.items()),
    }


def _obstacle(folder: BookFolder, language: str, types: Iterable[str] | None) -> str | None:
    if folder.language != language:
        return f"is for the language {folder.language}, not {language}"
    if types is not None and (earlier := folder.manifest.summary.types).isdisjoint(types):
        return f"has none of this corpus's types, but {', '.join(sorted(earlier))}"
    if lost := [name for name in sorted(folder.changed) if not _becomes_verdicts(folder, name)]:
        return f"has changes that mining would lose, in {', '.join(lost)}"
    return None


def _becomes_verdicts(folder: BookFolder, name: str) -> bool:
    """Whether all that was changed in a file can be kept as verdicts."""
    if name not in folder.editable:
        return False
    text = folder.read_text(name)
    if (mined := folder.as_mined(name, text)) is None:
        return not text.strip()
    return name not in RULE_FILES or not has_stray_comment(mined, text)
