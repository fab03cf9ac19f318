"""The `prediction_uncertainty` function and its result."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from coursekit.columns import Column, index_of, require_frame
from coursekit.docstrings import documented
from coursekit.errors import InputError, require_choice, require_count, require_level, warn
from coursekit.models import OLS, Fitted, Model, Sample, shared_sample
from coursekit.models.formula_model import FormulaModel
from coursekit.models.model import require_one_prediction, required
from coursekit.models.sample import Rows, complete_rows, rows_used
from coursekit.models.scoring import gives
from coursekit.prediction import methods
from coursekit.prediction.outside import Predictors
from coursekit.prediction.plus import plus_share
from coursekit.refit.engine import Refitter, has_shortcut
from coursekit.refit.folds import CV, folds_of, seed_for
from coursekit.refit.loop import predict
from coursekit.refit.refits import Tally, Wanted
from coursekit.report import Axes, Part, Report
from coursekit.seeds import Seed
from coursekit.splitters import Bootstrap, LeaveOneOut
from coursekit.splitters.batches import Batch
from coursekit.splitters.splitter import MAX_SPLITS

FORMULAS = {"robust": methods.robust, "normal": methods.normal}
METHODS = (*FORMULAS, "bootstrap", "jackknife+", "cv+")
COLUMNS = ["prediction", "mean_sd", "mean_lower", "mean_upper", "new_sd", "lower", "upper"]
DATES = ["datetime", "datetimetz", "timedelta"]
RESAMPLES, FEW_RESAMPLES = 1999, 199
MAX_PREDICTIONS = 100_000_000  # refits × new rows
HELD_AT_ONCE = 2**23  # refits × new rows: more new rows than this allows are taken in turns


@dataclass(frozen=True, eq=False, repr=False)
class PredictionUncertainty(Report):
    """How far to trust the prediction at each new row, as a `.table` with a row for each.

    Attributes
    ----------
    method : str
        The method that was used.
    follows : tuple of str
        What the size of the noise was found to change with. It is empty for an even spread.
    """

    title: str
    table: pd.DataFrame
    new: pd.DataFrame  # the predictors of the new rows
    method: str
    level: float
    spread: str
    follows: tuple[str, ...]
    _warned: list[str]
    _predictors: Predictors

    @property
    def outside(self) -> pd.Series:
        """Whether each new row lies outside the data."""
        outside = np.zeros(len(self.table), dtype=bool)
        outside[self._predictors.new.positions] = self._predictors.outside[0]
        return pd.Series(outside, self.table.index, name="outside")

    @property
    def cautions(self) -> list[str]:
        """What should be known before the intervals are used."""
        return self._warned + self._predictors.outside[1]

    def parts(self) -> list[Part]:
        table = self.table.dropna(axis=1, how="all")
        if "new_sd" not in table:
            return [self.title, table, *self.cautions]
        if self.spread == "constant":
            noise = "The noise is taken to be the same at every x. If it is not, use spread='auto'."
        elif self.follows:
            noise = f"The size of the noise changes with {' and '.join(self.follows)}."
        else:
            noise = "The size of the noise shows no clear change with x."
        return [self.title, table, noise, *self.cautions]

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
    method: str = "auto",
    level: float = 0.95,
    *,
    spread: str | None = None,
    n_resamples: int | None = None,
    cv: CV = 10,
    rng: Seed = None,
    groups: str | None = None,
    engine: str = "auto",
    n_jobs: int = 1,
) -> PredictionUncertainty:
    """The SD and an interval for the fitted mean at each new row, and for a new observation there.

    `mean_sd` says how far the prediction would move with another sample. `new_sd` adds the noise of
    one observation at that x: new_sd² = mean_sd² + σ²(x). A probability has the `mean_` columns
    only. The printout says which new rows lie outside the data.

    By default σ(x) comes from a regression of the sizes of the residuals on the predictors and on
    the prediction. The interval takes its shape from the residuals, once each is divided by its own
    σ(x). "auto" is the robust method for OLS on independent rows. It is the bootstrap for any other
    model, or if `n_resamples` or `spread="constant"` is given.

        robust      mean_sd from the leave-one-out residuals (HC3), with no refit; for OLS
        normal      mean_sd = s √(xᵀ(XᵀX)⁻¹x), with t intervals; for OLS and Logit
        bootstrap   mean_sd is the SD over refits to resampled rows; σ and the shape of the noise
                    come from out-of-bag residuals; for any model
        jackknife+  `lower` and `upper` are order statistics of ŷ₋ᵢ(x) ∓ |yᵢ − ŷ₋ᵢ(xᵢ)|. With a
                    constant spread they cover at least 2 × level − 1 on average over x, for any
                    model, and usually about `level`
        cv+         the same from the k folds of `cv`, in far fewer fits; the guarantee is weaker
                    by at most √(2/n)

    In the last two, `mean_sd` is the jackknife SE over the refits. It suits smooth models and not
    trees, and for cv+ has only k − 1 degrees of freedom. Except for OLS, their `new_sd` is the root
    mean square of the held-out residuals. No method's interval for the mean sees a model's bias.

    Parameters
    ----------
    $model
    $data
    new : DataFrame
        The rows to predict. They need only the predictors.
    method : {"auto", "robust", "normal", "bootstrap", "jackknife+", "cv+"}
        One of the methods above.
    $level
    spread : {"auto", "constant"}, optional
        "auto" lets the noise change with x, and "constant" pools the residuals of all the rows.
        The default is "auto". But the last four methods, asked for by name, are the textbook's
        own, which pool unless you say `spread="auto"`.
    n_resamples : int, optional
        How many resamples the bootstrap draws. The default is 1,999, or 199 where "auto" meets a
        model that has no shortcut, such as scikit-learn's.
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
    Barber et al. (2021); Lei et al. (2018); for the bootstrap, Davison and Hinkley (1997).

    Examples
    --------
    >>> auto, car = ck.datasets.load("auto"), pd.DataFrame({"horsepower": [98]})
    >>> result = ck.prediction_uncertainty(ck.OLS("mpg ~ horsepower"), auto, car, method="normal")
    >>> result.table.loc[0, ["mean_lower", "mean_upper", "lower", "upper"]].round(3).tolist()
    [23.973, 24.961, 14.809, 34.125]

    The noise is smaller for a powerful car, and the default sees that.

    >>> cars = pd.DataFrame({"horsepower": [70, 150]})
    >>> result = ck.prediction_uncertainty(ck.OLS("mpg ~ poly(horsepower, 2)"), auto, cars)
    >>> result.table["new_sd"].round(1).tolist()
    [5.5, 2.4]
    """
    require_choice("method", method, ("auto", *METHODS))
    require_level(level)
    new = require_frame(new, "new")
    sample = shared_sample([model], data, groups, seed_for(rng, cv))
    require_one_prediction(sample, "prediction_uncertainty")
    rows, _ = complete_rows(new, required(model, sample.names))
    method, spread, n_resamples = _choose(model, sample, method, spread, n_resamples, len(rows))
    folds = _folds(method, cv, sample, level)
    n_refits = n_resamples if method == "bootstrap" else sum(map(len, folds))
    _require_within_limit(method, n_refits, len(rows))

    refitter = Refitter(model, sample, engine, n_jobs)
    full, predictors = refitter.full, list(model.variables(sample.names)[1])
    if not predictors and len(rows):  # A custom model does not say which columns it needs.
        rows = rows.take(np.flatnonzero(~np.isnan(full.predict_rows(rows))))
    compared = Predictors(sample, rows, predictors or _shared_columns(model, sample, new))
    clues = compared.columns if spread == "auto" else None

    table, tally = np.full((len(new), len(COLUMNS)), np.nan), Tally()
    follows: tuple[str, ...] = ()
    for asked in _in_turns(full, rows, clues, level, n_refits):
        wanted, tally = Wanted(held_out=sample.classes is None, new=asked.new), Tally()
        if method == "bootstrap":
            resamples = Bootstrap(n_refits, sample.seed).batches(len(sample), None, sample.groups)
            columns = methods.bootstrap(refitter.refit(resamples, wanted, n_refits), asked, tally)
        elif method in ("jackknife+", "cv+"):
            columns = methods.plus(full, refitter.refit(folds, wanted), asked)
        else:
            columns = FORMULAS[method](full, asked)
        for name, values in (columns | {"prediction": asked.prediction}).items():
            table[asked.new.positions, COLUMNS.index(name)] = values
        follows = asked.follows
    if model.response_kind != "number":
        table = table.clip(min=0)
    if model.response_kind == "share":  # A new row's noise depends on its number of trials.
        table[:, COLUMNS.index("new_sd") :] = np.nan

    cautions = full.cautions + tally.cautions("resamples")
    cautions += getattr(full, "doubts", []) if method == "normal" else []
    warn(*cautions)
    fits = f", in {n_refits:,} fits" if n_refits else ""
    return PredictionUncertainty(
        f"{model} on {rows_used(sample)}: {100 * level:g}% intervals by the {method} method{fits}",
        table=pd.DataFrame(table, new.index, index_of(COLUMNS)),
        new=_columns_of(rows.source, predictors) if predictors else rows.source,
        method=method,
        level=level,
        spread=spread,
        follows=follows,
        _warned=cautions,
        _predictors=compared,
    )


def _in_turns(
    full: Fitted, rows: Rows, clues: dict[str, Column] | None, level: float, n_refits: int
) -> Iterator[methods.Question]:
    """The new rows with their predictions: all at once, unless that would fill the memory."""
    sample, size = full.sample, max(HELD_AT_ONCE // max(n_refits, 1), 1)
    for start in range(0, len(rows), size):
        places = np.arange(start, min(start + size, len(rows)))
        some, both = rows.take(places), np.append(np.arange(len(sample)), len(sample) + places)
        predicted = predict(full, some)
        if sample.classes is not None and gives(predicted) != "probability":
            raise InputError(
                f"{full.model} gives no probabilities. Have it predict the event's chance."
            )
        own = None if clues is None else {name: clue[both] for name, clue in clues.items()}
        yield methods.Question(
            sample, some, predicted, level, own, full.model.response_kind == "count"
        )


def _choose(
    model: Model, sample: Sample, method: str, spread: str | None, n_resamples: int | None, new: int
) -> tuple[str, str, int]:
    """The method, the spread and the number of resamples, for so many `new` rows."""
    _require_suitable(method, model, sample)
    if n_resamples is not None:
        require_count("n_resamples", n_resamples, least=2, most=MAX_SPLITS)
    if spread is None:
        may_vary = method in ("auto", "robust") or model.response_kind == "count"
        spread = "auto" if may_vary else "constant"
    require_choice("spread", spread, ("auto", "constant"))
    if method != "auto" or spread == "constant" or n_resamples:
        return "bootstrap" if method == "auto" else method, spread, n_resamples or RESAMPLES
    if type(model) is OLS and sample.groups is None:
        return "robust", spread, 0
    is_cheap = has_shortcut(model) and RESAMPLES * new <= MAX_PREDICTIONS
    return "bootstrap", spread, RESAMPLES if is_cheap else FEW_RESAMPLES


def _require_suitable(method: str, model: Model, sample: Sample) -> None:
    if method.endswith("+") and model.response_kind == "share":
        raise InputError(f"{method} is not for events out of trials. Use 'bootstrap' or 'normal'.")
    if method in FORMULAS and sample.groups is not None:
        raise InputError(
            f"The {method} formula takes the rows to be independent. With groups, bootstrap."
        )
    if method.endswith("+") and sample.classes is not None:
        raise InputError(f"{method} is for a numeric response. Use 'bootstrap' or 'normal'.")
    if not model.gives_probabilities:
        raise InputError(f"{model} gives no probabilities. Wrap it in CalibratedClassifierCV.")


def _folds(method: str, cv: CV, sample: Sample, level: float) -> list[Batch]:
    """The folds of the jackknife+ or CV+, and none for the other methods."""
    if not method.endswith("+"):
        return []
    folds = folds_of(LeaveOneOut() if method == "jackknife+" else cv, sample)
    held_out = np.concatenate([batch.held_out[0] for batch in folds])
    if (np.bincount(held_out, minlength=len(sample)) != 1).any():
        raise InputError("cv+ needs each row held out exactly once. Use a number of folds.")
    plus_share(sample, level)  # Too few rows are refused before any refit.
    return folds


def _require_within_limit(method: str, refits: int, new_rows: int) -> None:
    if refits * new_rows > MAX_PREDICTIONS:
        fewer = "fewer resamples" if method == "bootstrap" else "method='cv+' with a few folds"
        raise InputError(
            f"{refits:,} refits at {new_rows:,} new rows are {refits * new_rows:,} predictions, "
            f"past the limit of {MAX_PREDICTIONS:,}. Use {fewer}, or fewer new rows at a time."
        )


def _columns_of(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """The same as `table[names]`, which takes longer than a fit to a small sample."""
    places = np.arange(table.shape[1])
    return table.take(np.hstack([places[table.columns.get_loc(name)] for name in names]), axis=1)


def _shared_columns(model: Model, sample: Sample, new: pd.DataFrame) -> list[str]:
    """What a custom model may use: the columns of both tables, other than the response."""
    if isinstance(model, FormulaModel):
        return []
    response = model.variables(sample.names)[0]
    old, fresh = (
        table.select_dtypes(exclude=DATES).columns.tolist() for table in (sample.source, new)
    )
    return [n for n in sample.names if n not in response and old.count(n) == fresh.count(n) == 1]
