"""Tell the line ends that end a sentence, as in a list, from those where prose was wrapped.

A line is judged by itself and by the lines near it in its block, which a blank line ends. So the
result does not depend on what else is in the batch, or on where an excerpt starts.
"""

from typing import NamedTuple

import numpy as np

from patternner.kernels.kernel import leaf, subkernel
from patternner.kernels.outline import (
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
    ROLE,
    STAMP,
    STARTER,
    STOP,
    TRAITS,
    WIDE_STOP,
)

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
_AFTER_COUNTER = tuple(map(ord, ".)]"))

_FIRST, _PAST, _WIDTH, _LAST_WIDTH, _GAP, _OPENING = range(6)
"""A line's row: its tokens; its width, and that of its part after the last broken word; its widest
gap; how it opens."""
_WORDS, _LOWER, _HAS_LOWER, _PROSE, _COLUMNS = range(6, 11)
"""And its counts: of words, of those in lower case, of those not in capitals, and of the signs of
prose, which are stops and broken words."""
_PLAIN, _IN_LOWER_CASE, _BULLET, _NUMBER, _LABEL, _STAMP = range(6)
"""The openings. From _BULLET on, they mark an item if a line nearby has the same."""


class Page(NamedTuple):
    """A text and its tokens."""

    codes: np.ndarray
    joints: np.ndarray
    """The offsets at which a word was broken over two lines, which are now one."""
    starts: np.ndarray
    ends: np.ndarray
    words: np.ndarray
    outlines: np.ndarray


@subkernel
def mark_line_ends(page: Page, breaks: np.ndarray, begins: np.ndarray) -> None:
    """Set `begins` for each token that follows the end of a heading, an item, a cell or the like.
    `breaks` has the number of line ends before each token, and is over 1 for the first."""
    count = 0
    for token in range(len(breaks)):
        count += breaks[token] > 0
    lines, line = np.zeros((count, _COLUMNS), np.int32), -1
    for token in range(len(breaks)):
        if breaks[token]:
            line += 1
            lines[line, _FIRST] = token
        lines[line, _PAST] = token + 1
    _measure(page, lines)
    for line in range(count):
        top = bottom = line
        while top > line - NEAR_LINES and breaks[lines[top, _FIRST]] == 1:
            top -= 1
            if lines[top, _WIDTH] > WIDEST_LINE:
                break
        while bottom < min(line + NEAR_LINES + 1, count - 1) and breaks[lines[bottom, _PAST]] == 1:
            bottom += 1
            if lines[bottom, _WIDTH] > WIDEST_LINE:
                break
        is_row = _is_row(lines, line, top, bottom)
        if lines[line, _GAP] > 1 and (is_row or lines[line, _WIDTH] > WIDEST_LINE):
            for token in range(lines[line, _FIRST] + 1, lines[line, _PAST]):
                # A number keeps its unit and its month, however they are aligned.
                if _has(page, token, CAPITALISED) and not _has(page, token - 1, COUNTER):
                    begins[token] |= _gap(page, token) >= (2 if is_row else _TAB_GAP)
        if bottom > line:
            begins[lines[line, _PAST]] |= is_row or not _is_wrapped(page, lines, line, top, bottom)


@leaf
def _measure(page: Page, lines: np.ndarray) -> None:
    starts, ends, joints, joint = page.starts, page.ends, page.joints, 0
    for line in range(len(lines)):
        first, past = lines[line, _FIRST], lines[line, _PAST]
        left, width = starts[first], 0
        while joint < len(joints) and joints[joint] < ends[past - 1]:
            width, left = max(width, joints[joint] - left), max(left, joints[joint])
            lines[line, _PROSE] += 1
            joint += 1
        lines[line, _LAST_WIDTH] = min(ends[past - 1] - left, WIDEST_LINE + 1)
        lines[line, _WIDTH] = min(max(width, lines[line, _LAST_WIDTH]), WIDEST_LINE + 1)
        lines[line, _OPENING] = opening = _opening(page, first, past)
        for token in range(first + 2 * (opening == _NUMBER), past):
            lines[line, _WORDS] += _has(page, token, IS_WORD)
            lines[line, _LOWER] += _has(page, token, LOWER_WORD)
            lines[line, _HAS_LOWER] += _has(page, token, HAS_LOWER)
            lines[line, _PROSE] += _punctuates_prose(page, token, past)
            if token > first + _has(page, first, COUNTER):
                lines[line, _GAP] = max(lines[line, _GAP], _gap(page, token))
        if lines[line, _WIDTH] > WIDEST_LINE:  # an excerpt may have only a part of it to count
            lines[line, _WORDS] = lines[line, _LOWER] = lines[line, _PROSE] = _MANY_WORDS


