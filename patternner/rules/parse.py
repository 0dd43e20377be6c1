"""The parser of rules: patterns with their markers and weights, and the headings above them.

A book has up to 50,000 lines and is read at each start, so this is a plain recursive descent
that parses each distinct term once.
"""

import re
from collections.abc import Iterator
from typing import Any

from patternner.errors import PatternnerError
from patternner.formats.source import split_lines
from patternner.rules.joint import read_feature
from patternner.rules.layers import (
    ANCHORS,
    ENTITIES,
    HEAD,
    JOINT,
    LAYER_NAMES,
    LAYER_SPECS,
    TAIL,
    TRIGGER,
    LayerSpec,
    spec_of,
)
from patternner.rules.paths import read_paths
from patternner.rules.patterns import PatternParser
from patternner.rules.rule import (
    FIRST,
    MARKER_LEADS,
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
    rf"<(?:no (?P<no>entity|earlier|marker)|(?P<lead>/|in |whole |)(?P<type>{NAME}|[*])"
    rf"|(?P<later>{NAME}) after (?P<earlier>{NAME}))>"
)
_WEIGHT = re.compile(r"[-+−](?:\d+[.,]?\d*|\.\d+)(?:e[-+]?\d+)?(?<!,)")
_LINK = re.compile(rf"=>\s*(?:no relation(?!\S)|({NAME}))")
# The next term, if blanks show where it ends.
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
_MARKER_KINDS = {lead: kind for kind, lead in MARKER_LEADS.items()}
_GAP_CLASSES: tuple[list[str], ...] = ([], ["open"], ["close"], ["close", "open"])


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
    """A layer's name as a user gave it, checked. `others` are allowed too."""
    if name.lower() not in (*LAYER_NAMES, *others):
        hint = did_you_mean(name, LAYER_NAMES) or f" Use {', '.join(LAYER_NAMES)}."
        raise PatternnerError(f"there is no layer {name}.{hint}")
    return name.lower()


