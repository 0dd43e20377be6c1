import json
import re
from pathlib import Path

import pytest

from tests.examples import STAFF


@pytest.fixture
def run(run):
    Path("raw").mkdir()
    Path("raw/a.txt").write_text(re.sub(r"</?\w+>", "", STAFF))
    Path("seeds.tsv").write_text("Ada Quill\tpers\nBen Marsh\tpers\nOslo\tloc\nLima\tloc\n")
    return run


def found(run, model="new"):
    ran = run(f"annotate --model {model} --to inline", "Then, Tom Shaw flew to Madrid.")
    return re.findall(r"<(\w+)>([^<]+)", ran.out)


def test_the_loop_of_names_and_sentences(run):
    mined = run("mine raw --seeds seeds.tsv --lang en --out new")
    assert "patternner suggest raw --seeds seeds.tsv" in mined.err
    assert found(run) == [("pers", "Tom Shaw"), ("loc", "Madrid")]
    asked = run("suggest raw --model new --seeds seeds.tsv --names 50 --json").out.splitlines()
    guesses = {record["name"]: record["type"] for record in map(json.loads, asked)}
    assert (guesses["Rome"], guesses.get("Oslo")) == ("loc", None)
    assert run("suggest raw --seeds seeds.tsv --lang en --names 3 --out more.tsv").status == 0
    assert run("suggest raw --model new --sentences 2 --out done.conll").status == 0
    again = run("mine raw done.conll --seeds seeds.tsv --seeds more.tsv --lang en --out new")
    assert again.status == 0
    assert found(run) == [("pers", "Tom Shaw"), ("loc", "Madrid")]


@pytest.mark.parametrize(
    ("option", "name", "text"),
    [
        ("--lexicon", "loc.txt", "Oslo\nLima\nBern\n"),
        ("--seeds", "register.csv", "id,name,type\n1,Oslo,loc\n2,Lima,loc\n"),
        ("--seeds", "places.rules", 'language en\n<loc> "Oslo" </loc>\n<loc> "Lima" </loc>\n'),
    ],
)
def test_other_knowledge_can_be_the_seeds(run, option, name, text):
    Path(name).write_text(text)
    for _ in range(2):  # the second time over the first book
        assert run(f"mine raw {option} {name} --lang en --out new").status == 0
    assert ("loc", "Madrid") in found(run)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("mine raw --lang en", "--seeds"),
        ("mine corpus --seeds seeds.tsv", "seeds are for raw text"),
        ("mine --seeds seeds.tsv", "name the raw text"),
        ("mine raw --seeds missing.tsv --lang en", "missing.tsv"),
        ("suggest raw --seeds seeds.tsv", "either --names N or --sentences N"),
        ("suggest raw --names 3", "--seeds, or a --model"),
        ("suggest raw --seeds seeds.tsv --names 3 --out new.txt", "may hold your answers"),
    ],
)
def test_bad_usage_is_explained(run, command, message):
    ran = run(command)
    assert ran.status == 2
    assert message in ran.err
