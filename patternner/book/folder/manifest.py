"""The names of a book's files, and book.toml, which says what they held when it was mined."""

import hashlib
import tomllib
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path, PurePath
from typing import NamedTuple

import tomli_w

from patternner.book.contents import RULE_FILES
from patternner.book.word_lists import NAME_LISTS
from patternner.errors import PatternnerError
from patternner.files.decoding import decode
from patternner.files.reading import reading
from patternner.layers.summary import Summary
from patternner.settings import Settings
from patternner.text.pack import Pack

FORMAT = 2
MANIFEST, CLASSES, PACK, GRAMMAR = "book.toml", "classes.tsv", "pack", "grammar"
FACTS = "names.facts.tsv"
SHIPPED_COPY, AS_MINED = "pack/grammars", "pack/as-mined"
_OPTIONAL = ("layers", "subjects", "signatures", "mutual", "described", "head_first")


class Manifest(NamedTuple):
    language: str
    settings: Settings
    summary: Summary
    shipped: bool
    """Such a book has no copy of the pack, the lists and the grammar: it uses those that ship."""
    grammars: list[str]
    libraries: dict[str, str]
    files: dict[str, str]
    """The digest of each."""
    format: int = FORMAT

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        path = folder / MANIFEST
        if not path.is_file():
            inner = min(folder.glob(f"[!.]*/{MANIFEST}"), default=None)
            raise PatternnerError(
                f"{folder} is not a rule book, as it has no {MANIFEST}. Name a folder that "
                f"`patternner mine` wrote{f', such as {inner.parent}' if inner else ''}."
            )
        with reading(path):
            try:
                table = tomllib.loads(decode(path.read_bytes()))
                if table["format"] not in range(1, FORMAT + 1):
                    raise PatternnerError(
                        f"this book has format {table['format']}, and this version of patternner "
                        f"reads up to format {FORMAT}. Upgrade patternner."
                    )
                if outside := [name for name in table["files"] if not is_inside(name)]:
                    raise ValueError(f"{outside[0]} is not in the book")
                return cls(
                    str(table["language"]),
                    Settings(**table["settings"]),
                    Summary(**table["corpus"]),
                    bool(table["shipped"]),
                    list(map(str, table["grammars"])),
                    dict(table["libraries"]),
                    dict(table["files"]),
                    table["format"],
                )
            except (ValueError, KeyError, TypeError) as error:
                raise PatternnerError(
                    f"this is damaged ({error}). Restore it, or mine again."
                ) from None

    def text(self) -> str:
        table = {
            "format": self.format,
            "language": self.language,
            "types": sorted(self.summary.entities),
            "shipped": self.shipped,
            "grammars": self.grammars,
            "settings": {k: v for k, v in asdict(self.settings).items() if v is not None},
            "corpus": {k: v for k, v in asdict(self.summary).items() if v or k not in _OPTIONAL},
            "libraries": self.libraries,
            "files": self.files,
        }
        return tomli_w.dumps(table)

    def pack(self, folder: Path) -> Pack:
        return Pack.of(self.language) if self.shipped else Pack.read(folder / PACK)

    @property
    def editable(self) -> set[str]:
        """The files in which a hand edit is a verdict."""
        copies = (name for name in self.files if name.startswith(f"{AS_MINED}/"))
        return {*RULE_FILES, NAME_LISTS, *map(original_of, copies)}

    def changed(self, folder: Path) -> set[str]:
        """The book's files that are there, and not as mining wrote them."""
        present = (name for name in {*self.files, *self.editable} if (folder / name).exists())
        return {name for name in present if file_digest(folder / name) != self.files.get(name)}

    def is_shared(self, folder: Path) -> bool:
        """Whether the folder has a copy of the book that leaves out all of names.*"""
        private = list(filter(quotes_names, self.files))
        return bool(private) and not any((folder / name).exists() for name in private)

    def settings_in(self, folder: Path) -> Settings:
        """Such a copy is a book without names."""
        return replace(self.settings, names=False) if self.is_shared(folder) else self.settings


def libraries(language: str) -> dict[str, str]:
    """The installed version of what analyses a language."""
    names = ("rjieba", "opencc") if language == "zh" else ("simplemma",)
    return {name: version(name) for name in names}


def copy_of(name: str) -> str:
    """Where a file's copy as mined is kept."""
    return f"{AS_MINED}/{name}.z"


def original_of(name: str) -> str:
    return name.removeprefix(f"{AS_MINED}/").removesuffix(".z")


def quotes_names(name: str) -> bool:
    """Whether a file of a book is one of those that may quote the corpus."""
    return name.startswith("names.")


def is_inside(name: str) -> bool:
    """Whether a file's name keeps to the folder."""
    path = PurePath(name)
    return bool(path.parts) and not path.anchor and ".." not in path.parts


def file_digest(path: Path) -> str:
    with reading(path):
        return digest(path.read_bytes())


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
