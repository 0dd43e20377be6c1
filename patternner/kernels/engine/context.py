"""Evidence from beyond a token's neighbours: the run of capitalised words that it stands in, and
its other mentions in the document."""

from typing import Any

import cython

from patternner.kernels.common.buffers import IntList, flat
from patternner.kernels.common.types import Flag, Index, Ints
from patternner.kernels.engine.outline import HAS_LOWER, IN_RUN, JOINS_RUN
from patternner.kernels.engine.positions import Positions
from patternner.kernels.engine.rows import Rows

# A mention sees this many others on each side, within this many tokens. That keeps time linear,
# and makes a file that does not mark its documents behave like one that does.
MENTIONS, DISTANCE = 3, 1500
RELATIVE_COUNT = 8
"""The tokens whose items a token may borrow: the first, the last, the one before and the one after
of its own run, and then the same of the runs of its other mentions."""
EARLIER, LATER, EARLIER_IN_RUN, LATER_IN_RUN, CHAINS = range(5)
_IN_LOWER, _CAPITAL, _LONGER, _ALONE = 1, 2, 4, 8


@cython.final
@cython.cclass
class DocumentContext:
    """All its lists are by position, but `keys`."""

    run_start: IntList
    run_length: IntList
    """0 outside a run."""
    document: IntList
    keys: IntList
    """For each word, the first that is the same in lower case."""
    mentions: IntList
    """For each of the CHAINS, the nearest position in the document with the same key, or -1."""
    related: Rows
    """The tokens to borrow from, as `position * RELATIVE_COUNT + relative`."""
    last: IntList
    """By key, -1 twice: room for its latest position, and its latest in a run."""

    def __init__(self) -> None:
        self.run_start, self.run_length, self.document = IntList(), IntList(), IntList()
        self.mentions, self.last = IntList(), IntList()
        self.related = Rows()

    @cython.cfunc
    def read(self, batch: Positions) -> None:
        self._find_runs(batch)
        batch.keys.extend(batch.outlines, batch.word_count)
        self.keys = batch.keys.firsts
        self._link_mentions(batch)

    @cython.cfunc
    def cases_elsewhere(self, batch: Positions, here: Index) -> Index:
        """How the document writes a word of a run elsewhere, as bits: in lower case, with a capital
        in mid-sentence, in a longer run, alone."""
        length = self.run_length.values[here]
        cases: Index = 0
        for chain in range(EARLIER, LATER + 1):
            there = here
            for _ in range(MENTIONS):
                there = self.next_mention(there, chain, here)
                if there < 0:
                    break
                other = self.run_length.values[there]
                if not other:
                    cases |= _IN_LOWER
                    continue
                cases |= _CAPITAL * (batch.traits(there) & HAS_LOWER > 0 < batch.words[there - 1])
                cases |= _LONGER * (other > length) | _ALONE * (other == 1 and length > 1)
        return cases

    @cython.cfunc
    def next_mention(self, there: Index, chain: Index, here: Index) -> Index:
        """The one after `there` along a chain, or -1 if that is too far from `here`."""
        there = self.mentions.values[there * CHAINS + chain]
        return there if -DISTANCE <= there - here <= DISTANCE else -1

    @cython.cfunc
    def relate(self, size: Index) -> None:
        self.related.clear()
        for here in range(size):
            length = self.run_length.values[here]
            if length:
                self._add_relatives(here, length > 1, 0)
                for chain in range(EARLIER_IN_RUN, LATER_IN_RUN + 1):
                    there = here
                    for _ in range(MENTIONS):
                        there = self.next_mention(there, chain, here)
                        if there < 0:
                            break
                        self._add_relatives(there, self.run_length.values[there] > length, 4)
            self.related.end_row()

    @cython.cfunc
    def _add_relatives(self, position: Index, is_longer: Flag, first: Index) -> Index:
        """The first and last words of a longer run, and the words before and after any."""
        start = self.run_start.values[position]
        end = start + self.run_length.values[position]
        if is_longer:
            self.related.add(start * RELATIVE_COUNT + first)
            self.related.add((end - 1) * RELATIVE_COUNT + first + 1)
        self.related.add((start - 1) * RELATIVE_COUNT + first + 2)
        return self.related.add(end * RELATIVE_COUNT + first + 3)

    @cython.cfunc
    def _find_runs(self, batch: Positions) -> None:
        self.run_start.resize(batch.size)
        self.run_length.fill(batch.size, 0)
        start: Index = 1
        while start < batch.size:
            end = start + 1
            if batch.traits(start) & IN_RUN:
                while batch.traits(end) & (IN_RUN | JOINS_RUN) == IN_RUN | JOINS_RUN:
                    end += 1
                for position in range(start, end):
                    self.run_start.values[position] = start
                    self.run_length.values[position] = end - start
            start = end

    @cython.cfunc
    def _link_mentions(self, batch: Positions) -> None:
        last, mentions = self.last, self.mentions
        while last.size < 2 * batch.word_count:
            last.append(-1)
        mentions.fill(CHAINS * batch.size, -1)
        self.document.resize(batch.size)
        document: Index = 0
        first: Index = 0
        for position in range(batch.size):
            while (
                document + 1 < len(batch.origins)
                and batch.origins[document + 1] <= batch.starts[position]
            ):
                document, first = document + 1, position
            self.document.values[position] = document
            key = self.keys.values[batch.words[position]]
            for in_runs in range(2 if self.run_length.values[position] else 1):
                earlier = last.values[2 * key + in_runs]
                if earlier >= first:
                    mentions.values[position * CHAINS + 2 * in_runs + EARLIER] = earlier
                    mentions.values[earlier * CHAINS + 2 * in_runs + LATER] = position
                last.values[2 * key + in_runs] = position
        for position in range(batch.size):
            key = self.keys.values[batch.words[position]]
            last.values[2 * key] = last.values[2 * key + 1] = -1


