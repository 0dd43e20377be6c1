"""The concordance: where a rule matches in a corpus, and whether the corpus agrees."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from patternner.arrays.automaton import Firings, by_sentence
from patternner.arrays.items import Pairs
from patternner.arrays.layout import evidence_from_findings
from patternner.arrays.nesting import Interior
from patternner.arrays.ragged import group, ints
from patternner.arrays.spans import Spans, covered
from patternner.book.compiled.annotator import Annotator
from patternner.book.contents import Book
from patternner.document import Document, Entity
from patternner.layers.entities.cascade import Cascade
from patternner.layers.findings import Anchors, Finding, FrameReader, findings_of, with_all_spans
from patternner.layers.gold import AnnotatedBatch, GoldLevel
from patternner.layers.paths.fact_graph import FactGraph
from patternner.layers.paths.items import Paths
from patternner.layers.signatures import Signature, signature
from patternner.layers.table import layer_called
from patternner.learn.matches import is_right
from patternner.review.concordances.item_index import ItemIndex, Postings
from patternner.rules.columns import Columns, Links, Succession
from patternner.rules.locate import Locator
from patternner.rules.paths import has_paths
from patternner.rules.rule import Marker, Rule, Section
from patternner.text.analysis import Analyser
from patternner.text.batch import Batch
from patternner.text.casing import spellings_in
from patternner.text.itemise import wanted_items
from patternner.text.kinds import GRAMMAR_KINDS
from patternner.text.learned_lists import lists_of_words
from patternner.text.places import FINDING_KINDS
from patternner.text.vocabulary import Vocabulary
from patternner.text.wordlists import WordLists


class ConcordanceLine(NamedTuple):
    """One match in its sentence."""

    document: Document
    start: int
    end: int
    """The sentence, in the document's text, and out to a subject that stands elsewhere."""
    markers: list[tuple[int, Marker]]
    """Each with its offset in the document's text. A relation's stands after its pair."""
    right: bool
    layer: str
    anchors: Anchors

    def gold(self) -> list[Finding]:
        """What the corpus has in the sentence, in this layer and for these anchors."""
        return [
            finding
            for finding in findings_of(self.document)
            if (finding.layer, finding.anchors) == (self.layer, self.anchors)
            and finding.start < self.end
            and self.start < finding.end
        ]


class Hits(NamedTuple):
    """All the matches of one rule."""

    rule: Rule
    gaps: np.ndarray
    """(matches, markers): where each marker falls in the frames."""
    right: np.ndarray
    """For each match, whether the corpus has all its markers there."""
    wanted: int
    """How often the corpus has the rule's first marker."""
    reader: FrameReader

    @property
    def precision(self) -> float | None:
        return float(self.right.mean()) if len(self.right) else None

    @property
    def recall(self) -> float | None:
        return int(self.right.sum()) / self.wanted if self.wanted else None


class _FrameChoice(NamedTuple):
    """What decides the frames in which a rule is tried."""

    section: Section
    foreign: Signature | None
    """The types of pair that it names, if the corpus never relates those."""
    follows_paths: bool


class _SectionGold(NamedTuple):
    """What the corpus has in one section."""

    reader: FrameReader
    interior: Interior | None
    """The spans around a nested level."""
    outer_types: Sequence[str]
    columns: Columns
    spans: Spans
    markers: np.ndarray
    """The columns of the markers at each gap."""
    totals: np.ndarray
    """How often it has each marker."""


