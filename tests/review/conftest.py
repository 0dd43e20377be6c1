import pytest

import patternner
from tests.examples import STAFF, tagged

HOSTILE = '<script>document.title = "run"</script> <img src=x onerror=alert(1)>'


@pytest.fixture(scope="session")
def hostile():
    return HOSTILE


@pytest.fixture(scope="session")
def corpus():
    """Markup stands in its text and in an id, next to the places where rules match."""
    last = tagged("Later, <pers>Kim Voss</pers> flew to work with HOSTILE", id=HOSTILE)
    last = patternner.Document(last.text.replace("HOSTILE", HOSTILE), last.entities, last.id)
    return [tagged(STAFF, id="staff"), last]


@pytest.fixture(scope="session")
def mined(corpus):
    return patternner.mine(corpus, language="en", support=3, preset="cues", max_rules=400)


@pytest.fixture
def folder(mined, tmp_path):
    mined.save(tmp_path / "book")
    return tmp_path / "book"
