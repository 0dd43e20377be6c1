"""Making partly annotated documents fit to learn from, whatever the method.

An unannotated passage is left out with its sentences. An unannotated type is filled in by a book
mined from the documents that have it, and a sentence where it crosses an entity is left out.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from patternner.book.compiled.annotator import Annotator
from patternner.book.contents import Book
from patternner.document import Document, Entity, Span, Tokens, nesting_levels, overlap_test
from patternner.errors import PatternnerError
from patternner.settings import Progress
from patternner.text.batch import Splitter


def complete_annotation(
    documents: Sequence[Document],
    splitter: Splitter,
    mine: Callable[[Sequence[Document]], Book],
    progress: Progress,
) -> list[Document]:
    """The documents, such that whatever is not an entity in them can be learned as none."""
    known = without_passages(documents, splitter)
    filled = list(known)
    for numbers, types in _types_by_lack(known).items():
        lacking = set(numbers)
        annotated = [document for number, document in enumerate(known) if number not in lacking]
        _require_examples(types, annotated)
        progress(f"Filling in {', '.join(types)} where not annotated")
        patchy = {name: "" for document in annotated for name in document.unannotated_types}
        finder = Annotator.of(mine([document.renamed(patchy) for document in annotated])).entities
        guesses = finder.annotate([known[number].with_entities(()) for number in numbers])
        for number, guess in zip(numbers, guesses, strict=True):
            filled[number] = _fill_in(filled[number], guess.entities, types)
    return without_passages(filled, splitter)


def _types_by_lack(documents: Sequence[Document]) -> dict[tuple[int, ...], list[str]]:
    """The corpus's types, by the documents that lack them: one book serves each such group."""
    groups: dict[tuple[int, ...], list[str]] = {}
    for name in sorted(_types(documents)):
        lacking = (i for i, document in enumerate(documents) if name in document.unannotated_types)
        if numbers := tuple(lacking):
            groups.setdefault(numbers, []).append(name)
    return groups


def _types(documents: Sequence[Document]) -> set[str]:
    return {entity.type for document in documents for entity in document.entities}


def _require_examples(types: Collection[str], annotated: Sequence[Document]) -> None:
    if unseen := sorted(set(types) - _types(annotated)):
        raise PatternnerError(
            f"{unseen[0]!r} occurs only in documents where it is marked as unannotated. "
            f"Annotate it fully in some, or drop it with --map {unseen[0]}="
        )


def _fill_in(document: Document, guesses: Sequence[Entity], types: Collection[str]) -> Document:
    """Add the guesses of some types, even those with low scores. Leaving out their sentences would
    thin out the very type that is missing, and measured no better."""
    given = {entity[:2] for entity in document.entities}
    added = [guess for guess in guesses if guess.type in types and guess[:2] not in given]
    entities = (*document.entities, *added)
    disputed = _crossing(entities) - _crossing(document.entities)
    passages = (*document.unannotated_passages, *(Span(*entity[:2]) for entity in disputed))
    return replace(document, entities=entities, unannotated_passages=passages)


def _crossing(entities: Sequence[Entity]) -> set[Entity]:
    return set(entities).difference(*nesting_levels(entities))


def without_passages(documents: Sequence[Document], splitter: Splitter) -> list[Document]:
    partial = [document for document in documents if document.unannotated_passages]
    split = iter(splitter.split(partial, around_entities=True).tokens() if partial else ())
    return [
        _blank_out(document, list(_touched_sentences(document, next(split))))
        if document.unannotated_passages
        else document
        for document in documents
    ]


def _touched_sentences(document: Document, tokens: Tokens) -> Iterator[Span]:
    assert tokens.sentences is not None
    is_unannotated = overlap_test(document.unannotated_passages)
    for first, past in pairwise([*tokens.sentences.tolist(), len(tokens.starts)]):
        sentence = Span(int(tokens.starts[first]), int(tokens.ends[past - 1]))
        if is_unannotated(*sentence):
            yield sentence


def _blank_out(document: Document, sentences: Sequence[Span]) -> Document:
    """Put paragraph marks in the place of some sentences, so that all other offsets stay."""
    pieces, at = [], 0
    for start, end in sentences:
        pieces += [document.text[at:start], "\u2029" * (end - start)]
        at = end
    is_gone = overlap_test(sentences)
    return replace(
        document.with_entities(e for e in document.entities if not is_gone(e.start, e.end)),
        text="".join(pieces) + document.text[at:],
        events=tuple(event for event in document.events if not is_gone(*event.trigger)),
        tokens=document.tokens and _kept_tokens(document.tokens, is_gone),
        unannotated_passages=(),
    )


def _kept_tokens(tokens: Tokens, is_gone: Callable[[int, int], bool]) -> Tokens:
    gone = np.fromiter(map(is_gone, tokens.starts.tolist(), tokens.ends.tolist()), np.bool_)
    return tokens.take(np.flatnonzero(~gone))
