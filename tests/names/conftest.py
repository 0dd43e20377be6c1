from dataclasses import replace

import pytest

import patternner
from patternner.rulebook import RuleBook
from tests.cli.conftest import run, staff_book  # noqa: F401
from tests.examples import hand_made, markup

RULES = """\
<*> -3
'met' <whole pers> case:capital </pers> +8
'met' <whole pers> case:capital case:capital </pers> +12
to <whole loc> case:capital </loc> +8
near <whole loc> case:capital </loc> +3.4
"""


@pytest.fixture
def folder(tmp_path):
    """It finds a person after `met`, a place after `to`, and a doubtful one after `near`."""
    book = hand_made(RULES).contents
    summary = replace(book.summary, entities={"pers": 1, "loc": 1, "org": 1})
    RuleBook(replace(book, summary=summary)).save(tmp_path / "hand")
    return tmp_path / "hand"


@pytest.fixture
def tag(folder):
    """A text with inline tags, from the book as it now is on disk."""
    return lambda text: markup(patternner.load(folder)(text)).strip()


@pytest.fixture
def letter(tmp_path):
    """Write a TEI file with this body, and give its path."""

    def letter(body, name="drafts/letter.xml"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        tei = '<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader/><text><body>{}</body></text></TEI>'
        path.write_text(tei.format(body), "utf-8")
        return path

    return letter
