import json

import pytest

from tests.cli.conftest import run, staff_book  # noqa: F401


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr("patternner.formats.batching.BATCH_BYTES", 400)
    monkeypatch.setattr("patternner.formats.source._BLOCK_BYTES", 400)
    monkeypatch.setattr("patternner.runs.resume.CHECKPOINT_SECONDS", 0)


@pytest.fixture
def many(run, tmp_path, small_batches):  # noqa: F811
    """Sixty records in many.jsonl, with ids that repeat or are missing, and one broken line."""
    lines = [
        json.dumps({"text": f"Soon, Mia Dunn flew to Bern {n}.", "n": n} | with_id)
        for n, with_id in enumerate([{"id": "same"}, {}, {"id": 7}] * 20)
    ]
    lines.insert(4, '{"text": ')
    (tmp_path / "many.jsonl").write_text("\n".join(lines))
    return tmp_path / "many.jsonl"
