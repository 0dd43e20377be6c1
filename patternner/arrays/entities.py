"""What the kernel for entities is given of a book, and what it can tell of its work."""

from typing import Any, NamedTuple

import numpy as np

from patternner.arrays.bonuses import no_bonuses
from patternner.arrays.itemise import Entries, Reader, Share
from patternner.arrays.items import Items, word_items
from patternner.arrays.layout import Layout
from patternner.arrays.nesting import Decoded, Decoder
from patternner.arrays.passes import Findings, Passes
from patternner.arrays.ragged import from_rows
from patternner.arrays.score import Scorer, Weights
from patternner.arrays.spans import Spans


class GrammarPart(NamedTuple):
    reader: Reader
    passes: Passes
    types: np.ndarray
    shown: np.ndarray
    """For each state."""
    parts: np.ndarray
    kin: np.ndarray
    """The book's items for its evidence. Without `parts`, the book does not weigh it."""


class BookPart(NamedTuple):
    tagger_words: Share
    """Empty if no tagger is to run."""
    tagger: Weights
    tag_count: int
    reader: Reader
    decoder: Decoder
    learned: np.ndarray
    """For each type, whether the book was mined with it."""
    from_findings: np.ndarray
    """The items that a first pass gives to the second. Without rows, there is only one pass."""
    second_scorer: Scorer


class Ruling(NamedTuple):
    """What the input and the grammars settle before the book has its say."""

    given: np.ndarray
    barred: Spans
    fixed: Spans


class Workings(NamedTuple):
    tags: np.ndarray
    findings: tuple[Findings, Findings]
    entries: tuple[Entries, Entries]
    """For the book's own grammar, and for the unweighed one."""
    ruling: Ruling
    decoded: Decoded
    in_lists: Entries
    """Those of the book's own word lists."""
    first_pass: Spans

    @classmethod
    def of(cls, arrays: Any, layout: Layout) -> "Workings":
        """From the kernel's plain tuples."""
        tags, findings, entries, (given, barred, fixed), decoded, in_lists, first_pass = arrays
        return cls(
            tags,
            (Findings.of(findings[0]), Findings.of(findings[1])),
            (Entries.of(entries[0]), Entries.of(entries[1])),
            Ruling(given, Spans(*barred), Spans(*fixed)),
            Decoded.of(Items.of(decoded[0]), decoded[1:]) if decoded else _undecoded(layout),
            Entries.of(in_lists),
            Spans(*first_pass),
        )


def _undecoded(layout: Layout) -> Decoded:
    """For a grammar that runs alone."""
    items = word_items(layout.edges, layout.words, from_rows([()] * len(layout.outlines)))
    return Decoded(items, np.empty((0, 0), np.float32), no_bonuses(), Spans.joined([]), np.empty(0))
