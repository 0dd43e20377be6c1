"""A book opened from its folder, whose plan comes from the cache.

Parsing and compiling the rules takes far longer than annotating a text, so the rules are read only
if the cache lacks the plan, or if something asks for them.
"""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from patternner.book.compiled.plan import Plan
from patternner.book.folder.manifest import (
    CLASSES,
    ENTRY_VERDICT_FILE,
    EXAMPLE_FILE,
    GRAMMAR,
    MANIFEST,
    NAME_TABLES,
    NAME_VERDICTS,
    PACK,
    RULE_VERDICT_FILE,
    Manifest,
    libraries,
)
from patternner.book.folder.transaction import read_whole
from patternner.files import cache
from patternner.files.decoding import decode
from patternner.files.reading import reading
from patternner.files.resources import GRAMMARS, PACKS
from patternner.kernels.engine import StringMap
from patternner.text.analysis import Analyser
from patternner.text.learned_lists import entries_of, first_lines, knows_words
from patternner.text.lexicon import Tables
from patternner.text.pack import CONVENTIONS, LISTS, TAGGER, Pack
from patternner.text.reader import with_known_words

if TYPE_CHECKING:
    from patternner.book.contents import Book
T = TypeVar("T")

KNOWN_WORDS = 40_000
"""So many of the most frequent words are analysed beforehand."""


