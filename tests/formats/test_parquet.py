import random
from dataclasses import replace
from decimal import Decimal

import pytest

from patternner import Document, Entity, InputError, PatternnerError, read, write
from patternner.document import Argument, Event, Relation, Span

arrow = pytest.importorskip("pyarrow")
parquet = pytest.importorskip("pyarrow.parquet")

HIRE = Document(
    "Ada joined Acme 😀 today",
    (Entity(0, 3, "pers", 0.9), Entity(11, 15, "org", None, "Q1")),
    "d1",
    (Relation("works_for", 0, 1, Span(4, 10), 0.5), Relation("employs", 1, 0)),
    (Event("Hire", Span(4, 10), (Argument("Time", 18, 23),), 0.25),),
    unannotated_types=("loc",),
)
TABLE = arrow.table(
    {
        "id": arrow.array([7, 8, 9], "uint8"),
        "when": arrow.array([1, None, 3], arrow.timestamp("ns")),
        "body": arrow.array(["Ada", None, "Bo"], "large_string"),
        "price": [Decimal("1.10"), None, Decimal("3.00")],
        "blob": [b"\xff", b"", None],
        "tags": [["a"], [], None],
    }
)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.parquet"


@pytest.fixture
def given(tmp_path):
    parquet.write_table(TABLE, tmp_path / "part-0")  # known by its bytes
    errors = []
    documents = list(read(tmp_path / "part-0", columns="body", on_error=errors.append))
    assert ["row 2" in str(error) for error in errors] == [True]
    return documents


@pytest.mark.parametrize("documents", [[], [HIRE, Document("", id="empty")]])
def test_every_layer_comes_back(out, documents):
    write(documents, "parquet", out)
    assert list(read(out)) == documents


def test_other_columns_keep_their_types_and_places(given, out):
    write([document.extended([Entity(0, 2, "pers")]) for document in given], "parquet", out)
    table = parquet.read_table(out)
    assert table.select(range(TABLE.num_columns)).equals(TABLE.take([0, 2]))
    assert [cell[0]["text"] for cell in table["entities"].to_pylist()] == ["Ad", "Bo"]


def test_other_columns_reach_json_lines(given, tmp_path):
    write(given[:1], "jsonl", tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text() == (
        '{"id":7,"text":"Ada","entities":[],"when":"1970-01-01 00:00:00.000000001",'
        '"price":"1.10","blob":"/w==","tags":["a"]}\n'
    )


def test_keys_that_fit_no_column_are_not_lost(out, monkeypatch):
    monkeypatch.setattr("patternner.formats.tables.parquet_output._GROUP_CHARACTERS", 1)
    extras = [{"year": 1850, "meta": {"a": [1]}}, {"year": "c. 1850", "late": True}]
    write([Document("Hi", id=str(n), extra=keys) for n, keys in enumerate(extras)], "parquet", out)
    assert parquet.read_table(out)["year"].to_pylist() == [1850, None]
    assert [dict(document.extra) for document in read(out)] == extras


def test_rows_are_numbered_across_batches(out, monkeypatch):
    monkeypatch.setattr("patternner.formats.tables.parquet._READ_BYTES", 1)
    parquet.write_table(arrow.table({"text": ["a"] * 700}), out, row_group_size=300)
    assert [document.id for document in read(out)] == [f"out-{n}" for n in range(1, 701)]


def test_files_with_other_columns_are_not_mixed(given, out, monkeypatch):
    monkeypatch.setattr("patternner.formats.tables.parquet_output._GROUP_CHARACTERS", 1)
    with pytest.raises(PatternnerError, match="other columns"):
        write([given[0], replace(given[1], extra={"a": 1})], "parquet", out)


def test_a_missing_text_column_is_explained(out):
    parquet.write_table(TABLE, out)
    with pytest.raises(InputError, match="--columns: id, when, body"):
        list(read(out))


def test_damage_is_an_input_error(out):
    write([HIRE], "parquet", out)
    whole, chance, errors = out.read_bytes(), random.Random(0), []
    for _ in range(100):
        at = chance.randrange(len(whole))
        out.write_bytes(whole[:at] + chance.randbytes(1) + whole[at + 1 :] * chance.randrange(2))
        list(read(out, on_error=errors.append))
    assert len(errors) > 40


@pytest.mark.parametrize("to", ["jsonl", "label-studio"])
def test_a_cell_with_no_value_in_python_costs_only_its_row(out, tmp_path, to):
    days = arrow.array([0, 2**31 - 1], "int32").cast("date32")
    parquet.write_table(arrow.table({"text": ["early", "late"], "day": days}), out)
    errors = []
    write(read(out), to, tmp_path / "out.json", on_error=errors.append)
    assert [document.text for document in read(tmp_path / "out.json")] == ["early"]
    assert ["'out-2' cannot be written" in str(error) for error in errors] == [True]


def test_spark_s_markers_are_no_documents(out):
    write([HIRE], "parquet", out)
    out.with_name("_SUCCESS").touch()
    assert list(read(out.parent)) == [HIRE]


def test_a_descriptor_keeps_its_wording(out):
    write([replace(HIRE, wordings={"joined": "join"})], "parquet", out)
    assert next(read(out)).wordings == {"joined": "join"}
