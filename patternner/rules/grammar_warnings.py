"""Warnings about rules and word lists that are allowed, but that no text would match."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import compress

import numpy as np

from patternner.document import Document
from patternner.kernels.engine import LONGEST_ENTRY, collapse, long_shape
from patternner.rules.grammar import Grammar
from patternner.rules.joint import types_in
from patternner.rules.layers import HEAD, TAIL, TRIGGER
from patternner.rules.lint import error_at
from patternner.rules.paths import edges_of
from patternner.rules.retyping import entity_type
from patternner.rules.rule import (
    Both,
    Choice,
    Not,
    Pattern,
    Repeat,
    Rule,
    Whole,
    conjuncts,
    items_in,
)
from patternner.rules.scanner import did_you_mean
from patternner.rules.spell import quote, spell
from patternner.text.analysis import Analyser
from patternner.text.batch import Splitter
from patternner.text.classes import ClassTable
from patternner.text.dictionary import lemmatiser
from patternner.text.kinds import CLASS_TABLE, FINDINGS, OF_SEGMENT, PATH, SEGMENT, kind_named
from patternner.text.pack import TAGGER
from patternner.text.places import FINDING_KINDS, NOTHING
from patternner.text.tokens import Tokeniser
from patternner.text.vocabulary import Item, without_part

_INVISIBLE = re.compile(r"[\u200b\u200e\u200f\u2060\ufeff\0\s]+")
# Few lines need a closer look, and a list may have a million.
_ODD = re.compile(r'[\u200b\u200e\u200f\u2060\ufeff\0"#.!?…](?:(?<![.!?…])|(?=[^\S\n]))')
_BREAK = re.compile(r"[.!?…]\s+\S")
_LAYOUTS = {
    re.compile(r"[^\t]*\S[;,]\S+"): (
        "this list seems to have columns. Only a tab parts an entry from its id."
    ),
    re.compile(r"\S*\d\S*\t\D+"): "this list seems to have its ids first. Put the entries first.",
}


def grammar_warnings(
    grammar: Grammar,
    sources: Mapping[str, str],
    analyser: Analyser,
    classes: ClassTable | None,
    book_types: Collection[str],
) -> Iterator[str]:
    """The warnings about a grammar's rules. `sources` are by file."""
    in_front, grammar = len(list(grammar.rules)), grammar.whole()
    rules, seen, found = list(grammar.rules), set[Item](), set[str]()

    def about_tests(rule: Rule) -> Iterator[str]:
        for item in items_in(rule.steps):
            if item not in seen and (cause := _why_unmatchable(item, analyser, classes)):
                yield str(error_at(cause, item, rule, sources))
            seen.add(item)

    if not rules and not grammar.weighted and not grammar.later:
        yield f"{', '.join(map(str, grammar.roots))}: this grammar has no rules."
    for numbers in grammar.schedule():
        together = [rules[number] for number in numbers]
        found.update(book_types if numbers[0] >= in_front else ())
        for rule in together:
            if not can_match(rule, found):
                yield (
                    f"{rule.place}: this rule needs an entity that no earlier pass finds. "
                    "Put a `pass` line between it and the rules that find one."
                )
            yield from about_tests(rule)
        found.update(*(types_in(rule) for rule in together if rule.force != "never"))
    for rule in grammar.later:
        yield from about_tests(rule)
        for anchor in (HEAD, TAIL):
            if sum(_needs(step, anchor) for step in rule.steps) > 1:
                yield f"{rule.place}: {anchor} is one token, so it cannot stand twice."


def unmatchable_tests(rule: Rule, analyser: Analyser, classes: ClassTable | None) -> Iterator[str]:
    """Why some tests of a rule that was written for a mined book can never hold."""
    for item in dict.fromkeys(items_in(rule.steps)):
        holds_in_books = item.kind in ("within", *FINDING_KINDS)
        if not holds_in_books and (cause := _why_unmatchable(item, analyser, classes)):
            yield cause


def unknown_relations(rule: Rule, types: Collection[str]) -> Iterator[str]:
    """Warnings about a path's likely slips. Known facts may add relations to the `types`."""
    paths = (item for item in items_in(rule.steps) if item.kind == PATH)
    for name in dict.fromkeys(edge.relation for path in paths for edge in edges_of(path)):
        if name not in types and (hint := did_you_mean(name, types)):
            yield f"the corpus had no type {name}.{hint}"


def absent_types(
    rules: Iterable[Rule], entities: Collection[str], events: Collection[str]
) -> Iterator[str]:
    """Warnings about rules that ask for a type which nothing finds. If no entity is found at all,
    the input is to have them."""
    for rule in rules:
        if not rule.spec.in_frames:
            yield from _absent_findings(rule, entities)
            continue
        if TRIGGER in rule.spec.anchors and not events:
            yield f"{rule.place}: no rule finds a trigger. Put one under the heading `triggers:`."
        for item in dict.fromkeys(items_in(rule.steps)):
            noun, types, name = "entity", entities, entity_type(item, rule.layer)
            if not name and item.kind in (TRIGGER, "event", "other"):
                noun, types, name = "trigger", events, item.value
            if name and types and name not in types:
                hint = did_you_mean(name, types)
                yield f"{rule.place}: no {noun} of the type {name} is found.{hint}"


def _absent_findings(rule: Rule, entities: Collection[str]) -> Iterator[str]:
    for item in dict.fromkeys(items_in(rule.steps)):
        types = [*sorted(entities), *[NOTHING] * (item.kind in ("elsewhere", "defined"))]
        if item.kind in FINDING_KINDS and item.value not in types:
            hint = did_you_mean(item.value, types) or f" Use {', '.join(types)}."
            cause = f"{spell(item)} never holds, as no entity of that type is found."
            yield f"{rule.place}: {cause}{hint}"


