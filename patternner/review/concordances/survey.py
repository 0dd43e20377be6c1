"""How rules fare on a corpus, with a few of their matches to read."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from patternner.book.contents import Book
from patternner.document import Document, Entity
from patternner.layers.findings import Anchors, Finding
from patternner.layers.summary import fingerprint
from patternner.review.concordances.search import Concordance, Line
from patternner.rules.layers import HEAD, JOINT, RELATIONS, TAIL, TRIGGER, spec_of
from patternner.rules.rule import Marker, Rule, lists_in
from patternner.rules.spell import spell_marker
from patternner.text.learned_lists import is_learned

CONTEXT = 30
"""Characters on each side of a quotation."""
Marks = Sequence[tuple[int, Marker | str]]
"""What stands at some offsets of a text."""


class Quotation(NamedTuple):
    document: str
    pieces: list[str | Marker]
    annotation: str = ""
    """What the corpus has there, if it does not have the markers."""

    def __str__(self) -> str:
        line = "".join(own if isinstance(own, str) else spelled_in_text(own) for own in self.pieces)
        return f"{line}  [corpus: {self.annotation}]" if self.annotation else line


class Usage(NamedTuple):
    matches: int
    right: int
    """The matches at which the corpus has all the rule's markers."""
    examples: list[Quotation]
    counter_examples: list[Quotation]

    @property
    def precision(self) -> float | None:
        return self.right / self.matches if self.matches else None


class Survey(NamedTuple):
    usages: list[Usage]
    """For each rule."""
    caveat: str
    """What the precisions are worth."""


def survey(book: Book, rules: Sequence[Rule], corpus: Iterable[Document], most: int) -> Survey:
    """At most `most` examples and as many counter-examples of each rule, from all over."""
    documents = [document.renamed(book.settings.renames) for document in corpus]
    concordance, usages = Concordance(book, documents), {}
    # A rejected rule may name a word list that the book no longer has.
    runnable = [rule for rule in rules if book.lists.keys() >= set(lists_in(rule.steps))]
    runnable = [rule for rule in runnable if rule.layer != JOINT]  # these have no pattern
    for hits in concordance.find(runnable) if runnable else ():
        sides = (_spread(np.flatnonzero(hits.right == side), most) for side in (True, False))
        quoted = ([_quoted(line) for line in concordance.lines(hits, own)] for own in sides)
        usages[hits.rule] = Usage(len(hits.right), int(hits.right.sum()), *quoted)
    nothing = Usage(0, 0, [], [])
    return Survey([usages.get(rule, nothing) for rule in rules], _caveat(book, documents))


def quote_claims(
    document: Document, claims: Sequence[Finding], *, marked: bool = True
) -> Quotation:
    """Some that lie close together and share their anchors, in their context."""
    spans = [
        Entity(*own[:2], own.type or spec_of(own.layer).noun)
        for own in claims
        if own.layer != RELATIONS
    ]
    markers = _around(spans) if marked else [(offset, "") for offset, _ in _around(spans)]
    return _quote(document, _with_anchors(markers, claims[0].anchors), 0, len(document.text))


def spelled_in_text(marker: Marker) -> str:
    return f" [{spell_marker(marker)}]" if marker.kind == "link" else spell_marker(marker)


def labelled(anchors: Anchors) -> list[Entity]:
    """With the names that rules call them by."""
    names = (HEAD, TAIL) if len(anchors) == 2 else (TRIGGER,)
    return [own._replace(type=name) for own, name in zip(anchors, names, strict=False)]


def _around(spans: Iterable[Entity]) -> Marks:
    return sorted(
        marker
        for start, end, name, *_ in spans
        for marker in ((start, Marker("open", name)), (end, Marker("close", name)))
    )


def _with_anchors(markers: Marks, anchors: Anchors) -> Marks:
    """An anchor's own tags lie closest to its words."""
    tags = _around(labelled(anchors))
    closing, opening = ([own for own in tags if own[1][0] == kind] for kind in ("close", "open"))
    return sorted([*closing, *markers, *opening], key=lambda own: own[0])


def _quote(document: Document, markers: Marks, start: int, end: int) -> Quotation:
    """Markers at their offsets, on one line, with some whole words from between start and end."""
    text, done = document.text, markers[0][0]
    before = text[max(start, done - CONTEXT) : done]
    pieces: list[str | Marker] = [
        "…" + re.sub(r"^\S*\s(?=.*\S)", "", before) if done - CONTEXT > start else before
    ]
    for offset, marker in markers:
        is_long = offset - done > 8 * CONTEXT
        ends = text[done : done + CONTEXT], text[offset - 4 * CONTEXT : offset]
        pieces += [" … ".join(ends) if is_long else text[done:offset], marker]
        done = offset
    after = text[done : min(end, done + CONTEXT)]
    pieces.append(re.sub(r"(?<=\S)\s\S*$", "", after) + "…" if done + CONTEXT < end else after)
    flat = [re.sub(r"\s+", " ", own) if isinstance(own, str) else own for own in pieces if own]
    return Quotation(document.id, flat)


def _quoted(line: Line) -> Quotation:
    document, markers = line.document, _with_anchors(line.markers, line.anchors)
    quotation = _quote(document, markers, line.start, line.end)
    if line.right:
        return quotation
    first, last = line.markers[0][0], line.markers[-1][0]
    near = [
        own.type if own.layer == RELATIONS else Finding(*own[:3]).named(document.text)
        for own in line.truth()
        if own.start <= last and first <= own.end
    ]
    return quotation._replace(annotation=", ".join(near) or f"no {spec_of(line.layer).noun}")


def _spread(matches: np.ndarray, most: int) -> np.ndarray:
    return matches[np.linspace(0, len(matches) - 1, min(most, len(matches))).astype(int)]


def _caveat(book: Book, documents: Sequence[Document]) -> str:
    if not any(document.entities or document.events for document in documents):
        return "This text has no annotation, so precision means nothing here."
    if fingerprint(documents) == book.summary.fingerprint:
        return "The book was mined from this very corpus, so precision here is too kind." + (
            " Its word lists know this text, which they did not when support was counted."
            * any(map(is_learned, book.lists.values()))
        )
    return "This is not the corpus that was mined. Precision is fair if the two share no text."
