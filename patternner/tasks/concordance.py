"""Where a rule matches in a corpus, and whether the corpus agrees."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from patternner.document import Document, Entity, nesting_levels
from patternner.engine.decode import Spans
from patternner.engine.items import Items, Pairs
from patternner.engine.match import Firings
from patternner.engine.nesting import Interior
from patternner.engine.ragged import ints
from patternner.engine.spans import covered
from patternner.model.book import Book
from patternner.rules.columns import Columns
from patternner.rules.locate import Locator
from patternner.rules.rule import Marker, Rule
from patternner.tasks.cascade import Cascade
from patternner.tasks.item_index import ItemIndex, Postings
from patternner.text.analysis import Analyser
from patternner.text.batch import Batch
from patternner.text.vocabulary import Vocabulary
from patternner.text.wordlists import WordLists


class Line(NamedTuple):
    """One match in its sentence."""

    document: Document
    start: int
    end: int
    """The sentence, in the document's text."""
    markers: list[tuple[int, Marker]]
    """Each with its offset in the document's text."""
    right: bool


class Hits(NamedTuple):
    rule: Rule
    gaps: np.ndarray
    """(matches, markers): where each marker falls in the corpus."""
    right: np.ndarray
    """For each match, whether the corpus has all its markers there."""
    wanted: int
    """How often the corpus has the rule's first marker."""

    @property
    def precision(self) -> float | None:
        return float(self.right.mean()) if len(self.right) else None

    @property
    def recall(self) -> float | None:
        return int(self.right.sum()) / self.wanted if self.wanted else None


class _Level(NamedTuple):
    """What the corpus has at one level of nesting."""

    interior: Interior | None
    """The entities around a nested level."""
    gold: np.ndarray
    totals: np.ndarray
    """How often it has each marker."""


