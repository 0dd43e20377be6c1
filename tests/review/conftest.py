import shutil
import subprocess
import sys

import pytest

import patternner
from patternner.review.page.server import create_app
from patternner.review.page.session import ReviewSession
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


@pytest.fixture
def client(folder, corpus):
    return create_app(ReviewSession(patternner.Review(folder), corpus)).test_client()


@pytest.fixture(scope="session")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("there is no chromium on PATH")
    with playwright.sync_playwright() as driver:
        flags = ["--disable-gpu", "--disable-quic", "--disable-sync"]
        yield driver.chromium.launch(executable_path=program, args=flags)


@pytest.fixture(scope="session")
def served(mined, corpus, tmp_path_factory):
    """The real command, running: its address and its book."""
    work = tmp_path_factory.mktemp("served")
    mined.save(work / "book")
    patternner.write(corpus, "jsonl", work / "corpus.jsonl")
    command = [sys.executable, "-m", "patternner", "review", "--model", "book", "corpus.jsonl"]
    with subprocess.Popen(command, cwd=work, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:")
            yield address, work / "book"
        finally:
            server.terminate()


@pytest.fixture
def page(browser, served):
    """The open page. A script's error, an alert or a request to elsewhere fails the test."""
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    page, faults = browser.new_page(viewport={"width": 1366, "height": 768}), []
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog), dialog.dismiss()))
    page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    page.on("request", lambda sent: sent.url.startswith(served[0]) or faults.append(sent.url))
    page.goto(served[0])
    page.wait_for_selector("#rule .line", timeout=60_000)
    yield page
    page.close()
    assert not faults
