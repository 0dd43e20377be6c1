"""Writing brat standoff: a folder with two files for each document, and their configuration.

A document that was read from brat keeps its lines and their ids, and gains lines for what is new.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from patternner.document import Document, Span
from patternner.formats.folders import OutputFolder, output_folder
from patternner.formats.notes import Remark
from patternner.formats.originals import matched, matched_entities
from patternner.formats.reporter import WriteReporter
from patternner.formats.standoff.brat import ARGUMENT_ONLY, Line, Standoff, event_shape, text_bound
from patternner.formats.standoff.brat_schema import Schema, stored

_CONFIGURATION = "annotation.conf"


def write_folder(documents: Iterable[Document], out: Path, reporter: WriteReporter) -> None:
    with output_folder(out, reporter) as folder:
        for document in documents:
            annotations = _Lines(document, reporter.remark).text()
            files = {".txt": document.text.encode(), ".ann": annotations.encode()}
            folder.add_document(document, files)
        folder.commit()
        _configure(folder)


def _configure(folder: OutputFolder) -> None:
    """Declare what the whole folder uses, earlier batches and people's corrections included."""
    schema = Schema()
    for path in filter(Path.is_file, folder.path.glob("*.ann")):
        schema.add(path.read_text("utf-8-sig", "replace").split("\n"))
    if labels := schema.visual_conf():
        folder.update("visual.conf", labels.encode())
    if not folder.update(_CONFIGURATION, schema.annotation_conf().encode()):
        path = folder.path / _CONFIGURATION
        text = path.read_text("utf-8-sig", "replace") if path.is_file() else ""
        declared = set(re.findall(r"^\s*!?([\w-]+)", text, re.MULTILINE))
        missing = [name for name in schema.types if name not in declared]
        folder.report_undeclared(_CONFIGURATION, missing)


class _Lines:
    """Writes one .ann file."""

    def __init__(self, document: Document, remark: Remark) -> None:
        self.document, self.remark = document, remark
        origin = document.origin
        if not isinstance(origin, Standoff) or origin.text != document.text:
            origin = Standoff(document.text)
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
        document, origin = self.document, self.origin
        entities = matched_entities(origin.entities, document.entities)
        links = [(r.type, entities[r.head], entities[r.tail]) for r in document.relations]
        relations = matched(origin.relations, links)
        events = matched(origin.events, list(map(event_shape, document.events)))
        types = {key: one.type for key, one in zip(entities, document.entities, strict=True) if key}
        kept = self.kept(types, {*relations, *events})
        keys = {line.key for line in kept}
        entity_keys = [
            key or self.bind(one.type, one.start, one.end)
            for key, one in zip(entities, document.entities, strict=True)
        ]
        for key, entity in zip(entity_keys, document.entities, strict=True):
            self.targets.setdefault(entity[:2], key)
        self.add_relations([key if key in keys else None for key in relations], entity_keys)
        self.add_events([key if key in keys else None for key in events], keys)
        lines = [*(line.text for line in kept), *self.bound, *self.links]
        return "".join(f"{line}\n" for line in lines)

    def kept(self, types: dict[str, str], links: set[str | None]) -> list[Line]:
        """The file's lines, but for what has left the document and what refers to that."""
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
        dependants = defaultdict[str, list[Line]](list)
        for line in origin.lines:
            for target in line.targets if line.key != "*" else ():
                dependants[target].append(line)
        waiting = list(gone)
        while waiting:
            for line in dependants.pop(waiting.pop(), ()):
                if line.key not in gone:
                    self.remark("loss", "line dropped with what it refers to", line.key)
                    gone.add(line.key)
                    waiting.append(line.key)
        kept = []
        for key, text, targets in origin.lines:
            if key in types:
                text = f"{key}\t{stored(types[key])} {text.partition(' ')[2]}"
            elif key == "*" and gone.intersection(targets):
                rest = [target for target in targets if target not in gone]
                text = " ".join([text.partition(" ")[0], *rest]) if rest[1:] else ""
            if text and key not in gone:
                kept.append(Line(key, text, targets))
        return kept

    def new_key(self, letter: str) -> str:
        self.last[letter] += 1
        return f"{letter}{self.last[letter]}"

    def bind(self, name: str, start: int, end: int) -> str:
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
                self.links.append(f"{key}\t{stored(relation.type)} {ends}")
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
            pairs, used = [f"{stored(name)}:{triggers[name, trigger]}"], Counter[str]()
            for role, start, end, _ in arguments:
                if self.targets.get((start, end), key) == key:
                    self.targets[start, end] = self.bind(ARGUMENT_ONLY, start, end)
                used[role] += 1
                repeat = used[role] if used[role] > 1 else ""
                pairs.append(f"{stored(role)}{repeat}:{self.targets[start, end]}")
            self.links.append(f"{key}\t{' '.join(pairs)}")
