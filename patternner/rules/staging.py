"""Which rules of a grammar run in front of a book, and which after it."""

from collections.abc import Collection

from patternner.rules.grammar import Grammar, Pass
from patternner.rules.grammar_warnings import can_match
from patternner.rules.joint import types_in
from patternner.rules.retyping import entity_types
from patternner.rules.rule import Rule


def stage(grammar: Grammar, book_types: Collection[str], heading: int | None) -> None:
    """Move to `after_book` the passes from the `heading` on, each rule that waits for an entity
    of the book, and each that builds on such a rule. Any other rule keeps its precedence."""
    own, found, late_types = set(grammar.types), set[str](), set[str]()

    def is_late(rule: Rule, number: int) -> bool:
        tested = entity_types([rule])
        if heading is not None and number >= heading:
            return bool(tested) or not rule.force  # `must` and `never` still bind the decoder
        missing = tested.intersection(book_types) - found
        is_stuck = missing - own or (missing and not can_match(rule, found))
        return bool(is_stuck or tested & (late_types - found))

    for number, (name, rules) in enumerate(grammar.passes):
        late = [rule for rule in rules if is_late(rule, number)]
        rules[:] = [rule for rule in rules if rule not in late]
        found.update(*(types_in(rule) for rule in rules if rule.force != "never"))
        late_types.update(*(types_in(rule) for rule in late if rule.force != "never"))
        grammar.after_book += [Pass(name, late)] if late else []
