"""PHEE's drug events, with their main arguments. A fragment of a span counts alone."""

import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from benchmarks.corpora.spans import trimmed
from patternner.document import Argument, Document, Event, Span

_ROLES = ("Subject", "Treatment", "Effect")


def read(folder: Path, part: str) -> Iterator[Document]:
    for record in map(json.loads, (folder / f"{part}.json").read_bytes().splitlines()):
        text = record["context"]
        events = []
        for event in chain.from_iterable(each["events"] for each in record["annotations"]):
            arguments = tuple(
                Argument(role, *span)
                for role in _ROLES
                if role in event
                for span in _fragments(event[role], text)
            )
            triggers = _fragments(event["Trigger"], text)
            events += [Event(event["event_type"], trigger, arguments) for trigger in triggers]
        yield Document(text, id=record["id"], events=tuple(events))


def _fragments(mentions: dict[str, Any], text: str) -> Iterator[Span]:
    for start, words in zip(chain(*mentions["start"]), chain(*mentions["text"]), strict=True):
        yield Span(*trimmed(text, start, start + len(words), "")[:2])
