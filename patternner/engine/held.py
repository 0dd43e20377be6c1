"""Passing an array to a kernel takes as long as tagging a token, and a book has a hundred."""

from typing import Generic, TypeVar

from numba import types
from numba.experimental import structref

from patternner.engine.kernel import kernel

T = TypeVar("T")


@structref.register
class _HeldType(types.StructRef):
    """What Numba calls a Held."""


class Held(structref.StructRefProxy, Generic[T]):
    """A value that has been passed to kernels once and for all. Only they can read it."""

    value: T


structref.define_proxy(Held, _HeldType, ["value"])


@kernel
def hold(value: T) -> Held[T]:
    return Held(value)
