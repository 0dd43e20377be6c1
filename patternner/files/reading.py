"""Reading files, compressed or not, with errors that name the file."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from patternner.errors import InputError, PatternnerError
from patternner.files.addresses import cause_of, is_remote, is_store_error, locate
from patternner.files.decoding import Undecodable, decode


def read_text(path: Path | str, encoding: str | None = None, language: str | None = None) -> str:
    """A file's text, with its line ends as they are."""
    with reading(path):
        return decode(locate(path).read_bytes(), encoding, language)


def is_blank(path: Path) -> bool:
    """Whether a file has only blanks and byte-order marks, or the zeros that a crash leaves."""
    with reading(path):
        return not path.read_bytes().strip(b" \t\r\n\0\xef\xbb\xbf\xfe\xff")


def is_compressed(path: Path) -> bool:
    return path.name.lower().endswith(".gz")


def plain_name(path: Path) -> Path:
    """The path that a file would have once decompressed."""
    return path.with_suffix("") if is_compressed(path) else path


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    with path.open("rb") as file:
        # The `readline` of fsspec's files takes no limit.
        stream = io.BufferedReader(cast(io.RawIOBase, file)) if is_remote(path) else file
        yield cast(BinaryIO, gzip.GzipFile(fileobj=stream) if is_compressed(path) else stream)


def position_in_file(stream: BinaryIO) -> int:
    """How far a stream from `open_bytes` has been read, in the bytes that the file has on disk."""
    return getattr(stream, "fileobj", stream).tell()


@contextmanager
def reading(path: Path | str) -> Iterator[None]:
    """Put the file's name on whatever goes wrong while it is read."""
    try:
        yield
    except InputError:
        raise
    except PatternnerError as error:
        line = error.line if isinstance(error, Undecodable) else None
        raise InputError(str(error), path, line) from None
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        cause = f"this is not a whole gzip file ({error}). Copy it again, or drop the .gz."
        raise InputError(cause, path) from None
    except Exception as error:
        if not (isinstance(error, OSError) or is_store_error(error)):
            raise
        cause = f"cannot be read: {cause_of(error)}. Check the path and its permissions."
        raise InputError(cause, path) from None
