"""Read a grammar from its files, finding all their faults in one pass."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from patternner.errors import GrammarError, InputError, PatternnerError
from patternner.files.reading import read_text, reading
from patternner.files.resources import GRAMMARS
from patternner.formats.source import split_lines
from patternner.rules.conditions import Conditions
from patternner.rules.examples import read_example
from patternner.rules.grammar import Grammar, Pass
from patternner.rules.grammar_warnings import grammar_warnings, unmatchable_entries
from patternner.rules.graph import GraphBuilder
from patternner.rules.lint import contested_lists, unknown_names
from patternner.rules.parse import RuleParser, heading
from patternner.rules.patterns import LITERALS
from patternner.rules.rule import OUTERMOST, Rule, Section
from patternner.rules.scanner import QUOTED, did_you_mean
from patternner.rules.staging import stage
from patternner.text.analysis import Analyser
from patternner.text.classes import ClassTable
from patternner.text.pack import Pack
from patternner.text.vocabulary import Vocabulary
from patternner.text.wordlists import ambiguous_entries, pack_lists, remembered

MAIN = "main.rules"
_MOST_ENTRIES_NAMED = 20
_COMMENT = r"\s*(?:#.*)?$"
_LANGUAGE = re.compile(rf"^\s*language\s+([a-z]{{2,3}}){_COMMENT}", re.MULTILINE)
_INCLUDE = re.compile(r'^\s*include\s+"([^"\n\0]+)"', re.MULTILINE)
_DIRECTIVE = re.compile(
    rf"\s*(?:(?P<language>language\s+[a-z]{{2,3}}){_COMMENT}"
    rf"|include\s+(?P<include>{QUOTED}){_COMMENT}|pass\s(?P<pass>[^:<]+):{_COMMENT}"
    rf"|(?P<after>after\s+the\s+book)\s*:{_COMMENT}"
    rf"|list\s+(?P<file>\w+)\s+from\s+(?P<path>{QUOTED}){_COMMENT}|list\s+(?P<list>\w+)\s*="
    r"|\$(?P<named>\w+)\s*=|(?P<example>(?:no\s+)?match)\s*:\s|(?P<force>must|never)\s)"
)


def grammar_path(name: Path | str, folder: Path = Path(), library: Path = GRAMMARS) -> Path:
    """The file that a name stands for: itself, a folder's main.rules, or a grammar that ships."""
    return _grammar_at(folder / name) or _grammar_at(library / name) or folder / name


def _grammar_at(path: Path) -> Path | None:
    with reading(path):
        path = path / MAIN if path.is_dir() else path
        return path if path.exists() else None


def is_grammar(path: Path) -> bool:
    """A corpus in a folder called `fr` is not the grammar that ships."""
    return (path / MAIN).exists() if path.is_dir() else grammar_path(path).suffix == ".rules"


def declared_language(paths: Iterable[Path | str]) -> str | None:
    """The language of the first `language` line, in the files or in those that they include."""
    waiting, seen = list(map(grammar_path, paths)), set()
    while waiting:
        path = waiting.pop(0)
        if path.resolve() not in seen:
            seen.add(path.resolve())
            text = "\n".join(split_lines(read_text(path)))
            if line := _LANGUAGE.search(text):
                return line[1]
            included = (grammar_path(name, path.parent) for name in _INCLUDE.findall(text))
            waiting += [file for file in included if file.is_file()]
    return None


def read_grammar(
    paths: Iterable[Path | str],
    language: str,
    lists: Mapping[str, str] | None = None,
    classes: ClassTable | None = None,
    library: Path = GRAMMARS,
    book_types: Collection[str] = (),
    pack: Pack | None = None,
) -> Grammar:
    """`lists`, `classes`, `book_types` and `pack` are a book's, for rules to use. The lists default
    to those that ship. An include that is not beside its file is looked for in the `library`."""
    grammar = Grammar(language, [grammar_path(path) for path in paths])
    reader = _GrammarReader(grammar, lists or pack_lists(language), library, pack)
    for root in grammar.roots:
        reader.read_file(root, borrowed=True)
    if book_types:
        stage(grammar, book_types, reader.after_book)
    rules = [*grammar.rules, *grammar.weighted, *grammar.later]
    sources = {str(path): text for path, text in grammar.sources.items()}
    late = (rule for _, in_pass in grammar.after_book for rule in in_pass)
    unknown = [
        *unknown_names(rules, sources, grammar.lists, classes, grammar.types),
        *unknown_names(
            late, sources, grammar.lists, classes, {*grammar.whole().types, *book_types}
        ),
    ]
    if faults := [*reader.faults, *unknown, *contested_lists(grammar, sources, lists or {})]:
        raise GrammarError(faults)
    grammar.warnings += grammar_warnings(grammar, sources, reader.analyser, classes, book_types)
    return grammar


