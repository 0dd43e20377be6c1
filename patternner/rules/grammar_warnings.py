"""What a grammar may say, but that no text would match."""

import re
from collections.abc import Collection, Iterator, Mapping

from patternner.document import Document
from patternner.kernels import findings
from patternner.kernels.entries import LONGEST_ENTRY
from patternner.rules.grammar import Grammar
from patternner.rules.layers import HEAD, TAIL
from patternner.rules.lint import located
from patternner.rules.rule import Both, Choice, Not, Pattern, Repeat, Rule, Whole, items_in
from patternner.rules.spell import quote, spell
from patternner.text.analysis import Analyser
from patternner.text.batch import Splitter
from patternner.text.chinese import KINDS as CHINESE_KINDS
from patternner.text.classes import ClassTable
from patternner.text.dictionary import lemmatiser
from patternner.text.kinds import TABLE_KINDS
from patternner.text.pack import TAGGER
from patternner.text.spelling import collapse, long_shape
from patternner.text.tokens import Tokeniser
from patternner.text.vocabulary import Item, without_part
from patternner.text.wordlists import entries

_INVISIBLE = re.compile(r"[\u200b\u200e\u200f\u2060\ufeff\0\s]+")
# Few lines need a closer look, and a list may have a million.
_ODD = re.compile(r'[\u200b\u200e\u200f\u2060\ufeff\0"#.!?…]')
_BREAK = re.compile(r"[.!?…]\s+\S")
_LAYOUTS = {
    re.compile(r"[^\t]*\S[;,]\S+"): (
        "this list seems to have columns. Only a tab parts an entry from its id."
    ),
    re.compile(r"\S*\d\S*\t\D+"): "this list seems to have its ids first. Put the entries first.",
}


def grammar_warnings(
    grammar: Grammar, sources: Mapping[str, str], analyser: Analyser, classes: ClassTable | None
) -> Iterator[str]:
    rules, seen, found = list(grammar.rules), set[Item](), set[str]()
    if not rules and not grammar.weighted and not grammar.later:
        yield f"{', '.join(map(str, grammar.roots))}: this grammar has no rules."
    for numbers in grammar.schedule():
        own = [rules[number] for number in numbers]
        for rule in own:
            if not all(_can_match(step, found) for step in rule.steps):
                yield (
                    f"{rule.file}:{rule.line}: this rule needs an entity that no earlier pass "
                    "finds. Put a `pass` line between it and the rules that find one."
                )
            yield from _idle_items(rule, seen, sources, analyser, classes)
        found |= {m.marker.type for rule in own if rule.force != "never" for m in rule.marks}
    for rule in grammar.later:
        yield from _idle_items(rule, seen, sources, analyser, classes)
        for anchor in (HEAD, TAIL):
            if sum(_needs(step, anchor) for step in rule.steps) > 1:
                yield f"{rule.file}:{rule.line}: {anchor} is one token, so it cannot stand twice."


def unmatchable_tests(rule: Rule, analyser: Analyser, classes: ClassTable | None) -> Iterator[str]:
    """Why some tests of a rule that was written for a mined book can never hold."""
    for item in dict.fromkeys(items_in(rule.steps)):
        if item.kind not in ("within", *findings.KINDS) and (
            cause := _why_idle(item, analyser, classes)
        ):
            yield cause


def unmatchable_entries(text: str, splitter: Splitter) -> Iterator[tuple[int, str]]:
    """The lines of a word list that no text could match, or that do not mean what they seem to."""
    lines = text.splitlines()
    for layout, cause in _LAYOUTS.items():
        listed = (line for line in lines if line.strip()[:1] not in ("", "#"))
        if layout.fullmatch(next(listed, "")) and all(map(layout.fullmatch, listed)):
            yield 1, cause
    odd = [
        (number, entries(line)[0])
        for number, line in enumerate(lines, 1)
        if len(line) > LONGEST_ENTRY or line[:1] == "\t" or _ODD.search(line)
        if line.strip()[:1] not in ("", "#")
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
    tokens = splitter.split([Document(entry) for _, entry in broken]).tokens() if broken else []
    for (number, entry), own in zip(broken, tokens, strict=True):
        if own.sentences is not None and len(own.sentences) > 1:
            yield number, f"in plain text a sentence ends inside {entry}, so it cannot match."


def _idle_items(
    rule: Rule,
    seen: set[Item],
    sources: Mapping[str, str],
    analyser: Analyser,
    classes: ClassTable | None,
) -> Iterator[str]:
    for item in items_in(rule.steps):
        if item not in seen and (cause := _why_idle(item, analyser, classes)):
            yield str(located(cause, item, rule, sources))
        seen.add(item)


def _needs(step: Pattern, kind: str) -> bool:
    tests = step.tests if isinstance(step, Both) else (step,)
    return any(isinstance(test, Item) and test.kind == kind for test in tests)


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


def _why_idle(item: Item, analyser: Analyser, classes: ClassTable | None) -> str | None:
    (kind, value), language = item, analyser.language
    if kind in ("form", "lower", "lemma") and (
        tokens := tokens_apart(value, analyser.splitter.tokeniser)
    ):
        words = " ".join(quote(token) if kind == "form" else f"'{token}'" for token in tokens)
        return f"plain text never has {value} as one token. Write {words}."
    if (
        kind == "lemma"
        and not analyser.given_tags
        and (lemma := lemmatiser(language)(value)) != value
    ):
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
    if kind.partition(".")[0] in CHINESE_KINDS and language != "zh":
        return f"{spell(item)} holds only in Chinese."
    if kind in findings.KINDS:
        return f"{spell(item)} holds only in a rule with a weight. End the line with one: +1.50"
    if kind == "within" or (kind.removeprefix("word.") in TABLE_KINDS and not classes):
        return f"{spell(item)} holds only in a mined book{' with classes' * (kind != 'within')}."
    return None


def tokens_apart(word: str, tokeniser: Tokeniser) -> list[str]:
    """The tokens of a word, unless it is one token in some letter case or beside some word."""
    for spelled in (word, word.title(), word.upper()):
        for text in (spelled, f"a{spelled}", f"{spelled}a"):
            if spelled in tokeniser.words(text):
                return []
    return tokeniser.words(word)