@leaf
def _opening(page: Page, first: int, past: int) -> int:
    if _has(page, first, BULLET):
        return _BULLET
    for token in range(first, min(first + 4, past)):
        if _has(page, token, STAMP):
            return _STAMP
        if token == first or not _is_spaced(page, token + 1, past):
            continue
        sign, is_second = _sign(page, token), token == first + 1
        if _has(page, token, COLON) and (is_second or _has(page, first, CAPITALISED)):
            return _LABEL
        is_early = is_second or (token == first + 2 and not _has(page, first, IS_WORD))
        if is_early and sign in _AFTER_COUNTER and _has(page, token - 1, COUNTER):
            return _NUMBER
    # Not an address such as ada.example.org
    is_word = _is_spaced(page, first + 1, past) or _is_spaced(page, first + 2, past)
    is_word = is_word or _role(page, first + 1) != STOP
    return _IN_LOWER_CASE if _has(page, first, LOWER_WORD) and is_word else _PLAIN


@leaf
def _is_row(lines: np.ndarray, line: int, top: int, bottom: int) -> bool:
    """Whether a line is set in columns. Justified prose has wide gaps too."""
    if lines[line, _GAP] < 2 or lines[line, _WIDTH] > WIDEST_LINE:
        return False
    rows = widest = in_lower_case = 0
    for near in range(top, bottom + 1):
        if lines[near, _WIDTH] <= WIDEST_LINE:
            rows += lines[near, _GAP] > 1
            widest = max(widest, lines[near, _GAP])
            in_lower_case += lines[near, _OPENING] == _IN_LOWER_CASE
    if lines[line, _GAP] >= _TAB_GAP:
        return rows > 1 or not lines[line, _PROSE]
    return rows > 1 and widest >= _COLUMN_GAP and not in_lower_case


@leaf
def _is_wrapped(page: Page, lines: np.ndarray, line: int, top: int, bottom: int) -> bool:
    """Whether a line goes on in the next. Lines `top` to `bottom` are near it."""
    below = line + 1
    last, following, opening = lines[line, _PAST] - 1, lines[line, _PAST], lines[below, _OPENING]
    widest = alike = in_lower_case = words = prose_above = prose = 0
    for near in range(top, bottom + 1):
        widest, words = max(widest, lines[near, _WIDTH]), words + lines[near, _WORDS]
        prose_above += lines[near, _PROSE] * (near < line)
        prose += lines[near, _PROSE] * (near >= line)
        if near > line or lines[near, _WIDTH] <= WIDEST_LINE:
            alike += lines[near, _OPENING] == opening
            in_lower_case += lines[near, _OPENING] == _IN_LOWER_CASE
    if _role(page, following) == CLOSER:
        return True
    if (opening >= _BULLET and alike > 1) or _is_rule(lines, line) or _is_rule(lines, below):
        return False
    needed, can_be_wrapped = _needed(page, lines, line), lines[line, _LAST_WIDTH] <= WIDEST_LINE
    is_full = can_be_wrapped and needed >= _FULL * widest
    overflows = can_be_wrapped and needed > widest
    # The items of a list have two words or so, and narrow prose has more.
    is_dense = widest >= _NARROW or 2 * words > 5 * (bottom - top + 1)

    if is_full and _is_in_brackets(page, lines, line):
        return True
    if opening == _IN_LOWER_CASE:  # it goes on, unless this is a list in lower case
        if prose and max(lines[line, _WORDS], lines[below, _WORDS]) > _FEW_WORDS:
            return True
        return bottom - top < 2 or (is_full and (is_dense or prose + prose_above > 0))
    has_prose_near = (in_lower_case > 0 and is_dense) or _is_even(page, lines, top, bottom, widest)
    is_prose = prose > 0 or has_prose_near or lines[line, _LOWER] >= _MANY_WORDS
    if _has(page, last, COLON):
        return overflows and (has_prose_near or (is_prose and needed > _WIDE))
    if _is_unfinished(page, lines, line) and (is_prose or lines[line, _LOWER] >= _FEW_WORDS):
        return True
    if not (is_prose and can_be_wrapped):
        return False

    is_running = lines[line, _PROSE] > 0 or lines[line, _OPENING] == _IN_LOWER_CASE
    starts_as_prose = _role(page, lines[line, _FIRST]) == STARTER and lines[line, _LOWER] > 0
    two_above = last > lines[line, _FIRST] and _has(page, last - 1, CAPITALISED)
    two_below = following + 1 < lines[below, _PAST] and _has(page, following + 1, CAPITALISED)
    two_names = two_above and two_below and lines[below, _LOWER] > 0
    if not is_running and _has(page, last, IS_WORD) and _opens(page, lines, line, top):
        # It may be a heading or an item.
        if _role(page, following) == STARTER:
            return overflows and lines[line, _LOWER] >= _MANY_WORDS
        is_title = _has(page, last, CAPITALISED) and not lines[line, _LOWER]
        if is_title and not lines[below, _LOWER]:  # a list, or prose in capitals
            is_long = lines[line, _WORDS] >= _MANY_WORDS
            return is_full and (is_long or has_prose_near or (is_dense and not two_below))
        if two_names or (is_title and lines[line, _WORDS] > _FEW_WORDS):
            return overflows and (has_prose_near or starts_as_prose or needed > _WIDE)
        if is_title:
            return overflows
    return is_full or (not two_names and (is_running or (starts_as_prose and not two_above)))


