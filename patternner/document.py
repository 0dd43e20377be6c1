"""`Document`, a text with its entities, relations and events.

Offsets count code points, and ends are exclusive.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import accumulate
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple, Protocol, TypeVar, runtime_checkable

from patternner.lazy import np


class Span(NamedTuple):
    start: int
    end: int


class Entity(NamedTuple):
    """A span of the text with a type, such as a person's name."""

    start: int
    end: int
    type: str
    score: float | None = None
    """The probability that a rule book gives to this span and type; None in a corpus."""
    ref: str | None = None
    """What it refers to: an id from the input, a register, the book's corpus or a word list."""


_Marked = TypeVar("_Marked", Span, Entity)

RELATED = "related"
"""The type of a relation that has none of its own, such as one that only a descriptor states."""


class Relation(NamedTuple):
    """A typed link between two entities. `head` and `tail` index the document's entities."""

    type: str
    head: int
    tail: int
    descriptor: Span | None = None
    """The words that state the relation."""
    score: float | None = None


class Argument(NamedTuple):
    """A span that has a role in an event."""

    role: str
    start: int
    end: int
    score: float | None = None


class Event(NamedTuple):
    """Something that happens: the words that say so, which are its trigger, and who takes part."""

    type: str
    trigger: Span
    arguments: tuple[Argument, ...] = ()
    score: float | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Tokens:
    """The tokens of one text, in order, as int32 arrays."""

    starts: np.ndarray
    ends: np.ndarray
    sentences: np.ndarray | None = None
    """The index of each sentence's first token; None if the input does not mark sentences."""
    lemmas: tuple[str, ...] | None = None
    tags: tuple[str, ...] | None = None
    """Each token's lemma and Universal Dependencies tag, if given. An unknown one is empty."""
    lines: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Under the input's format, each token's lines, so that its other columns are written back."""
    column: int = 1
    cells: Mapping[int, Sequence[str]] = field(default_factory=dict)
    """In a column file, the tokens' own column, and what the others but the tag's hold, for a
    template to test. Columns count from 1."""

    def take(self, which: np.ndarray, origin: int = 0) -> Tokens:
        """Some of them, in order and without their `lines`, in a text that starts at `origin`."""
        numbers, sentences = which.tolist(), self.sentences
        if sentences is not None:
            firsts = np.unique(which.searchsorted(sentences))
            sentences = firsts[firsts < len(which)].astype(np.int32)
        starts, ends = self.starts[which] - origin, self.ends[which] - origin
        lemmas = self.lemmas and tuple(self.lemmas[i] for i in numbers)
        tags = self.tags and tuple(self.tags[i] for i in numbers)
        cells = {column: [values[i] for i in numbers] for column, values in self.cells.items()}
        return Tokens(starts, ends, sentences, lemmas, tags, {}, self.column, cells)

    def fit(self, entities: Iterable[Entity]) -> bool:
        """Whether each entity is made of whole tokens."""
        starts, ends = set(self.starts.tolist()), set(self.ends.tolist())
        return all(entity.start in starts and entity.end in ends for entity in entities)


@runtime_checkable
class AnnotatedOrigin(Protocol):
    """An `origin` that holds annotation, which must go when the document's does."""

    def unannotated(self) -> object: ...


