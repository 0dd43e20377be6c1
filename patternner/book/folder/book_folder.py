"""A book's folder as it is now, compared with what its manifest says that mining wrote."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from patternner.book.contents import RULE_FILES
from patternner.book.folder.manifest import Manifest, digest, quotes_names
from patternner.book.folder.mined_copies import copy_of, decode_copy, original_of
from patternner.book.word_lists import NAME_LISTS
from patternner.files.reading import read_text, reading
from patternner.settings import Settings
from patternner.text.pack import Pack


class BookFolder:
    """The files of one book, which are named by their paths within its folder."""

    def __init__(self, path: Path) -> None:
        self.path, self.manifest = path, Manifest.read(path)
        self.language = self.manifest.language

    def has(self, name: str) -> bool:
        return (self.path / name).exists()

    def read_bytes(self, name: str) -> bytes:
        with reading(path := self.path / name):
            return path.read_bytes()

    def read_text(self, name: str) -> str:
        return read_text(self.path / name, None, self.language)

    def as_mined(self, name: str, text: str) -> str | None:
        """What a file that now has this text held before it was edited, if that is still known."""
        if self.has(copy_of(name)):
            return decode_copy(self.read_bytes(copy_of(name)), text)
        return None if name in self.manifest.files else ""

    @cached_property
    def editable(self) -> set[str]:
        """The files in which a hand edit is a verdict."""
        return {*RULE_FILES, NAME_LISTS, *filter(None, map(original_of, self.manifest.files))}

    @cached_property
    def changed(self) -> set[str]:
        """The book's files that are there, and not as mining wrote them."""
        mined = self.manifest.files
        present = filter(self.has, {*mined, *self.editable})
        return {name for name in present if digest(self.read_bytes(name)) != mined.get(name)}

    @cached_property
    def lacks_names(self) -> bool:
        """Whether this is a copy for sharing, which leaves out all the files called names.*"""
        private = list(filter(quotes_names, self.manifest.files))
        return bool(private) and not any(map(self.has, private))

    @property
    def settings(self) -> Settings:
        """A copy that lacks its names counts as a book that was mined without them."""
        settings = self.manifest.settings
        return replace(settings, names=False) if self.lacks_names else settings

    @cached_property
    def pack(self) -> Pack:
        return self.manifest.pack(self.path)
