"""A long document is read in excerpts that overlap, so that each token sees all of its context."""

from dataclasses import replace

import numpy as np

from patternner.document import Document, Tokens
from patternner.engine.ragged import ints
from patternner.text.batch import Batch
from patternner.text.context import DISTANCE


def excerpt(document: Document, start: int, end: int) -> Document:
    """Some of the text, with the tokens and the entities that the input has there."""
    entities = tuple(
        own._replace(start=max(own.start - start, 0), end=min(own.end, end) - start)
        for own in document.without_automatic().entities
        if own.start < end and start < own.end
    )
    tokens = document.tokens and _tokens_within(document.tokens, start, end)
    return Document(document.text[start:end], entities, document.id, tokens=tokens)


def sure_part(batch: Batch) -> tuple[int, int]:
    """For an excerpt that is not the last, two offsets: up to where it reads as the whole text
    would, and where the next must start to do so from there on. They are 0 if it is too short."""
    edges = batch.edges
    # The last sentence may be cut short, and the word at the cut may have started one by mistake.
    sure = np.searchsorted(edges, edges[max(len(edges) - 3, 0)] - DISTANCE) - 1
    again = np.searchsorted(edges, edges[max(sure, 0)] - DISTANCE) - 2
    return (
        (int(batch.starts[edges[sure]]), int(batch.starts[edges[again]])) if again > 0 else (0, 0)
    )


def _tokens_within(tokens: Tokens, start: int, end: int) -> Tokens:
    first, past = np.searchsorted(tokens.starts, start), np.searchsorted(tokens.ends, end, "right")
    own, sentences = slice(int(first), int(past)), tokens.sentences
    if sentences is not None:
        later = sentences[(first < sentences) & (sentences < past)] - first
        sentences = ints(np.append(0, later))
    return replace(
        tokens,
        starts=ints(tokens.starts[own] - start),
        ends=ints(tokens.ends[own] - start),
        sentences=sentences,
        lemmas=tokens.lemmas and tokens.lemmas[own],
        tags=tokens.tags and tokens.tags[own],
        lines={name: lines[own] for name, lines in tokens.lines.items()},
        cells={column: cells[own] for column, cells in tokens.cells.items()},
    )
