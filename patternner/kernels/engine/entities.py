"""From a batch's words to its entities, in one call.

Precedence: tags already in the input, `never`, `must`, an unweighed grammar, the book, and last
the types that only the book's own grammar knows. Types are numbers here, and 0 is not output.
"""

from typing import Any

import cython
from cython.cimports.libc.math import rint

from patternner.kernels.common.buffers import IntList, flat, int_list
from patternner.kernels.common.types import Flag, Index, Ints
from patternner.kernels.engine.findings import FindingsReader
from patternner.kernels.engine.itemise import Itemiser
from patternner.kernels.engine.items import BatchItems
from patternner.kernels.engine.levels import InnerLevel, LevelDecoder, find_inner
from patternner.kernels.engine.near import TagChooser
from patternner.kernels.engine.passes import MUST, PassRunner
from patternner.kernels.engine.positions import Positions
from patternner.kernels.engine.reader import TextReader
from patternner.kernels.engine.score import GapScorer
from patternner.kernels.engine.shares import WordShare
from patternner.kernels.engine.spans import SpanList, SpanSums, any_within

_UNSCORED, _SCORE_UNITS = -1.0, 10_000


@cython.final
@cython.cclass
class GrammarRunner:
    """Runs a `GrammarPart`."""

    itemiser: Itemiser
    passes: PassRunner
    types: Ints
    shown: Ints
    parts: Ints
    kin: Ints

    def __init__(self, grammar: Any) -> None:
        reader = grammar.reader
        self.itemiser = Itemiser(reader.wanted, reader.words, reader.listed)
        self.passes, self.types = PassRunner(grammar.passes), flat(grammar.types, "i")
        self.shown, self.parts = flat(grammar.shown, "i"), flat(grammar.parts, "i")
        self.kin = flat(grammar.kin, "i")

    @cython.cfunc
    def run(self, batch: Positions, listed: IntList, tags: IntList, taken: IntList) -> None:
        if len(self.passes.force):
            self.itemiser.read(batch.as_written(), listed, tags)
            self.passes.run(self.itemiser.items, taken)

    @cython.cfunc
    def add_evidence(self, items: BatchItems) -> None:
        if len(self.parts) and self.passes.entities.size:
            self.passes.mark_evidence(self.parts, self.kin, items.size)
            items.extend(self.passes.marks.rows)


