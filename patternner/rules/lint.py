"""Faults in rules that parse."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping

from patternner.errors import InputError
from patternner.formats.source import split_lines
from patternner.kernels import findings
from patternner.kernels.chunks import CHUNKS
from patternner.kernels.context import DOCUMENT_CASES, RUN_LENGTHS, SENTENCE_CASES
from patternner.rules.grammar import Grammar
from patternner.rules.joint import arguments_of, key_of
from patternner.rules.layers import (
    ARGUMENTS,
    DESCRIPTORS,
    ENTITIES,
    JOINT,
    LAYER_NAMES,
    RELATIONS,
    TRIGGER,
)
from patternner.rules.paths import edges_of
from patternner.rules.retyping import entity_type
from patternner.rules.rule import Rule, items_in, lists_in
from patternner.rules.scanner import did_you_mean
from patternner.rules.spell import spell
from patternner.text.classes import ClassTable
from patternner.text.kinds import COUNTS, DISTANCES, ELSEWHERE, LIKENESSES, PATH, SIDES
from patternner.text.vocabulary import Item, without_part
from patternner.text.words import CASES, NUMBER_KINDS, STANDINGS

_FRAME_VALUES = {
    "side": (*SIDES, "between"),
    "name": LIKENESSES,
    "distance": (*DISTANCES, ELSEWHERE.value),
    **dict.fromkeys(("behind", "ahead"), DISTANCES),
    **dict.fromkeys(("between", "commas", "commas.behind", "commas.ahead"), COUNTS),
}
_HOLDS_IN: dict[str | Item, tuple[str, ...]] = {
    **dict.fromkeys(("commas", "event", "trigger"), (ARGUMENTS,)),
    **dict.fromkeys(("distance", "between", "other"), (RELATIONS, DESCRIPTORS, ARGUMENTS)),
    **dict.fromkeys(("inner", "by", *findings.KINDS), (ENTITIES,)),
    PATH: (RELATIONS,),
    "name": (RELATIONS, DESCRIPTORS),
    **dict.fromkeys(("behind", "ahead", "commas.behind", "commas.ahead"), (DESCRIPTORS,)),
    "side": (DESCRIPTORS, ARGUMENTS),
    Item("side", "between"): (DESCRIPTORS,),
    ELSEWHERE: (RELATIONS,),
}
"""The layers in whose frames a test, or a kind of test, can hold."""
_HEADED = " A heading such as `arguments:` names the layer of the rules below it."


def unknown_names(
    rules: Iterable[Rule],
    sources: Mapping[str, str],
    lists: Collection[str],
    classes: ClassTable | None,
    types: Collection[str],
) -> Iterator[InputError]:
    """Each name of a list, a class or an entity type that is not there, and each test that cannot
    hold in its rule's layer. `sources` are by file."""
    known = {
        "list": ("word list", lists),
        "entity": ("type that a grammar rule finds", types),
        "number": ("kind of number", NUMBER_KINDS),
        "is": ("test", STANDINGS),
        "case": ("test", CASES),
        "run": ("test", RUN_LENGTHS),
        "chunk": ("test", CHUNKS),
        "doc": ("test", DOCUMENT_CASES),
        "sentence": ("test", SENTENCE_CASES),
        **{kind: ("test", values) for kind, values in _FRAME_VALUES.items()},
    }
    seen: set[Item] = set()
    for rule in rules:
        if rule.layer == JOINT:
            for name in set(arguments_of(key_of(rule), "list")).difference(lists):
                cause = f"there is no word list named {name}.{did_you_mean(name, lists)}"
                yield InputError(cause, rule.file, rule.line)
            continue
        for item in items_in(rule.steps):
            if rule.layer not in (
                layers := _HOLDS_IN.get(item) or _HOLDS_IN.get(item.kind, LAYER_NAMES)
            ):
                cause = (
                    f"{spell(item)} holds only in rules for {' or '.join(layers)}, "
                    f"and this one is for {rule.layer}."
                )
                yield located(cause + _HEADED * (rule.layer == ENTITIES), item, rule, sources)
            if item in seen or (item.kind not in known and item.kind != "class"):
                continue
            if item.kind == "entity" and rule.layer != ENTITIES:
                continue  # these see the entities of any book, and those of the input
            seen.add(item)
            what, names = known.get(item.kind) or (
                "word class",
                classes.class_names if classes else (),
            )
            item = (
                Item(item.kind, without_part(item.value))
                if item.kind in ("list", "entity")
                else item
            )
            if item.value not in names:
                hint = did_you_mean(spell(item), [spell(Item(item.kind, name)) for name in names])
                if item.kind in _FRAME_VALUES:
                    hint = f" After {item.kind}: comes one of {', '.join(names)}."
                yield located(f"there is no {what} named {spell(item)}.{hint}", item, rule, sources)


def contested_lists(
    grammar: Grammar, sources: Mapping[str, str], lists: Mapping[str, str]
) -> Iterator[InputError]:
    """A line with a weight is scored with a book's rules, so it sees the book's `lists`."""
    for rule in grammar.weighted:
        for name in dict.fromkeys(lists_in(rule.steps)):
            if lists.get(name, grammar.lists.get(name)) != grammar.lists.get(name):
                cause = f"with a weight, @{name} would be the book's list. Rename the grammar's."
                yield located(cause, Item("list", name), rule, sources)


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
        place = f"{rule.file}:{rule.line}"
        if rule.layer == ENTITIES:
            yield from (f"{place}: {warning}" for warning in _absent_findings(rule, entities))
            continue
        if rule.layer == ARGUMENTS and not events:
            yield f"{place}: no rule finds a trigger. Put one under the heading `triggers:`."
        for item in dict.fromkeys(items_in(rule.steps)):
            noun, types, name = "entity", entities, entity_type(item, rule.layer)
            if not name and item.kind in (TRIGGER, "event", "other"):
                noun, types, name = "trigger", events, item.value
            if name and types and name not in types:
                yield f"{place}: no {noun} of the type {name} is found.{did_you_mean(name, types)}"


def _absent_findings(rule: Rule, entities: Collection[str]) -> Iterator[str]:
    for item in dict.fromkeys(items_in(rule.steps)):
        types = [*sorted(entities), *[findings.NOTHING] * (item.kind in ("elsewhere", "defined"))]
        if item.kind in findings.KINDS and item.value not in types:
            hint = did_you_mean(item.value, types) or f" Use {', '.join(types)}."
            yield f"{spell(item)} never holds, as no entity of that type is found.{hint}"


def located(cause: str, item: Item, rule: Rule, sources: Mapping[str, str]) -> InputError:
    """Point at an item, which may stand in a named pattern that the rule uses."""
    spelled = f"'{item.value}'" if item.kind == "lower" else spell(item).rstrip("]")
    wanted = re.compile(rf"(?<![\w'\"@$]){re.escape(spelled)}(?![\w\-'])")
    for file, first in [(rule.file, rule.line), *((file, 1) for file in sources)]:
        lines = (
            split_lines(sources[file])[first - 1 :]
            if file.endswith(".rules") or file == rule.file
            else []
        )
        for number, line in enumerate(lines, first):
            is_rule = not line.lstrip().startswith(("#", "match:", "no match:", "list "))
            if is_rule and (found := wanted.search(line)):
                return InputError(cause, file, number, found.start() + 1, line.rstrip())
    return InputError(cause, rule.file, rule.line)