@leaf
def _needed(page: Page, lines: np.ndarray, line: int) -> int:
    """The width of a line with the next one's first word, and the signs that cling to that."""
    first, past = lines[line + 1, _FIRST], lines[line + 1, _PAST]
    token = first + 1
    while token < first + 3 and not _is_spaced(page, token, past):
        token += 1
    return lines[line, _LAST_WIDTH] + 1 + page.ends[token - 1] - page.starts[first]


@leaf
def _is_even(page: Page, lines: np.ndarray, top: int, bottom: int, widest: int) -> bool:
    """Whether some lines are as even as only wrapping makes them. Where no word is in lower case
    to tell prose by, a few will do."""
    is_even, lower = widest >= _NARROW and widest <= WIDEST_LINE, 0
    for line in range(top, bottom):
        is_even &= _needed(page, lines, line) > widest and lines[line, _WORDS] >= _FEW_WORDS
        lower += lines[line, _HAS_LOWER]
    return is_even and bottom - top >= (6 if lower else 2)


@leaf
def _is_unfinished(page: Page, lines: np.ndarray, line: int) -> bool:
    """Whether a line ends as no heading does: in a small word, an initial or a clause's comma."""
    last = lines[line, _PAST] - 1
    role, is_short = _role(page, last), page.ends[last] - page.starts[last] <= 3
    if role == CONTINUER and not _has(page, last, IS_WORD):
        return lines[line, _WORDS] >= _FEW_WORDS
    return role == STARTER or (is_short and (role == ABBREVIATION or _has(page, last, LOWER_WORD)))


@leaf
def _is_in_brackets(page: Page, lines: np.ndarray, line: int) -> bool:
    for token in range(lines[line, _PAST] - 1, lines[line, _FIRST] - 1, -1):
        if _sign(page, token) == _BRACKET or _role(page, token) == CLOSER:
            return _role(page, token) != CLOSER
    return False


@leaf
def _opens(page: Page, lines: np.ndarray, line: int, top: int) -> bool:
    """Whether a line is plainly not the rest of a sentence from the line above."""
    if line == top or lines[line, _OPENING] >= _BULLET or not lines[line - 1, _LOWER]:
        return True
    last = lines[line, _FIRST] - 1
    return _role(page, last) == STOP or _has(page, last, COLON)


@leaf
def _is_rule(lines: np.ndarray, line: int) -> bool:
    """Such as ======."""
    return not lines[line, _WORDS] and lines[line, _WIDTH] > 2


@leaf
def _punctuates_prose(page: Page, token: int, past: int) -> bool:
    role = _role(page, token)
    if role == STOP:
        return _is_spaced(page, token + 1, past) or not _has(page, token + 1, IS_WORD)
    return role == WIDE_STOP or _sign(page, token) == _WIDE_COMMA


@leaf
def _gap(page: Page, token: int) -> int:
    """The width of the blank before a token. That after punctuation says nothing of columns."""
    width = 0
    for offset in range(page.ends[token - 1], page.starts[token]):
        width += _TAB_GAP if page.codes[offset] == _TAB else 1
    return width if width > 1 and _has(page, token - 1, IS_WORD) else 0


@leaf
def _is_spaced(page: Page, token: int, past: int) -> bool:
    """Whether a blank or the line's end comes before a token."""
    return token >= past or page.starts[token] > page.ends[token - 1]


@leaf
def _has(page: Page, token: int, trait: int) -> bool:
    return page.outlines[page.words[token], TRAITS] & trait > 0


@leaf
def _role(page: Page, token: int) -> int:
    return page.outlines[page.words[token], ROLE]


@leaf
def _sign(page: Page, token: int) -> int:
    """The code point of a token that is one character, or 0."""
    start = page.starts[token]
    return page.codes[start] * (page.ends[token] == start + 1)
