"""Arithmetic on eight float32 at once.

Training adds millions of short rows. LLVM's own vectoriser spends longer on entering a loop over
such a row than on the row, so these steps name the vector instructions themselves.
"""

from math import prod
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 8
_CACHE_LINE = 64
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Lanes(types.Type):
    """Eight numbers in a register. A sum that is kept in an array waits for memory at each step."""


_LANES = _Lanes("lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Any) -> None:
        super().__init__(manager, lanes, _VECTOR)


def padded(width: int) -> int:
    return -(-width // LANES) * LANES


def aligned_zeros(shape: tuple[int, ...]) -> np.ndarray:
    """float32 that start on a cache line. NumPy's start within one, so every row would span two."""
    room = np.zeros(prod(shape) + _CACHE_LINE // 4, np.float32)
    return room[-room.ctypes.data % _CACHE_LINE // 4 :][: prod(shape)].reshape(shape)


def _addresses(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """The arguments are pairs of a C-contiguous float32 array and a flat index into it."""
    addresses = []
    for i in range(0, len(values), 2):
        data = context.make_array(signature.args[i])(context, builder, values[i]).data
        index = context.cast(builder, values[i + 1], signature.args[i + 1], types.intp)
        addresses.append(builder.bitcast(builder.gep(data, [index]), _VECTOR.as_pointer()))
    return addresses


@intrinsic
def zero_lanes(_: Any) -> Any:
    return _LANES(), lambda *_: ir.Constant(_VECTOR, None)


@intrinsic
def plus_lanes(_: Any, part: Any, i: Any, total: Any) -> Any:
    """`part.flat[i:i + 8] + total`"""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (address,) = _addresses(context, builder, signature, values[:2])
        return builder.fadd(builder.load(address, align=4), values[2])

    return _LANES(part, i, total), generate


@intrinsic
def store_lanes(_: Any, array: Any, i: Any, lanes: Any) -> Any:
    """`array.flat[i:i + 8] = lanes`"""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        (address,) = _addresses(context, builder, signature, values[:2])
        builder.store(values[2], address, align=4)

    return types.void(array, i, lanes), generate


@intrinsic
def adagrad_lanes(_: Any, weights: Any, i: Any, squares: Any, j: Any, slope: Any, k: Any) -> Any:
    """On eight cells from each index: `squares += slope**2; weights -= slope / sqrt(squares)`"""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        addresses = _addresses(context, builder, signature, values)
        weight, square, gradient = (builder.load(address, align=4) for address in addresses)
        square = builder.fadd(square, builder.fmul(gradient, gradient))
        sqrt = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(_VECTOR, [_VECTOR]), f"llvm.sqrt.v{LANES}f32"
        )
        step = builder.fdiv(gradient, builder.call(sqrt, [square]))
        builder.store(builder.fsub(weight, step), addresses[0], align=4)
        builder.store(square, addresses[1], align=4)

    return types.void(weights, i, squares, j, slope, k), generate