class Concordance:
    """A corpus, analysed once, in which any rule that a book could hold can be looked up.

    A relation's rule is tried on the pairs whose types the corpus ever relates, as in mining;
    or, if it names two other types, on the pairs of those.
    """

    def __init__(self, book: Book, documents: Sequence[Document]) -> None:
        self.documents = documents
        analyser = Analyser(book.language, book.pack, book.settings)
        tokeniser = analyser.splitter.tokeniser
        analysis = analyser.analyse(list(map(with_all_spans, documents)), around_entities=True)
        analysis = analysis.in_usual_case(spellings_in(book.lists))
        self._batch, self._subjects = analysis.batch, book.summary.subjects
        self._book, self._analysis = book, analysis
        self._gold: dict[_FrameChoice, _SectionGold] = {}
        self._unannotated = _unannotated(documents, analysis.batch)
        self._related_types = {
            (document.entities[relation.head].type, document.entities[relation.tail].type)
            for document in documents
            for relation in document.relations
        }

        def evidence(vocabulary: Vocabulary) -> Iterator[Pairs]:
            if book.grammar:
                cascade = Cascade(book.grammar, tokeniser, None, {})
                yield from cascade.evidence(cascade.run(analysis), vocabulary)

        self._lists_of_words = lists_of_words(book.lists)
        self._index = ItemIndex(analysis, WordLists(book.lists, tokeniser), book.classes, evidence)

    @property
    def words(self) -> Sequence[str]:
        """The distinct words of the corpus."""
        return self._batch.forms

    def find(self, rules: Sequence[Rule]) -> list[Hits]:
        """The matches of each rule. Many rules at once are much quicker than one at a time."""
        groups = defaultdict[_FrameChoice, list[int]](list)
        for number, rule in enumerate(rules):
            named = signature(rule) if rule.spec.is_link else ("", "")
            foreign = named if all(named) and named not in self._related_types else None
            groups[_FrameChoice(rule.section, foreign, has_paths([rule]))].append(number)
        hits: dict[int, Hits] = {}
        for choice, numbers in groups.items():
            if choice not in self._gold:
                self._gold[choice] = self._section_gold(*choice)
            found = self._find([rules[number] for number in numbers], self._gold[choice])
            hits.update(zip(numbers, found, strict=True))
        return [hits[number] for number in range(len(rules))]

    def lines(self, hits: Hits, matches: Sequence[int] | np.ndarray) -> list[ConcordanceLine]:
        """Some of the matches, by number, in their sentences."""
        return [self._line(hits, match) for match in matches]

    def _line(self, hits: Hits, match: int) -> ConcordanceLine:
        batch, reader, rule, gaps = self._batch, hits.reader, hits.rule, hits.gaps[match]
        frame = int(reader.frames.frame_of(gaps[0]))
        number, anchors = reader.document(frame), reader.anchors(frame)
        if rule.spec.is_link:
            markers = [(max(anchor.end for anchor in anchors), rule.marks[0].marker)]
        else:
            markers = [
                (reader.offset(gap, closes=marker.kind == "close"), marker)
                for gap, (_, marker) in zip(gaps, rule.marks, strict=True)
            ]
        last_token = reader.frames.source[reader.frames.edges[frame + 1] - 1]
        left, right = batch.edges[np.searchsorted(batch.edges, last_token) - 1 :][:2]
        origin = int(batch.origins[number])
        start = min([int(batch.starts[left + 1]) - origin, *(anchor.start for anchor in anchors)])
        end = max([int(batch.ends[right - 1]) - origin, *(anchor.end for anchor in anchors)])
        document, agrees = self.documents[number], bool(hits.right[match])
        return ConcordanceLine(document, start, end, markers, agrees, rule.layer, anchors)

    def _find(self, rules: Sequence[Rule], gold: _SectionGold) -> Iterator[Hits]:
        """The rules are of one section."""
        locator = Locator(rules, Vocabulary(lists_of_words=self._lists_of_words))
        frames = gold.reader.frames
        postings = self._index.look_up(locator.vocabulary)
        postings.positions.update(self._first_pass_items(locator.vocabulary))
        # For each firing, `gap` is where the gold has it, and `place` where the frames do.
        gap, slot = _fire(locator, postings, gold)
        place = _gaps_outside(gold.interior)[gap] if gold.interior else gap
        if rules[0].spec.is_link:
            gap, slot = by_sentence(Firings(gap, slot), frames.edges, len(locator.marks))
            place = frames.edges[gap - 1] + 1
        by_rule = group(locator.rule[slot], np.arange(len(slot)), len(rules))
        for number, rule in enumerate(rules):
            firings = by_rule.row(number).reshape(-1, len(rule.marks))
            firings = firings[np.argsort(gap[firings[:, 0]], kind="stable")]
            if self._unannotated:
                firings = firings[self._is_annotated(rule, place[firings], frames.source)]
            right = is_right(rule, gap[firings], gold.columns, gold.markers, gold.spans)
            wanted = gold.totals[gold.columns.known(rule.marks[0].marker)].sum()
            yield Hits(rule, place[firings], right, int(wanted), gold.reader)

    def _first_pass_items(self, vocabulary: Vocabulary) -> dict[int, np.ndarray]:
        """Where the tests of what the book finds in the rest of the document hold."""
        if not any(map(vocabulary.wants, FINDING_KINDS)):
            return {}
        found, types = self._first_pass
        if not len(table := wanted_items(vocabulary, types)):
            return {}
        items = evidence_from_findings(self._analysis.layout, found, table)
        places = group(items.values, items.row_numbers(), len(vocabulary))
        return {item: places.row(item) for item in table[table >= 0].tolist()}

    @cached_property
    def _first_pass(self) -> tuple[Spans, list[str]]:
        """What the book finds without those tests, and the types of its states."""
        finder = Annotator.of(self._book).entities
        return finder.first_pass(self._analysis), finder.plan.outermost

    def _is_annotated(self, rule: Rule, gaps: np.ndarray, source: np.ndarray) -> np.ndarray:
        """Whether each match lies where the corpus was annotated for its types."""
        is_annotated = np.ones(len(gaps), np.bool_)
        for gap, (_, marker) in zip(gaps.T, rule.marks, strict=True):
            token = source[gap - 1 if marker.kind == "close" else gap]
            # Only types of entity can be declared unannotated.
            names = {""} if rule.spec.in_frames else {"", marker.type}
            for name in names & self._unannotated.keys():
                is_annotated &= ~self._unannotated[name][token]
        return is_annotated

    def _section_gold(
        self, section: Section, foreign: Signature | None, follows_paths: bool
    ) -> _SectionGold:
        layer, level = section
        paths = Paths(FactGraph(self._book.facts), self.documents) if follows_paths else None
        corpus = AnnotatedBatch(self.documents, self._batch, 1, self._subjects, paths, foreign)
        _, frames, levels = layer_called(layer).gold(corpus)
        is_link = section.spec.is_link
        empty = GoldLevel(Spans.joined([]), Links([]) if is_link else Columns([]))
        by_level = dict(enumerate(levels, 1))
        outer, (spans, columns) = by_level.get(level - 1, empty), by_level.get(level, empty)
        interior, edges = None, ints([0, frames.size]) if is_link else frames.edges
        if level > 1:
            interior = Interior.of(outer.spans)
            spans, edges = interior.inward(spans), interior.edges
        columns = Succession.seen(columns, spans, 1)
        markers = columns.gold(spans, edges)
        totals = np.bincount(markers[1:-1].ravel() + 1, minlength=len(columns) + 2)[1:]
        reader = FrameReader(frames, self._batch)
        return _SectionGold(reader, interior, outer.columns.types, columns, spans, markers, totals)


