"""Operations on the 64 bits of a machine word."""

from typing import Any

import cython

from patternner.kernels.common.types import Bits, Index, Long, Longs


@cython.cfunc
def bit(number: Index) -> Bits:
    return cython.cast(Bits, 1) << number


@cython.cfunc
def low_bits(count: Index) -> Bits:
    """The first `count` bits, of 0 to 64."""
    return bit(count) - 1 if count < 64 else ~cython.cast(Bits, 0)


@cython.cfunc
def count_bits(bits: Bits) -> Index:
    pairs: Bits = 0x5555555555555555
    nibbles: Bits = 0x3333333333333333
    octets: Bits = 0x0F0F0F0F0F0F0F0F
    ones: Bits = 0x0101010101010101
    bits -= bits >> 1 & pairs
    bits = (bits & nibbles) + (bits >> 2 & nibbles)
    return ((bits + (bits >> 4)) & octets) * ones >> 56


@cython.cfunc
def lowest_bit(bits: Bits) -> Index:
    return count_bits(~bits & (bits - 1))


@cython.cfunc
def highest_bit(bits: Bits) -> Index:
    for power in range(6):
        bits |= bits >> (1 << power)
    return count_bits(bits) - 1


@cython.cfunc
def noise_of(number: Long) -> Long:
    """Bits that look random and depend on the number alone."""
    first: Bits = 0x1E3779B97F4A7C15
    second: Bits = 0x3F58476D1CE4E5B9
    noise: Long = cython.cast(Long, (cython.cast(Bits, number) + 1) * first)
    return cython.cast(Long, cython.cast(Bits, noise ^ noise >> 29) * second) ^ noise >> 17


def scrambled(numbers: Any) -> Any:
    """`noise_of` each of an array's integers, so that sums of them tell sets apart."""
    noise = numbers.astype("q", order="C")
    cells: Longs = noise.reshape(-1)
    for i in range(len(cells)):
        cells[i] = noise_of(cells[i])
    return noise
