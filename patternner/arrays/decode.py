"""The best sequence of markers under some scores, and the probabilities of all of them."""

from __future__ import annotations

from typing import NamedTuple

from patternner.arrays.bonuses import Bonuses
from patternner.arrays.spans import Spans
from patternner.kernels import engine
from patternner.lazy import np

OPENS, GOES_ON = 0, 1


class Lattice(NamedTuple):
    """Which markers may follow which. State 0 is outside any span, and scores column 0. With n
    types, state t goes on in column t, opens in column n + t and closes in column 2n + t. With no
    types, each gap takes any one column."""

    types: int
    columns: int
    chains: bool = True
    """Whether any span may open at the gap where another closes."""
    reopens: bool = True
    """Whether a span may open after a stretch outside."""
    has_start: bool = False
    """Whether the stretch before a sentence's first span is a state of its own. A span may always
    open from there, and then also scores `first_column`, unless that is -1."""
    first_column: int = -1
    pairs: np.ndarray | tuple[()] = ()
    """Further ways for one span to follow another at once: the state that closes, the one that
    opens, and up to three columns, then -1."""


class Expectations(NamedTuple):
    log_total: float
    """The logarithm of the sum over all sequences."""
    cells: np.ndarray
    """(gaps, columns): the probability that the column is scored."""
    of_bonuses: np.ndarray
    likely: Spans
    of_likely: np.ndarray


def best_spans(lattice: Lattice, scores: np.ndarray, bonuses: Bonuses, edges: np.ndarray) -> Spans:
    return Spans(*engine.find_best_spans(lattice, scores, bonuses, edges))


def expectations(
    lattice: Lattice,
    scores: np.ndarray,
    bonuses: Bonuses,
    edges: np.ndarray,
    floor: float,
    seed: int,
) -> Expectations:
    """The likely spans are those whose probability is at least `floor`, in
    the order of bonuses. At most 1 / `floor` of them hold any one position.

    With a `seed` other than 0, a less likely span is drawn with a chance that is its share of the
    floor, and is given the floor for its probability. Sums over the spans are then unbiased.
    """
    *sums, likely, of_likely = engine.expect(lattice, scores, bonuses, edges, floor, seed)
    return Expectations._make([*sums, Spans(*likely), of_likely])


def token_marginals(
    lattice: Lattice, scores: np.ndarray, bonuses: Bonuses, edges: np.ndarray
) -> np.ndarray:
    """(positions, states, 2): how probable it is that a span of the state OPENS at the token, and
    that one GOES_ON through it. The two of state 0 add up to the probability of no span."""
    typed = np.stack(engine.opening_probabilities(lattice, scores, bonuses, edges), axis=2)[:-1]
    marginals = np.pad(typed, ((0, 0), (1, 0), (0, 0)))
    marginals[:, 0, GOES_ON] = np.maximum(1 - typed.sum(axis=(1, 2)), 0)
    marginals[edges] = 0
    return marginals
