"""A corpus as mining sees it: analysed once, with a lesson for each layer that it has."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from math import inf

import numpy as np

from patternner.document import Document
from patternner.engine.decode import Spans
from patternner.engine.items import Items
from patternner.engine.spans import painted
from patternner.errors import PatternnerError
from patternner.formats.facts import Fact
from patternner.mining.classes import InducedClasses, Tally
from patternner.model.book import Book
from patternner.model.names import PUBLIC_LISTS, Privacy
from patternner.rules.grammar import Grammar
from patternner.rules.locate import Locator
from patternner.rules.rule import ARGUMENTS, ENTITIES, RELATIONS, TRIGGERS, lists_in
from patternner.settings import Settings
from patternner.tasks.entities.cascade import Cascade
from patternner.tasks.frames.fact_graph import FactGraph, facts_of, respelled
from patternner.tasks.frames.gold import NO_ANNOTATION, Lesson, layers_of, lesson, with_all_spans
from patternner.tasks.frames.paths import Paths
from patternner.tasks.frames.subjects import learn_subjects
from patternner.text.analysis import Analyser
from patternner.text.cells import require_read
from patternner.text.classes import ClassTable
from patternner.text.itemise import itemise
from patternner.text.pack import VECTORS
from patternner.text.vectors import Vectors
from patternner.text.wordlists import WordLists, entries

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


class Corpus:
    def __init__(
        self,
        documents: Sequence[Document],
        analyser: Analyser,
        settings: Settings,
        lists: Mapping[str, str],
        grammar: Grammar | None = None,
        earlier: Book | None = None,
        facts: Sequence[Fact] = (),
    ) -> None:
        """The verdicts of an `earlier` book hold."""
        self.analyser, self.lists, self.earlier = analyser, lists, earlier
        self.verdicts = list(earlier.verdicts.values()) if earlier else []
        self.analysis = analyser.analyse(list(map(with_all_spans, documents)), around_entities=True)
        tokeniser = analyser.splitter.tokeniser
        self.cascade = Cascade(grammar, tokeniser, None, {}) if grammar else None
        nested = 2 * settings.support if settings.nested and settings.preset != "paper" else inf
        layers = [ENTITIES] if settings.preset == "paper" else layers_of(documents)
        layers = [layer for layer in layers if layer != ENTITIES or not settings.given_entities]
        batch = self.analysis.batch
        self.subjects = learn_subjects(documents, batch) if RELATIONS in layers else {}
        stated = [fact for own in documents if settings.paths for fact in facts_of(own)]
        facts = list(respelled(facts, {fact.relation for fact in stated}))
        self.facts = list(dict.fromkeys([*facts, *stated]))
        if settings.paths and RELATIONS not in layers:
            raise PatternnerError(_NO_RELATIONS)
        paths = Paths(FactGraph(self.facts), documents) if settings.paths else None
        lessons = {
            own: lesson(own, documents, batch, nested, self.subjects, paths) for own in layers
        }
        self._entities = lessons.get(ENTITIES) or lesson(
            ENTITIES, documents, self.analysis.batch, inf
        )
        self.lessons = {layer: own for layer, own in lessons.items() if own.levels}
        if not self.lessons:
            raise PatternnerError(_NOTHING_MORE if settings.given_entities else NO_ANNOTATION)

    def shared(self, lesson: Lesson) -> Lesson:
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
        states = np.zeros(len(self.analysis.words.at), np.int64)
        for layer in self.lessons.keys() & {ARGUMENTS}:
            states = painted(self._outermost(layer), len(states), 0)
        for level in self._entities.levels[:1]:
            own = level.states(len(states))
            states = np.where(own > 0, own, (states + own.max()) * (states > 0))
        public = {w.lower() for name in PUBLIC_LISTS for w in entries(self.lists.get(name, ""))}
        return Privacy(self.analysis, states, self._vectors.rows if self._vectors else (), public)

    def classes(self) -> InducedClasses | None:
        if not self._vectors:
            return None
        words = self.analysis.words
        forms, tallies = words.forms, list(self._tallies())
        if words.segments:
            forms = forms + words.segments.words
            tallies = [Tally(np.vstack([counts, counts]), types) for counts, types in tallies]
        earlier = self.earlier.classes if self.earlier else None
        return InducedClasses(self._vectors, forms, tallies, self.privacy.secrets, earlier)

    def _tallies(self) -> Iterator[Tally]:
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
            yield Tally(counts.reshape(size, -1), types)

    def _outermost(self, layer: str) -> Spans:
        _, frames, levels = self.lessons[layer]
        return frames.outward(levels[0].spans)

    @cached_property
    def _vectors(self) -> Vectors | None:
        path = self.analyser.pack / VECTORS
        return Vectors.load(path) if path.exists() else None
