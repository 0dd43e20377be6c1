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
from patternner.formats.standoff.brat_schema import escape_name, unescape_name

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


class AnnLine(NamedTuple):
    """A line of an .ann file, to be written back."""

    key: str
    text: str
    """As brat wants it. Empty for a span that is not in the text."""
    targets: tuple[str, ...] = ()
    """The keys that it refers to."""


@dataclass
class AnnFile:
    """An .ann file's lines, and by their keys what they were read as. The writer edits it."""

    text: str
    lines: list[AnnLine] = field(default_factory=list)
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
        for edge in [found.span() for found in _FRAGMENT.finditer(text, *span)] or [span]
    ]
    numbers = ";".join(f"{start} {end}" for start, end in edges)
    return f"{key}\t{escape_name(name)} {numbers}\t{' '.join(text[a:b].strip() for a, b in edges)}"


def read(source: Source) -> Iterator[Document]:
    if source.suffix != ".txt" or not (path := companion_file(source.path, ".ann")).is_file():
        raise source.error(
            "brat needs a .txt file with an .ann file of the same name beside it. "
            "Add the .ann file, or leave out --from brat."
        )
    text = source.text()
    with reading(path), open_bytes(path) as stream:
        document = _AnnReader(text, replace(source, path=path, stream=stream)).document()
    yield document


class _AnnReader:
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
        spans = {key: self.given_span(key) for key in self.keys("T")}
        self.offsets = Offsets(text, list(spans.values()), source)
        self.pieces = {key: self.locate(key, given) for key, given in spans.items()}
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
            self.fields[key], self.lines[key] = (unescape_name(name), *rest), number
        else:
            example = f"{key[0]}1\t{_SHAPES[key[0]][1]}"
            raise self.source.error(f"{key!r} is malformed. Write it like {example!r}.", number)

    def continue_quote(self, line: str, number: int) -> None:
        """Some converters copy a line break from the text into the quote."""
        key = next(reversed(self.fields), "")
        if key.startswith("T"):
            name, numbers, quote = self.fields[key]
            start, end, *_ = self.given_span(key)
            if line.strip() in self.text[start:end].partition("\n")[2]:
                self.fields[key] = name, numbers, f"{quote} {line}"
                return
        raise self.source.error(
            "this line does not open with an id such as T1, R1 or E1. Correct or remove it.", number
        )

    def numbers(self, key: str) -> list[int]:
        """The starts and ends of a text-bound annotation's fragments, in the order of the text."""
        fragments = sorted(_fragments(self.fields[key][1]))
        return [number for fragment in fragments for number in fragment]

    def given_span(self, key: str) -> GivenSpan:
        """The span of a text-bound annotation, from its first fragment to its last."""
        start, *_, end = self.numbers(key)
        return GivenSpan(start, end, self.fields[key][2].strip() or None, self.lines[key])

    def locate(self, key: str, given: GivenSpan) -> list[Span]:
        """The pieces of a text-bound annotation. Fragments with only blanks between them are
        one."""
        edges: list[int] = []
        if ";" in self.fields[key][1]:
            for start, end in list(pairwise(self.numbers(key)))[1::2]:
                gap = self.offsets.locate(GivenSpan(start, end, None, given.line))
                edges += gap if self.text[gap.start : gap.end].strip() else ()
            if edges:
                given = given._replace(quote=None)  # it leaves out what lies between
            else:
                self.set_aside("fragments joined", key, given.line, "repair")
        start, end = self.offsets.locate(given)
        spans = map(Span, [start, *edges[1::2]], [*edges[::2], end])
        pieces = [
            piece for span in spans if (piece := trim(self.text, span, self.source, given.line))
        ]
        quote = "".join(self.fields[key][2].split())
        if edges and quote and not self.make_up(pieces, quote):
            self.source.note("loss", "discontinuous span dropped", key, given.line)
            return []
        return pieces

    def make_up(self, pieces: list[Span], quote: str) -> bool:
        """Whether the quote is made of the pieces, which a file may list in any order."""
        words = ["".join(self.text[start:end].split()) for start, end in pieces]
        return sum(map(len, words)) == len(quote) and all(word in quote for word in words)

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
        relations = {key: link for key in self.keys("R") if (link := self.relation(key, indexes))}
        events = {key: event for key in self.keys("E") if (event := self.event(key))}
        order = list(entities)
        origin = AnnFile(
            self.text,
            [self.line(key, body) for key, body in self.bodies],
            entities,
            {
                key: (name, order[head], order[tail])
                for key, (name, head, tail, *_) in relations.items()
            },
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

    def line(self, key: str, body: str) -> AnnLine:
        """A line as it will be written back, with its names escaped as brat demands."""
        if key[0] == "T":
            return AnnLine(key, self.span_line(key))
        head, tab, rest = body.partition("\t")
        words = head.split() or [""]
        if key[0] in "RE":
            first = 1 if key[0] == "R" else 0  # an event's type is a pair too, with its trigger
            pairs = [word.rpartition(":")[::2] for word in words[first:]]
            words[first:] = (f"{escape_name(unescape_name(role))}:{end}" for role, end in pairs)
            targets = [end for _, end in pairs]
        else:
            targets = words[1:] if key == "*" else words[1:2]
        if key[0] in "RAM*":
            words[0] = escape_name(unescape_name(words[0]))
        return AnnLine(key, f"{key}\t{' '.join(words)}{tab}{rest}", tuple(targets))

    def span_line(self, key: str) -> str:
        """A span's line: with its own fragments if they quote the text exactly, or else as
        repaired."""
        name, numbers, quote = self.fields[key]
        edges = _fragments(numbers)
        if quote and quote == " ".join(self.text[start:end] for start, end in edges):
            numbers = ";".join(f"{start} {end}" for start, end in edges)
            return f"{key}\t{escape_name(name)} {numbers}\t{quote}"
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
        given = self.descriptors.get(key)
        descriptor = self.offsets.locate(given) if given else None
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
            for plain_role, _, _ in named:
                if role.startswith(plain_role) and _REPEAT.fullmatch(role, len(plain_role)):
                    role = plain_role
            arguments += (Argument(unescape_name(role), *piece) for piece in pieces)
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


def _fragments(numbers: str) -> list[Span]:
    """The spans in offsets such as `0 3;8 12`."""
    return [Span(*map(int, pair.split())) for pair in numbers.split(";")]


def _longest(pieces: list[Span]) -> list[Span]:
    """A list of the longest piece, if there is any."""
    return sorted(pieces, key=lambda piece: piece.start - piece.end)[:1]
