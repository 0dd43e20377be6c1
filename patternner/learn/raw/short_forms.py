"""Short forms that a text defines in brackets, as in `Wiskott-Aldrich syndrome (WAS)`."""

from collections.abc import Iterator

import numpy as np

from patternner.kernels.engine import fold
from patternner.learn.raw.text import RawText


def definitions(text: RawText) -> Iterator[tuple[int, int]]:
    """The start of each long form and its end, which is the bracket before the short form."""
    written = text.written
    opens = np.array([word == "(" for word in text.words])[text.at]
    for bracket in np.flatnonzero(opens[:-2]).tolist():
        short = written[bracket + 1]
        if written[bracket + 2] not in (")", ";", ",") or sum(map(str.isupper, short)) < 2:
            continue
        letters = [letter for letter in fold(short) if letter.isalpha()]
        first = max(int(text.edges[text.sentence[bracket]]) + 1, bracket - len(letters) - 4)
        for start in range(bracket - 1, first - 1, -1):
            if written[start] in ("(", ")", ":", ";"):
                break
            if _is_spelled_out(letters, list(map(fold, written[start:bracket]))):
                yield start, bracket
                break


def _is_spelled_out(letters: list[str], words: list[str]) -> bool:
    """The letters come in order from the first one on, or are the initials in another order, as
    with a short form from another language."""
    long = "".join(words)
    rest = iter(long)
    in_order = long[0] == letters[0] and all(letter in rest for letter in letters)
    return len(long) > len(letters) + 1 and (
        in_order or sorted(w[0] for w in words) == sorted(letters)
    )
