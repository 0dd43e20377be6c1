"""The names of a book's files, and book.toml, which says what they held when it was mined."""

import hashlib
import tomllib
from dataclasses import asdict
from pathlib import Path, PurePath
from typing import NamedTuple

from patternner.errors import PatternnerError
from patternner.files.cache import installed_version
from patternner.files.decoding import decode
from patternner.files.reading import reading
from patternner.layers.summary import Summary
from patternner.settings import Settings
from patternner.text.pack import Pack

FORMAT = 2
MANIFEST, CLASSES, PACK, GRAMMAR = "book.toml", "classes.tsv", "pack", "grammar"
FACTS = "names.facts.tsv"
NAME_VERDICTS, NAME_IDS = NAME_TABLES = "names.decisions.tsv", "names.ids.tsv"
RULE_VERDICT_FILE, ENTRY_VERDICT_FILE = "verdicts.tsv", "list-verdicts.tsv"
EXAMPLE_FILE = "examples.tsv"
SHIPPED_COPY = "pack/grammars"
"""The book's copies of the grammars that ship with patternner."""
_OPTIONAL = ("layers", "subjects", "signatures", "mutual", "described", "head_first")
"""The fields of the summary that are written only if they hold anything."""


class Manifest(NamedTuple):
    """The contents of book.toml."""

    language: str
    settings: Settings
    summary: Summary
    shipped: bool
    """Such a book has no copy of the pack, the lists and the grammar: it uses those that ship."""
    grammars: list[str]
    libraries: dict[str, str]
    files: dict[str, str]
    """The digest of each file, by its path in the folder."""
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

    def pack(self, folder: Path) -> Pack:
        return Pack.of(self.language) if self.shipped else Pack.read(folder / PACK)

    def text(self) -> str:
        settings, summary = asdict(self.settings).items(), asdict(self.summary).items()
        table = {
            "format": self.format,
            "language": self.language,
            "types": sorted(self.summary.entities),
            "shipped": self.shipped,
            "grammars": self.grammars,
            "settings": {name: value for name, value in settings if value is not None},
            "corpus": {name: value for name, value in summary if value or name not in _OPTIONAL},
            "libraries": self.libraries,
            "files": self.files,
        }
        import tomli_w

        return tomli_w.dumps(table)


def libraries(language: str) -> dict[str, str]:
    """The installed version of what analyses a language."""
    names = ("rjieba", "opencc") if language == "zh" else ("simplemma",)
    return {name: installed_version(name) or "" for name in names}


def quotes_names(name: str) -> bool:
    """Whether a file of a book is one of those that may quote the corpus."""
    return name.startswith("names.")


def is_inside(name: str) -> bool:
    """Whether a file's name keeps to the folder."""
    path = PurePath(name)
    return bool(path.parts) and not path.anchor and ".." not in path.parts


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
