"""What shows only in a process of its own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.examples import contents

pytestmark = pytest.mark.usefixtures("run")


def process(command, *, stdout=subprocess.PIPE, **environment):
    return subprocess.run(
        [sys.executable, "-m", "patternner", *command.split()],
        stdout=stdout,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        env=os.environ | environment,
    )


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [
        ("--help", {"numpy", "sklearn"}),
        ("annotate new.txt --model book", {"numpy", "patternner.rules", "patternner.learn"}),
    ],
)
def test_slow_imports_wait_until_they_are_needed(command, unwanted):
    process(command)  # the first run compiles the book
    ran = process(command, PYTHONPROFILEIMPORTTIME="1")
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert ran.returncode == 0 and "click" in imported
    assert not imported & unwanted


def test_another_process_mines_the_same_bytes(run):
    run("mine corpus --preset paper --out here")
    assert process("mine corpus --preset paper --out there", PYTHONHASHSEED="7").returncode == 0
    assert contents(Path("here")) == contents(Path("there"))


def test_output_is_utf_8_whatever_the_system_prefers():
    Path("book/names.rules").write_text('<loc> "北京" +1', "utf-8")
    assert "北京" in process("rules list --model book", PYTHONIOENCODING="cp1252").stdout


def test_a_reader_that_has_left_is_no_error():
    reading_end, writing_end = os.pipe()
    os.close(reading_end)
    ran = process("check corpus/a.txt", stdout=writing_end)
    os.close(writing_end)
    assert "error" not in ran.stderr.lower()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_under_standard_output():
    with Path("/dev/full").open("w") as full:
        ran = process("rules list --model book", stdout=full)
    assert ran.returncode == 2
    assert "No space left" in ran.stderr and "Traceback" not in ran.stderr
