"""Exports, and spreadsheets as they come back."""

from pathlib import Path

import openpyxl
import pytest

from tests.examples import contents
from tests.verdicts.helpers import MINE_AGAIN, listed, read_rows, write_rows

IMPORT = "rules import rules.csv --model book"
HOSTILE = "=SUM(A1) <script>alert(1)</script> \x1b[31m"


@pytest.fixture
def rows(run):
    run("rules export --model book --out rules.csv")
    return read_rows()


def verdicts(run):
    judged = listed(run, "--verdict accept --verdict reject --verdict pin")
    return {f"r{key}": record["verdict"] for key, record in judged.items()}


def test_a_workbook_goes_there_and_back(run):
    first, second, *_ = listed(run)
    run(f"rules accept {first} --note '{HOSTILE}' --model book")
    run("rules export unseen --model book --out rules.xlsx")
    workbook = openpyxl.load_workbook("rules.xlsx")
    sheet = workbook.active
    assert sheet["C2"].value.startswith("=SUM(A1)")
    assert all(cell.data_type != "f" for row in sheet for cell in row)
    sheet["B3"] = "reject"
    workbook.create_sheet("my jottings", 0)
    workbook.save("rules.xlsx")
    assert "1 change: reject 1" in run("rules import rules.xlsx --model book").err
    assert verdicts(run) == {f"r{first}": "accept", f"r{second}": "reject"}
    assert listed(run)[first]["note"] == HOSTILE


def test_hostile_text_stays_text(run):
    key = next(iter(listed(run)))
    run(f"rules accept {key} --note '{HOSTILE}' --model book")
    run("rules add '@weekday </time> _ +1' --model book")
    Path("t.jsonl").write_text('{"id": "\\"><script>", "text": "=1+1 Monday <script>"}')
    page = run("rules export t.jsonl --model book --to html").out
    assert "<script" not in page and page.count("&lt;script&gt;") > 2 and "://" not in page
    run("rules export t.jsonl --model book --out rules.csv")
    texts = [cell for row in read_rows() for name, cell in row.items() if name != "weight"]
    assert any("=1+1" in cell for cell in texts)
    assert not any(cell.startswith(tuple("=+-@")) for cell in texts)
    assert "Imported 0 changes" in run(IMPORT).err
    assert "\x1b" not in run("rules list --model book").out


def test_only_a_named_corpus_is_quoted(run):
    assert "examples" not in run("rules export --model book").out
    run("rules export unseen --model book --out rules.csv")
    rows = read_rows()
    assert any("<time>" in row["examples"] for row in rows)
    assert any("[corpus: " in row["counter-examples"] for row in rows)


def test_no_id_looks_like_a_number_and_a_mangled_one_is_recovered(run, rows):
    assert all(row["id"][0] == "r" for row in rows)
    ids = [row["id"] for row in rows[:3]]
    for row, mangled in zip(rows, ["1.23E+56792", "12345678", ids[2][1:].upper()], strict=False):
        row.update(id=mangled, verdict="reject")
    write_rows(rows)
    run(IMPORT)
    assert verdicts(run) == dict.fromkeys(ids, "reject")


def test_a_title_and_tabs_and_fewer_columns(run, rows):
    key = rows[0]["id"]
    Path("rules.csv").write_text(f"My review\n\nVerdict\tID\n\nREJECT.\t{key}\n", "utf-16")
    assert "warning" not in run(IMPORT).err
    assert verdicts(run) == {key: "reject"}


def test_an_old_sheet_undoes_no_later_verdict_but_an_emptied_cell_does(run):
    first, second, third, *_ = listed(run)
    run(f"rules reject {first} {second} --model book")
    run("rules export --model book --out rules.csv")
    run(f"rules accept {first} {third} --note later --model book")
    rows = read_rows()
    rows[1]["verdict"] = ""
    write_rows(rows)
    run(IMPORT)
    assert verdicts(run) == {f"r{first}": "accept", f"r{third}": "accept"}
    assert listed(run)[first]["note"] == "later"


def test_a_sheet_may_be_older_than_the_book(run, rows):
    run(MINE_AGAIN)
    now = listed(run)
    gone = next(row for row in rows if row["id"][1:] not in now)
    gone["verdict"] = "reject"
    write_rows(rows)
    run(IMPORT)
    assert verdicts(run) == {gone["id"]: "reject"}


def test_a_weight_needs_a_pin(run, rows):
    rows[0]["weight"] = "9"
    write_rows(rows)
    assert "ignored 1 changed weight, the first in row 2" in run(IMPORT).err
    assert not verdicts(run)


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        ({"verdict": "maybe"}, "no verdict 'maybe'"),
        ({"verdict": "pin", "weight": "2104"}, "no likely weight"),
        ({"verdict": "accept", "rule": "<loc> ADV"}, "rules edit"),
        ({"verdict": "accept", "id": "", "rule": "<loc> @nowhere"}, "no word list"),
        ({"verdict": "accept", "id": "r0", "rule": ""}, "no rule with the id"),
    ],
)
def test_one_bad_row_stops_the_whole_import(run, book, rows, cells, said):
    before = contents(book)
    rows[0]["verdict"] = "reject"
    rows[1].update(cells)
    write_rows(rows)
    message = run(IMPORT, status=2).err
    assert "rules.csv:3:" in message and said in message
    assert contents(book) == before


def test_rows_that_disagree_are_refused(run, rows):
    write_rows([rows[0] | {"verdict": kind} for kind in ("accept", "reject")])
    assert "row 2 has the same rule" in run(IMPORT, status=2).err


@pytest.mark.parametrize("name", ["book/mined.rules", "book/pack/tagger.npz", "missing.csv"])
def test_another_file_is_refused_by_name(run, name):
    assert name in run(f"rules import {name} --model book", status=2).err


def test_an_export_does_not_replace_unimported_work(run, rows):
    rows[0]["verdict"] = "reject"
    write_rows(rows)
    again = "rules export --model book --out rules.csv"
    assert "Import it" in run(again, status=2).err
    run(IMPORT)
    run(again)
    assert read_rows()[0]["verdict"] == "reject"
