"""The running text of an element, as a reader meets it, and where each piece of it stands."""

import re
from bisect import bisect_left, bisect_right
from collections import deque
from itertools import accumulate

from patternner.document import Span
from patternner.formats.xml.dialect import Dialect
from patternner.formats.xml.tree import Element, Run

_WORDS = re.compile(r"[^ \t\r\n]++(?: [^ \t\r\n]++)*+")
_HYPHENS = ("-", "\u00ad", "\u00ac", "\u2010", "\u2e17")
_PARAGRAPH = "\n\n"


class Flow:
    """Nothing here depends on the tags of entities, so adding some leaves the text as it was."""

    def __init__(self, root: Element, dialect: Dialect) -> None:
        self._dialect = dialect
        self._gaps: list[str] = []
        self._pieces: list[str] = []
        self._places: list[int] = []
        self._holders: list[Element] = []
        self._gap, self._joins = "", False
        self._asides: deque[Element] = deque()
        self.ranges: dict[Element, range] = {}
        """For each element that was read, the numbers of its pieces."""
        self.passed_over: list[Element] = []
        self._read(root, False)
        while self._asides:
            self._divide(_PARAGRAPH)
            self._read(self._asides.popleft(), False)
        joined = [gap + piece for gap, piece in zip(self._gaps, self._pieces, strict=True)]
        self.text = "".join(joined)
        self._ends = list(accumulate(map(len, joined)))
        self._starts = [end - len(one) for end, one in zip(self._ends, self._pieces, strict=True)]

    def extent(self, element: Element) -> Span | None:
        pieces = self.ranges[element]
        return Span(self._starts[pieces[0]], self._ends[pieces[-1]]) if pieces else None

    def before(self, offset: int) -> tuple[Element, int]:
        """What holds the character at an offset, and the place in the file just before it."""
        return self._place(bisect_right(self._starts, offset) - 1, offset)

    def after(self, offset: int) -> tuple[Element, int]:
        """What holds the character that ends at an offset, and the place just after it."""
        return self._place(bisect_left(self._ends, offset), offset)

    def _place(self, piece: int, offset: int) -> tuple[Element, int]:
        return self._holders[piece], self._places[piece] + offset - self._starts[piece]

    def _read(self, element: Element, verbatim: bool) -> None:
        dialect, name = self._dialect, self._dialect.name_of(element)
        edge = _PARAGRAPH if name in dialect.blocks else " " if name in dialect.spaces else ""
        if element.attributes.get("break") == "no" and not element.children:
            edge, self._joins = "", True
        if space := element.attributes.get("xml:space"):
            verbatim = space == "preserve"
        elif name in dialect.verbatim:
            verbatim = all(child.name not in dialect.blocks for child in element.elements())
        self._divide(edge)
        self.ranges[element] = range(len(self._pieces))  # set now to keep the order of reading
        for child in self._chosen(element, name):
            if isinstance(child, Run):
                self._read_run(child, element, verbatim)
            elif dialect.name_of(child) in dialect.skipped:
                self.passed_over.append(child)
            elif dialect.name_of(child) in dialect.asides:
                self._asides.append(child)
            else:
                self._read(child, verbatim)
        self.ranges[element] = range(self.ranges[element].stop, len(self._pieces))
        self._divide(edge)

    def _chosen(self, element: Element, name: str) -> list[Element | Run]:
        """The children that are read."""
        if name in self._dialect.choices:
            readings = element.elements()
            best = [one for one in readings if one.name in self._dialect.choices[name]]
            taken = (best or readings)[:1]
            self.passed_over += [one for one in readings if one not in taken]
            return [*taken]
        if name in self._dialect.barred:
            for number, child in enumerate(element.children):
                if isinstance(child, Run) and "|" in child.text:
                    rest = element.children[number:]
                    self.passed_over += [one for one in rest if isinstance(one, Element)]
                    last = Run(child.start, child.text.partition("|")[0])
                    return [*element.children[:number], last]
        return element.children

    def _read_run(self, run: Run, holder: Element, verbatim: bool) -> None:
        if verbatim and not self._joins:
            self._add(run.text, run.start, holder)
            return
        at = 0
        for words in _WORDS.finditer(run.text):
            if words.start() > at:
                self._divide(" ")
            self._add(words[0], run.start + words.start(), holder)
            at = words.end()
        if at < len(run.text):
            self._divide(" ")

    def _divide(self, gap: str) -> None:
        if len(gap) > len(self._gap):
            self._gap = gap

    def _add(self, text: str, place: int, holder: Element) -> None:
        if not text:
            return
        if self._joins and self._gap != _PARAGRAPH:
            self._gap = ""
            # Before a capital, as in Saint-Denis, the hyphen belongs to the word.
            if self._pieces and self._pieces[-1].endswith(_HYPHENS) and text[0].islower():
                self._pieces[-1] = self._pieces[-1][:-1]
        self._gaps.append(self._gap if self._pieces else "")
        self._pieces.append(text)
        self._places.append(place)
        self._holders.append(holder)
        self._gap, self._joins = "", False
