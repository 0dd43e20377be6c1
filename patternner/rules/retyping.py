"""Find and rename the types of entity that the rules of later layers test, as `--map` needs."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from patternner.rules.layers import HEAD, TAIL, spec_of
from patternner.rules.rule import Both, Choice, Not, Pattern, Repeat, Rule, Whole, items_in
from patternner.text.vocabulary import Item, without_part


def entity_type(item: Item, layer: str) -> str:
    """The type that an item tests, if any. Only beside a pair is `other:` about an entity."""
    if item.kind == "entity":
        return without_part(item.value)
    is_typed = item.kind in (HEAD, TAIL) or (item.kind == "other" and spec_of(layer).is_paired)
    return item.value if is_typed else ""


def entity_types(rules: Iterable[Rule]) -> set[str]:
    steps = {(step, rule.layer) for rule in rules for step in rule.steps}
    return {entity_type(item, layer) for step, layer in steps for item in items_in([step])} - {""}


def rename_types(rule: Rule, names: Mapping[str, str]) -> Rule:
    def rename(pattern: Pattern) -> Pattern:
        match pattern:
            case Item(kind, Item() as inner):
                return Item(kind, rename(inner))
            case Item(kind, value) if (old := entity_type(pattern, rule.layer)) in names:
                return Item(kind, names[old] + value.removeprefix(old))
            case Whole("entity", name):
                return Whole("entity", names.get(name, name))
            case Not(inner):
                return Not(rename(inner))
            case Repeat(inner):
                return replace(pattern, pattern=rename(inner))
            case Both(tests):
                return Both(tuple(map(rename, tests)))
            case Choice(options):
                return Choice(tuple(tuple(map(rename, option)) for option in options))
        return pattern

    return rule._replace(steps=tuple(map(rename, rule.steps)))
