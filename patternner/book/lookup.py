"""Find what a name in a book stands for."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from patternner.book.contents import Book
from patternner.book.word_lists import entries_in
from patternner.errors import PatternnerError
from patternner.rules.grammar import HIDDEN, Grammar
from patternner.rules.grammar_warnings import unmatchable_tests
from patternner.rules.joint import types_in
from patternner.rules.layers import DESCRIPTOR, ENTITIES, TRIGGERS
from patternner.rules.lint import absent_types, unknown_relations
from patternner.rules.rule import Rule
from patternner.rules.scanner import did_you_mean
from patternner.rules.spell import rule_id
from patternner.text.analysis import Analyser
from patternner.text.vocabulary import Item


def grammar_rule(book: Book, key: str) -> Rule | None:
    """The rule of the book's grammar that a test such as `by:3fa9c1d2e0.first` names."""
    rules = [*book.grammar.rules, *book.grammar.later] if book.grammar else ()
    return next((rule for rule in rules if rule_id(rule) == key), None)


def foreign_types(grammar: Grammar, book: Book, renames: Mapping[str, str]) -> Iterator[str]:
    """Warnings about the types that a grammar asks for, and neither it nor the book finds."""
    found = defaultdict[str, set[str]](set, {ENTITIES: set(book.summary.entities)})
    found[TRIGGERS].update(book.summary.layers.get(TRIGGERS, ()))
    for own in filter(None, (grammar, book.grammar)):
        for rule in (*own.rules, *own.weighted, *own.later):
            found[rule.layer].update(m.marker.type for m in rule.marks if rule.force != "never")
    entities = {name for name in found[ENTITIES] if name[:1] not in ("", HIDDEN)}
    output = {renames.get(name, name) for name in entities} - {""}
    entities |= output | {old for old, new in renames.items() if new in output}
    return absent_types([*grammar.later, *grammar.weighted], entities, found[TRIGGERS] - {""})


def rule_warnings(rule: Rule, book: Book) -> list[str]:
    """About a rule that somebody wrote for a book: new types, and what can never match."""
    summary, analyser = book.summary, Analyser(book.language, book.pack, book.settings)
    entities = {*summary.entities, *(book.grammar.types if book.grammar else ())}
    absent = absent_types([rule._replace(file="")], entities, summary.layers.get(TRIGGERS, ()))
    return [
        *(warning for _, warning in new_types([rule], book)),
        *unmatchable_tests(rule, analyser, book.classes),
        *unknown_relations(rule, summary.types),
        *(line.partition(": ")[2] for line in absent),
    ]


def new_types(rules: Iterable[Rule], book: Book) -> Iterator[tuple[Rule, str]]:
    """A warning for the first rule to name each type that the book does not know."""
    types = sorted(book.summary.types)
    seen = {"", DESCRIPTOR, *types, *(book.grammar.types if book.grammar else ())}
    for rule in rules:
        for name in types_in(rule):
            if name not in seen:
                hint = did_you_mean(name, types) or f" It had {', '.join(types)}."
                yield rule, f"the corpus had no type {name}, so this rule makes a new one.{hint}"
            seen.add(name)


def members(book: Book, name: str) -> list[str]:
    """The words of `@list`, of `~class`, or of a test such as `likely:pers`."""
    if name.startswith("@") and name[1:] in book.lists:
        return entries_in(book.lists[name[1:]])
    kind, _, value = name.replace("~", "class:", 1).rpartition(":")
    if book.classes and (words := book.classes.members(Item(kind or "class", value))):
        return words
    known = [f"@{own}" for own in book.lists]
    known += [f"~{own}" for own in sorted(book.classes.class_names)] if book.classes else []
    raise PatternnerError(
        f"this book has no rule, class or list named {name}.{did_you_mean(name, known)}"
    )
