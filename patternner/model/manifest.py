"""The names of a book's files, and book.toml, which says what they held when it was mined."""

import hashlib
import tomllib
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import tomli_w

from patternner.errors import PatternnerError
from patternner.files import decode, reading
from patternner.model.book import Summary
from patternner.model.verdicts import NAME_VERDICTS, VERDICTS
from patternner.settings import Settings
from patternner.text.pack import Pack

FORMAT = 1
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
                if table["format"] != FORMAT:
                    raise PatternnerError(
                        f"this book has format {table['format']}, and this version of patternner "
                        f"reads format {FORMAT}. Upgrade patternner."
                    )
                return cls(
                    str(table["language"]),
                    Settings(**table["settings"]),
                    Summary(**table["corpus"]),
                    bool(table["shipped"]),
                    list(map(str, table["grammars"])),
                    dict(table["libraries"]),
                    dict(table["files"]),
                )
            except (ValueError, KeyError, TypeError) as error:
                raise PatternnerError(
                    f"this is damaged ({error}). Restore it, or mine again."
                ) from None

    def text(self) -> str:
        table = {
            "format": FORMAT,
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


def libraries(language: str) -> dict[str, str]:
    """The installed version of what analyses a language."""
    name = "rjieba" if language == "zh" else "simplemma"
    return {name: version(name)}


def digests(folder: Path) -> dict[str, str]:
    """Of all the files that mining writes once and for all."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    names = {path: path.relative_to(folder).as_posix() for path in files}
    return {
        name: digest(path)
        for path, name in names.items()
        if name not in (MANIFEST, VERDICTS, NAME_VERDICTS) and not path.name.startswith(".")
    }


def digest(path: Path) -> str:
    with reading(path):
        return hashlib.sha256(path.read_bytes()).hexdigest()[:16]
