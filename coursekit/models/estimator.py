"""Any scikit-learn estimator as a model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from coursekit.docstrings import documented
from coursekit.errors import InputError, NotEstimable
from coursekit.metrics.confusion import require_cutoff
from coursekit.models.design import Design
from coursekit.models.formula_model import FittedFormula, FormulaModel
from coursekit.models.newton import probability
from coursekit.models.sample import Array, Rows, Sample


@documented
@dataclass(frozen=True)
class Estimator(FormulaModel):
    """A scikit-learn estimator or pipeline, fed the formula's columns without the intercept.

    Each fit works on a clone, whose unset `random_state`s are 0 so that it can be repeated. A
    classifier with no `predict_proba`, such as `SVC`, predicts the logistic function of its
    decision score: that ranks and classifies as the estimator does, but is no probability, so
    `brier` and `log_loss` are refused. The fit has the trained clone as `.estimator`.

    Parameters
    ----------
    estimator : scikit-learn estimator
        An unfitted regressor, classifier or pipeline.
    $formula
    $event
    $cutoff

    References
    ----------
    Pedregosa et al. (2011).

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeRegressor
    >>> stump = ck.Estimator(DecisionTreeRegressor(max_depth=1), "mpg ~ horsepower")
    >>> stump.fit(ck.datasets.load("auto")).estimator.get_n_leaves().item()
    2
    """

    estimator: Any
    formula: str
    event: object = None
    cutoff: float = 0.5

    def __post_init__(self) -> None:
        from sklearn.base import clone

        if isinstance(self.estimator, type) or not hasattr(self.estimator, "get_params"):
            raise InputError(
                f"{self.estimator!r} is not a scikit-learn estimator. Pass one such as "
                "DecisionTreeRegressor(), or use ck.Custom."
            )
        super().__post_init__()
        require_cutoff(self.cutoff)
        if self.event is not None and not self.is_classifier:
            raise InputError(f"event= is for a classifier, and {self.estimator} is not one.")
        object.__setattr__(self, "estimator", clone(self.estimator))  # later edits stay outside

    def __repr__(self) -> str:
        steps = [step for _, step in getattr(self.estimator, "steps", [("", self.estimator)])]
        return f"Estimator({' + '.join(type(step).__name__ for step in steps)}, {self.formula!r})"

    @cached_property
    def is_classifier(self) -> bool:
        from sklearn.base import is_classifier

        return is_classifier(self.estimator)

    @property
    def gives_probabilities(self) -> bool:
        return not self.is_classifier or hasattr(self.estimator, "predict_proba")

    @cached_property
    def _seeded(self) -> Any:
        from sklearn.base import clone

        unset = [
            name
            for name, value in self.estimator.get_params().items()
            if name.endswith("random_state") and value is None
        ]
        return clone(self.estimator).set_params(**dict.fromkeys(unset, 0))

    def train(self, sample: Sample) -> "FittedEstimator":
        design, X = self.design(sample)
        return self.train_on(sample, design, features(design, X))

    def train_on(self, sample: Sample, design: Design, X: Array) -> "FittedEstimator":
        """Fit a clone to features that are already coded."""
        from sklearn.base import clone

        if self.is_classifier and sample.y.min() == sample.y.max():
            raise NotEstimable(
                "The training rows hold only one class. Gather more of the rare one."
            )
        y = sample.y.astype(int) if self.is_classifier else sample.y
        return FittedEstimator(self, sample, design, clone(self._seeded).fit(X, y))


@dataclass(frozen=True, eq=False, repr=False)
class FittedEstimator(FittedFormula):
    """A trained clone of the estimator."""

    estimator: Any

    aliased = ()

    @property
    def beta(self) -> Array:
        """The intercept and `coef_` of a linear estimator. Any other has no such attribute."""
        beta = np.ravel(self.estimator.coef_)
        if self.design.has_intercept:
            beta = np.append(getattr(self.estimator, "intercept_", 0), beta)
        if len(beta) != len(self.design.names):
            raise AttributeError(f"{self.model} has not one coefficient for each column.")
        return beta

    estimates = beta

    def predict_rows(self, rows: Rows) -> Array:
        return self.predict_features(features(self.design, self.design.matrix(rows)))

    def predict_features(self, X: Array) -> Array:
        if self.model.is_classifier and hasattr(self.estimator, "predict_proba"):
            return self.estimator.predict_proba(X)[:, 1]
        if self.model.is_classifier and hasattr(self.estimator, "decision_function"):
            return probability(self.estimator.decision_function(X))
        return np.ravel(self.estimator.predict(X)).astype(float, copy=False)


def features(design: Design, X: Array) -> Array:
    """The design without its intercept, which an estimator adds for itself."""
    return np.ascontiguousarray(X[:, 1:] if design.has_intercept and design.terms else X)
