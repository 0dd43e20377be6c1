"""The record that stays with an output, for an auditor: which book made which bytes.

It has a line of JSON for each run. Lines are only ever added.
"""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from patternner.files.atomic import writing
from patternner.files.cache import code_digest
from patternner.runs.job import Described

_SUFFIX = ".runs"


def record_path(out: Path) -> Path:
    """Arrow and Spark read every file in a folder of tables, but for names that open with _."""
    if out.is_dir():
        return out / f"_patternner{_SUFFIX}"
    return out.with_name("_" * (out.suffix.lower() == ".parquet") + out.name + _SUFFIX)


def add_record(
    out: Path, files: Sequence[Path], book: Described, facts: Mapping[str, object]
) -> None:
    path = record_path(out)
    with writing(path):
        line = {
            "ended": datetime.now(UTC).isoformat(timespec="seconds"),
            "book": book.folder and {"path": str(book.folder), "fingerprint": book.fingerprint},
            "grammars": book.grammars,
            "patternner": {"version": _version(), "code": code_digest()},
            **facts,
            "sha256": {os.path.relpath(file, path.parent): _checksum(file) for file in files},
        }
        with path.open("ab") as record:
            record.write(f"{json.dumps(line)}\n".encode())


def _version() -> str | None:
    try:
        return version("patternner")
    except PackageNotFoundError:  # a checkout that is not installed
        return None


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
