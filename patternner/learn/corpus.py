"""A corpus as mining sees it: analysed once, with the gold spans of each layer that it has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from patternner.arrays.spans import painted
from patternner.book.contents import Book
from patternner.book.privacy import Privacy
from patternner.document import Document
from patternner.errors import PatternnerError
from patternner.formats.tables.facts import Fact
from patternner.layers.entities.cascade import Cascade
from patternner.layers.findings import layers_of, with_all_spans
from patternner.layers.gold import NO_ANNOTATION, AnnotatedBatch, LayerGold
from patternner.layers.table import layer_called
from patternner.learn.lists.words import ListEntries
from patternner.rules.grammar import Grammar
from patternner.rules.layers import ARGUMENTS, ENTITIES, spec_of
from patternner.settings import Progress, Settings, silently
from patternner.text.analysis import Analyser
from patternner.text.casing import spellings_of, usual_spellings
from patternner.text.vectors import Vectors

_NOTHING_MORE = (
    "--given-entities leaves nothing to learn: this corpus has no relations or events, or none "
    "whose parts stand close together in one sentence."
)
_NO_RELATIONS = "--paths and --facts are evidence for relations, and none are learned here."


@dataclass(frozen=True)
class MiningInputs:
    """All that a book is mined from, except for the documents."""

    analyser: Analyser
    settings: Settings
    lists: Mapping[str, str]
    """The text of each word list of the pack and of the user, by name."""
    grammar: Grammar | None = None
    earlier: Book | None = None
    """Its verdicts hold in the new book."""
    facts: Sequence[Fact] = ()
    only_for: Sequence[Document] | None = None
    """If the book is a step of mining, the only texts that it will read. Its lists and classes then
    leave out the pack's other words, which are most of the work on a small corpus."""


class Corpus:
    def __init__(
        self, documents: Sequence[Document], inputs: MiningInputs, progress: Progress = silently
    ) -> None:
        progress("Analysing the corpus")
        self.inputs, settings = inputs, inputs.settings
        with_spans = list(map(with_all_spans, documents))
        self.analysis = self._as_written = inputs.analyser.analyse(with_spans, around_entities=True)
        tokeniser = inputs.analyser.splitter.tokeniser
        self.cascade = Cascade(inputs.grammar, tokeniser, None, {}) if inputs.grammar else None
        layers = _layers_to_learn(documents, settings)
        self.annotated = AnnotatedBatch(documents, self.analysis.batch)
        if settings.nested and settings.preset != "paper":
            self.annotated = self.annotated._replace(fewest_nested=2 * settings.support)
        self.facts: Sequence[Fact] = ()
        if settings.paths:
            from patternner.learn.paths import facts_and_paths

            self.facts, paths = facts_and_paths(documents, inputs.facts)
            self.annotated = self.annotated._replace(paths=paths)
        golds = (layer_called(layer).gold(self.annotated) for layer in layers)
        self.gold = {gold.layer: gold for gold in golds if gold.levels}
        """By name, the layers that are learned."""
        if not self.gold:
            raise PatternnerError(_NOTHING_MORE if settings.given_entities else NO_ANNOTATION)
        if not settings.names:
            self.gold = {name: self._hide_triggers(gold) for name, gold in self.gold.items()}
        self.spellings = self._usual_spellings()
        """How the words of a sentence that is all in one case are read, if there are such."""
        if self.spellings:
            self.analysis = self.analysis.in_usual_case(spellings_of(chain(*self.spellings)))

    @cached_property
    def privacy(self) -> Privacy:
        """Which words would quote the corpus. The arguments of events hold names, as entities do,
        and entities do even if they are not learned."""
        size = len(self.analysis.words.at)
        states = np.zeros(size, np.int32)
        if ARGUMENTS in self.gold:
            states = self.states_in(self.gold[ARGUMENTS])
        entities = self.gold.get(ENTITIES) or layer_called(ENTITIES).gold(
            AnnotatedBatch(self.annotated.documents, self.annotated.batch)
        )
        if entities.levels:
            of_entities = entities.levels[0].states(size)
            of_arguments = (states + of_entities.max()) * (states > 0)
            states = np.where(of_entities > 0, of_entities, of_arguments)
        return Privacy(self._as_written, states)

    @cached_property
    def private_words(self) -> np.ndarray:
        """Whether each word of the analysis is private."""
        as_written = self.privacy.private_words
        respelled = map(self.privacy.is_secret, self.analysis.words.forms[len(as_written) :])
        return np.append(as_written, np.fromiter(respelled, np.bool_))

    @cached_property
    def vectors(self) -> Vectors | None:
        """The word vectors of the language's pack, if it has any."""
        analyser, texts, words = self.inputs.analyser, self.inputs.only_for, self.analysis.words
        if not (path := analyser.pack.vectors_path(analyser.language)):
            return None
        if texts is None or words.segments:
            return Vectors.load(path)
        forms = analyser.splitter.split([text.with_entities(()) for text in texts]).forms
        return Vectors.load(path).only_for([*words.forms, *forms])

    def states_in(self, gold: LayerGold) -> np.ndarray:
        """For each position, the state of a layer's outermost span that holds it, or 0."""
        return painted(gold.frames.outward(gold.levels[0].spans), len(self.analysis.words.at), 0)

    def _hide_triggers(self, gold: LayerGold) -> LayerGold:
        """Take from the frames any test that quotes a private trigger."""
        labels = dict(gold.frames.labels)
        if trigger := labels.get("trigger"):
            is_secret = np.array([*(self.privacy.is_secret(i.value) for i in trigger.items), True])
            column = np.where(is_secret[trigger.column], -1, trigger.column)
            labels["trigger"] = trigger._replace(column=column)
        return gold._replace(frames=gold.frames._replace(labels=labels))

    def _usual_spellings(self) -> ListEntries | None:
        analysis, settings = self._as_written, self.inputs.settings
        is_wanted = settings.preset != "paper" and "spellings" not in settings.without
        if not (is_wanted and analysis.has_plain_words):
            return None
        found = usual_spellings(analysis.layout, analysis.words.forms, analysis.analyser.language)
        if found is None:
            return None
        entries = ListEntries([], [])
        for entry in found:
            # A pair with a capital is a name, even if its words are ordinary.
            if " " not in entry and not self.privacy.is_secret(entry):
                entries.public.append(entry)
            elif settings.names:
                entries.private.append(entry)
        return entries


def _layers_to_learn(documents: Sequence[Document], settings: Settings) -> list[str]:
    specs = list(map(spec_of, [ENTITIES] if settings.preset == "paper" else layers_of(documents)))
    if settings.paths and not any(spec.is_link for spec in specs):
        raise PatternnerError(_NO_RELATIONS)
    return [spec.name for spec in specs if spec.in_frames or not settings.given_entities]
