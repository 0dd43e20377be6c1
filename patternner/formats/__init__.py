"""Reading and writing documents. Each format has a module, and a row in `table`.

The modules here are shared by all formats. The formats themselves are in the subpackages, and are
imported only when a file needs them.
"""

from patternner.formats.notes import Note
from patternner.formats.reading import read
from patternner.formats.table import FORMATS
from patternner.formats.writing import refuse_overwriting, write

__all__ = ["FORMATS", "Note", "read", "refuse_overwriting", "write"]
