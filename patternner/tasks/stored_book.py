"""A book in a folder, which annotates from the cache and reads its rules only if asked for them."""

import atexit
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import regex

from patternner import cache
from patternner.files import reading
from patternner.model.book import Book
from patternner.model.loading import load_without_rules, with_rules
from patternner.model.manifest import GRAMMAR, MANIFEST, PACK, Manifest, libraries
from patternner.packing import Shelved, packed, unpacked
from patternner.resources import GRAMMARS, PACKS
from patternner.tasks.plan import Plan
from patternner.text.analysis import Analyser
from patternner.text.lexicon import Lexicon, Tables
from patternner.text.pack import CONVENTIONS, LISTS, TAGGER

KNOWN_WORDS = 40_000
"""So many of the most frequent words are analysed beforehand."""


class StoredBook:
    """It stays the book that the folder held when it was opened."""

    def __init__(self, folder: Path) -> None:
        self._manifest = manifest = Manifest.read(folder)
        self.language, self.settings, self.summary, self._is_shipped, *_ = manifest
        self._folder, self._home, self._files = folder, folder.absolute(), _book_files(folder)
        self._name, self._is_all_named = self._digest(), True
        self.warnings = self._checked()
        self.analyser = Analyser(self.language, manifest.pack(self._home), self.settings)

    def __reduce__(self) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        return _reopened, (self._intact().absolute(), self._files)

    @cached_property
    def without_rules(self) -> Book:
        return load_without_rules(self._intact())

    @cached_property
    def contents(self) -> Book:
        folder = self._intact()
        return with_rules(replace(self.without_rules, pack=self._manifest.pack(folder)), folder)

    def plan(self, make: Callable[[], Plan], variant: Iterable[str], *, lasting: bool) -> Plan:
        """`variant` is all else that goes into it. A `lasting` one is worth making quicker."""
        name = f"books/{cache.key([self._name, str(KNOWN_WORDS), *variant])}"
        if data := cache.fetch(name):
            return unpacked(data)
        plan = make()
        if self._is_all_named and self._is_unchanged():
            plan = plan._replace(tables=self._for_keeping(plan.tables, lasting=lasting))
            cache.keep(name, packed(plan))
        return plan

    def _checked(self) -> list[str]:
        """Read the whole book, unless an earlier run found it sound. Returns its warnings."""
        name, place = f"checks/{self._name}", str(self._folder)
        if data := cache.fetch(name):
            warnings, named = unpacked(data)
            if not warnings or named == place:
                return warnings
        book = self.contents
        # A grammar may have been edited to reach out of the book.
        home = GRAMMARS if self._is_shipped else self._home
        named = {str(home / own) for own in (_files(home) if self._is_shipped else self._files)}
        sources = map(os.path.abspath, book.grammar.sources if book.grammar else ())
        self._is_all_named = named.issuperset(sources)
        if self._is_all_named and self._is_unchanged():
            cache.keep(name, packed((list(book.warnings), place)))
        return list(book.warnings)

    def _for_keeping(self, tables: Tables, *, lasting: bool) -> Tables:
        if not tables.classes:
            return tables
        kinds, rows = tables.classes
        # Chinese words and given lemmas are not known by their form alone.
        if lasting and self.language != "zh" and not self.settings.given_tags:
            tables = Lexicon(tables, self.language).knowing(islice(rows, KNOWN_WORDS))
        return tables._replace(classes=(kinds, Shelved.of(rows)))

    def _is_unchanged(self) -> bool:
        return _book_files(self._home) == self._files

    def _intact(self) -> Path:
        """A folder with the files as they were. Messages name it as the user did, if they can."""
        if self._folder.absolute() != self._home or not self._is_unchanged():
            self._folder = self._home = _holding(self._home, self._files)
        return self._folder

    def _digest(self) -> str:
        shipped = [
            *_files(PACKS / self.language, CONVENTIONS, TAGGER, LISTS).items(),
            *_files(PACKS / "common").items(),
        ]
        shipped += _files(GRAMMARS).items() if self._is_shipped else ()
        versions = sys.version, regex.__version__, *libraries(self.language).values()
        parts = (part for file in (*self._files.items(), *shipped) for part in file)
        return cache.key([cache.code_digest(), *versions, *parts])


def _reopened(folder: Path, files: Mapping[str, bytes]) -> StoredBook:
    return StoredBook(_holding(folder, files))


def _holding(folder: Path, files: Mapping[str, bytes]) -> Path:
    """The folder if it has these files, and else a private one that does, until the end."""
    if _book_files(folder) == files:
        return folder
    folder = Path(mkdtemp(prefix="patternner-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def _book_files(folder: Path) -> dict[str, bytes]:
    tops = (path.name for ending in ("rules", "tsv") for path in folder.glob(f"[!.]*.{ending}"))
    return _files(folder, MANIFEST, *sorted(tops), PACK, GRAMMAR, LISTS)


def _files(folder: Path, *names: str) -> dict[str, bytes]:
    """The contents of some files and folders in a folder, or of all."""
    files = {}
    for path in chain.from_iterable(_within(folder / name) for name in names or [""]):
        with reading(path):
            files[path.relative_to(folder).as_posix()] = path.read_bytes()
    return files


def _within(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    for home, folders, names in os.walk(path, followlinks=True):
        folders.sort()
        yield from filter(Path.is_file, (Path(home, name) for name in sorted(names)))
