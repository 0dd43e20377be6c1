"""Reading brat standoff: a .txt file, and an .ann file with one annotation on each line."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from patternner.document import Argument, Document, Entity, Event, Relation, Span
from patternner.files.reading import open_bytes, reading
from patternner.formats.notes import Kind
from patternner.formats.offsets import GivenSpan, Offsets, check_entities, trim
from patternner.formats.source import Source, companion_file, split_lines
from patternner.formats.standoff.brat_schema import restored, stored

ARGUMENT_ONLY = "Event-argument"
"""brat needs a type for every span; this one marks an argument that is not an entity."""

_SHAPES = {
    "T": (
        r"(\S+) +(\d{1,18} +\d{1,18}(?: *; *\d{1,18} +\d{1,18})*)(?:[\t ](.*))?",
        "pers 0 3\tAda",
    ),
    "R": (r"(\S+) +(\S+):(\S+) +(\S+):(\S+)\s*", "works_for Arg1:T1 Arg2:T2"),
    "E": (r"(\S+):(\S+)((?: +\S+:\S+)*)\s*", "Hire:T3 Person:T1"),
}
_NOT_READ = {
    "A": "attribute",
    "M": "attribute",
    "N": "normalisation",
    "#": "note",
    "*": "equivalence",
}
_ANNOTATION = re.compile(r"(\*|#\S*|[TREAMN](?=\S*?\d|\S*\t)\S*+)\s+(.*)")
_DESCRIPTOR = re.compile(r"AnnotatorNotes (R\S+)\tdescriptor (\d{1,18}) (\d{1,18})\s*")
_REPEAT = re.compile("[2-9]|[1-9][0-9]")
_FRAGMENT = re.compile(r"\S(?:[^\t\n\v\f\r\x1c-\x1e\x85\u2028\u2029]*\S)?")


class Line(NamedTuple):
    key: str
    text: str
    """As brat wants it. Empty for a span that is not in the text."""
    targets: tuple[str, ...] = ()
    """The keys that it refers to."""


@dataclass
class Standoff:
    """An .ann file's lines, and what some of them were read as, by their keys."""

    text: str
    lines: list[Line] = field(default_factory=list)
    entities: dict[str, Entity] = field(default_factory=dict)
    relations: dict[str, tuple[str, str, str]] = field(default_factory=dict)
    """The type, and the keys of the head and the tail."""
    events: dict[str, tuple] = field(default_factory=dict)
    triggers: dict[str, tuple[str, Span]] = field(default_factory=dict)

    def unannotated(self) -> None:
        return None


def event_shape(event: Event) -> tuple:
    """An event without its scores."""
    return event.type, event.trigger, tuple(argument[:3] for argument in event.arguments)


def text_bound(key: str, name: str, spans: Iterable[Span], text: str) -> str:
    """The line of a span. One that runs over a line end is written in fragments."""
    edges = [
        edge
        for span in spans
        for edge in [one.span() for one in _FRAGMENT.finditer(text, *span)] or [span]
    ]
    numbers = ";".join(f"{start} {end}" for start, end in edges)
    return f"{key}\t{stored(name)} {numbers}\t{' '.join(text[a:b].strip() for a, b in edges)}"


def read(source: Source) -> Iterator[Document]:
    if source.suffix != ".txt" or not (path := companion_file(source.path, ".ann")).is_file():
        raise source.error(
            "brat needs a .txt file with an .ann file of the same name beside it. "
            "Add the .ann file, or leave out --from brat."
        )
    text = source.text()
    with reading(path), open_bytes(path) as stream:
        document = _Reader(text, replace(source, path=path, stream=stream)).document()
    yield document


