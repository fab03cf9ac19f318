"""How the size of the noise changes with x.

The sizes of the residuals, |r|, are regressed on the predictors with a log link, so that the fitted
size is never negative. Many small models are tried, a predictor at a time, and are averaged with
weights from their BIC. Under an even spread nearly all the weight goes to the constant.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from coursekit.columns import Column
from coursekit.prediction.shapes import FEWEST_ROWS, Predictor, predictor_of
from coursekit.splitters.batches import Array

MOST_TERMS = 4  # predictors in one model of the spread
SHORTLIST = 3  # predictors that are tried in full at each step
MOST_ROWS = 5000  # more would change the fitted spread by only a percent or two
DISPERSION = np.pi / 2 - 1  # var |r| / (mean |r|)² when the noise is normal


@dataclass(frozen=True, eq=False)
class Spread:
    """The size of the noise, up to a constant factor, at the rows of the data and at new rows."""

    at_rows: Array
    at_new: Array
    doubt: Array  # the variance of log(at_new), over and above that of a constant spread
    follows: tuple[str, ...] = ()


class Fit(NamedTuple):
    """One model for the size of the noise. `columns` has the data's rows and then the new rows."""

    names: tuple[str, ...]
    columns: Array
    beta: Array
    inverse: Array  # of the columns' Gram matrix
    deviance: float
    dispersion: float
    cuts: int  # Each step has a place as well as a height, and the place was searched for.


def fit_spread(residuals: Array, clues: dict[str, Column], groups: Array | None) -> Spread:
    """Each clue is a column that runs over the rows of the residuals and then over the new rows."""
    n, total = len(residuals), len(next(iter(clues.values())))
    if not residuals.any():
        return Spread(np.ones(n), np.ones(total - n), np.zeros(total - n))
    # A level that is fitted exactly must not send the log of its size to minus infinity.
    sizes = np.maximum(np.abs(residuals) / np.abs(residuals).mean(), 1e-4)
    used: Array | slice = slice(n)
    if n > MOST_ROWS:
        used = np.sort(np.random.default_rng(0).choice(n, MOST_ROWS, replace=False))
    predictors = {name: found for name in clues if (found := predictor_of(clues[name], used))}
    search = Search(sizes[used], used, predictors, design_effect(sizes, groups))
    fits = search.stepwise(np.ones((total, 1)))
    dispersion = search.dispersion(fits)
    weights = special.softmax([-search.bic(fit, dispersion) / 2 for fit in fits])
    kept = [(weight, fit) for weight, fit in zip(weights, fits, strict=True) if weight > 1e-3]
    weights = np.array([weight for weight, _ in kept]) / sum(weight for weight, _ in kept)
    logs = np.array([fit.columns @ fit.beta for _, fit in kept])
    # Far from the data, a trend in the log would grow or shrink the spread without end.
    least, most = logs[:, :n].min(axis=1)[:, None], logs[:, :n].max(axis=1)[:, None]
    logs = np.clip(logs, least, most + np.log(2) * (most > least))
    mean = weights @ logs
    within = [
        np.vecdot(f.columns[n:] @ f.inverse, f.columns[n:]) - 1 / len(search.sizes) for _, f in kept
    ]
    doubt = weights @ (dispersion * np.array(within) + (logs[:, n:] - mean[n:]) ** 2)
    best = kept[weights.argmax()][1]
    return Spread(np.exp(mean[:n]), np.exp(mean[n:]), np.clip(doubt, 0, 0.25), best.names)


@dataclass(frozen=True, eq=False)
class Search:
    """Looks for the predictors that the sizes follow."""

    sizes: Array
    rows: Array | slice  # those of the columns that the sizes belong to
    predictors: dict[str, Predictor]
    design_effect: float

    def stepwise(self, constant: Array) -> list[Fit]:
        """Add the predictor that lowers the BIC most, while one does. Return all that was tried."""
        best = self.fit((), constant, 0)
        fits = [best]
        for _ in range(MOST_TERMS):
            left = self.sizes / np.exp(best.columns[self.rows] @ best.beta) - 1
            tried = [
                self.fit((*best.names, name), np.hstack([best.columns, shape]), best.cuts + cuts)
                for name, predictor in self.shortlist(best, left).items()
                for cuts, shapes in enumerate([predictor.shapes, predictor.steps(left)])
                for shape in shapes
                if FEWEST_ROWS * (len(best.beta) + shape.shape[1]) <= len(self.sizes)
            ]
            fits += tried
            dispersion = self.dispersion(fits)
            scores = [self.bic(fit, dispersion) for fit in [best, *tried]]
            if np.argmin(scores) == 0:
                break
            best = tried[np.argmin(scores) - 1]
        return fits

    def shortlist(self, fit: Fit, left: Array) -> dict[str, Predictor]:
        """The few predictors that explain most of what the fit leaves over, by a score test."""
        promise = {
            name: predictor.explained(left) - predictor.probe.shape[1]
            for name, predictor in self.predictors.items()
            if name not in fit.names
        }
        best = sorted(promise, key=promise.__getitem__)[-SHORTLIST:]
        return {name: self.predictors[name] for name in best if promise[name] > 1}

    def fit(self, names: tuple[str, ...], columns: Array, cuts: int) -> Fit:
        """A gamma regression with a log link. Its weights are all 1, so one inverse serves."""
        Z = columns[self.rows]
        inverse = np.linalg.inv(Z.T @ Z + 1e-8 * np.eye(Z.shape[1]))
        project = inverse @ Z.T
        beta = project @ np.log(self.sizes + 0.1)
        for _ in range(25):
            step = project @ (self.sizes * np.exp(Z @ -beta) - 1)
            move = np.abs(Z @ step).max()
            beta += step / max(move, 1)
            if move < 1e-2:
                break
        shares = self.sizes * np.exp(Z @ -beta)
        deviance = 2 * np.sum(shares - 1 - np.log(shares))
        dispersion = np.sum((shares - 1) ** 2) / max(len(Z) - len(beta), 1)
        return Fit(names, columns, beta, inverse, deviance, dispersion, cuts)

    def dispersion(self, fits: list[Fit]) -> float:
        """That of the closest fit, since a spread that was missed would pass for dispersion."""
        closest = min(fits, key=lambda fit: fit.deviance)
        return max(closest.dispersion, DISPERSION / 2) * self.design_effect

    def bic(self, fit: Fit, dispersion: float) -> float:
        """With a further price on each predictor, for having been picked from several."""
        choice = np.log(max(len(self.predictors), 1)) * len(fit.names)
        size = len(fit.beta) + fit.cuts
        return fit.deviance / dispersion + size * np.log(len(self.sizes)) + 2 * choice


def design_effect(sizes: Array, groups: Array | None) -> float:
    """How many rows are worth one independent row, when rows of a group have like sizes."""
    deviations = sizes - sizes.mean()
    if groups is None or not deviations.any():
        return 1.0
    totals = np.bincount(groups, deviations)
    return max(float(totals @ totals / (deviations @ deviations)), 1.0)
