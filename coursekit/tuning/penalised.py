"""Ridge and lasso regression, which shrink their coefficients by a penalty that CV can choose."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from coursekit.columns import Classes, as_outcome, is_binary
from coursekit.docstrings import documented
from coursekit.errors import InputError, NotEstimable, listing, require_choice
from coursekit.metrics import Metric
from coursekit.metrics.confusion import require_cutoff
from coursekit.models import Sample
from coursekit.models.formula import Formula
from coursekit.models.formula_model import FittedFormula, FormulaModel
from coursekit.models.linear import times
from coursekit.models.newton import probability
from coursekit.models.sample import Array, Rows, rows_used
from coursekit.models.scoring import choose_metric
from coursekit.parallel import run
from coursekit.refit.folds import CV, folds_of
from coursekit.refit.held_out import HeldOut
from coursekit.refit.refits import Tally
from coursekit.report import Axes, Part
from coursekit.selection.comparison import Comparison, compare_on, refitters
from coursekit.tuning.penalty_paths import lasso_path, logistic_path, ridge_path
from coursekit.tuning.tuner import Tuner

GRID = 100  # penalties to choose among
MAX_PENALTIES = 1_000


class Path(NamedTuple):
    """A row of coefficients for each penalty, per SD of each column, with the intercept first."""

    standardised: Array
    centre: Array
    scale: Array

    @property
    def beta(self) -> Array:
        """The same coefficients, in the columns' own units."""
        slopes = self.standardised[:, 1:] / self.scale
        return np.column_stack([self.standardised[:, 0] - slopes @ self.centre, slopes])


def standardise(X: Array) -> tuple[Array, Array, Array]:
    """The columns after the intercept with mean 0 and SD 1, and their means and SDs."""
    centre = X[:, 1:].mean(axis=0)
    Z = X[:, 1:] - centre
    scale = np.sqrt(np.einsum("ij,ij->j", Z, Z) / len(Z))
    scale[scale <= 1e-13 * np.abs(centre)] = np.inf  # a constant column gets the coefficient 0
    Z *= 1 / scale
    return Z, centre, scale


