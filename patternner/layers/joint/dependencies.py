"""Which segments depend on which: by the input's parse where it has one, and elsewhere by the
words between them. Both give the same kinds of answer, so a book mined on one serves the other."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from patternner.arrays.ragged import offsets_of, ranges
from patternner.arrays.spans import Spans
from patternner.document import Document
from patternner.text.analysis import Analysis
from patternner.text.batch import Batch
from patternner.text.places import TAGS

COORDINATED, UNCONNECTED = -1, -2
"""What two segments have in place of a connecting word."""
_CCONJ, _DET, _PUNCT = map(TAGS.index, ("CCONJ", "DET", "PUNCT"))


class _Parse(NamedTuple):
    """The input's dependency parse, with a cell for each position of a batch."""

    governor: np.ndarray
    """0 for a root, and -1 where there is no parse."""
    connector: np.ndarray
    """What connects the token to its governor, as in `connectors`."""


def connectors(
    analysis: Analysis,
    documents: Sequence[Document],
    segments: Spans,
    first: np.ndarray,
    second: np.ndarray,
) -> np.ndarray:
    """For each pair of segments, in the order of the text: COORDINATED, UNCONNECTED, or the
    position of the word that joins them, such as a preposition or a comma."""
    on_surface = _on_surface(analysis.tags, segments.end[first], segments.start[second])
    if not len(first) or (parse := _parse(analysis.batch, documents)) is None:
        return on_surface
    head = _heads(parse.governor, segments)
    parsed = np.full(len(first), UNCONNECTED)
    for lower, upper in ((first, second), (second, first)):
        governor = parse.governor[head[lower]]
        depends = (segments.start[upper] <= governor) & (governor < segments.end[upper])
        parsed[depends] = parse.connector[head[lower[depends]]]
    return np.where(parse.governor[head[first]] >= 0, parsed, on_surface)


def _on_surface(tags: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Without a parse, a lone word between two segments connects them. An article after it, or a
    comma before a conjunction, changes nothing."""
    end = end - ((tags[end - 1] == _DET) & (end - start > 1))
    alone = (end - start == 1) | ((end - start == 2) & (tags[start] == _PUNCT))
    joined = np.where(end - start == 1, start, UNCONNECTED)
    return np.where(alone & (tags[end - 1] == _CCONJ), COORDINATED, joined)


def _heads(governor: np.ndarray, segments: Spans) -> np.ndarray:
    """The first token of each segment whose governor lies outside it."""
    lengths = segments.end - segments.start
    token = ranges(segments.start, lengths)
    start, end = np.repeat(segments.start, lengths), np.repeat(segments.end, lengths)
    inside = (start <= governor[token]) & (governor[token] < end)
    return np.minimum.reduceat(np.where(inside, end - 1, token), offsets_of(lengths)[:-1])


def _parse(batch: Batch, documents: Sequence[Document]) -> _Parse | None:
    parsed = [
        (document.tokens, origin)
        for document, origin in zip(documents, batch.origins, strict=True)
        if document.tokens and "conllu" in document.tokens.lines
    ]
    if not parsed:
        return None
    from patternner.formats.columns.conllu import dependencies

    governor, connector = np.full(len(batch.words), -1), np.full(len(batch.words), UNCONNECTED)
    for tokens, origin in parsed:
        at = np.searchsorted(batch.starts, tokens.starts + origin, side="right") - 1
        arcs = dependencies(tokens)
        for token, head, name in reversed(arcs):  # so that the first of two prepositions stays
            governor[at[token]] = 0 if head is None else at[head]
            if head is not None and name == "case":
                connector[at[head]] = at[token]
        for token, head, name in arcs:
            if (
                head is not None
                and name == "punct"
                and token < head
                and connector[at[head]] == UNCONNECTED
            ):
                connector[at[head]] = at[token]
        connector[at[[token for token, _, name in arcs if name == "conj"]]] = COORDINATED
    return _Parse(governor, connector)
