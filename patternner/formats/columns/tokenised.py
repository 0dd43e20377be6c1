"""What the writers of tokens share: a document's words, sentences and IOB2 tags."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from patternner.document import Document, Entity, outermost
from patternner.errors import PatternnerError
from patternner.formats.notes import Remark, describe_entity

BEFORE_TAG = "conll"
"""The key in `Tokens.lines` of cells to write between each token and its tag."""
_BREAK = re.compile("[\t\n\v\f\r\x1c\x1d\x1e\x85\u2028\u2029]")


def as_cell(text: str) -> str:
    """The text with spaces for its tabs and line ends, so that it fits one cell of one line."""
    return text if text.isprintable() else _BREAK.sub(" ", text)


class TokenisedDocument:
    """A document that has tokens. What does not fit them is reported through `remark`."""

    def __init__(self, document: Document, remark: Remark) -> None:
        if document.tokens is None:
            raise PatternnerError(f"{document.id!r} has no tokens. Split it before writing them.")
        self.document, self.tokens, self.remark = document, document.tokens, remark
        self.starts: list[int] = self.tokens.starts.tolist()
        self.ends: list[int] = self.tokens.ends.tolist()

    @cached_property
    def words(self) -> list[str]:
        text = as_cell(self.document.text)
        return [text[start:end] for start, end in zip(self.starts, self.ends, strict=True)]

    @cached_property
    def lemmas(self) -> Sequence[str]:
        given = self.tokens.lemmas
        return list(map(as_cell, given)) if given else [""] * len(self.starts)

    @cached_property
    def parts_of_speech(self) -> Sequence[str]:
        return self.tokens.tags or [""] * len(self.starts)

    def covering(self, entity: Entity) -> range:
        """The tokens that an entity touches."""
        found = range(bisect_right(self.ends, entity.start), bisect_left(self.starts, entity.end))
        if not found:
            self.remark("loss", "entity without a token not written", describe_entity(entity))
        elif (self.starts[found[0]], self.ends[found[-1]]) != entity[:2]:
            self.remark("loss", "entity fitted to whole tokens", describe_entity(entity))
        return found

    def iob2(self) -> list[str]:
        """A tag for each token, from the outermost entities."""
        tags = ["O"] * len(self.starts)
        left = Counter(self.document.entities)
        for entity in outermost(self.document.entities):
            covered = self.covering(entity)
            if covered and tags[covered[0]] != "O":
                continue
            left[entity] -= 1
            name = as_cell(entity.type)
            for token in covered:
                tags[token] = f"{'B' if token == covered[0] else 'I'}-{name}"
        for entity in left.elements():
            self.remark("loss", "inner or overlapping entity not written", describe_entity(entity))
        return tags

    def sentences(self, is_inside: Callable[[int], bool] | None = None) -> list[tuple[int, int]]:
        """Each sentence's first token and the token after its last. A break before a token that
        `is_inside` an entity is removed."""
        breaks = [0]
        for first in [] if self.tokens.sentences is None else self.tokens.sentences.tolist():
            if 0 < first < len(self.starts):
                if is_inside and is_inside(first):
                    where = f"at {self.starts[first]}"
                    self.remark("repair", "sentence break inside an entity removed", where)
                else:
                    breaks.append(first)
        return list(pairwise([*breaks, len(self.starts)])) if self.starts else []

    def lines(self, tags: list[str]) -> Iterator[tuple[int, int, str]]:
        """The sentences that fit IOB2 tags, each with its text as one line."""
        text, texts = self.document.text, []
        for first, stop in self.sentences(lambda token: tags[token].startswith("I-")):
            texts.append(as_cell(text[self.starts[first] : self.ends[stop - 1]]))
            yield first, stop, texts[-1]
        if "\n".join(texts) != text.rstrip():
            self.remark("omission", "line layout not written")


def with_columns(
    document: Document, needed: Sequence[int], probabilities: Iterable[float] | None = None
) -> Document:
    """The document with more to write before each tag: the input's columns, as far as a book
    `needed` them, and a probability."""
    tokens = document.tokens
    if not tokens or not (needed or probabilities is not None):
        return document
    last = max(needed, default=0)
    columns = [
        list(map(as_cell, cells)) for number, cells in tokens.cells.items() if number <= last
    ]
    columns += [] if probabilities is None else [[f"{share:.4f}" for share in probabilities]]
    lines = {**tokens.lines, BEFORE_TAG: tuple(map("\t".join, zip(*columns, strict=True)))}
    return replace(document, tokens=replace(tokens, lines=lines))
