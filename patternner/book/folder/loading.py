"""Reading a rule book from its folder, with its hand edits and verdicts in force."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from patternner.book.contents import MINED, NAMES, RULE_FILES, Book
from patternner.book.folder.book_folder import BookFolder
from patternner.book.folder.damage import refuse_damage
from patternner.book.folder.list_files import ReviewedLists, read_reviewed_lists
from patternner.book.folder.manifest import (
    CLASSES,
    FACTS,
    MANIFEST,
    NAME_TABLES,
    SHIPPED_COPY,
    libraries,
)
from patternner.book.folder.transaction import read_whole
from patternner.book.rule_checks import new_types, rule_warnings, unknown_references
from patternner.book.verdicts.common import apply_hand_edits
from patternner.book.verdicts.examples import EXAMPLES
from patternner.book.verdicts.rule_edits import merge_edits, rule_edits
from patternner.book.verdicts.rules import PIN, REJECT, RULE_VERDICTS, Verdicts, rules_in_force
from patternner.files.reading import read_text
from patternner.files.resources import GRAMMARS
from patternner.formats.tables.facts import read_facts
from patternner.rules.compile import compile_rules
from patternner.rules.grammar_files import read_grammar
from patternner.rules.parse import parse_rules
from patternner.rules.rule import Rule
from patternner.rules.spell import rule_id
from patternner.text.classes import ClassTable


def load_book(path: Path) -> Book:
    return read_whole(path, lambda: with_rules(load_without_rules(path), path))


def load_without_rules(path: Path, headers: Mapping[str, str] | None = None) -> Book:
    """A book with all that its rules may refer to: the word lists, classes, grammar and facts. For
    one that is known to be sound, `headers` stand in for the lists, which are slow to read."""
    folder = BookFolder(path)
    if folder.manifest.grammars:  # these are checked against the entries
        headers = None
    if headers is None:
        refuse_damage(folder)
    manifest, language = folder.manifest, folder.language
    classes = grammar = None
    if folder.has(CLASSES):
        classes = ClassTable.parse(folder.read_text(CLASSES), str(path / CLASSES))
    lists = read_reviewed_lists(folder) if headers is None else ReviewedLists({**headers}, {}, {})
    if manifest.grammars:
        home, library = (GRAMMARS, GRAMMARS) if manifest.shipped else (path, path / SHIPPED_COPY)
        roots = [home / root for root in manifest.grammars]
        grammar = read_grammar(roots, language, lists.texts, library=library, pack=folder.pack)
    return Book(
        language,
        folder.settings,
        manifest.summary,
        rules=[],
        pack=folder.pack,
        lists=lists.texts,
        classes=classes,
        grammar=grammar,
        facts=read_facts(path / FACTS, language=language) if folder.has(FACTS) else (),
        folder=path.resolve(),
        entry_verdicts=lists.verdicts,
        entry_edits=lists.edits,
        name_tables=read_name_tables(path, language),
        examples=EXAMPLES.read(path, language),
        is_grouped=manifest.format > 1,
    )


def read_name_tables(path: Path, language: str) -> dict[str, str]:
    files = filter(Path.exists, (path / name for name in NAME_TABLES))
    return {file.name: read_text(file, None, language) for file in files}


def with_rules(book: Book, path: Path) -> Book:
    """A book from `load_without_rules`, with the rules and the verdicts in its folder."""
    folder = BookFolder(path)
    lines, warnings, edits_by_file = list[Rule](), list[str](), list[Verdicts]()
    for name in filter(folder.has, RULE_FILES):
        file, text = str(path / name), folder.read_text(name)
        rules = list(parse_rules(text, file))
        lines += rules
        if folder.changed:  # as mined, the rules need no check
            for fault in unknown_references(rules, {file: text}, book):
                raise fault
        if name in folder.changed:
            file_edits, file_warnings = _read_edits(folder, name, text, rules, book)
            edits_by_file.append(file_edits)
            warnings += (f"{rule.file}:{rule.line}: {warning}" for rule, warning in file_warnings)
    warnings += _folder_warnings(folder)
    edits = merge_edits(edits_by_file)
    if written := [edit.rule for edit in edits.values() if edit.kind == PIN]:
        compile_rules(written)  # a line that cannot run must not become a verdict
    verdicts = apply_hand_edits(RULE_VERDICTS.read(path, book.language), edits)
    rules = rules_in_force(lines, verdicts)
    return replace(
        book, rules=rules, warnings=warnings, verdicts=verdicts, edits=edits, lines=lines
    )


def _read_edits(
    folder: BookFolder, name: str, text: str, rules: Sequence[Rule], book: Book
) -> tuple[Verdicts, list[tuple[Rule, str]]]:
    """The hand edits of a rule file that has changed, and warnings about its new lines."""
    if (mined := folder.as_mined(name, text)) is None:  # so nothing tells which lines are new
        return {}, list(new_types(rules, book))
    edits = rule_edits(mined, text, rules, name, private=name == NAMES)
    if name not in folder.manifest.files:  # its loss of lines was accepted, as no verdict
        edits = {key: edit for key, edit in edits.items() if edit.kind != REJECT}
    known = set(map(rule_id, parse_rules(mined, name)))
    added = (edit.rule for key, edit in edits.items() if edit.kind == PIN and key not in known)
    return edits, [(rule, warning) for rule in added for warning in rule_warnings(rule, book)]


def _folder_warnings(folder: BookFolder) -> Iterator[str]:
    manifest = folder.manifest
    if manifest.settings.names and folder.lacks_names:
        yield (
            f"{folder.path} lacks its files names.*, so it finds less than it did. Restore them "
            f"or, if it was shared without them, set names = false in its {MANIFEST}."
        )
    elif manifest.settings.names and FACTS in manifest.files and not folder.has(FACTS):
        yield (
            f"{folder.path / FACTS} is missing, so paths find less than they did. Restore it, or "
            f"delete its line under [files] in {MANIFEST}."
        )
    for path in sorted(folder.path.glob("[!.]*.rules")):
        if path.name not in RULE_FILES:
            yield f"{path} is not read. Move its lines to {MINED}."
    for name, installed in libraries(folder.language).items():
        if (mined := manifest.libraries.get(name, installed)) != installed:
            yield (
                f"this book was mined with {name} {mined}, but {installed} is installed, so some "
                f"words may be read otherwise. Mine again, or install {name}=={mined}."
            )
