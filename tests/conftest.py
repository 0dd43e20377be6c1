import os
from pathlib import Path

import pytest

import patternner
from patternner.book.compiled import stored as stored_book
from patternner.files.resources import SAMPLE


@pytest.fixture(scope="session", autouse=True)
def few_known_words():
    """Each book that a test opens would otherwise take a second longer to compile."""
    stored_book.KNOWN_WORDS = 200


@pytest.fixture(scope="session")
def corpora():
    """The folder of public corpora; tests that need it are skipped without it."""
    folder = os.environ.get("PATTERNNER_DATA")
    if not folder:
        pytest.skip("set PATTERNNER_DATA to the folder of corpora")
    return Path(folder).resolve()


@pytest.fixture
def write(tmp_path):
    """Write a file, by default a grammar's main one, and give its path."""

    def write(text, name="main.rules"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    return write


@pytest.fixture
def grammar(write):
    return lambda text, language="en": patternner.load_grammar(write(text), language=language)


@pytest.fixture(scope="session")
def sample():
    return list(patternner.read([SAMPLE]))


@pytest.fixture(scope="session")
def paper_book(sample):
    return patternner.mine(sample, language="en", preset="paper")
