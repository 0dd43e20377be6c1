"""spaCy's training pairs, `(text, {"entities": [(start, end, label)]})`, in JSON or Python."""

import ast
import json
import re
from collections.abc import Iterator
from typing import Any

from patternner.document import Document
from patternner.formats.source import Source
from patternner.formats.standoff.records import (
    Record,
    first_record,
    numbered_records,
    parse_json_lines,
)

_STRING = r"""u?(?:"{3}.*?"{3}|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')"""
_ASSIGNMENT = r"\s*(?:#[^\n]*\n\s*)*+(?:\w+\s*=\s*)?"
_PAIRS = re.compile(
    rf"""{_ASSIGNMENT}(?:\[\s*)?[\[(]\s*{_STRING}\s*,\s*\{{\s*["'](?:entities|cats|words)["']""",
    re.DOTALL,
)


def recognise(source: Source) -> bool:
    # The NER Annotator for spaCy wraps its pairs in an object.
    is_wrapped = {"classes", "annotations"} <= first_record(source).keys()
    return is_wrapped or _PAIRS.match(source.head.decode("latin-1")) is not None


def read(source: Source) -> Iterator[Document]:
    pairs = filter(None, _pairs(source.text(), source))
    return source.read_each(numbered_records(map(_keys, pairs), source), _document)


def _pairs(text: str, source: Source) -> list[Any]:
    if re.match(r'\s*\[\s*"', text):  # a pair on each line
        return parse_json_lines(text, source)
    try:
        pairs = json.loads(text)
    except (ValueError, RecursionError):
        pairs = _literal(text, source)
    pairs = pairs.get("annotations") if isinstance(pairs, dict) else pairs
    if not isinstance(pairs, list):
        raise source.error(
            'this is no list of pairs. Write [["Ada", {"entities": [[0, 3, "x"]]}]].'
        )
    return pairs


def _literal(text: str, source: Source) -> Any:
    """The one value that a Python file gives or assigns, in JSON's types. Nothing is run."""
    try:
        (statement,) = ast.parse(text.lstrip(" ")).body
        return json.loads(json.dumps(ast.literal_eval(getattr(statement, "value", statement))))
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError) as error:
        cause = "this is neither JSON nor one Python list. Correct it, and remove any other code."
        raise source.error(cause, getattr(error, "lineno", None)) from None


def _keys(pair: Any) -> dict[str, Any]:
    match pair:
        case [text, dict() as annotation]:
            return annotation | {"text": text}
    return {}


def _document(record: Record) -> Document:
    if not record.keys:
        raise record.error('this is not a pair. Write it as ["Ada", {"entities": [[0, 3, "x"]]}].')
    return record.document("text")
