"""Any scikit-learn estimator as a model."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from coursekit.columns import Classes, as_classes, coded_as, named_column
from coursekit.docstrings import documented
from coursekit.errors import InputError, NotEstimable, listing
from coursekit.metrics.confusion import require_cutoff
from coursekit.models.classifier import probabilities, votes
from coursekit.models.design import Design
from coursekit.models.features import Features, Form, forms_for, learn_features
from coursekit.models.formula_model import FittedFormula, FormulaModel
from coursekit.models.likelihoods import probability
from coursekit.models.sample import Array, Rows, Sample

# What an estimator raises when its input is not what it expects.
REFUSALS = (ValueError, TypeError, LookupError, AttributeError, pd.errors.InvalidIndexError)
SEEDS = ("random_state", "rng")
UNSUPERVISED = ("clusterer", "density_estimator", "outlier_detector")


class GapsRefused(InputError):
    """The estimator cannot take missing values."""


@documented
@dataclass(frozen=True)
class Estimator(FormulaModel):
    """A scikit-learn estimator or pipeline, given the formula's columns as a DataFrame.

    The columns keep their names, types and gaps, so an imputer or an encoder learns inside each
    fold. Only a missing response drops a row. A term such as `log(x)` becomes a column of that
    name. An estimator that cannot read labels gets them as dummy columns.

    A classifier may have any number of classes. Of two, it is given the event as 1 and the other as
    0. One with no `predict_proba`, such as `SVC`, predicts the logistic function of its decision
    score: that ranks and classifies as the estimator does, but is no probability, so `brier` and
    `log_loss` are refused.

    Each fit works on a clone, whose unset `random_state`s are 0 so that it can be repeated. The
    fit has the trained clone as `.estimator`.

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
        if not hasattr(self.estimator, "predict") or self._kind in UNSUPERVISED:
            raise InputError(
                f"{self.estimator!r} does not predict a response. Pass a regressor or a "
                "classifier, or a pipeline that ends in one."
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
    def _kind(self) -> str | None:
        from sklearn.utils import get_tags

        has_tags = hasattr(self.estimator, "__sklearn_tags__")
        return get_tags(self.estimator).estimator_type if has_tags else None

    @cached_property
    def is_classifier(self) -> bool:
        is_unmarked = self._kind is None and hasattr(self.estimator, "predict_proba")
        return self._kind == "classifier" or is_unmarked

    @property
    def gives_probabilities(self) -> bool:
        return not self.is_classifier or hasattr(self.estimator, "predict_proba")

    @cached_property
    def _seeded(self) -> Any:
        from sklearn.base import clone

        seeds: dict[str, Any] = {}
        for name, value in self.estimator.get_params().items():
            if name.endswith("random_state") and value is None:
                seeds[name] = 0
            elif hasattr(value, "get_n_splits") and getattr(value, "shuffle", True):
                seeds[name] = copy.copy(value)  # the splitter of a search inside
                vars(seeds[name]).update((k, 0) for k in SEEDS if getattr(value, k, 0) is None)
        return clone(self.estimator).set_params(**seeds)

    @cached_property
    def _class_weights(self) -> dict[str, dict]:
        settings = self.estimator.get_params().items()
        return {k: v for k, v in settings if k.endswith("class_weight") and isinstance(v, dict)}

    def _clone(self, sample: Sample) -> Any:
        """A fresh estimator. Weights given by label follow two classes to their codes, 0 and 1."""
        from sklearn.base import clone

        estimator, classes = clone(self._seeded), sample.classes or ()
        for name, weights in self._class_weights.items():
            if len(classes) == 2 and set(weights) <= set(classes):
                estimator.set_params(**{name: {classes.index(k): w for k, w in weights.items()}})
        return estimator

    @cached_property
    def _forms(self) -> tuple[Form, ...]:
        return forms_for(self.estimator)

    def optional(self, names: tuple[str, ...]) -> tuple[str, ...]:
        return self.parsed(names).predictors

    def outcome(self, rows: Rows, names: tuple[str, ...]) -> tuple[Array, Classes | None]:
        if not self.is_classifier:
            return super().outcome(rows, names)
        values, name = self.response(rows, names)
        y, classes = as_classes(values, self.event, name)
        if len(classes) > 2 and self.cutoff != 0.5:
            raise InputError(f"cutoff= is for two classes, but {name} has {len(classes):,}.")
        return y, classes

    def design(self, sample: Sample) -> tuple[Design, Array]:
        features, X = learn_features(self.parsed(sample.names), sample, self._forms[0])
        return features.design, X

    def train(self, sample: Sample) -> "FittedEstimator":
        learn = partial(learn_features, self.parsed(sample.names), sample)
        return self._train_on(sample, learn, self._forms)

    def _train_on(
        self, sample: Sample, learn: Callable[[Form], tuple[Features, Any]], forms: Sequence[Form]
    ) -> "FittedEstimator":
        """Fit a clone to the first of these forms of input that it accepts."""
        y = sample.y
        if self.is_classifier and y.min() == y.max():
            raise NotEstimable(
                "The training rows hold only one class. Gather more of the rare one."
            )
        if self.is_classifier:
            y = sample.several.of(y) if sample.several else y.astype(int)
        refusals: list[tuple[Exception, Any]] = []
        for form in forms:
            try:
                features, X = learn(form)
            except InputError as error:
                if not refusals:
                    raise
                refusals.append((error, None))
                break
            try:
                estimator = self._clone(sample).fit(X, y)
                if "array" in forms and form != "array":  # code for arrays may fail only here
                    estimator.predict(X.iloc[:2])
            except REFUSALS as error:
                refusals.append((error, X))
            else:
                return FittedEstimator(self, sample, features.design, estimator, features)
        raise _explained(self, sample, refusals) from refusals[0][0]


@dataclass(frozen=True, eq=False, repr=False)
class FittedEstimator(FittedFormula):
    """A trained clone of the estimator."""

    estimator: Any
    features: Features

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

    def response_of(self, rows: Rows) -> Array:
        if classes := self.sample.several:
            return coded_as(classes, *self.model.response(rows, self.sample.names))
        return super().response_of(rows)

    def new_rows(self, data: pd.DataFrame) -> Rows:
        """All the rows, or just the complete ones if the estimator cannot take their gaps."""
        rows = super().new_rows(data)
        names = self.model.variables(self.sample.names)[1]
        gaps = [named_column(rows.source, name).isna().to_numpy() for name in names]
        if np.any(gaps):
            has_gap = np.any(gaps, axis=0)
            try:
                self.predict_rows(rows.take(np.flatnonzero(has_gap)))
            except GapsRefused:
                return rows.take(np.flatnonzero(~has_gap))
        return rows

    def predict_rows(self, rows: Rows) -> Array:
        X = self.features.of(rows)
        try:
            return self._predict(X)
        except ValueError as error:
            raise _explained(self.model, rows, [(error, X)]) from error

    def _predict(self, X: Any) -> Array:
        estimator, classes = self.estimator, self.sample.several or Classes(0, 1)
        if not self.model.is_classifier:
            return np.ravel(estimator.predict(X)).astype(float, copy=False)
        if hasattr(estimator, "predict_proba"):
            return probabilities(estimator, X, classes)
        if hasattr(estimator, "decision_function") and len(classes) == 2:
            return probability(estimator.decision_function(X))
        return votes(np.ravel(estimator.predict(X)), classes)


def _explained(model: Estimator, rows: Rows, refusals: list[tuple[Exception, Any]]) -> InputError:
    """The estimator's own words, with what it was given and the usual remedies."""
    words = " Then: ".join(dict.fromkeys(str(error).partition("\n")[0] for error, _ in refusals))
    if "NaN" in words:
        used = rows.source[list(model.parsed(tuple(map(str, rows.source))).predictors)]
        gaps = [name for name, gap in used.take(rows.positions).isna().any().items() if gap]
        return GapsRefused(
            f"{model} cannot use the missing values in {listing(gaps) or 'its input'}. Fill them "
            "inside the folds, as in make_pipeline(SimpleImputer(), estimator), or drop those rows "
            "yourself with data.dropna(subset=[...])."
        )
    if "unknown categor" in words:
        return NotEstimable(f"{model}: {words}. Give the encoder handle_unknown=, or merge levels.")
    X = refusals[0][1]
    given = f" It was given the columns {listing(X.columns)}." if hasattr(X, "columns") else ""
    return InputError(f"{model} failed: {words.rstrip('.')}.{given}")