@dataclass(frozen=True, repr=False)
class Penalised(FormulaModel, Tuner):
    """What `Ridge` and `Lasso` share."""

    formula: str
    penalty: Any = None
    event: object = None
    cutoff: float = 0.5
    cv: CV = 10
    metric: str | Metric | None = None
    rule: str = "best"

    is_lasso: ClassVar[bool]

    def __post_init__(self) -> None:
        FormulaModel.__post_init__(self)
        Tuner.__post_init__(self)
        require_cutoff(self.cutoff)
        require_choice("rule", self.rule, ("best", "one_se"))
        if self.penalty is not None:
            object.__setattr__(self, "penalty", _checked(self.penalty))

    def __repr__(self) -> str:
        penalty = f", penalty={self.penalty:.4g}" if isinstance(self.penalty, float) else ""
        event = "" if self.event is None else f", event={self.event!r}"
        rule = "" if self.rule == "best" else f", rule={self.rule!r}"
        return f"{type(self).__name__}({self.formula!r}{penalty}{event}{rule})"

    @property
    def candidates(self) -> list:
        return []

    def parsed(self, names: tuple[str, ...]) -> Formula:
        formula = super().parsed(self._without_groups(names))
        if not formula.has_intercept or not formula.terms:
            raise InputError(f"{self} needs its intercept, and at least one predictor to shrink.")
        return formula

    def outcome(self, rows: Rows, names: tuple[str, ...]) -> tuple[Array, Classes | None]:
        values, name = self.response(rows, names)
        if self.event is not None or not isinstance(values, np.ndarray) or is_binary(values):
            return as_outcome(values, self.event, name)
        return values, None

    def train(self, sample: Sample) -> "FittedPenalised":
        design, X = self.design(sample)
        if isinstance(self.penalty, float):
            path = self._path(X, sample, np.array([self.penalty]))
            return FittedPenalised(self, sample, design, self.penalty, path, None, None)
        penalties = self._grid(X, sample.y) if self.penalty is None else np.array(self.penalty)
        whole = self._path(X, sample, penalties)
        comparison = self._compare(self._own_sample(sample, self.cv), X, penalties, whole)
        penalty = comparison.best if self.rule == "best" else comparison.one_se
        path = whole._replace(standardised=whole.standardised[penalties == penalty])
        return FittedPenalised(self, sample, design, penalty, path, whole, comparison)

    def _grid(self, X: Array, y: Array) -> Array:
        """Penalties from one that leaves next to nothing, down to one that hardly shrinks."""
        Z = standardise(X)[0]
        clears_all = np.abs((y - y.mean()) @ Z).max(initial=0) / len(y) or 1.0
        least = 1e-4 if len(y) > X.shape[1] else 1e-2
        return clears_all * np.geomspace(1 if self.is_lasso else 1000, least, GRID)

    def _path(self, X: Array, rows: Any, penalties: Array, near: Path | None = None) -> Path:
        """The fit at each penalty, with the columns scaled by these rows alone."""
        y, (Z, centre, scale) = rows.y, standardise(X)
        if rows.classes is not None and y.min() == y.max():
            raise NotEstimable("The training rows hold only one class. Gather more of the other.")
        if not Z.size:  # every predictor is a factor with one level
            Z, penalties = np.zeros((len(y), 1)), np.ones_like(penalties)
        if rows.classes is None:
            found = (lasso_path if self.is_lasso else ridge_path)(Z, y, penalties)
        else:
            start = near.standardised if near and len(near.scale) == Z.shape[1] else None
            found = logistic_path(Z, y, penalties, self.is_lasso, start)
        return Path(found[:, : X.shape[1]], centre, scale)

    def _compare(self, sample: Sample, X: Array, penalties: Array, whole: Path) -> Comparison:
        """What `compare` gives for a model at each penalty, from one path in each fold."""
        metric = self.metric or ("mse" if sample.classes is None else "log_loss")
        names = penalties.tolist()
        if self.engine == "refit":
            models = {penalty: replace(self, penalty=penalty) for penalty in names}
            return compare_on(
                refitters(models, sample, "refit", self.n_jobs), sample, self.cv, metric
            )
        bare, is_row_wise = replace(sample, columns={}), self.parsed(sample.names).is_row_wise

        def predictions(split: tuple[Array, Array]) -> Array:
            train, test = split
            if is_row_wise:
                known, new = X.T.take(train, axis=1).T, X[test]
            else:
                design, known = self.design(sample.take(train))
                new = design.matrix(sample.take(test))
            linear = self._path(known, bare.take(train), penalties, whole).beta @ new.T
            return linear if sample.classes is None else probability(linear)

        chosen, folds = choose_metric(metric, [self], sample), folds_of(self.cv, sample)
        rows, sizes = map(np.concatenate, zip(*(batch.held_out for batch in folds), strict=True))
        splits = (split for batch in folds for split in batch)
        predicted = np.hstack(list(run(predictions, splits, len(sizes), "Tuning", self.n_jobs)))
        cutoffs, tally = np.full(len(sizes), self.cutoff), Tally(len(sizes), engine="penalty path")
        held = {
            penalty: HeldOut(sample, rows, column, sizes, cutoffs, tally)
            for penalty, column in zip(names, predicted, strict=True)
        }
        trained = sum(batch.train_sizes.sum() for batch in folds)
        scores = {penalty: held_out.score(chosen) for penalty, held_out in held.items()}
        return Comparison(chosen, held, scores, len(rows) / trained, [])


