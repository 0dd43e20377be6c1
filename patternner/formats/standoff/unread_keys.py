"""Telling annotation from other data among the keys of a record that pass through unread."""

import re
from collections.abc import Mapping
from typing import Any

_START = re.compile(
    r"(?:char_?)?(?:start|begin|offset)(?:_?(?:offset|char|index|idx|pos))?s?", re.I
)
_TAG = re.compile(r"[BIESLUM]-\w")
_SPANS_IN_A_CELL = re.compile(
    r"""\s*[\[{].*?(?:["'](?:start|begin)\w*["']\s*:|[\[(]\d+,\s*\d+,\s*["']|["'][BI]-\w)""",
    re.DOTALL,
)
_ANNOTATION = ("spans", "ents", "annotation", "annotations", "ner", "ner_tags", "Entities")
_NOT_ANNOTATION = ("tokens", "explanations")


def annotation_keys(keys: Mapping[str, Any]) -> list[str]:
    """Those of a record's other keys that seem to hold spans or tags."""
    found = [
        key
        for key, value in keys.items()
        if value and key not in _NOT_ANNOTATION and (key in _ANNOTATION or _holds_spans(value))
    ]
    is_span = keys.keys() & {"label", "type", "entity"} and "end" in keys
    return found + [key for key in keys if is_span and _START.fullmatch(key)]


def _holds_spans(value: Any, depth: int = 0) -> bool:
    """Whether a value has objects with a start, lists such as [0, 3, "pers"], or IOB tags."""
    if isinstance(value, str):  # a table's cell
        return not depth and _SPANS_IN_A_CELL.match(value, 0, 2000) is not None
    if depth > 5 or not value:
        return False
    if isinstance(value, dict):
        return (depth > 0 and any(map(_START.fullmatch, value))) or any(
            _holds_spans(item, depth + 1) for item in value.values()
        )
    if not isinstance(value, list):
        return False
    if depth and 2 <= len(value) <= 4 and sum(type(item) is int for item in value) == 2:
        return True
    if isinstance(value[0], str):
        tags = [str(item) for item in value if item != "O"]
        return bool(tags) and all(map(_TAG.match, tags)) and (len(value) > 1 or tags[0].isupper())
    return any(_holds_spans(item, depth + 1) for item in value[:20])
