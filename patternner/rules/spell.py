"""Write rules as text. Each rule has one spelling, which `parse` reads back."""

import hashlib
import json
import re
from collections.abc import Iterable
from functools import lru_cache

from patternner.rules.layers import ANCHORS, JOINT
from patternner.rules.rule import (
    MARKER_LEADS,
    REPEAT_SIGNS,
    SKIP,
    Both,
    Choice,
    GapClass,
    Marker,
    Not,
    Pattern,
    Repeat,
    Rule,
    WeightList,
    Whole,
    conjuncts,
)
from patternner.text.kinds import PATH
from patternner.text.places import TAGS
from patternner.text.vocabulary import PARTS, Item, without_part

WORD = r"\w[\w\u0300-\u036f'’.\-]*"
"""What may be written without quotes."""
SIGNS = {"any": "_", "start": "^", "end": "$"}
KEYWORDS = ("must", "never", "_")
_is_word = re.compile(WORD).fullmatch
_SIGN_OF_REPEAT = {bounds: sign for sign, bounds in REPEAT_SIGNS.items()}
_RULE_WIDTH = 52


def spell_rule(rule: Rule) -> str:
    """The pattern and its markers."""
    return _join(parts_of(rule))


def _join(parts: Iterable[str | Marker]) -> str:
    return " ".join(part if isinstance(part, str) else spell_marker(part) for part in parts)


def parts_of(rule: Rule, *, brief: bool = True) -> list[str | Marker]:
    """In the order of its line: its force and its steps, spelled, and its markers. Where it is
    `brief`, a list under `&` or `!` goes without `.word`, which it means there anyway."""
    # An entity rule keeps `_*`, since its id hangs on its spelling and books quote those ids.
    dots = SKIP if rule.spec.in_frames else None
    parts: list[str | Marker] = [
        "..." if step == dots else spell(_brief(step) if brief else step) for step in rule.steps
    ]
    if rule.spec.is_link and (paths := lone_paths(rule)):
        parts = [" & ".join(path.value for path in paths)]
    for step, marker in reversed(rule.marks):
        if rule.whole and marker.kind == "open":
            marker = marker._replace(kind="whole")
        parts.insert(len(parts) if marker.kind == "link" else step, marker)
    return [rule.force, *parts] if rule.force else parts


def _brief(step: Pattern, *, is_inner: bool = False) -> Pattern:
    match step:
        case Both(tests):
            return Both(tuple(_brief(test, is_inner=True) for test in tests))
        case Not(test):
            return Not(_brief(test, is_inner=True))
        case Item("list", name) if is_inner and name.endswith(PARTS[0]):
            return Whole("list", without_part(name))
    return step


def lone_paths(rule: Rule) -> list[Item]:
    """The paths that a rule asks for, if it asks for nothing else."""
    tests = conjuncts(rule.steps[0]) if len(rule.steps) == 1 else ()
    paths = [test for test in tests if isinstance(test, Item) and test.kind == PATH]
    return paths if len(paths) == len(tests) else []


def rule_id(rule: Rule) -> str:
    """A name that depends on what the rule says, not on its weight, so mining again keeps it."""
    text = f"{rule.layer} {rule.level} {_join(parts_of(rule, brief=False))}"
    return hashlib.blake2b(text.encode(), digest_size=5).hexdigest()


def spell_line(rule: Rule) -> str:
    """As a book has it, with its weight and its counts."""
    line = f"{spell_rule(rule):{_RULE_WIDTH}} {spell_weight(rule)}".rstrip()
    if rule.support is None:
        return line
    return f"{line}   # support {rule.support}, confidence {rule.confidence:.3f}"


def spell_weight(rule: Rule) -> str:
    if not isinstance(rule.weight, tuple):
        return "" if rule.weight is None else _number(rule.weight)
    return " ".join(map(_weight_list, rule.weight))


def _weight_list(weights: WeightList) -> str:
    entries = (f"{spell_gap(gap)} {_number(weight)}" for gap, weight in weights)
    return "{" + ", ".join(entries) + "}"


def spell_gap(gap: GapClass) -> str:
    return "".join(map(spell_marker, gap)) or "<no marker>"


@lru_cache(maxsize=1024)
def spell_marker(marker: Marker) -> str:
    if marker.kind in ("outside", "first"):
        return "<no entity>" if marker.kind == "outside" else "<no earlier>"
    if marker.kind == "link":
        return f"=> {_name(marker.type) if marker.type else 'no relation'}"
    if marker.kind == "follows":
        return f"<{_name(marker.type)} after {_name(marker.after)}>"
    return f"<{MARKER_LEADS[marker.kind]}{_name(marker.type) if marker.type else '*'}>"


def spell(pattern: Pattern) -> str:
    match pattern:
        case Item():
            return _spell_item(pattern)
        case Whole(kind, name):
            return _spell_item(Item(kind, name))
        case Not(test):
            return f"!{_bracket(test, Both)}"
        case Both(tests):
            return "&".join(map(spell, tests))
        case Choice(options):
            return f"({' | '.join(' '.join(map(spell, option)) for option in options)})"
        case Repeat(inner, least, most):
            short = _SIGN_OF_REPEAT.get((least, most))
            text = _bracket(inner, Repeat)
            if short == "*" and not (text in TAGS or text == "_" or text[-1] in ')"'):
                text = f"({text})"  # `very*` would be a prefix
            return text + (short or f"{{{least},{'' if most is None else most}}}")


def _bracket(pattern: Pattern, looser: type) -> str:
    """In brackets if it is of the type that binds more loosely than what is around it."""
    return f"({spell(pattern)})" if isinstance(pattern, looser) else spell(pattern)


@lru_cache(maxsize=1 << 16)
def _spell_item(item: Item) -> str:
    kind, value = item
    if isinstance(value, Item):
        return f"{kind}:{_spell_item(value)}"
    if kind == JOINT:
        name, *arguments = value
        return f"{JOINT}:{name}" + f"({', '.join(map(_name, arguments))})" * bool(arguments)
    if kind in ANCHORS and not value:
        return kind
    bare = _is_word(value) and value not in KEYWORDS and value not in TAGS
    match kind:
        case "any" | "start" | "end":
            return SIGNS[kind]
        case "tag":
            return value
        case "form":
            return quote(value)
        case "lemma" if bare and value == value.lower():
            return value
        case "prefix" if bare:
            return f"{value}*"
        case "suffix":
            return f"*{_name(value)}"
        case "list":
            return f"@{_name(value)}"
        case "class":
            return f"~{_name(value)}"
        case "entity":
            return f"[{_name(value)}]"
        case "regex":
            return f"/{value}/"
    return f"{kind}:{_name(value)}"


def _name(text: str) -> str:
    return text if _is_word(text) else quote(text)


def quote(text: str) -> str:
    """JSON's quoting, with all that is invisible escaped, so that a rule stays on its line."""
    return json.dumps(text, ensure_ascii=not text.isprintable())


def _number(weight: float) -> str:
    short = f"{weight:+.2f}"
    return short if float(short) == weight else f"{weight:+}"
