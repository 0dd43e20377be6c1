"""What the kernel for entities is given of a book, and what it can tell of its work."""

from __future__ import annotations

from typing import Any, NamedTuple

from patternner.arrays.bonuses import no_bonuses
from patternner.arrays.itemise import Entries, Reader, Share
from patternner.arrays.items import Items, word_items
from patternner.arrays.layout import Layout
from patternner.arrays.nesting import Decoded, Decoder
from patternner.arrays.passes import Findings, Passes
from patternner.arrays.ragged import from_rows
from patternner.arrays.score import Scorer, Weights
from patternner.arrays.spans import Spans
from patternner.lazy import np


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


class EntryIds(NamedTuple):
    """The ids that a grammar's word lists give to their entries."""

    by_list: list[list[str]]
    """For each list, the id on each line."""
    lists: list[list[int]]
    """For each rule, the lists that it names and that have ids. Empty if no list has any."""

    def for_entities(self, findings: Findings, entries: Entries) -> list[str]:
        """An entity that is one entry, of a list that its rule names, takes that entry's id. The
        others get an empty one."""
        spans = zip(*(column.tolist() for column in entries.spans), strict=True)
        lines = dict(zip(spans, entries.line.tolist(), strict=True))

        def id_of(start: int, end: int, rule: int) -> str:
            named = (number for number in self.lists[rule] if (start, end, number) in lines)
            return next(filter(None, (self.by_list[n][lines[start, end, n]] for n in named)), "")

        start, end, _ = findings.entities
        return list(map(id_of, start.tolist(), end.tolist(), findings.rule.tolist()))


class EntityPlan(NamedTuple):
    """All that an EntityFinder needs in order to run."""

    types: list[str]
    """The empty type, and then all that are output."""
    book: BookPart
    """The rules with a weight, for the outermost level."""
    grammars: tuple[GrammarPart, GrammarPart]
    """The book's grammar, and the unweighed one. Either may have no rules."""
    ids: tuple[EntryIds, EntryIds]
    inner: list[Decoder]
    """One for each nested level."""
    outermost: list[str]
    """The types of the outermost level, as its rules name them."""
    lists: list[str]
    """The names of the book's word lists."""

    @property
    def has_weights(self) -> bool:
        return self.book.reader.words.first < self.book.reader.words.past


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
    def of(cls, arrays: Any, layout: Layout) -> Workings:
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
