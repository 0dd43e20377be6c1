"""Books that a release wrote must open, whole, in every later one. Never regenerate these files.

format-1 was mined from the sample with a grammar, and then given verdicts and hand edits. Its
tagger, classes and lists were cut down to the words of input.txt before it was saved.
"""

import shutil
from pathlib import Path

import pytest

import patternner
from patternner.model.listing import entries

pytestmark = pytest.mark.filterwarnings("ignore:this book was mined with")
FOLDER = Path(__file__).parent / "format-1"


def test_it_finds_what_it_found():
    (expected,) = patternner.read([FOLDER / "expected.jsonl"])
    found = patternner.load(FOLDER / "book")((FOLDER / "input.txt").read_text("utf-8"))
    assert [entity[:3] for entity in found.entities] == [e[:3] for e in expected.entities]
    scores = [[entity.score or 0 for entity in own.entities] for own in (found, expected)]
    assert scores[0] == pytest.approx(scores[1], abs=2e-4)


def test_its_rules_keep_their_ids_weights_and_verdicts():
    listed = entries(patternner.load(FOLDER / "book").contents, verdicts=["", "accept", "pin"])
    rows = [f"{own.id}\t{own.rule.own_weight}\t{own.verdict or '-'}" for own in listed]
    assert rows == (FOLDER / "rules.tsv").read_text("utf-8").splitlines()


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
