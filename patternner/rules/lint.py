"""Errors in rules that parse: names that are not defined, and tests in the wrong layer.

What is allowed but can never match is only warned of, in `grammar_warnings`.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping

from patternner.errors import InputError
from patternner.formats.source import split_lines
from patternner.rules.grammar import Grammar
from patternner.rules.joint import arguments_of, key_of
from patternner.rules.layers import layers_with_test
from patternner.rules.rule import Rule, items_in, lists_in
from patternner.rules.scanner import did_you_mean
from patternner.rules.spell import spell
from patternner.text.classes import ClassTable
from patternner.text.kinds import FRAME, kind_named
from patternner.text.vocabulary import Item, without_part


def unknown_names(
    rules: Iterable[Rule],
    sources: Mapping[str, str],
    lists: Collection[str],
    classes: ClassTable | None,
    types: Collection[str],
) -> Iterator[InputError]:
    """Each name of a list, a class, an entity type or a value that is not there, and each test
    that cannot hold in its rule's layer. `sources` are by file."""
    defined = {"list": lists, "entity": types}
    seen: set[Item] = set()
    for rule in rules:
        if rule.is_joint:
            for name in set(arguments_of(key_of(rule), "list")).difference(lists):
                cause = f"there is no word list named {name}.{did_you_mean(name, lists)}"
                yield InputError(cause, rule.file, rule.line)
            continue
        for item in items_in(rule.steps):
            if rule.layer not in (layers := layers_with_test(*item)):
                yield error_at(_wrong_layer(item, rule, layers), item, rule, sources)
            # The later layers see the entities of any book, and those of the input.
            if item in seen or (item.kind == "entity" and rule.spec.in_frames):
                continue
            seen.add(item)
            names: Collection[str]
            if item.kind in defined:
                names, item = defined[item.kind], Item(item.kind, without_part(item.value))
            elif item.kind == "class":
                names = classes.class_names if classes else ()
            elif not (names := kind_named(item.kind).values):
                continue
            if item.value not in names:
                yield error_at(_unknown_value(item, names), item, rule, sources)


def _wrong_layer(item: Item, rule: Rule, layers: Iterable[str]) -> str:
    cause = f"{spell(item)} holds only in rules for {' or '.join(layers)}"
    cause += f", and this one is for {rule.layer}."
    if rule.spec.in_frames:
        return cause
    return f"{cause} A heading such as `arguments:` names the layer of the rules below it."


def _unknown_value(item: Item, names: Collection[str]) -> str:
    kind = kind_named(item.kind)
    if kind.source == FRAME:
        hint = f" After {kind.name}: comes one of {', '.join(names)}."
    else:
        hint = did_you_mean(spell(item), [spell(Item(kind.name, name)) for name in names])
    if item.kind == "entity" and not hint:
        hint = " A rule with no weight can also test the entities of a book given as --model."
    return f"there is no {kind.value_noun} named {spell(item)}.{hint}"


def contested_lists(
    grammar: Grammar, sources: Mapping[str, str], lists: Mapping[str, str]
) -> Iterator[InputError]:
    """Each weighted line that names a list which both the grammar and the book define. Such a
    line is scored with the book's rules, so it would see the book's `lists`."""
    for rule in grammar.weighted:
        for name in dict.fromkeys(lists_in(rule.steps)):
            if lists.get(name, grammar.lists.get(name)) != grammar.lists.get(name):
                cause = f"with a weight, @{name} would be the book's list. Rename the grammar's."
                yield error_at(cause, Item("list", name), rule, sources)


def error_at(cause: str, item: Item, rule: Rule, sources: Mapping[str, str]) -> InputError:
    """An error that points at an item, which may stand in a named pattern that the rule uses."""
    spelled = f"'{item.value}'" if item.kind == "lower" else spell(item).rstrip("]")
    wanted = re.compile(rf"(?<![\w'\"@$]){re.escape(spelled)}(?![\w\-'])")
    for file, first in [(rule.file, rule.line), *((file, 1) for file in sources)]:
        if file != rule.file and not file.endswith(".rules"):
            continue
        for number, line in enumerate(split_lines(sources[file])[first - 1 :], first):
            is_rule = not line.lstrip().startswith(("#", "match:", "no match:", "list "))
            if is_rule and (found := wanted.search(line)):
                return InputError(cause, file, number, found.start() + 1, line.rstrip())
    return InputError(cause, rule.file, rule.line)
