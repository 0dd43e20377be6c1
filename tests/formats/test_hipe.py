import pytest

from patternner.errors import InputError, PatternnerError
from patternner.formats import write

HEADER = "TOKEN NE-COARSE-LIT NE-COARSE-METO NE-FINE-LIT NE-NESTED NEL-LIT MISC"
HIPE = "\n".join(
    line if line.startswith("# h") else line.replace(" ", "\t")
    for line in f"""{HEADER}
# hipe2022:date = 1901-01-01
# hipe2022:document_id = one
Uni¬ B-org O B-org.ent O Q1 NoSpaceAfter|EndOfLine
versität I-org O I-org.ent O Q1 _
Bern I-org O I-org.ent B-loc.adm Q1 NoSpaceAfter
. O O O O _ EndOfSentence
# O O O O _ _
Genfersee B-loc B-org B-loc.phys O NIL Partial-0:4

# hipe2022:document_id = two
Ja O O O O _ EndOfSentence
""".splitlines()
)


@pytest.mark.parametrize(
    "content", [HIPE, HIPE.replace("\n", "\r\n"), HIPE.replace("\t", ";"), "Title\n" + HIPE]
)
def test_documents_sentences_spacing_and_nesting(load, content):
    loaded = load("a.tsv", content)
    first, second = loaded.documents
    assert (first.id, first.text, second.id) == ("one", "Uni¬\nversität Bern.\n# Genfersee", "two")
    assert loaded.entities == [("Uni¬\nversität Bern", "org"), ("Bern", "loc"), ("Genf", "loc")]
    assert [entity.ref for entity in first.entities] == ["Q1", None, None]
    assert first.tokens.sentences.tolist() == [0, 4]
    assert first.extra == {"hipe2022:date": "1901-01-01"}
    assert [note.detail[:14] for note in loaded.notes if note.kind == "loss"] == [
        "NE-COARSE-METO",
        "NE-FINE-LIT; g",
    ]


def test_another_column(load):
    entities = load("a.tsv", HIPE, columns="NE-FINE-LIT").entities
    assert [name for _, name in entities] == ["org.ent", "loc.adm", "loc.phys"]
    with pytest.raises(InputError, match="Give one of NE-COARSE-LIT"):
        load("a.tsv", HIPE, columns="MISC")


def test_a_masked_test_file_is_not_gold(load):
    (document,) = load("a.tsv", f"{HEADER}\nBern _ _ _ _ _ _\n".replace(" ", "\t")).documents
    assert document.unannotated_passages == ((0, 4),)


def test_a_ragged_row_is_refused(load):
    with pytest.raises(InputError, match=r"a\.tsv:13: this row has 2 columns"):
        load("a.tsv", HIPE + "\nBern\tO\n")


def test_it_is_only_read(tmp_path):
    with pytest.raises(PatternnerError, match="hipe is only read"):
        write([], "hipe", tmp_path / "a.tsv")
