import pytest

import patternner


@pytest.fixture(scope="session")
def book(sample):
    return patternner.mine(sample[:45], language="en")


@pytest.fixture(scope="session")
def with_cues(sample):
    return patternner.mine(sample[:45], language="en", preset="cues", support=7, confidence=0.7)


@pytest.fixture(scope="session")
def saved(book, tmp_path_factory):
    book.save(folder := tmp_path_factory.mktemp("default") / "book")
    return folder