def unmatchable_entries(text: str, splitter: Splitter) -> Iterator[tuple[int, str]]:
    """The lines of a word list that no text could match, or that do not mean what they seem to."""
    lines = text.splitlines()
    for layout, cause in _LAYOUTS.items():
        listed = (line for line in lines if line.strip()[:1] not in ("", "#"))
        if layout.fullmatch(next(listed, "")) and all(map(layout.fullmatch, listed)):
            yield 1, cause
    odd = [
        (index + 1, lines[index].partition("\t")[0])
        for index in _odd_lines(lines)
        if lines[index].strip()[:1] not in ("", "#")
    ]
    for number, entry in odd:
        if not entry.strip():
            yield number, "this line starts with a tab, so it has an id and no entry."
        elif len(entry.split()) > LONGEST_ENTRY:
            yield number, f"this entry has over {LONGEST_ENTRY} words. Put one on each line."
        elif _INVISIBLE.fullmatch(entry):
            yield number, "this entry has only invisible characters."
        elif entry[0] == '"' == entry[-1]:
            yield number, f"the entry {entry} matches only with its quotes. Remove them."
        elif " # " in entry:
            yield number, f"the entry {entry} holds its comment. Give that a line of its own."
    broken = [(number, entry) for number, entry in odd if _BREAK.search(entry)]
    if broken:
        batch = splitter.split([Document(entry) for _, entry in broken])
        sentences = np.bincount(batch.document_numbers(batch.edges[:-1] + 1))
        for number, entry in compress(broken, sentences > 1):
            yield number, f"in plain text a sentence ends inside {entry}, so it cannot match."


def _odd_lines(lines: list[str]) -> list[int]:
    """The indices of the lines that are long, start with a tab or have an odd character."""
    text, lengths = "\n".join(lines), np.fromiter(map(len, lines), np.int64, len(lines))
    places = [found.start() for found in _ODD.finditer(text)]
    places += (found.start() for found in re.finditer(r"\n[^\S\n]*?\t", f"\n{text}"))
    holders = np.searchsorted(np.cumsum(lengths + 1), places, side="right")
    return np.union1d(holders, np.flatnonzero(lengths > 2 * LONGEST_ENTRY)).tolist()


def _needs(step: Pattern, kind: str) -> bool:
    return any(isinstance(test, Item) and test.kind == kind for test in conjuncts(step))


def can_match(rule: Rule, types: Collection[str]) -> bool:
    return all(_can_match(step, types) for step in rule.steps)


def _can_match(pattern: Pattern, types: Collection[str]) -> bool:
    """Whether a pattern can match where the only entities are of these types."""
    match pattern:
        case Whole(kind, name):
            return kind != "entity" or name in types
        case Item(kind, value):
            return kind != "entity" or without_part(value) in types
        case Not():
            return True
        case Repeat(inner, least):
            return not least or _can_match(inner, types)
        case Both(tests):
            return all(_can_match(test, types) for test in tests)
        case Choice(options):
            return any(all(_can_match(part, types) for part in option) for option in options)


def _why_unmatchable(item: Item, analyser: Analyser, classes: ClassTable | None) -> str | None:
    (kind, value), language = item, analyser.language
    source, tokeniser = kind_named(kind).source, analyser.splitter.tokeniser
    if kind in ("form", "lower", "lemma") and (tokens := tokens_apart(value, tokeniser)):
        words = " ".join(quote(token) if kind == "form" else f"'{token}'" for token in tokens)
        return f"plain text never has {value} as one token. Write {words}."
    is_lemmatised = kind == "lemma" and not analyser.given_tags
    if is_lemmatised and (lemma := lemmatiser(language)(value)) != value:
        return f"the lemma of {value} is {lemma}. For this form, write '{value}'."
    if kind in ("shape", "mask"):
        if long_shape(value.replace("d", "0")) != value:
            return f"a {kind} has X for a capital, x for another letter and d for a digit."
        if kind == "shape" and collapse(value) != value:
            meant = spell(Item(kind, collapse(value))), spell(Item("mask", value))
            return f"a shape has its repeats collapsed. Write {' or '.join(meant)}."
    has_tags = language == "zh" or analyser.given_tags or TAGGER in analyser.pack.files
    if kind in ("tag", "chunk") and not has_tags:
        return f"there is no tagger for {language}, so no word is a {spell(item)}."
    if (source == SEGMENT or kind.startswith(OF_SEGMENT)) and language != "zh":
        return f"{spell(item)} holds only in Chinese."
    if source == FINDINGS:
        return f"{spell(item)} holds only in a rule with a weight. End the line with one: +1.50"
    if kind == "within":
        return f"{spell(item)} holds only in a mined book."
    if source == CLASS_TABLE and not classes:
        return f"{spell(item)} holds only in a mined book with classes."
    if source == CLASS_TABLE and classes and value not in (values := classes.values(kind)):
        hint = did_you_mean(value, values, f"{kind}:{{}}")
        return f"no word has {spell(item)}.{hint or _use_one_of(values)}"
    return None


def _use_one_of(values: Collection[str]) -> str:
    return f" Use one of {', '.join(sorted(values))}." if 0 < len(values) <= 12 else ""


def tokens_apart(word: str, tokeniser: Tokeniser) -> list[str]:
    """The tokens of a word, unless it is one token in some letter case or beside some word."""
    for spelled in (word, word.title(), word.upper()):
        for text in (spelled, f"a{spelled}", f"{spelled}a"):
            if spelled in tokeniser.words(text):
                return []
    return tokeniser.words(word)
