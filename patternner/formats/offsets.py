"""Offsets as other tools count them, checked against the text that they quote."""

import itertools
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from patternner.document import Entity, Span, nesting_levels
from patternner.formats.notes import describe_entity
from patternner.formats.source import Source
from patternner.formats.unicode import Utf16, normalise
from patternner.formats.word_edges import is_inside_word

_SEARCH_RADIUS = 100


class GivenSpan(NamedTuple):
    """A span as a file gives it, with the text that it quotes and its line in the file."""

    start: int
    end: int
    quote: str | None = None
    line: int | None = None


class Offsets:
    """Turns the spans that a file gives for one text into spans of code points.

    Tools count in UTF-16 units, in bytes, and in other ways. The counting under which most quotes
    match is taken, and a span that still misses its quote is moved to it if that is nearby.
    """

    def __init__(
        self, text: str, spans: Sequence[GivenSpan], source: Source, *, utf16: bool = False
    ) -> None:
        """`utf16` is what offsets count unless their quotes show otherwise."""
        self._text, self._source = text, source
        self._convert: Callable[[int], int] = Utf16(text).from_units if utf16 else int
        quoted = [span for span in spans if span.quote is not None]
        fewest = self._misses(quoted, self._convert)
        if not fewest:
            return
        chosen = None
        for name, convert in _countings(text):
            if (misses := self._misses(quoted, convert)) < fewest:
                fewest, chosen, self._convert = misses, name, convert
            if not fewest:
                break
        if chosen:
            source.note("repair", "offsets converted", f"they count {chosen}", quoted[0].line)

    def locate(self, given: GivenSpan) -> Span:
        span = Span(self._convert(given.start), self._convert(given.end))
        if given.quote is not None and not self._matches(span, given.quote):
            return self._find_nearby(span, given.quote, given.line)
        if not 0 <= span.start <= span.end <= len(self._text):
            raise self._source.error(
                f"{given.start}-{given.end} is not a span of a text of {len(self._text)} "
                "characters. Correct the offsets.",
                given.line,
            )
        return span

    def _misses(self, spans: list[GivenSpan], convert: Callable[[int], int]) -> int:
        """How many of the spans would not hold their quotes."""
        return sum(
            not self._matches(Span(convert(start), convert(end)), quote or "")
            for start, end, quote, _ in spans
        )

    def _matches(self, span: Span, quote: str) -> bool:
        found = self._text[span.start : span.end]
        return span.end <= len(self._text) and (
            found == quote or _comparable(found) == _comparable(quote)
        )

    def _find_nearby(self, span: Span, quote: str, line: int | None) -> Span:
        window = max(span.start - _SEARCH_RADIUS, 0), span.end + _SEARCH_RADIUS
        start = self._text.find(quote, *window)
        if start < 0 or start != self._text.rfind(quote, *window):
            found = self._text[span.start : span.end]
            raise self._source.error(
                f"the text at {span.start}-{span.end} is {found[:60]!r}, not {quote[:60]!r}. "
                "Correct the offsets, or restore the text that was annotated.",
                line,
            )
        moved = Span(start, start + len(quote))
        detail = f"from {span.start}-{span.end} to {moved.start}-{moved.end}"
        self._source.note("repair", "span moved to its quoted text", detail, line)
        return moved


def trim(text: str, span: Span, source: Source, line: int | None) -> Span | None:
    """The span without blanks at its edges; None if it holds nothing else."""
    found = text[span.start : span.end]
    kept = found.strip()
    if not kept:
        source.note("loss", "empty span dropped", f"{span.start}-{span.end}", line)
        return None
    if len(kept) == len(found):
        if is_inside_word(text, span.start) or is_inside_word(text, span.end):
            source.note(
                "doubt", "span begins or ends inside a word", f"{span.start}-{span.end}", line
            )
        return span
    source.note("repair", "blank trimmed from a span", f"{span.start}-{span.end}", line)
    start = span.end - len(found.lstrip())
    return trim(text, Span(start, start + len(kept)), source, line)


def join_fragments(
    text: str, fragments: Sequence[Span], source: Source, line: int | None
) -> Span | None:
    """Fragments as one span, if only white space parts them."""
    ordered = sorted(fragments)
    if any(text[left.end : right.start].strip() for left, right in itertools.pairwise(ordered)):
        source.note("loss", "discontinuous span dropped", f"at {ordered[0].start}", line)
        return None
    return Span(ordered[0].start, max(end for _, end in ordered))


def check_entities(
    entities: Sequence[Entity], source: Source, lines: Iterable[int | None] = ()
) -> None:
    """Report likely slips among entities that stand apart from their text, each on its line."""
    nested = {id(entity) for level in nesting_levels(entities) for entity in level}
    for entity, line in zip(entities, lines or itertools.repeat(None), strict=False):
        source.check_type(entity.type, line)
        if id(entity) not in nested:
            detail = f"{describe_entity(entity)} is kept but cannot be learned"
            source.note("doubt", "entity crosses or repeats another", detail, line)


def _comparable(text: str) -> str:
    """What is left to compare once spacing, invisible marks, case and composition are set aside."""
    return "".join(
        character
        for character in normalise("NFKD", text).casefold().replace("’", "'")
        if not character.isspace() and unicodedata.category(character) != "Cf"
    )


def _countings(text: str) -> Iterator[tuple[str, Callable[[int], int]]]:
    """Each other way to count along the text, with the map from its offsets to ours."""
    import numpy as np  # most files count as we do, and never get here

    codes = np.fromiter(map(ord, text), np.int64, len(text))
    marks = np.fromiter(map(unicodedata.combining, text), bool, len(text))
    is_newline = codes == ord("\n")
    after_return = np.roll(codes, 1) == ord("\r")
    # Each entry says how much more than 1 a character counts for.
    units = {
        "UTF-16 units": (codes > 0xFFFF) * 1,
        "composed characters": marks * -1,
        "UTF-8 bytes": np.digitize(codes, [0x80, 0x800, 0x10000]),
    }
    line_ends = {
        "CRLF as one character": (is_newline & after_return) * -1,
        "a line end as two characters": (is_newline & ~after_return) * 1,
    }
    usual = {"": np.zeros_like(codes)}
    for (mark, first), (unit, unit_extra), (line_end, line_extra) in itertools.product(
        [("", 0), ("a byte-order mark", 1)],
        (usual | {name: extra for name, extra in units.items() if extra.any()}).items(),
        (usual | {name: extra for name, extra in line_ends.items() if extra.any()}).items(),
    ):
        if name := " and ".join(filter(None, (unit, line_end, mark))):
            counted = np.cumsum(np.append(first, 1 + unit_extra + line_extra))
            yield name, partial(_convert, counted.data)


def _convert(counted: Sequence[int], offset: int) -> int:
    """Our offset for another tool's. `counted[i]` is that tool's offset for our offset `i`."""
    return len(counted) if offset > counted[-1] else max(bisect_right(counted, offset) - 1, 0)