class _GrammarReader(RuleParser):
    """Adds the statements of files to a grammar. A faulty one is noted, and reading goes on."""

    def __init__(
        self, grammar: Grammar, lists: Mapping[str, str], library: Path, pack: Pack | None
    ) -> None:
        super().__init__(phrases=True)
        self._library, self.analyser = library, Analyser(grammar.language, pack)
        self.grammar, self.faults = grammar, list[InputError]()
        grammar.lists.update(lists)
        self.after_book: int | None = None
        """The number of the first pass under `after the book:`."""
        self._defined_lists: set[str] = set()
        self._included: set[Path] = set()

    def read_file(self, path: Path, *, borrowed: bool) -> None:
        """A file that was included before is passed over. Each file starts a new pass."""
        if path.resolve() in self._included:
            return
        self._included.add(path.resolve())
        text = self._source(path, borrowed=borrowed)
        self.grammar.passes.append(Pass(path.stem, []))
        section = OUTERMOST
        for number, statement in _statements(text):
            self.start(statement, str(path), number)
            try:
                if headed := heading(statement):
                    section = headed
                else:
                    self._statement(path, section)
            except InputError as fault:
                self.faults.append(fault)

    def _source(self, path: Path, *, borrowed: bool) -> str:
        """With `borrowed`, a file that lies in the library counts as the library's."""
        place, library = path.resolve(), self._library.resolve()
        if borrowed and place.is_relative_to(library):
            self.grammar.borrowed[path] = place.relative_to(library)
        self.grammar.sources[path] = read_text(path, None, self.grammar.language)
        return self.grammar.sources[path]

    def _statement(self, path: Path, section: Section) -> None:
        found = _DIRECTIVE.match(self.text)
        kind = found.lastgroup if found else None
        self.at = found.end() if found else 0
        if not found or kind == "force":
            self._add_rule(found["force"] if found else "", section)
        elif kind == "language" and found[kind].split()[1] != self.grammar.language:
            self.fail(f"this grammar is not for the language in use, {self.grammar.language}.", 0)
        elif kind == "include":
            name = self._path(found, kind)
            file = self._require_file(path, grammar_path(name, path.parent, self._library))
            borrowed = path in self.grammar.borrowed or not _grammar_at(path.parent / name)
            self.read_file(file, borrowed=borrowed)
            self.grammar.passes.append(Pass(path.stem, []))
        elif kind == "pass":
            self.grammar.passes.append(Pass(found[kind].strip(), []))
        elif kind == "after":
            self.after_book = self.after_book or len(self.grammar.passes)
            self.grammar.passes.append(Pass(path.stem, []))
        elif kind == "path":
            self.grammar.lists.setdefault(found["file"], "")  # so that one fault is told once
            file = self._require_file(path, path.parent / self._path(found, kind))
            text = self._source(file, borrowed=path in self.grammar.borrowed)
            from patternner.formats.register import word_list_text  # few grammars need it

            text = word_list_text(file, text, self.grammar.language)
            self._add_list(found["file"], text, str(file))
        elif kind == "list":
            self._add_list(found[kind], self._entries(found[kind]), None)
        elif kind == "named":
            if found[kind] in self.named:
                self.fail(f"${found[kind]} is already defined. Choose another name.", 0)
            self.define(found[kind])
        elif kind == "example":
            self.grammar.examples.append(read_example(self, wanted=found[kind] == "match"))

    def _path(self, found: re.Match[str], group: str) -> str:
        self.at = found.start(group)
        name = found[group][1:-1].replace("\\", "/")
        if Path(name).is_absolute() or "\0" in name:
            self.fail("give the path from this file's folder, so that a book can carry a copy.")
        return name

    def _require_file(self, path: Path, file: Path) -> Path:
        if not file.is_file():
            hint = did_you_mean(file.name, [sibling.name for sibling in file.parent.glob("*.*")])
            self.fail(f"there is no file {file}. Paths start from {path.parent}/.{hint}")
        return file

    def _parts(self) -> list[str]:
        """What stands between the commas of the rest of the statement."""
        text = re.sub(r"\s#.*", "", self.text[self.at :])
        return [" ".join(part.split()) for part in text.split(",") if part.strip()]

    def _entries(self, name: str) -> str:
        """Entries between commas. One that is `@name` stands for all of that list."""
        lines = []
        for entry in self._parts():
            if entry.startswith("@") and entry[1:] not in self.grammar.lists:
                hint = did_you_mean(entry[1:], self.grammar.lists, "@{}")
                self.grammar.lists.setdefault(name, "")
                self.fail(f"there is no word list named {entry}.{hint}", self.text.find(entry))
            lines.append(self.grammar.lists[entry[1:]] if entry.startswith("@") else entry)
        return "\n".join(lines)

    def _add_list(self, name: str, text: str, file: str | None) -> None:
        if name in self._defined_lists:
            self.fail(f"@{name} is already defined. Choose another name.", 0)
        self._defined_lists.add(name)
        self.grammar.lists[name] = text
        # A list that takes in others would repeat what was said of their entries.
        written = text if file else "\n".join(entry for entry in self._parts() if entry[0] != "@")
        if not text.strip():
            self.grammar.warnings.append(f"{self.file}:{self.number}: @{name} has no entries.")
        if file and (ambiguous := ambiguous_entries(text)):
            (entry, ids), *others = ambiguous.items()
            self.grammar.warnings.append(
                f"{file}: {entry} may be {' or '.join(ids)}, so it gets no id"
                + (f"; nor do {len(others):,} more entries." if others else ".")
            )
        splitter = self.analyser.splitter
        faults = remembered(
            lambda: list(unmatchable_entries(written, splitter)),
            "faults",
            written,
            splitter.tokeniser,
        )
        for line, cause in faults[:_MOST_ENTRIES_NAMED]:
            place = f"{file}:{line}" if file else f"{self.file}:{self.number}"
            self.grammar.warnings.append(f"{place}: {cause}")
        if (more := len(faults) - _MOST_ENTRIES_NAMED) > 0:
            self.grammar.warnings.append(
                f"{file or self.file}: @{name} has {more:,} more such lines."
            )

    def _add_rule(self, force: str, section: Section) -> None:
        rule = self.rule(section)
        if rule is None:
            if force:
                self.fail(f"{force} needs a rule after it.")
        elif rule.weight is not None:
            if force:
                self.fail(f"a {force} rule has no weight: it binds the decoder.", 0)
            self.grammar.weighted.append(rule)
        else:
            self._require_balanced(rule)
            try:
                GraphBuilder(Conditions(Vocabulary()).number).add(rule.steps)
            except PatternnerError as error:
                self.fail(str(error), 0)
            rules = self.grammar.later if rule.spec.in_frames else self.grammar.passes[-1].rules
            rules.append(rule._replace(force=force, whole=False))

    def _require_balanced(self, rule: Rule) -> None:
        if rule.level > 1:
            self.fail("only rules with a weight have levels. To nest, use an earlier pass.", 0)
        if rule.spec.is_link:
            if not rule.marks[0].marker.type:
                self.fail("to forbid a relation, name it: never ARG1 and ARG2 => works_for", 0)
        elif rule.balanced and not all(marker.type for _, marker in rule.marks):
            self.fail("<*> weighs every type at once, so it needs a weight. Name a type.", 0)
        elif not rule.balanced:
            self.fail(
                "a rule with no weight marks whole entities, side by side: <pers> ... </pers>. "
                "To nest, find the inner one in an earlier pass and match it as [type].",
                max(self.text.find("<"), 0),
            )


