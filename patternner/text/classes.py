"""A book's word classes: a table with a row per word and a column per way of classing it."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

from patternner.errors import InputError
from patternner.kernels.engine import other_spelling
from patternner.text.kinds import OF_SEGMENT, TABLE_KINDS
from patternner.text.vocabulary import Item


def spelling_in(known: Container[str], form: str) -> str:
    """The spelling under which a word is listed, or the empty string."""
    return form if form in known else other_spelling(known, form)


@dataclass(frozen=True)
class ClassTable:
    """The contents of classes.tsv."""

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

    @property
    def columns(self) -> list[tuple[str, int]]:
        """The kind of each column, and how many before it have that kind."""
        return [(kind, self.kinds[:number].count(kind)) for number, kind in enumerate(self.kinds)]

    def cells(self, form: str) -> tuple[str, ...]:
        """The word's value in each column, or the empty string."""
        width = len(self.kinds)
        row = self.rows.get(spelling_in(self.rows, form), "") + "\t" * width
        return tuple(row.split("\t", width)[:width])

    def members(self, item: Item) -> list[str]:
        """The words that have an item, in the table's order: the most frequent first."""
        kind = item.kind.removeprefix(OF_SEGMENT)
        return [
            word
            for word, row in self.rows.items()
            if item.value in row
            and (kind, item.value) in zip(self.kinds, row.split("\t"), strict=False)
        ]

    def values(self, kind: str) -> set[str]:
        """All that the columns of one kind hold."""
        return self._values.get(kind.removeprefix(OF_SEGMENT), set())

    @property
    def class_names(self) -> set[str]:
        return self.values("class")

    @cached_property
    def _values(self) -> dict[str, set[str]]:
        values: dict[str, set[str]] = {}
        columns = zip_longest(*(row.split("\t") for row in set(self.rows.values())), fillvalue="")
        for kind, cells in zip(self.kinds, columns, strict=False):
            values.setdefault(kind, set()).update(filter(None, cells))
        return values

    def class_columns(self, words: Iterable[str]) -> list[Sequence[str]]:
        """For each column of classes, the class of each word, or the empty string."""
        columns = zip_longest(
            *(self.rows.get(word, "").split("\t") for word in words), fillvalue=""
        )
        return [cells for kind, cells in zip(self.kinds, columns, strict=False) if kind == "class"]
