"""Read a rule book from its folder, with its hand edits and verdicts in force."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from patternner.errors import InputError
from patternner.files import read_text
from patternner.formats.facts import read_facts
from patternner.model.book import MINED, NAMES, RULE_FILES, Book
from patternner.model.edits import hand_edits, merged, standing, unsealed
from patternner.model.manifest import (
    AS_MINED,
    CLASSES,
    FACTS,
    SHIPPED_COPY,
    Manifest,
    digest,
    libraries,
)
from patternner.model.verdicts import PIN, Verdicts, in_force, read_verdicts
from patternner.resources import GRAMMARS
from patternner.rules.compile import compile_rules
from patternner.rules.grammar_files import read_grammar
from patternner.rules.lint import likely_slips, unknown_names
from patternner.rules.parse import parse_rules
from patternner.text.classes import ClassTable
from patternner.text.pack import LISTS
from patternner.text.wordlists import pack_lists, read_lists

# Any of these may be deleted on purpose. Without the others, the rules would mean less.
_DISPENSABLE = {*RULE_FILES, FACTS, f"{AS_MINED}/{NAMES}.z"}


def load_book(folder: Path) -> Book:
    return with_rules(load_without_rules(folder), folder)


def load_without_rules(folder: Path) -> Book:
    """All that rules may refer to: the word lists, classes, grammar and facts."""
    manifest = Manifest.read(folder)
    language, settings, summary, shipped, *_ = manifest
    for name in sorted(manifest.files.keys() - _DISPENSABLE):
        if not (folder / name).exists():
            cause = "this file of the book is missing. Restore it, or mine again."
            raise InputError(cause, folder / name)
    classes, grammar, pack = None, None, manifest.pack(folder)
    if (path := folder / CLASSES).exists():
        classes = ClassTable.parse(read_text(path, None, language), str(path))
    lists = (pack_lists(language) if shipped else {}) | read_lists(folder / LISTS, language)
    if roots := [(GRAMMARS if shipped else folder) / root for root in manifest.grammars]:
        library = GRAMMARS if shipped else folder / SHIPPED_COPY
        grammar = read_grammar(roots, language, lists, library=library)
    facts = read_facts(folder / FACTS, language=language) if (folder / FACTS).exists() else ()
    return Book(language, settings, summary, [], pack, lists, classes, grammar, facts=facts)


def with_rules(book: Book, folder: Path) -> Book:
    manifest, types = Manifest.read(folder), book.grammar.types if book.grammar else []
    present = [name for name in (*RULE_FILES, CLASSES) if (folder / name).exists()]
    edited = {name for name in present if digest(folder / name) != manifest.files.get(name)}
    lines, warnings, by_file = [], list[str](), list[Verdicts]()
    for name in (own for own in present if own != CLASSES):
        path = str(folder / name)
        own = list(parse_rules(text := read_text(path, None, book.language), path))
        if edited:  # as mined, they need no check
            for fault in unknown_names(own, {path: text}, book.lists, book.classes, types):
                raise fault
        if name in edited:
            warnings += likely_slips(own, book.summary.types)
            if (mined := as_mined(folder, name, text)) is not None:
                by_file.append(hand_edits(mined, text, own, name))
        lines += own
    warnings += _doubts(folder, manifest)
    edits = merged(by_file)
    if written := [edit.rule for edit in edits.values() if edit.kind == PIN]:
        compile_rules(written)  # a line that cannot run must not become a verdict
    verdicts = standing(read_verdicts(folder, book.language), edits)
    rules = in_force(lines, verdicts)
    return replace(
        book, rules=rules, warnings=warnings, verdicts=verdicts, edits=edits, lines=lines
    )


def as_mined(folder: Path, name: str, text: str) -> str | None:
    """What a rule file with this text held before it was edited, if that is still known."""
    copy = folder / AS_MINED / f"{name}.z"
    return unsealed(copy.read_bytes(), text) if copy.exists() else None


def _doubts(folder: Path, manifest: Manifest) -> Iterator[str]:
    for path in sorted(folder.glob("[!.]*.rules")):
        if path.name not in RULE_FILES:
            yield f"{path} is not read. Move its lines to {MINED}."
    for name, now in libraries(manifest.language).items():
        if (mined := manifest.libraries.get(name, now)) != now:
            yield (
                f"this book was mined with {name} {mined}, but {now} is installed, so some words "
                f"may be read otherwise. Mine again, or install {name}=={mined}."
            )
