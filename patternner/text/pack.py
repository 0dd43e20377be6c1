"""Language packs: what analysis needs to know about one language."""

import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from patternner.errors import InputError
from patternner.files.decoding import decode
from patternner.files.reading import reading
from patternner.files.resources import PACKS
from patternner.kernels.engine import fold
from patternner.text.spelling import normal

CONVENTIONS, TAGGER, VECTORS, LISTS = "language.toml", "tagger.npz", "vectors.npz", "lists"


@dataclass(frozen=True)
class Conventions:
    """How a language is written. The defaults serve a language that has no pack."""

    abbreviations: frozenset[str] = frozenset()
    """Words that keep their full stop."""
    short_dates: frozenset[str] = frozenset()
    """Short months and weekdays. They may be words, so a stop after one ends no sentence only
    where the date goes on: Mar. 4"""
    elisions: frozenset[str] = frozenset()
    """Split from the start of a word: l'"""
    clitics: frozenset[str] = frozenset()
    """Split from the end of a word: n't"""
    whole_words: frozenset[str] = frozenset()
    """Never split, though they start like an elision or end like a clitic."""
    starters: frozenset[str] = frozenset()
    """Words that start a sentence even after an abbreviation."""
    contractions: frozenset[str] = frozenset()
    """Each joins a preposition to an article, and names the preposition: da=de"""
    split_hyphens: bool = False
    """Whether a hyphen in a word is a token. This is a book's choice, not a pack's."""

    def expand_contraction(self, words: str) -> str:
        """Some words, with a contraction at their end as its preposition alone."""
        before, blank, last = words.rpartition(" ")
        return before + blank + self._prepositions.get(fold(normal(last)), last)

    @cached_property
    def _prepositions(self) -> dict[str, str]:
        return dict(pair.partition("=")[::2] for pair in self.contractions)


@dataclass(frozen=True)
class Pack:
    """The files of a pack that annotating needs. They are in memory, since the folder may go."""

    folder: Path
    """Where they were read."""
    files: Mapping[str, bytes] = field(repr=False)

    @classmethod
    def read(cls, folder: Path) -> "Pack":
        """Each file is optional, and so is the folder."""
        paths = filter(Path.exists, (folder / CONVENTIONS, folder / TAGGER))
        with reading(folder):
            return cls(folder, {path.name: path.read_bytes() for path in paths})

    @classmethod
    def of(cls, language: str) -> "Pack":
        """The pack that ships for a language."""
        return cls.read(PACKS / language)

    @classmethod
    def chosen(cls, folder: Path | str | None, language: str) -> "Pack":
        """The user's pack, if there is one. The pack that ships supplies what that lacks."""
        if folder is None:
            return cls.of(language)
        if (stated := pack_language(folder)) not in (None, language):
            raise InputError(f"this pack is for the language {stated}, not {language}.", folder)
        return cls(Path(folder), {**cls.of(language).files, **cls.read(Path(folder)).files})

    def vectors_path(self, language: str) -> Path | None:
        """Where the word vectors are. A book's copy of a pack has none of its own."""
        return next(filter(Path.exists, (self.folder / VECTORS, PACKS / language / VECTORS)), None)

    def conventions(self) -> Conventions:
        with self._table() as table:
            table.pop("language", None)
            sets = {key: frozenset(words.split()) for key, words in table.items()}
            return Conventions(**sets, split_hyphens=False)

    @contextmanager
    def _table(self) -> Iterator[dict[str, str]]:
        path = self.folder / CONVENTIONS
        try:
            with reading(path):
                table = tomllib.loads(decode(self.files.get(CONVENTIONS, b"")))
            yield table
        except (ValueError, TypeError, AttributeError) as error:
            cause = f"{error}. Each key of a pack's conventions takes one string of words."
            raise InputError(cause, path) from None


def pack_language(folder: Path | str | None) -> str | None:
    """The language that a user's pack says it is for."""
    if folder is None:
        return None
    if not any(Path(folder, name).exists() for name in (CONVENTIONS, TAGGER, VECTORS)):
        raise InputError("there is no language pack here. `patternner pack` builds one.", folder)
    with Pack.read(Path(folder))._table() as table:
        return table.get("language", "").strip().lower() or None
