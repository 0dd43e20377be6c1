"""A user's answers, in a folder of ordinary files that `mine` and `evaluate` read.

A file is read anew whenever it has changed, so it may be edited by hand at any time.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from patternner.book.folder.transaction import file_stamps, locked
from patternner.document import Document
from patternner.files.atomic import folder_target, replacing, target_of, writing
from patternner.files.reading import is_blank
from patternner.formats import read, write
from patternner.learn.raw.seeds import NOT_AN_ENTITY, read_seeds, seeds_bytes

T = TypeVar("T")

SEEDS, SENTENCES, HELD_OUT = "seeds.tsv", "sentences.jsonl", "held-out.jsonl"
"""Mining learns from the first two. The last has the sentences that were drawn at random."""


class Answers:
    def __init__(self, folder: Path, language: str) -> None:
        self.folder, self._language = folder, language
        self._sentences: dict[str, tuple[object, Mapping[str, Document]]] = {}

    def seeds(self) -> dict[str, str]:
        """The type of each name."""
        return read_seeds(self.folder / SEEDS, self._language) if self._has(SEEDS) else {}

    def sentences(self, file: str) -> Mapping[str, Document]:
        """By id."""
        stamp, known = self.stamp(file), self._sentences.get(file)
        if not known or known[0] != stamp:
            path = self.folder / file
            documents = (
                read([path], format="jsonl", language=self._language) if self._has(file) else ()
            )
            known = self._sentences[file] = stamp, {each.id: each for each in documents}
        return known[1]

    def stamp(self, file: str) -> tuple[int, int, int] | None:
        """The file's inode, time of change and size."""
        return file_stamps(self.folder).get(self.folder / file)

    def types(self) -> list[str]:
        """Those that any answer has."""
        documents = [*self.sentences(SENTENCES).values(), *self.sentences(HELD_OUT).values()]
        marked = (entity.type for document in documents for entity in document.entities)
        names = dict.fromkeys([*self.seeds().values(), *marked])
        return [name for name in names if name != NOT_AN_ENTITY]

    def store_seeds(self, changes: Mapping[str, str | None]) -> None:
        """None takes a name out."""
        with locked(self._made_folder()):
            seeds = _merged(self.seeds(), changes)
            with replacing(self.folder / SEEDS) as file:
                file.write(seeds_bytes(seeds))

    def store_sentences(self, file: str, changes: Mapping[str, Document | None]) -> None:
        with locked(self._made_folder()):
            if sentences := _merged(self.sentences(file), changes):
                write(sentences.values(), "jsonl", self.folder / file)
            else:  # `mine` refuses an empty corpus
                target_of(self.folder / file).unlink(missing_ok=True)

    def _has(self, file: str) -> bool:
        return (self.folder / file).is_file() and not is_blank(self.folder / file)

    def _made_folder(self) -> Path:
        with writing(self.folder):
            folder_target(self.folder).mkdir(exist_ok=True)
        return self.folder


def _merged(stored: Mapping[str, T], changes: Mapping[str, T | None]) -> dict[str, T]:
    return {key: value for key, value in {**stored, **changes}.items() if value is not None}
