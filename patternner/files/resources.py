"""Where the files that ship with patternner are."""

from pathlib import Path

PACKAGE = Path(__file__).parents[1]
# A wheel holds data/, grammars/ and mined_rules/ inside the package; a checkout has them beside it.
_ROOT = PACKAGE if (PACKAGE / "data").is_dir() else PACKAGE.parent

PACKS = _ROOT / "data" / "packs"
SAMPLE = _ROOT / "data" / "sample"
TEI_TABLE = _ROOT / "data" / "tei.json"
GRAMMARS = _ROOT / "grammars"
BOOKS = _ROOT / "mined_rules"
PRECOMPILED = PACKAGE / "precompiled"
