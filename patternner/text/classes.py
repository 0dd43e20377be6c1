"""A book's word classes: a table with a row per word and a column per way of classing it."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

import numpy as np

from patternner.errors import InputError
from patternner.text.kinds import TABLE_KINDS
from patternner.text.vocabulary import Item, Vocabulary
from patternner.text.words import Words


def spelling_in(known: Container[str], form: str) -> str:
    """The spelling under which a word is listed, or the empty string."""
    return form if form in known else other_spelling(known, form)


def other_spelling(known: Container[str], form: str) -> str:
    """Without full stops, in the usual letter case, or by one part of a hyphenated word."""
    bare = form.replace(".", "")
    for part in (bare, bare.rpartition("-")[2], bare.partition("-")[0]) if "-" in bare else (bare,):
        spelling = part.capitalize() if bare[:1].isupper() else part.lower()
        if spelling != form and spelling in known:
            return spelling
    return ""


@dataclass(frozen=True)
class ClassTable:
    kinds: Sequence[str]
    rows: Mapping[str, str]
    """Each word's cells, still joined by tabs, since a text needs few of them."""

    @classmethod
    def parse(cls, text: str, file: str) -> "ClassTable":
        header, *lines = text.rstrip("\r\n").replace("\r\n", "\n").split("\n")
        kinds = header.split("\t")[1:]
        if not header.startswith("word") or not set(kinds) <= set(TABLE_KINDS):
            cause = f"the header must be `word`, then columns named {', '.join(TABLE_KINDS)}."
            raise InputError(cause, file, 1)
        return cls(kinds, dict(line.partition("\t")[::2] for line in lines if line))

    def text(self) -> str:
        lines = map("\t".join, self.rows.items())
        return "\n".join(["\t".join(["word", *self.kinds]), *lines, ""])

    def columns(self, words: Words, vocabulary: Vocabulary) -> dict[str, np.ndarray]:
        """Item numbers for each word. A Chinese character also has those of its word."""
        columns = dict(self._columns(words.forms, vocabulary, ""))
        if words.segments:
            columns.update(self._columns(words.segments.words, vocabulary, "word."))
        return columns

    def cells(self, form: str) -> list[str]:
        """The word's value in each column, as far as it has any."""
        return self.rows.get(spelling_in(self.rows, form), "").split("\t")

    def members(self, item: Item) -> list[str]:
        """The words that have an item, in the table's order: the most frequent first."""
        kind = item.kind.removeprefix("word.")
        return [
            word
            for word, row in self.rows.items()
            if item.value in row
            and (kind, item.value) in zip(self.kinds, row.split("\t"), strict=False)
        ]

    @cached_property
    def class_names(self) -> set[str]:
        return set().union(*self.class_columns(self.rows)) - {""}

    def class_columns(self, words: Iterable[str]) -> list[Sequence[str]]:
        """For each column of classes, the class of each word, or the empty string."""
        columns = zip_longest(
            *(self.rows.get(word, "").split("\t") for word in words), fillvalue=""
        )
        return [cells for kind, cells in zip(self.kinds, columns, strict=False) if kind == "class"]

    def _columns(
        self, forms: list[str], vocabulary: Vocabulary, prefix: str
    ) -> Iterator[tuple[str, np.ndarray]]:
        columns = zip_longest(*map(self.cells, forms), [""] * len(self.kinds), fillvalue="")
        for number, (kind, values) in enumerate(zip(self.kinds, columns, strict=False)):
            if vocabulary.wants(prefix + kind):
                place = self.kinds[:number].count(kind)
                yield f"{prefix}{kind} {place}", vocabulary.numbers(prefix + kind, values[:-1])
