"""A rule book as bytes, for libraries that keep a model in one piece.

Its saved folder is what travels, since that opens in every later release.
"""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from patternner.rulebook import RuleBook, load


def zip_book(book: RuleBook) -> bytes:
    """The book's folder as a zip file. The same book gives the same bytes."""
    data = BytesIO()
    with TemporaryDirectory() as scratch, ZipFile(data, "w") as archive:
        book.save(folder := Path(scratch, "book"))
        for path in sorted(filter(Path.is_file, folder.rglob("*"))):
            undated = ZipInfo(path.relative_to(folder).as_posix())
            archive.writestr(undated, path.read_bytes(), ZIP_DEFLATED, compresslevel=1)
    return data.getvalue()


def unzip_book(data: bytes) -> RuleBook:
    """The book that `zip_book` was given."""
    with TemporaryDirectory(prefix="patternner-") as folder, ZipFile(BytesIO(data)) as archive:
        archive.extractall(folder)
        return load(Path(folder))