def _statements(text: str) -> Iterator[tuple[int, str]]:
    """Each statement, with its first line's number. An indented line goes on with the statement
    above it, if that is plainly unfinished or if the line starts with `|`."""
    first, lines, depth, unfinished = 0, list[str](), 0, False
    for number, line in enumerate(split_lines(text), 1):
        start = line.lstrip()[:1]
        indented = line[:1].isspace() or start == ")"
        if not (lines and start and indented and (unfinished or start == "|")):
            if lines:
                yield first, "\n".join(lines)
            first, lines, depth, unfinished = number, [], 0, False
        lines.append(line.rstrip())
        kind = (found := _DIRECTIVE.match(lines[0])) and found.lastgroup
        if kind != "example" and start != "#":
            is_list = kind == "list"
            bare = (re.sub(r"\s#.*", "", line) if is_list else LITERALS.sub(_blank, line)).rstrip()
            depth += 0 if is_list else bare.count("(") - bare.count(")")
            unfinished = depth > 0 or bare.endswith((",", "=") if is_list else ("|", "=", "\\"))
            if bare.endswith("\\"):
                lines[-1] = " ".join(lines[-1].rsplit("\\", 1))
    if lines:
        yield first, "\n".join(lines)


def _blank(literal: re.Match[str]) -> str:
    return "" if literal[0][0] == "#" else "x"
