"""patternner check"""

from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from patternner.cli import options
from patternner.cli.commands import Option
from patternner.cli.console import count, print_lines, print_table
from patternner.cli.inputs import InputReader, open_book
from patternner.errors import PatternnerError
from patternner.files.addresses import is_remote, locate

if TYPE_CHECKING:
    from patternner.formats import Note


def check(
    paths: Annotated[
        list[options.Location],
        options.locations("PATH", "A corpus's files or folders, a rule book or a grammar."),
    ],
    model: Annotated[
        Path | None, Option("--model", metavar="DIR", help="A book that the grammar runs beside.")
    ] = None,
    language: options.Language = None,
    from_: options.From = None,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
) -> None:
    """Show how a corpus is read, or whether a rule book or a grammar is sound.

    Name a corpus's train and test parts as two paths to see what they share.
    A book's or a grammar's examples are run. Name a corpus with a grammar to see its dead and
    shadowed rules.
    """
    from patternner.book.folder.manifest import MANIFEST
    from patternner.rules.grammar_files import is_grammar

    books = [
        p.parent if p.suffix == ".rules" else p for p in paths if not is_remote(p) and p.exists()
    ]
    books = [folder for folder in books if (folder / MANIFEST).exists()]
    rest = [path for path in paths if path not in books and path.parent not in books]
    grammars = [path for path in rest if not is_remote(path) and is_grammar(path)]
    corpus = [path for path in rest if path not in grammars]
    failures = sum(_check_book(folder, language) for folder in books)
    if model and not grammars:
        raise PatternnerError("--model goes with a grammar. To check a book, name only its folder.")
    if grammars:
        _check_grammar(grammars, corpus, model, InputReader(from_, encoding, columns, language))
    elif corpus:
        _check_corpus(corpus, _NotePrinter(from_, encoding, columns, language))
    if failures:
        raise SystemExit(1)


def _check_book(folder: Path, language: str | None) -> int:
    """Returns how many of its examples fail."""
    book = open_book(folder, language)
    book("")  # compiles each rule
    warnings = len(book.contents.warnings)
    health = count(warnings, "warning") if warnings else "all sound"
    size = count(len(book.rules), "line")
    failures = []
    if examples := book.contents.examples:
        from patternner.repair.mending import example_failures

        failures = list(example_failures(book))
        tally = f"{count(len(examples), 'example')}, {len(failures) or 'none'} failed"
        health = f"{health}, {tally}" if warnings or not failures else tally
    print_lines([*failures, f"{folder}: {size}, {health}", f"Fingerprint: {book.fingerprint}"])
    return len(failures)


def _check_grammar(
    paths: list[Path], corpus: list[Path], model: Path | None, reader: InputReader
) -> None:
    from patternner.document import batches
    from patternner.review.checks.grammar_examples import failed_examples
    from patternner.review.checks.idle_rules import (
        idle_entity_rules,
        idle_later_rules,
        idle_rules_after_book,
    )
    from patternner.rules.grammar_files import declared_language, read_grammar

    book = open_book(model, reader.language, paths) if model else None
    reader.language = book.language if book else reader.language or declared_language(paths)
    documents = reader.documents(corpus, go_on=True)
    if not reader.language:  # faults of syntax come first, and need no language
        examples = [example.document for example in read_grammar(paths, "en").examples]
        sample = list(documents)
        reader.language = (
            reader.settle_language(sample + examples)[0] if sample or examples else "en"
        )
        documents = iter(sample)
    book = book or open_book(None, reader.language, paths)
    grammar = book.grammar
    assert grammar
    failures = list(failed_examples(grammar, book.pipe, book.explainer.types))
    messages = list(failures)
    if corpus and (grammar.later or grammar.after_book):
        documents = iter(texts := list(documents))
        messages += idle_rules_after_book(grammar, book.annotator.entities, batches(texts))
    if corpus and grammar.later:
        messages += idle_later_rules(grammar, book.explainer, texts)
    if corpus:
        messages += idle_entity_rules(grammar, batches(documents))
    rules = count(len([*grammar.whole().rules, *grammar.weighted, *grammar.later]), "rule")
    tally = f"{rules}, {count(len(grammar.examples), 'example')}, {len(failures) or 'none'} failed"
    print_lines([*messages, tally])
    reader.failures += len(failures)
    reader.finish()


class _NotePrinter(InputReader):
    """A reader that prints each repair, doubt and loss as it comes, and counts them."""

    file = Path()
    """The one being read."""

    def note(self, note: "Note") -> None:
        if note.what == "format":
            self.file = locate(note.path)
        if note.kind == "read":
            super().note(note._replace(what=f"{note.what}: {note.detail}", detail=""))
        else:
            self.tally[note.kind, note.what] += 1
            print_lines([f"{note.kind}: {note}"])

    @cached_property
    def tally(self) -> Counter[tuple[str, str]]:
        return Counter()


def _check_corpus(paths: list[Path], reader: _NotePrinter) -> None:
    from patternner.review.checks.corpus import CorpusCheck

    found, parts = CorpusCheck(reader.note), set(map(str, paths))
    for document in reader.documents(paths, go_on=True):
        file = reader.file
        part = next(filter(parts.__contains__, map(str, (file, *file.parents))), str(file))
        found.add(document, file, part)
    found.report_slips()
    reader.summarise(["read"])
    if reader.tally:
        notes = [(f"{kind}: {what}", number) for (kind, what), number in reader.tally.items()]
        print_table("Listed above", ("note", "times"), sorted(notes))
    totals = [count(n, noun) for noun, n in found.totals.items() if n or noun == "document"]
    print(", ".join(totals))
    if found.entities or not found.events:
        _print_counts("type", entities=found.entities, outermost=found.outermost)
    if found.relations:
        _print_counts("type", relations=found.relations, descriptors=found.descriptors)
    if found.events:
        _print_counts("type", events=found.events, arguments=found.arguments)
    if found.roles:
        _print_counts("role", arguments=found.roles)
    documents, sentences = found.duplicates()
    print(f"Duplicates: {count(documents, 'document')}, {count(sentences, 'sentence')}")
    overlaps = found.overlaps()
    for part_name, earlier, documents, sentences, total in overlaps:
        shared = f"{count(documents, 'document')} and {sentences:,} of {count(total, 'sentence')}"
        print_lines([f"Overlap: {shared} in {part_name} are also in {earlier}"])
    if len(parts) > 1 and not overlaps:
        print("Overlap: none between the paths")
    reader.finish()


def _print_counts(kind: str, **columns: Counter[str]) -> None:
    """A row for each name in the first column, the most common first."""
    counts = list(columns.values())
    rows = [(name, *(column[name] for column in counts)) for name, _ in counts[0].most_common()]
    print_table("", (kind, *columns), [*rows, ("all", *map(Counter.total, counts))])
