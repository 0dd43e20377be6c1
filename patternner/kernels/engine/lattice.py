"""Which markers may follow which."""

from typing import Any

import cython

from patternner.kernels.common.buffers import flat, zeros
from patternner.kernels.common.types import Flag, Index, Ints

PAIR_CLOSES, PAIR_OPENS, PAIR_COLUMNS, PAIR_CELLS = 0, 1, 2, 5
"""A pair's row: the state that closes, the one that opens, and up to three columns, then -1."""


@cython.final
@cython.cclass
class Transitions:
    """A `Lattice` on the kernels' side. With n types, state t goes on in column t, opens in column
    n + t and closes in column 2n + t."""

    types: Index
    chains: Flag
    reopens: Flag
    has_start: Flag
    first_column: Index
    pairs: Ints

    def __init__(self, lattice: Any) -> None:
        self.types, self.chains, self.reopens = lattice.types, lattice.chains, lattice.reopens
        self.has_start, self.first_column = lattice.has_start, lattice.first_column
        self.pairs = flat(lattice.pairs, "i") if len(lattice.pairs) else zeros(0, "i")
