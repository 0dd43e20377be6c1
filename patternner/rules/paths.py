"""A path through known facts, as rules spell it: `father . sibling . ^mother`.

It leads from a pair's head to its tail. `^` follows a fact backwards, from its tail to its head.
"""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from patternner.errors import InputError
from patternner.rules.layers import HEAD, TAIL
from patternner.rules.rule import Both, Pattern, Rule, kinds_in
from patternner.rules.scanner import NAME, Scanner
from patternner.rules.spell import KEYWORDS, WORD, quote
from patternner.text.kinds import PATH
from patternner.text.vocabulary import Item

LONGEST_PATH = 3
PATH_FORM = "a path has two or three relations, as in father . sibling . ^mother"

_is_word = re.compile(WORD).fullmatch
_EDGE = re.compile(rf"(\^?)({NAME})")
_PATH = re.compile(rf"\^?{NAME}(?:\s+\.\s+\^?{NAME})+")
_BODY = re.compile(rf"\s*{_PATH.pattern}(?:\s*&\s*{_PATH.pattern})*\s*(?==>)")


class Edge(NamedTuple):
    """One step of a path."""

    relation: str
    backwards: bool = False


def has_paths(rules: Iterable[Rule]) -> bool:
    return PATH in kinds_in({step for rule in rules if rule.spec.is_link for step in rule.steps})


def path_item(edges: Iterable[Edge]) -> Item:
    return Item(PATH, " . ".join("^" * back + _spell_relation(name) for name, back in edges))


def _spell_relation(name: str) -> str:
    return name if _is_word(name) and name not in (*KEYWORDS, HEAD, TAIL) else quote(name)


def edges_of(path: Item) -> list[Edge]:
    return [
        Edge(json.loads(name) if name[0] == '"' else name, bool(sign))
        for sign, name in _EDGE.findall(path.value)
    ]


def read_paths(scanner: Scanner) -> Pattern | None:
    """If all that stands before `=>` is paths, joined by `&`, the test that they hold."""
    body = _BODY.match(scanner.text, scanner.at)
    if not body or any(name in (HEAD, TAIL) for _, name in _EDGE.findall(body[0])):
        return None
    paths: list[Item] = []
    while not paths or scanner.take("&"):
        paths.append(_read_path(scanner))
    return paths[0] if len(paths) == 1 else Both(tuple(sorted(paths)))


def parse_path(text: str) -> Item | None:
    """The value of a test such as `path:"father . son"`."""
    scanner = Scanner()
    scanner.start(text, "", 0)
    with suppress(InputError):
        path = _read_path(scanner)
        return None if scanner.peek() else path
    return None


def _read_path(scanner: Scanner) -> Item:
    scanner.peek()
    start, edges = scanner.at, list[Edge]()
    while not edges or scanner.take("."):
        sign, name = scanner.expect(_EDGE, "a relation, such as father or ^father").groups()
        edges.append(Edge(scanner.unquoted(name), bool(sign)))
    if not 2 <= len(edges) <= LONGEST_PATH:
        scanner.fail(PATH_FORM, start)
    return path_item(edges)
