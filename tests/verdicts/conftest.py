import io
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import patternner
from patternner.cli import main
from patternner.files.resources import PACKS, SAMPLE
from patternner.learn.corpus import Corpus
from patternner.text.pack import VECTORS
from patternner.text.vectors import Vectors
from tests.cli.conftest import Ran

FILES = sorted(SAMPLE.glob("*.txt"))


def mine_with_few_words(monkeypatch):
    """Learned lists have all of the pack's words, and these tests copy and read them often."""
    vectors = Vectors.load(PACKS / "en" / VECTORS)
    few = replace(vectors, words=vectors.words[:3000], codes=vectors.codes[:3000])
    monkeypatch.setattr(Corpus, "vectors", few)


def mine_small(corpus, out, **settings):
    with pytest.MonkeyPatch.context() as monkeypatch:
        mine_with_few_words(monkeypatch)
        patternner.mine(corpus, language="en", **settings).save(out)


@pytest.fixture(scope="session")
def small_folder(tmp_path_factory):
    """A book from the first texts of the sample, in `book` beside its corpus `first`, with more
    of them in `more` and others in `unseen`. Tests change only copies."""
    folder = tmp_path_factory.mktemp("verdicts")
    for name, files in {"first": FILES[:7], "more": FILES[7:10], "unseen": FILES[54:]}.items():
        (folder / name).mkdir()
        for path in files:
            shutil.copy(path, folder / name)
    mine_small(folder / "first", folder / "book", max_rules=60)
    return folder


@pytest.fixture
def run(small_folder, tmp_path, monkeypatch, capsys):
    """Run a command in a copy of that folder, and check its status."""
    shutil.copytree(small_folder, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    mine_with_few_words(monkeypatch)

    def run(command, stdin="", status=0):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        with pytest.raises(SystemExit) as ended:
            main(shlex.split(command))
        ran = Ran(ended.value.code, *capsys.readouterr())
        assert ran.status == status, ran.err
        return ran

    return run


@pytest.fixture(scope="session")
def cues_folder(small_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cues")
    mine_small(small_folder / "first", folder, preset="cues", max_rules=600)
    return folder


@pytest.fixture
def with_cues(run, cues_folder):
    """The `book` is one with cues and classes."""
    shutil.rmtree("book")
    shutil.copytree(cues_folder, "book")


@pytest.fixture
def book(run):
    return Path("book")
