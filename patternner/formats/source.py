"""An open input file, as a reader sees it."""

import io
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, TypeAlias

from patternner.errors import InputError, PatternnerError
from patternner.files.decoding import DecodedText, Undecodable, decode_with_guess
from patternner.files.reading import is_compressed, plain_name
from patternner.formats import limits
from patternner.formats.notes import Kind, Note, Report

_BLOCK_BYTES = 1 << 20
_SAMPLE_CHARACTERS = 100_000

Columns: TypeAlias = tuple[int, int] | str
"""The numbers of the token's and the tag's column; or the name of a column, key or layer."""


def split_lines(text: str) -> list[str]:
    """Split at line ends only: str.splitlines also cuts at characters that a token may hold."""
    # CR CR LF is what Windows makes of a CRLF that is written in text mode.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n").split("\n")


def companion_file(other: Path, suffix: str) -> Path:
    """The .txt or .ann file that goes with the other. Both are compressed, or neither."""
    return plain_name(other).with_suffix(suffix + other.suffix * is_compressed(other))


def cut_short(error: InputError) -> InputError:
    """The same error, as one that kept the rest of its file from being read."""
    error.cuts_short = True
    return error


@dataclass
class Options:
    """The settings of one call to `read`, and what its files have shown so far."""

    encoding: str | None
    language: str | None
    columns: Columns | None
    report: Report | None
    on_error: Callable[[InputError], None] | None
    book_types: frozenset[str] | None = None
    """Given when the input is to be annotated. A file is then plain text unless its name, or a
    sign beyond doubt, says otherwise."""
    types: set[str] = field(default_factory=set)

    def fail(self, error: InputError) -> None:
        """Give up on one file or record, and on the whole run unless the caller goes on."""
        if self.on_error is None:
            raise error
        self.on_error(error)


@dataclass
class Source:
    path: Path
    name: str
    """What its documents' ids are made from."""
    stream: BinaryIO
    options: Options
    legacy: str | None = None
    """The encoding guessed so far, which also serves for its records and its companion files."""
    record: str = ""
    """Which record is being read, where a line number would not tell."""
    first_line: int = 1
    """More than 1 if the stream is a later block of the file."""
    unended_line: int | None = None
    """The last line, if it has no line end, as when a file was cut off."""

    @cached_property
    def suffix(self) -> str:
        """In lower case, and without .gz."""
        return plain_name(self.path).suffix.lower()

    @property
    def column_name(self) -> str | None:
        return self.options.columns if isinstance(self.options.columns, str) else None

    def within(self, record: str) -> "Source":
        return replace(self, record=record)

    def note(self, kind: Kind, what: str, detail: str = "", line: int | None = None) -> None:
        if self.options.report:
            detail = ": ".join(filter(None, (self.record, detail)))
            self.options.report(Note(self.path, line, kind, what, detail))

    def set_aside(
        self, format: str, what: str, detail: str = "", line: int | None = None, kind: Kind = "loss"
    ) -> None:
        """Make a note that does not apply if the document is written in the format it came in."""
        if self.options.report:
            detail = ": ".join(filter(None, (self.record, detail)))
            self.options.report(Note(self.path, line, kind, what, detail, format))

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(f"{self.record}: {cause}" if self.record else cause, self.path, line)

    def check_type(self, name: str, line: int | None) -> None:
        """Report an entity type that differs only in case from one that came before."""
        if name in self.options.types:
            return
        for other in sorted(self.options.types):
            if other.casefold() == name.casefold():
                detail = f"{name!r} beside {other!r} is a likely slip; they are kept as two types"
                self.note("doubt", "types differ only in case", detail, line)
        self.options.types.add(name)

    @cached_property
    def sample(self) -> str:
        """The start of the text, by which its format is recognised."""
        try:
            return self._first_decoded.text[:_SAMPLE_CHARACTERS]
        except Undecodable as error:
            if error.line is None:
                raise
            # A format with a record on each line loses only the damaged one.
            return self._first_block.decode("utf-8-sig", "replace")[:_SAMPLE_CHARACTERS]

    @cached_property
    def head(self) -> bytes:
        """The first bytes, in which ASCII signs can be looked for whatever the encoding."""
        return self._first_block.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")

    def text(self) -> str:
        data = self.data()
        is_one_block = len(data) == len(self._first_block)
        return self._noted(self._first_decoded if is_one_block else self._decoded(data))

    def data(self) -> bytes:
        """All the bytes, decompressed."""
        return self._with_rest(self._first_block)

    def _with_rest(self, start: bytes) -> bytes:
        if len(start) >= _BLOCK_BYTES and self.path.is_file() and not is_compressed(self.path):
            limits.check_size(self.path.stat().st_size)
        blocks, size = [start], len(start)
        while block := self.stream.read(_BLOCK_BYTES):
            blocks.append(block)
            limits.check_size(size := size + len(block))
        return b"".join(blocks)

    def records(self) -> Iterator[tuple[int, str]]:
        """The lines that are not blank, with their numbers, without holding the whole file."""
        for first, block in self.blocks():
            if not block.endswith(b"\n"):
                self.unended_line = first + block.count(b"\n")
            for number, line in enumerate(self._lines(block, first), first):
                if line.strip():
                    yield number, line

    def blocks(self) -> Iterator[tuple[int, bytes]]:
        """Runs of whole lines, each with the number of its first."""
        block, number = self._first_block, self.first_line
        while block:
            yield number, block
            number += block.count(b"\n")
            block = self._next_block()

    def _lines(self, block: bytes, first: int) -> Iterator[str]:
        with suppress(PatternnerError):
            text, guess = self._decoded(block)
            if not guess:
                yield from text.removesuffix("\n").split("\n")
                return
        # Records are often gathered from many places, and one stray byte must not garble the rest.
        for number, line in enumerate(io.BytesIO(block), first):
            try:
                yield self._noted(self._decoded(line), number)
            except PatternnerError as error:
                fault = self.error(str(error), number)
                self.options.fail(cut_short(fault) if number == self.unended_line else fault)
                yield ""

    @cached_property
    def _first_block(self) -> bytes:
        return self._next_block()

    @cached_property
    def _first_decoded(self) -> DecodedText:
        return self._decoded(self._first_block)

    def _next_block(self) -> bytes:
        block = self.stream.read(_BLOCK_BYTES)
        if len(block) < _BLOCK_BYTES:
            return block
        # UTF-16 cannot be cut at a newline byte.
        if b"\0" in block[:100]:
            return self._with_rest(block)
        rest = self.stream.readline(limits.LARGEST_FILE)
        limits.check_size(len(block) + len(rest))
        return block + rest

    def _decoded(self, data: bytes) -> DecodedText:
        result = decode_with_guess(data, self.options.encoding, self.options.language, self.legacy)
        self.legacy = result.guess or self.legacy
        return result

    def _noted(self, result: DecodedText, line: int | None = None) -> str:
        """The text, with a note if its encoding was guessed."""
        text, guess = result
        if guess:
            detail = f"read as {guess}; give --encoding if that is wrong"
            self.note("repair", "not UTF-8", detail, line)
        return text