def _unannotated(documents: Sequence[Document], batch: Batch) -> dict[str, np.ndarray]:
    """For each type, the positions where nobody looked for it; under "", for any type."""
    passages: dict[str, list[list[Entity]]] = defaultdict(lambda: [[] for _ in documents])
    for number, document in enumerate(documents):
        for name in document.unannotated_types:
            passages[name][number].append(Entity(0, len(document.text), name))
        for start, end in document.unannotated_passages:
            passages[""][number].append(Entity(start, end, ""))
    size = len(batch.words)
    return {name: covered(*batch.locate(spans), size) for name, spans in passages.items()}


def _fire(locator: Locator, postings: Postings, gold: _SectionGold) -> Firings:
    """Match some rules of one section. An entity's rule by itself, as when it is being typed, is
    tried only in the sentences where it could match."""
    (first, *others), vocabulary, interior = locator.rules, postings.vocabulary, gold.interior
    if first.spec.in_frames:
        # In a frame, `[pers]` is an entity of the document, not one of the book's grammar.
        kept = {
            item: places
            for item, places in postings.positions.items()
            if vocabulary.items[item].kind not in GRAMMAR_KINDS
        }
        whole = postings._replace(positions=kept).items()
        items = gold.reader.frames.items(whole, vocabulary.number)
    elif interior or others or not (likely := postings.likely_sentences(locator.steps[0])):
        items = postings.items()
    else:
        gap, slot = locator.fire(postings.items(likely))
        return Firings(_gaps_outside(likely)[gap], slot)
    if interior:
        within = vocabulary.numbers("within", gold.outer_types)
        items = interior.items(items, within[interior.outer.state - 1])
    return locator.fire(items)


def _gaps_outside(interior: Interior) -> np.ndarray:
    """For each gap of an interior, the one that it copies."""
    gaps = interior.source.copy()
    gaps[interior.edges[1:]] = interior.outer.end
    return gaps
