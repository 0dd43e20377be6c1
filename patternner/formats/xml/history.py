"""The history of an XML file: the tags that were added to it, by which a deleted one is known.

It stands in a hidden folder beside the file, since nothing but tags may change in the file itself.
It has checksums in place of names and text, and the folder tells Git to ignore it.
"""

import hashlib
import json
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeAlias

from patternner.document import Span
from patternner.errors import InputError
from patternner.files.addresses import is_remote
from patternner.files.atomic import replacing, writing
from patternner.files.reading import reading
from patternner.formats.anchors import WIDTH, Anchor, pair_up

FOLDER = ".patternner-added"
MANY_TAGS = 10
"""A file that has lost all its added tags, and at least so many, was restored and not corrected."""


class AddedTag(NamedTuple):
    """One added tag. The last three fields are checksums: of its text, and of that on each side."""

    start: int
    length: int
    initial: str
    name: str
    before: str
    after: str

    @classmethod
    def at(cls, text: str, span: Span) -> "AddedTag":
        start, end = span
        _, before, after = Anchor.at(text, start, end)
        return cls(
            start, end - start, text[start], *map(_checksum, (text[start:end], before, after))
        )

    @property
    def anchor(self) -> Anchor:
        return Anchor(self.start, self.before, self.after)


History: TypeAlias = Mapping[str, Sequence[AddedTag]]
"""For each document of a file, by its id there or else its number."""


def history_file(path: Path) -> Path:
    path = path.resolve()
    return path.with_name(FOLDER) / f"{path.name}.json"


def read_history(path: Path) -> History:
    """The history of the XML file at a path. Most have none."""
    if not path.is_file() or not (file := history_file(path)).is_file():
        return {}
    with reading(file):
        try:
            return {
                key: [
                    AddedTag(int(start), int(length), *map(str, rest))
                    for start, length, *rest in rows
                ]
                for key, rows in json.loads(file.read_bytes()).items()
            }
        except (ValueError, TypeError, AttributeError):
            cause = "this is damaged. Restore it, or delete it and let deleted tags come back."
            raise InputError(cause, file) from None


def save_history(path: Path, history: History) -> None:
    file, history = history_file(path), {key: tags for key, tags in history.items() if tags}
    data = json.dumps(history, separators=(",", ":")).encode() + b"\n"
    with writing(file):
        if not history:
            file.unlink(missing_ok=True)
        elif not file.is_file() or file.read_bytes() != data:
            if not is_remote(file) and not file.parent.exists():
                file.parent.mkdir(exist_ok=True)
                (file.parent / ".gitignore").write_text("*\n")
            with replacing(file) as stream:
                stream.write(data)


def locate(tags: Sequence[AddedTag], text: str) -> Iterator[Span]:
    """Where the words of each tag are now: by the text on either side or, if both were edited,
    by their distance from a neighbouring tag that was found."""
    spans = [Span(tag.start, tag.start + tag.length) for tag in tags]
    if all(
        0 <= span.start < span.end <= len(text) and AddedTag.at(text, span) == tag
        for tag, span in zip(tags, spans, strict=True)
    ):
        yield from spans
        return
    by_name = defaultdict[str, list[AddedTag]](list)
    for tag in tags:
        by_name[tag.name].append(tag)
    places = defaultdict[str, list[Span]](list)
    for span in _candidates({(tag.initial, tag.length) for tag in tags}, text):
        if (name := _checksum(text[span.start : span.end])) in by_name:
            places[name].append(span)
    moves, lost = [(0, 0)], list[tuple[AddedTag, set[Span]]]()
    for name, spans in places.items():
        earlier = [tag.anchor for tag in by_name[name]]
        present = [AddedTag.at(text, span).anchor for span in spans]
        pairs = pair_up(earlier, present, by_one_side=[True] * len(earlier))
        found = [spans[number] for number in pairs.values()]
        yield from found
        moves += ((earlier[old].start, spans[new].start) for old, new in pairs.items())
        free = set(spans).difference(found)
        lost += ((tag, free) for number, tag in enumerate(by_name[name]) if number not in pairs)
    moves.sort()
    for tag, free in lost:
        following = bisect_left(moves, (tag.start, 0), 1)
        expected = [tag.start + new - old for old, new in moves[following - 1 : following + 1]]
        distances = ((abs(span.start - start), span) for span in free for start in expected)
        if (nearest := min(distances, default=None)) and nearest[0] <= WIDTH:
            free.remove(nearest[1])
            yield nearest[1]


def _candidates(shapes: Iterable[tuple[str, int]], text: str) -> Iterator[Span]:
    """Each span that has one of these initials, with its length, and starts a word."""
    for initial, length in shapes:
        at = -1
        while 0 <= (at := text.find(initial, at + 1)) <= len(text) - length:
            if not (at and initial.islower() and text[at - 1].islower()):
                yield Span(at, at + length)


def _checksum(text: str) -> str:
    return text and hashlib.blake2s(text.encode(errors="replace"), digest_size=5).hexdigest()
