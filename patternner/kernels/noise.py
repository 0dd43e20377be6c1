"""Noise that depends on a number alone: for dropout, and so that sums of it tell sets apart."""

from typing import Any

import numpy as np

from patternner.kernels.kernel import subkernel


@subkernel
def scrambled(numbers: Any) -> Any:
    """An int64 for an integer, or for each of an array's."""
    noise = (numbers + np.int64(1)) * 0x1E3779B97F4A7C15
    return (noise ^ noise >> 29) * 0x3F58476D1CE4E5B9 ^ noise >> 17
