"""FewFC's financial events: a trigger is one more mention, with the role `trigger`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from patternner.document import Argument, Document, Event, Span


def read(folder: Path, part: str) -> Iterator[Document]:
    for record in map(json.loads, (folder / f"{part}_base.json").read_bytes().splitlines()):
        events = tuple(map(_event, record["events"]))
        yield Document(record["content"], id=record["id"], events=events)


def _event(record: dict[str, Any]) -> Event:
    mentions = [Argument(mention["role"], *mention["span"]) for mention in record["mentions"]]
    (trigger,) = (mention for mention in mentions if mention.role == "trigger")
    mentions.remove(trigger)
    return Event(record["type"], Span(trigger.start, trigger.end), tuple(mentions))
