"""Reading a command's input, and telling the user what was repaired or lost."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from patternner.cli.console import say
from patternner.cli.outcome import InputOutcome
from patternner.errors import PatternnerError

if TYPE_CHECKING:
    from patternner.document import Document
    from patternner.formats import Note
    from patternner.formats.register import RegisterEntry
    from patternner.formats.tables.facts import Fact
    from patternner.rulebook import RuleBook


@dataclass
class InputReader:
    """Reads documents under a command's options, and keeps its notes and errors for the end."""

    format: str | None
    encoding: str | None
    columns: str | None
    language: str | None = None
    failures: int = 0
    types: set[str] = field(default_factory=set)
    """The types of the entities read so far."""
    written_as: str = ""
    """The output's format, if the input's annotation passes through to it."""
    book_types: frozenset[str] | None = None
    """As in `ReadOptions`, if the input is text to annotate."""
    outcome: InputOutcome = field(init=False)
    """The outcome of the paths that were last given."""
    is_partial: bool = False
    _file: object = None
    """The one being read."""
    _notes: dict[tuple[str, ...], tuple["Note", int]] = field(default_factory=dict)

    def documents(
        self, paths: Sequence[Path | str], *, go_on: bool = False
    ) -> Iterator["Document"]:
        """The documents in some paths. With `go_on`, a bad one is named and the rest are read."""
        from patternner.formats import read

        self.outcome = outcome = InputOutcome(paths)
        for document in read(
            paths,
            format=self.format,
            encoding=self.encoding,
            language=self.language,
            columns=self.chosen_columns(),
            book_types=self.book_types,
            report=lambda note: self.skip(note) if note.kind == "skip" else self.note(note),
            on_error=self.fail if go_on else None,
        ):
            outcome.done += 1
            self.types.update(entity.type for entity in document.entities)
            yield document
        outcome.is_finished = True
        if outcome.failed and not outcome.done:
            raise SystemExit(2)

    def annotated_and_raw(self, paths: Sequence[Path]) -> tuple[list["Document"], list["Document"]]:
        """The documents of the files that have any entity, and those of the other files. So a
        corrected sentence with no entity in it says that there is none."""
        by_file: dict[object, list[Document]] = {}
        for document in self.documents(paths):
            by_file.setdefault(self._file, []).append(document)
        annotated, raw = list["Document"](), list["Document"]()
        for documents in by_file.values():
            is_annotated = any(document.entities or document.events for document in documents)
            (annotated if is_annotated else raw).extend(documents)
        return annotated, raw

    def seeds(
        self, paths: Sequence[Path], texts: Sequence["Document"], language: str
    ) -> dict[str, str]:
        """The names in some files, or that grammars find in the texts. A later file holds."""
        from patternner.learn.raw.seed_sources import seeds_from
        from patternner.learn.raw.seeds import read_seeds
        from patternner.rules.grammar_files import is_grammar

        found: dict[str, str] = {}
        for path in paths:
            if is_grammar(path):
                found |= seeds_from((), [path], texts, language)
            else:
                found |= read_seeds(path, language, encoding=self.encoding, report=self.note)
        return found

    def facts(self, path: Path | None) -> "list[Fact] | None":
        from patternner.formats.tables.facts import read_facts

        if path is None:
            return None
        return read_facts(path, encoding=self.encoding, language=self.language, report=self.note)

    def register(self, paths: Iterable[Path]) -> "list[RegisterEntry]":
        from patternner.formats.register import read_register

        return [
            entry
            for path in paths
            for entry in read_register(
                path, encoding=self.encoding, language=self.language, report=self.note
            )
        ]

    def settle_language(self, documents: Iterable["Document"]) -> tuple[str, Iterator["Document"]]:
        """The language as given or as detected, and the same documents."""
        from patternner.text.language import detect_language, language_code

        rest = iter(documents)
        if self.language:
            return language_code(self.language), rest
        first = list(islice(rest, 50))
        language = detect_language(first)
        say(f"Language: {language} (detected; --lang overrides)")
        return language, chain(first, rest)

    def note(self, note: "Note") -> None:
        if note.what == "format":
            self._file = note.path
        self.count(note, 1)

    def count(self, note: "Note", times: int) -> None:
        """Count a note, unless it is of a loss that the output's format makes good."""
        if not note.kept_by or note.kept_by != self.written_as:
            first, earlier = self._notes.get(note.topic, (note, 0))
            self._notes[note.topic] = first, earlier + times

    def summarise(self, kinds: Sequence[str] = ("repair", "doubt", "loss")) -> None:
        """Print the first note on each topic, and how many more there were."""
        for first, number in self._notes.values():
            if first.kind in kinds:
                more = f" (and {number - 1:,} more)" if number > 1 else ""
                say(f"{first.kind}: {first}{more}")

    def finish(self) -> None:
        self.summarise()
        if self.failures:
            raise SystemExit(1)

    def fail(self, error: PatternnerError) -> None:
        self.failures += 1
        self.is_partial |= error.cuts_short
        self.outcome.fail(error)
        say(f"error: {error}")

    def refuse(self, error: PatternnerError) -> None:
        """Report documents that were read, and cannot be written."""
        self.outcome.done -= error.documents
        self.fail(error)

    def skip(self, note: "Note") -> None:
        self.outcome.skipped.append(note)

    def chosen_columns(self) -> tuple[int, int] | str | None:
        """What --columns gives: the token's column and the tag's, or else a name."""
        if self.columns is None or not re.match(r"\s*-?\d+\s*(,|\s\d|$)", self.columns):
            return self.columns
        if not (numbers := re.fullmatch(r"\s*([1-9]\d*)[,\s]+(\d+)\s*", self.columns)):
            raise PatternnerError("--columns takes the token's column and the tag's, such as 1,4.")
        return int(numbers[1]), int(numbers[2])


