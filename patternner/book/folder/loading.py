"""Read a rule book from its folder, with its hand edits and verdicts in force."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from patternner.book.contents import MINED, RULE_FILES, Book
from patternner.book.folder.damage import refuse_damage
from patternner.book.folder.manifest import (
    CLASSES,
    FACTS,
    MANIFEST,
    SHIPPED_COPY,
    Manifest,
    libraries,
)
from patternner.book.folder.transaction import read_whole
from patternner.book.lookup import new_types, rule_warnings
from patternner.book.verdicts.list_edits import read_reviewed_lists
from patternner.book.verdicts.rule_edits import as_mined, hand_edits, merged, standing
from patternner.book.verdicts.rules import PIN, REJECT, Verdicts, in_force, read_verdicts
from patternner.files.reading import read_text
from patternner.files.resources import GRAMMARS
from patternner.formats.tables.facts import read_facts
from patternner.rules.compile import compile_rules
from patternner.rules.grammar_files import read_grammar
from patternner.rules.lint import unknown_names
from patternner.rules.parse import parse_rules
from patternner.rules.spell import rule_id
from patternner.text.classes import ClassTable


def load_book(folder: Path) -> Book:
    return read_whole(folder, lambda: with_rules(load_without_rules(folder), folder))


def load_without_rules(folder: Path) -> Book:
    """All that rules may refer to: the word lists, classes, grammar and facts."""
    manifest = Manifest.read(folder)
    language, _, summary, shipped, *_ = manifest
    refuse_damage(folder, manifest, changed := manifest.changed(folder))
    classes, grammar, pack = None, None, manifest.pack(folder)
    if (path := folder / CLASSES).exists():
        classes = ClassTable.parse(read_text(path, None, language), str(path))
    lists, verdicts, edits = read_reviewed_lists(folder, manifest, changed)
    if roots := [(GRAMMARS if shipped else folder) / root for root in manifest.grammars]:
        library = GRAMMARS if shipped else folder / SHIPPED_COPY
        grammar = read_grammar(roots, language, lists, library=library)
    facts = read_facts(folder / FACTS, language=language) if (folder / FACTS).exists() else ()
    book = Book(language, manifest.settings_in(folder), summary, [], pack, lists, classes, grammar)
    book = replace(book, entry_verdicts=verdicts, entry_edits=edits, is_grouped=manifest.format > 1)
    return replace(book, facts=facts, folder=folder.resolve())


def with_rules(book: Book, folder: Path) -> Book:
    manifest, types = Manifest.read(folder), book.grammar.types if book.grammar else []
    edited = manifest.changed(folder)
    lines, warnings, by_file = [], list[str](), list[Verdicts]()
    for name in (name for name in RULE_FILES if (folder / name).exists()):
        path = str(folder / name)
        own = list(parse_rules(text := read_text(path, None, book.language), path))
        if edited:  # as mined, they need no check
            for fault in unknown_names(own, {path: text}, book.lists, book.classes, types):
                raise fault
        if name in edited and (mined := as_mined(folder, name, text)) is not None:
            made = hand_edits(mined, text, own, name)
            warnings += _about_new_lines(made, mined, book)
            if name not in manifest.files:  # its loss of lines was accepted, as no verdict
                made = {key: edit for key, edit in made.items() if edit.kind != REJECT}
            by_file.append(made)
        elif name in edited:  # and nothing tells which lines are new
            warnings += (f"{path}:{rule.line}: {said}" for rule, said in new_types(own, book))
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


def _about_new_lines(edits: Verdicts, mined: str, book: Book) -> Iterator[str]:
    known = set(map(rule_id, parse_rules(mined, "")))
    for key, (kind, rule, *_) in edits.items():
        if kind == PIN and key not in known:
            yield from (f"{rule.file}:{rule.line}: {said}" for said in rule_warnings(rule, book))


def _doubts(folder: Path, manifest: Manifest) -> Iterator[str]:
    if manifest.settings.names and manifest.is_shared(folder):
        yield (
            f"{folder} lacks its files names.*, so it finds less than it did. Restore them or, if "
            f"it was shared without them, set names = false in its {MANIFEST}."
        )
    elif manifest.settings.names and FACTS in manifest.files and not (folder / FACTS).exists():
        yield (
            f"{folder / FACTS} is missing, so paths find less than they did. Restore it, or delete "
            f"its line under [files] in {MANIFEST}."
        )
    for path in sorted(folder.glob("[!.]*.rules")):
        if path.name not in RULE_FILES:
            yield f"{path} is not read. Move its lines to {MINED}."
    for name, now in libraries(manifest.language).items():
        if (mined := manifest.libraries.get(name, now)) != now:
            yield (
                f"this book was mined with {name} {mined}, but {now} is installed, so some words "
                f"may be read otherwise. Mine again, or install {name}=={mined}."
            )
