"""The record that stays with an output, for an auditor: which book made which bytes.

It has a line of JSON for each run. Lines are only ever added.
"""

import json
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

from patternner.files.atomic import append, checksum, writing
from patternner.files.cache import code_digest, installed_version
from patternner.runs.stream import AnnotationRun

_SUFFIX = ".runs"


def add_record(
    run: AnnotationRun, to: str, out: Path, files: Sequence[Path], counts: Mapping[str, int]
) -> None:
    """Record that a run wrote these files, as `out` or inside it. `counts` are of its documents."""
    path, book = _record_path(out), run.book
    with writing(path):
        line = {
            "ended": datetime.now(UTC).isoformat(timespec="seconds"),
            "book": book.folder and {"path": str(book.folder), "fingerprint": book.fingerprint},
            "grammars": book.grammars,
            "patternner": {"version": installed_version("patternner"), "code": code_digest()},
            "options": {name: value for name, value in run.options(to).items() if value},
            "documents": counts,
            "sha256": {
                _name_in(path.parent, file): run.checksums.get(file) or checksum(file)
                for file in files
            },
        }
        append(path, f"{json.dumps(line)}\n".encode())


def _record_path(out: Path) -> Path:
    """Arrow and Spark read every file in a folder of tables, but for names that open with _."""
    if out.is_dir():
        return out / f"_patternner{_SUFFIX}"
    prefix = "_" if out.suffix.lower() == ".parquet" else ""
    return out.with_name(prefix + out.name + _SUFFIX)


def _name_in(folder: Path, file: Path) -> str:
    return file.absolute().relative_to(folder.absolute()).as_posix()