def stated_language(
    language: str | None, model: Path | None, grammars: Sequence[Path] | None
) -> str | None:
    """The language that --lang gives or, with no book to settle it, the one a grammar declares."""
    from patternner.rules.grammar_files import declared_language

    return language or (None if model else declared_language(grammars or ()))


def open_book(
    model: Path | None,
    language: str | None = None,
    grammars: Sequence[Path] | None = None,
    renames: Mapping[str, str] | None = None,
) -> "RuleBook":
    """The named book, with any grammars; or the grammars alone; or the book that ships."""
    from patternner.files.resources import BOOKS
    from patternner.rulebook import load, load_grammar, shipped_languages
    from patternner.text.language import language_code

    language = language and language_code(language)
    if model is None and grammars:
        return load_grammar(*grammars, language=language).renamed(renames or {})
    if model is None and language not in shipped_languages():
        which = (
            f"no book ships for {language}" if language else "name a book with --model or --lang"
        )
        raise PatternnerError(
            f"{which}. `patternner mine` makes one for --model, "
            f"and these ship: {', '.join(shipped_languages())}."
        )
    book = load(str(model or BOOKS / str(language)))
    if language and language != book.language:
        raise PatternnerError(
            f"{model} is a book for {book.language}, not {language}. Leave out --lang."
        )
    book = book.renamed(renames or {})  # first, so that a grammar is checked against the new names
    return book.with_grammar(*grammars) if grammars else book


def type_map(options: Sequence[str] | None) -> dict[str, str]:
    """The new name of each type, from the values of --map."""
    pairs = [pair.partition("=") for option in options or () for pair in option.split(",")]
    if not all(old.strip() and sign for old, sign, _ in pairs):
        raise PatternnerError("--map takes an old type name and a new one, such as PER=pers.")
    return {old.strip(): new.strip() for old, _, new in pairs}


def warn_of_idle_renames(renames: Iterable[str], types: Collection[str]) -> None:
    """Warn of renamed types that no entity has. One --map may serve several corpora."""
    for name in renames:
        if name not in types:
            from patternner.rules.scanner import did_you_mean

            known = f" The types are {', '.join(sorted(types))}." if types else ""
            hint = did_you_mean(name, types) or known
            say(f"warning: --map does nothing with {name}, as no entity has that type.{hint}")
