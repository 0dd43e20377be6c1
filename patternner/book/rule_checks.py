"""Checks of rules that a person wrote against the book that they are to run in."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from patternner.book.contents import Book
from patternner.errors import InputError
from patternner.rules.grammar import HIDDEN, Grammar
from patternner.rules.grammar_warnings import absent_types, unknown_relations, unmatchable_tests
from patternner.rules.joint import types_in
from patternner.rules.layers import DESCRIPTOR, ENTITIES, TRIGGERS
from patternner.rules.lint import unknown_names
from patternner.rules.rule import Rule
from patternner.rules.scanner import did_you_mean
from patternner.text.analysis import Analyser


def unknown_references(
    rules: Sequence[Rule], sources: Mapping[str, str], book: Book
) -> Iterable[InputError]:
    """An error for each list, class or grammar type that the rules name and the book lacks.
    `sources` has the text of the rules' files, to quote."""
    return unknown_names(rules, sources, book.lists, book.classes, _grammar_types(book))


def rule_warnings(rule: Rule, book: Book) -> list[str]:
    """Warnings about a rule's new types, and about its tests that can never hold."""
    summary, analyser = book.summary, Analyser(book.language, book.pack, book.settings)
    entities = {*summary.entities, *_grammar_types(book)}
    absent = absent_types([rule._replace(file="")], entities, summary.layers.get(TRIGGERS, ()))
    return [
        *(warning for _, warning in new_types([rule], book)),
        *unmatchable_tests(rule, analyser, book.classes),
        *unknown_relations(rule, summary.types),
        *(line.partition(": ")[2] for line in absent),  # without the place
    ]


def new_types(rules: Iterable[Rule], book: Book) -> Iterator[tuple[Rule, str]]:
    """A warning for the first rule to name each type that the book does not know."""
    types = sorted(book.summary.types)
    seen = {"", DESCRIPTOR, *types, *_grammar_types(book)}
    for rule in rules:
        for name in types_in(rule):
            if name not in seen:
                hint = did_you_mean(name, types) or f" It had {', '.join(types)}."
                yield rule, f"the corpus had no type {name}, so this rule makes a new one.{hint}"
            seen.add(name)


def foreign_types(grammar: Grammar, book: Book, renames: Mapping[str, str]) -> Iterator[str]:
    """Warnings about the types that a grammar asks for, and neither it nor the book finds."""
    found = defaultdict[str, set[str]](set, {ENTITIES: set(book.summary.entities)})
    found[TRIGGERS].update(book.summary.layers.get(TRIGGERS, ()))
    for source in filter(None, (grammar, book.grammar)):
        for rule in (*source.whole().rules, *source.weighted, *source.later):
            if rule.force != "never":
                found[rule.layer].update(mark.marker.type for mark in rule.marks)
    entities = {name for name in found[ENTITIES] if name[:1] not in ("", HIDDEN)}
    # A rule may name a type as it is found or as it is renamed.
    output = {renames.get(name, name) for name in entities} - {""}
    entities |= output | {old for old, new in renames.items() if new in output}
    return absent_types([*grammar.later, *grammar.weighted], entities, found[TRIGGERS] - {""})


def _grammar_types(book: Book) -> Sequence[str]:
    return book.grammar.types if book.grammar else []
