"""What a book records of its corpus."""

from collections.abc import Collection
from typing import Any

from patternner.book.contents import Learned
from patternner.layers.gold import AnnotatedBatch
from patternner.layers.summary import Summary, fingerprint
from patternner.layers.table import LAYERS
from patternner.learn.corpus import Corpus
from patternner.rules.layers import ENTITIES


def summary_of(corpus: Corpus, learned: Collection[Learned]) -> Summary:
    documents = corpus.documents
    counts = {layer: lesson.counts() for layer, lesson in corpus.lessons.items()}
    entities, sentences = counts.pop(ENTITIES, {}), len(corpus.analysis.batch.edges) - 1
    left_out = sum(len(own.entities) for own in documents) - sum(entities.values())
    annotated = AnnotatedBatch(documents, corpus.analysis.batch)
    of_layers: dict[str, Any] = {}
    for layer in LAYERS:
        of_layers |= layer.summarise(annotated, counts.get(layer.name, {}))
    return Summary(
        fingerprint=fingerprint(documents),
        documents=len(documents),
        sentences=sentences,
        tokens=len(corpus.analysis.words.at) - sentences - 1,
        entities=entities,
        entities_left_out=left_out if entities else 0,
        rules_found=sum(own.found for own in learned),
        rules_informative=sum(own.informative for own in learned),
        layers=counts,
        **of_layers,
    )
