"""Tell the line ends that end a sentence, as in a list, from those where prose was wrapped.

A line is judged by itself and by the lines near it in its block, which a blank line ends. So the
result does not depend on what else is in the batch, or on where an excerpt starts.
"""

import cython

from patternner.kernels.common.buffers import IntList
from patternner.kernels.common.types import Flag, Index, Int
from patternner.kernels.engine.outline import (
    ABBREVIATION,
    BULLET,
    CAPITALISED,
    CLOSER,
    COLON,
    CONTINUER,
    COUNTER,
    HAS_LOWER,
    IS_WORD,
    LOWER_WORD,
    STAMP,
    STARTER,
    STOP,
    WIDE_STOP,
)
from patternner.kernels.engine.page import Page

NEAR_LINES, WIDEST_LINE = 3, 160
"""A line's end sees this many more lines on each side. No text is wrapped at over that width."""
REACH = (NEAR_LINES + 2) * (WIDEST_LINE + 1)
"""In tokens: how far off the text can bear on a line's end."""

# A line is full if the next word would take it to this share of the widest line near it. That is
# under 1 because letters differ in width in print, and people wrap by eye.
_FULL = 0.7
_NARROW, _WIDE = 30, 50  # in characters
_FEW_WORDS, _MANY_WORDS = 3, 5
_COLUMN_GAP, _TAB_GAP = 3, 8  # in spaces
_TAB, _WIDE_COMMA, _BRACKET = map(ord, "\t，(")
_PERIOD, _CLOSING, _SQUARE_CLOSING = map(ord, ".)]")

_FIRST, _PAST, _WIDTH, _LAST_WIDTH, _GAP, _OPENING = range(6)
"""A line's row: its tokens; its width, and that of its part after the last broken word; its widest
gap; how it opens."""
_WORDS, _LOWER, _HAS_LOWER, _PROSE, _CELLS = range(6, 11)
"""And its counts: of words, of those in lower case, of those not in capitals, and of the signs of
prose, which are stops and broken words."""
_PLAIN, _IN_LOWER_CASE, _BULLET, _NUMBER, _LABEL, _STAMP = range(6)
"""The openings. From _BULLET on, they mark an item if a line nearby has the same."""


