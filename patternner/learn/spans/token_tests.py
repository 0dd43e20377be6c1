"""The tests that a short book's rules may use, where they may use each, and how well it reads."""

from collections.abc import Container, Mapping, Sequence
from functools import cache

import numpy as np

from patternner.arrays.items import item_counts
from patternner.arrays.ragged import Ragged, distinct, side_by_side
from patternner.kernels import engine
from patternner.kernels.mining import AFTER, ANY_TYPE, EDGE, FIRST, SLOTS
from patternner.learn.lists import roles
from patternner.learn.lists.roles import LearnedList
from patternner.learn.spans.candidates import CLOSES, GOES_ON, OPENS, Candidate, RuleForm
from patternner.learn.training_set import TrainingSet
from patternner.rules.rule import Not, Rule
from patternner.text.kinds import kind_named
from patternner.text.learned_lists import UNITS
from patternner.text.places import FINDING_KINDS, NOTHING
from patternner.text.vocabulary import ANY, PARTS, START, Item, without_part

_REPEATED = {
    *(Item("case", "capital"), Item("shape", "Xx")),
    *(Item("tag", tag) for tag in ("PROPN", "NOUN", "NUM")),
}
"""The tests, beside those of lists and of findings, that a rule may repeat."""
FEWEST_PARTS = 3
"""A rule quotes a spelling only if so many tenths of the corpus have it. The lists know the names
of one story better than a rule would."""
_SPANS = ("list", "entity")
"""The kinds of item that cover several tokens, and so have a first and a last."""
_NEARBY, _BEFORE, _FIRST, _INNER, _LAST, _AFTER = range(6)
# What each slot is to the span, in the order of SLOTS.
_PLACES = {
    OPENS: (_NEARBY, _BEFORE, -1, -1, -1, _FIRST, _NEARBY),
    CLOSES: (_NEARBY, _LAST, -1, -1, -1, _AFTER, _NEARBY),
    GOES_ON: (_NEARBY, _INNER, -1, -1, -1, _INNER, _NEARBY),
}
_IN_A_SPAN = (_NEARBY, _BEFORE, _FIRST, _INNER, _LAST, _AFTER, _NEARBY)
# Where a list makes sense, in a rule for its type and then in an exception.
_SENSIBLE = {
    roles.ALONE: ((_FIRST, _LAST), (_FIRST, _INNER, _LAST)),
    roles.STARTS: ((_FIRST, _INNER), (_BEFORE, _FIRST, _INNER, _LAST)),
    roles.ENDS: ((_INNER, _LAST), (_FIRST, _INNER, _LAST, _AFTER)),
    roles.BEFORE: ((_BEFORE,), (_BEFORE, _FIRST, _INNER)),
    roles.AFTER: ((_AFTER,), (_INNER, _LAST, _AFTER)),
    roles.CONTINUES: ((_INNER, _LAST), (_INNER, _AFTER)),
}


