"""Stepwise selection: add and drop rules one at a time, on a quadratic model of the loss.

The Hessian says how far rules overlap, so a rule is judged by what it does once all the other
weights have adjusted. Each step updates a Cholesky factor, and solves nothing anew.
"""

from collections.abc import Callable

import numpy as np

from patternner.kernels.mining import PENALTY

TWINS = 0.9
"""Two rules are near twins if their counts have this correlation where the model hesitates."""


def forward(
    gradient: np.ndarray,
    hessian: np.ndarray,
    ease: np.ndarray,
    cost: np.ndarray,
    count: int,
    accepts: Callable[[int], bool],
) -> list[int]:
    """Choose up to `count` candidates, each the one that then gains most over its `cost`.

    `gradient` and `hessian` are those of the book's rules and then of the candidates. A candidate's
    `ease` is a factor on its gain, and has the sign that its weight must have. `accepts` is asked
    once about each choice, and may refuse it.
    """
    first = len(gradient) - len(ease)
    # The slopes and curvatures that are left to the candidates once the book has adjusted.
    solved = np.linalg.solve(hessian[:first, :first], hessian[:first, first:])
    slope = gradient[first:] - gradient[:first] @ solved
    rest = hessian[first:, first:] - hessian[first:, :first] @ solved
    curvature, is_open = rest.diagonal().copy(), np.ones(len(slope), np.bool_)
    spread = np.sqrt(np.maximum(hessian.diagonal() - PENALTY, 1e-3))
    chosen, factors = list[int](), np.empty((max(count, 0), len(slope)))
    while len(chosen) < count and is_open.any():
        gains = slope**2 / np.maximum(curvature, 1e-6) * np.abs(ease) - cost
        gains[~is_open | (slope * ease <= 0)] = 0
        best = int(gains.argmax())
        if gains[best] <= 0:
            break
        is_open[best] = False
        book = [*range(first), *(first + number for number in chosen)]
        likeness = np.abs(hessian[first + best, book]) / spread[book] / spread[first + best]
        if likeness.max(initial=0) < TWINS and accepts(best):
            done, root = factors[: len(chosen)], np.sqrt(curvature[best])
            factor = factors[len(chosen)] = (rest[best] - done[:, best] @ done) / root
            slope, curvature = slope - factor * slope[best] / root, curvature - factor**2
            chosen.append(best)
    return chosen


def backward(
    weights: np.ndarray, hessian: np.ndarray, ease: np.ndarray, cost: np.ndarray, most: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Drop the rule whose loss the others can best make up for, until at most `most` are left and
    each is worth its `cost`. One of infinite ease stays, and one of none goes. Returns which stay,
    the new weights, and by how much the loss would rise without each."""
    # Without a rule, the loss rises by its weight squared, over that weight's variance.
    inverse, weights = np.linalg.inv(hessian), weights.copy()
    variance, is_kept = inverse.diagonal().copy(), np.ones(len(weights), np.bool_)
    factors = np.empty((len(weights), len(weights)))
    for dropped in range(len(weights)):
        gains = (weights**2 + 1e-12) / np.maximum(variance, 1e-12) * ease - cost
        gains[ease == 0] = -np.inf
        gains[~is_kept] = np.inf
        worst = int(gains.argmin())
        if gains[worst] == np.inf or (len(weights) - dropped <= most and gains[worst] > 0):
            break
        done, root = factors[:dropped], np.sqrt(variance[worst])
        factor = factors[dropped] = (inverse[worst] - done[:, worst] @ done) / root
        weights, variance = weights - factor * weights[worst] / root, variance - factor**2
        is_kept[worst] = False
    return is_kept, weights, weights**2 / np.maximum(variance, 1e-12)
