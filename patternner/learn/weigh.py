"""Where the weights of rules are fitted.

The weights minimise a loss on the annotated corpus plus an L2 penalty. The loss is that of
`spans/likelihood.py` or of `pairs/likelihood.py`. A section with cues is then weighed once more,
rules and cues together, in `cues/weigh.py`.
"""

from collections.abc import Callable

import numpy as np

from patternner.kernels.mining import PENALTY

Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]
"""From weights to the loss and its gradient."""

TOLERANCE = 3e-3
"""BFGS stops when a step promises less than this share of the loss."""
LONGEST_STEP = 2.0
"""How far a weight may move in one step of BFGS."""


def penalised(loss: Loss, weights: np.ndarray) -> tuple[float, np.ndarray]:
    """The value that fitting minimises, and its gradient."""
    value, gradient = loss(weights)
    return value + PENALTY * weights @ weights / 2, gradient + PENALTY * weights


def fit_from_hessian(
    loss: Loss, weights: np.ndarray, hessian: np.ndarray, is_free: np.ndarray, steps: int
) -> np.ndarray:
    """Fit the free weights of rules for spans, by at most so many `steps` of BFGS.

    Each step reads the corpus, so there must be few. This starts from the estimate of the Hessian
    that choosing the rules has given, and makes no line search, which SciPy's BFGS would.
    """
    inverse = np.linalg.inv(hessian[np.ix_(is_free, is_free)])
    value, gradient = penalised(loss, weights)
    gradient, longest_step = gradient[is_free], LONGEST_STEP
    for _ in range(steps):
        step = -inverse @ gradient
        is_close = -step @ gradient < TOLERANCE * value
        step *= min(1, longest_step / np.abs(step).max(initial=1e-9))
        tried = weights.copy()
        tried[is_free] += step
        if is_close:
            return tried
        new_value, new_gradient = penalised(loss, tried)
        change = new_gradient[is_free] - gradient
        image, slope = inverse @ change, step @ change
        inverse += np.outer(step, step) * (slope + change @ image) / slope**2
        inverse -= (np.outer(image, step) + np.outer(step, image)) / slope
        if new_value < value:
            weights, value, gradient = tried, new_value, new_gradient[is_free]
        else:
            longest_step = np.abs(step).max() / 2
    return weights


def fit_within_bounds(
    loss: Loss, weights: np.ndarray, curvature: np.ndarray, bounds: np.ndarray, steps: int
) -> np.ndarray:
    """Fit the weights of rules for pairs by L-BFGS-B, each within its row of `bounds`.
    `curvature` is the diagonal of the loss's Hessian."""
    from scipy.optimize import minimize

    if (bounds[:, 0] == bounds[:, 1]).all():
        return weights
    # L-BFGS is much quicker where the loss bends alike in every direction.
    scale = (curvature + 3 * PENALTY).astype(float) ** -0.5

    def objective(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = penalised(loss, scaled * scale)
        return value, gradient * scale

    limits, options = bounds / scale[:, None], {"maxiter": steps, "ftol": 1e-5}
    best = minimize(
        objective, weights / scale, jac=True, method="L-BFGS-B", bounds=limits, options=options
    )
    return best.x * scale
