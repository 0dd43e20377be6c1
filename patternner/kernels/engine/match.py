"""Find every pattern in one pass, in time linear in the text.

In a window, each item's places are the bits of one word. A test that combines items, and a pattern
of a fixed length or with one repeat, are then tried at all the places at once. Other patterns
follow an automaton.
"""

from typing import Any

import cython

from patternner.kernels.common.bits import bit, count_bits, low_bits, lowest_bit
from patternner.kernels.common.buffers import IntList, flat, zeros
from patternner.kernels.common.types import Bits, BitSets, Flag, Index, Ints
from patternner.kernels.engine.elastic import ElasticMatcher
from patternner.kernels.engine.items import WINDOW, BatchItems, ItemBits, Windows
from patternner.kernels.engine.repeats import RepeatMatcher
from patternner.kernels.engine.rows import Rows


@cython.final
@cython.cclass
class PatternMatcher:
    """Runs an `Automaton`."""

    by_trigger: Rows
    literals: Rows
    results: Ints
    by_anchor: Rows
    tests: Rows
    slots: Rows
    elastic: ElasticMatcher
    repeats: RepeatMatcher
    bits: ItemBits
    candidates: BitSets
    """A bit for each row of tests that is to be tried in the window."""
    hits: IntList
    hit_starts: BitSets
    """The fixed patterns that match in the window, and for each, where its matches start."""
    gaps: IntList
    fired: IntList
    """The slots that fell on gaps. The slots of one match stand together, in their own order."""

    def __init__(self, automaton: Any) -> None:
        clauses = automaton.clauses
        self.by_trigger, self.literals = Rows(clauses.by_trigger), Rows(clauses.literals)
        self.results, self.by_anchor = flat(clauses.result, "i"), Rows(automaton.by_anchor)
        self.tests, self.slots = Rows(automaton.tests), Rows(automaton.slots)
        self.bits = ItemBits(self.by_anchor.count)
        self.candidates = zeros(self.slots.count // 64 + 1, "Q")
        self.hits, self.hit_starts = IntList(), zeros(self.slots.count, "Q")
        self.gaps, self.fired = IntList(), IntList()
        self.elastic = ElasticMatcher(automaton, self.slots, self.bits, self.gaps, self.fired)
        self.repeats = RepeatMatcher(
            automaton.loops, self.tests, self.slots, self.bits, self.gaps, self.fired
        )

    @cython.cfunc
    def run(self, windows: Windows, more: Rows | None, hides: Flag) -> None:
        """`more` has further items for each position, or is None. If it `hides`, a position that
        has any there has no others."""
        for window in range(self.start(windows)):
            self.advance(windows, window, more, hides)
            for hit in range(self.hits.size):
                self._fire(
                    self.hits.values[hit], windows.bases.values[window], self.hit_starts[hit]
                )

    @cython.cfunc
    def start(self, windows: Windows) -> Index:
        """Returns how many windows `advance` must be given, in order."""
        self.gaps.size = self.fired.size = 0
        self.elastic.restart()
        return windows.items.count if self.slots.size else 0

    @cython.cfunc
    def advance(self, windows: Windows, window: Index, more: Rows | None, hides: Flag) -> None:
        """Fill `hits`, and fire the other patterns' matches that are settled in this window."""
        base = windows.bases.values[window]
        count, tokens = windows.bases.values[window + 1] - base, windows.tokens[window]
        self._load(windows, window, more, hides)
        self._derive()
        self._match_rows(base, count, tokens)
        self.elastic.advance(base, count, tokens)
        self.bits.clear()

    @cython.cfunc
    def _load(self, windows: Windows, window: Index, more: Rows | None, hides: Flag) -> Index:
        base = windows.bases.values[window]
        shown = low_bits(WINDOW)
        past = min(base + WINDOW, more.count) if more is not None else 0
        if more is not None and base < past and more.offsets[base] < more.offsets[past]:
            for position in range(base, past):
                if more.offsets[position] < more.offsets[position + 1]:
                    self.bits.add_row(more, position, bit(position - base))
                    shown ^= bit(position - base) if hides else 0
        first, past = windows.items.offsets[window], windows.items.offsets[window + 1]
        return self.bits.add_all(windows.items.values, windows.places, first, past, shown)

    @cython.cfunc
    def _derive(self) -> Index:
        """Add the items that the clauses give."""
        bits, by_trigger, literals = self.bits, self.by_trigger, self.literals
        for i in range(bits.choose(by_trigger)):
            trigger = bits.chosen[i]
            for j in range(by_trigger.offsets[trigger], by_trigger.offsets[trigger + 1]):
                clause, places = by_trigger.values[j], bits.of_item[trigger]
                for k in range(literals.offsets[clause], literals.offsets[clause + 1]):
                    literal = literals.values[k]
                    places &= bits.of_item[literal] if literal >= 0 else ~bits.of_item[~literal]
                if places:
                    bits.add(self.results[clause], places)
        return 0

    @cython.cfunc
    def _match_rows(self, base: Index, count: Index, tokens: Bits) -> Index:
        """They are tried in their own order, whatever the order of the window's items."""
        bits, by_anchor, self.hits.size = self.bits, self.by_anchor, 0
        for i in range(bits.choose(by_anchor)):
            anchor = bits.chosen[i]
            for j in range(by_anchor.offsets[anchor], by_anchor.offsets[anchor + 1]):
                self.candidates[by_anchor.values[j] >> 6] |= bit(by_anchor.values[j] & 63)
        for word in range(len(self.candidates)):
            patterns, self.candidates[word] = self.candidates[word], 0
            while patterns:
                pattern = 64 * word + lowest_bit(patterns)
                if self.repeats.loops[pattern] < 0:
                    self._try(pattern, low_bits(count), tokens)
                elif self.repeats.advance(pattern, base, count, tokens):
                    self.candidates[word] |= bit(pattern & 63)
                patterns &= patterns - 1
        return 0

    @cython.cfunc
    def _try(self, pattern: Index, starts: Bits, tokens: Bits) -> Index:
        first = self.tests.offsets[pattern]
        length = self.tests.offsets[pattern + 1] - first
        for step in range(length):
            starts &= self.bits.of_item[self.tests.values[first + step]] >> step
        for step in range(1, length - 1):  # only a pattern's ends may be on an edge
            starts &= tokens >> step
        self.hit_starts[self.hits.size] = starts
        self.hits.reserve(1)
        self.hits.values[self.hits.size] = pattern
        self.hits.size += starts != 0
        return 0

    @cython.cfunc
    def _fire(self, pattern: Index, base: Index, starts: Bits) -> Index:
        first, past = self.slots.offsets[pattern], self.slots.offsets[pattern + 1]
        size, more = self.gaps.size, count_bits(starts) * (past - first) // 2
        self.gaps.resize(size + more)
        self.fired.resize(size + more)
        while starts:
            start = base + lowest_bit(starts)
            for k in range(first, past, 2):
                self.gaps.values[size] = start + self.slots.values[k + 1]
                self.fired.values[size] = self.slots.values[k]
                size += 1
            starts &= starts - 1
        return 0


def match_patterns(automaton: Any, items: Any) -> Any:
    """The gaps on which slots fall, and those slots."""
    from numpy import asarray

    matcher, windows = PatternMatcher(automaton), Windows()
    windows.cut(BatchItems(items), matcher.bits)
    matcher.run(windows, None, False)
    # Mining can have a hundred million, so they are not copied.
    size = matcher.gaps.size
    return asarray(matcher.gaps.values)[:size], asarray(matcher.fired.values)[:size]


def first_in_sentences(gaps: Any, slots: Any, edges: Any, slot_count: Index) -> Any:
    """Each slot once for each sentence in which it fires, after that sentence's number from 1."""
    sentences, by_sentence = IntList(), Rows()
    fired_in, numbers, kept = IntList(), IntList(), IntList()
    bounds: Ints = flat(edges, "i")
    at: Ints = flat(gaps, "i")
    for sentence in range(len(bounds)):
        while numbers.size <= bounds[sentence]:
            numbers.append(sentence)
    numbers.append(0)  # like the gap before the first edge, the one after the last is in none
    for i in range(len(at)):
        sentences.append(numbers.values[at[i]])
    by_sentence.group(sentences.values, flat(slots, "i"), sentences.size, len(bounds))
    fired_in.fill(slot_count, 0)
    sentences.size = 0
    for sentence in range(1, len(bounds)):
        for i in range(by_sentence.offsets[sentence], by_sentence.offsets[sentence + 1]):
            if fired_in.values[by_sentence.values[i]] != sentence:
                fired_in.values[by_sentence.values[i]] = sentence
                sentences.append(sentence)
                kept.append(by_sentence.values[i])
    return sentences.array(), kept.array()
