"""The parser of token patterns: tests, groups and repeats. `parse` adds markers and weights."""

import re
import unicodedata
from math import prod
from typing import NamedTuple

import regex

from patternner.kernels.engine import has_letter
from patternner.rules.layers import ANCHORS
from patternner.rules.paths import PATH_FORM, parse_path
from patternner.rules.rule import (
    REPEAT_SIGNS,
    SKIP,
    Both,
    Choice,
    Not,
    Pattern,
    Repeat,
    Whole,
    is_test,
    one_word,
)
from patternner.rules.scanner import NAME, QUOTED, Scanner, did_you_mean
from patternner.rules.spell import SIGNS, WORD
from patternner.text.kinds import KINDS, PATH, RELATIVE, kind_named
from patternner.text.places import TAGS
from patternner.text.vocabulary import ANY, END, PARTS, START, Item

DEEPEST_NESTING = 40
MOST_TESTS = 50_000
LONGEST_REGEX = 1_000
LARGEST_COUNT, MOST_COPIES = 99, 10_000

REGEX = r"/(?:[^/\\\n]|\\.)+/"
ANY_CASE = r"(?<!\w)'\S.*?'(?![\w'])"
LITERALS = re.compile(rf"{QUOTED}|(?<!<){REGEX}|{ANY_CASE}|#.*")
"""Comments, and all in which a # or a bracket is only a character."""
_ATOM = re.compile(
    rf"(?P<kind>[a-z.]+|column[1-9]\d*|{'|'.join(ANCHORS)}):|(?P<form>{QUOTED})"
    rf"|\*(?P<suffix>{NAME})|@(?P<list>{NAME})"
    rf"|~(?P<class>{NAME})|\[(?P<entity>{NAME})\]|(?P<word>{WORD}|[,.;])|\$(?P<named>\w+)"
    rf"|(?P<sign>[$^])|(?P<regex>{REGEX})|(?P<lower>{ANY_CASE})"
)
_REPEAT = re.compile(r"[?+*]|\{(?P<least>\d{1,9})(?:,(?P<most>\d{0,9}))?\}")
_COUNT = re.compile(r"(\)?)\{(?:\d*,)?(\d+),?\}")
_BARE_TESTS = {sign: Item(kind) for kind, sign in SIGNS.items()} | {
    name: Item(name) for name in ANCHORS
}
_DOTS = re.compile(r"\.\.\.|…")


class NamedPattern(NamedTuple):
    """What a grammar's `$name` stands for."""

    pattern: Pattern
    tests: int
    depth: int
    """How large and how deep it is once the names in it are written out."""


