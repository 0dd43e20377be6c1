import csv
import json
from pathlib import Path

MINE_AGAIN = "mine first more --lang en --out book --max-rules 60"
MINE_CUES_AGAIN = "mine first more --lang en --out book --preset cues --max-rules 600"


def listed(run, options=""):
    out = run(f"rules list --model book --json {options}").out
    return {record["id"]: record for record in map(json.loads, out.splitlines())}


def read_rows(path="rules.csv"):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_rows(rows, path="rules.csv", delimiter=",", encoding="utf-8"):
    with Path(path).open("w", encoding=encoding, errors="replace", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
