"""The tests that a short book's rules may use, where they may use each, and how well it reads."""

from collections.abc import Container, Mapping
from functools import cache

import numpy as np

from patternner.kernels import findings
from patternner.kernels import items as engine
from patternner.kernels import rule_forms as slots
from patternner.kernels.items import Items
from patternner.kernels.ragged import Ragged, distinct, side_by_side
from patternner.kernels.rule_forms import ANY_TYPE, SLOTS
from patternner.learn.lists import roles
from patternner.learn.lists.roles import LearnedList
from patternner.learn.spans.candidates import CLOSES, GOES_ON, OPENS, Candidate, RuleForm
from patternner.learn.training_set import TrainingSet
from patternner.rules.layers import ANCHORS
from patternner.rules.rule import Not, Rule
from patternner.text.kinds import FRAME_KINDS, PATH, is_column
from patternner.text.learned_lists import UNITS
from patternner.text.vocabulary import ANY, PARTS, START, Item, without_part

# The kinds that a reader can judge. A rule's gain is multiplied by the ease of each of its tests.
EASE = {
    **dict.fromkeys(("lemma", "form", "word", "tag", "case", "number", "list", "entity"), 1.0),
    **dict.fromkeys(("within", *findings.KINDS, *ANCHORS, *FRAME_KINDS, PATH), 1.0),
    **dict.fromkeys(("shape", "sentence", "place", "chunk", "inner", "by"), 0.95),
    **dict.fromkeys(("is", "doc", "suffix", "prefix", "mask", "jieba"), 0.85),
}
_REPEATED = {
    *(Item("case", "capital"), Item("shape", "Xx")),
    *(Item("tag", tag) for tag in ("PROPN", "NOUN", "NUM")),
}
_SPELLED = ("lemma", "form", "word", "prefix", "suffix")
FEWEST_PARTS = 3
"""A rule quotes a spelling only if so many tenths of the corpus have it. The lists know the names
of one story better than a rule would."""
_SPANS = ("list", "entity")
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
    """They are numbered from 0: TOKEN, EDGE, the others with the commonest first, and last the
    negations of the learned lists."""

    def __init__(
        self,
        corpus: TrainingSet,
        lists: Mapping[str, LearnedList],
        support: int,
        without: Container[str] = (),
    ) -> None:
        """`lists` are the learned ones, by name. `without` are kinds of item."""
        self._types, vocabulary = ["", *corpus.columns.types], corpus.vocabulary
        counts = engine.counts(corpus.items, np.ones(len(corpus.items.words)), len(vocabulary))
        is_local = _parts_with(corpus) < FEWEST_PARTS
        usable = [
            number
            for number in np.argsort(-counts, kind="stable").tolist()
            if _ease(item := vocabulary.items[number])
            and item.kind not in without
            and not (item.kind in _SPELLED and is_local[number])
            and (counts[number] >= support or item.kind in findings.KINDS)
        ]
        self.items = [ANY, START, *(vocabulary.items[number] for number in usable)]
        self._numbers = np.full(len(vocabulary), -1)
        self._numbers[[engine.ANY, engine.START, *usable]] = np.arange(len(self.items))
        self.at = self._by_position(corpus.items)
        """Those that hold at each position."""
        self.ease = [0, 1, *map(_ease, self.items[2:])]
        self.of_findings = {n for n, item in enumerate(self.items) if item.kind in findings.KINDS}
        named = [lists.get(without_part(v)) if kind == "list" else None for kind, v in self.items]
        self._role = np.array([each.role if each else roles.NO_ROLE for each in named])
        about = [
            each.type if each else item.value if item.kind in findings.KINDS else ""
            for each, item in zip(named, self.items, strict=True)
        ]
        self._about = np.array(["" if name == findings.NOTHING else name for name in about])
        self._lists_of_words = {name for name, each in lists.items() if each.unit in UNITS}
        numbers = {item: number for number, item in enumerate(self.items)}
        self.ends: dict[int, tuple[int, int]] = {}
        """For the test of an entry's words, those of its first and of its last."""
        for number, (kind, value) in enumerate(self.items):
            if kind in _SPANS and value.endswith(PARTS[0]):
                first, last = (numbers.get(Item(kind, without_part(value) + p)) for p in PARTS[1:])
                if first and last:
                    self.ends[number] = first, last
        self._repeated = [
            number
            for number, item in enumerate(self.items)
            if item in _REPEATED
            or (self._role[number] == roles.INSIDE and self._is_one_word(item))
            or (item.kind in ("by", "inner") and item.value.endswith(PARTS[0]))
            or (item.kind in ("elsewhere", "part.of") and self._about[number])
        ]
        is_typed = np.array([bool(each and each.type and each.unit in UNITS) for each in named])
        self.negated = np.flatnonzero(is_typed)
        """The tests that the last ones negate. An exception may say what an entity must have."""
        self.items += [Item("condition", Not(self.items[test])) for test in self.negated]
        self.ease += [1.0] * len(self.negated)
        self._ease = np.array(self.ease)
        self._role, self._about = (np.append(a, a[is_typed]) for a in (self._role, self._about))
        self._of_frame = np.array([kind in ("event", "trigger") for kind, _ in self.items])
        # In a list of mostly single words, being an entry's first or last word says nothing new.
        held = np.bincount(self.at.values, minlength=len(self.items))
        for word, (first, last) in self.ends.items():
            if held[first] > 0.9 * held[word]:
                self._ease[[first, last]] = 0
        self.allowed = cache(self._allowed)

    def _is_one_word(self, item: Item) -> bool:
        return without_part(item.value) in self._lists_of_words

    def numbered(self, items: Ragged) -> Ragged:
        """Items of the corpus's vocabulary, as tests."""
        return items.renumbered(self._numbers)

    def needs_findings(self, candidate: Candidate) -> bool:
        return not self.of_findings.isdisjoint([candidate.body, *(t for _, t in candidate.tests)])

    def rule(self, candidate: Candidate) -> Rule:
        return candidate.rule(self.items, self._types[1:], self._lists_of_words)

    def bodies(self, state: int) -> tuple[list[int], list[int]]:
        """The tests that a rule for this state may repeat, and the entries that it may mark."""
        about = ("", self._types[state])
        return (
            [test for test in self._repeated if self._about[test] in about],
            [test for test in self.ends if self._about[test] in about],
        )

    def _allowed(self, form: RuleForm, state: int) -> np.ndarray:
        """(2, SLOTS, tests): the ease of each test, or 0, in a rule and then in an exception. A
        rule for a type may describe the span only by the lists of that type, and no rule names
        the roles of another type's words."""
        allowed = np.zeros((2, len(SLOTS), len(self.items)), np.float32)
        is_foreign = (self._about != "") & (self._about != self._types[state]) & (state != ANY_TYPE)
        for slot in form.open_slots:
            place = _PLACES.get(form, _IN_A_SPAN)[slot]
            allowed[:, slot] = self._ease
            for role, (for_type, against) in _SENSIBLE.items():
                has_role = self._role == role
                allowed[0, slot, has_role & (is_foreign | (place not in for_type))] = 0
                allowed[1, slot, has_role & (is_foreign | (place not in against))] = 0
            if place in (_FIRST, _INNER, _LAST):
                allowed[0, slot, is_foreign] = 0
            else:  # beside a span, what holds of a whole frame would only stand for any token
                allowed[:, slot, self._of_frame] = 0
            if count := len(self.negated):
                is_needed = np.isin(self._role[-count:], list(_SENSIBLE)) | (
                    place in (_FIRST, _INNER, _LAST)
                )
                allowed[1, slot, -count:] = (
                    allowed[0, slot, -count:] * is_needed * (state != ANY_TYPE)
                )
                allowed[0, slot, -count:] = 0
        allowed[:, slots.FIRST : slots.AFTER, slots.EDGE] = 0
        return allowed

    def _by_position(self, items: Items) -> Ragged:
        of_word = items.of_word.renumbered(self._numbers).take(items.words)
        return distinct(
            side_by_side(of_word, items.of_position.renumbered(self._numbers)), len(self.items)
        )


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
    return 1.0 if is_column(item.kind) else EASE.get(item.kind, 0.0)
