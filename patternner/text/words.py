"""What can be said of a word from its spelling alone. Each distinct word is looked at once."""

import re
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import cache, cached_property
from itertools import chain, count, repeat
from typing import NamedTuple

import numpy as np

from patternner.kernels.outline import CAPITALISED, TRAITS
from patternner.kernels.ragged import ints
from patternner.text import chinese
from patternner.text.batch import Batch
from patternner.text.cells import Cells, cell_columns
from patternner.text.dictionary import dictionary, lemmatiser
from patternner.text.expressions import Expressions
from patternner.text.simplified import COMPARED_KINDS, by_compared, compared_form
from patternner.text.spelling import collapse, fold, has_letter, long_shape, normal
from patternner.text.vocabulary import Vocabulary

_LONGEST_MASK = 10
_NUMBER = re.compile(
    r"(?P<year>1\d{3}|20\d\d)|(?P<day>0?[1-9]|[12]\d|3[01])|(?P<whole>\d+|\d{1,3}([.,]\d{3})+)"
    r"|(?P<decimal>\d[\d.,]*[.,]\d{1,2}|\d+[.,]\d+)|(?P<clock>[012]?\d(:\d\d|h(\d\d)?)(:\d\d)?)"
    r"|(?P<ordinal>\d+(st|nd|rd|th|er|re|ère|e|ème|[ºª]))|(?P<roman>[IVX]{2,7}e?)"
    r"|(?P<date>\d{1,4}[-/.]\d\d?[-/.]\d{2,4})|(?P<range>\d+[-/]\d+)"
)
NUMBER_KINDS = tuple(_NUMBER.groupindex)
STANDINGS = ("common", "name", "unknown")
CASES = ("capital", "lower")
_CASES = dict(zip("Xx", CASES, strict=True))
SPELLING_KINDS = ("form", "lower", "lemma", "shape", "mask", "number", "is", "case")
AFFIX_KINDS = ("prefix", "suffix")
DESCRIBED = (*SPELLING_KINDS, "ending", *chinese.KINDS)
"""The kinds of item, in the order in which a word is described."""


class Reading(NamedTuple):
    """A word whose form alone does not settle its items."""

    form: str
    lemma: str | None = None
    """The input's own."""
    segment: tuple[str, ...] = ()
    """A value for each of the Chinese kinds."""
    cells: Cells = ()


Word = str | Reading


@cache
def describer(language: str) -> Callable[[Word], tuple[str, ...]]:
    """Gives a word's item of each kind in DESCRIBED, or the empty string. The Chinese kinds are
    left out unless it has them."""
    lemma_of, look_up = lemmatiser(language), dictionary(language)

    def describe(word: Word) -> tuple[str, ...]:
        form, lemma, segment, _ = (word, None, (), ()) if isinstance(word, str) else word
        lower, mask = fold(form), long_shape(form)
        if lemma is None:
            lemma = lemma_of(form)
        # Whether the dictionary has it as a common word, only as a name, or not at all.
        if listed := look_up(lower):
            standing = "common" if listed.islower() else "name"
        else:
            standing = "name" if look_up(lower.capitalize()) else "unknown" * lower.islower()
        number = _NUMBER.fullmatch(form) if "x" not in mask[:2] or "d" in mask else None
        return (
            form,
            lower,
            lemma,
            collapse(mask),
            mask if len(mask) <= _LONGEST_MASK else "",
            (number and number.lastgroup) or "",
            standing,
            _CASES.get(mask[:1], ""),
            lemma[-3:],  # it tells the tagger a verb from a noun
            *segment,
        )

    return describe


def affix(kind: str, length: int) -> slice:
    """The part of a form. A shorter form has none."""
    return slice(length) if kind == "prefix" else slice(-length, None)


