"""Read a grammar's `match:` lines: a text with tags, then perhaps `=>` and what it states.

works_for(Ada, Acme)    related(Ada, head of, Acme)    Hire(joined, Person: Ada)
"""

import re

from patternner.errors import InputError
from patternner.formats.documents.inline import parse_inline
from patternner.rules.grammar import GrammarExample, Stated
from patternner.rules.layers import ARGUMENTS, DESCRIPTORS, RELATIONS, TRIGGERS
from patternner.rules.scanner import NAME, QUOTED, Scanner

_FACTS = re.compile(rf"\s=>\s*(?={NAME}\s*\()")
_TYPE = re.compile(rf"({NAME})(?=\s*\()")
_ROLE = re.compile(rf"({NAME}):\s")
_WORDS = re.compile(rf'{QUOTED}|[^,()"]+')
_FORMS = "write relation(head, tail), or Event(trigger, Role: words). Quote words with , or )."


def read_example(scanner: Scanner, *, wanted: bool) -> GrammarExample:
    """Read the rest of a statement as an example."""
    arrow = _FACTS.search(scanner.text, scanner.at)
    try:
        document = parse_inline(scanner.text[scanner.at : arrow.start() if arrow else None].strip())
    except InputError as error:
        scanner.fail(error.cause)
    facts = []
    if arrow:
        scanner.at = arrow.end()
        while not scanner.at_end():
            facts.append(_facts(scanner, " ".join(document.text.split())))
            scanner.take(",")
    if wanted and not document.entities and not facts:
        scanner.fail("tag what must match, as in: match: Mr <pers>Quill</pers> left.")
    return GrammarExample(document, wanted, scanner.file, scanner.number, tuple(facts))


def _facts(scanner: Scanner, text: str) -> tuple[Stated, ...]:
    """One relation or event, as what it states in each layer."""
    name = scanner.unquoted(scanner.expect(_TYPE, "a type and a bracket, as in works_for(")[1])
    start, parts = scanner.at, list[tuple[str, str]]()
    while scanner.take("," if parts else "("):
        parts.append(_part(scanner, text))
    roles, words = zip(*parts, strict=True)
    is_relation = len(parts) in (2, 3) and not any(roles)
    if not scanner.take(")") or not (is_relation or (not roles[0] and all(roles[1:]))):
        scanner.fail(_FORMS, start)
    if is_relation:
        pair = words[0], words[-1]
        stated = (Stated(DESCRIPTORS, "", middle, pair) for middle in words[1:-1])
        return Stated(RELATIONS, name, "", pair), *stated
    arguments = (Stated(ARGUMENTS, role, filler, (name, words[0])) for role, filler in parts[1:])
    return Stated(TRIGGERS, name, words[0]), *arguments


def _part(scanner: Scanner, text: str) -> tuple[str, str]:
    """A role or nothing, and some words of the text."""
    scanner.peek()
    role = ""
    if found := _ROLE.match(scanner.text, scanner.at):
        scanner.at = found.end()
        role = scanner.unquoted(found[1])
    found = scanner.expect(_WORDS, "words of the text")
    if (words := " ".join(scanner.unquoted(found[0]).split())) not in text:
        scanner.fail(f"the example's text does not have “{words}”.", found.start())
    return role, words
