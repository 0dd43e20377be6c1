"""The changes of rules that are worth trying for one mistake.

They come in *families*. In a family of rules, each is narrower than those before it.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from patternner.repair.repairs import EntryEdit, RepairKind
from patternner.rules.rule import (
    OUTSIDE,
    Both,
    Mark,
    Marker,
    Not,
    Pattern,
    Repeat,
    Rule,
    Whole,
    conjuncts,
    is_test,
    one_word,
)
from patternner.text.learned_lists import unit_of
from patternner.text.vocabulary import END, START, Item

_CONTEXTS = ((0, 0), (1, 0), (0, 1), (1, 1), (2, 2), (4, 4))
"""How many tokens a rule quotes before a mistake and after it."""
_SUFFIX, _MOST_EDGES = 3, 3

TokenSpan = tuple[int, int, str]
"""An entity's first token, the one after its last, and its type as the rules name it."""


class RepairCandidate(NamedTuple):
    """A change, before it has a weight and before it is known to work."""

    kind: RepairKind
    new: Rule | None = None
    """Unless it takes the place of an `old` rule, its weight is only a sign."""
    old: Rule | None = None
    entries: tuple[EntryEdit, ...] = ()
    is_general: bool = False
    """Whether it reaches beyond the mistake's words, so that a corpus has to speak for it."""

    @property
    def needs_weight(self) -> bool:
        return bool(self.new and not self.old)


class Sentence(NamedTuple):
    """A mistake among its tokens. The first and the last stand for the sentence's edges."""

    forms: Sequence[str]
    shapes: Sequence[str]
    wanted: Sequence[TokenSpan]
    found: Sequence[TokenSpan]
    level: int

    @property
    def start(self) -> int:
        return min(span[0] for span in (*self.wanted, *self.found))

    @property
    def end(self) -> int:
        return max(span[1] for span in (*self.wanted, *self.found))

    def quoted(self, start: int, end: int) -> list[Pattern]:
        """A test for each of some tokens, as far as the sentence goes."""
        edges = {0: START, len(self.forms) - 1: END}
        places = range(max(start, 0), min(end, len(self.forms)))
        return [edges.get(place) or Item("form", self.forms[place]) for place in places]

    def rule(
        self,
        start: int,
        inside: Sequence[Pattern],
        context: tuple[int, int],
        marks: Iterable[tuple[int, Marker]],
        sign: float = 1.0,
    ) -> Rule:
        """Tests for the tokens from `start` on, between their quoted context. Each marker comes
        with its gap in the sentence."""
        before, end = self.quoted(start - context[0], start), start + len(inside)
        steps = (*before, *inside, *self.quoted(end, end + context[1]))
        placed = tuple(Mark(gap - start + len(before), marker) for gap, marker in marks)
        return Rule(steps, placed, sign, level=self.level)


def rules_on_spans(sentence: Sentence) -> Iterator[list[RepairCandidate]]:
    """Rules for the whole of the entity that is wanted, and exceptions for the one that is not."""
    spans: list[tuple[RepairKind, TokenSpan, float]] = []
    if len(sentence.wanted) == 1:
        spans.append(("rule", sentence.wanted[0], 1.0))
    if len(sentence.found) == 1:
        start, end, name = sentence.found[0]
        spans.append(("exception", (start, end, name if sentence.wanted else ""), -1.0))
    for kind, (start, end, name), sign in spans:
        marks = (start, Marker("open", name)), (end, Marker("close", name))
        words = sentence.quoted(start, end)
        shapes: list[Pattern] = [Item("shape", shape) for shape in sentence.shapes[start:end]]
        general = [(shapes, context) for context in _CONTEXTS[1:4]]
        if len(last := sentence.forms[end - 1]) > _SUFFIX + 1 and last.isalpha():
            ending = Both((shapes[-1], Item("suffix", last[-_SUFFIX:])))
            general.append(([*shapes[:-1], ending], (0, 0)))
        if end - start > 1:
            general += [([words[0], *shapes[1:]], (0, 0)), ([*shapes[:-1], words[-1]], (0, 0))]
        for is_general, forms in ((False, product([words], _CONTEXTS)), (True, general)):
            rules = (sentence.rule(start, tests, context, marks, sign) for tests, context in forms)
            yield [
                RepairCandidate(kind, rule._replace(whole=True), is_general=is_general)
                for rule in rules
            ]


