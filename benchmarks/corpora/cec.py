"""The Chinese Emergency Corpus: XML in which an Event holds its Denoter and its arguments."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from patternner.document import Argument, Document, Event, Span

_ROLES = ("Participant", "Object", "Location", "Time", "Means")
_PARTS = ("train", "train", "train", "dev", "test")


def read(folder: Path, part: str) -> Iterator[Document]:
    """A document for each sentence. Of each topic's reports, the fifth is test, the fourth dev."""
    for topic in sorted(path for path in folder.iterdir() if path.is_dir()):
        for number, path in enumerate(sorted(topic.glob("*.xml"))):
            if _PARTS[number % len(_PARTS)] == part:
                for i, sentence in enumerate(ElementTree.parse(path).iter("Sentence"), 1):
                    yield _document(sentence, f"{topic.name}-{number + 1}-{i}")


def _document(sentence: ElementTree.Element, name: str) -> Document:
    spans: dict[ElementTree.Element, Span] = {}

    def extend(text: str, element: ElementTree.Element) -> str:
        # The blanks around tags come from pretty-printing.
        start = len(text)
        text += (element.text or "").strip()
        for child in element:
            text = extend(text, child) + (child.tail or "").strip()
        spans[element] = Span(start, len(text))
        return text

    text = extend("", sentence)
    events = []
    for event in sentence.iter("Event"):
        (trigger,) = event.findall("Denoter")
        arguments = tuple(
            Argument(child.tag.capitalize(), *spans[child])
            for child in event
            if child.tag.capitalize() in _ROLES and spans[child].start < spans[child].end
        )
        if spans[trigger].start < spans[trigger].end:  # one Denoter is empty
            events.append(Event(trigger.attrib["type"], spans[trigger], arguments))
    return Document(text, id=name, events=tuple(events))