@cython.final
@cython.cclass
class EntityKernel:
    """Runs an `EntityPlan` on one batch after another. It serves one thread at a time."""

    type_names: list
    scores: list
    """Entities share these objects, since there may be millions."""
    entity_class: Any
    tagger: TagChooser
    tagger_share: WordShare
    tagged: BatchItems
    weighed: GrammarRunner
    unweighed: GrammarRunner
    has_weights: Flag
    itemiser: Itemiser
    outermost: LevelDecoder
    findings: FindingsReader
    second_scorer: GapScorer
    levels: list
    learned: Ints

    batch: Positions
    tags: IntList
    given: IntList
    taken: IntList
    """By position: whether the input has an entity there, and whether anything is settled there."""
    barred: SpanSums
    fixed: SpanList
    """The grammars' entities that the decoder must leave alone."""
    settled: SpanList
    first_pass: SpanList
    repeats: SpanSums
    cuts: IntList
    longest: IntList
    found: SpanList
    """All the entities, with types for their states and probabilities for their values."""

    def __init__(self, plan: Any, entity_class: Any) -> None:
        book, reader = plan.book, plan.book.reader
        self.type_names, self.entity_class = list(plan.types), entity_class
        self.scores = [None] * (_SCORE_UNITS + 1)
        self.tagger, self.tagged = TagChooser(book.tagger, book.tag_count), BatchItems()
        self.tagger_share = WordShare(*book.tagger_words)
        self.weighed, self.unweighed = map(GrammarRunner, plan.grammars)
        self.itemiser = Itemiser(reader.wanted, reader.words, reader.listed)
        self.has_weights = self.itemiser.share.first < self.itemiser.share.past
        self.outermost, self.learned = LevelDecoder(book.decoder), flat(book.learned, "i")
        self.findings = FindingsReader(book.from_findings, self.itemiser.context)
        self.itemiser.needs_context |= self.findings.states > 0
        self.second_scorer = GapScorer(book.second_scorer)
        self.levels = list(map(InnerLevel, plan.inner))
        self.tags, self.given, self.taken = IntList(), IntList(), IntList()
        self.barred, self.repeats = SpanSums(), SpanSums()
        self.fixed, self.settled, self.first_pass = SpanList(), SpanList(), SpanList()
        self.cuts, self.longest, self.found = IntList(), IntList(), SpanList()

    def read(self, reader: TextReader, text: Any, origins: Any, edits: Any) -> None:
        """Find the entities of a text that has nothing but its characters."""
        reader.read(text, origins, edits)
        self.batch, self.tags.size, self.settled.size = reader.positions, 0, 0
        self._find(reader.listed)

    def find(self, layout: Any, listed: Any, tags: Any, given: Any) -> None:
        """`listed` has the items that the lexicon gave. Unless they are None, `tags` are the
        input's. `given` are its entities, with types for their states."""
        spans = SpanList(given)
        self.batch, self.settled.size = Positions(layout), 0
        self.tags = IntList() if tags is None else int_list(tags)
        for i in range(spans.size):
            self.settled.add(spans.start[i], spans.end[i], spans.state[i], 0.0)
        self._find(int_list(listed))

    def entities(self, min_score: float, shift: Index = 0) -> list:
        """For each document of the batch, a list of its entities, with `shift` on their offsets."""
        batch, found, new = self.batch, self.found, tuple.__new__
        by_document: list = [[] for _ in range(len(batch.origins))]
        for i in range(found.size):
            start, end = batch.starts[found.start[i]], batch.ends[found.end[i] - 1]
            units = cython.cast(Index, rint(found.value[i] * _SCORE_UNITS))
            score = units / cython.cast(cython.double, _SCORE_UNITS)
            if not found.state[i] or 0 <= score < min_score:
                continue
            if units >= 0 and self.scores[units] is None:
                self.scores[units] = score
            document = self._document_at(start)
            moved = shift - batch.origins[document]
            name, shared = (
                self.type_names[found.state[i]],
                self.scores[units] if units >= 0 else None,
            )
            by_document[document].append(
                new(self.entity_class, (start + moved, end + moved, name, shared, None))
            )
        return by_document

    def sentence_places(self) -> Any:
        """For each edge of the last batch, its position and its offset."""
        edges: list[int] = []
        offsets: list[int] = []
        for sentence in range(self.batch.sentence_count + 1):
            edges.append(self.batch.edges[sentence])
            offsets.append(self.batch.starts[self.batch.edges[sentence]])
        return edges, offsets

    def workings(self) -> Any:
        """The fields of `Workings`, for the last batch."""
        items, decoded, in_lists = self.itemiser.items, None, self.itemiser.entries.arrays()
        if self.has_weights:
            if not self.levels:
                items.extend(self.findings.rows)
            decoded = self.outermost.arrays(items)
        findings = self.weighed.passes.arrays(), self.unweighed.passes.arrays()
        entries = self.weighed.itemiser.entries.arrays(), self.unweighed.itemiser.entries.arrays()
        ruling = self.given.array().astype(bool), self.barred.spans.arrays(), self.fixed.arrays()
        return (
            self.tags.array(),
            findings,
            entries,
            ruling,
            decoded,
            in_lists,
            self.first_pass.arrays(),
        )

    def revise(self, layout: Any, workings: Any, found: Any, probabilities: Any) -> None:
        """Finish an earlier batch, with these outermost entities in place of the decoder's."""
        self.batch, self.given = Positions(layout), int_list(workings.ruling.given)
        self.barred.clear(self.batch.size + 1)
        self.barred.add_all(SpanList(workings.ruling.barred))
        items = BatchItems(workings.decoded.items) if self.levels else None
        fixed, proposed = SpanList(workings.ruling.fixed), SpanList(workings.findings[0].entities)
        self._gather(SpanList(found, probabilities), items, fixed, proposed)

    @cython.cfunc
    def _find(self, listed: IntList) -> None:
        batch, settled = self.batch, self.settled
        if not self.tags.size:
            self._tag(listed)
        self.given.fill(batch.size, False)
        self.taken.fill(batch.size, False)
        self.weighed.run(batch, listed, self.tags, self.taken)
        for i in range(settled.size):
            for position in range(settled.start[i], settled.end[i]):
                self.given.values[position] = self.taken.values[position] = True
        self.unweighed.run(batch, listed, self.tags, self.given)
        self.barred.clear(batch.size + 1)
        self._bar(self.weighed)
        self._bar(self.unweighed)
        self.fixed.size = 0
        self._fix(self.weighed, True)
        self._fix(self.unweighed, False)
        if self.has_weights:
            self._decode(listed)
        items = self.itemiser.items
        self._gather(self.outermost.found, items, self.fixed, self.weighed.passes.entities)

    @cython.cfunc
    def _tag(self, listed: IntList) -> None:
        batch, items = self.batch, self.tagged
        if self.tagger_share.first == self.tagger_share.past:
            self.tags.fill(batch.size, -1)
            return
        items.of_word = self.tagger_share.of(listed)
        items.edges, items.words = batch.edges, batch.words
        items.size, items.sentence_count = batch.size, batch.sentence_count
        self.tagger.choose(items, self.tags)

    @cython.cfunc
    def _bar(self, grammar: GrammarRunner) -> None:
        spans = grammar.passes.barred.spans
        for i in range(spans.size):
            self.barred.add(spans.start[i], spans.end[i], grammar.types[spans.state[i]], 0.0)

    @cython.cfunc
    def _fix(self, grammar: GrammarRunner, only_must: Flag) -> None:
        """Fix a grammar's entities, and take their positions."""
        passes, spans, fixed, first = (
            grammar.passes,
            grammar.passes.entities,
            self.fixed,
            self.fixed.size,
        )
        for i in range(spans.size):
            start, end, name = spans.start[i], spans.end[i], grammar.types[spans.state[i]]
            counts = not only_must or passes.force[passes.entity_rules.values[i]] == MUST
            if (
                counts
                and grammar.shown[spans.state[i]]
                and not (self.barred.has(start, end, name) or any_within(self.taken, start, end))
            ):
                fixed.add(start, end, name, _UNSCORED)
        for i in range(first, fixed.size):
            self.settled.add(fixed.start[i], fixed.end[i], fixed.state[i], 0.0)
            for position in range(fixed.start[i], fixed.end[i]):
                self.taken.values[position] = True

    @cython.cfunc
    def _decode(self, listed: IntList) -> None:
        level, items = self.outermost, self.itemiser.items
        self.itemiser.read(self.batch, listed, self.tags)
        self.weighed.add_evidence(items)
        self.unweighed.add_evidence(items)
        level.score(items)
        if self.findings.states:
            # The first pass is free of constraints, so that they change nothing far from them.
            level.scores.list_bonuses()
            level.viterbi.decode(level.scores, self.first_pass)
            self.findings.read(self.batch, self.first_pass)
            self.second_scorer.score_again(items, level.windows, self.findings.rows, level.scores)
            if self.levels:
                items.extend(self.findings.rows)
        level.decode_around(self.taken, self.settled, self.barred.spans)

    @cython.cfunc
    def _gather(
        self, decoded: SpanList, items: BatchItems | None, fixed: SpanList, proposed: SpanList
    ) -> None:
        """List the decoded entities, those inside them, the fixed ones, and those of the book's
        grammar that fit in. Of two on one span, the book's comes first."""
        level: InnerLevel
        found, outer = self.found, self.outermost
        found.size = 0
        found.add_typed(decoded, outer.types)
        count = found.size
        if self.levels:
            self.repeats.clear(self.batch.size + 1)
            self.repeats.add_all(self.barred.spans)
            ran = find_inner(self.levels, items, decoded, outer.types, outer.within, self.repeats)
            for level in self.levels[:ran]:
                found.add_typed(level.spans, level.decoder.types)
        first_fixed = found.size
        for i in range(fixed.size):
            found.add(fixed.start[i], fixed.end[i], fixed.state[i], _UNSCORED)
        if proposed.size:
            self.cuts.fill(self.batch.size + 1, False)
            self.longest.fill(self.batch.size + 1, 0)
            self._protect(0, count)
            self._protect(first_fixed, found.size)
            self._pass_on(proposed)

    @cython.cfunc
    def _protect(self, first: Index, past: Index) -> None:
        found = self.found
        for i in range(first, past):
            if found.state[i]:
                start = found.start[i]
                self.longest.values[start] = max(self.longest.values[start], found.end[i])
                for gap in range(start + 1, found.end[i]):
                    self.cuts.values[gap] = True

    @cython.cfunc
    def _pass_on(self, proposed: SpanList) -> None:
        """Add the grammar's entities of the types that the book did not learn, unless they would
        cut one that is there, or have its extent."""
        for i in range(proposed.size):
            start, end, state = proposed.start[i], proposed.end[i], proposed.state[i]
            name = self.weighed.types[state]
            if self.weighed.shown[state] and not (
                self.learned[name]
                or self.cuts.values[start]
                or self.cuts.values[end]
                or self.longest.values[start] == end
                or self.barred.has(start, end, name)
                or any_within(self.given, start, end)
            ):
                self.found.add(start, end, name, _UNSCORED)

    @cython.cfunc
    def _document_at(self, offset: Index) -> Index:
        document: Index = 0
        past = len(self.batch.origins)
        while document + 1 < past:
            middle = (document + past) // 2
            if self.batch.origins[middle] <= offset:
                document = middle
            else:
                past = middle
        return document
