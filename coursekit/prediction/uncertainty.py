"""The `prediction_uncertainty` function and its result."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from coursekit.columns import require_frame
from coursekit.docstrings import documented
from coursekit.errors import InputError, require_choice, require_count, require_level, warn
from coursekit.models import Model, shared_sample
from coursekit.models.sample import complete_rows, rows_used
from coursekit.prediction import methods
from coursekit.refit.engine import Refitter
from coursekit.refit.folds import CV, folds_of, seed_for
from coursekit.refit.loop import predict
from coursekit.refit.refits import Tally, Wanted
from coursekit.report import Axes, Part, Report
from coursekit.seeds import Seed
from coursekit.splitters import Bootstrap, LeaveOneOut
from coursekit.splitters.batches import Batch
from coursekit.splitters.splitter import MAX_SPLITS

METHODS = ("normal", "bootstrap", "jackknife+", "cv+")
COLUMNS = ["prediction", "mean_sd", "mean_lower", "mean_upper", "new_sd", "lower", "upper"]
HELD_AT_ONCE = 2**23  # refits × new rows: more new rows than this allows are taken in turns


@dataclass(frozen=True, eq=False, repr=False)
class PredictionUncertainty(Report):
    """How far to trust the prediction at each new row, as a `.table` with a row for each."""

    title: str
    table: pd.DataFrame
    new: pd.DataFrame  # the predictors of the new rows
    method: str
    level: float
    cautions: list[str]

    def parts(self) -> list[Part]:
        return [self.title, self.table.dropna(axis=1, how="all"), *self.cautions]

    def plot(self, ax: "Axes | None" = None, x: str | None = None) -> "Axes":
        """Draw the interval for the mean and that for a new observation, at each new row.

        Parameters
        ----------
        $ax
        x : str, optional
            The predictor to put along the bottom. The default is the only one that varies.

        Returns
        -------
        $Axes
        """
        from coursekit.plots.estimates import prediction_bands

        return prediction_bands(self.table, self.new, self.level, x, ax)


@documented
def prediction_uncertainty(
    model: Model,
    data: pd.DataFrame,
    new: pd.DataFrame,
    method: str = "bootstrap",
    level: float = 0.95,
    *,
    n_resamples: int = 1999,
    cv: CV = 10,
    rng: Seed = None,
    groups: str | None = None,
    engine: str = "auto",
    n_jobs: int = 1,
) -> PredictionUncertainty:
    """The SD and an interval for the fitted mean at each new row, and for a new observation there.

    `mean_sd` says how far the prediction would move with another sample. `new_sd` adds the noise of
    one observation: new_sd² = mean_sd² + σ². A probability has the `mean_` columns only.

        normal      mean_sd = s √(xᵀ(XᵀX)⁻¹x), with t intervals; for OLS and Logit
        bootstrap   mean_sd is the SD over refits to resampled rows; σ and the shape of the noise
                    come from out-of-bag residuals; for any model
        jackknife+  `lower` and `upper` are order statistics of ŷ₋ᵢ(x) ∓ |yᵢ − ŷ₋ᵢ(xᵢ)|. On average
                    over x they cover at least 2 × level − 1 for any model, usually about `level`
        cv+         the same from the k folds of `cv`, in far fewer fits; the guarantee is weaker
                    by at most √(2/n)

    In the last two, `mean_sd` is the jackknife SE over the refits. It suits smooth models and not
    trees, and for cv+ has only k − 1 degrees of freedom. Except for OLS, their `new_sd` is the root
    mean square of the held-out residuals. All four methods take the noise to be the same at every
    x, and none sees a model's bias. The bootstrap's intervals are a little short on a few dozen
    rows or groups, or fewer.

    Parameters
    ----------
    $model
    $data
    new : DataFrame
        The rows to predict. They need only the predictors.
    method : {"bootstrap", "normal", "jackknife+", "cv+"}
        One of the four methods above.
    $level
    n_resamples : int
        How many resamples the bootstrap method draws.
    cv : int or splitter
        The folds of the cv+ method. They must hold out each row exactly once.
    $rng
    $groups
    $engine
    $n_jobs

    Returns
    -------
    PredictionUncertainty
        Its `.table` has a row for each new row: the `prediction`; `mean_sd`, `mean_lower` and
        `mean_upper` for the mean; and `new_sd`, `lower` and `upper` for a new observation.

    References
    ----------
    Barber et al. (2021). The bootstrap is adapted from Davison and Hinkley (1997).

    Examples
    --------
    >>> auto, car = ck.datasets.load("auto"), pd.DataFrame({"horsepower": [98]})
    >>> result = ck.prediction_uncertainty(ck.OLS("mpg ~ horsepower"), auto, car, method="normal")
    >>> result.table.loc[0, ["mean_lower", "mean_upper", "lower", "upper"]].round(3).tolist()
    [23.973, 24.961, 14.809, 34.125]
    """
    require_choice("method", method, METHODS)
    require_level(level)
    require_count("n_resamples", n_resamples, least=2, most=MAX_SPLITS)
    require_frame(new, "new")
    sample = shared_sample([model], data, groups, seed_for(rng, cv))
    if method == "normal" and groups is not None:
        raise InputError(
            "The normal formula takes the rows to be independent. With groups, bootstrap."
        )
    if method.endswith("+") and sample.classes is not None:
        raise InputError(f"{method} is for a numeric response. Use 'bootstrap' or 'normal'.")
    if not model.gives_probabilities:
        raise InputError(f"{model} gives no probabilities. Wrap it in CalibratedClassifierCV.")
    refitter = Refitter(model, sample, engine, n_jobs)
    predictors = model.variables(sample.names)[1]
    rows, _ = complete_rows(new, predictors)
    if not predictors and len(rows):  # a custom model does not say which columns it needs
        rows = rows.take(np.flatnonzero(~np.isnan(refitter.full.predict_rows(rows))))
    if method.endswith("+"):
        folds = folds_of(LeaveOneOut() if method == "jackknife+" else cv, sample)
        _require_each_row_once(folds, len(sample))
        methods.plus_quantile(sample, level)  # Too few rows are refused before any refit.

    table, tally = np.full((len(new), len(COLUMNS)), np.nan), Tally()
    held = {"normal": 1, "bootstrap": n_resamples}.get(method, len(sample))
    turn = max(HELD_AT_ONCE // held, 1)
    for start in range(0, len(rows), turn):
        some, tally = rows.take(np.arange(start, min(start + turn, len(rows)))), Tally()
        prediction = predict(refitter.full, some)
        wanted = Wanted(held_out=sample.classes is None, new=some)
        if method == "normal":
            columns = methods.normal(refitter.full, some, level)
        elif method == "bootstrap":
            drawn = Bootstrap(n_resamples, sample.seed).batches(len(sample), None, sample.groups)
            refits = refitter.refit(drawn, wanted, n_resamples)
            columns = methods.bootstrap(sample, refits, prediction, level, tally)
        else:
            columns = methods.plus(refitter.full, refitter.refit(folds, wanted), prediction, level)
        for name, values in (columns | {"prediction": prediction}).items():
            table[some.positions, COLUMNS.index(name)] = values

    cautions = refitter.full.cautions + tally.cautions("resamples")
    warn(*cautions)
    return PredictionUncertainty(
        f"{model} on {rows_used(sample)}: {100 * level:g}% intervals by the {method} method",
        pd.DataFrame(table, new.index, COLUMNS),
        rows.source[list(predictors)] if predictors else rows.source,
        method,
        level,
        cautions,
    )


def _require_each_row_once(folds: list[Batch], n: int) -> None:
    times = np.bincount(np.concatenate([batch.held_out[0] for batch in folds]), minlength=n)
    if (times != 1).any():
        raise InputError("cv+ needs each row held out exactly once. Use a number of folds.")
