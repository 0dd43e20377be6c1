"""A corpus as mining sees it: analysed once, with a lesson for each layer that it has."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from math import inf

import numpy as np

from patternner.book.contents import Book
from patternner.book.privacy import Privacy
from patternner.document import Document
from patternner.errors import PatternnerError
from patternner.formats.tables.facts import Fact
from patternner.kernels.decode import Spans
from patternner.kernels.items import Items
from patternner.kernels.spans import painted
from patternner.layers.entities.cascade import Cascade
from patternner.layers.entities.layer import Entities
from patternner.layers.findings import layers_of, with_all_spans
from patternner.layers.gold import NO_ANNOTATION, AnnotatedBatch, LayerGold
from patternner.layers.paths.fact_graph import FactGraph, facts_of, respell_relations
from patternner.layers.paths.items import Paths
from patternner.layers.table import layer_called
from patternner.learn.cues.classes import InducedClasses, TypeCounts
from patternner.learn.lists.words import ListEntries
from patternner.rules.grammar import Grammar
from patternner.rules.layers import ARGUMENTS, ENTITIES, RELATIONS, TRIGGERS
from patternner.rules.locate import Locator
from patternner.rules.rule import lists_in
from patternner.settings import Settings
from patternner.text.analysis import Analyser
from patternner.text.casing import spellings_of, usual_spellings
from patternner.text.cells import require_read
from patternner.text.classes import ClassTable
from patternner.text.itemise import itemise
from patternner.text.pack import VECTORS
from patternner.text.vectors import Vectors
from patternner.text.wordlists import WordLists

_NOTHING_MORE = (
    "--given-entities leaves nothing to learn: this corpus has no relations or events, or none "
    "whose parts stand close together in one sentence."
)
_NO_RELATIONS = "--paths and --facts are evidence for relations, and none are learned here."
# The share of spans with an end at a hyphen inside a word, above which such words are split.
_HYPHENATED = 0.02
_HYPHEN = re.compile(r"\w[-‐‑]\w")


def cuts_at_hyphens(documents: Iterable[Document]) -> bool:
    """Whether a corpus often marks a part of a word such as `drug-induced`."""
    cut = [
        bool(_HYPHEN.fullmatch(own.text, start - 2, start + 1) or _HYPHEN.match(own.text, end - 1))
        for own in map(with_all_spans, documents)
        for start, end, *_ in own.entities
    ]
    return sum(cut) > _HYPHENATED * len(cut)


@dataclass(frozen=True)
class MiningInputs:
    """All but the documents that a book is mined from."""

    analyser: Analyser
    settings: Settings
    lists: Mapping[str, str]
    grammar: Grammar | None = None
    earlier: Book | None = None
    """Its verdicts hold in the new book."""
    facts: Sequence[Fact] = ()


class Corpus:
    def __init__(self, documents: Sequence[Document], inputs: MiningInputs) -> None:
        self.documents, self.analyser, self.lists = documents, inputs.analyser, inputs.lists
        settings, grammar, earlier = inputs.settings, inputs.grammar, inputs.earlier
        self.verdicts = list(earlier.verdicts.values()) if earlier else []
        self.reviewed_lists = {name for name, _ in earlier.entry_verdicts} if earlier else set()
        self.earlier_classes = earlier.classes if earlier and self.verdicts else None
        whole = list(map(with_all_spans, documents))
        self.analysis = self._written = self.analyser.analyse(whole, around_entities=True)
        tokeniser = self.analyser.splitter.tokeniser
        self.cascade = Cascade(grammar, tokeniser, None, {}) if grammar else None
        layers = _layers_to_learn(documents, settings)
        self.facts = _all_facts(documents, inputs.facts) if settings.paths else []
        self.lessons = self._lessons(layers, settings)
        self.spellings = self._usual_spellings(settings)
        if self.spellings:
            self.analysis = self.analysis.in_usual_case(spellings_of(chain(*self.spellings)))

    def _usual_spellings(self, settings: Settings) -> ListEntries | None:
        analysis = self._written
        if (
            settings.preset == "paper"
            or "spellings" in settings.without
            or not analysis.has_plain_words
        ):
            return None
        if (
            found := usual_spellings(analysis.layout, analysis.words.forms, self.analyser.language)
        ) is None:
            return None
        # A pair with a capital is a name, even if its words are ordinary.
        public = [
            entry for entry in found if " " not in entry and not self.privacy.is_secret(entry)
        ]
        private = [
            entry
            for entry in found
            if settings.names and (" " in entry or self.privacy.is_secret(entry))
        ]
        return ListEntries(public, private)

    @cached_property
    def private_words(self) -> np.ndarray:
        """For each word of the analysis."""
        written = self.privacy.private_words
        respelled = map(self.privacy.is_secret, self.analysis.words.forms[len(written) :])
        return np.append(written, np.fromiter(respelled, np.bool_))

    def _lessons(self, layers: Sequence[str], settings: Settings) -> dict[str, LayerGold]:
        documents, batch = self.documents, self.analysis.batch
        nested = 2 * settings.support if settings.nested and settings.preset != "paper" else inf
        paths = Paths(FactGraph(self.facts), documents) if settings.paths else None
        annotated = AnnotatedBatch(documents, batch, nested, paths=paths)
        lessons = [layer_called(name).gold(annotated) for name in layers]
        if not any(own.levels for own in lessons):
            raise PatternnerError(_NOTHING_MORE if settings.given_entities else NO_ANNOTATION)
        return {own.layer: own for own in lessons if own.levels}

    def shared(self, lesson: LayerGold) -> LayerGold:
        """The lesson without the tests that quote a private trigger."""
        labels = dict(lesson.frames.labels)
        if words := labels.get("trigger"):
            secret = np.array([*(self.privacy.is_secret(item.value) for item in words.items), True])
            labels["trigger"] = words._replace(
                column=np.where(secret[words.column], -1, words.column)
            )
        return lesson._replace(frames=lesson.frames._replace(labels=labels))

    def reviewed_items(self, classes: ClassTable | None) -> tuple[Locator, Items]:
        """The verdicts' rules may test anything, so they have a vocabulary of their own."""
        locator = Locator([verdict.rule for verdict in self.verdicts])
        require_read(locator.vocabulary.kinds(), self.analyser.settings)
        names = dict.fromkeys(lists_in(step for rule in locator.rules for step in rule.steps))
        texts = {name: self.lists[name] for name in names if name in self.lists}
        lists = WordLists(texts, self.analyser.splitter.tokeniser)
        items = itemise(
            self.analysis, locator.vocabulary, lists, classes if self.verdicts else None
        ).items
        if self.cascade and self.verdicts:
            found = self.cascade.run(self.analysis)
            items = items.adding(self.cascade.evidence(found, locator.vocabulary))
        return locator, items

    @cached_property
    def privacy(self) -> Privacy:
        """The arguments of events hold names, as entities do."""
        size, batch = len(self.analysis.words.at), self.analysis.batch
        states = np.zeros(size, np.int32)
        if ARGUMENTS in self.lessons:
            states = painted(self._outermost(ARGUMENTS), size, 0)
        entities = self.lessons.get(ENTITIES) or Entities().gold(
            AnnotatedBatch(self.documents, batch)
        )
        if entities.levels:
            own = entities.levels[0].states(size)
            states = np.where(own > 0, own, (states + own.max()) * (states > 0))
        return Privacy(self._written, states)

    def classes(self) -> InducedClasses | None:
        if not self.vectors:
            return None
        words = self.analysis.words
        forms, tallies = words.forms, list(self._tallies())
        if words.segments:
            forms = forms + words.segments.words
            tallies = [TypeCounts(np.vstack([counts, counts]), types) for counts, types in tallies]
        secrets = self.privacy.secrets
        return InducedClasses(self.vectors, forms, tallies, secrets, self.earlier_classes)

    def _tallies(self) -> Iterator[TypeCounts]:
        """For each layer, what a word's vector should tell: the types of the spans that hold it.
        For relations, these are their heads and their tails."""
        at, size = self.analysis.words.at, len(self.analysis.words)
        for layer, frames, levels in self.lessons.values():
            types = levels[0].columns.types
            if layer == RELATIONS:
                anchor = frames.labels["anchor"].column
                places = np.flatnonzero(anchor >= 0)
                relation = levels[0].states(frames.size + 1)[frames.frame_of(places) + 1]
                places, relation = places[relation > 0], relation[relation > 0]
                words, states = at[frames.source[places]], 2 * relation - 1 + anchor[places]
                types = [f"{name}.{side}" for name in types for side in ("head", "tail")]
            else:
                words, states = at, painted(self._outermost(layer), len(at), 0)
                suffix = {TRIGGERS: ".trigger", ARGUMENTS: ".argument"}.get(layer, "")
                types = [name + suffix for name in types]
            cells = words.astype(np.int64) * (len(types) + 1) + states
            counts = np.bincount(cells, minlength=size * (len(types) + 1))
            yield TypeCounts(counts.reshape(size, -1), types)

    def _outermost(self, layer: str) -> Spans:
        _, frames, levels = self.lessons[layer]
        return frames.outward(levels[0].spans)

    @cached_property
    def vectors(self) -> Vectors | None:
        path = self.analyser.pack.folder / VECTORS
        return Vectors.load(path) if path.exists() else None


def _layers_to_learn(documents: Sequence[Document], settings: Settings) -> list[str]:
    layers = [ENTITIES] if settings.preset == "paper" else layers_of(documents)
    if settings.paths and RELATIONS not in layers:
        raise PatternnerError(_NO_RELATIONS)
    return [layer for layer in layers if layer != ENTITIES or not settings.given_entities]


def _all_facts(documents: Sequence[Document], known: Iterable[Fact]) -> list[Fact]:
    """Those that the user knows, and those that the corpus states."""
    stated = [fact for document in documents for fact in facts_of(document)]
    return list(
        dict.fromkeys([*respell_relations(known, {fact.relation for fact in stated}), *stated])
    )