class TokenTests:
    """The tests that the rules of one section may use.

    They are numbered from 0: TOKEN, EDGE, the others with the commonest first, and last the
    negations of the learned lists.
    """

    def __init__(
        self,
        corpus: TrainingSet,
        lists: Mapping[str, LearnedList],
        support: int,
        without: Container[str] = (),
    ) -> None:
        """`lists` are the learned ones, by name. `without` are kinds of item."""
        self._types = ["", *corpus.columns.types]
        self._lists_of_words = {name for name, learned in lists.items() if learned.unit in UNITS}
        usable = _usable_items(corpus, support, without)
        items = [ANY, START, *(corpus.vocabulary.items[number] for number in usable)]
        self._numbers = np.full(len(corpus.vocabulary), -1)
        self._numbers[[engine.ANY, engine.START, *usable]] = np.arange(len(items))
        of_word = self.from_items(corpus.items.of_word).take(corpus.items.words)
        of_position = self.from_items(corpus.items.of_position)
        self.at = distinct(side_by_side(of_word, of_position), len(items))
        """The tests that hold at each position."""
        self.of_findings = {n for n, item in enumerate(items) if item.kind in FINDING_KINDS}
        self.ends = _first_and_last(items)
        """For the test of an entry's words, those of its first and of its last."""
        named = [lists.get(without_part(v)) if kind == "list" else None for kind, v in items]
        self.negated = np.flatnonzero([bool(n and n.type and n.unit in UNITS) for n in named])
        """The tests that the last ones negate. An exception may say what an entity must have."""
        self.items = [*items, *(Item("condition", Not(items[test])) for test in self.negated)]
        self.lists = [*named, *(named[test] for test in self.negated)]
        """For each test, the learned list that it tests or negates, if any."""
        self.ease = [0, 1, *map(_ease, items[2:]), *[1.0] * len(self.negated)]
        self._role = np.array([n.role if n else roles.NO_ROLE for n in self.lists])
        self._about = np.array(list(map(_type_of, self.items, self.lists)))
        self._repeated = [test for test in range(len(items)) if self._may_repeat(test)]
        self._of_frame = np.array([kind in ("event", "trigger") for kind, _ in self.items])
        # In a list of mostly single words, being an entry's first or last word says nothing new.
        self._ease = np.array(self.ease)
        held = np.bincount(self.at.values, minlength=len(self.items))
        for word, (first, last) in self.ends.items():
            if held[first] > 0.9 * held[word]:
                self._ease[[first, last]] = 0
        self.allowed = cache(self._allowed)

    def from_items(self, items: Ragged) -> Ragged:
        """Items of the corpus's vocabulary, as tests."""
        return items.renumbered(self._numbers)

    def needs_findings(self, candidate: Candidate) -> bool:
        return not self.of_findings.isdisjoint([candidate.body, *(t for _, t in candidate.tests)])

    def rule(self, candidate: Candidate) -> Rule:
        return candidate.rule(self.items, self._types, self._lists_of_words)

    def bodies(self, state: int) -> tuple[list[int], list[int]]:
        """The tests that a rule for this state may repeat, and the entries that it may mark."""
        about = ("", self._types[state])
        return (
            [test for test in self._repeated if self._about[test] in about],
            [test for test in self.ends if self._about[test] in about],
        )

    def _may_repeat(self, test: int) -> bool:
        kind, value = item = self.items[test]
        if self._role[test] == roles.INSIDE:
            return without_part(value) in self._lists_of_words
        if kind in ("by", "inner"):
            return value.endswith(PARTS[0])
        if kind in ("elsewhere", "part.of"):
            return bool(self._about[test])
        return item in _REPEATED

    def _allowed(self, form: RuleForm, state: int) -> np.ndarray:
        """(2, SLOTS, tests): the ease of each test, or 0, in a rule and then in an exception.

        A rule for a type may describe the span only by the lists of that type, and no rule names
        the roles of another type's words.
        """
        allowed = np.zeros((2, len(SLOTS), len(self.items)), np.float32)
        is_foreign = (self._about != "") & (self._about != self._types[state]) & (state != ANY_TYPE)
        negations = slice(len(self.items) - len(self.negated), None)
        for slot in form.open_slots:
            place = _PLACES.get(form, _IN_A_SPAN)[slot]
            is_in_span = place in (_FIRST, _INNER, _LAST)
            allowed[:, slot] = self._ease
            in_rule, in_exception = allowed[:, slot]
            for role, (for_type, against) in _SENSIBLE.items():
                has_role = self._role == role
                in_rule[has_role & (is_foreign | (place not in for_type))] = 0
                in_exception[has_role & (is_foreign | (place not in against))] = 0
            if is_in_span:
                in_rule[is_foreign] = 0
            else:  # beside a span, what holds of a whole frame would only stand for any token
                allowed[:, slot, self._of_frame] = 0
            # Only an exception for one type may negate a list, where a rule could ask for it.
            is_needed = np.isin(self._role[negations], list(_SENSIBLE)) | is_in_span
            in_exception[negations] = in_rule[negations] * is_needed * (state != ANY_TYPE)
            in_rule[negations] = 0
        allowed[:, FIRST:AFTER, EDGE] = 0
        return allowed


def _usable_items(corpus: TrainingSet, support: int, without: Container[str]) -> list[int]:
    """The numbers of those that a reader can judge and that recur, the commonest first."""
    counts = item_counts(corpus.items, np.ones(len(corpus.items.words)), len(corpus.vocabulary))
    is_local = _parts_with(corpus) < FEWEST_PARTS
    return [
        number
        for number in np.argsort(-counts, kind="stable").tolist()
        if _ease(item := corpus.vocabulary.items[number])
        and item.kind not in without
        and not (is_local[number] and kind_named(item.kind).quotes_spelling)
        and (counts[number] >= support or item.kind in FINDING_KINDS)
    ]


def _first_and_last(items: Sequence[Item]) -> dict[int, tuple[int, int]]:
    numbers, ends = {item: number for number, item in enumerate(items)}, {}
    for number, (kind, value) in enumerate(items):
        if kind in _SPANS and value.endswith(PARTS[0]):
            first, last = (numbers.get(Item(kind, without_part(value) + p)) for p in PARTS[1:])
            if first and last:
                ends[number] = first, last
    return ends


def _type_of(item: Item, learned: LearnedList | None) -> str:
    """The type that a test speaks of, or the empty string."""
    name = learned.type if learned else item.value if item.kind in FINDING_KINDS else ""
    return "" if name == NOTHING else name


def _parts_with(corpus: TrainingSet) -> np.ndarray:
    """For each item of a word, how many tenths of the corpus have it."""
    words, of_word = corpus.items.words, corpus.items.of_word
    has_word = np.zeros((10, len(of_word.lengths)), np.bool_)
    has_word[corpus.source.astype(np.int64) * 10 // (corpus.source.max() + 1), words] = True
    owner, size = of_word.row_numbers(), len(corpus.vocabulary)
    held = [np.bincount(of_word.values[part[owner]], minlength=size) for part in has_word]
    return np.count_nonzero(held, axis=0)


def _ease(item: Item) -> float:
    if item.kind == "mask" and "x" in item.value and "d" not in item.value:
        return 0.0  # it would only count a word's letters
    return kind_named(item.kind).ease
