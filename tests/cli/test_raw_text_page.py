"""The commands of docs/raw-text.md, run as a reader would who corrects nothing."""

import re
import shutil
from pathlib import Path

from patternner.files.resources import SAMPLE

PAGE = (Path(__file__).parents[2] / "docs/raw-text.md").read_text("utf-8")


def test_every_command_works(run):
    shutil.copytree(SAMPLE, "data/sample")
    shutil.copy(SAMPLE.parent / "demo.txt", "data")
    Path("seeds.tsv").write_text(re.search(r"```tsv\n(.*?)```", PAGE, re.DOTALL)[1])
    said = ""
    for line in "".join(re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)).splitlines():
        program, _, arguments = line.partition(" ")
        if program == "rm":
            for path in Path().glob(arguments):
                path.unlink()
            continue
        ran = run(arguments)
        assert (ran.status, "warning" in ran.err) == (0, False), ran.err
        said += ran.out + ran.err
    assert "Labelling the raw text" in said
    assert Path("names-1.tsv").read_text("utf-8-sig").count("\n") == 51
