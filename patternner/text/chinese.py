"""Chinese word segmentation, by jieba.

Chinese has a token per character, so that no span is misaligned. Words are only evidence: each
character carries the word that jieba put it in, that word's tag, and its place there.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from patternner.arrays.ragged import ints, offsets_of
from patternner.kernels.engine import IN_RUN, JOINS_RUN, KEY, TRAITS, text_digest
from patternner.lazy import np
from patternner.text.batch import Batch
from patternner.text.edits import Edit, EditedText
from patternner.text.simplified import simplify

_LINE_END = re.compile(r"[\r\n]")
PLACES = ("middle", "first", "last", "alone")
# jieba's tags follow ICTCLAS, where the first letter gives the main class.
_UNIVERSAL = {
    **dict.fromkeys(("nr", "nrt", "nrfg", "ns", "nt", "nz"), "PROPN"),
    **dict.fromkeys("fjnqst", "NOUN"),
    **dict.fromkeys("abz", "ADJ"),
    **dict.fromkeys("uy", "PART"),
    **{"c": "CCONJ", "d": "ADV", "m": "NUM", "p": "ADP", "r": "PRON", "v": "VERB"},
}


class Segments(NamedTuple):
    """For each distinct character in a word: that word, its tag, and the character's place."""

    words: list[str]
    tags: list[str]
    places: list[str]

    def by_kind(self) -> dict[str, list[str]]:
        """The values of the token tests that ask about a character's word."""
        tags = [f"{tag}.{place}" for tag, place in zip(self.tags, self.places, strict=True)]
        return {"word": self.words, "jieba": tags, "place": self.places}

    def take(self, rows: list[int]) -> Segments:
        return Segments(*([column[row] for row in rows] for column in self))

    def universal_tags(self) -> list[str]:
        return [
            _UNIVERSAL.get(tag) or _UNIVERSAL.get(tag[:1], "X" if word.isalnum() else "PUNCT")
            for word, tag in zip(self.words, self.tags, strict=True)
        ]


def segment(batch: Batch) -> tuple[np.ndarray, list[str], np.ndarray, Segments]:
    """Tell the batch's words apart by their segments. Returns the word at each position, the
    form of each word, its outline and its segment."""
    import rjieba  # loading its dictionary is slow

    tokens = np.flatnonzero(batch.words)
    text, starts, ends = _unwrapped(batch, tokens)
    tagged = rjieba.tag(simplify(text).encode("utf-8", "replace").decode())
    numbers = {pair: number for number, pair in enumerate(dict.fromkeys(tagged))}
    distinct = list(numbers)
    which = np.fromiter(map(numbers.__getitem__, tagged), np.int64, len(tagged))
    bounds = offsets_of(np.array([len(word) for word, _ in distinct], np.int64)[which])
    around = np.searchsorted(bounds[:-1], starts, side="right") - 1
    place = (bounds[around] == starts) + 2 * (bounds[around + 1] <= ends)
    keys = (which[around] * len(PLACES) + place) * len(batch.forms) + batch.words[tokens]
    keys, inverse = np.unique(keys, return_inverse=True)
    at = np.zeros_like(batch.words)
    at[tokens] = inverse + 1
    rest, forms = np.divmod(keys, len(batch.forms))
    pairs, places = (column.tolist() for column in np.divmod(rest, len(PLACES)))
    segments = Segments(
        ["", *(distinct[pair][0] for pair in pairs)],
        ["", *(distinct[pair][1] for pair in pairs)],
        ["", *(PLACES[place] for place in places)],
    )
    simple_forms = ["", *(simplify(batch.forms[form]) for form in forms.tolist())]
    outlines = batch.outlines[np.append(0, forms)]
    # Chinese has no capitals: a run is a word that may be a name.
    outlines[:, TRAITS] &= ~(IN_RUN | JOINS_RUN)
    outlines[:, TRAITS] |= [
        IN_RUN * (tag[:1] in ("n", "j")) | JOINS_RUN * (place in ("middle", "last"))
        for tag, place in zip(segments.tags, segments.places, strict=True)
    ]
    digests = map(text_digest, map(str.__add__, segments.words, simple_forms))
    outlines[:, KEY:] = np.fromiter(digests, np.int64).view(np.int32).reshape(-1, 2)
    return ints(at), simple_forms, outlines, segments


def _unwrapped(batch: Batch, tokens: np.ndarray) -> tuple[str, np.ndarray, np.ndarray]:
    """The plain text without the line ends inside its sentences, since Chinese is wrapped in the
    middle of words. And the spans there of the tokens, which are positions."""
    text = batch.plain.text
    starts, ends = batch.plain.from_original(batch.starts[tokens], batch.ends[tokens])
    before = np.flatnonzero((np.diff(tokens) == 1) & (starts[1:] > ends[:-1]))
    gaps = zip(ends[before].tolist(), starts[before + 1].tolist(), strict=True)
    wraps = [
        Edit(start, end)
        for start, end in gaps
        if _LINE_END.search(text, start, end) and not text[start - 1 : end + 1].isascii()
    ]
    unwrapped = EditedText(text, wraps)
    # A blank stands for the word of a last token that is only markup.
    return unwrapped.text + " ", *unwrapped.from_original(starts, ends)