class RuleParser(PatternParser):
    """Reads one statement at a time. It remembers the terms that it has read."""

    def __init__(self, *, phrases: bool = False) -> None:
        super().__init__(phrases=phrases)
        self._seen: dict[str, Pattern | Marker | float] = {}

    def rule(self, section: Section) -> Rule | None:
        """The rest of the statement, or None if that is empty. A rule whose form shows its
        layer needs no heading."""
        if _JOINT.match(self.text, self.at):
            return self._joint_line()
        steps, marks, weight = self._body()
        self._require_end()
        if not steps and not marks and weight is None:
            return None
        counts = _COUNTS.match(self.text, self.at)
        support, confidence = (int(counts[1]), float(counts[2])) if counts else (None, None)
        spec = self._layer(steps, marks, section.layer)
        if spec.is_link and marks and steps[-1:] == [END]:
            marks = [marks[0]._replace(step=len(steps) - 1)]  # a gap of this sentence
        level = section.level if spec.name == section.layer else 1
        if whole := any(marker.kind == "whole" for _, marker in marks):
            marks[0] = self._opening(marks)
        place = level, self.file, self.number, "", spec.name, whole
        rule = Rule(tuple(steps), tuple(marks), weight, support, confidence, *place)
        self._check(rule, spec)
        return rule

    def _body(self) -> tuple[list[Pattern], list[Mark], float | tuple[WeightList, ...] | None]:
        """A rule's steps, its marks and its weight."""
        steps, marks = list[Pattern](), list[Mark]()
        if "=>" in self.text and (paths := read_paths(self)):
            steps.append(paths)
        while True:
            term: Any = _TERM.match(self.text, self.at)
            if (part := self._seen.get(term[1])) is not None:
                self.at = term.end()
            elif self.at_end():
                return steps, marks, None
            elif self.peek() == "{":
                return steps, marks, self._weight_lists()
            else:
                part = self._part()
                if self.at == term.end():
                    self._seen[term[1]] = part
            if isinstance(part, float):
                return steps, marks, part
            if isinstance(part, Marker):
                marks.append(Mark(len(steps), part))
            else:
                steps.append(part)

    def _require_end(self) -> None:
        if not self.at_end():
            self.fail("nothing but a # comment may follow the weight.")

    def _opening(self, marks: list[Mark]) -> Mark:
        """The first mark of a rule about whole spans, as a plain opening."""
        (first, opening), (past, closing) = marks[0], marks[-1]
        is_pair = len(marks) == 2 and closing == Marker("close", opening.type)
        if not is_pair or opening.kind != "whole" or first == past:
            self.fail("a rule with <whole T> has just one more marker: </T>, after some words.", 0)
        return Mark(first, Marker("open", opening.type))

    def _joint_line(self) -> Rule:
        self.expect(_JOINT, JOINT)
        rule = read_feature(self)._replace(weight=self._weight(), file=self.file, line=self.number)
        self._require_end()
        return rule

    def _layer(self, steps: list[Pattern], marks: list[Mark], headed: str) -> LayerSpec:
        """The first layer that fits a rule's `=>` or its anchors, or else that of its heading."""
        is_link = any(mark.marker.kind == "link" for mark in marks)
        anchors = kinds_in(steps).intersection(ANCHORS) if _ANCHOR.search(self.text) else set()
        if is_link and (len(marks) > 1 or marks[0].step < len(steps)):
            self.fail("=> and its relation come last in a rule, which has no other marker.", 0)
        if is_link or anchors:
            for spec in LAYER_SPECS:
                if spec.is_link == is_link and anchors.issubset(spec.anchors):
                    return spec
            self.fail(f"{TRIGGER} is for events, and {HEAD} and {TAIL} are for relations.", 0)
        spec = spec_of(headed if headed in LAYER_NAMES else ENTITIES)
        if spec.is_link and marks:
            self.fail(f"under {headed}:, a rule ends with its relation, as in => works_for.", 0)
        return spec

    def _check(self, rule: Rule, spec: LayerSpec) -> None:
        steps, marks = rule.steps, rule.marks
        if not marks:
            example = "<role> or => relation" if spec.in_frames else "<pers> or </pers>"
            self.fail(f"this rule has no marker. Add one such as {example}.", 0)
        if spec.sole_type and {marker.type for _, marker in marks} - {spec.sole_type, ""}:
            self.fail(f"the words that relate {HEAD} to {TAIL} are marked <{spec.sole_type}>.", 0)
        if rule.level > 1 and not spec.nests:
            self.fail(f"{rule.layer} do not nest, so they have no level {rule.level}.", 0)
        has_lists = isinstance(rule.weight, tuple)
        if has_lists and (rule.whole or any(_is_untyped(marker) for _, marker in marks)):
            self.fail("a rule with <whole T> or <*> takes one weight, not a list.", 0)
        if has_lists and spec.is_link:
            self.fail("a relation takes one weight, not a list.", 0)
        if START in steps[1:] or (steps[:1] == (START,) and marks[0].step == 0):
            self.fail("^ is the start of the sentence, so it must come first.", 0)
        if END in steps and (END in steps[:-1] or marks[-1].step == len(steps)):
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
        """None for `<no marker>`."""
        found = self.expect(_MARKER, "a marker such as <pers>, </pers>, <in pers> or <no entity>")
        if found["no"]:
            return {"entity": OUTSIDE, "earlier": FIRST}.get(found["no"])
        if found["later"]:
            return Marker("follows", self.unquoted(found["later"]), self.unquoted(found["earlier"]))
        name = "" if found["type"] == "*" else self.unquoted(found["type"])
        return Marker(_MARKER_KINDS[found["lead"]], name)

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
        if [marker.type and marker.kind for marker in gap] not in _GAP_CLASSES:
            self.fail("a list weighs <pers>, </pers>, </pers><org> or <no marker>.", start)
        return gap


def _is_untyped(marker: Marker) -> bool:
    """Whether it is `<*>` or the like."""
    return marker.kind in MARKER_LEADS and not marker.type
