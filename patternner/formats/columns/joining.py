"""Joining the tokens of a column file into the text that they stand for."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from patternner.formats.unicode import normalise

# Han, kana, and their punctuation. Korean is written with spaces.
_CJK = re.compile("[\u2e80-\u312f\u3190-\u9fff\uf900-\ufaff\uff00-\uff9f\U00020000-\U0003ffff]")


def join(words: Sequence[str]) -> tuple[str, list[int]]:
    """A sentence's text, and how many characters follow each word before the next one."""
    text = " ".join(words)
    if text.isascii() or not _CJK.search(text):
        return text, [1] * len(words)
    gaps = [
        0 if _CJK.match(left[-1:]) and _CJK.match(right) else 1 for left, right in pairwise(words)
    ]
    return join_with_gaps(words, gaps)


def is_unspaced(words: Sequence[str]) -> bool:
    """Whether most of the words that have letters are Chinese or Japanese."""
    lettered = [word for word in words if word[0].isalpha()]
    return 2 * sum(1 for word in lettered if _CJK.match(word)) > len(lettered)


def join_unspaced(words: Sequence[str]) -> tuple[str, list[int]]:
    """As `join`, with a blank only where two Latin words or numbers would run together."""
    touching = (normalise("NFC", left)[-1] + right[0] for left, right in pairwise(words))
    gaps = [int(pair.isalnum() and not _CJK.search(pair)) for pair in touching]
    return join_with_gaps(words, gaps)


def join_with_gaps(words: Sequence[str], gaps: Sequence[int]) -> tuple[str, list[int]]:
    """As `join`, given the blanks between the words. The last gap is the line end that follows."""
    gaps = [*gaps[: len(words) - 1], 1]
    return "".join(word + " " * gap for word, gap in zip(words, gaps, strict=True))[:-1], gaps


def align(words: Sequence[str], text: str) -> list[int] | None:
    """The gaps as `join` gives them, if the text is just these words with blanks between them."""
    gaps, at, length = [], 0, len(text)
    for word in words:
        if not text.startswith(word, at):
            return None
        end = at = at + len(word)
        while at < length and text[at].isspace():
            at += 1
        gaps.append(at - end)
    return [*gaps[:-1], 1] if at == length else None


def sentence_openers(starts: np.ndarray, offsets: Sequence[int]) -> np.ndarray:
    """The index of each sentence's first token, from where the tokens and the sentences start."""
    firsts = np.unique(starts.searchsorted(offsets))
    return firsts[firsts < len(starts)].astype(np.int32)


def positions(words: Sequence[str], gaps: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
    """The start and end of each word."""
    lengths = np.fromiter(map(len, words), np.int32, len(words))
    steps = lengths + np.array(gaps, np.int32)
    starts = np.cumsum(steps, dtype=np.int32) - steps
    return starts, starts + lengths