def _checked(penalty: Any) -> float | tuple[float, ...]:
    """One penalty, or several from the largest down, which is from the simplest model up."""
    values = np.asarray(penalty)
    is_numeric = values.dtype.kind in "iuf" and values.ndim < 2 and values.size
    if not is_numeric or not (np.isfinite(values) & (values > 0)).all():
        raise InputError(
            f"penalty must be a number above 0, a list of them, or None; got {penalty!r}. "
            "For no penalty, use ck.OLS or ck.Logit."
        )
    if values.size > MAX_PENALTIES:
        raise InputError(f"{values.size:,} penalties are past the limit of {MAX_PENALTIES:,}.")
    return tuple(np.unique(values.astype(float))[::-1].tolist()) if values.ndim else float(values)


@documented
@dataclass(frozen=True, repr=False)
class Ridge(Penalised):
    """Linear or logistic regression with every slope shrunk towards 0.

    For a numeric response with standard deviation s it minimises RSS / 2n + λ Σ βⱼ² / 2s. For two
    classes it minimises the mean log loss + λ Σ βⱼ² / 2. The βⱼ are those of columns scaled to an
    SD of 1 by the training rows, and the intercept is not penalised. So λ is glmnet's `lambda`.

    Parameters
    ----------
    formula : str
        Such as `"y ~ a + b"`. A response of 0s and 1s, or of two labels, makes it a classifier.
    penalty : float, list of float or None
        λ. Given a list, `fit` chooses among them by cross-validation; given None, among 100.
    $event
    $cutoff
    cv : int or splitter
        The folds by which the penalty is chosen.
    metric : str or Metric, optional
        What it is chosen by: by default the MSE, or for two classes the log loss.
    rule : {"best", "one_se"}
        Take the penalty with the best score, or the largest within one standard error of it.
    rng : int or Generator, optional
        The seed of the folds. Inside another call, the default is that call's seed.
    groups : str, optional
        A column whose groups stay whole in the folds. The default is that of an outer call.
    engine : {"auto", "refit"}
        "refit" fits each penalty from scratch in each fold, and gives the same answer.
    $n_jobs

    References
    ----------
    Hoerl and Kennard (1970); Friedman, Hastie and Tibshirani (2010).

    Examples
    --------
    The fit has `.coef`, `.penalty`, `.path`, `.scores`, `.plot()` and `.plot_scores()`.

    >>> fitted = ck.Ridge("progression ~ bmi + bp", penalty=20).fit(ck.datasets.load("diabetes"))
    >>> fitted.coef.round(2).tolist()
    [-148.96, 6.88, 1.26]
    """

    is_lasso = False


@documented
@dataclass(frozen=True, repr=False)
class Lasso(Penalised):
    """Linear or logistic regression with slopes shrunk towards 0, and some set to exactly 0.

    For a numeric response it minimises RSS / 2n + λ Σ |βⱼ|. For two classes it minimises the mean
    log loss + λ Σ |βⱼ|. The βⱼ are those of columns scaled to an SD of 1 by the training rows, and
    the intercept is not penalised. So λ is glmnet's `lambda`.

    Parameters
    ----------
    formula : str
        Such as `"y ~ a + b"`. A response of 0s and 1s, or of two labels, makes it a classifier.
    penalty : float, list of float or None
        λ. Given a list, `fit` chooses among them by cross-validation; given None, among 100.
    $event
    $cutoff
    cv : int or splitter
        The folds by which the penalty is chosen.
    metric : str or Metric, optional
        What it is chosen by: by default the MSE, or for two classes the log loss.
    rule : {"best", "one_se"}
        Take the penalty with the best score, or the largest within one standard error of it.
    rng : int or Generator, optional
        The seed of the folds. Inside another call, the default is that call's seed.
    groups : str, optional
        A column whose groups stay whole in the folds. The default is that of an outer call.
    engine : {"auto", "refit"}
        "refit" fits each penalty from scratch in each fold, and gives the same answer.
    $n_jobs

    References
    ----------
    Tibshirani (1996); Friedman, Hastie and Tibshirani (2010).

    Examples
    --------
    The fit has what a `Ridge` fit has, and the columns that it kept as `.selected`.

    >>> ck.Lasso("progression ~ .", penalty=20).fit(ck.datasets.load("diabetes")).selected
    ['bmi', 'bp', 'ltg']
    """

    is_lasso = True


