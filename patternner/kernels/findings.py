"""Evidence from what a first pass of the book found in the rest of the document."""

import numpy as np

from patternner.kernels.context import DISTANCE, Layout, word_keys
from patternner.kernels.decode import Spans
from patternner.kernels.kernel import kernel, leaf
from patternner.kernels.outline import BRACKET, CLOSER, IN_RUN, ROLE, TRAITS
from patternner.kernels.ragged import Ragged

KINDS = ("elsewhere", "part.of", "defined", "nearby")
NOTHING = "nothing"
"""In place of a type, for words that the first pass left untagged."""
_ELSEWHERE, _PART_OF, _DEFINED, _NEARBY = range(len(KINDS))
# So many mentions of a word, and so many entities, vote on each side.
VOTERS = 5


@kernel
def evidence_from_findings(layout: Layout, found: Spans, items: np.ndarray) -> Ragged:
    """The `wanted_items` that hold at each position. `found` are in the order of the text."""
    size, states = len(layout.words), items.shape[1]
    keys, entity = word_keys(layout), np.full(size, -1, np.int32)
    for i in range(len(found.start)):
        entity[found.start[i] : found.end[i]] = i
    document, neighbours = _documents(layout), np.full((size, 2), -1, np.int32)
    defines, is_named = np.full(size, -1, np.int32), np.zeros(len(keys), np.bool_)
    latest = np.full(len(keys), -1, np.int32)
    for position in range(1, size - 1):
        key = keys[layout.words[position]]
        if latest[key] >= 0 and document[latest[key]] == document[position]:
            neighbours[position, 0], neighbours[latest[key], 1] = latest[key], position
        latest[key] = position
        is_named[key] |= entity[position] >= 0
        defines[position] = _defined_as(layout, position, entity, found.state)
    offsets, values = np.zeros(size + 1, np.int64), np.empty(len(KINDS) * size, np.int32)
    votes, answers = np.zeros((2, states), np.int32), np.empty(len(KINDS), np.int32)
    latest[:], count, next_entity = -1, 0, 0
    for position in range(1, size):
        word = layout.words[position]
        is_capitalised, key = layout.outlines[word, TRAITS] & IN_RUN > 0, keys[word]
        while next_entity < len(found.start) and found.start[next_entity] <= position:
            next_entity += 1
        if defines[position] >= 0:
            latest[key] = position
        if word and (is_capitalised or is_named[key] or latest[key] >= 0):
            answers[:] = -1
            _poll_mentions(position, neighbours, entity, found, votes)
            answers[_ELSEWHERE] = _majority(votes[0], 1, 2)
            if answers[_ELSEWHERE] == 0 and not is_capitalised:
                answers[_ELSEWHERE] = -1  # as it would be for nearly any word
            if is_capitalised or answers[_ELSEWHERE] > 0:
                answers[_PART_OF] = _majority(votes[1], 1, 2)
            if _is_near(latest[key], position, document):
                answers[_DEFINED] = defines[latest[key]]
            if is_capitalised:
                votes[0] = 0
                here = next_entity - 1 if entity[position] >= 0 else next_entity
                for i in range(max(here - VOTERS, 0), min(next_entity + VOTERS, len(found.start))):
                    is_other = i != entity[position]
                    is_near = _is_near(found.start[i], position, document)
                    votes[0, found.state[i]] += is_other and is_near
                answers[_NEARBY] = _majority(votes[0], 2, 2) if votes[0].sum() > 2 else -1
            for kind in range(len(KINDS)):
                values[count] = items[kind, answers[kind]]
                count += answers[kind] >= 0 and values[count] >= 0
        offsets[position + 1] = count
    return Ragged(offsets, values[:count])


@kernel
def _documents(layout: Layout) -> np.ndarray:
    """That of each position."""
    numbers, document = np.empty(len(layout.words), np.int32), 0
    for position in range(len(numbers)):
        while (
            document + 1 < len(layout.origins)
            and layout.origins[document + 1] <= layout.starts[position]
        ):
            document += 1
        numbers[position] = document
    return numbers


@leaf
def _is_near(there: int, here: int, document: np.ndarray) -> bool:
    return there >= 0 and abs(there - here) <= DISTANCE and document[there] == document[here]


@leaf
def _defined_as(layout: Layout, position: int, entity: np.ndarray, state: np.ndarray) -> int:
    """For a capitalised word alone in brackets, the state of the word before them. Else -1."""
    words, outlines = layout.words, layout.outlines
    if position < 3 or not words[position - 2] or not outlines[words[position], TRAITS] & IN_RUN:
        return -1
    before, after = words[position - 1], words[position + 1]
    if not outlines[before, TRAITS] & outlines[after, TRAITS] & BRACKET:
        return -1
    if outlines[before, ROLE] == CLOSER or outlines[after, ROLE] != CLOSER:
        return -1
    return state[entity[position - 2]] if entity[position - 2] >= 0 else 0


@leaf
def _poll_mentions(
    here: int, neighbours: np.ndarray, entity: np.ndarray, found: Spans, votes: np.ndarray
) -> None:
    """Count the states of a word's other mentions, and then of those in longer entities."""
    for state in range(votes.shape[1]):
        votes[0, state] = votes[1, state] = 0
    length = found.end[entity[here]] - found.start[entity[here]] if entity[here] >= 0 else 1
    for side in range(2):
        there = here
        for _ in range(VOTERS):
            there = neighbours[there, side]
            if there < 0 or abs(there - here) > DISTANCE:
                break
            other = entity[there]
            if other < 0:
                votes[0, 0] += 1
            elif other != entity[here]:
                votes[0, found.state[other]] += 1
                votes[1, found.state[other]] += found.end[other] - found.start[other] > length


@leaf
def _majority(votes: np.ndarray, least: int, share: int) -> int:
    """The state with at least `least` votes and more than one in `share` of them, or -1."""
    total = best = 0
    for state in range(len(votes)):
        total += votes[state]
        best = state if votes[state] > votes[best] else best
    return best if votes[best] >= least and share * votes[best] > total else -1