class Words:
    """The distinct words of a batch, with a column of values for each kind of item."""

    def __init__(
        self,
        batch: Batch,
        language: str,
        lemmas: Sequence[str] | None = None,
        cells: Sequence[Cells] | None = None,
    ) -> None:
        """`lemmas` and `cells` are the input's own, one for each position."""
        self.language = language
        self.at, self.forms, self.outlines = batch.words, batch.forms, batch.outlines
        self.distinct: Sequence[Word] = self.forms
        self.segments: chinese.Segments | None = None
        if language == "zh":
            self.at, self.forms, self.outlines, self.segments = chinese.segment(batch)
        self.cells: list[Cells] = []
        self.written: np.ndarray | None = None
        """`at`, from before some positions were `respelled`."""
        if self.segments or lemmas or cells:
            own: Sequence[str | None] = [None] * len(self)
            if lemmas or cells:
                own, self.cells = self._tell_apart(lemmas, cells)
            segments = self.segments.values() if self.segments else [()] * len(self)
            self.distinct = list(map(Reading, self.forms, own, segments, self.cells or repeat(())))

    def _tell_apart(
        self, lemmas: Sequence[str] | None, cells: Sequence[Cells] | None
    ) -> tuple[list[str | None], list[Cells]]:
        """A form with two lemmas, such as "saw", or with other cells, becomes two words. Returns
        each word's lemma and cells."""
        given = list(zip(lemmas or repeat(None), cells or repeat(()), strict=False))
        numbers = {own: number for number, own in enumerate(dict.fromkeys(given))}
        at_position = np.fromiter(map(numbers.__getitem__, given), np.int64, len(given))
        keys, at = np.unique(
            self.at.astype(np.int64) * len(numbers) + at_position, return_inverse=True
        )
        words, chosen = (column.tolist() for column in np.divmod(keys, len(numbers)))
        distinct = list(numbers)
        self.at, self.forms = at.astype(np.int32), [self.forms[word] for word in words]
        self.outlines = self.outlines[words]
        if self.segments:
            self.segments = chinese.Segments(*([own[w] for w in words] for own in self.segments))
        own_lemmas, own_cells = zip(*(distinct[number] for number in chosen), strict=True)
        return [
            None
            if lemma is None
            else fold(compared_form(normal(lemma), self.language) or form) * has_letter(form)
            for form, lemma in zip(self.forms, own_lemmas, strict=True)
        ], list(own_cells)

    def respelled(
        self,
        positions: np.ndarray,
        forms: Sequence[str],
        outlines: Callable[[Sequence[str]], np.ndarray],
    ) -> "Words":
        """With other forms at some positions. The words that are new come last."""
        numbers = dict(zip(reversed(self.forms), reversed(range(len(self))), strict=True))
        new = [form for form in dict.fromkeys(forms) if form not in numbers]
        numbers.update(zip(new, count(len(self))))
        words = copy(self)
        vars(words).pop("_described", None)
        words.at, words.written = self.at.copy(), self.at
        words.at[positions] = list(map(numbers.__getitem__, forms))
        words.forms = words.distinct = [*self.forms, *new]
        words.outlines = np.vstack([self.outlines, outlines(new)])
        return words

    def __len__(self) -> int:
        return len(self.forms)

    @property
    def lower(self) -> list[str]:
        return self.values("lower")

    @property
    def lemmas(self) -> list[str]:
        return self.values("lemma")

    @property
    def capitalised(self) -> np.ndarray:
        return self.outlines[:, TRAITS] & CAPITALISED > 0

    def values(self, kind: str) -> list[str]:
        """Each word's item of one kind, or the empty string."""
        return self._described.get(kind) or [""] * len(self)

    @cached_property
    def _described(self) -> dict[str, list[str]]:
        columns = zip(*map(describer(self.language), self.distinct), strict=True)
        return dict(zip(DESCRIBED, map(list, columns), strict=False))

    def columns(self, vocabulary: Vocabulary, kinds: tuple[str, ...]) -> dict[str, np.ndarray]:
        """Item numbers by kind, for the kinds that the vocabulary wants, and for affixes."""
        columns = {k: vocabulary.numbers(k, self.values(k)) for k in kinds if vocabulary.wants(k)}
        columns |= cell_columns(self.cells, vocabulary)
        for kind in AFFIX_KINDS:
            for length in vocabulary.affix_lengths(kind):
                part = affix(kind, length)
                affixes = [form[part] if len(form) >= length else "" for form in self.forms]
                columns[f"{kind} {length}"] = vocabulary.numbers(kind, affixes)
        if items := vocabulary.of_kind("regex"):
            columns |= {f"regex {source}": np.full(len(self), -1, np.int32) for source in items}
            written = by_compared(items, self.language)
            for word, sources in enumerate(map(Expressions(list(written)).matching, self.forms)):
                for source in chain.from_iterable(map(written.__getitem__, sources)):
                    columns[f"regex {source}"][word] = items[source]
        if self.segments and vocabulary.closed:
            columns.update(self._traditional_columns(vocabulary))
        return columns

    def _traditional_columns(self, vocabulary: Vocabulary) -> Iterator[tuple[str, np.ndarray]]:
        """For the items that rules spell in traditional characters. Several may be one word's."""
        for kind in filter("regex".__ne__, COMPARED_KINDS):
            items = vocabulary.of_kind(kind)
            values = self.forms if kind in AFFIX_KINDS else self.values(kind)
            others = {
                spelling: numbers
                for spelling, written in by_compared(items, self.language).items()
                if (numbers := [items[value] for value in written if value != spelling])
            }
            for rank in range(max(map(len, others.values()), default=0)):
                ranked = {key: row[rank] for key, row in others.items() if rank < len(row)}
                yield f"{kind} traditional {rank}", ints([ranked.get(v, -1) for v in values])