@cython.final
@cython.cclass
class Borrower:
    """Gives each position the items of the words that it is related to, once each."""

    links: Ints
    """What each item becomes when it is borrowed from each relative, or -1."""
    is_lent: IntList
    lends_any: Flag
    of_word: Rows
    lent: Rows
    """Of those words' items, the few that are ever lent."""
    rows: Rows

    def __init__(self, links: Any) -> None:
        self.links, self.is_lent, self.lent, self.rows = flat(links, "i"), IntList(), Rows(), Rows()
        self.is_lent.fill(len(self.links) // RELATIVE_COUNT, False)
        for i in range(len(self.links)):
            if self.links[i] >= 0:
                self.is_lent.values[i // RELATIVE_COUNT] = self.lends_any = True

    @cython.cfunc
    def borrow(self, related: Rows, words: Ints, of_word: Rows) -> None:
        lent, rows = self.lent, self.rows
        if of_word is not self.of_word:
            self.of_word = of_word
            lent.clear()
        for word in range(lent.count, of_word.count):
            for i in range(of_word.offsets[word], of_word.offsets[word + 1]):
                if self.is_lent.values[of_word.values[i]]:
                    lent.add(of_word.values[i])
            lent.end_row()
        rows.clear()
        for position in range(related.count):
            for i in range(related.offsets[position], related.offsets[position + 1]):
                source = words[related.values[i] // RELATIVE_COUNT]
                relative = related.values[i] % RELATIVE_COUNT
                for j in range(lent.offsets[source], lent.offsets[source + 1]):
                    item = self.links[lent.values[j] * RELATIVE_COUNT + relative]
                    if item >= 0:
                        is_new = 1
                        for k in range(rows.offsets[position], rows.size):
                            is_new &= rows.values[k] != item
                        if is_new:
                            rows.add(item)
            rows.end_row()


def relate_positions(layout: Any) -> Any:
    batch, context = Positions(layout), DocumentContext()
    context.read(batch)
    context.relate(batch.size)
    return context.related.arrays()


def borrow_items(related: Any, words: Any, of_word: Any, links: Any) -> Any:
    borrower = Borrower(links)
    borrower.borrow(Rows(related), flat(words, "i"), Rows(of_word))
    return borrower.rows.arrays()
