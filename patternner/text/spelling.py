"""Code points and words: how a text's distinct words are found and compared."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import count

import numpy as np

from patternner.formats.unicode import normalise

# Apostrophes, hyphens and fi have several spellings, and some characters only guide typesetting.
_PLAIN = {
    **str.maketrans("’ʼ‐‑", "''--", "\u00ad\u200b\u2060\ufeff"),
    **{ord(ligature): normalise("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"},
}


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def normal(form: str) -> str:
    """The spelling under which a word is compared."""
    return form if form.isascii() else normalise("NFC", form).translate(_PLAIN) or form


def fold(form: str) -> str:
    """Lower case. The Turkish İ would otherwise leave a stray dot."""
    return form.replace("İ", "I").lower()


class _Classes(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        if character.isdigit():
            self[code] = "d"
        elif character.isalpha() or unicodedata.category(character)[0] == "M":
            self[code] = "X" if character.isupper() else "x"
        else:
            self[code] = character
        return self[code]


_CLASSES = _Classes()


def long_shape(form: str) -> str:
    """`McDo-42` is `XxXx-dd`."""
    return form.translate(_CLASSES)


@lru_cache(maxsize=1 << 14)
def collapse(shape: str) -> str:
    """`Xxxx-dd` is `Xx-d`."""
    return "".join(c for c, previous in zip(shape, "\0" + shape, strict=False) if c != previous)


def has_letter(form: str) -> bool:
    return form.isalpha() or any(map(str.isalpha, form))


def numbered(tokens: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """The empty string and then the distinct tokens, and which of them each token is."""
    numbers: dict[str, int] = defaultdict(count(1).__next__)
    words = np.fromiter(map(numbers.__getitem__, tokens), np.int32, len(tokens))
    return ["", *numbers], words


def cut_out(text: str, starts: np.ndarray, ends: np.ndarray) -> list[str]:
    return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
