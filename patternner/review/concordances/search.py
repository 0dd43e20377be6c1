"""Where a rule matches in a corpus, and whether the corpus agrees."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from patternner.book.compiled.annotator import Annotator
from patternner.book.contents import Book
from patternner.document import Document, Entity
from patternner.kernels import findings
from patternner.kernels.decode import Spans
from patternner.kernels.items import Pairs
from patternner.kernels.links import by_sentence
from patternner.kernels.match import Firings
from patternner.kernels.nesting import Interior
from patternner.kernels.ragged import group, ints
from patternner.kernels.spans import covered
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
from patternner.rules.layers import ENTITIES, RELATIONS
from patternner.rules.locate import Locator
from patternner.rules.paths import has_paths
from patternner.rules.rule import Marker, Rule, Section
from patternner.text.analysis import Analyser
from patternner.text.batch import Batch
from patternner.text.casing import spellings_in
from patternner.text.itemise import wanted_items
from patternner.text.kinds import GRAMMAR_KINDS
from patternner.text.learned_lists import lists_of_words
from patternner.text.vocabulary import Vocabulary
from patternner.text.wordlists import WordLists


class Line(NamedTuple):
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

    def truth(self) -> list[Finding]:
        """What the corpus has in the sentence, in this layer and for these anchors."""
        return [
            own
            for own in findings_of(self.document)
            if (own.layer, own.anchors) == (self.layer, self.anchors)
            and own.start < self.end
            and self.start < own.end
        ]


class Hits(NamedTuple):
    rule: Rule
    gaps: np.ndarray
    """(matches, markers): where each marker falls in the frames."""
    right: np.ndarray
    """For each match, whether the corpus has all its markers there."""
    wanted: int
    """How often the corpus has the rule's first marker."""
    framing: FrameReader

    @property
    def precision(self) -> float | None:
        return float(self.right.mean()) if len(self.right) else None

    @property
    def recall(self) -> float | None:
        return int(self.right.sum()) / self.wanted if self.wanted else None


class _Key(NamedTuple):
    """What decides the frames in which a rule is tried."""

    section: Section
    foreign: Signature | None
    """The types of pair that it names, if the corpus never relates those."""
    follows_paths: bool


