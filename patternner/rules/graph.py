"""Turn patterns into the states and moves of one automaton."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from patternner.arrays.automaton import SKIP_STEP, Graph, repeated, trie
from patternner.arrays.ragged import group
from patternner.errors import PatternnerError
from patternner.kernels.engine import NO_STEP, ROOT
from patternner.rules.rule import SKIP, Choice, Pattern, Repeat, Whole, is_test, kinds_in

MOST_STATES = 5_000
MOST_MOVES = 200_000
_LONGEST_PLAIN = 12
_EXIT = -1


class GraphBuilder:
    """Plain patterns go through `trie`. Each other pattern gets a state per test in it (Glushkov's
    construction), with its moves in the order that a backtracking matcher would try them."""

    def __init__(self, number: Callable[[Pattern], int]) -> None:
        self._number = number
        self._plain: dict[int, list[int]] = {}
        self._count = 0
        self._items: list[int] = []  # for each state outside the trie, the item that leads into it
        self._steps: list[int] = []
        self._next: list[list[int]] = []
        self._entries: list[int] = []
        self._finals: list[tuple[int, int]] = []
        self._limit = self._moves = self._loops = 0

    def add(self, steps: Sequence[Pattern]) -> int:
        """Returns the pattern's number."""
        plain = [self._plain_step(step) for step in steps]
        # In the trie a skip needs a step on each side.
        neighbours = pairwise([SKIP_STEP, *plain, SKIP_STEP])
        loose = SKIP_STEP in plain and (SKIP_STEP, SKIP_STEP) in neighbours
        if NO_STEP not in plain and not loose and len(plain) <= _LONGEST_PLAIN:
            self._plain[self._count] = plain
        else:
            self._add_general(steps)
        self._count += 1
        return self._count - 1

    def graph(self) -> Graph:
        longest = max(map(len, self._plain.values()), default=1)
        rows = [row + [NO_STEP] * (longest - len(row)) for row in self._plain.values()]
        shared = trie(np.array(rows, np.int32).reshape(-1, longest))
        first, plain = len(shared.step), np.array(list(self._plain), np.int64)
        moves = [(ROOT, state) for state in self._entries]
        for state, targets in enumerate(self._next, first):
            moves += [(state, following) for following in targets if following != _EXIT]
        source, target = np.array(moves, np.int64).reshape(-1, 2).T
        final_state, final_pattern = np.array(self._finals, np.int64).reshape(-1, 2).T
        return Graph(
            source=np.append(shared.source, source),
            item=np.append(shared.item, np.array(self._items, np.int64)[target]),
            target=np.append(shared.target, first + target),
            step=np.append(shared.step, np.array(self._steps, np.int64)),
            final_state=np.append(shared.final_state, first + final_state),
            final_pattern=np.append(plain[shared.final_pattern], final_pattern),
            tests=group(plain[shared.tests.row_numbers()], shared.tests.values, self._count),
        )

    def _plain_step(self, step: Pattern) -> int:
        """The trie's number for a test, a skip or `test+`. Anything else is NO_STEP."""
        if is_test(step):
            return self._number(step)
        if step == SKIP:
            return SKIP_STEP
        if not isinstance(step, Repeat) or not kinds_in([step]).isdisjoint(("start", "end")):
            return NO_STEP
        if step == Repeat(step.pattern) and is_test(step.pattern):
            return int(repeated(self._number(step.pattern)))
        return NO_STEP

    def _add_general(self, steps: Sequence[Pattern]) -> None:
        first = len(self._items)
        self._limit, self._moves = first + MOST_STATES, 0
        entries = [_EXIT]
        for step in reversed(range(len(steps))):
            entries = self._enter(steps[step], step, entries)
        if _EXIT in entries:
            raise PatternnerError("every part of this rule is optional, so it matches everywhere.")
        self._entries += entries
        states = range(first, len(self._items))
        self._finals += [(state, self._count) for state in states if _EXIT in self._next[state]]

    def _enter(self, pattern: Pattern, step: int, then: list[int]) -> list[int]:
        """Make states for a pattern that the states `then` follow. Returns those it starts with."""
        if is_test(pattern):
            self._moves += len(then)
            if len(self._items) >= self._limit or self._moves > MOST_MOVES:
                raise PatternnerError(
                    "this rule is too large once its repeats are written out (over "
                    f"{MOST_STATES:,} tests or {MOST_MOVES:,} moves). Lower its bounds, or use a "
                    "word list."
                )
            self._items.append(self._number(pattern))
            self._steps.append(step)
            self._next.append(then)
            return [len(self._items) - 1]
        if isinstance(pattern, Whole):
            pattern = pattern.in_full()
        if isinstance(pattern, Choice):
            entries = []
            for option in pattern.options:
                following = then
                for part in reversed(option):
                    following = self._enter(part, step, following)
                entries += following
            return _distinct(entries)
        assert isinstance(pattern, Repeat)
        entries, copies = then, pattern.least
        if pattern.most is None:
            entries = self._loop(pattern.pattern, step, then)
            if copies:
                copies -= 1  # the loop is the last of them
            else:
                entries = _distinct(entries + then)
        else:
            for _ in range(pattern.most - pattern.least):
                entries = _distinct(self._enter(pattern.pattern, step, entries) + then)
        for _ in range(copies):
            entries = self._enter(pattern.pattern, step, entries)
        return entries

    def _loop(self, body: Pattern, step: int, then: list[int]) -> list[int]:
        """`body+`. Its end leads back to its start, which is known only once it is built."""
        first = len(self._items)
        self._loops += 1
        again = _EXIT - self._loops
        entries = self._enter(body, step, [again])

        def resolve(targets: list[int], instead: list[int]) -> list[int]:
            """The targets, with some states in place of the placeholder `again`."""
            return _distinct(
                [state for to in targets for state in (instead if to == again else [to])]
            )

        entries = resolve(entries, then)
        for state in range(first, len(self._items)):
            self._next[state] = resolve(self._next[state], entries + then)
        return entries


def _distinct(states: list[int]) -> list[int]:
    return list(dict.fromkeys(states))
