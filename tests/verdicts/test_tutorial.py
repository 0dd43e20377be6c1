"""The tutorial's commands, run as a reader would."""

import re
import shlex
import shutil
from pathlib import Path

from patternner.files.resources import SAMPLE
from tests.verdicts.helpers import read_rows, write_rows

TUTORIAL = Path(__file__).parents[2] / "docs/tutorial.md"


def expanded(word):
    return sorted(map(str, Path().glob(word))) if word.endswith("*.txt") else [word]


def test_every_command_works(run):
    shutil.copytree(SAMPLE, "data/sample")
    shutil.copy(SAMPLE.parent / "demo.txt", "data")
    said, ids = "", {}
    for block in re.findall(r"```sh\n(.*?)```", TUTORIAL.read_text("utf-8"), re.DOTALL):
        for program, *words in map(shlex.split, block.splitlines()):
            if program == "cp":
                shutil.copytree(*words[1:])
                continue
            if words[:2] == ["rules", "import"]:
                rows = read_rows()
                next(row for row in rows if not row["verdict"])["verdict"] = "reject"
                write_rows(rows)
            ran = run(shlex.join(part for word in words for part in expanded(ids.get(word, word))))
            if words[:2] == ["rules", "list"]:  # "any id from your own list will do"
                ids.setdefault("b7bd7dff53", ran.out.split()[0])
            assert program == "patternner" and "warning" not in ran.err
            said += ran.out + ran.err
    for promise in (
        "Runner-up",
        "Examples:",
        "reject 1",
        "Zorvex is out of",
        "Stored 1 repair",
        "pin 3",
        "F1 went from",
    ):
        assert promise in said
