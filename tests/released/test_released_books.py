"""Books that a release wrote must open, whole, in every later one. Never regenerate these files.

format-1 was mined from the sample with a grammar, and then given verdicts and hand edits. Its
tagger, classes and lists were cut down to the words of input.txt before it was saved.

format-2 was mined from the sample's first 20 texts with `max_rules=40` and `without=("tags",
"chunks")`. Its tagger was dropped, and its lists cut down to the entries that input.txt looks up.
Then came a rejection and a pin, two commands on @name_word, and two lines typed into lists.
"""

import shutil
from pathlib import Path

import pytest

import patternner
from patternner.book.listing import list_rules

pytestmark = pytest.mark.filterwarnings("ignore:this book was mined with")
FOLDER, SECOND = (Path(__file__).parent / f"format-{number}" for number in (1, 2))
each_format = pytest.mark.parametrize("folder", [FOLDER, SECOND], ids=lambda folder: folder.name)


@each_format
def test_it_finds_what_it_found(folder):
    (expected,) = patternner.read([folder / "expected.jsonl"])
    found = patternner.load(folder / "book")((folder / "input.txt").read_text("utf-8"))
    assert [entity[:3] for entity in found.entities] == [e[:3] for e in expected.entities]
    scores = [[entity.score or 0 for entity in each.entities] for each in (found, expected)]
    assert scores[0] == pytest.approx(scores[1], abs=2e-4)


@each_format
def test_its_rules_keep_their_ids_weights_and_verdicts(folder):
    listed = list_rules(patternner.load(folder / "book").contents, verdicts=["", "accept", "pin"])
    rows = [f"{each.id}\t{each.rule.marker_weight}\t{each.verdict or '-'}" for each in listed]
    assert rows == (folder / "rules.tsv").read_text("utf-8").splitlines()


def test_verdicts_on_lists_outlive_mining_again(sample, tmp_path):
    folder = shutil.copytree(SECOND / "book", tmp_path / "book")
    earlier = patternner.load(folder)
    patternner.mine(sample[:10], language="en", max_rules=20, earlier=earlier).save(folder)
    for book in (earlier.contents, patternner.load(folder).contents):
        assert sorted(verdict.kind for verdict in book.verdicts.values()) == ["pin", "reject"]
        assert {key: verdict[:3] for key, verdict in book.entry_verdicts.items()} == {
            ("name_word", "Zorvex"): ("remove", "a typo", True),
            ("name_word", "harbour"): ("add", "", False),
            ("month", "Brumaire"): ("add", "by hand", False),
            ("city", "Port Ondrel"): ("add", "", True),
        }


def test_its_verdicts_and_hand_edits_outlive_mining_again(sample, tmp_path):
    folder = shutil.copytree(FOLDER / "book", tmp_path / "book")
    earlier, grammars = patternner.load(folder), [FOLDER / "book/grammar/main.rules"]
    patternner.mine(sample, language="en", grammars=grammars, earlier=earlier).save(folder)
    kept = patternner.load(folder).contents.verdicts.values()
    assert sorted((verdict.kind, verdict.note) for verdict in kept) == [
        ("accept", "sound"),
        ("note", "checked"),
        *[("pin", "")] * 3,
        ("reject", ""),
        ("reject", "=too broad"),
    ]
