"""Writing brat standoff: a folder with two files for each document, and their schema."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from patternner.document import Document, Span
from patternner.files import replacing_folder
from patternner.formats.brat import ARGUMENT_ONLY, half
from patternner.formats.clerk import Clerk
from patternner.formats.folders import SIGNATURE, file_name, refuse_unrelated
from patternner.formats.notes import Remark

_FRAGMENT = re.compile(r"\S(?:[^\t\n\v\f\r\x1c-\x1e\x85\u2028\u2029]*\S)?")


def write_folder(documents: Iterable[Document], out: Path, clerk: Clerk) -> None:
    refuse_unrelated(out, "annotation.conf", _is_half_of_a_pair)
    schema = _Schema()
    names: set[str] = set()
    with replacing_folder(out) as folder:
        for document in documents:
            name = file_name(document.id, names, clerk.remark)
            annotations = "".join(_Lines(document, schema, clerk.remark).all())
            (folder / f"{name}.txt").write_bytes(document.text.encode())
            (folder / f"{name}.ann").write_bytes(annotations.encode())
        (folder / "annotation.conf").write_bytes(schema.configuration().encode())


def _is_half_of_a_pair(file: Path) -> bool:
    return file.suffix in (".txt", ".ann") and half(file, ".ann").is_file()


class _Schema:
    """The types that a collection uses, which brat wants declared."""

    def __init__(self) -> None:
        self.entities: set[str] = set()
        self.relations: set[str] = set()
        self.roles: defaultdict[str, set[str]] = defaultdict(set)

    def configuration(self) -> str:
        lines = [SIGNATURE, "[entities]", *sorted(self.entities), "[relations]"]
        lines.append("<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>")
        lines += [f"{name}\tArg1:<ENTITY>, Arg2:<ENTITY>" for name in sorted(self.relations)]
        lines.append("[events]")
        for name, roles in sorted(self.roles.items()):
            arguments = ", ".join(f"{role}*:<ENTITY>|<EVENT>" for role in sorted(roles))
            lines.append(f"{name}\t{arguments}".rstrip())
        return "\n".join([*lines, "[attributes]", ""])


class _Lines:
    """Writes one .ann file."""

    def __init__(self, document: Document, schema: _Schema, remark: Remark) -> None:
        self.document, self.schema, self.remark = document, schema, remark
        self.bound: list[str] = []
        self.targets: dict[tuple[int, int], str] = {}
        """What an argument with this span refers to."""

    def name(self, name: str) -> str:
        safe = re.sub(r"\s", "_", name)
        if safe != name:
            self.remark("repair", "blank in a type written as _", repr(name))
        return safe

    def bind(self, name: str, start: int, end: int) -> str:
        """Add a text-bound annotation. One that runs over a line end is written in fragments."""
        fragments = list(_FRAGMENT.finditer(self.document.text, start, end))
        numbers = ";".join(f"{one.start()} {one.end()}" for one in fragments) or f"{start} {end}"
        key = f"T{len(self.bound) + 1}"
        self.bound.append(f"{key}\t{name} {numbers}\t{' '.join(one[0] for one in fragments)}\n")
        return key

    def all(self) -> list[str]:
        for start, end, name, *_ in self.document.entities:
            self.schema.entities.add(name := self.name(name))
            self.targets.setdefault((start, end), self.bind(name, start, end))
        others = [*self.relations(), *self.events()]
        return self.bound + others

    def relations(self) -> Iterator[str]:
        if wordings := len(self.document.wordings):
            self.remark("loss", "wordings of descriptors not written", str(wordings))
        for number, (name, head, tail, descriptor, _) in enumerate(self.document.relations, 1):
            self.schema.relations.add(name := self.name(name))
            yield f"R{number}\t{name} Arg1:T{head + 1} Arg2:T{tail + 1}\n"
            if descriptor:
                start, end = descriptor
                yield f"#{number}\tAnnotatorNotes R{number}\tdescriptor {start} {end}\n"

    def events(self) -> Iterator[str]:
        for number, event in enumerate(self.document.events, 1):
            self.targets.setdefault(event.trigger, f"E{number}")
        triggers: dict[tuple[str, Span], str] = {}
        for number, (name, trigger, arguments, _) in enumerate(self.document.events, 1):
            roles = self.schema.roles[name := self.name(name)]
            if (name, trigger) not in triggers:
                triggers[name, trigger] = self.bind(name, *trigger)
            pairs = [f"{name}:{triggers[name, trigger]}"]
            used: list[str] = []
            for role, start, end, _ in arguments:
                if self.targets.get((start, end), f"E{number}") == f"E{number}":
                    self.schema.entities.add(ARGUMENT_ONLY)
                    self.targets[start, end] = self.bind(ARGUMENT_ONLY, start, end)
                roles.add(role := self.name(role))
                used.append(role)
                repeat = used.count(role)
                pairs.append(f"{role}{repeat if repeat > 1 else ''}:{self.targets[start, end]}")
            yield f"E{number}\t{' '.join(pairs)}\n"