@dataclass(frozen=True, slots=True)
class Document:
    """A text and what is marked in it. Its methods give new documents, and leave it as it is."""

    text: str
    entities: tuple[Entity, ...] = ()
    id: str = ""
    relations: tuple[Relation, ...] = ()
    events: tuple[Event, ...] = ()
    tokens: Tokens | None = field(default=None, compare=False, repr=False)
    """The input's own tokens, if it came already split."""
    extra: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    """The input record's other keys, which pass through to the output."""
    unannotated_passages: tuple[Span, ...] = ()
    """Where nobody looked for entities, so that their absence means nothing."""
    unannotated_types: tuple[str, ...] = ()
    """The types that nobody looked for."""
    automatic: frozenset[Span] = field(default=frozenset(), compare=False, repr=False)
    """The spans of the entities that the input marks as added by an earlier run."""
    origin: object = field(default=None, compare=False, repr=False)
    """What a reader leaves for its writer, so that tags can go back into the same file."""
    wordings: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    """How a triple words a descriptor that ends in a contraction: `diretor da` as `diretor de`."""
    language: str = field(default="", compare=False, repr=False)
    """The language that the input declares, as in `xml:lang`. It serves where none is named."""
    refused: frozenset[Span] = field(default=frozenset(), compare=False, repr=False)
    """Where an earlier run added a tag that a person has deleted or refused since."""
    ambiguous: tuple[tuple[Span, tuple[str, ...]], ...] = field(
        default=(), compare=False, repr=False
    )
    """The spans of the entities that got no id because several fit, each with those ids."""

    def with_entities(self, entities: Iterable[Entity]) -> Document:
        """The document with other entities. Relations follow theirs, or go with them."""
        entities = tuple(entities)
        if not self.relations:  # `replace` takes as long as tagging several words
            return Document(self.text, entities, *_FIELDS_AFTER_ENTITIES(self))
        numbers = {entity: i for i, entity in enumerate(entities)}
        relations = tuple(
            relation._replace(head=numbers[head], tail=numbers[tail])
            for relation in self.relations
            if (head := self.entities[relation.head]) in numbers
            and (tail := self.entities[relation.tail]) in numbers
        )
        return replace(self, entities=entities, relations=relations)

    def renamed(self, types: Mapping[str, str]) -> Document:
        """The document with other names for its types. A type renamed to nothing is dropped."""
        entities = tuple(e._replace(type=types.get(e.type, e.type)) for e in self.entities)
        missing = dict.fromkeys(types.get(name, name) for name in self.unannotated_types)
        document = replace(self, entities=entities, unannotated_types=tuple(filter(None, missing)))
        return document.with_entities(e for e in entities if e.type)

    def unannotated(self) -> Document:
        origin = self.origin
        if origin is not None and isinstance(origin, AnnotatedOrigin):
            origin = origin.unannotated()
        return replace(self, entities=(), relations=(), events=(), origin=origin)

    def without_automatic(self) -> Document:
        if not self.automatic:
            return self
        return self.with_entities(e for e in self.entities if e[:2] not in self.automatic)

    def extended(self, found: Iterable[Entity]) -> Document:
        """The document with more entities, sorted. None is added over one from an earlier run,
        whether that is still there or was refused."""
        if self.automatic or self.refused:
            earlier = (entity for entity in self.entities if entity[:2] in self.automatic)
            is_taken = overlap_test([*earlier, *self.refused])
            found = (entity for entity in found if not is_taken(entity.start, entity.end))
        entities = [*self.entities, *found]
        if len(entities) > 1:
            entities.sort(key=_END, reverse=True)
            entities.sort(key=_START)
        return self.with_entities(entities)

    def excerpt(self, start: int, end: int) -> Document:
        """Some of the text, with its tokens, its entities and what is unannotated in it."""

        def clipped(spans: Iterable[_Marked]) -> tuple[_Marked, ...]:
            return tuple(
                span._replace(start=max(span.start - start, 0), end=min(span.end, end) - start)
                for span in spans
                if span.start < end and start < span.end
            )

        if tokens := self.tokens:
            first, past = tokens.starts.searchsorted(start), tokens.ends.searchsorted(end, "right")
            tokens = tokens.take(np.arange(first, past), start)
        return Document(
            self.text[start:end],
            clipped(self.entities),
            self.id,
            tokens=tokens,
            unannotated_passages=clipped(self.unannotated_passages),
            unannotated_types=self.unannotated_types,
        )

    def words(self, span: Span | Entity | Argument) -> str:
        """The text of a span, on one line."""
        return " ".join(self.text[span.start : span.end].split())

    def triple(self, relation: Relation) -> tuple[str, str, str]:
        """The head's words, the relation's type or else its descriptor's words, and the tail's."""
        name, head, tail, descriptor, _ = relation
        if name == RELATED and descriptor:
            name = self.wordings.get(words := self.words(descriptor), words)
        return self.words(self.entities[head]), name, self.words(self.entities[tail])

    def above(self, min_score: float) -> Document:
        """The document without the entities, relations, events and arguments that score less."""

        def is_kept(found: Entity | Relation | Event | Argument) -> bool:
            return found.score is None or found.score >= min_score

        document = self.with_entities(filter(is_kept, self.entities))
        if not (self.relations or self.events):
            return document
        events = tuple(
            event._replace(arguments=tuple(filter(is_kept, event.arguments)))
            for event in filter(is_kept, self.events)
        )
        relations = tuple(filter(is_kept, document.relations))
        return replace(document, relations=relations, events=events)

    def _repr_html_(self) -> str:
        # The package's one import that points up: a notebook asks the value itself for its HTML.
        from patternner.render.notebook import show

        return show(self)


_FIELDS_AFTER_ENTITIES = attrgetter(*(member.name for member in fields(Document)[2:]))
_START, _END = itemgetter(0), itemgetter(1)


def batches(documents: Iterable[Document], characters: int = 1_000_000) -> Iterator[list[Document]]:
    """The documents, in lists of about so many characters."""
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += len(document.text) + 20  # empty texts must fill a batch too
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def overlap_test(spans: Iterable[Span | Entity]) -> Callable[[int, int], bool]:
    """A function that says whether the text from a start to an end overlaps any of the spans."""
    ordered = sorted((span.start, span.end) for span in spans)
    starts = [start for start, _ in ordered]
    reach = [0, *accumulate((end for _, end in ordered), max)]
    return lambda start, end: reach[bisect_left(starts, end)] > start


def nesting_levels(entities: Iterable[Entity]) -> list[list[Entity]]:
    """Sort entities by depth: the outermost first, then those directly inside them, and so on.

    No two entities of a level overlap. Of two that cross, the later is left out; of two on the
    same span, the type that sorts first is the outer one.
    """
    levels: list[list[Entity]] = []
    around: list[Entity] = []
    for entity in sorted(entities, key=lambda e: (e.start, -e.end, e.type)):
        while around and around[-1].end <= entity.start:
            around.pop()
        if around and (around[-1].end < entity.end or around[-1][:3] == entity[:3]):
            continue
        if len(around) == len(levels):
            levels.append([])
        levels[len(around)].append(entity)
        around.append(entity)
    return levels


def outermost(entities: Iterable[Entity]) -> list[Entity]:
    return next(iter(nesting_levels(entities)), [])
