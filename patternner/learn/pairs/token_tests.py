"""The tests that a rule for a relation may use, where it may use each, and how it is written."""

from collections.abc import Iterator, Mapping
from functools import cache
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np

from patternner.kernels.mining import ANYWHERE, EDGE, JUST_AFTER, ON_STEP, TOKEN, WAYS
from patternner.learn.lists.pairs import HEAD_FIRST, IN_HEAD, IN_TAIL, TAIL_FIRST
from patternner.learn.lists.roles import NO_ROLE, LearnedList
from patternner.learn.pairs.pair_set import PairSet
from patternner.learn.pairs.patterns import PairStep, Steps, add_test
from patternner.learn.search import EASE
from patternner.learn.spans.token_tests import TokenTests
from patternner.rules.layers import HEAD, TAIL
from patternner.rules.rule import SKIP, Both, Mark, Pattern, Rule, Whole
from patternner.text.kinds import PATH
from patternner.text.vocabulary import PARTS, Item

_OF_A_PAIR = ("distance", "between", "name")
_NAMING = ("lemma", "form", "word", "list")
_DESCRIBING = ("tag", "number", "other")
_FAR, _BESIDE, _BETWEEN, _A_HEAD, _A_TAIL, _A_PATH = range(6)
"""What a step is to the pair. A word outside it is far unless it adjoins another step."""


class PairRule(NamedTuple):
    """A candidate rule for a relation, with numbers for its tests."""

    steps: Steps
    column: int
    """0 for `no relation`."""


