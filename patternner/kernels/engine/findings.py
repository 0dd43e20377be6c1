"""Evidence from what a first pass of the book found in the rest of the document."""

from typing import Any

import cython

from patternner.kernels.common.buffers import IntList, flat
from patternner.kernels.common.types import Flag, Index, Int, Ints
from patternner.kernels.engine.context import DISTANCE, EARLIER, LATER, DocumentContext
from patternner.kernels.engine.outline import BRACKET, CLOSER, IN_RUN
from patternner.kernels.engine.positions import Positions
from patternner.kernels.engine.rows import Rows
from patternner.kernels.engine.spans import SpanList

_ELSEWHERE, _PART_OF, _DEFINED, _NEARBY, _FINDING_KINDS = range(5)
VOTERS = 5
"""So many mentions of a word, and so many entities, vote on each side."""


@cython.final
@cython.cclass
class FindingsReader:
    items: Ints
    """For each kind of test and each state, its item or -1."""
    states: Index
    context: DocumentContext
    found: SpanList
    entity: IntList
    """For each position, the number of the span that holds it, or -1."""
    is_polled: IntList
    """For each position, whether some entity may vote on it."""
    definition: IntList
    defined_state: IntList
    """By key: where brackets last defined the word, which is -1 between batches, and as what."""
    votes: IntList
    rows: Rows

    def __init__(self, items: Any, context: DocumentContext) -> None:
        self.items, self.context, self.rows = flat(items, "i"), context, Rows()
        self.states = len(self.items) // _FINDING_KINDS
        self.entity, self.is_polled, self.votes = IntList(), IntList(), IntList()
        self.definition, self.defined_state = IntList(), IntList()

    @cython.cfunc
    def read(self, batch: Positions, found: SpanList) -> None:
        """Fill `rows`. The context has read the batch, and `found` are in the order of the text."""
        self.found, keys = found, self.context.keys
        self.entity.fill(batch.size, -1)
        self.is_polled.fill(batch.size, False)
        while self.definition.size < batch.word_count:
            self.definition.append(-1)
        self.defined_state.resize(batch.word_count)
        for i in range(found.size):
            for position in range(found.start[i], found.end[i]):
                self.entity.values[position] = i
                self._mark_polled(position)
        self.rows.clear()
        next_entity: Index = 0
        for position in range(batch.size):
            word = batch.words[position]
            key, is_capitalised = keys.values[word], batch.traits(position) & IN_RUN != 0
            while next_entity < found.size and found.start[next_entity] <= position:
                next_entity += 1
            if is_capitalised and self._is_in_brackets(batch, position):
                before = self.entity.values[position - 2]
                self.definition.values[key] = position
                self.defined_state.values[key] = found.state[before] if before >= 0 else 0
            if word and (is_capitalised or self.is_polled.values[position]):
                self._poll_mentions(position, is_capitalised)
            if word and self._is_near(self.definition.values[key], position):
                self._add(_DEFINED, self.defined_state.values[key])
            if is_capitalised:
                self._poll_entities(position, next_entity)
            self.rows.end_row()
        for position in range(batch.size):
            self.definition.values[keys.values[batch.words[position]]] = -1

    @cython.cfunc
    def _mark_polled(self, voter: Index) -> Index:
        for chain in range(EARLIER, LATER + 1):
            there = voter
            for _ in range(VOTERS):
                there = self.context.next_mention(there, chain, voter)
                if there < 0:
                    break
                self.is_polled.values[there] = True
        return 0

    @cython.cfunc
    def _is_in_brackets(self, batch: Positions, position: Index) -> Flag:
        """Whether a word stands alone in brackets, after another."""
        return (
            position >= 3
            and batch.traits(position - 1) & batch.traits(position + 1) & BRACKET != 0
            and batch.words[position - 2] != 0
            and batch.role(position - 1) != CLOSER
            and batch.role(position + 1) == CLOSER
        )

    @cython.cfunc
    def _poll_mentions(self, here: Index, is_capitalised: Flag) -> Index:
        """Count the states of a word's other mentions, and then of those in longer entities."""
        found, votes, entity = self.found, self.votes, self.entity.values[here]
        votes.fill(2 * self.states, 0)
        length = found.end[entity] - found.start[entity] if entity >= 0 else 1
        for chain in range(EARLIER, LATER + 1):
            there = here
            for _ in range(VOTERS):
                there = self.context.next_mention(there, chain, here)
                if there < 0:
                    break
                other = self.entity.values[there]
                if other < 0:
                    votes.values[0] += 1
                elif other != entity:
                    is_longer = found.end[other] - found.start[other] > length
                    votes.values[found.state[other]] += 1
                    votes.values[self.states + found.state[other]] += is_longer
        state = self._majority(0, 1)
        if is_capitalised or state > 0:  # nearly any word in lower case is untagged elsewhere
            self._add(_ELSEWHERE, state)
            self._add(_PART_OF, self._majority(self.states, 1))
        return 0

    @cython.cfunc
    def _poll_entities(self, here: Index, next_entity: Index) -> Index:
        found, entity = self.found, self.entity.values[here]
        self.votes.fill(self.states, 0)
        first = next_entity - 1 if entity >= 0 else next_entity
        for i in range(max(first - VOTERS, 0), min(next_entity + VOTERS, found.size)):
            self.votes.values[found.state[i]] += i != entity and self._is_near(found.start[i], here)
        return self._add(_NEARBY, self._majority(0, 3))

    @cython.cfunc
    def _majority(self, first: Index, fewest: Index) -> Index:
        """The state with over half of some votes, if there are at least the `fewest`; or -1."""
        total: Index = 0
        best: Index = 0
        for state in range(self.states):
            total += self.votes.values[first + state]
            if self.votes.values[first + state] > self.votes.values[first + best]:
                best = state
        return best if total >= fewest and 2 * self.votes.values[first + best] > total else -1

    @cython.cfunc
    def _is_near(self, there: Index, here: Index) -> Flag:
        documents = self.context.document
        is_near = there >= 0 and -DISTANCE <= there - here <= DISTANCE
        return is_near and documents.values[there] == documents.values[here]

    @cython.cfunc
    def _add(self, kind: Index, state: Index) -> Index:
        item: Int = self.items[kind * self.states + state] if state >= 0 else -1
        return self.rows.add(item) if item >= 0 else 0


def read_findings(layout: Any, found: Any, items: Any) -> Any:
    batch, context = Positions(layout), DocumentContext()
    context.read(batch)
    reader = FindingsReader(items, context)
    reader.read(batch, SpanList(found))
    return reader.rows.arrays()
