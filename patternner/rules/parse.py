"""Read rules: patterns, with their markers and weights.

A book has up to 50,000 lines and is read at each start, so this is a plain recursive descent
that parses each distinct term once.
"""

import re
from collections.abc import Iterator
from typing import Any, Literal

from patternner.errors import PatternnerError
from patternner.formats.source import split_lines
from patternner.rules.joint import read_feature
from patternner.rules.layers import (
    ARGUMENTS,
    DESCRIPTOR,
    DESCRIPTORS,
    ENTITIES,
    HEAD,
    JOINT,
    LAYER_NAMES,
    RELATIONS,
    TAIL,
    TRIGGER,
)
from patternner.rules.paths import read_paths
from patternner.rules.patterns import PatternParser
from patternner.rules.rule import (
    FIRST,
    OUTERMOST,
    OUTSIDE,
    GapClass,
    Mark,
    Marker,
    Pattern,
    Rule,
    Section,
    WeightList,
    kinds_in,
)
from patternner.rules.scanner import NAME, QUOTED, did_you_mean
from patternner.text.vocabulary import END, START

LARGEST_WEIGHT = 1e6

_MARKER = re.compile(
    rf"<(?:no (entity|earlier|marker)|(/|in |whole |)({NAME}|[*])|({NAME}) after ({NAME}))>"
)
_WEIGHT = re.compile(r"[-+−](?:\d+[.,]?\d*|\.\d+)(?:e[-+]?\d+)?(?<!,)")
# The next term, if blanks show where it ends.
_LINK = re.compile(rf"=>\s*(?:no relation(?!\S)|({NAME}))")
_TERM = re.compile(
    rf'\s*(<(?:in|no|whole) \S*|=> (?:no relation|\S+)|(?:[^\s"]|{QUOTED})*+(?!\s*&)|)'
)
_COUNTS = re.compile(r"#\s*support (\d{1,18}), confidence (\d(?:\.\d+)?)")
_SECTION = re.compile(
    rf"({'|'.join(LAYER_NAMES)}|{JOINT})?\s*(?:(?:level )?([1-9]\d?))?", re.IGNORECASE
)
_HEADING = re.compile(rf"\s*((?:{'|'.join(LAYER_NAMES)}|level)[^:]*|{JOINT}):\s*(#.*)?")
_JOINT = re.compile(rf"\s*{JOINT}:")
_ANCHOR = re.compile(f"{HEAD}|{TAIL}|{TRIGGER}|[$]\\w")
_MARKER_KINDS: dict[str, Literal["open", "close", "inside", "whole"]] = {
    "": "open",
    "/": "close",
    "in ": "inside",
    "whole ": "whole",
}


def parse_rules(text: str, file: str, section: Section = OUTERMOST) -> Iterator[Rule]:
    """The rules of a book's file. Those before any heading are in `section`."""
    parser = RuleParser()
    for number, line in enumerate(split_lines(text), 1):
        if headed := heading(line):
            section = headed
            continue
        parser.start(line.rstrip(), file, number)
        if rule := parser.rule(section):
            yield rule


def heading(line: str) -> Section | None:
    """The section that a line such as `triggers:` or `level 2:` starts."""
    found = _HEADING.fullmatch(line.rstrip())
    return parse_section(found[1]) if found else None


def parse_section(text: str) -> Section | None:
    """A layer, a level or both: `relations`, `2`, `arguments level 2`."""
    found = _SECTION.fullmatch(text.strip())
    if not found or not found[0]:
        return None
    return Section((found[1] or ENTITIES).lower(), int(found[2] or 1))


def layer_named(name: str, *others: str) -> str:
    if name.lower() not in (*LAYER_NAMES, *others):
        hint = did_you_mean(name, LAYER_NAMES) or f" Use {', '.join(LAYER_NAMES)}."
        raise PatternnerError(f"there is no layer {name}.{hint}")
    return name.lower()


