"""What a reader is given: an open input file, and the options that it is read with."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, TypeAlias, TypeVar

from patternner.errors import InputError, PatternnerError
from patternner.files.decoding import DecodedText, Undecodable, decode_with_guess
from patternner.files.reading import is_compressed, plain_name
from patternner.formats import limits
from patternner.formats.notes import Kind, Note, Report

_BLOCK_BYTES = 1 << 20
_SAMPLE_CHARACTERS = 100_000
_JSON_OPENING = rb'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:'
_XML_OPENING = rb"(?s)\s*(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE[^>]*>\s*)*+<([\w:.-]+)"
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

Columns: TypeAlias = tuple[int, int] | str
"""The numbers of the token's and the tag's column; or the name of a column, key or layer."""


def split_lines(text: str) -> list[str]:
    """Split at line ends only: str.splitlines also cuts at characters that a token may hold."""
    # CR CR LF is what Windows makes of a CRLF that is written in text mode.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n").split("\n")


def companion_file(path: Path, suffix: str) -> Path:
    """The .txt or .ann file that goes with one of brat's. Both are compressed, or neither."""
    return plain_name(path).with_suffix(suffix + path.suffix * is_compressed(path))


def cut_short(error: InputError) -> InputError:
    """The same error, as one that kept the rest of its file from being read."""
    error.cuts_short = True
    return error


@dataclass(frozen=True)
class ReadOptions:
    """How the input is to be read, and where the readers' notes and errors go."""

    format: str | None = None
    encoding: str | None = None
    language: str | None = None
    columns: Columns | None = None
    book_types: frozenset[str] | None = None
    """Given when the input is to be annotated. A file is then plain text unless its name, or a
    sign beyond doubt, says otherwise."""
    report: Report | None = None
    on_error: Callable[[InputError], None] | None = None
    types_seen: set[str] = field(default_factory=set, init=False)
    """The entity types that have been read with these options. A copy starts with none."""

    def reporting_to(self, keep: Callable[[Note | InputError], None]) -> "ReadOptions":
        return replace(self, report=keep, on_error=keep)

    def fail(self, error: InputError) -> None:
        """Give up on one file or record, and on the whole run unless the caller goes on."""
        if self.on_error is None:
            raise error
        self.on_error(error)


@dataclass
class Source:
    """An input file. It gives a reader its bytes, text or lines, and takes the reader's notes."""

    path: Path
    name: str
    """What its documents' ids are made from."""
    stream: BinaryIO
    options: ReadOptions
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

    def document_id(self, number: int, count: int) -> str:
        """For a document without an id: the file's name, numbered if the file holds several."""
        return f"{self.name}-{number}" if count > 1 else self.name

    def within(self, record: str) -> "Source":
        """The same file, with notes and errors that name this record."""
        return replace(self, record=record)

    def note(
        self, kind: Kind, what: str, detail: str = "", line: int | None = None, *, kept_by: str = ""
    ) -> None:
        """`kept_by` is a format whose writer puts the thing back, so that nothing is then lost."""
        if self.options.report:
            detail = ": ".join(filter(None, (self.record, detail)))
            self.options.report(Note(self.path, line, kind, what, detail, kept_by))

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(f"{self.record}: {cause}" if self.record else cause, self.path, line)

    def read_each(
        self, items: Iterable[_Item], read: Callable[[_Item], _Result]
    ) -> Iterator[_Result]:
        """Read records, rows or the like. A bad one is reported, and spoils only itself."""
        for item in items:
            try:
                result = read(item)
            except InputError as error:
                self.options.fail(error)
            else:
                yield result

    def check_type(self, name: str, line: int | None) -> None:
        """Report an entity type that differs only in case from one that came before."""
        seen = self.options.types_seen
        if name in seen:
            return
        for earlier in sorted(seen):
            if earlier.casefold() == name.casefold():
                detail = f"{name!r} beside {earlier!r} is a likely slip; they are kept as two types"
                self.note("doubt", "types differ only in case", detail, line)
        seen.add(name)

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

    @cached_property
    def is_json(self) -> bool:
        """Whether it opens like a JSON object, or an array of them."""
        return re.match(_JSON_OPENING, self.head) is not None

    @cached_property
    def xml_root(self) -> str:
        """The root element's name without its prefix. Empty if the file does not open like XML."""
        match = re.match(_XML_OPENING, self.head)
        return match[1].decode().rpartition(":")[2] if match else ""

    def text(self) -> str:
        data = self.data()
        is_one_block = len(data) == len(self._first_block)
        return self._text_of(self._first_decoded if is_one_block else self._decode(data))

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

    def lines(self) -> Iterator[tuple[int, str]]:
        """The lines that are not blank, with their numbers, without holding the whole file."""
        for first, block in self.blocks():
            if not block.endswith(b"\n"):
                self.unended_line = first + block.count(b"\n")
            for number, line in enumerate(self._decode_lines(block, first), first):
                if line.strip():
                    yield number, line

    def blocks(self) -> Iterator[tuple[int, bytes]]:
        """Runs of whole lines, each with the number of its first."""
        block, number = self._first_block, self.first_line
        while block:
            yield number, block
            number += block.count(b"\n")
            block = self._next_block()

    def _decode_lines(self, block: bytes, first: int) -> Iterator[str]:
        with suppress(PatternnerError):
            text, guess = self._decode(block)
            if not guess:
                yield from text.removesuffix("\n").split("\n")
                return
        # Records are often gathered from many places, and one stray byte must not garble the rest.
        for number, line in enumerate(io.BytesIO(block), first):
            try:
                yield self._text_of(self._decode(line), number)
            except PatternnerError as error:
                fault = self.error(str(error), number)
                self.options.fail(cut_short(fault) if number == self.unended_line else fault)
                yield ""

    @cached_property
    def _first_block(self) -> bytes:
        return self._next_block()

    @cached_property
    def _first_decoded(self) -> DecodedText:
        return self._decode(self._first_block)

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

    def _decode(self, data: bytes) -> DecodedText:
        result = decode_with_guess(data, self.options.encoding, self.options.language, self.legacy)
        self.legacy = result.guess or self.legacy
        return result

    def _text_of(self, result: DecodedText, line: int | None = None) -> str:
        """The text, with a note if its encoding was guessed."""
        text, guess = result
        if guess:
            detail = f"read as {guess}; give --encoding if that is wrong"
            self.note("repair", "not UTF-8", detail, line)
        return text