def rules_on_edges(sentence: Sentence) -> list[RepairCandidate]:
    """For an entity that starts or ends in the wrong place: one marker, and a word beside it."""
    if not (sentence.wanted and sentence.found):
        return []
    wanted, found = _markers(sentence, sentence.wanted), _markers(sentence, sentence.found)
    gaps = [gap for gap in wanted if _kinds(wanted[gap]) != _kinds(found[gap])]
    return [
        RepairCandidate(
            "rule", sentence.rule(gap, [], context, product([gap], wanted[gap])), is_general=True
        )
        for gap in gaps[:_MOST_EDGES]
        for context in _CONTEXTS[1:4]
        if wanted[gap]
    ]


def rules_on_every_gap(sentence: Sentence) -> list[RepairCandidate]:
    """The last resort: the mistake's words, with each marker that they should have."""
    start, words = sentence.start, sentence.quoted(sentence.start, sentence.end)
    markers = _markers(sentence, sentence.wanted)
    marks = [(gap, marker) for gap in markers for marker in markers[gap]]
    whole_sentence = (len(sentence.forms),) * 2
    plain = [mark for mark in marks if start < mark[0] < sentence.end or mark[1] != OUTSIDE]
    return [
        RepairCandidate("rule", sentence.rule(start, words, context, chosen))
        for context in (*_CONTEXTS, whole_sentence)
        for chosen in (plain, marks)  # the gaps at its ends may be a neighbour's too
        if chosen
    ]


def _markers(sentence: Sentence, spans: Sequence[TokenSpan]) -> dict[int, list[Marker]]:
    """What some spans put at each gap of the mistake."""
    markers: dict[int, list[Marker]] = {g: [] for g in range(sentence.start, sentence.end + 1)}
    for start, end, name in sorted(spans):
        markers[start].append(Marker("open", name))
        markers[end].append(Marker("close", name))
        for gap in range(start + 1, end):
            markers[gap].append(Marker("inside", name))
    return {gap: at_gap or [OUTSIDE] for gap, at_gap in markers.items()}


def _kinds(markers: Iterable[Marker]) -> list[str]:
    return [marker.kind for marker in markers]


def narrowings(
    sentence: Sentence, blamed: Rule, lists: Mapping[str, str]
) -> Iterator[RepairCandidate]:
    """The rule with one word barred from a step beside one of its markers."""
    start, end, steps = sentence.start, sentence.end, blamed.steps
    places = {"open": (start - 1, start), "close": (end - 1, end)}
    barred = dict.fromkeys(
        (step + side, place)
        for step, marker in blamed.marks
        for side in (-1, 0)
        for place in (
            [places[marker.kind][side + 1]] if marker.kind in places else (start, end - 1)
        )
        if 0 <= step + side < len(steps) and 0 < place < len(sentence.forms) - 1
    )
    for number, place in barred:
        if narrow := _without(steps[number], Item("form", sentence.forms[place]), lists):
            narrowed = (*steps[:number], narrow, *steps[number + 1 :])
            new = Rule(narrowed, blamed.marks, blamed.weight, level=blamed.level)
            yield RepairCandidate("narrowing", new._replace(whole=blamed.whole), blamed)


def _without(step: Pattern, word: Item, lists: Mapping[str, str]) -> Pattern | None:
    if isinstance(step, Repeat):
        inner = _without(step.pattern, word, lists)
        return inner and replace(step, pattern=inner)
    if isinstance(step, Whole) and step.kind == "list" and unit_of(lists[step.name]):
        step = one_word(step)
    # Without its one word, a step would match nothing: that is a rejection.
    if not is_test(step) or step in (START, END) or any(map(_is_one_word, conjuncts(step))):
        return None
    return Both((*conjuncts(step), Not(word)))


def _is_one_word(test: Pattern) -> bool:
    return isinstance(test, Item) and test.kind in ("form", "lower", "lemma")