@dataclass(frozen=True, eq=False, repr=False)
class FittedPenalised(FittedFormula):
    """Shrunken coefficients. They are biased on purpose, so they have no standard errors."""

    penalty: float
    chosen: Path  # at that penalty alone
    whole: Path | None  # at each penalty that was tried
    comparison: Comparison | None

    @cached_property
    def beta(self) -> Array:
        return self.chosen.beta[0] + 0.0  # which turns −0 into 0

    @property
    def estimates(self) -> Array:
        return self.beta

    @property
    def aliased(self) -> list[str]:
        """None are: the penalty settles how columns that repeat share their effect."""
        return []

    def predict_rows(self, rows: Rows) -> Array:
        linear = times(self.design.matrix(rows), self.beta)
        return linear if self.sample.classes is None else probability(linear)

    @property
    def coef(self) -> pd.Series:
        """The coefficients, in the columns' own units."""
        return pd.Series(self.beta, self.design.names, name="coef")

    @property
    def selected(self) -> list[str]:
        """The columns whose coefficients are not 0."""
        return [name for name, beta in self.coef.iloc[1:].items() if beta]

    @property
    def table(self) -> pd.DataFrame:
        """Each coefficient in its column's units, and per standard deviation of the column."""
        per_sd = [np.nan, *self.chosen.standardised[0, 1:] + 0.0]
        return pd.DataFrame({"coef": self.beta, "per_sd": per_sd}, self.design.names)

    @cached_property
    def path(self) -> pd.DataFrame:
        """Each slope (across), per standard deviation of its column, at each penalty (down)."""
        if self.whole is not None and self.comparison is not None:
            penalties, whole = np.array(list(self.comparison.score_of)), self.whole
        else:
            X = self.design.matrix(self.sample)
            penalties = np.union1d(self.model._grid(X, self.sample.y), [self.penalty])[::-1]
            whole = self.model._path(X, self.sample, penalties)
        index = pd.Index(penalties, name="penalty")
        return pd.DataFrame(whole.standardised[:, 1:] + 0.0, index, self.design.names[1:])

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Each penalty's cross-validated score, its SE, and how many slopes are not 0."""
        if self.comparison is None:
            raise InputError(f"{self.model} was given its penalty, so it scored no others.")
        columns = {"score": self.comparison.scores, "se": self.comparison.standard_errors}
        return pd.DataFrame(columns | {"slopes": self.path.ne(0).sum(axis=1)}, self.path.index)

    def parts(self) -> list[Part]:
        parts: list[Part] = [f"{self.model} fitted to {rows_used(self.sample)}", self.table]
        if self.comparison is not None:
            rule = "the one-SE rule on the" if self.model.rule == "one_se" else "the best"
            parts.append(
                f"Chose the penalty {self.penalty:.4g} from {len(self.comparison.score_of)}, by "
                f"{rule} cross-validated {self.comparison.metric.name}."
            )
        if self.model.is_lasso:
            parts.append(f"Kept {listing(self.selected) or 'no column'}.")
        return parts + list(self.cautions)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the path of each slope as the penalty grows, with the penalty in use marked.

        Parameters
        ----------
        $ax

        Returns
        -------
        $Axes
        """
        from coursekit.plots.shrinkage import path

        return path(self.path, self.penalty, ax)

    def plot_scores(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the cross-validated score at each penalty, and mark the best and one-SE choices.

        Parameters
        ----------
        $ax

        Returns
        -------
        $Axes
        """
        from coursekit.plots.shrinkage import scores

        table, comparison = self.scores, self.comparison
        assert comparison is not None
        marks = {"best": comparison.best, "one-SE rule": comparison.one_se}
        return scores(table, comparison.metric.name, marks, ax)
