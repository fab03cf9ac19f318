"""What a model is: a recipe, and the checked sample that it is fitted to."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from coursekit.columns import Classes, Several, label_codes, named_column, require_frame
from coursekit.docstrings import documented
from coursekit.errors import InputError, listing, warn
from coursekit.models.sample import Array, Rows, Sample, complete_rows


@documented
class Model:
    """An immutable recipe: `fit(data)` returns a `Fitted`, and leaves the recipe as it was."""

    def fit(self, data: pd.DataFrame) -> Any:
        """Fit the model to a table.

        Parameters
        ----------
        $data

        Returns
        -------
        Fitted
            The fit, which has `.predict(new)`, `.score(test)` and `.table`. The model is unchanged.
        """
        fitted = self.train(shared_sample([self], data))
        warn(*fitted.cautions)
        return fitted

    @property
    def gives_probabilities(self) -> bool:
        """False for a classifier whose predictions rank the rows but are not probabilities."""
        return True

    @property
    def response_kind(self) -> str:
        """What a numeric response is: a "count", a "share" of trials, or any "number"."""
        return "number"

    def variables(self, names: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The columns that the response needs, and those that a prediction needs."""
        raise NotImplementedError

    def optional(self, names: tuple[str, ...]) -> tuple[str, ...]:
        """The predictors that the model reads for itself, gaps and all."""
        return ()

    def outcome(self, rows: Rows, names: tuple[str, ...]) -> tuple[Array, Classes | None]:
        """The response as numbers, with its labels if this is a classifier."""
        raise NotImplementedError

    def train(self, sample: Sample) -> Any:
        """Fit to checked rows, without warning: the step that resampling repeats."""
        raise NotImplementedError


def shared_kind(models: Sequence[Model]) -> str:
    """The kind of response that all the models take theirs to be, or else "number"."""
    kinds = {model.response_kind for model in models}
    return kinds.pop() if len(kinds) == 1 else "number"


def required(model: Model, names: tuple[str, ...]) -> tuple[str, ...]:
    """The predictors without which the model cannot predict a row."""
    optional = set(model.optional(names))
    return tuple(name for name in model.variables(names)[1] if name not in optional)


def usable_rows(models: Sequence[Model], data: pd.DataFrame, names: tuple[str, ...]) -> Rows:
    """The rows that all the models can use. Dropped rows are always reported."""
    data = require_frame(data)
    needed = [name for m in models for name in m.variables(names)[0] + required(m, names)]
    rows, gaps = complete_rows(data, dict.fromkeys(needed))
    if not len(rows):
        cause = f"Every row lacks one of {listing(gaps)}" if gaps else "The table has no rows"
        raise InputError(f"{cause}, so there is nothing to work on.")
    if gaps:
        scope = ", for all the models alike" if len(models) > 1 else ""
        warn(
            f"Dropped {len(data) - len(rows):,} of {len(data):,} rows with a missing value in "
            f"{listing(gaps)}; using the other {len(rows):,}{scope}."
        )
    return rows


def shared_sample(
    models: Sequence[Model], data: pd.DataFrame, groups: str | None = None, seed: int | None = None
) -> Sample:
    """One sample for all the models, which must predict the same thing."""
    for model in models:
        require_model(model)
    data = require_frame(data)
    group = None if groups is None else named_column(data, groups)
    names = tuple(str(name) for name in data.columns.tolist() if name != groups)
    rows = usable_rows(models, data, names)
    y, classes = shared_outcome(models, rows, names)
    if classes is not None and y.min() == y.max():
        only = classes.event if y[0] else classes.other
        raise InputError(f"Every row has the class {only!r}. A classifier needs rows of both.")
    codes = None
    if group is not None:
        codes = label_codes(group.take(rows.positions), f"The group {groups!r}")
    dropped = len(data) - len(rows)
    return Sample(
        rows.source, rows.positions, rows.columns, y, classes, codes, names, seed, dropped, groups
    )


def shared_outcome(
    models: Sequence[Model], rows: Rows, names: tuple[str, ...]
) -> tuple[Array, Classes | None]:
    y, classes = models[0].outcome(rows, names)
    for model in models[1:]:
        other, other_classes = model.outcome(rows, names)
        several = {isinstance(each, Several) for each in (classes, other_classes)}
        if len(several) > 1 or not np.array_equal(y, other):
            raise InputError(
                f"{models[0]} and {model} predict different things, so their scores cannot be "
                "compared. Give them the same response and event."
            )
        classes = classes or other_classes
    return y, classes


def require_one_prediction(sample: Sample, what: str) -> None:
    """Refuse three or more classes, for a procedure that works on one number for each row."""
    if classes := sample.several:
        raise InputError(
            f"{what} is for a number or two classes, but the response has {len(classes):,}: "
            f"{listing(classes)}. Make a column that sets one class against the rest."
        )


def require_model(model: object) -> None:
    if isinstance(model, Model):
        return
    if isinstance(getattr(model, "model", None), Model):
        raise InputError("This needs the model itself, to fit it afresh. Pass fitted.model.")
    raise InputError(
        f"{model!r} is not a coursekit model. Use ck.OLS(formula), ck.Logit(formula), "
        "ck.Estimator(estimator, formula) or ck.Custom(fit, response)."
    )
