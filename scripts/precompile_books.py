"""Compile the books that ship into a folder, as the entries that the cache would hold of them.

python -m scripts.precompile_books FOLDER
"""

import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from patternner.files import cache
from patternner.rulebook import load, shipped_languages
from patternner.text.dictionary import has_dictionary


def main() -> None:
    with TemporaryDirectory() as scratch:
        os.environ[cache.VARIABLE] = scratch
        for language in shipped_languages():
            load(language)("")
            has_dictionary(language)
        # What went into a plan is not needed beside it.
        shutil.rmtree(cache.folder() / "lists", ignore_errors=True)
        shutil.copytree(cache.folder(), sys.argv[1], copy_function=shutil.copyfile)
        Path(sys.argv[1]).chmod(0o755)


if __name__ == "__main__":
    main()
