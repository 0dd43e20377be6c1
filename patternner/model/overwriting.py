"""A new book replaces only a book for the same job, and loses nothing that a person did to it."""

from collections.abc import Iterable
from pathlib import Path

from patternner.errors import PatternnerError
from patternner.files import read_text, reading
from patternner.model.book import RULE_FILES, Book
from patternner.model.edits import has_stray_comment
from patternner.model.loading import as_mined, load_book
from patternner.model.manifest import MANIFEST, Manifest, digests
from patternner.model.verdicts import PIN, Verdict, read_verdicts


def replaceable_book(folder: Path, language: str, types: Iterable[str]) -> Book | None:
    """The book in a folder, if it has been reviewed. Refuses a folder that saving would."""
    is_edited = _check_replaceable(folder, language, types)
    return load_book(folder) if is_edited or read_verdicts(folder, language) else None


def refuse_losses(book: Book, folder: Path) -> None:
    is_edited = _check_replaceable(folder, book.language, book.summary.types)
    earlier = load_book(folder).verdicts if is_edited else read_verdicts(folder, book.language)
    for key, verdict in earlier.items():
        if key not in book.verdicts or _decision(verdict) != _decision(book.verdicts[key]):
            raise PatternnerError(
                f"the book in {folder} has verdicts or hand edits that this one lacks. "
                "Mine with earlier=load(folder), or save to another folder."
            )


def _check_replaceable(folder: Path, language: str, types: Iterable[str]) -> bool:
    """Refuse a folder that holds anything but a book for the same job, or changes that cannot be
    kept as verdicts. Returns whether its rule files were edited by hand."""
    with reading(folder):
        if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
            return False
        if not (folder / MANIFEST).is_file():
            raise PatternnerError("this exists and is not a rule book. Give --out a new folder.")
        manifest = Manifest.read(folder)
        earlier = manifest.summary.types
        changed = {name for name, _ in digests(folder).items() ^ manifest.files.items()}
        edited = {name for name in changed if name in RULE_FILES and (folder / name).exists()}
        edited = {name for name in edited if _can_be_kept(folder, name, language)}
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
    return mined is not None and not has_stray_comment(mined, text)


def _decision(verdict: Verdict) -> tuple[object, ...]:
    return verdict.kind, verdict.note, verdict.kind == PIN and verdict.rule.weight
