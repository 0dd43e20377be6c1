"""A correction, which is a passage as it should be tagged, and a book's mistakes in it.

A book also weighs the rest of a document. So a passage is judged by itself, as its example will be,
and in the documents that it is known to stand in.
"""

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import islice, zip_longest
from typing import NamedTuple

import numpy as np

from patternner.book.verdicts.examples import PassageVerdict
from patternner.document import Document, Entity, Span, nesting_levels, outermost
from patternner.errors import PatternnerError
from patternner.formats.documents.inline import parse_inline
from patternner.rulebook import RuleBook
from patternner.rules.scanner import did_you_mean
from patternner.scoring.slots import overlapping_groups

_REACH = 25_000
"""Characters on each side of a passage: more than the tokens that two readings look across."""
_MOST_CONTEXTS, _MOST_MENTIONS = 3, 50


class PassageSite(NamedTuple):
    """A passage in a document, which may be the passage alone."""

    example: PassageVerdict
    document: Document
    offset: int = 0

    def clip(self, entities: Iterable[Entity]) -> list[Entity]:
        """Those of the document's entities that touch the passage, with its offsets."""
        first, past = self.offset, self.offset + len(self.example.passage.text)
        return [
            Entity(start - first, end - first, name)
            for start, end, name, *_ in entities
            if start < past and first < end
        ]


class Correction(NamedTuple):
    example: PassageVerdict
    sites: Sequence[PassageSite]
    focus: Span | None = None
    """Where in the passage the user made it. Repairs are proposed only for the mistakes there."""

    @classmethod
    def of(cls, example: PassageVerdict, contexts: Iterable[PassageSite] = ()) -> "Correction":
        return cls(example, [PassageSite(example, example.passage), *contexts])


class PassageMistake(NamedTuple):
    """A place where a book disagrees with a passage, in the offsets of the passage."""

    level: int
    """0 if the book has not learned a type, so that only its grammar can mark that."""
    wanted: list[Entity]
    found: list[Entity]

    @property
    def span(self) -> Span:
        entities = [*self.wanted, *self.found]
        return Span(min(e.start for e in entities), max(e.end for e in entities))

    def touches(self, start: int, end: int) -> bool:
        return self.span.start < end and start < self.span.end


def example_of(passage: Document | str, book: RuleBook, *, nested: bool) -> PassageVerdict:
    """A passage without the space around it, and with the book's spelling of each type. If it has
    an entity inside another, all such are judged."""
    document = parse_inline(passage) if isinstance(passage, str) else passage
    text = document.text
    if not text.strip():
        raise PatternnerError("give a passage with its tags, as in '<pers>Ada</pers> left.'")
    document = document.excerpt(len(text) - len(text.lstrip()), len(text.rstrip()))
    known = set(book.annotator.plan.entities.types) - {""}
    spellings = {name.casefold(): name for name in known} | {name: name for name in known}
    entities = []
    for start, end, name, *_ in document.entities:
        if not (spelling := spellings.get(name) or spellings.get(name.casefold())):
            hint = did_you_mean(name, known) or f" Its types are {', '.join(sorted(known))}."
            raise PatternnerError(
                f"this book has no type {name}.{hint} `patternner rules add` can start a new one."
            )
        entities.append(Entity(start, end, spelling))
    levels = nesting_levels(entities)
    if sum(map(len, levels)) < len(set(entities)):
        raise PatternnerError(
            "two entities of this passage cross. One may only lie inside another."
        )
    return PassageVerdict(Document(document.text, tuple(entities)), nested or len(levels) > 1)


def site_in(document: Document, offset: int, example: PassageVerdict) -> PassageSite:
    """Of a long document, only what can bear on the passage is kept."""
    start, end = max(offset - _REACH, 0), offset + len(example.passage.text) + _REACH
    if start or end < len(document.text):
        document = document.excerpt(start, end)
    return PassageSite(example, document, offset - start)


def sentences_around(document: Document, span: Span, book: RuleBook) -> Span:
    """The sentences that a span touches, out to the ends of the entities in them."""
    origin = max(span.start - _REACH, 0)
    part = document.excerpt(origin, span.end + _REACH)
    batch = book.annotator.analyser.splitter.split([part], around_entities=True)
    starts, ends = (
        batch.starts[batch.edges[:-1] + 1] + origin,
        batch.ends[batch.edges[1:] - 1] + origin,
    )
    if not len(touched := np.flatnonzero((starts < span.end) & (span.start < ends))):
        raise PatternnerError("there are no words at this place of the text.")
    return Span(int(starts[touched[0]]), int(ends[touched[-1]]))


def sites_in_corpus(
    example: PassageVerdict, corpus: Sequence[Document], book: RuleBook
) -> list[PassageSite]:
    """Where a corpus has the passage as whole sentences, unless it tags them otherwise."""
    words = example.passage.text.replace("\n", " ")
    wanted = set(outermost(example.passage.entities))

    def mentions() -> Iterator[tuple[Document, int]]:
        for document in corpus:
            text, offset = document.text.replace("\n", " "), -1
            while (offset := text.find(words, offset + 1)) >= 0:
                yield document, offset

    def is_the_passage(document: Document, offset: int) -> bool:
        tagged = set(outermost(PassageSite(example, document, offset).clip(document.entities)))
        span = Span(offset, offset + len(words))
        agrees = tagged == wanted or not document.entities
        return agrees and sentences_around(document, span, book) == span

    places = (place for place in islice(mentions(), _MOST_MENTIONS) if is_the_passage(*place))
    return [site_in(*place, example) for place in islice(places, _MOST_CONTEXTS)]


def by_level(
    entities: Iterable[Entity], learned: Container[str], *, nested: bool
) -> list[set[Entity]]:
    """First the entities of the types that were not `learned`, and then the others by depth."""
    plain = [Entity(*entity[:3]) for entity in entities]
    levels = nesting_levels(entity for entity in plain if entity.type in learned)
    others = {e for e in (plain if nested else outermost(plain)) if e.type not in learned}
    return [others, *map(set, levels if nested else levels[:1])]


def mistakes_at(
    sites: Sequence[PassageSite], found: Sequence[Document], learned: Container[str]
) -> list[PassageMistake]:
    """The mistakes at any site of one passage. One inside a wrong entity waits for that one."""
    passage, nested, *_ = sites[0].example
    wanted = by_level(passage.entities, learned, nested=nested)
    readings = [
        by_level(site.clip(document.entities), learned, nested=nested)
        for site, document in zip(sites, found, strict=True)
    ]
    mistakes: list[PassageMistake] = []
    empty: set[Entity] = set()
    for level, (ours, *theirs) in enumerate(zip_longest(wanted, *readings, fillvalue=empty)):
        missing, wrong = ours - set.intersection(*theirs), set.union(*theirs) - ours
        outer = [mistake for mistake in mistakes if mistake.level]
        for sides in overlapping_groups(missing, wrong):
            mistake = PassageMistake(level, *sides)
            if not any(earlier.touches(*mistake.span) for earlier in outer):
                mistakes.append(mistake)
    return sorted(mistakes, key=lambda mistake: mistake.span)
