"""Evidence from beyond a token's neighbours: the case of its sentence, the run of capitalised
words that it stands in, and its other mentions in the document."""

from typing import NamedTuple

import numpy as np

from patternner.kernels.kernel import kernel, subkernel
from patternner.kernels.outline import (
    CAPITALISED,
    HAS_LOWER,
    IN_RUN,
    JOINS_RUN,
    KEY,
    SHOWS_CASE,
    TRAITS,
)
from patternner.kernels.ragged import Ragged, grown

RELATIVES = (
    *("run.first", "run.last", "run.before", "run.after"),
    *("doc.first", "doc.last", "doc.before", "doc.after"),
)
"""The other tokens whose items a token may borrow."""
DOCUMENT_CASES = ("lower", "capital", "longer", "alone")
SENTENCE_CASES = ("lower", "upper")
UNCASED, UPPER_CASE, MIXED_CASE = range(3)
RUN_LENGTHS = ("1", "2", "3", "4", "long")
# A mention sees this many others on each side, within this many tokens. That keeps time linear,
# and makes a file that does not mark its documents behave like one that does.
MENTIONS, DISTANCE = 3, 1500
RELATIVE_COUNT = len(RELATIVES)
_IN_ANY_CASE, _IN_RUNS = range(2)


class Layout(NamedTuple):
    """An analysed batch, as kernels see it."""

    edges: np.ndarray
    words: np.ndarray
    outlines: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    origins: np.ndarray
    written: np.ndarray
    """The words again, but as they are written even where `words` have their usual spelling."""


class Context(NamedTuple):
    """For each position. One that is in no run has none of this."""

    run_length: np.ndarray
    cases: np.ndarray
    """How the document writes the word elsewhere: a bit for each of DOCUMENT_CASES."""
    related: Ragged
    """The positions that it may take evidence from, as `position * RELATIVE_COUNT + relative`."""


@kernel
def as_written(layout: Layout) -> Layout:
    """What a hand-written grammar sees."""
    edges, _, outlines, starts, ends, origins, written = layout
    return Layout(edges, written, outlines, starts, ends, origins, written)


@kernel
def sentence_cases(layout: Layout) -> np.ndarray:
    """For each position. An edge has MIXED_CASE."""
    edges, words, outlines = layout.edges, layout.written, layout.outlines
    cases = np.full(len(words), MIXED_CASE, np.int32)
    for sentence in range(len(edges) - 1):
        traits = 0
        for position in range(edges[sentence] + 1, edges[sentence + 1]):
            traits |= outlines[words[position], TRAITS]
        if not (traits & SHOWS_CASE and traits & HAS_LOWER):
            for position in range(edges[sentence] + 1, edges[sentence + 1]):
                cases[position] = UPPER_CASE if traits & SHOWS_CASE else UNCASED
    return cases


@kernel
def context_of(layout: Layout, wanted: bool) -> Context:
    """Unless it is `wanted`, no position is in a run."""
    words, outlines, size = layout.words, layout.outlines, len(layout.words)
    length, cases = np.full(size, 0, np.int32), np.full(size, 0, np.int32)
    offsets, related = np.zeros(size + 1, np.int64), np.empty(2 * size, np.int32)
    if not wanted:
        return Context(length, cases, Ragged(offsets, related[:0]))
    start = _runs(layout, length)
    links, count = _mentions(layout, length), 0
    for here in range(size):
        if length[here]:
            if count + RELATIVE_COUNT * MENTIONS * 2 > len(related):
                related = grown(related, count + RELATIVE_COUNT * MENTIONS * 2)
            # The first and last words of a longer run, and the words before and after any.
            for relative in range(0 if length[here] > 1 else 2, 4):
                place = _place(relative, start[here], length[here])
                related[count] = place * RELATIVE_COUNT + relative
                count += 1
            for chain in range(4):
                there = here
                for _ in range(MENTIONS):
                    there = links[there, chain]
                    if there < 0 or abs(there - here) > DISTANCE:
                        break
                    if chain // 2 == _IN_RUNS:
                        for relative in range(0 if length[there] > length[here] else 2, 4):
                            place = _place(relative, start[there], length[there])
                            related[count] = place * RELATIVE_COUNT + 4 + relative
                            count += 1
                    elif not length[there]:
                        cases[here] |= 1
                    else:
                        has_lower = outlines[words[there], TRAITS] & HAS_LOWER > 0
                        cases[here] |= 2 * (has_lower and words[there - 1] > 0)
                        cases[here] |= 4 * (length[there] > length[here])
                        cases[here] |= 8 * (length[there] == 1 and length[here] > 1)
        offsets[here + 1] = count
    return Context(length, cases, Ragged(offsets, related[:count]))


@subkernel
def _place(relative: int, start: int, length: int) -> int:
    """In a run: the first, the last, the one before, the one after."""
    if relative % 2:
        return start + length - 1 + relative // 2
    return start - relative // 2


