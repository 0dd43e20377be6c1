"""A format whose library is missing names the extra that brings it."""

import sys

import pytest

from patternner.errors import PatternnerError
from patternner.formats.tables import parquet
from patternner.formats.tools.uima import binary


@pytest.mark.parametrize(
    ("module", "use", "advice"),
    [
        ("pyarrow.parquet", parquet.import_arrow, "[parquet]"),
        ("cramjam", lambda: binary.from_serialised(b""), "[inception]', or export"),
    ],
)
def test_a_missing_library_names_its_extra(monkeypatch, module, use, advice):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(PatternnerError) as raised:
        use()
    assert f"pip install 'patternner{advice}" in str(raised.value)
