"""Find the words that state the relation of each pair of entities, if any do.

Two entities have at most one descriptor, whichever is the head. Where a relation already holds
between them, it gives the direction and takes the descriptor.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf

import numpy as np

from patternner.document import RELATED, Document, Relation, Span
from patternner.layers.context import LayerContext
from patternner.layers.descriptors.frames import descriptor_frames
from patternner.layers.mark_frames import mark
from patternner.layers.relations.find import AT_ONCE
from patternner.layers.relations.pairs import Candidates, EntityPairs
from patternner.layers.relations.signatures import admits
from patternner.rules.layers import DESCRIPTORS
from patternner.text.pack import Conventions


def find_descriptors(documents: Sequence[Document], scene: LayerContext) -> list[list[Relation]]:
    """For each document, a RELATED for each pair that has a new descriptor."""
    line, scope = EntityPairs(scene.batch, documents), scene.plan.scope
    pairs, types = line.candidates(), line.mentions.types
    weighed = admits(scope.of_weights, types)[pairs.signatures()]
    weighed &= (pairs.head < pairs.tail) | (not scope.head_first)
    tried = weighed | admits(scope.of_grammar, types)[pairs.signatures()]
    tried = np.flatnonzero(tried & _is_open(pairs, documents))
    found: list[list[Relation]] = [[] for _ in documents]
    # The candidates come in twos, a pair and its reverse, and those must be judged together.
    for own in np.split(tried, np.flatnonzero(np.diff(tried // AT_ONCE)) + 1) if len(tried) else ():
        for number, relation in _judged(line, pairs.take(own), own // 2, weighed[own], scene):
            found[number].append(relation)
    return found


def described(document: Document, found: Sequence[Relation], conventions: Conventions) -> Document:
    """The document with those descriptors, each on its pair's relations if there are any."""
    spans = {(own.head, own.tail): own.descriptor for own in found}
    related = {(own.head, own.tail) for own in document.relations}
    relations = (
        *(
            own._replace(descriptor=spans.get((own.head, own.tail), own.descriptor))
            for own in document.relations
        ),
        *(own for own in found if (own.head, own.tail) not in related),
    )
    texts = {document.words(span) for span in spans.values() if span}
    wordings = {
        text: own for text in texts if (own := conventions.expand_contraction(text)) != text
    }
    return replace(document, relations=relations, wordings={**document.wordings, **wordings})


def _is_open(pairs: Candidates, documents: Sequence[Document]) -> np.ndarray:
    """For each pair, whether it has no descriptor yet, nor a relation only the other way."""
    given = [(i, relation) for i, own in enumerate(documents) for relation in own.relations]
    if not given:
        return np.ones(len(pairs.head), np.bool_)
    closed = {(i, own.tail, own.head) for i, own in given}
    closed -= {(i, own.head, own.tail) for i, own in given}
    for i, own in given:
        if own.descriptor:
            closed |= {(i, own.head, own.tail), (i, own.tail, own.head)}
    return np.array([key not in closed for key in pairs.keys()], np.bool_)  # noqa: SIM118


def _judged(
    line: EntityPairs,
    pairs: Candidates,
    contest: np.ndarray,
    weighed: np.ndarray,
    scene: LayerContext,
) -> Iterator[tuple[int, Relation]]:
    """The best descriptor of each `contest`, with its document's number."""
    frames = descriptor_frames(scene.batch, line, pairs)
    marked = mark(DESCRIPTORS, frames, frames.labels["anchor"].column >= 0, scene, contest)
    marked = [own for own in marked if own.score is None or weighed[own.frame]]
    marked.sort(key=lambda own: (inf if own.score is None else own.score, -own.frame))
    best = sorted({contest[own.frame]: own for own in marked}.values())
    keys = pairs.take(np.array([own.frame for own in best], int)).keys()
    for (number, head, tail), own in zip(keys, best, strict=True):
        yield number, Relation(RELATED, head, tail, Span(own.start, own.end), own.score)
