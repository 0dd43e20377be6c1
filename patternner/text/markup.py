"""Find the markup that a reader passes over, so that tokens can be taken from the text without it.

That is invisible characters, light Markdown and HTML, footnote marks, and the break in a word at a
line's end.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, chain

from patternner.kernels.engine import CharacterFinder
from patternner.lazy import regex
from patternner.text.edits import Edit, EditedText
from patternner.text.hyphenation import mend_broken_word

LONGEST_EMPHASIS = 500
"""In characters."""

_PARAGRAPH, _BETWEEN_TEXTS = "\u2029", "\n\n"
_INVISIBLE_RANGES = (0x200B, 0x2010), (0x202A, 0x202F), (0x2060, 0x2065), (0x2066, 0x2070)
_INVISIBLE = "\0\xad\u034f\u061c\u180e\ufeff" + "".join(
    map(chr, chain(*(range(*ends) for ends in _INVISIBLE_RANGES)))
)
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_SELECTORS = "".join(map(chr, range(0xFE00, 0xFE10)))
# One quick scan for the characters that can start an edit is all that clean text costs.
_next_candidate = CharacterFinder(f"{_INVISIBLE}{_RAISED}{_SELECTORS}\x1b*_~`&<>#[†‡¬⸗", "‐‑-").find
_LINE_END = re.compile(r"[\r\n]")

_LINE_START = r"(?<=(?:\A\ufeff?|[\r\n]) {0,3})"
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
_WORD_GOES_ON = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]"
# In Persian, Hindi or Thai, and in emoji, joiners and zero-width spaces are part of the spelling.
_NEEDS_JOINERS = rf"[[\p{{Lo}}\p{{M}}\p{{So}}\p{{Sk}}]--[{_UNSPACED}\p{{Hangul}}\u0300-\u036f]]"
_AFTER_WORD = (
    # Not after a unit or a number, as in km² and 10³.
    rf"(?<=[\p{{L}}\p{{M}}]{{3}}|\p{{Lu}}[\p{{Ll}}--m]|[{_UNSPACED}--米]|\b[12]\d{{3}}"
    r"|\S[.,;:!?'\"’”»)*_。，])"
)
_ATTRIBUTES = r"(?:\s+[a-z-]{1,30}=[^<>]{1,500})?\s?/?"
_MARKUP = {
    "invisible": rf"(?:(?<!{_NEEDS_JOINERS})|(?![\u200b-\u200d]))[{_INVISIBLE}]++"
    r"|(?<=\p{L})[\ufe00-\ufe0f]",
    "colour": r"\x1b\[[\d;]{0,30}[mK]",
    "reference": r"&(?:amp;){0,2}(?P<name>\w{2,32};|#\d{1,7};|#[xX][\da-fA-F]{1,6};)",
    "link": r"\[(?=[^\[\]]{1,200}(?P<target>\]\((?:[^\s()]|\([^\s()]{0,99}\)){1,400}\)))",
    "footnote": r"(?<=[^\s(\[])(?:[†‡]|\[(?:\d{1,3}(?:[,–-] ?\d{1,3}){0,9}|[a-h]|\^[\w-]{1,30}"
    rf"|(?i:note|nb|n) \d{{1,3}}|citation needed|réf\. nécessaire)\](?!{_WORD_GOES_ON}))"
    rf"|{_AFTER_WORD}[{_RAISED}]{{1,3}}(?:[,˒⁻][{_RAISED}]{{1,3}}){{0,9}}(?![⁺⁻]|{_WORD_GOES_ON})"
    rf"|(?<!\S)[{_RAISED}]{{1,2}}(?=\p{{Lu}}\p{{Ll}}{{2}})"
    r"|<sup>[\d\[\],*†‡ –-]{1,20}</sup>(?<!\b[kcm]?m<sup>[23]</sup>)",
    "phrase": rf"</?(?:a|b|i|u|em|strong|span|mark|small|code|font|sub|sup|wbr){_ATTRIBUTES}>",
    "block": rf"</?(?:br|p|div|h[1-6]|ul|ol|li|table|tr|td|th){_ATTRIBUTES}>",
    "heading": rf"{_LINE_START}#{{1,6}} ",
    "quotation": rf"{_LINE_START}(?:> ?)++(?![\d=])",
    "emphasis": r"\*++|_++|~++|`++",
}


@cache
def _expressions() -> tuple[regex.Pattern[str], ...]:
    """Markup of any kind; the empty string where emphasis may open, where it may close, and where
    an asterisk calls a footnote."""
    sources = [
        "|".join(f"(?P<{kind}>{source})" for kind, source in _MARKUP.items()),
        rf"(?:(?<![\p{{L}}\p{{N}}])|(?<=[{_UNSPACED}])(?=\*\*))(?=(.)\1*+[^\s,.;:!?)，。、])",
        rf"(?<=\S)(?=(.)\1*+(?!{_WORD_GOES_ON}))|(?<=[:.,])(?=\*\*)",
        rf"(?<=[\p{{Ll}}\p{{M}}]{{2}}[.,]?|\p{{Lu}}{{3}})(?=\*{{1,2}}(?!\*|{_WORD_GOES_ON}))",
    ]
    return tuple(regex.compile(source, regex.VERSION1) for source in sources)


def plain(text: str, language: str) -> str:
    """The text as it is compared, where its offsets do not matter."""
    return EditedText(text, find_edits(text, language)).text if may_have_markup(text) else text


def joined(texts: Sequence[str], language: str) -> tuple[EditedText, list[int]]:
    """Some texts end to end, with and without their markup, and where each starts. No edit reaches
    from one into the next."""
    lengths = (len(text) + len(_BETWEEN_TEXTS) for text in texts[:-1])
    origins = list(accumulate(lengths, initial=0))[: len(texts)]
    edits = [
        Edit(origin + start, origin + end, replacement, joins_lines)
        for text, origin in zip(texts, origins, strict=True)
        if may_have_markup(text)
        for start, end, replacement, joins_lines in find_edits(text, language)
    ]
    return EditedText(_BETWEEN_TEXTS.join(texts), edits), origins


def may_have_markup(text: str) -> bool:
    return _next_candidate(text, 0) >= 0


def find_edits(text: str, language: str) -> Iterator[Edit]:
    """The edits that make a text plain, in no order."""
    at = 0
    openers = defaultdict[str, list[int]](list)
    while (start := _next_candidate(text, at)) >= 0:
        at = start + 1
        if edit := mend_broken_word(text, start, language):
            yield edit
            at = edit.end
        elif found := _expressions()[0].match(text, start):
            at = found.end()
            if found.lastgroup == "emphasis":
                yield from _emphasis(text, start, at, openers[text[start]])
            else:
                yield from _edits_of(found)


def _edits_of(found: regex.Match[str]) -> Iterator[Edit]:
    start, end = found.span()
    match found.lastgroup:
        case "reference":
            if (character := _character(found["name"])) is not None:
                yield Edit(start, end, character)
            elif found[0].startswith("&amp;"):
                yield Edit(start, start + len("&amp;"), "&")
        case "link":
            yield from (Edit(start, end), Edit(*found.span("target")))
        case "block":
            yield Edit(start, end, _PARAGRAPH)
        case "heading":
            yield Edit(start, end, _PARAGRAPH)
            if line_end := _LINE_END.search(found.string, end):
                yield Edit(*line_end.span(), _PARAGRAPH)
        case _:
            yield Edit(start, end)


def _character(name: str) -> str | None:
    """What an HTML character reference stands for, if that is one character. Nothing, if it is
    invisible."""
    from html import unescape
    from html.entities import html5

    character = unescape(f"&{name}") if name[0] == "#" else html5.get(name, "")
    if len(character) != 1:
        return None
    return re.sub(f"[{_INVISIBLE}]", "", character)


def _emphasis(text: str, start: int, end: int, openers: list[int]) -> Iterator[Edit]:
    """Signs such as `*` are markup only in pairs. `openers` has the offsets of those that wait."""
    _, opens, closes, calls_footnote = _expressions()
    if end - start > 3 or (text[start] == "~" and end - start != 2):
        return
    if openers and start - openers[-1] <= LONGEST_EMPHASIS and closes.match(text, start):
        for at in range(start, end):
            if openers and start - openers[-1] <= LONGEST_EMPHASIS:
                opener = openers.pop()
                yield from (Edit(opener, opener + 1), Edit(at, at + 1))
    elif calls_footnote.match(text, start):
        yield Edit(start, end)
    elif opens.match(text, start):
        openers += range(start, end)
