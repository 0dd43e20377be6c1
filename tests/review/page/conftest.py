"""The page in Chromium. The tests share one browser, and each has its own copy of a small book."""

import shutil
from dataclasses import replace
from itertools import islice
from threading import Thread

import pytest
from werkzeug.serving import make_server

import patternner
from patternner.book.word_lists import list_text, sides
from patternner.review.page.server import create_app
from patternner.review.page.workspace import Workspace
from patternner.text.learned_lists import is_learned
from tests.examples import STAFF, tagged
from tests.layers.conftest import small_folder, story  # noqa: F401

_USED = {*tagged(STAFF).text.replace(".", "").split(), "São Paulo", "Zürich"}


class Site:
    """A server for a book, which can be stopped and started again at the same address."""

    def __init__(self, folder, corpus, **options):
        self.folder, self.corpus, self._options, self.port = folder, corpus, options, 0
        self.start()

    def start(self):
        app = create_app(Workspace(self.folder, self.corpus, **self._options))
        self._server = make_server("127.0.0.1", self.port, app, threaded=True)
        self.port = self._server.port
        self.address = f"http://127.0.0.1:{self.port}/"
        self._thread = Thread(target=self._server.serve_forever, args=[0.01])
        self._thread.start()

    def stop(self):
        self._server.shutdown()
        self._thread.join()

    def verdicts(self):
        """What is on disk: by id, the kind and the note."""
        stored = patternner.Review(self.folder).verdicts
        return {key: (verdict.kind, verdict.note) for key, verdict in stored.items()}


def shortened(book):
    """With only the top of its classes and of its longest lists, so that it opens quickly."""
    lists = dict(book.lists)
    for name in filter(lambda name: is_learned(lists[name]), lists):
        public, private = sides(lists[name])
        lists[name] = list_text([], public[:300], private)
    for name in {"given_name", "surname", "city"} & lists.keys():
        kept = (line for n, line in enumerate(lists[name].splitlines()) if n < 600 or line in _USED)
        lists[name] = "\n".join([*kept, ""])
    rows = book.classes and dict(islice(book.classes.rows.items(), 20_000))
    classes = book.classes and replace(book.classes, rows=rows)
    return patternner.RuleBook(replace(book, lists=lists, classes=classes))


@pytest.fixture(scope="session")
def saved(mined, tmp_path_factory):
    shortened(mined.contents).save(folder := tmp_path_factory.mktemp("saved") / "book")
    return folder


@pytest.fixture
def folder(saved, tmp_path):
    return shutil.copytree(saved, tmp_path / "book")


@pytest.fixture
def client(folder, corpus):
    return create_app(Workspace(folder, corpus)).test_client()


@pytest.fixture
def site(folder, corpus):
    yield (site := Site(folder, corpus))
    site.stop()


@pytest.fixture(scope="session")
def saved_linked(small_folder, tmp_path_factory):  # noqa: F811
    folder = tmp_path_factory.mktemp("saved") / "linked"
    shortened(patternner.load(small_folder / "book").contents).save(folder)
    return folder


@pytest.fixture
def linked_site(saved_linked, tmp_path):
    """For a book with relations and events."""
    shutil.copytree(saved_linked, tmp_path / "linked")
    yield (site := Site(tmp_path / "linked", list(story(1, 8))))
    site.stop()


@pytest.fixture(scope="session")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("there is no chromium on PATH")
    playwright.expect.set_options(timeout=30_000)
    with playwright.sync_playwright() as driver:
        flags = ["--disable-gpu", "--disable-quic", "--disable-sync"]
        browser = driver.chromium.launch(executable_path=program, args=flags)
        yield browser.new_context(viewport={"width": 1280, "height": 760})


@pytest.fixture
def visit(browser):
    """Opens a tab. A script's error, an alert or a request to elsewhere fails the test."""
    faults = []

    def visit(address, ready="#rule .line"):
        page = browser.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", lambda box: (box.type == "alert" and faults.append(box), box.accept()))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent.url))
        page.on("response", lambda answer: answer.status == 500 and faults.append(answer.url))
        page.goto(address)
        page.wait_for_selector(ready, timeout=120_000)
        return page

    yield visit
    for page in browser.pages:
        page.close()
    assert not faults


@pytest.fixture
def page(site, visit):
    return visit(site.address)
