"""Passing an array to a kernel takes as long as tagging a token, and a book has a hundred."""

from typing import Any, Generic, TypeVar

from numba import types
from numba.experimental import structref
from numba.extending import intrinsic

from patternner.kernels.kernel import kernel

T = TypeVar("T")


@structref.register
class _HeldType(types.StructRef):
    """What Numba calls a Held."""


class Held(structref.StructRefProxy, Generic[T]):
    """A value that has been passed to kernels once and for all."""

    value: T


structref.define_proxy(Held, _HeldType, ["value"])


def hold(value: T) -> Held[T]:
    """Kernels must not return its arrays, or parts of them."""
    held = _hold(value)
    held.value = value  # this alone keeps the arrays alive
    return held


@kernel
def _hold(value: T) -> Held[T]:
    return Held(_uncounted(value))


@intrinsic
def _uncounted(_: Any, value: Any) -> Any:
    """The same nested tuples, with arrays whose references are not counted. Counting is atomic,
    and would take longer than a short sentence's work."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def stripped(kind: Any, own: Any) -> Any:
            if isinstance(kind, types.Array):
                array = context.make_array(kind)(context, builder, own)
                array.meminfo, array.parent = array.meminfo.type(None), array.parent.type(None)
                return array._getvalue()
            for i, member in enumerate(kind if isinstance(kind, types.BaseTuple) else ()):
                own = builder.insert_value(own, stripped(member, builder.extract_value(own, i)), i)
            return own

        return stripped(value, arguments[0])

    return value(value), generate
