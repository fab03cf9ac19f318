"""Ridge and lasso regression, which shrink their coefficients by a penalty that CV can choose."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from coursekit.columns import Classes, as_outcome, is_binary
from coursekit.docstrings import documented
from coursekit.errors import InputError, NotEstimable, require_choice
from coursekit.metrics import Metric
from coursekit.metrics.confusion import require_cutoff
from coursekit.models import Sample
from coursekit.models.formula import Formula
from coursekit.models.formula_model import FormulaModel
from coursekit.models.likelihoods import probability
from coursekit.models.sample import Array, Rows
from coursekit.models.scoring import choose_metric
from coursekit.parallel import run
from coursekit.refit.folds import CV, folds_of
from coursekit.refit.held_out import HeldOut
from coursekit.refit.refits import Tally
from coursekit.selection.comparison import Comparison, compare_on, refitters
from coursekit.tuning.penalised_fit import FittedPenalised
from coursekit.tuning.penalty_paths import Path, lasso_path, logistic_path, ridge_path, standardise
from coursekit.tuning.tuner import Tuner

GRID = 100  # penalties to choose among
MAX_PENALTIES = 1_000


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

    def train(self, sample: Sample) -> FittedPenalised:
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
