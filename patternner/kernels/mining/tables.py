"""A caller's array in the type and the layout that a kernel reads."""

from typing import Any

import cython
import numpy as np


@cython.cfunc
def table_of(array: Any, code: str) -> Any:
    """As `flat`, but with the dimensions that it has."""
    return np.require(array, code, ["C", "W"])
