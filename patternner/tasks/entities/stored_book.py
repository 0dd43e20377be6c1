"""A book in a folder, which annotates from the cache and reads its rules only if asked for them."""

import atexit
import os
import shutil
import sys
from collections.abc import Iterator
from functools import cache as once
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

import regex

from patternner import cache
from patternner.files import reading
from patternner.model import store
from patternner.model.book import Book, Summary
from patternner.packing import packed, unpacked
from patternner.resources import GRAMMARS, PACKS
from patternner.rules.rule import ENTITIES
from patternner.settings import Settings
from patternner.tasks.entities.entity_plan import Plan
from patternner.tasks.entities.find_entities import EntityFinder
from patternner.text.analysis import Analyser
from patternner.text.lexicon import Lexicon
from patternner.text.pack import CONVENTIONS, LISTS, TAGGER

KNOWN_WORDS = 40_000
"""So many of the most frequent words are analysed beforehand."""
_PARTS = (store.PACK, store.GRAMMAR, LISTS)


class _Entry(NamedTuple):
    warnings: list[str]
    place: str
    """The folder, as the warnings name it."""
    has_layers: bool
    plan: Plan


class StoredBook:
    """It stays the book that the folder held when it was opened."""

    def __init__(self, folder: Path) -> None:
        manifest = store.read_manifest(folder)
        self.language: str = manifest["language"]
        self.settings: Settings = manifest["settings"]
        self.summary: Summary = manifest["corpus"]
        self._folder, self._is_shipped = folder, manifest["shipped"]
        self._home, self._files = folder.absolute(), _book_files(folder)
        self._name = self._name_for(self._files)
        entry: _Entry | None = unpacked(data) if (data := cache.fetch(self._name)) else None
        self._entry = None if entry and entry.warnings and entry.place != str(folder) else entry
        if self._entry:
            pack = PACKS / self.language if self._is_shipped else self._home / store.PACK
            self._analyser = Analyser(self.language, pack, self.settings)
        else:
            self.contents = store.load(folder)

    @property
    def warnings(self) -> list[str]:
        return self._entry.warnings if self._entry else list(self.contents.warnings)

    @property
    def has_layers(self) -> bool:
        """Whether it has rules for more than entities."""
        if self._entry:
            return self._entry.has_layers
        book = self.contents
        written = [*book.grammar.weighted, *book.grammar.later] if book.grammar else []
        return any(rule.layer != ENTITIES for rule in chain(book.rules, written))

    @cached_property
    def contents(self) -> Book:
        folder = self._folder if self._folder.absolute() == self._home else self._home
        if _book_files(folder) != self._files:
            folder = Path(mkdtemp(prefix="patternner-"))
            atexit.register(shutil.rmtree, folder, ignore_errors=True)
            for name, data in self._files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(data)
        book = store.load(folder)
        self._analyser.pack = book.pack
        return book

    def finder(self) -> EntityFinder:
        if self._entry:
            return EntityFinder(lambda: self.contents, None, {}, (self._analyser, self._entry.plan))
        book = self.contents
        finder = EntityFinder(book, None, {})
        if self._is_all_in_the_name(book):
            frequent = islice(book.classes.rows if book.classes else (), KNOWN_WORDS)
            # Chinese words and given lemmas are not known by their form alone.
            forms = () if self.language == "zh" or self.settings.given_tags else frequent
            tables = Lexicon(finder.plan.tables, self.language).knowing(forms)
            plan = finder.plan._replace(tables=tables)
            entry = _Entry(self.warnings, str(self._folder), self.has_layers, plan)
            cache.keep(self._name, packed(entry))
            finder.use(plan)
        return finder

    def _is_all_in_the_name(self, book: Book) -> bool:
        """Not if the files changed meanwhile, or a grammar was edited to reach out of the book."""
        home = GRAMMARS if self._is_shipped else self._home
        sources = map(os.path.abspath, book.grammar.sources if book.grammar else ())
        named = {str(home / name) for name in (_files(home) if self._is_shipped else self._files)}
        return named.issuperset(sources) and _book_files(self._home) == self._files

    def _name_for(self, files: dict[str, bytes]) -> str:
        pack = PACKS / self.language
        shipped = [
            *_files(pack, CONVENTIONS, TAGGER, LISTS).items(),
            *_files(PACKS / "common").items(),
        ]
        shipped += _files(GRAMMARS).items() if self._is_shipped else ()
        versions = sys.version, regex.__version__, *store.libraries(self.language).values()
        parts = [
            part
            for name, data in (*files.items(), *shipped)
            for part in (name.encode(errors="replace"), data)
        ]
        return f"books/{cache.key([_code(), *versions, *parts])}"


def _book_files(folder: Path) -> dict[str, bytes]:
    tops = (path.name for ending in ("rules", "tsv") for path in folder.glob(f"[!.]*.{ending}"))
    return _files(folder, store.MANIFEST, *sorted(tops), *_PARTS)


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


@once
def _code() -> str:
    sources = sorted(Path(cache.__file__).parent.rglob("*.py"))
    return cache.key(path.read_bytes() for path in sources)