class Concordance:
    """A corpus, analysed once, in which any rule that a book could hold can be looked up."""

    def __init__(self, book: Book, documents: Sequence[Document]) -> None:
        self.documents = documents
        analyser = Analyser(book.language, book.pack, book.settings)
        tokeniser = analyser.splitter.tokeniser
        self._analysis = analysis = analyser.analyse(documents, around_entities=True)
        self._by_level = [nesting_levels(document.entities) for document in documents]
        types = {entity.type for document in documents for entity in document.entities}
        self._columns = Columns(sorted(types))
        self._levels: dict[int, _Level] = {}
        self._unannotated = _unannotated(documents, analysis.batch)

        def evidence(vocabulary: Vocabulary) -> Iterator[Pairs]:
            if book.grammar:
                cascade = Cascade(book.grammar, tokeniser, None, {})
                yield from cascade.evidence(cascade.run(analysis), vocabulary)

        self._index = ItemIndex(analysis, WordLists(book.lists, tokeniser), book.classes, evidence)

    def find(self, rules: Sequence[Rule]) -> list[Hits]:
        """Many rules at once are much quicker than one at a time."""
        locator = Locator(rules)
        postings = self._index.look_up(locator.vocabulary)
        numbers = {marker: number for number, marker in enumerate(self._columns.markers)}
        hits: dict[int, Hits] = {}
        for level in {rule.level for rule in rules}:
            interior, gold, totals = self._level(level)
            gap, slot = (
                locator.fire(self._inside(interior, postings))
                if interior
                else _fire(locator, postings)
            )
            place = _gaps_outside(interior)[gap] if interior else gap
            order = np.argsort(locator.rule[slot], kind="stable")
            bounds = np.searchsorted(locator.rule[slot[order]], np.arange(len(rules) + 1))
            for number, rule in enumerate(rules):
                if rule.level == level:
                    own = order[bounds[number] : bounds[number + 1]].reshape(-1, len(rule.marks))
                    own = own[np.argsort(gap[own[:, 0]], kind="stable")]
                    own = own[self._judged(rule, place[own])] if self._unannotated else own
                    columns = ints([numbers.get(marker, len(numbers)) for _, marker in rule.marks])
                    there = gold.take(gap[own], axis=0)
                    right = ((there[..., 0] == columns) | (there[..., 1] == columns)).all(axis=1)
                    hits[number] = Hits(rule, place[own], right, int(totals[columns[0]]))
        return [hits[number] for number in range(len(rules))]

    def lines(self, hits: Hits, matches: Sequence[int] | np.ndarray) -> list[Line]:
        """Some of the matches, by number, in their sentences."""
        batch, lines = self._analysis.batch, []
        for match in matches:
            gaps = hits.gaps[match]
            sentence = np.searchsorted(batch.edges, gaps[0])
            first, last = batch.edges[sentence - 1] + 1, batch.edges[sentence] - 1
            number = int(batch.document_numbers(first))
            origin = int(batch.origins[number])
            markers = [
                (
                    int(
                        batch.ends[gap - 1]
                        if (m.kind == "close" and gap > first) or gap > last
                        else batch.starts[gap]
                    )
                    - origin,
                    m,
                )
                for gap, (_, m) in zip(gaps, hits.rule.marks, strict=True)
            ]
            start, end = int(batch.starts[first]) - origin, int(batch.ends[last]) - origin
            lines.append(Line(self.documents[number], start, end, markers, bool(hits.right[match])))
        return lines

    def _judged(self, rule: Rule, gaps: np.ndarray) -> np.ndarray:
        """Whether each match lies where the corpus was annotated for its types."""
        judged = np.ones(len(gaps), np.bool_)
        for own, (_, marker) in zip(gaps.T, rule.marks, strict=True):
            for name in self._unannotated.keys() & {"", marker.type}:
                judged &= ~self._unannotated[name][own - (marker.kind == "close")]
        return judged

    def _level(self, level: int) -> _Level:
        if level not in self._levels:
            interior, spans, size = None, self._spans(level), len(self._analysis.words.at)
            if level > 1:
                interior = Interior.of(self._spans(level - 1))
                spans, size = interior.inward(spans), len(interior.source)
            gold = self._columns.gold(spans, ints([0, size - 1]))
            totals = np.bincount(gold[1:-1].ravel() + 1, minlength=len(self._columns) + 2)[1:]
            self._levels[level] = _Level(interior, gold, totals)
        return self._levels[level]

    def _inside(self, interior: Interior, postings: Postings) -> Items:
        within = postings.vocabulary.numbers("within", self._columns.types)
        return interior.items(postings.items(), within[interior.outer.state - 1])

    def _spans(self, level: int) -> Spans:
        entities = [own[level - 1] if level <= len(own) else [] for own in self._by_level]
        start, end = self._analysis.batch.locate(entities)
        states = [self._columns.types.index(entity.type) + 1 for own in entities for entity in own]
        return Spans(ints(start), ints(end), ints(states)).take(start < end)


def _unannotated(documents: Sequence[Document], batch: Batch) -> dict[str, np.ndarray]:
    """For each type, the positions where nobody looked for it; under "", for any type."""
    passages: dict[str, list[list[Entity]]] = defaultdict(lambda: [[] for _ in documents])
    for number, document in enumerate(documents):
        for name in document.unannotated_types:
            passages[name][number].append(Entity(0, len(document.text), name))
        for start, end in document.unannotated_passages:
            passages[""][number].append(Entity(start, end, ""))
    return {name: covered(*batch.locate(own), len(batch.words)) for name, own in passages.items()}


def _fire(locator: Locator, postings: Postings) -> Firings:
    """A rule on its own is tried only where it could match."""
    first, *others = locator.rules
    if others or not (likely := postings.likely_sentences(first.steps)):
        return locator.fire(postings.items())
    gap, slot = locator.fire(postings.items(likely))
    return Firings(_gaps_outside(likely)[gap], slot)


def _gaps_outside(interior: Interior) -> np.ndarray:
    """For each gap of an interior, the one that it copies."""
    gaps = interior.source.copy()
    gaps[interior.edges[1:]] = interior.outer.end
    return gaps
