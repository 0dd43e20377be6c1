"""JSON whose numbers come back as they were written: long ids, and decimals such as 1.10."""

import json
from decimal import Decimal
from typing import Any

import orjson

_FOUND = ("entities", "relations", "events")
"""A record's keys that are not passed through, so that their scores need no second look."""


class Written(float):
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
            return _exactly(text)
        except (ValueError, RecursionError):
            raise error from None
    try:
        return _exactly(text) if _has_float(value) else value
    except RecursionError:
        return value  # nested too deep to be written at all


def dumps(value: Any, option: int) -> bytes:
    try:
        return orjson.dumps(value, option=option)
    except orjson.JSONEncodeError as error:
        try:
            return orjson.dumps(_spelt(value), option=option)
        except RecursionError:
            raise error from None


def plain(value: Any) -> Any:
    """A float, for a number that differs from one only in its spelling."""
    is_exact = type(value) is Written and Decimal(repr(value)) == Decimal(repr(float(value)))
    return float(value) if is_exact else value


def _has_float(value: Any) -> bool:
    if type(value) is dict:
        return any(_has_float(one) for key, one in value.items() if key not in _FOUND)
    return any(map(_has_float, value)) if type(value) is list else type(value) is float


def _exactly(text: str | bytes) -> Any:
    return json.loads(text, parse_float=_decimal, parse_int=_integer, parse_constant=int)


def _decimal(spelling: str) -> float:
    if orjson.dumps(number := float(spelling)).decode() != spelling:
        number = Written(number)
        number.spelling = spelling
    return number


def _integer(spelling: str) -> float:
    """Python refuses to convert an integer of thousands of digits."""
    return _decimal(spelling) if spelling == "-0" or len(spelling) > 600 else int(spelling)


def _spelt(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _spelt(one) for key, one in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_spelt, value))
    return orjson.Fragment(repr(value)) if type(value) in (int, Written) else value
