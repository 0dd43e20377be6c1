"""Writing brat standoff: a folder with two files for each document, and their configuration.

A document that was read from brat keeps its lines and their ids, and gains lines for what is new.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from operator import methodcaller
from pathlib import Path

from patternner.document import Document, Span
from patternner.formats.folders import OutputFolder, output_folder
from patternner.formats.notes import Remark
from patternner.formats.originals import match_entities, match_originals
from patternner.formats.reporter import WriteReporter
from patternner.formats.standoff.brat import (
    ARGUMENT_ONLY,
    AnnFile,
    AnnLine,
    event_shape,
    text_bound,
)
from patternner.formats.standoff.brat_schema import BratSchema, escape_name

_CONFIGURATION = "annotation.conf"


def write_folder(documents: Iterable[Document], out: Path, reporter: WriteReporter) -> None:
    with output_folder(out, reporter) as folder:
        for document in documents:
            annotations = _AnnWriter(document, reporter.remark).text()
            files = {".txt": document.text.encode(), ".ann": annotations.encode()}
            folder.add_document(document, files)
        folder.commit()
        _configure(folder)


def _configure(folder: OutputFolder) -> None:
    """Declare what the whole folder uses, earlier batches and people's corrections included."""
    schema = BratSchema()
    for path in filter(methodcaller("is_file"), folder.path.glob("*.ann")):
        schema.add(path.read_text("utf-8-sig", "replace").split("\n"))
    if labels := schema.visual_conf():
        folder.update("visual.conf", labels.encode())
    if not folder.update(_CONFIGURATION, schema.annotation_conf().encode()):
        path = folder.path / _CONFIGURATION
        text = path.read_text("utf-8-sig", "replace") if path.is_file() else ""
        declared = set(re.findall(r"^\s*!?([\w-]+)", text, re.MULTILINE))
        missing = [name for name in schema.types if name not in declared]
        folder.report_undeclared(_CONFIGURATION, missing)