class RuleParser(PatternParser):
    def __init__(self, *, phrases: bool = False) -> None:
        super().__init__(phrases=phrases)
        self._seen: dict[str, Pattern | Marker | float] = {}

    def rule(self, section: Section) -> Rule | None:
        """The rest of the statement, or None if that is empty. A rule whose form shows its
        layer needs no heading."""
        text = self.text
        if _JOINT.match(text, self.at):
            return self._joint_line()
        steps: list[Pattern] = []
        marks: list[Mark] = []
        weight: Any = None
        if "=>" in text and (paths := read_paths(self)):
            steps.append(paths)
        while weight is None:
            term: Any = _TERM.match(text, self.at)
            if (part := self._seen.get(term[1])) is not None:
                self.at = term.end()
            elif self.at_end():
                break
            elif self.peek() == "{":
                weight = self._weight_lists()
                break
            else:
                part = self._part()
                if self.at == term.end():
                    self._seen[term[1]] = part
            if isinstance(part, Marker):
                marks.append(Mark(len(steps), part))
            elif isinstance(part, float):
                weight = part
            else:
                steps.append(part)
        if not self.at_end():
            self.fail("nothing but a # comment may follow the weight.")
        if not steps and not marks and weight is None:
            return None
        counts = _COUNTS.match(text, self.at)
        support, confidence = (int(counts[1]), float(counts[2])) if counts else (None, None)
        layer = self._layer(steps, marks, section.layer)
        if layer == RELATIONS and marks and steps[-1:] == [END]:
            marks = [marks[0]._replace(step=len(steps) - 1)]  # a gap of this sentence
        level = section.level if layer == section.layer else 1
        if whole := any(marker.kind == "whole" for _, marker in marks):
            marks[0] = self._opening(marks)
        place = level, self.file, self.number, "", layer, whole
        rule = Rule(tuple(steps), tuple(marks), weight, support, confidence, *place)
        self._check(rule)
        return rule

    def _opening(self, marks: list[Mark]) -> Mark:
        """That of a rule about whole spans."""
        (first, opening), (past, closing) = marks[0], marks[-1]
        name = opening.type
        if (len(marks), opening.kind, closing) != (
            2,
            "whole",
            Marker("close", name),
        ) or first == past:
            self.fail("a rule with <whole T> has just one more marker: </T>, after some words.", 0)
        return Mark(first, Marker("open", name))

    def _joint_line(self) -> Rule:
        self.expect(_JOINT, JOINT)
        rule = read_feature(self)._replace(weight=self._weight(), file=self.file, line=self.number)
        if not self.at_end():
            self.fail("nothing but a # comment may follow the weight.")
        return rule

    def _layer(self, steps: list[Pattern], marks: list[Mark], headed: str) -> str:
        linked = any(mark.marker.kind == "link" for mark in marks)
        kinds = kinds_in(steps) if _ANCHOR.search(self.text) else set()
        paired = HEAD in kinds or TAIL in kinds
        if linked and (len(marks) > 1 or marks[0].step < len(steps)):
            self.fail("=> and its relation come last in a rule, which has no other marker.", 0)
        if TRIGGER in kinds and (paired or linked):
            self.fail(f"{TRIGGER} is for events, and {HEAD} and {TAIL} are for relations.", 0)
        if linked or paired or TRIGGER in kinds:
            return RELATIONS if linked else DESCRIPTORS if paired else ARGUMENTS
        if headed == RELATIONS and marks:
            self.fail("under relations:, a rule ends with its relation, as in => works_for.", 0)
        return ENTITIES if headed == JOINT else headed

    def _check(self, rule: Rule) -> None:
        if not rule.marks:
            example = "<pers> or </pers>" if rule.layer == ENTITIES else "<role> or => relation"
            self.fail(f"this rule has no marker. Add one such as {example}.", 0)
        if rule.layer == DESCRIPTORS and {own.type for _, own in rule.marks} - {DESCRIPTOR, ""}:
            self.fail(f"the words that relate {HEAD} to {TAIL} are marked <{DESCRIPTOR}>.", 0)
        if rule.level > 1 and rule.layer in (RELATIONS, DESCRIPTORS):
            self.fail(f"{rule.layer} do not nest, so they have no level {rule.level}.", 0)
        is_untyped = any(m.kind in _MARKER_KINDS.values() and not m.type for _, m in rule.marks)
        if isinstance(rule.weight, tuple) and (rule.whole or is_untyped):
            self.fail("a rule with <whole T> or <*> takes one weight, not a list.", 0)
        if isinstance(rule.weight, tuple) and rule.layer == RELATIONS:
            self.fail("a relation takes one weight, not a list.", 0)
        if START in rule.steps[1:] or (rule.steps[:1] == (START,) and rule.marks[0].step == 0):
            self.fail("^ is the start of the sentence, so it must come first.", 0)
        if END in rule.steps and (END in rule.steps[:-1] or rule.marks[-1].step == len(rule.steps)):
            self.fail("$ is the end of the sentence, so it must come last.", 0)
        if isinstance(rule.weight, tuple) and len(rule.weight) != len(rule.marked_steps):
            self.fail(f"give one list of weights per marked gap: {len(rule.marked_steps)} here.")

    def _part(self) -> Pattern | Marker | float:
        if self.peek() == "<":
            if (marker := self._marker()) is None:
                self.fail("<no marker> belongs in a list of weights. Did you mean <no entity>?")
            return marker
        if self.peek() == "=":
            name = self.expect(_LINK, "=> and a relation, such as => works_for")[1]
            return Marker("link", self.unquoted(name) if name else "")
        if self.peek() == "|":
            self.fail("choices go between brackets, as in (street | road).")
        return self._weight() if self.peek() in "+-−" else self.step()

    def _marker(self) -> Marker | None:
        found = self.expect(_MARKER, "a marker such as <pers>, </pers>, <in pers> or <no entity>")
        if found[1]:
            return {"entity": OUTSIDE, "earlier": FIRST}.get(found[1])
        if found[4]:
            return Marker("follows", self.unquoted(found[4]), self.unquoted(found[5]))
        return Marker(_MARKER_KINDS[found[2]], "" if found[3] == "*" else self.unquoted(found[3]))

    def _weight(self) -> float:
        found = self.expect(_WEIGHT, "a weight with its sign, such as +1.50")
        weight = float(found[0].replace("−", "-").replace(",", "."))
        if abs(weight) > LARGEST_WEIGHT:
            self.fail(f"a weight may be at most {LARGEST_WEIGHT:,.0f}.", found.start())
        return weight

    def _weight_lists(self) -> tuple[WeightList, ...]:
        lists = []
        while self.take("{"):
            entries = []
            while not self.take("}"):
                entries.append((self._gap_class(), self._weight()))
                self.take(",")
            lists.append(tuple(entries))
        return tuple(lists)

    def _gap_class(self) -> GapClass:
        self.peek()
        start, markers = self.at, [self._marker()]
        while self.peek() == "<":
            markers.append(self._marker())
        gap = tuple(marker for marker in markers if marker)
        if [marker.type and marker.kind for marker in gap] not in (
            [],
            ["open"],
            ["close"],
            ["close", "open"],
        ):
            self.fail("a list weighs <pers>, </pers>, </pers><org> or <no marker>.", start)
        return gap
