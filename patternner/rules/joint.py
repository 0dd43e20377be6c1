"""The rule lines that the joint search weighs.

Such a line has no pattern. It names a feature, with arguments:
`joint:roles(works_for.head, lives_in.head)`.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from patternner.rules.layers import JOINT
from patternner.rules.rule import Rule
from patternner.rules.scanner import NAME, Scanner, did_you_mean
from patternner.text.places import TAGS
from patternner.text.spelling import normal_lower
from patternner.text.vocabulary import Item

Key = tuple[str, ...]
"""A feature's name, then its arguments."""
LOCAL, SEGMENT, GLOBAL = "local", "segment", "global"
AGREEMENT = ("differ", "agree")
SIDES = ("head", "tail")
EDGE = "edge"
CASES = ("X", "x", "d", ".", EDGE)
"""A word starts with a capital, another letter, a digit or a sign; or the sentence ends."""
CASE_RUNS = 4
LENGTHS = ("1", "2", "3", "4", "more")
_CHOICES = {"agreement": AGREEMENT, "case": CASES, "length": LENGTHS, "tag": (*TAGS, EDGE)}
_FORMS = {
    "cases": (f"[Xxd.]{{1,{CASE_RUNS}}}", f"up to {CASE_RUNS} of X, x, d and ., such as XxX"),
    "role": (rf".+\.({'|'.join(SIDES)})", "a relation and its side, such as works_for.head"),
}
_NAME = re.compile(NAME)


class JointFeature(NamedTuple):
    """One thing that the joint search counts."""

    group: str
    """What it looks at: one decision's score, one entity's words, or several decisions."""
    arguments: tuple[str, ...]
    """What each is: a type, a relation, a role, an agreement, a word, and so on."""
    meaning: str
    """In words, with a place for each argument."""
    unordered: bool = False


_ROLES = ("role", "role")
FEATURES = {
    "markers": JointFeature(LOCAL, (), "an entity, times the log odds that the markers give it"),
    "pairs": JointFeature(LOCAL, (), "a relation, times its score less that for no relation"),
    "ends": JointFeature(LOCAL, (), "a relation, times the log probability of its two entities"),
    "entity": JointFeature(LOCAL, ("type",), "any {}"),
    "relation": JointFeature(LOCAL, ("relation",), "any {}"),
    "listed": JointFeature(SEGMENT, ("type", "list"), "a {} that is a whole entry of @{}"),
    "case": JointFeature(SEGMENT, ("type", "cases"), "a {} whose words have the cases {}"),
    "length": JointFeature(SEGMENT, ("type", "length"), "a {} whose length in tokens is {}"),
    "after": JointFeature(SEGMENT, ("type", "tag"), "a {} that comes after {}"),
    "before": JointFeature(SEGMENT, ("type", "tag"), "a {} that comes before {}"),
    "opens": JointFeature(
        SEGMENT, ("case", "case"), "an entity that opens between the cases {} and {}"
    ),
    "closes": JointFeature(
        SEGMENT, ("case", "case"), "an entity that closes between the cases {} and {}"
    ),
    "same_name": JointFeature(GLOBAL, ("agreement",), "two mentions of one name, whose types {}"),
    "coordinated": JointFeature(GLOBAL, ("agreement",), "two coordinated entities, whose types {}"),
    "part_whole": JointFeature(
        GLOBAL, ("word", "agreement"), 'two entities joined by "{}", whose types {}'
    ),
    "neighbours": JointFeature(GLOBAL, ("type", "word", "type"), 'a {} joined by "{}" to a {}'),
    "roles": JointFeature(GLOBAL, _ROLES, "an entity that is both {} and {}", unordered=True),
    "two_roles": JointFeature(GLOBAL, ("agreement",), "an entity in two relations, whose roles {}"),
    "dependents": JointFeature(
        GLOBAL,
        ("word", "agreement"),
        'two entities joined by "{}" and related to a third, whose roles {}',
    ),
    "coordinated_roles": JointFeature(
        GLOBAL, ("agreement",), "two coordinated entities related to a third, whose roles {}"
    ),
    "triangle": JointFeature(
        GLOBAL, ("relation",) * 3, "three entities joined by {}, {} and {}", unordered=True
    ),
    "both_ways": JointFeature(
        GLOBAL, ("relation",) * 2, "a pair with {} one way and {} the other", unordered=True
    ),
    "apart": JointFeature(GLOBAL, (), "two relations close by that share no entity"),
}
UNSTATED: dict[Key, float] = {("markers",): 1.0, ("pairs",): 1.0}
"""The weights that hold where a book has no line for them. Any other is then 0."""


def canonical(name: str, *arguments: str) -> Key:
    """The one key of a feature whose arguments may come in any order."""
    return (name, *(sorted(arguments) if FEATURES[name].unordered else arguments))


def joint_line(key: Key, weight: float | None = None) -> Rule:
    return Rule((Item(JOINT, key),), (), weight, layer=JOINT)


def read_feature(scanner: Scanner) -> Rule:
    """Read a name and its arguments, as a line that still lacks its weight."""
    found = scanner.expect(_NAME, "the name of a feature, as in joint:coordinated(agree)")
    if (name := found[0]) not in FEATURES:
        hint = did_you_mean(name, FEATURES)
        scanner.fail(f"there is no feature named {name}.{hint}", found.start())
    kinds, arguments = FEATURES[name].arguments, list[str]()
    usage = f"write this feature as {JOINT}:{name}({', '.join(kinds)})."
    for kind in kinds:
        if not scanner.take("," if arguments else "("):
            scanner.fail(usage)
        found = scanner.expect(_NAME, f"a {kind}, in quotes if it is a sign")
        value = scanner.unquoted(found[0])
        if value not in _CHOICES.get(kind, [value]):
            scanner.fail(f"expected one of {', '.join(_CHOICES[kind])}.", found.start())
        if kind in _FORMS and not re.fullmatch(_FORMS[kind][0], value):
            scanner.fail(f"expected {_FORMS[kind][1]}.", found.start())
        arguments.append(normal_lower(value) if kind == "word" else value)
    if kinds and not scanner.take(")"):
        scanner.fail(usage)
    return joint_line(canonical(name, *arguments))


def key_of(rule: Rule) -> Key:
    (item,) = rule.steps
    assert isinstance(item, Item)
    return item.value


def weights_by_key(lines: Iterable[Rule]) -> dict[Key, float]:
    sums: dict[Key, float] = {}
    for line in lines:
        sums[key_of(line)] = sums.get(key_of(line), 0.0) + (line.marker_weight or 0)
    return sums


def arguments_of(key: Key, *kinds: str) -> list[str]:
    """A feature's arguments of some kinds."""
    named = zip(FEATURES[key[0]].arguments, key[1:], strict=True)
    return [value for kind, value in named if kind in kinds]


def types_in(rule: Rule) -> list[str]:
    """The types and relations that a line of any layer names."""
    if not rule.is_joint:
        return [marker.type for _, marker in rule.marks]
    roles = (role.rpartition(".")[0] for role in arguments_of(key_of(rule), "role"))
    return [*arguments_of(key_of(rule), "type", "relation"), *roles]


def meaning(key: Key) -> str:
    """What a feature counts, in English."""
    return FEATURES[key[0]].meaning.format(*key[1:])