class StoredBook:
    """A snapshot of a book's files, which later changes to its folder do not reach."""

    def __init__(self, folder: Path, files: Mapping[str, bytes] | None = None) -> None:
        """`files` are those that the folder held when another process opened it."""
        self._folder, self._absolute = folder, folder.absolute()
        self._is_cacheable = True
        """Whether all that was read of the book went into its key in the cache."""
        if files is None:
            self._files, (manifest, pack) = read_whole(
                folder, lambda: (_book_files(folder), _manifest_and_pack(folder))
            )
        else:
            self._files = dict(files)
            manifest, pack = self._read(_manifest_and_pack)
        self.language = manifest.language
        self.settings, self.summary = manifest.settings, manifest.summary
        self._is_shipped = manifest.shipped
        self._key = self._cache_key()
        self.warnings, self._headers = self._check()
        self.analyser = Analyser(self.language, pack, self.settings)

    def __reduce__(self) -> tuple[type[StoredBook], tuple[Path, Mapping[str, bytes]]]:
        return StoredBook, (self._absolute, self._files)

    @cached_property
    def fingerprint(self) -> str:
        return _digest(self._files)

    @cached_property
    def name_tables(self) -> dict[str, str]:
        """As in `Book`."""
        names = filter(self._files.__contains__, NAME_TABLES)
        return {name: decode(self._files[name], None, self.language) for name in names}

    @cached_property
    def without_rules(self) -> Book:
        from patternner.book.folder.loading import load_without_rules

        book, folder = self._read(lambda folder: (load_without_rules(folder), folder))
        if book.grammar:  # it may have been edited to reach out of the book
            home, keyed = (
                (GRAMMARS, _files(GRAMMARS)) if self._is_shipped else (folder, self._files)
            )
            named = {os.path.normpath(home / name) for name in keyed}
            self._is_cacheable &= named.issuperset(map(os.path.normpath, book.grammar.sources))
        return book

    @cached_property
    def contents(self) -> Book:
        from patternner.book.folder.loading import with_rules

        book = self._read(partial(with_rules, self.without_rules))
        return replace(book, folder=self._absolute.resolve())

    @cached_property
    def without_entries(self) -> Book:
        """With only the first line of each word list, unless the lists have been read anyway."""
        if "without_rules" in vars(self):
            return self.contents
        from patternner.book.folder.loading import load_without_rules, with_rules

        book = self._read(
            lambda folder: with_rules(load_without_rules(folder, self._headers), folder)
        )
        return replace(book, warnings=self.warnings)

    def plan(self, make: Callable[[], Plan], variant: Iterable[str], *, lasting: bool) -> Plan:
        """The cached plan, or else a new one. `variant` is all but the book that goes into it. A
        `lasting` plan will be used often, so the commonest words are analysed for it now."""
        name = f"books/{cache.key([self._key, str(KNOWN_WORDS), *variant])}"
        if plan := cache.fetch_value(name):
            return plan
        plan = make()
        if self._is_cacheable:
            plan = plan._replace(tables=self._for_cache(plan.tables, lasting=lasting))
            cache.keep_value(name, plan)
        return plan

    def _check(self) -> tuple[list[str], dict[str, str]]:
        """Read the whole book, unless an earlier run found it sound. Returns its warnings, and the
        first line of each word list."""
        name, place = f"checks/{self._key}", str(self._folder)
        if earlier := cache.fetch_value(name):
            warnings, headers, checked_in = earlier
            if not warnings or checked_in == place:
                return warnings, headers
        warnings, headers = list(self.contents.warnings), first_lines(self.contents.lists)
        if self._is_cacheable:
            cache.keep_value(name, (warnings, headers, place))
        return warnings, headers

    def _for_cache(self, tables: Tables, *, lasting: bool) -> Tables:
        # Chinese words and given lemmas are not known by their form alone.
        if lasting and self.language != "zh" and not self.settings.given_tags:
            tables = with_known_words(tables, self.analyser, self._common_words(tables))
        lists = {unit: (cells, StringMap.of(rows)) for unit, (cells, rows) in tables.lists.items()}
        classes = tables.classes and (tables.classes[0], StringMap.of(tables.classes[1]))
        spellings = tables.spellings and StringMap.of(tables.spellings)
        return tables._replace(classes=classes, lists=dict(lists), spellings=spellings)

    def _common_words(self, tables: Tables) -> Iterable[str]:
        """Classes and lists have the commonest words first."""
        if tables.classes:
            return islice(tables.classes[1], KNOWN_WORDS)
        texts = filter(knows_words, self.without_rules.lists.values()) if tables.lists else ()
        return chain.from_iterable(islice(entries_of(text), KNOWN_WORDS // 2) for text in texts)

    def _read(self, read: Callable[[Path], T]) -> T:
        """The result of `read` on a folder with the snapshot's files."""

        def read_snapshot() -> T:
            with self._snapshot_folder() as folder:
                return read(folder)

        return read_whole(self._absolute, read_snapshot)

    @contextmanager
    def _snapshot_folder(self) -> Iterator[Path]:
        """The user's folder if it still has the same files, so that messages name it, or else a
        temporary one."""
        folder = self._folder if self._folder.absolute() == self._absolute else self._absolute
        if _book_files(folder) == self._files:
            yield folder
            self._is_cacheable &= _book_files(folder) == self._files
            return
        from tempfile import TemporaryDirectory

        with TemporaryDirectory(prefix="patternner-") as scratch:
            for name, data in self._files.items():
                Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
                Path(scratch, name).write_bytes(data)
            yield Path(scratch)

    def _cache_key(self) -> str:
        """A digest of the book's files, and of all the code and data that compile it."""
        shipped = [
            *_files(PACKS / self.language, CONVENTIONS, TAGGER, LISTS).items(),
            *_files(PACKS / "common").items(),
        ]
        shipped += _files(GRAMMARS).items() if self._is_shipped else ()
        versions = unicodedata.unidata_version, *libraries(self.language).values()
        digest = self.fingerprint  # the files are large, and a run reports this anyway
        if NAME_VERDICTS in self._files:
            digest = _digest({n: data for n, data in self._files.items() if n != NAME_VERDICTS})
        parts = (part for file in shipped for part in file)
        return cache.key([cache.code_digest(), *versions, digest, *parts])


def _digest(files: Mapping[str, bytes]) -> str:
    return cache.key(part for file in sorted(files.items()) for part in file)


def _manifest_and_pack(folder: Path) -> tuple[Manifest, Pack]:
    manifest = Manifest.read(folder)
    return manifest, manifest.pack(folder)


def _book_files(folder: Path) -> dict[str, bytes]:
    rules = sorted(path.name for path in folder.glob("[!.]*.rules"))
    names = sorted(path.name for path in folder.glob("names.*") if path.is_file())
    verdicts = RULE_VERDICT_FILE, ENTRY_VERDICT_FILE, EXAMPLE_FILE
    tables = dict.fromkeys([*rules, *names, CLASSES, *verdicts])
    return _files(folder, MANIFEST, *tables, PACK, GRAMMAR, LISTS)


def _files(folder: Path, *names: str) -> dict[str, bytes]:
    """The contents of some files and folders in a folder, or of all."""
    files = {}
    for path in chain.from_iterable(_files_under(folder / name) for name in names or [""]):
        with reading(path):
            files[path.relative_to(folder).as_posix()] = path.read_bytes()
    return files


def _files_under(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    for home, folders, names in os.walk(path, followlinks=True):
        folders.sort()
        yield from filter(Path.is_file, (Path(home, name) for name in sorted(names)))