@subkernel
def _runs(layout: Layout, length: np.ndarray) -> np.ndarray:
    """Fill in the length of each position's run. Returns where those runs start."""
    words, outlines = layout.words, layout.outlines
    start = np.empty(len(words), np.int32)
    for position in range(1, len(words)):
        traits = outlines[words[position], TRAITS]
        if traits & IN_RUN:
            joins = traits & JOINS_RUN and length[position - 1] > 0
            start[position] = start[position - 1] if joins else position
            length[position] = position + 1 - start[position]
    for position in range(len(words) - 2, 0, -1):
        if length[position + 1] and start[position + 1] <= position:
            length[position] = length[position + 1]
    return start


@subkernel
def word_keys(layout: Layout) -> np.ndarray:
    """For each word, the first that is the same in lower case."""
    outlines, size = layout.outlines, 16
    while size < 2 * len(outlines):
        size *= 2
    holder, key = np.full(size, -1, np.int32), np.empty(len(outlines), np.int32)
    for word in range(len(outlines)):
        probe = outlines[word, KEY] & (size - 1)
        while holder[probe] >= 0 and outlines[holder[probe], KEY] != outlines[word, KEY]:
            probe = (probe + 1) & (size - 1)
        holder[probe] = word if holder[probe] < 0 else holder[probe]
        key[word] = holder[probe]
    return key


@subkernel
def _mentions(layout: Layout, run_length: np.ndarray) -> np.ndarray:
    """(positions, 4): the last and the next position in the document that have the same word, or
    -1. The first two columns are _IN_ANY_CASE, and the others only _IN_RUNS."""
    words, starts, origins = layout.words, layout.starts, layout.origins
    key = word_keys(layout)
    links, last = np.full((len(words), 4), -1, np.int32), np.full((len(key), 2), -1, np.int32)
    document = first = 0
    for position in range(len(words)):
        while document + 1 < len(origins) and origins[document + 1] <= starts[position]:
            document, first = document + 1, position
        for among in range(2 if run_length[position] else 1):
            earlier = last[key[words[position]], among]
            if earlier >= first:
                links[position, 2 * among], links[earlier, 2 * among + 1] = earlier, position
            last[key[words[position]], among] = position
    return links


@kernel
def borrow(related: Ragged, words: np.ndarray, of_word: Ragged, links: np.ndarray) -> Ragged:
    """Give each position the items of the words that it is related to, once each. `links` has
    what each item becomes when it is borrowed from each of the RELATIVES, or -1."""
    (offsets, sources), (word_offsets, items) = related, of_word
    # Most items are never lent, so each word's are sifted first.
    lent_offsets, lent = np.zeros(len(word_offsets), np.int64), np.empty(len(items) + 1, np.int32)
    count = most = 0
    for word in range(len(word_offsets) - 1 if len(sources) else 0):
        for i in range(word_offsets[word], word_offsets[word + 1]):
            under_all = -1
            for relative in range(RELATIVE_COUNT):
                under_all &= links[items[i], relative]
            lent[count] = items[i]
            count += under_all >= 0
        lent_offsets[word + 1], most = count, max(most, count - lent_offsets[word])
    own_offsets, borrowed = np.zeros(len(offsets), np.int64), np.empty(len(sources), np.int32)
    count = 0
    for position in range(len(words)):
        needed = count + most * (offsets[position + 1] - offsets[position])
        if needed > len(borrowed):
            borrowed = grown(borrowed, needed)
        for i in range(offsets[position], offsets[position + 1]):
            word, relative = words[sources[i] // RELATIVE_COUNT], sources[i] % RELATIVE_COUNT
            for j in range(lent_offsets[word], lent_offsets[word + 1]):
                item = links[lent[j], relative]
                if item >= 0:
                    is_new = True
                    for k in range(own_offsets[position], count):
                        is_new &= borrowed[k] != item
                    borrowed[count] = item
                    count += is_new
        own_offsets[position + 1] = count
    return Ragged(own_offsets, borrowed[:count])


FEWEST_WORDS = 3
"""A shorter line may be a code or a label, which is read as it stands."""


@kernel
def caseless_positions(layout: Layout) -> np.ndarray:
    """Those of the tokens whose sentence says nothing of their case."""
    cases, edges = sentence_cases(layout), layout.edges
    positions, count = np.empty(len(cases), np.int32), 0
    for sentence in range(len(edges) - 1):
        first, past, words = edges[sentence] + 1, edges[sentence + 1], 0
        for position in range(first, past if cases[first] != MIXED_CASE else 0):
            positions[count + position - first] = position
            words += layout.outlines[layout.words[position], TRAITS] & (CAPITALISED | HAS_LOWER) > 0
        count += (past - first) * (words >= FEWEST_WORDS)
    return positions[:count]
