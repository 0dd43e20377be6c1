"""The table of formats names its functions, and a run imports only those that it calls."""

import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from patternner.formats import table

SCRIPT = """
import sys
from patternner.formats import batching, read, write
write(read(sys.argv[1]), "jsonl", sys.argv[2])
print(*sys.modules)
"""
JSONL = {"standoff.jsonl", "standoff.records", "standoff.unread_keys"}


def test_every_function_that_a_row_names_exists():
    names = re.findall(r'_lazy\("([\w.]+):(\w+)"', Path(table.__file__).read_text("utf-8"))
    assert len(names) > len(table.FORMATS)
    for module, function in names:
        assert callable(getattr(import_module(f"patternner.formats.{module}"), function))


@pytest.mark.parametrize(
    ("name", "content", "needed"),
    [
        ("a.txt", "Ada Quill left Rome.\n", {"documents.text", *JSONL}),
        ("a.jsonl", '{"text": "Ada left.", "entities": [[0, 3, "pers"]]}\n', JSONL),
    ],
)
def test_a_run_imports_no_other_format(save, tmp_path, name, content, needed):
    command = [sys.executable, "-c", SCRIPT, save(name, content), tmp_path / "out.jsonl"]
    modules = subprocess.run(command, capture_output=True, check=True, text=True).stdout
    assert set(re.findall(r"patternner\.formats\.(\w+\.\w+)", modules)) == needed
    assert not {"lxml", "conllu", "regex", "pyarrow"} & set(modules.split())