@cython.final
@cython.cclass
class LineEnds:
    page: Page
    lines: IntList

    def __init__(self, page: Page) -> None:
        self.page, self.lines = page, IntList()

    @cython.cfunc
    def mark(self, breaks: IntList, begins: IntList) -> None:
        """Set `begins` for each token that follows the end of a heading, an item, a cell or the
        like. `breaks` counts the line ends before each token, and is over 1 for the first."""
        lines, count = self.lines, 0
        for token in range(breaks.size):
            count += breaks.values[token] > 0
        lines.resize(count * _CELLS)
        row = -_CELLS
        for token in range(breaks.size):
            if breaks.values[token]:
                row += _CELLS
                lines.values[row + _FIRST] = token
            lines.values[row + _PAST] = token + 1
        self._measure()
        for line in range(count):
            top = bottom = line
            while top > line - NEAR_LINES and breaks.values[self._cell(top, _FIRST)] == 1:
                top -= 1
                if self._cell(top, _WIDTH) > WIDEST_LINE:
                    break
            lowest = min(line + NEAR_LINES + 1, count - 1)
            while bottom < lowest and breaks.values[self._cell(bottom, _PAST)] == 1:
                bottom += 1
                if self._cell(bottom, _WIDTH) > WIDEST_LINE:
                    break
            is_row = self._is_row(line, top, bottom)
            if self._cell(line, _GAP) > 1 and (is_row or self._cell(line, _WIDTH) > WIDEST_LINE):
                for token in range(self._cell(line, _FIRST) + 1, self._cell(line, _PAST)):
                    # A number keeps its unit and its month, however they are aligned.
                    if self.page.has(token, CAPITALISED) and not self.page.has(token - 1, COUNTER):
                        begins.values[token] |= self._gap(token) >= (2 if is_row else _TAB_GAP)
            if bottom > line and (is_row or not self._is_wrapped(line, top, bottom)):
                begins.values[self._cell(line, _PAST)] = True

    @cython.cfunc
    def _cell(self, line: Index, column: Index) -> Int:
        return self.lines.values[line * _CELLS + column]

    @cython.cfunc
    def _measure(self) -> None:
        page, joint = self.page, 0
        for line in range(self.lines.size // _CELLS):
            first, past = self._cell(line, _FIRST), self._cell(line, _PAST)
            left, right, opening = (
                page.starts[first],
                page.ends[past - 1],
                self._opening(first, past),
            )
            width = gap = words = lower = has_lower = prose = 0
            while joint < len(page.joints) and page.joints[joint] < right:
                width, left = max(width, page.joints[joint] - left), max(left, page.joints[joint])
                prose += 1
                joint += 1
            for token in range(first + 2 if opening == _NUMBER else first, past):
                words += page.has(token, IS_WORD)
                lower += page.has(token, LOWER_WORD)
                has_lower += page.has(token, HAS_LOWER)
                prose += self._punctuates_prose(token, past)
                if token > first + page.has(first, COUNTER):
                    gap = max(gap, self._gap(token))
            width = min(max(width, right - left), WIDEST_LINE + 1)
            if width > WIDEST_LINE:  # an excerpt may have only a part of it to count
                words = lower = prose = _MANY_WORDS
            cells, row = self.lines, line * _CELLS
            cells.values[row + _LAST_WIDTH] = min(right - left, WIDEST_LINE + 1)
            cells.values[row + _WIDTH], cells.values[row + _GAP] = width, gap
            cells.values[row + _OPENING], cells.values[row + _WORDS] = opening, words
            cells.values[row + _LOWER], cells.values[row + _HAS_LOWER] = lower, has_lower
            cells.values[row + _PROSE] = prose

    @cython.cfunc
    def _opening(self, first: Index, past: Index) -> Index:
        if self.page.has(first, BULLET):
            return _BULLET
        for token in range(first, min(first + 4, past)):
            if self.page.has(token, STAMP):
                return _STAMP
            if token == first or not self.page.is_spaced(token + 1, past):
                continue
            sign, is_second = self.page.sign(token), token == first + 1
            if self.page.has(token, COLON) and (is_second or self.page.has(first, CAPITALISED)):
                return _LABEL
            is_early = is_second or (token == first + 2 and not self.page.has(first, IS_WORD))
            if (
                is_early
                and sign in (_PERIOD, _CLOSING, _SQUARE_CLOSING)
                and self.page.has(token - 1, COUNTER)
            ):
                return _NUMBER
        # Not an address such as ada.example.org
        is_word = self.page.is_spaced(first + 1, past) or self.page.is_spaced(first + 2, past)
        is_word = is_word or self.page.role(first + 1) != STOP
        return _IN_LOWER_CASE if self.page.has(first, LOWER_WORD) and is_word else _PLAIN

    @cython.cfunc
    def _is_row(self, line: Index, top: Index, bottom: Index) -> Flag:
        """Whether a line is set in columns. Justified prose has wide gaps too."""
        if self._cell(line, _GAP) < 2 or self._cell(line, _WIDTH) > WIDEST_LINE:
            return False
        rows = widest = in_lower_case = 0
        for near in range(top, bottom + 1):
            if self._cell(near, _WIDTH) <= WIDEST_LINE:
                rows += self._cell(near, _GAP) > 1
                widest = max(widest, self._cell(near, _GAP))
                in_lower_case += self._cell(near, _OPENING) == _IN_LOWER_CASE
        if self._cell(line, _GAP) >= _TAB_GAP:
            return rows > 1 or not self._cell(line, _PROSE)
        return rows > 1 and widest >= _COLUMN_GAP and not in_lower_case

    @cython.cfunc
    def _is_wrapped(self, line: Index, top: Index, bottom: Index) -> Flag:
        """Whether a line goes on in the next. Lines `top` to `bottom` are near it."""
        below = line + 1
        last, following, opening = (
            self._cell(line, _PAST) - 1,
            self._cell(line, _PAST),
            self._cell(below, _OPENING),
        )
        widest = alike = in_lower_case = words = prose_above = prose = 0
        for near in range(top, bottom + 1):
            widest, words = max(widest, self._cell(near, _WIDTH)), words + self._cell(near, _WORDS)
            prose_above += self._cell(near, _PROSE) * (near < line)
            prose += self._cell(near, _PROSE) * (near >= line)
            if near > line or self._cell(near, _WIDTH) <= WIDEST_LINE:
                alike += self._cell(near, _OPENING) == opening
                in_lower_case += self._cell(near, _OPENING) == _IN_LOWER_CASE
        if self.page.role(following) == CLOSER:
            return True
        if (opening >= _BULLET and alike > 1) or self._is_rule(line) or self._is_rule(below):
            return False
        needed, can_be_wrapped = self._needed(line), self._cell(line, _LAST_WIDTH) <= WIDEST_LINE
        is_full = can_be_wrapped and needed >= _FULL * widest
        overflows = can_be_wrapped and needed > widest
        # The items of a list have two words or so, and narrow prose has more.
        is_dense = widest >= _NARROW or 2 * words > 5 * (bottom - top + 1)

        if is_full and self._is_in_brackets(line):
            return True
        if opening == _IN_LOWER_CASE:  # it goes on, unless this is a list in lower case
            if prose and max(self._cell(line, _WORDS), self._cell(below, _WORDS)) > _FEW_WORDS:
                return True
            return bottom - top < 2 or (is_full and (is_dense or prose + prose_above > 0))
        has_prose_near = (in_lower_case > 0 and is_dense) or self._is_even(top, bottom, widest)
        is_prose = prose > 0 or has_prose_near or self._cell(line, _LOWER) >= _MANY_WORDS
        if self.page.has(last, COLON):
            return overflows and (has_prose_near or (is_prose and needed > _WIDE))
        if self._is_unfinished(line) and (is_prose or self._cell(line, _LOWER) >= _FEW_WORDS):
            return True
        if not (is_prose and can_be_wrapped):
            return False

        is_running = self._cell(line, _PROSE) > 0 or self._cell(line, _OPENING) == _IN_LOWER_CASE
        starts_as_prose = (
            self.page.role(self._cell(line, _FIRST)) == STARTER and self._cell(line, _LOWER) > 0
        )
        two_above = last > self._cell(line, _FIRST) and self.page.has(last - 1, CAPITALISED)
        two_below = following + 1 < self._cell(below, _PAST) and self.page.has(
            following + 1, CAPITALISED
        )
        two_names = two_above and two_below and self._cell(below, _LOWER) > 0
        if not is_running and self.page.has(last, IS_WORD) and self._opens(line, top):
            # It may be a heading or an item.
            if self.page.role(following) == STARTER:
                return overflows and self._cell(line, _LOWER) >= _MANY_WORDS
            is_title = self.page.has(last, CAPITALISED) and not self._cell(line, _LOWER)
            if is_title and not self._cell(below, _LOWER):  # a list, or prose in capitals
                is_long = self._cell(line, _WORDS) >= _MANY_WORDS
                return is_full and (is_long or has_prose_near or (is_dense and not two_below))
            if two_names or (is_title and self._cell(line, _WORDS) > _FEW_WORDS):
                return overflows and (has_prose_near or starts_as_prose or needed > _WIDE)
            if is_title:
                return overflows
        return is_full or (not two_names and (is_running or (starts_as_prose and not two_above)))

    @cython.cfunc
    def _needed(self, line: Index) -> Index:
        """The width of a line with the next one's first word, and the signs that cling to that."""
        first, past = self._cell(line + 1, _FIRST), self._cell(line + 1, _PAST)
        token = first + 1
        while token < first + 3 and not self.page.is_spaced(token, past):
            token += 1
        return (
            self._cell(line, _LAST_WIDTH) + 1 + self.page.ends[token - 1] - self.page.starts[first]
        )

    @cython.cfunc
    def _is_even(self, top: Index, bottom: Index, widest: Index) -> Flag:
        """Whether some lines are as even as only wrapping makes them. Where no word is in lower
        case to tell prose by, a few will do."""
        is_even, lower = widest >= _NARROW and widest <= WIDEST_LINE, 0
        for line in range(top, bottom):
            is_even &= self._needed(line) > widest and self._cell(line, _WORDS) >= _FEW_WORDS
            lower += self._cell(line, _HAS_LOWER)
        return is_even and bottom - top >= (6 if lower else 2)

    @cython.cfunc
    def _is_unfinished(self, line: Index) -> Flag:
        """Whether a line ends as no heading does: in a small word, an initial or a comma."""
        last = self._cell(line, _PAST) - 1
        role, is_short = self.page.role(last), self.page.ends[last] - self.page.starts[last] <= 3
        if role == CONTINUER and not self.page.has(last, IS_WORD):
            return self._cell(line, _WORDS) >= _FEW_WORDS
        return role == STARTER or (
            is_short and (role == ABBREVIATION or self.page.has(last, LOWER_WORD))
        )

    @cython.cfunc
    def _is_in_brackets(self, line: Index) -> Flag:
        for token in range(self._cell(line, _PAST) - 1, self._cell(line, _FIRST) - 1, -1):
            if self.page.sign(token) == _BRACKET or self.page.role(token) == CLOSER:
                return self.page.role(token) != CLOSER
        return False

    @cython.cfunc
    def _opens(self, line: Index, top: Index) -> Flag:
        """Whether a line is plainly not the rest of a sentence from the line above."""
        if line == top or self._cell(line, _OPENING) >= _BULLET or not self._cell(line - 1, _LOWER):
            return True
        last = self._cell(line, _FIRST) - 1
        return self.page.role(last) == STOP or self.page.has(last, COLON)

    @cython.cfunc
    def _is_rule(self, line: Index) -> Flag:
        """Such as ======."""
        return not self._cell(line, _WORDS) and self._cell(line, _WIDTH) > 2

    @cython.cfunc
    def _punctuates_prose(self, token: Index, past: Index) -> Flag:
        role = self.page.role(token)
        if role == STOP:
            return self.page.is_spaced(token + 1, past) or not self.page.has(token + 1, IS_WORD)
        return role == WIDE_STOP or self.page.sign(token) == _WIDE_COMMA

    @cython.cfunc
    def _gap(self, token: Index) -> Index:
        """The width of the blank before a token. That after punctuation says nothing of columns."""
        width = 0
        for offset in range(self.page.ends[token - 1], self.page.starts[token]):
            width += _TAB_GAP if self.page.codes[offset] == _TAB else 1
        return width if width > 1 and self.page.has(token - 1, IS_WORD) else 0
