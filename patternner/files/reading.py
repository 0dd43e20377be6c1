"""Reading files, compressed or not, with errors that name the file."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from patternner.errors import InputError, PatternnerError
from patternner.files.decoding import Undecodable, decode


def read_text(path: Path | str, encoding: str | None = None, language: str | None = None) -> str:
    """A file's text, with its line ends as they are."""
    with reading(path):
        return decode(Path(path).read_bytes(), encoding, language)


def is_blank(path: Path) -> bool:
    """Whether a file has only blanks and byte-order marks, or the zeros that a crash leaves."""
    with reading(path):
        return not path.read_bytes().strip(b" \t\r\n\0\xef\xbb\xbf\xfe\xff")


def is_compressed(path: Path) -> bool:
    return path.name.lower().endswith(".gz")


def plain_name(path: Path) -> Path:
    """The path that a file would have once decompressed."""
    return path.with_suffix("") if is_compressed(path) else path


def open_bytes(path: Path) -> BinaryIO:
    return cast(BinaryIO, gzip.open(path)) if is_compressed(path) else path.open("rb")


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
    except OSError as error:
        cause = f"cannot be read: {error.strerror or error}. Check the path and its permissions."
        raise InputError(cause, path) from None
