"""Mending a model's predictions, by what happened to rows that it had not seen."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize, special

from coursekit.docstrings import documented
from coursekit.errors import InputError, NotEstimable, require_choice
from coursekit.metrics.calibration_line import (
    certainty_bound,
    log_odds,
    logistic_line,
    straight_line,
)
from coursekit.models import Fitted, FittedLogit, FittedOLS, Model, Sample
from coursekit.models.model import require_model, require_one_prediction
from coursekit.models.sample import Array, Rows, rows_used
from coursekit.models.unseen import AsFitted
from coursekit.refit.engine import Refitter
from coursekit.refit.folds import CV, folds_of
from coursekit.refit.held_out import gather
from coursekit.refit.loop import predict
from coursekit.report import Axes, Part
from coursekit.tuning.penalised_fit import FittedPenalised
from coursekit.tuning.tuner import FittedTuner, Tuner


@dataclass(frozen=True)
class Line:
    """intercept + slope × prediction; on the scale of log-odds if there is a `bound` for those."""

    intercept: float
    slope: float
    bound: float | None = None

    def __call__(self, predicted: Array) -> Array:
        if self.bound is None:
            return self.intercept + self.slope * predicted
        return special.expit(self.intercept + self.slope * log_odds(predicted, self.bound))

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame({"coef": [self.intercept, self.slope]}, ["intercept", "slope"])


@dataclass(frozen=True, eq=False)
class Steps:
    """A rising curve through some points, level beyond the first and the last."""

    before: Array
    after: Array

    def __call__(self, predicted: Array) -> Array:
        return np.interp(predicted, self.before, self.after)

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame({"predicted": self.before, "recalibrated": self.after})


def fit_line(y: Array, predicted: Array, is_binary: bool, with_slope: bool) -> Line:
    """The calibration line. It is level, never falling, where predictions are of no use."""
    weights = np.ones((1, len(y)))
    if not is_binary:
        slope = np.fmax(straight_line(y, predicted, weights)[1][0], 0) if with_slope else 1
        return Line(float((y - slope * predicted).mean()), float(slope))
    # Platt's targets, a little inside 0 and 1, keep the line finite when the classes separate.
    events, bound = y.sum(), certainty_bound(predicted)
    targets = np.where(y == 1, (events + 1) / (events + 2), 1 / (len(y) - events + 2))
    (intercept,), (slope,) = logistic_line(targets, log_odds(predicted, bound), weights, with_slope)
    if with_slope and not slope > 0:
        return Line(float(special.logit(targets.mean())), 0.0, bound)
    if np.isnan(intercept):
        raise NotEstimable("The predictions are too extreme to shift. Use method='line'.")
    return Line(float(intercept), float(slope), bound)


def fit_steps(y: Array, predicted: Array) -> Steps:
    """The rising curve that is nearest to the outcomes, by least squares."""
    values, which, counts = np.unique(predicted, return_inverse=True, return_counts=True)
    fit = optimize.isotonic_regression(np.bincount(which, y) / counts, weights=counts)
    corners = np.union1d(fit.blocks[:-1], fit.blocks[1:] - 1)
    return Steps(values[corners], fit.x[corners])


@documented
@dataclass(frozen=True, repr=False)
class Recalibrated(Tuner):
    """A model whose predictions are corrected by a curve fitted to held-out predictions.

    Given a model, `fit` cross-validates it, regresses what happened on the held-out predictions,
    and applies that curve to the model fitted to all rows. For an overfitted regression this
    shrinks every slope by one factor. Given a model that is fitted already, `fit` leaves it as it
    is and learns the curve from new rows, such as those of another hospital.

    Parameters
    ----------
    model : Model or fitted model
        What to recalibrate. A classifier need only rank, as `SVC` does.
    method : {"line", "intercept", "isotonic"}
        "line" fits an intercept and a slope, on the scale of log-odds for a classifier (Platt
        scaling). "intercept" only shifts the predictions, which suits a changed event rate.
        "isotonic" fits any rising curve, and needs many more rows.
    cv : int or splitter
        The folds that give the held-out predictions.
    rng : int or Generator, optional
        The seed of the folds. Inside another call, the default is that call's seed.
    groups : str, optional
        A column whose groups stay whole in the folds. The default is that of an outer call.
    $engine
    $n_jobs

    References
    ----------
    Platt (1999); Zadrozny and Elkan (2002); Steyerberg et al. (2004).

    Examples
    --------
    The fit has the curve as `.table`, and the model before correction as `.fitted`.

    >>> model = ck.Recalibrated(ck.Logit("low ~ age + lwt + race + smoke + ht + ui"), rng=1)
    >>> bool(0 < model.fit(ck.datasets.load("birthwt")).table.loc["slope", "coef"] < 1)
    True
    """

    model: Any
    method: str = "line"
    cv: CV = 10

    def __post_init__(self) -> None:
        super().__post_init__()
        require_model(self.candidates[0])
        require_choice("method", self.method, ("line", "intercept", "isotonic"))

    def __repr__(self) -> str:
        method = "" if self.method == "line" else f", {self.method!r}"
        return f"Recalibrated({self.candidates[0]}{method})"

    @property
    def is_update(self) -> bool:
        """Whether the model was fitted elsewhere, so that every row given to `fit` is new to it."""
        return isinstance(self.model, Fitted)

    @property
    def candidates(self) -> list[Model]:
        return [AsFitted(self.model) if self.is_update else self.model]

    @property
    def cutoff(self) -> float:
        return getattr(self.candidates[0], "cutoff", 0.5)

    @property
    def gives_probabilities(self) -> bool:
        return self.method != "intercept" or super().gives_probabilities

    def train(self, sample: Sample) -> "FittedRecalibrated":
        require_one_prediction(sample, "Recalibrated")
        if self.response_kind != "number":
            raise InputError(
                "Recalibrated is not for counts or shares, since a straight line could take them "
                "below 0. Refit the model to these rows, or check it with ck.validate."
            )
        cautions = []
        if self.is_update:
            fitted = self.candidates[0].train(sample)
            y, predicted = sample.y, predict(fitted, sample)
        else:
            sample = self._own_sample(sample, self.cv)
            refitter = Refitter(self.model, sample, self.engine, self.n_jobs)
            held = gather(sample, refitter.refit(folds_of(self.cv, sample)))
            fitted, y, predicted = refitter.full, held.observed, held.predicted
            cautions = held.tally.cautions("folds") + fitted.cautions
        if self.method == "isotonic":
            curve: Line | Steps = fit_steps(y, predicted)
        else:
            curve = fit_line(y, predicted, sample.classes is not None, self.method == "line")
        return FittedRecalibrated(self, sample, fitted, curve, y, predicted, cautions)


@dataclass(frozen=True, eq=False, repr=False)
class FittedRecalibrated(FittedTuner):
    """`.fitted` predicts, and `.curve` corrects."""

    curve: Line | Steps
    observed: Array
    held_out: Array
    notes: list[str]

    def predict_rows(self, rows: Rows) -> Array:
        return self.curve(self.fitted.predict_rows(rows))

    @property
    def cutoff(self) -> float:
        """The inner fit's own, moved with its predictions if it was tuned on their old scale."""
        cutoff = self.fitted.cutoff
        return cutoff if cutoff == self.model.cutoff else float(self.curve(np.array([cutoff]))[0])

    @property
    def cautions(self) -> list[str]:
        return self.notes

    @property
    def table(self) -> pd.DataFrame:
        """The line's intercept and slope, or the corners of the isotonic curve."""
        return self.curve.table

    @property
    def coef(self) -> pd.Series:
        """A regression's coefficients with the correction folded in."""
        is_linear = isinstance(self.fitted, FittedOLS | FittedLogit | FittedPenalised)
        if not (isinstance(self.curve, Line) and is_linear and self.design.has_intercept):
            raise AttributeError("Only a regression with an intercept, under a line, has these.")
        coef = self.fitted.coef * self.curve.slope
        coef.iloc[0] += self.curve.intercept
        return coef

    # What the bootstrap asks of a fit that has coefficients.

    @property
    def beta(self) -> Array:
        return self.coef.to_numpy()

    estimates = beta

    @property
    def design(self) -> Any:
        return self.fitted.design

    @property
    def aliased(self) -> list[str]:
        return self.fitted.aliased

    def parts(self) -> list[Part]:
        return [f"{self.model} fitted to {rows_used(self.sample)}", self.table, *self.cautions]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the correction, over the held-out rows that it was fitted to.

        Parameters
        ----------
        $ax

        Returns
        -------
        $Axes
        """
        from coursekit.plots.shrinkage import recalibration

        return recalibration(self.observed, self.held_out, self.curve(self.held_out), ax)