class _AnnWriter:
    """Writes one .ann file."""

    def __init__(self, document: Document, remark: Remark) -> None:
        self.document, self.remark = document, remark
        origin = document.origin
        if not isinstance(origin, AnnFile) or origin.text != document.text:
            origin = AnnFile(document.text)
        self.origin = origin
        self.last = Counter[str]()
        """The highest number after each letter. That of a dropped line is not used again."""
        for key, *_ in self.origin.lines:
            if number := re.fullmatch(r"(\D)([0-9]{1,18})", key):
                self.last[number[1]] = max(self.last[number[1]], int(number[2]))
        self.bound: list[str] = []
        self.links: list[str] = []
        self.targets: dict[tuple[int, int], str] = {}
        """What an argument with this span refers to."""

    def text(self) -> str:
        """The file's kept lines, and then new lines for the spans, relations and events it
        lacked."""
        document, origin = self.document, self.origin
        entities = match_entities(origin.entities, document.entities)
        links = [(r.type, entities[r.head], entities[r.tail]) for r in document.relations]
        relations = match_originals(origin.relations, links)
        events = match_originals(origin.events, list(map(event_shape, document.events)))
        keyed = list(zip(entities, document.entities, strict=True))
        types = {key: entity.type for key, entity in keyed if key}
        kept = self.kept(types, {*relations, *events})
        keys = {line.key for line in kept}
        entity_keys = [
            key or self.bind(entity.type, entity.start, entity.end) for key, entity in keyed
        ]
        for key, entity in zip(entity_keys, document.entities, strict=True):
            self.targets.setdefault(entity[:2], key)
        self.add_relations([key if key in keys else None for key in relations], entity_keys)
        self.add_events([key if key in keys else None for key in events], keys)
        lines = [*(line.text for line in kept), *self.bound, *self.links]
        return "".join(f"{line}\n" for line in lines)

    def kept(self, types: dict[str, str], links: set[str | None]) -> list[AnnLine]:
        """The file's lines, without what has left the document and whatever refers to that. `types`
        are those of the entities that stay, and `links` the keys of the relations and events that
        do."""
        origin = self.origin
        gone = {*origin.relations, *origin.events} - links
        events = [line for line in origin.lines if line.key[0] == "E"]
        triggers = {line.targets[0] for line in events if line.key not in gone}
        arguments = {key for line in events if line.key not in gone for key in line.targets[1:]}
        # An entity that was dropped lives on as the argument of an event.
        types = dict.fromkeys(arguments & origin.entities.keys(), ARGUMENT_ONLY) | types
        gone |= origin.entities.keys() - types.keys()
        gone |= {line.targets[0] for line in events} - triggers - types.keys()
        gone |= {line.key for line in origin.lines if not line.text}
        self.drop_dependants(gone)
        kept = []
        for key, text, targets in origin.lines:
            if key in types:
                text = f"{key}\t{escape_name(types[key])} {text.partition(' ')[2]}"
            elif key == "*" and gone.intersection(targets):
                rest = [target for target in targets if target not in gone]
                text = " ".join([text.partition(" ")[0], *rest]) if rest[1:] else ""
            if text and key not in gone:
                kept.append(AnnLine(key, text, targets))
        return kept

    def drop_dependants(self, gone: set[str]) -> None:
        """Add the keys of all lines that refer to one that is gone, directly or not."""
        dependants = defaultdict[str, list[str]](list)
        for key, _, targets in self.origin.lines:
            for target in targets if key != "*" else ():  # an equivalence only loses a member
                dependants[target].append(key)
        waiting = list(gone)
        while waiting:
            for key in dependants.pop(waiting.pop(), ()):
                if key not in gone:
                    self.remark("loss", "line dropped with what it refers to", key)
                    gone.add(key)
                    waiting.append(key)

    def new_key(self, letter: str) -> str:
        self.last[letter] += 1
        return f"{letter}{self.last[letter]}"

    def bind(self, name: str, start: int, end: int) -> str:
        """Add a text-bound annotation, and return its key."""
        key = self.new_key("T")
        self.bound.append(text_bound(key, name, [Span(start, end)], self.document.text))
        return key

    def add_relations(self, keys: list[str | None], entities: list[str]) -> None:
        if wordings := len(self.document.wordings):
            self.remark("loss", "wordings of descriptors not written", str(wordings))
        for key, relation in zip(keys, self.document.relations, strict=True):
            if key is None:
                key = self.new_key("R")
                ends = f"Arg1:{entities[relation.head]} Arg2:{entities[relation.tail]}"
                self.links.append(f"{key}\t{escape_name(relation.type)} {ends}")
            if span := relation.descriptor:
                note = f"AnnotatorNotes {key}\tdescriptor {span.start} {span.end}"
                self.links.append(f"{self.new_key('#')}\t{note}")

    def add_events(self, old_keys: list[str | None], kept: set[str]) -> None:
        events = self.document.events
        keys = [key or self.new_key("E") for key in old_keys]
        for key, event in zip(keys, events, strict=True):
            self.targets.setdefault(event.trigger, key)
        triggers = {shape: key for key, shape in self.origin.triggers.items() if key in kept}
        for key, (name, trigger, arguments, _) in zip(keys, events, strict=True):
            if key in kept:
                continue
            if (name, trigger) not in triggers:
                triggers[name, trigger] = self.bind(name, *trigger)
            pairs, used = [f"{escape_name(name)}:{triggers[name, trigger]}"], Counter[str]()
            for role, start, end, _ in arguments:
                if self.targets.get((start, end), key) == key:
                    self.targets[start, end] = self.bind(ARGUMENT_ONLY, start, end)
                used[role] += 1
                repeat = used[role] if used[role] > 1 else ""
                pairs.append(f"{escape_name(role)}{repeat}:{self.targets[start, end]}")
            self.links.append(f"{key}\t{' '.join(pairs)}")
