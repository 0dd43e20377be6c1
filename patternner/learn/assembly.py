"""Putting a book together from what was learned, whatever the method."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from patternner.book.contents import CUES, MINED, NAMES, Book
from patternner.book.folder.manifest import NAME_IDS
from patternner.book.layout import in_order
from patternner.book.verdicts.migration import carry_over_verdicts
from patternner.layers.summary import Summary, fingerprint
from patternner.layers.table import LAYERS
from patternner.learn.corpus import Corpus
from patternner.names.ids import ids_text
from patternner.rules.layers import ENTITIES
from patternner.rules.rule import Rule, Section
from patternner.text.classes import ClassTable


class Learned(NamedTuple):
    """The rules of one section, and how many candidates met the thresholds on the way."""

    rules: list[Rule]
    found: int
    uninformative: int = 0
    """How many of those the published method's filter dropped."""


class BookParts(NamedTuple):
    """What a method learns: rules, and the word lists and classes that they test."""

    sections: Mapping[Section, Learned]
    lists: Mapping[str, str]
    classes: ClassTable | None = None


def assemble_book(corpus: Corpus, parts: BookParts, more_lines: Sequence[Rule] = ()) -> Book:
    """The book, with any earlier one's verdicts. `more_lines` belong to no section."""
    inputs = corpus.inputs
    book = Book(
        inputs.analyser.language,
        inputs.settings,
        _summary(corpus, parts.sections.values()),
        [*_filed_rules(corpus, parts.sections), *more_lines],
        inputs.analyser.pack,
        parts.lists,
        parts.classes,
        inputs.grammar,
        facts=corpus.facts if inputs.settings.names else (),
        name_tables={NAME_IDS: ids} if (ids := _ids(corpus)) else {},
    )
    if inputs.earlier:
        return carry_over_verdicts(inputs.earlier, book, corpus.privacy.quotes)
    return book


def _ids(corpus: Corpus) -> str:
    inputs = corpus.inputs
    documents = corpus.annotated.documents if inputs.settings.names else ()
    return ids_text(documents, inputs.analyser.language)


def _filed_rules(corpus: Corpus, sections: Mapping[Section, Learned]) -> Iterator[Rule]:
    """Each rule with its section and its file. With `--no-names`, none that quotes the corpus."""
    stays_unsaved = corpus.inputs.only_for is not None and corpus.inputs.settings.names
    for (layer, level), learned in sections.items():
        for rule in in_order(learned.rules):
            if stays_unsaved or not corpus.privacy.quotes(rule):
                file = CUES if rule.support is None else MINED
                yield rule._replace(layer=layer, level=level, file=file)
            elif corpus.inputs.settings.names:
                yield rule._replace(layer=layer, level=level, file=NAMES)


def _summary(corpus: Corpus, sections: Collection[Learned]) -> Summary:
    documents, batch = corpus.annotated.documents, corpus.annotated.batch
    counts = {layer: gold.counts() for layer, gold in corpus.gold.items()}
    of_layers: dict[str, Any] = {}
    for layer in LAYERS:
        of_layers |= layer.summarise(corpus.annotated, counts.get(layer.name, {}))
    entities = counts.pop(ENTITIES, {})
    left_out = sum(len(document.entities) for document in documents) - sum(entities.values())
    return Summary(
        fingerprint=fingerprint(documents),
        documents=len(documents),
        sentences=len(batch.edges) - 1,
        tokens=len(batch.words) - len(batch.edges),
        entities=entities,
        entities_left_out=left_out if entities else 0,
        rules_found=sum(section.found for section in sections),
        rules_informative=sum(section.found - section.uninformative for section in sections),
        layers=counts,
        **of_layers,
    )
