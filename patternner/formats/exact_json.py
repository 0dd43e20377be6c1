"""JSON whose numbers come back as they were written: long ids, and decimals such as 1.10."""

import json
from decimal import Decimal
from typing import Any

import orjson

from patternner.document import Document
from patternner.errors import PatternnerError

_ANNOTATION_KEYS = ("entities", "relations", "events")
"""A record's keys that are not passed through, so that their scores need no second look."""


class SpeltNumber(float):
    """A number that a float would spell otherwise."""

    spelling: str

    def __repr__(self) -> str:
        return self.spelling


def loads(text: str | bytes) -> Any:
    """orjson is quick, and turns whatever is not a 64-bit integer into a float. Only a text with
    such a number is parsed again."""
    try:
        value = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        if "infinity" not in error.msg:
            raise
        try:
            return _load_exactly(text)
        except (ValueError, RecursionError):
            raise error from None
    try:
        return _load_exactly(text) if _has_float(value) else value
    except RecursionError:
        return value  # nested too deep to be written at all


def dumps(value: Any) -> bytes:
    """One line of JSON, with its line end."""
    option = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
    try:
        return orjson.dumps(value, option=option)
    except orjson.JSONEncodeError as error:
        try:
            return orjson.dumps(_with_spellings(value), option=option)
        except RecursionError:
            raise error from None


def json_line(value: Any, document: Document) -> bytes:
    """As `dumps`, for a part of a document, which an error then names."""
    try:
        return dumps(value)
    except orjson.JSONEncodeError as error:
        raise PatternnerError(
            f"{document.id!r} cannot be written as JSON: {error}. Remove that value."
        ) from None


def plain(value: Any) -> Any:
    """A float, for a number that differs from one only in its spelling."""
    is_exact = type(value) is SpeltNumber and Decimal(repr(value)) == Decimal(repr(float(value)))
    return float(value) if is_exact else value


def _has_float(value: Any) -> bool:
    if type(value) is dict:
        return any(_has_float(item) for key, item in value.items() if key not in _ANNOTATION_KEYS)
    return any(map(_has_float, value)) if type(value) is list else type(value) is float


def _load_exactly(text: str | bytes) -> Any:
    return json.loads(text, parse_float=_decimal, parse_int=_integer, parse_constant=int)


def _decimal(spelling: str) -> float:
    if orjson.dumps(number := float(spelling)).decode() != spelling:
        number = SpeltNumber(number)
        number.spelling = spelling
    return number


def _integer(spelling: str) -> float:
    """Python refuses to convert an integer of thousands of digits."""
    return _decimal(spelling) if spelling == "-0" or len(spelling) > 600 else int(spelling)


def _with_spellings(value: Any) -> Any:
    """The value with its numbers as orjson's fragments, which it writes as they are."""
    if isinstance(value, dict):
        return {key: _with_spellings(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_with_spellings, value))
    return orjson.Fragment(repr(value)) if type(value) in (int, SpeltNumber) else value