class PairTests:
    """The tests for one corpus of pairs. They are numbered as in TokenTests."""

    def __init__(self, corpus: PairSet, lists: Mapping[str, LearnedList], support: int) -> None:
        """`lists` are the learned ones, by name."""
        tests = TokenTests(corpus, lists, support)
        self.items, self.at, self._ease = tests.items, tests.at, np.array(tests.ease, np.float32)
        self._corpus, self._numbers = corpus, {item: i for i, item in enumerate(self.items)}
        self._lists = tests.lists
        self._role = np.array([named.role if named else NO_ROLE for named in tests.lists])
        self._about = np.array([named.type if named else "" for named in self._lists])
        self._kind = np.array([kind for kind, _ in self.items])
        self._is_usable = np.array(
            [not (kind == "list" and value.endswith(PARTS[1:])) for kind, value in self.items]
        )
        self._is_usable[[TOKEN, EDGE]] = False
        self._places = {
            number: _A_HEAD if kind == HEAD else _A_TAIL
            for number, (kind, _) in enumerate(self.items)
            if kind in (HEAD, TAIL)
        }
        self._allowed_on = cache(self._allowed)

    def is_anchor(self, test: int) -> bool:
        """Whether it only says which step is the head or the tail, or of what type."""
        return test in self._places

    def describes(self, test: int) -> bool:
        """Whether it says something of a token, and so makes a rule longer to read."""
        return test != TOKEN and not self.is_anchor(test)

    def roots(self) -> Iterator[PairRule]:
        """The pair in either order, and each entity alone. They name the types that a relation
        always has, unless the corpus relates no others."""
        corpus = self._corpus
        for column in range(len(corpus.columns)):
            ends = corpus.ends[corpus.relation == column]
            if not len(ends):
                continue
            anchors = []
            for kind, typed in zip((HEAD, TAIL), ends.T, strict=True):
                is_named = (
                    column and len(corpus.anchor_attributes) > 1 and (typed == typed[0]).all()
                )
                item = corpus.vocabulary.items[typed[0]] if is_named else Item(kind)
                anchors += [PairStep((self._numbers[item],))] if item in self._numbers else []
            if len(anchors) == 2:
                head, tail = anchors
                patterns = (head, tail), (tail, head), (head,), (tail,)
                yield from (PairRule(steps, column) for steps in patterns)
            if PATH in self._kind:
                yield PairRule((PairStep((TOKEN,)),), column)

    def allowed(self, rule: PairRule) -> np.ndarray:
        """(2, steps + 1, WAYS, tests): the ease of each test that may narrow a rule, or 0; for a
        rule and then for an exception."""
        steps, column = rule
        allowed = np.zeros((2, len(steps) + 1, len(WAYS), len(self.items)), np.float32)
        for index, way in product(range(len(steps) + 1), WAYS):
            is_inside = index < len(steps) or way in (ANYWHERE, JUST_AFTER)
            if is_inside and (way == ON_STEP or steps[0].tests[0] != TOKEN):
                place = self._place(add_test(steps, index, way, EDGE), index)
                allowed[:, index, way] = self._allowed_on(place, column)
        return allowed

    def ease_of(self, steps: Steps) -> float:
        """A factor on the gain of a rule, which is lower the harder the rule is to read."""
        eases = [
            self._ease[test] * (EASE if self._place(steps, index) == _FAR else 1)
            for index, step in enumerate(steps)
            for test in step.tests
            if self.describes(test)
        ]
        return float(EASE ** max(len(eases) - 1, 0) * prod(eases))

    def is_sensible(self, rule: PairRule, sign: int) -> bool:
        """Whether each test may stand where it does. `no relation` takes no exceptions."""
        steps, column = rule
        if steps[0].tests == (TOKEN,) or (sign < 0 and not column):
            return False
        return all(
            self._allowed_on(self._place(steps, index), column)[int(sign < 0), test]
            for index, step in enumerate(steps)
            for test in step.tests
            if self.describes(test)
        )

    def rule(self, candidate: PairRule) -> Rule:
        """The candidate in the rule language."""
        steps: list[Pattern] = []
        for tests, skips in candidate.steps:
            if skips and steps:
                steps.append(SKIP)
            steps.append(self._pattern(tests))
        marker = self._corpus.columns.markers[candidate.column]
        return Rule(tuple(steps), (Mark(len(steps), marker),))

    def _pattern(self, tests: tuple[int, ...]) -> Pattern:
        anchors = sorted(self.items[test] for test in tests if self.is_anchor(test))
        described = sorted(self.items[test] for test in tests if self.describes(test))
        items = [*anchors[-1:], *described]  # an anchor with a type says all that one without does
        if len(items) > 1:
            return Both(tuple(items))
        learned = self._lists[tests[0]]
        return Whole("list", learned.name) if learned else items[0]

    def _place(self, steps: Steps, index: int) -> int:
        """What a step is to the pair."""
        if steps[0].tests[0] == TOKEN:
            return _A_PATH
        places = [max(self._places.get(test, _FAR) for test in step.tests) for step in steps]
        if places[index] != _FAR:
            return places[index]
        if any(places[:index]) and any(places[index:]):
            return _BETWEEN
        return _FAR if all(step.skips for step in steps[index : index + 2]) else _BESIDE

    def _allowed(self, place: int, column: int) -> np.ndarray:
        """(2, tests): the ease of each test in a place, or 0, in a rule and then in an exception.

        A rule for a relation may name only that relation's lists, each in its proper place. Far
        from the pair, any word has some tag, so only a certain word or list says anything.
        """
        kind, role = self._kind, self._role
        is_learned = np.array([named is not None for named in self._lists])
        fits = np.isin(kind, _NAMING + _DESCRIBING * (place != _FAR))
        if place == _A_PATH:
            fits = kind == PATH
        elif place in (_A_HEAD, _A_TAIL):
            fits |= np.isin(kind, (*_OF_A_PAIR, HEAD, TAIL))
            fits &= ~is_learned | np.isin(role, (IN_HEAD, IN_TAIL))
        else:
            fits &= ~is_learned | np.isin(role, (HEAD_FIRST, TAIL_FIRST))
        against = self._ease * (fits & self._is_usable)
        if not column:
            return np.stack([against, 0 * against])
        is_foreign = (self._about != "") & (self._about != self._corpus.columns.types[column - 1])
        is_foreign |= role == (IN_TAIL if place == _A_HEAD else IN_HEAD)
        return np.stack([against * ~is_foreign, against])
