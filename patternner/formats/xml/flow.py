"""The running text of an element, as a reader meets it, and where each piece of it stands."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, deque
from itertools import accumulate

from patternner.document import Span
from patternner.formats.xml.dialect import Dialect
from patternner.formats.xml.tree import SEALED, Element, TextRun

_WORDS = re.compile(r"[^ \t\r\n]++(?: [^ \t\r\n]++)*+")
_HYPHENS = ("-", "\u00ad", "\u00ac", "\u2010", "\u2e17")
_IN_COMPOUND = re.compile(r"\w+-\w")
_LINE, _PARAGRAPH = "\n", "\n\n"
_GAPS = ("", " ", _LINE, _PARAGRAPH)


class Flow:
    """The text of one document, made of pieces that each know their element and place in the file.

    Nothing here depends on the tags of entities, so adding some leaves the text as it was.
    """

    def __init__(self, root: Element, dialect: Dialect) -> None:
        self._dialect = dialect
        self._gaps: list[str] = []
        self._pieces: list[str] = []
        self._places: list[int] = []
        self._holders: list[Element] = []
        self._gap, self._joins = "", False
        self._after_field = -1
        """How many pieces there were when the last field ended."""
        self._asides: deque[Element] = deque()
        self.ranges: dict[Element, range] = {}
        """For each element that was read, the numbers of its pieces."""
        self.passed_over: list[Element] = []
        self.records: set[Element] = set()
        """Those that were read and hold only elements."""
        self._read(root, False)
        while self._asides:
            self._divide(_PARAGRAPH)
            self._read(self._asides.popleft(), False)
        joined = [gap + piece for gap, piece in zip(self._gaps, self._pieces, strict=True)]
        self.text = "".join(joined)
        self._ends = list(accumulate(map(len, joined)))
        self._starts = [
            end - len(piece) for end, piece in zip(self._ends, self._pieces, strict=True)
        ]

    def extent(self, element: Element) -> Span | None:
        """The span of the text that an element holds, if it holds any."""
        pieces = self.ranges[element]
        return Span(self._starts[pieces[0]], self._ends[pieces[-1]]) if pieces else None

    def language(self) -> str:
        """The `xml:lang` that holds for most of the text, or the empty string."""
        sizes, languages = Counter[Element](), Counter[str]()
        for holder, piece in zip(self._holders, self._pieces, strict=True):
            sizes[holder] += len(piece)
        for holder, size in sizes.items():
            languages[holder.inherited("xml:lang")] += size
        return max(languages, key=languages.__getitem__, default="")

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
        if not edge and element.children and element.parent in self.records:
            edge = _PARAGRAPH if name != SEALED else ""
        elif name in dialect.fields and self._after_field == len(self._pieces):
            self._divide(" ")
        breaks = element.attributes.get("break")
        if breaks == "no" and not element.children:
            edge, self._joins = "", True
        elif name in dialect.line_ends and breaks != "yes":
            self._end_line()
        if dialect.is_record(element):
            self.records.add(element)
        if space := element.attributes.get("xml:space"):
            verbatim = space == "preserve"
        elif name in dialect.verbatim:
            verbatim = all(child.name not in dialect.blocks for child in element.elements())
        self._divide(edge)
        self.ranges[element] = range(len(self._pieces))  # set now to keep the order of reading
        for child in self._chosen(element, name):
            if isinstance(child, TextRun):
                self._read_run(child, element, verbatim)
            elif dialect.name_of(child) in dialect.skipped:
                self.passed_over.append(child)
            elif dialect.left_out and dialect.is_left_out(child):
                self.passed_over.append(child)
                if child.children and dialect.name_of(child) not in dialect.asides:
                    self._divide(_PARAGRAPH)  # so that no name runs across it
            elif dialect.name_of(child) in dialect.asides:
                self._asides.append(child)
            else:
                self._read(child, verbatim)
        self.ranges[element] = range(self.ranges[element].stop, len(self._pieces))
        self._divide(edge)
        if name in dialect.fields:
            self._after_field = len(self._pieces)

    def _chosen(self, element: Element, name: str) -> list[Element | TextRun]:
        """The children that are read."""
        if name in self._dialect.choices:
            readings = element.elements()
            best = [reading for reading in readings if reading.name in self._dialect.choices[name]]
            taken = (best or readings)[:1]
            self.passed_over += [reading for reading in readings if reading not in taken]
            return [*taken]
        if name in self._dialect.barred:
            for number, child in enumerate(element.children):
                if isinstance(child, TextRun) and "|" in child.text:
                    rest = element.children[number:]
                    self.passed_over += [node for node in rest if isinstance(node, Element)]
                    last = TextRun(child.start, child.text.partition("|")[0])
                    return [*element.children[:number], last]
        return element.children

    def _read_run(self, run: TextRun, holder: Element, verbatim: bool) -> None:
        if verbatim and not self._joins:
            self._add(run.text, run.start, holder)
            return
        at = 0
        for words in _WORDS.finditer(run.text):
            self._read_blank(run.text[at : words.start()])
            self._add(words[0], run.start + words.start(), holder)
            at = words.end()
        self._read_blank(run.text[at:])

    def _read_blank(self, blank: str) -> None:
        if blank:
            self._divide(" ")
            if "\n" in blank:
                self._end_line()

    def _end_line(self) -> None:
        """Keep a line's end that follows a hyphen. The tokeniser joins the halves of the word, and
        has a dictionary to tell whether the hyphen is a part of it."""
        if self._pieces and self._pieces[-1].endswith(_HYPHENS):
            before = self._pieces[-2][-1:] + self._gaps[-1] if len(self._pieces) > 1 else ""
            if (before + self._pieces[-1][-2:])[-2:-1].strip():
                self._divide(_LINE)

    def _divide(self, gap: str) -> None:
        """Ask for a gap before the next piece. Of several, the strongest holds."""
        self._gap = max(self._gap, gap, key=_GAPS.index)

    def _add(self, text: str, place: int, holder: Element) -> None:
        if not text:
            return
        if self._joins and self._gap != _PARAGRAPH:
            self._gap = ""
            if self._pieces and self._pieces[-1].endswith(_HYPHENS):
                self._join_after_hyphen(text)
        self._gaps.append(self._gap if self._pieces else "")
        self._pieces.append(text)
        self._places.append(place)
        self._holders.append(holder)
        self._gap, self._joins = "", False

    def _join_after_hyphen(self, text: str) -> None:
        """Before a capital, as in Saint-Denis, the hyphen belongs to the word. Where that cannot
        be seen, as in Aix-en-Provence or PA-RIS, it is left to the tokeniser."""
        is_hyphen = self._pieces[-1][-1] == "-"
        if text[0].islower() and not (is_hyphen and _IN_COMPOUND.match(text)):
            self._pieces[-1] = self._pieces[-1][:-1]
        elif not is_hyphen or text[0].islower() or (text[:2].isalpha() and text[:2].isupper()):
            self._gap = _LINE