class _Reader:
    """Reads one .ann file, whose lines may refer to later ones."""

    def __init__(self, text: str, source: Source) -> None:
        self.text, self.source = text, source
        self.fields: dict[str, tuple[str, ...]] = {}
        self.lines: dict[str, int] = {}
        self.descriptors: dict[str, GivenSpan] = {}
        self.bodies: list[tuple[str, str]] = []
        """Each annotation's key, and the rest of its line."""
        for number, line in enumerate(split_lines(source.text()), 1):
            if line.strip():
                self.parse(line.lstrip(), number)
        claims = {key: self.claim(key) for key in self.keys("T")}
        self.offsets = Offsets(text, list(claims.values()), source)
        self.pieces = {key: self.locate(key, claim) for key, claim in claims.items()}
        """Of each text-bound annotation: several if it is discontinuous, none if it is blank."""

    def keys(self, letter: str) -> list[str]:
        return [key for key in self.fields if key[0] == letter]

    def set_aside(self, what: str, detail: str, line: int | None, kind: Kind = "loss") -> None:
        """Make a note that does not apply from brat to brat, where every line is kept."""
        self.source.note(kind, what, detail, line, kept_by="brat")

    def parse(self, line: str, number: int) -> None:
        annotation = _ANNOTATION.fullmatch(line)
        if annotation is None:
            self.continue_quote(line, number)
            return
        key, body = annotation.groups()
        if note := _DESCRIPTOR.fullmatch(body):
            self.descriptors[note[1]] = GivenSpan(int(note[2]), int(note[3]), None, number)
            return
        self.bodies.append((key, body))
        if key[0] in _NOT_READ:
            self.set_aside(f"{_NOT_READ[key[0]]} not read", "", number)
        elif key in self.fields:
            cause = f"{key!r} is also the id of line {self.lines[key]}. Give it an id of its own."
            raise self.source.error(cause, number)
        elif fields := re.fullmatch(_SHAPES[key[0]][0], body):
            name, *rest = fields.groups("")
            self.fields[key], self.lines[key] = (restored(name), *rest), number
        else:
            example = f"{key[0]}1\t{_SHAPES[key[0]][1]}"
            raise self.source.error(f"{key!r} is malformed. Write it like {example!r}.", number)

    def continue_quote(self, line: str, number: int) -> None:
        """Some converters copy a line break from the text into the quote."""
        key = next(reversed(self.fields), "")
        if key.startswith("T"):
            name, numbers, quote = self.fields[key]
            start, end, *_ = self.claim(key)
            if line.strip() in self.text[start:end].partition("\n")[2]:
                self.fields[key] = name, numbers, f"{quote} {line}"
                return
        raise self.source.error(
            "this line does not open with an id such as T1, R1 or E1. Correct or remove it.", number
        )

    def numbers(self, key: str) -> list[int]:
        fragments = sorted(tuple(map(int, one.split())) for one in self.fields[key][1].split(";"))
        return [number for fragment in fragments for number in fragment]

    def claim(self, key: str) -> GivenSpan:
        """The span of a text-bound annotation, from its first fragment to its last."""
        start, *_, end = self.numbers(key)
        return GivenSpan(start, end, self.fields[key][2].strip() or None, self.lines[key])

    def locate(self, key: str, claim: GivenSpan) -> list[Span]:
        """Fragments with only white space between them are one piece."""
        edges: list[int] = []
        if ";" in self.fields[key][1]:
            for start, end in list(pairwise(self.numbers(key)))[1::2]:
                gap = self.offsets.locate(GivenSpan(start, end, None, claim.line))
                edges += gap if self.text[gap.start : gap.end].strip() else ()
            if edges:
                claim = claim._replace(quote=None)  # it leaves out what lies between
            else:
                self.set_aside("fragments joined", key, claim.line, "repair")
        start, end = self.offsets.locate(claim)
        spans = map(Span, [start, *edges[1::2]], [*edges[::2], end])
        pieces = [
            piece for one in spans if (piece := trim(self.text, one, self.source, claim.line))
        ]
        quote = "".join(self.fields[key][2].split())
        if edges and quote and not self.spell(pieces, quote):
            self.source.note("loss", "discontinuous span dropped", key, claim.line)
            return []
        return pieces

    def spell(self, pieces: list[Span], quote: str) -> bool:
        """Whether the quote is made of the pieces, which a file may list in any order."""
        words = ["".join(self.text[start:end].split()) for start, end in pieces]
        return sum(map(len, words)) == len(quote) and all(one in quote for one in words)

    def check_reference(self, key: str, target: str, letters: str) -> None:
        if target not in self.fields or target[0] not in letters:
            raise self.source.error(
                f"{key!r} refers to {target!r}, which is no span or event. Add it, or remove this.",
                self.lines[key],
            )

    def entity_keys(self) -> list[str]:
        """The text-bound annotations that are more than a trigger or an argument."""
        types = {key: self.fields[key][0] for key in self.pieces}
        events: defaultdict[str, set[str]] = defaultdict(set)
        for key in self.keys("E"):
            name, trigger, _ = self.fields[key]
            self.check_reference(key, trigger, "T")
            events[trigger].add(name)
        related = {target for key in self.keys("R") for target in self.fields[key][2::2]}
        of_entities = {name for key, name in types.items() if key not in events} - {ARGUMENT_ONLY}
        # Some files let an entity serve as the trigger of an event of another type.
        return [
            key
            for key, name in types.items()
            if key in related or (name in of_entities and name not in events.get(key, ()))
        ]

    def document(self) -> Document:
        entities = {}
        for key in self.entity_keys():
            if len(pieces := self.pieces[key]) == 1:
                entities[key] = Entity(*pieces[0], self.fields[key][0])
            elif pieces:
                self.set_aside("discontinuous span dropped", key, self.lines[key])
        check_entities(list(entities.values()), self.source, [self.lines[key] for key in entities])
        indexes = {key: index for index, key in enumerate(entities)}
        relations = {key: one for key in self.keys("R") if (one := self.relation(key, indexes))}
        events = {key: event for key in self.keys("E") if (event := self.event(key))}
        order = list(entities)
        origin = Standoff(
            self.text,
            [self.line(key, body) for key, body in self.bodies],
            entities,
            {key: (one.type, order[one.head], order[one.tail]) for key, one in relations.items()},
            {key: event_shape(event) for key, event in events.items()},
            {self.fields[key][1]: (event.type, event.trigger) for key, event in events.items()},
        )
        return Document(
            self.text,
            tuple(entities.values()),
            self.source.name,
            tuple(relations.values()),
            tuple(events.values()),
            origin=origin,
        )

    def line(self, key: str, body: str) -> Line:
        if key[0] == "T":
            return Line(key, self.span_line(key))
        head, tab, rest = body.partition("\t")
        words = head.split() or [""]
        if key[0] in "RE":
            pairs = [word.rpartition(":")[::2] for word in words[key[0] == "R" :]]
            words[key[0] == "R" :] = (f"{stored(restored(role))}:{end}" for role, end in pairs)
            targets = [end for _, end in pairs]
        else:
            targets = words[1:] if key == "*" else words[1:2]
        if key[0] in "RAM*":
            words[0] = stored(restored(words[0]))
        return Line(key, f"{key}\t{' '.join(words)}{tab}{rest}", tuple(targets))

    def span_line(self, key: str) -> str:
        """With its own fragments if they quote the text exactly, and otherwise as it was mended."""
        name, numbers, quote = self.fields[key]
        edges = [tuple(map(int, one.split())) for one in numbers.split(";")]
        if quote and quote == " ".join(self.text[start:end] for start, end in edges):
            numbers = ";".join(f"{start} {end}" for start, end in edges)
            return f"{key}\t{stored(name)} {numbers}\t{quote}"
        return text_bound(key, name, pieces, self.text) if (pieces := self.pieces[key]) else ""

    def relation(self, key: str, indexes: dict[str, int]) -> Relation | None:
        name, first_role, head, second_role, tail = self.fields[key]
        if (first_role, second_role) == ("Arg2", "Arg1"):
            head, tail = tail, head
        for target in (head, tail):
            self.check_reference(key, target, "TE")
        if head not in indexes or tail not in indexes:
            self.set_aside("relation without two entities dropped", key, self.lines[key])
            return None
        claim = self.descriptors.get(key)
        descriptor = self.offsets.locate(claim) if claim else None
        return Relation(name, indexes[head], indexes[tail], descriptor)

    def event(self, key: str) -> Event | None:
        name, trigger, pairs = self.fields[key]
        line = self.lines[key]
        arguments: list[Argument] = []
        named = [pair.rpartition(":") for pair in pairs.split()]
        for role, _, target in named:
            self.check_reference(key, target, "TE")
            if target[0] == "E":
                self.set_aside("event as an argument read as its trigger", key, line, "repair")
                pieces = _longest(self.pieces[self.fields[target][1]])
            else:
                pieces = self.pieces[target]
            # brat numbers a role that repeats: Theme, Theme2.
            for other, _, _ in named:
                if role.startswith(other) and _REPEAT.fullmatch(role, len(other)):
                    role = other
            arguments += (Argument(restored(role), *piece) for piece in pieces)
            if not pieces:
                self.source.note("loss", "argument dropped with its span", key, line)
            elif len(pieces) > 1:
                self.set_aside("discontinuous argument read as several", key, line, "repair")
        if len(self.pieces[trigger]) > 1:
            self.set_aside("discontinuous trigger cut to its longest piece", key, line)
        if longest := _longest(self.pieces[trigger]):
            return Event(name, longest[0], tuple(arguments))
        self.source.note("loss", "event dropped with its trigger", key, line)
        return None


def _longest(pieces: list[Span]) -> list[Span]:
    return sorted(pieces, key=lambda piece: piece.start - piece.end)[:1]
