import pytest

from patternner.cli import main
from patternner.document import Document, Entity
from patternner.review.checks.corpus import CorpusCheck

SALE = "<pers>Ada Quill</pers> sold the old mill by the river."
RAIN = "It rained on the valley for the whole of that week."


def test_duplicates_and_overlap(save, tmp_path, capsys):
    save("train/a.txt", f"{SALE} {RAIN} Thanks.")
    save("train/b.txt", f"{SALE}\n{RAIN}  Thanks.")
    save("test/c.txt", "Ada Quill sold the old mill by the river. Thanks.")
    with pytest.raises(SystemExit):
        main(["check", str(tmp_path / "train"), str(tmp_path / "test")])
    out = capsys.readouterr().out.replace(f"{tmp_path}/", "")
    assert (
        "train/b.txt: duplicate document: document 'b' repeats document 'a' of train/a.txt" in out
    )
    assert "test/c.txt: same sentence annotated differently: document 'c' at 0" in out
    assert "Duplicates: 1 document, 2 sentences" in out
    assert "Overlap: 0 documents and 1 of 1 sentence in test are also in train" in out


@pytest.mark.parametrize(
    ("usual", "rare", "is_slip"),
    [
        ("PER", "per", True),
        ("PER", "PRE", True),
        ("PER", "PERSON", True),
        ("PER", "B-PER", True),
        ("work_of_art", "work of art", True),
        ("organisation", "organization", True),
        ("pers", "pers.ind", False),
        ("LOC", "LAW", False),
        ("AMOUNT", "AMOUNT_UNIT", False),
    ],
)
def test_slips_in_type_names(usual, rare, is_slip):
    notes = []
    check = CorpusCheck(notes.append)
    entities = tuple(Entity(i, i + 1, usual if i else rare) for i in range(20))
    check.add(Document("x" * 20, entities), "a", "a")
    check.report_slips()
    assert [f"--map {rare}={usual}" in note.detail for note in notes] == [True] * is_slip
