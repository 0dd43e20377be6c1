"""The distinct words of a batch, and their values for each kind of token test.

A kind is worked out when it is first asked for, so a book pays only for those that it tests.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from copy import copy
from functools import cache
from itertools import count

from patternner.kernels.engine import CAPITALISED, TRAITS, fold, has_letter
from patternner.lazy import np
from patternner.text import chinese
from patternner.text.batch import Batch
from patternner.text.kinds import kind_named
from patternner.text.simplified import compared_form
from patternner.text.spelling import normal


class WordValues(dict[str, list[str]]):
    """For some words, by kind, the value of each word or the empty string. It starts with their
    `form` and whatever else the input gave, and fills in the other kinds as they are read."""

    __slots__ = ("language",)

    def __init__(self, language: str, given: Mapping[str, list[str]]) -> None:
        self.update(given)
        self.language = language

    def __missing__(self, kind: str) -> list[str]:
        source, value_of = _derivation(kind, self.language)
        self[kind] = values = list(map(value_of, self[source]))
        return values


@cache
def _derivation(name: str, language: str) -> tuple[str, Callable[[str], str]]:
    """The kind from which a kind follows, and how. One that only the input can give is empty."""
    kind = kind_named(name)
    value_of = kind.value_by_language(language) if kind.value_by_language else kind.value
    return kind.value_from, value_of or (lambda _: "")


class Words:
    """The distinct words of a batch. Word 0 stands for a sentence's edge.

    Two tokens are the same word if they have the same form and agree in all that was given with
    them: a lemma, the cells of other columns, the Chinese word around them.
    """

    def __init__(
        self, batch: Batch, language: str, given: Mapping[str, Sequence[str]] | None = None
    ) -> None:
        """`given` has the input's lemmas and cells: by kind, a value for each position."""
        self.language = language
        self.at, self.forms, self.outlines = batch.words, batch.forms, batch.outlines
        self.written: np.ndarray | None = None
        """If some positions were given their usual spellings, `at` as it was before."""
        self.segments: chinese.Segments | None = None
        if language == "zh":
            self.at, self.forms, self.outlines, self.segments = chinese.segment(batch)
        self.given = self._tell_apart(given) if given else {}
        """By kind, each word's values that do not follow from its form."""
        if self.segments:
            self.given |= self.segments.by_kind()
        self.by_kind = WordValues(language, {"form": self.forms, **self.given})

    def _tell_apart(self, given: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
        """A form with two lemmas, such as "saw", or with other cells, becomes two words. Returns
        what was given, now for each word."""
        rows = list(zip(*given.values(), strict=True))
        numbers = {row: number for number, row in enumerate(dict.fromkeys(rows))}
        row_at = np.fromiter(map(numbers.__getitem__, rows), np.int64, len(rows))
        keys = self.at.astype(np.int64) * len(numbers) + row_at
        _, firsts, at = np.unique(keys, return_index=True, return_inverse=True)
        positions, old_words = firsts.tolist(), self.at[firsts].tolist()
        self.at, self.outlines = at.astype(np.int32), self.outlines[old_words]
        self.forms = [self.forms[word] for word in old_words]
        if self.segments:
            self.segments = self.segments.take(old_words)
        by_word = {kind: [values[at] for at in positions] for kind, values in given.items()}
        if "lemma" in by_word:
            by_word["lemma"] = list(map(self._given_lemma, self.forms, by_word["lemma"]))
        return by_word

    def _given_lemma(self, form: str, lemma: str) -> str:
        """As the lemmatiser would spell it."""
        return fold(compared_form(normal(lemma), self.language) or form) if has_letter(form) else ""

    def with_spellings(
        self,
        positions: np.ndarray,
        forms: Sequence[str],
        outlines: Callable[[Sequence[str]], np.ndarray],
    ) -> Words:
        """With other forms at some positions. The words that are new come last."""
        numbers = dict(zip(reversed(self.forms), reversed(range(len(self))), strict=True))
        new = [form for form in dict.fromkeys(forms) if form not in numbers]
        numbers.update(zip(new, count(len(self))))
        words = copy(self)
        words.at, words.written = self.at.copy(), self.at
        words.at[positions] = list(map(numbers.__getitem__, forms))
        words.forms = [*self.forms, *new]
        words.outlines = np.vstack([self.outlines, outlines(new)])
        words.by_kind = WordValues(self.language, {"form": words.forms})
        return words

    def __len__(self) -> int:
        return len(self.forms)

    def values(self, kind: str) -> list[str]:
        """Each word's value of one kind, or the empty string."""
        return self.by_kind[kind]

    @property
    def lower(self) -> list[str]:
        return self.by_kind["lower"]

    @property
    def lemmas(self) -> list[str]:
        return self.by_kind["lemma"]

    @property
    def capitalised(self) -> np.ndarray:
        return self.outlines[:, TRAITS] & CAPITALISED > 0

    @property
    def keys(self) -> Sequence[Hashable]:
        """For each word, what stands for it in any batch: its form, and whatever was given. The
        edge's is the empty string."""
        if not self.given:
            return self.forms
        _, *keys = zip(self.forms, *self.given.values(), strict=True)
        return ["", *keys]
