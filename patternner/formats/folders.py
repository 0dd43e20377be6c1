"""Output with a file for each document, into a folder that may hold other files.

The folder's hidden ledger has a line for each file that patternner wrote, with its checksum. Only
a file that matches such a line is ever replaced, and none is removed.
"""

import hashlib
import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from patternner.document import Document
from patternner.errors import Failure
from patternner.files.addresses import is_remote
from patternner.files.atomic import append, draft_folder, is_occupied, put_in_place
from patternner.formats.reporter import WriteReporter

LEDGER = ".patternner-files"


class _LedgerEntry(NamedTuple):
    """A line of the ledger."""

    file: str
    sha256: str
    text: str
    """The checksum of its documents' text, which tells a new version from a namesake."""


class _FileGroup(NamedTuple):
    """Files that are written together or not at all."""

    entries: list[_LedgerEntry]
    documents: int


class OutputFolder:
    """A folder being written. Files wait as drafts until `commit` moves them in."""

    def __init__(self, path: Path, drafts: Path, reporter: WriteReporter) -> None:
        self.path, self._drafts, self._reporter = path, drafts, reporter
        self._groups: list[_FileGroup] = []
        self._taken: set[str] = set()
        self._copies = Counter[str]()
        self._ledger = defaultdict[str, list[_LedgerEntry]](list)
        """By name, in folded case, since the folder may be on a disk that ignores case."""
        with suppress(FileNotFoundError), (path / LEDGER).open("rb") as lines:
            for line in lines:
                with suppress(ValueError, TypeError):  # a damaged line vouches for nothing
                    entry = _LedgerEntry(**json.loads(line))
                    self._ledger[str(entry.file).casefold()].append(entry)

    def add(self, stem: str, files: Mapping[str, bytes], documents: Sequence[Document]) -> str:
        """`files` are by suffix. Returns their stem, which is numbered if another text has it."""
        text = _checksum("\0".join(document.text for document in documents).encode())
        name = stem
        while any(self._is_taken(name + suffix, text) for suffix in files):
            self._copies[stem.casefold()] += 1
            name = f"{stem}~{self._copies[stem.casefold()] + 1}"
        if name != stem:
            self._reporter.remark("repair", "file numbered, since another text has its name", name)
        entries = [self._write_draft(name + suffix, data, text) for suffix, data in files.items()]
        self._groups.append(_FileGroup(entries, len(documents)))
        return name

    def add_document(self, document: Document, files: Mapping[str, bytes]) -> str:
        """Add files that are named after a document's id, made safe to stay inside the folder."""
        stem = re.sub(r"[^\w.~\-]|^\.", "_", document.id).encode()[:200].decode(errors="ignore")
        stem = stem or "document"
        if stem != document.id:
            self._reporter.remark("repair", "id changed to make a file name", stem)
        return self.add(stem, files, [document])

    def commit(self) -> None:
        """Move what was added into the folder. The checks come now, since people may have been
        correcting its files during the run."""
        groups, self._groups, entries = self._groups, [], []
        for group in groups:
            if cause := next(filter(None, map(self._obstacle, group.entries)), None):
                subject = str(self.path / group.entries[-1].file)
                self._reporter.fail(Failure(cause, subject, documents=group.documents))
            else:
                entries += group.entries
        self._move_in(entries)
        self._reporter.written += (self.path / entry.file for entry in entries)

    def update(self, name: str, data: bytes) -> bool:
        """Write a file about the whole folder, unless a person has taken it over."""
        entry = self._write_draft(name, data, "")
        if is_free := not self._obstacle(entry):
            self._move_in([entry])
        return is_free

    def report_undeclared(self, name: str, types: Sequence[str]) -> None:
        """Report the types that a person's own configuration file lacks, if there are any."""
        if types:
            what = f"your {name} was kept, and lacks types"
            self._reporter.remark("doubt", what, f"add {', '.join(types)}")

    def _is_taken(self, name: str, text: str) -> bool:
        """Whether the name belongs to this batch already, or to another text of an earlier one."""
        earlier = self._ledger.get(name.casefold())
        if name.casefold() in self._taken or not earlier:
            return name.casefold() in self._taken
        last = earlier[-1]
        return (last.file, last.text) != (name, text) and is_occupied(self.path / last.file)

    def _write_draft(self, name: str, data: bytes, text: str) -> _LedgerEntry:
        self._taken.add(name.casefold())
        (self._drafts / name).parent.mkdir(parents=True, exist_ok=True)
        (self._drafts / name).write_bytes(data)
        return _LedgerEntry(name, _checksum(data), text)

    def _present(self, name: str) -> str | None:
        """The checksum of the folder's file; empty for what is no file, and None for nothing."""
        if not is_occupied(path := self.path / name):
            return None
        return _checksum(path.read_bytes()) if path.is_file() else ""

    def _obstacle(self, entry: _LedgerEntry) -> str | None:
        """Why the folder's file of this name may not be replaced, if it may not."""
        path, present = self.path / entry.file, self._present(entry.file)
        if present in (None, entry.sha256):
            return None
        earlier = self._ledger.get(entry.file.casefold(), ())
        if not earlier or path.is_symlink():
            cause = "is not on record as patternner's"
        elif all(present != version.sha256 for version in earlier):
            cause = "was changed after patternner wrote it"
        elif not is_remote(path) and not os.access(path, os.W_OK):
            cause = "is read-only"
        else:
            return None
        return f"{path} {cause}, so it stays as it is. Remove it, or name another folder."

    def _move_in(self, entries: Sequence[_LedgerEntry]) -> None:
        new = [entry for entry in entries if self._present(entry.file) != entry.sha256]
        if not new:
            return
        # The ledger goes first, so that a kill leaves no file of ours without its line.
        lines = (f"{json.dumps(entry._asdict())}\n" for entry in new)
        append(self.path / LEDGER, "".join(lines).encode())
        for entry in new:
            if not is_remote(self.path):
                (self.path / entry.file).parent.mkdir(parents=True, exist_ok=True)
            put_in_place(self._drafts / entry.file, self.path / entry.file)


@contextmanager
def output_folder(out: Path, reporter: WriteReporter) -> Iterator[OutputFolder]:
    """Its files join the folder once the block has ended without an error."""
    with draft_folder(out) as drafts:
        yield (folder := OutputFolder(out, drafts, reporter))
        folder.commit()


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