class _View(NamedTuple):
    """What the corpus has in one section."""

    framing: FrameReader
    interior: Interior | None
    """The spans around a nested level."""
    outer_types: Sequence[str]
    columns: Columns
    spans: Spans
    gold: np.ndarray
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
        self._views: dict[_Key, _View] = {}
        self._unannotated = _unannotated(documents, analysis.batch)
        self._related = {
            (own.entities[relation.head].type, own.entities[relation.tail].type)
            for own in documents
            for relation in own.relations
        }

        def evidence(vocabulary: Vocabulary) -> Iterator[Pairs]:
            if book.grammar:
                cascade = Cascade(book.grammar, tokeniser, None, {})
                yield from cascade.evidence(cascade.run(analysis), vocabulary)

        self._lists_of_words = lists_of_words(book.lists)
        self._index = ItemIndex(analysis, WordLists(book.lists, tokeniser), book.classes, evidence)

    def find(self, rules: Sequence[Rule]) -> list[Hits]:
        """Many rules at once are much quicker than one at a time."""
        groups = defaultdict[_Key, list[int]](list)
        for number, rule in enumerate(rules):
            named = signature(rule) if rule.layer == RELATIONS else ("", "")
            foreign = all(named) and named not in self._related
            groups[_Key(rule.section, named if foreign else None, has_paths([rule]))].append(number)
        hits: dict[int, Hits] = {}
        for key, numbers in groups.items():
            if key not in self._views:
                self._views[key] = self._view(*key)
            found = self._find([rules[number] for number in numbers], self._views[key])
            hits.update(zip(numbers, found, strict=True))
        return [hits[number] for number in range(len(rules))]

    def lines(self, hits: Hits, matches: Sequence[int] | np.ndarray) -> list[Line]:
        """Some of the matches, by number, in their sentences."""
        batch, framing, rule, lines = self._batch, hits.framing, hits.rule, []
        for match in matches:
            frame = int(framing.frames.frame_of(hits.gaps[match, 0]))
            number, anchors = framing.document(frame), framing.anchors(frame)
            markers = [
                (
                    max(anchor.end for anchor in anchors)
                    if marker.kind == "link"
                    else framing.offset(gap, closes=marker.kind == "close"),
                    marker,
                )
                for gap, (_, marker) in zip(hits.gaps[match], rule.marks, strict=True)
            ]
            token = framing.frames.source[framing.frames.edges[frame + 1] - 1]
            left, right = batch.edges[np.searchsorted(batch.edges, token) - 1 :][:2]
            origin = int(batch.origins[number])
            start, end = int(batch.starts[left + 1]) - origin, int(batch.ends[right - 1]) - origin
            start, end = (
                min([start, *(a.start for a in anchors)]),
                max([end, *(a.end for a in anchors)]),
            )
            judged = bool(hits.right[match]), rule.layer, anchors
            lines.append(Line(self.documents[number], start, end, markers, *judged))
        return lines

    def _find(self, rules: Sequence[Rule], view: _View) -> Iterator[Hits]:
        """The rules are of one section."""
        locator = Locator(rules, Vocabulary(lists_of_words=self._lists_of_words))
        frames = view.framing.frames
        postings = self._index.look_up(locator.vocabulary)
        postings.positions.update(self._findings(locator.vocabulary))
        gap, slot = _fire(locator, postings, view)
        place = _gaps_outside(view.interior)[gap] if view.interior else gap
        if rules[0].layer == RELATIONS:
            gap, slot = by_sentence(Firings(gap, slot), frames.edges, len(locator.marks))
            place = frames.edges[gap - 1] + 1
        order = np.argsort(locator.rule[slot], kind="stable")
        bounds = np.searchsorted(locator.rule[slot[order]], np.arange(len(rules) + 1))
        for number, rule in enumerate(rules):
            own = order[bounds[number] : bounds[number + 1]].reshape(-1, len(rule.marks))
            own = own[np.argsort(gap[own[:, 0]], kind="stable")]
            own = own[self._judged(rule, place[own], frames.source)] if self._unannotated else own
            right = is_right(rule, gap[own], view.columns, view.gold, view.spans)
            wanted = view.totals[view.columns.known(rule.marks[0].marker)].sum()
            yield Hits(rule, place[own], right, int(wanted), view.framing)

    def _findings(self, vocabulary: Vocabulary) -> dict[int, np.ndarray]:
        """Where the tests of what the book finds in the rest of the document hold."""
        if not any(map(vocabulary.wants, findings.KINDS)):
            return {}
        found, types = self._first_pass
        if not len(table := wanted_items(vocabulary, types)):
            return {}
        items = findings.evidence_from_findings(self._analysis.layout, found, table)
        places = group(items.values, items.row_numbers(), len(vocabulary))
        return {item: places.row(item) for item in table[table >= 0].tolist()}

    @cached_property
    def _first_pass(self) -> tuple[Spans, list[str]]:
        """What the book finds without those tests, and the types of its states."""
        finder = Annotator.of(self._book).entities
        return finder.first_pass(self._analysis), finder.plan.outermost

    def _judged(self, rule: Rule, gaps: np.ndarray, source: np.ndarray) -> np.ndarray:
        """Whether each match lies where the corpus was annotated for its types."""
        judged = np.ones(len(gaps), np.bool_)
        for own, (_, marker) in zip(gaps.T, rule.marks, strict=True):
            for name in self._unannotated.keys() & {"", marker.type * (rule.layer == ENTITIES)}:
                judged &= ~self._unannotated[name][source[own - (marker.kind == "close")]]
        return judged

    def _view(self, section: Section, foreign: Signature | None, follows_paths: bool) -> _View:
        layer, level = section
        paths = Paths(FactGraph(self._book.facts), self.documents) if follows_paths else None
        corpus = AnnotatedBatch(self.documents, self._batch, 1, self._subjects, paths, foreign)
        _, frames, levels = layer_called(layer).gold(corpus)
        nothing = GoldLevel(Spans.joined([]), Links([]) if layer == RELATIONS else Columns([]))
        outer, (spans, columns) = (
            levels[i] if 0 <= i < len(levels) else nothing for i in (level - 2, level - 1)
        )
        interior, edges = None, ints([0, frames.size]) if layer == RELATIONS else frames.edges
        if level > 1:
            interior = Interior.of(outer.spans)
            spans, edges = interior.inward(spans), interior.edges
        columns = Succession.seen(columns, spans, 1)
        gold = columns.gold(spans, edges)
        totals = np.bincount(gold[1:-1].ravel() + 1, minlength=len(columns) + 2)[1:]
        framing = FrameReader(frames, self._batch)
        return _View(framing, interior, outer.columns.types, columns, spans, gold, totals)


def _unannotated(documents: Sequence[Document], batch: Batch) -> dict[str, np.ndarray]:
    """For each type, the positions where nobody looked for it; under "", for any type."""
    passages: dict[str, list[list[Entity]]] = defaultdict(lambda: [[] for _ in documents])
    for number, document in enumerate(documents):
        for name in document.unannotated_types:
            passages[name][number].append(Entity(0, len(document.text), name))
        for start, end in document.unannotated_passages:
            passages[""][number].append(Entity(start, end, ""))
    return {name: covered(*batch.locate(own), len(batch.words)) for name, own in passages.items()}


def _fire(locator: Locator, postings: Postings, view: _View) -> Firings:
    """An entity's rule on its own is tried only where it could match."""
    (first, *others), vocabulary = locator.rules, postings.vocabulary
    if first.layer != ENTITIES:
        # In a frame, `[pers]` is an entity of the document, not one of the book's grammar.
        own = postings.positions.items()
        kept = {item: at for item, at in own if vocabulary.items[item].kind not in GRAMMAR_KINDS}
        items = view.framing.frames.items(
            postings._replace(positions=kept).items(), vocabulary.number
        )
    elif view.interior or others or not (likely := postings.likely_sentences(locator.steps[0])):
        items = postings.items()
    else:
        gap, slot = locator.fire(postings.items(likely))
        return Firings(_gaps_outside(likely)[gap], slot)
    if view.interior:
        within = vocabulary.numbers("within", view.outer_types)
        items = view.interior.items(items, within[view.interior.outer.state - 1])
    return locator.fire(items)


def _gaps_outside(interior: Interior) -> np.ndarray:
    """For each gap of an interior, the one that it copies."""
    gaps = interior.source.copy()
    gaps[interior.edges[1:]] = interior.outer.end
    return gaps