class PatternParser(Scanner):
    """A recursive descent. It bounds a pattern's size and depth, which names can multiply."""

    def __init__(self, *, phrases: bool = False) -> None:
        """With `phrases`, quotes may hold several words. A mined token can have a blank in it."""
        super().__init__()
        self.named: dict[str, NamedPattern] = {}
        self._phrases = phrases
        self._tests = self._depth = 0

    def define(self, name: str) -> None:
        """Read the rest of the statement as the pattern `$name`."""
        self._tests = self._depth = 0
        # Should it fail, the rules that use it have no fault of their own to report.
        self.named[name] = NamedPattern(ANY, 1, 0)
        pattern = self._choice(self.at, 1, closed=False)
        self.named[name] = NamedPattern(pattern, self._tests, self._depth)

    def step(self) -> Pattern:
        self._tests = 0
        return self._element(0)

    def _element(self, depth: int) -> Pattern:
        self.peek()
        if dots := _DOTS.match(self.text, self.at):
            self.at = dots.end()
            return SKIP
        start, tests = self.at, [self._operand(depth)]
        while self.take("&"):
            tests.append(self._operand(depth))
        while self.text[self.at - 1].isspace():  # a repeat's sign must touch what it repeats
            self.at -= 1
        pattern = tests[0]
        if len(tests) > 1:
            pattern = Both(tuple(map(one_word, tests)))
            if not all(map(is_test, pattern.tests)):
                self.fail("& joins tests of one token.", start)
        repeat = _REPEAT.match(self.text, self.at)
        if (depth or repeat or len(tests) > 1) and (START in tests or END in tests):
            self.fail("^ and $ stand alone, at the ends of a rule.", start)
        return self._repeat(pattern, repeat) if repeat else pattern

    def _repeat(self, pattern: Pattern, repeat: re.Match[str]) -> Repeat:
        self.at = repeat.end()
        if repeat[0] in REPEAT_SIGNS:
            return Repeat(pattern, *REPEAT_SIGNS[repeat[0]])
        least = int(repeat["least"])
        if repeat["most"] == "":
            return Repeat(pattern, least)
        most = int(repeat["most"] or least)
        if most < max(least, 1):
            self.fail("a repeat {m,n} needs n to be at least m, and at least 1.", repeat.start())
        return Repeat(pattern, least, most)

    def _operand(self, depth: int) -> Pattern:
        self.peek()
        start = self.at
        self._count_size(1, depth, start)
        if self.take("!"):
            test = one_word(self._operand(depth + 1))
            if not is_test(test) or test in (START, END):
                self.fail("! negates a test of one token.", start)
            return Not(test)
        return self._choice(start, depth + 1, closed=True) if self.take("(") else self._atom(depth)

    def _choice(self, start: int, depth: int, *, closed: bool) -> Pattern:
        options: list[list[Pattern]] = [[]]
        while not (self.take(")") if closed else self.at_end()):
            if self.take("|"):
                options.append([])
            elif self.at_end():
                self.fail("this ( is never closed.", start)
            elif self.peek() == "<":
                self.fail("a marker cannot stand inside a group. Write one rule for each choice.")
            else:
                options[-1].append(self._element(depth))
        if not all(options):
            self.fail("a choice is empty. To make a group optional, write (...)?", start)
        if len(options) == 1 and len(options[0]) == 1:
            return options[0][0]
        return Choice(tuple(map(tuple, options)))

    def _count_size(self, tests: int, depth: int, start: int) -> None:
        self._tests, self._depth = self._tests + tests, max(self._depth, depth)
        if depth > DEEPEST_NESTING:
            self.fail(f"groups and names may be nested {DEEPEST_NESTING} deep at most.", start)
        if self._tests > MOST_TESTS:
            self.fail(f"this has over {MOST_TESTS:,} tests once its names are written out.", start)

    def _atom(self, depth: int, *, related: bool = False) -> Pattern:
        if self.peek() in ("“", "«", "„", "‘"):
            self.fail('a word goes between straight quotes, as in "Paris".')
        found = self.expect(_ATOM, 'a test such as travel, "Paris", PROPN, shape:Xx or @city')
        kind, start = str(found.lastgroup), found.start()
        text = found[kind]
        match kind:
            case "word" | "sign":
                return _BARE_TESTS.get(text) or self._word(text, start)
            case "kind":
                return self._named_test(text, start, depth, related=related)
            case "named":
                if text not in self.named:
                    hint = did_you_mean(text, self.named, "${}")
                    self.fail(f"there is no pattern named ${text} above this line.{hint}", start)
                self._count_size(self.named[text].tests, depth + self.named[text].depth, start)
                return self.named[text].pattern
            case "regex":
                return self._regex(text[1:-1], start)
            case "form" | "lower":
                value = self.unquoted(text) if kind == "form" else text[1:-1]
                words = [_item(kind, word) for word in value.split()] if self._phrases else []
                return Choice((tuple(words),)) if len(words) > 1 else _item(kind, value)
        value = self.unquoted(text)
        if kind in ("list", "entity") and not value.endswith(PARTS):
            return Whole(kind, value)
        return _item(kind, value)

    def _named_test(self, name: str, start: int, depth: int, *, related: bool) -> Item:
        """The rest of a test that is written `name:value`. If it is of a `related` token, it may
        not refer to yet another."""
        kind = kind_named(name)
        if kind.source == RELATIVE and not related:
            if not isinstance(item := self._atom(depth, related=True), Item):
                self.fail(f"{name}: takes a test of one word, such as a lemma or a class.", start)
            return Item(name, item)
        if name == PATH:
            return parse_path(self.read_name("a path between quotes")) or self.fail(
                PATH_FORM, start
            )
        if not kind.is_named:
            names = [row.name for row in KINDS.values() if row.is_named or row.source == RELATIVE]
            self.fail(f"there is no test named {name}:.{did_you_mean(name, names, '{}:')}", start)
        return _item(name, self.read_name(f"a value after {name}:"))

    def _word(self, text: str, start: int) -> Item:
        if text in TAGS:
            return Item("tag", text)
        if self.text.startswith("*", self.at) and text not in ",.;":
            self.at += 1
            if self.text[self.at : self.at + 1].isalnum():
                self.fail("for a prefix and a suffix of one word, write Mc*&*son.", start)
            return _item("prefix", text)
        if text != text.lower():
            hint = did_you_mean(text, (*TAGS, *ANCHORS)) if text.isupper() else ""
            cause = f"there is no part of speech named {text}.{hint}"
            self.fail(f'{cause} For the word itself, write "{text}".', start)
        return _item("lemma" if has_letter(text) else "form", text)

    def _regex(self, source: str, start: int) -> Item:
        source = unicodedata.normalize("NFC", source).replace("’", "'")  # as forms are
        if len(source) > LONGEST_REGEX or _has_large_counts(source):
            self.fail("this regular expression is too large. It tests only one token.", start)
        try:
            regex.compile(source)
        except (regex.error, RecursionError, ValueError, KeyError) as error:
            self.fail(f"this regular expression is faulty: {error}.", start)
        return Item("regex", source)


def _has_large_counts(source: str) -> bool:
    """The regex module writes counted repeats out, so nested large ones would fill memory."""
    counts = [(group, int(count)) for group, count in _COUNT.findall("".join(source.split()))]
    largest = max((count for _, count in counts), default=0)
    copies = largest * prod(count or 1 for group, count in counts if group)
    return largest > LARGEST_COUNT or copies > MOST_COPIES


def _item(kind: str, value: str) -> Item:
    return Item(kind, kind_named(kind).normalise(value))
