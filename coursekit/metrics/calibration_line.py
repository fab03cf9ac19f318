"""The calibration line: the regression of what happened on what was predicted.

Its slope is 1 and its intercept 0 for predictions that can be taken at their word. A slope under 1
means that they are too extreme. Each function fits many lines at once: `weights` has a row for
each line, and the predictions either a row for each or one row for all.

Source: Cox (1958).
"""

import numpy as np

from coursekit.metrics.metric import Array, ratio

MAX_STEPS = 30
SETTLED = 1e-4  # a last move in log-odds; the error that is left is about its square


def log_odds(probability: Array, bound: float) -> Array:
    """log(p / (1 − p)). A probability of exactly 0 or 1, as a tree may give, becomes ∓`bound`."""
    with np.errstate(divide="ignore"):
        values = np.log(probability / (1 - probability))
    return np.nan_to_num(values, copy=False, posinf=bound, neginf=-bound)


def certainty_bound(probability: Array) -> float:
    """The log-odds that stand for certainty: those of half a row, or the most extreme there are."""
    return float(max(np.abs(log_odds(probability, 0)).max(), np.log(2 * probability.shape[-1])))


def straight_line(y: Array, x: Array, weights: Array) -> tuple[Array, Array]:
    """The intercept and slope by least squares, or NaN where x does not vary."""
    total = weights.sum(axis=1)
    mean_x, mean_y = ratio(np.vecdot(weights, x), total), ratio(np.vecdot(weights, y), total)
    centred = x - mean_x[:, None]
    weighted = weights * centred
    spread = np.vecdot(weighted, centred)
    slope = ratio(np.vecdot(weighted, y), spread * (spread > 1e-20 * total * mean_x**2))
    return mean_y - slope * mean_x, slope


def logistic_line(y: Array, x: Array, weights: Array, slope: bool = True) -> tuple[Array, Array]:
    """a and b in logit P(y = 1) = a + bx, or NaN where they have no finite estimate.

    Without `slope`, b is held at 1.
    """
    x = np.broadcast_to(x, weights.shape)
    line = _newton(y, x, weights, np.tile([[0.0], [1.0]], len(x)), slope, 6)
    # From perfect calibration Newton's method is quick, but can overshoot a line that is far from
    # it. From a flat line it is slower, and sure.
    if (far := np.isnan(line[0])).any():
        start = np.tile([[0.0], [not slope]], far.sum())
        line[:, far] = _newton(y, x[far], weights[far], start, slope, MAX_STEPS)
    return line[0], line[1]


def _newton(y: Array, x: Array, weights: Array, line: Array, slope: bool, steps: int) -> Array:
    solved, todo = np.full_like(line, np.nan), np.arange(len(x))
    weighted, reach = weights * x, np.maximum(x.max(axis=1), -x.min(axis=1))
    events = np.array([weights @ y, weighted @ y])
    for _ in range(steps):
        with np.errstate(all="ignore"):
            p = np.multiply(x, -line[1, :, None])  # worked in place, to stay in the cache
            p -= line[0, :, None]
            np.reciprocal(np.add(np.exp(p, out=p), 1, out=p), out=p)
            score = events - [np.vecdot(weights, p), np.vecdot(weighted, p)]
            p -= p * p
            aa, ab = np.vecdot(weights, p), np.vecdot(weighted, p)
            if slope:
                bb = np.vecdot(weighted, np.multiply(p, x, out=p))
                spread = aa * bb - ab**2
                step = np.array([bb * score[0] - ab * score[1], aa * score[1] - ab * score[0]])
                step = ratio(step, spread * (spread > 1e-13 * aa * bb))
            else:
                step = np.array([ratio(score[0], aa).clip(-1, 1), np.zeros(len(aa))])
            line, move = line + step, np.abs(step[0]) + np.abs(step[1]) * reach
        done, going = move < SETTLED, move >= SETTLED
        solved[:, todo[done]] = line[:, done]
        if not going.any():
            break
        if not going.all():
            todo, x, weights, weighted = todo[going], x[going], weights[going], weighted[going]
            line, events, reach = line[:, going], events[:, going], reach[going]
    return solved
