"""The functions of a word's spelling that every new word needs."""

from typing import Any
from unicodedata import category

import cython
from cython.cimports.cpython.mem import PyMem_Free
from cython.cimports.cpython.unicode import (
    PyUnicode_4BYTE_KIND,
    PyUnicode_AsUCS4Copy,
    PyUnicode_FromKindAndData,
)

from patternner.kernels.common.types import Character, Flag, Index

CAPITAL_SHAPE, LOWER_SHAPE, DIGIT_SHAPE = map(ord, "Xxd")
_FIRST_ACCENT = 0x300


@cython.cfunc
def shape_of(character: Character) -> Index:
    """The code point that stands for a character in a shape. Most signs stand for themselves."""
    code: Index = ord(character)
    if code < 128 and 97 <= code | 32 <= 122:
        return LOWER_SHAPE if code & 32 else CAPITAL_SHAPE
    if character.isdigit():
        return DIGIT_SHAPE
    if character.isalpha() or (code >= _FIRST_ACCENT and category(character)[0] == "M"):
        return CAPITAL_SHAPE if character.isupper() else LOWER_SHAPE
    return code


@cython.cfunc
def _rewritten(text: str, shapes: Flag, collapses: Flag) -> str:
    codes = PyUnicode_AsUCS4Copy(text)
    size: Index = 0
    last: Index = 0
    try:
        for i in range(len(text)):
            code: Index = shape_of(codes[i]) if shapes else cython.cast(Index, codes[i])
            codes[size] = code
            size += not collapses or code != last
            last = code
        return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, codes, size)
    finally:
        PyMem_Free(codes)


def long_shape(form: Any) -> str:
    """`McDo-42` is `XxXx-dd`."""
    return _rewritten(str(form), True, False)


def collapse(shape: Any) -> str:
    """`Xxxx-dd` is `Xx-d`."""
    return _rewritten(str(shape), False, True)


@cython.ccall
def short_shape(form: Any) -> str:
    """`McDo-42` is `XxXx-d`."""
    return _rewritten(str(form), True, True)


@cython.ccall
def fold(form: Any) -> Any:
    """Lower case. The Turkish İ would otherwise leave a stray dot."""
    lower = form.lower()
    return lower if len(lower) == len(form) else form.replace("İ", "I").lower()


def has_letter(form: Any) -> bool:
    text: str = str(form)
    for character in text:  # noqa: SIM110 - a generator is not compiled to a loop
        if character.isalpha():
            return True
    return False


@cython.ccall
def other_spelling(known: Any, form: Any) -> str:
    """Another spelling of a word that is `known`, or the empty string: the word without full
    stops and in the usual letter case, or one part of it if it has a hyphen."""
    bare: str = str(form).replace(".", "")
    is_capitalised = len(bare) > 0 and bare[0].isupper()
    for part in (bare, bare.rpartition("-")[2], bare.partition("-")[0]) if "-" in bare else (bare,):
        spelling = part.capitalize() if is_capitalised else part.lower()
        if spelling != form and spelling in known:
            return spelling
    return ""
