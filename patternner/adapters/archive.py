"""A rule book as bytes, for libraries that keep a model in one piece.

A book in memory points at its pack's files. Its saved folder does not, so that is what travels.
"""

import shutil
import weakref
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from patternner.rulebook import RuleBook, load


def packed(book: RuleBook) -> bytes:
    """The book's folder as a zip file. The same book gives the same bytes."""
    data = BytesIO()
    with TemporaryDirectory() as scratch, ZipFile(data, "w") as archive:
        book.save(folder := Path(scratch, "book"))
        for path in sorted(filter(Path.is_file, folder.rglob("*"))):
            undated = ZipInfo(path.relative_to(folder).as_posix())
            archive.writestr(undated, path.read_bytes(), ZIP_DEFLATED, compresslevel=1)
    return data.getvalue()


def unpacked(data: bytes) -> RuleBook:
    """The book, in a private folder that lasts as long as it does."""
    folder = Path(mkdtemp(prefix="patternner-"))
    try:
        with ZipFile(BytesIO(data)) as archive:
            archive.extractall(folder)
        book = load(folder)
    except BaseException:
        shutil.rmtree(folder)
        raise
    weakref.finalize(book.contents, shutil.rmtree, folder, ignore_errors=True)
    return book
