"""CRFsuite at its most accurate: on patternner's own tokens, lemmas and predicted tags."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

from benchmarks import crf
from patternner import Document, Entity
from patternner.document import outermost
from patternner.text.analysis import Analyser, Analysis
from patternner.text.batch import Batch
from patternner.text.classes import ClassTable
from patternner.text.kinds import SEGMENT, kinds_from
from patternner.text.lexicon import number_items
from patternner.text.places import TAGS
from patternner.text.vocabulary import Vocabulary


def train(
    documents: Sequence[Document], analyser: Analyser, classes: ClassTable | None, model: Path
) -> None:
    analysis = analyser.analyse(documents, around_entities=True)
    words, tags = described_words(analysis, classes), iob2_tags(documents, analysis.batch)
    crf.train(((words[own], tags[own]) for own in sentences(analysis.batch)), model)


def predict(
    documents: Sequence[Document], analyser: Analyser, classes: ClassTable | None, model: Path
) -> list[Document]:
    analysis = analyser.analyse(documents)
    batch, words, tagger = analysis.batch, described_words(analysis, classes), crf.open_model(model)
    entities: list[list[Entity]] = [[] for _ in documents]
    for own in sentences(batch):
        number = batch.document_numbers(own.start)
        starts, ends = (
            (offsets[own] - batch.origins[number]).tolist()
            for offsets in (batch.starts, batch.ends)
        )
        entities[number] += [
            Entity(starts[first], ends[last], name)
            for first, last, name in crf.find(tagger, words[own])
        ]
    return [d.with_entities(own) for d, own in zip(documents, entities, strict=True)]


def sentences(batch: Batch) -> Iterator[slice]:
    """The positions of each sentence's tokens."""
    return (slice(left + 1, right) for left, right in pairwise(batch.edges.tolist()))


def iob2_tags(documents: Sequence[Document], batch: Batch) -> list[str]:
    """The tag at each position, for the outermost entities."""
    entities = [outermost(document.entities) for document in documents]
    names = [entity.type for own in entities for entity in own]
    tags = ["O"] * len(batch.words)
    for start, end, name in zip(*batch.locate(entities), names, strict=True):
        for position in range(start, end):
            tags[position] = f"{'B' if position == start else 'I'}-{name}"
    return tags


def described_words(analysis: Analysis, classes: ClassTable | None) -> list[crf.Word]:
    """The word at each position."""
    words, vocabulary = analysis.words, Vocabulary()
    columns = number_items(words, vocabulary, kinds_from(SEGMENT), classes)

    @cache
    def describe(word: int, tag: int) -> crf.Word:
        items = [
            f"{name}={vocabulary.items[column[word]].value}"
            for name, column in columns.items()
            if column[word] >= 0
        ]
        items += [f"tag={TAGS[tag]}"] if tag >= 0 else []
        return crf.describe(words.forms[word], words.lemmas[word], items)

    return list(map(describe, words.at.tolist(), analysis.tags.tolist()))
