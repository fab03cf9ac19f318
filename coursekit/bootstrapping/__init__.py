"""The bootstrap of a statistic or of a model's coefficients."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from coursekit.bootstrapping.coefficients import PairsStudy, ResidualStudy, WildStudy
from coursekit.bootstrapping.confidence import Interval
from coursekit.bootstrapping.result import BootstrapResult
from coursekit.bootstrapping.statistic import StatisticStudy
from coursekit.bootstrapping.study import Scheme
from coursekit.columns import as_pandas, in_order_of
from coursekit.docstrings import documented
from coursekit.errors import InputError, require_choice, require_count, warn
from coursekit.models import Model, shared_sample
from coursekit.refit.engine import ENGINES, has_shortcut
from coursekit.refit.refits import Tally, Wanted
from coursekit.seeds import Seed, fixed
from coursekit.splitters.splitter import MAX_SPLITS
from coursekit.splitters.times import dates_out_of_order

__all__ = ["BootstrapResult", "Interval", "bootstrap"]

STUDIES = {"pairs": PairsStudy, "residual": ResidualStudy, "wild": WildStudy, "block": PairsStudy}


@documented
def bootstrap(
    statistic_or_model: Callable | Model,
    data: Any,
    n_resamples: int | None = None,
    *,
    resample: str = "pairs",
    block_length: int | None = None,
    strata: Any = None,
    standard_error: Callable | None = None,
    rng: Seed = None,
    groups: Any = None,
    engine: str = "auto",
    n_jobs: int = 1,
) -> BootstrapResult:
    """How much would an estimate vary from sample to sample? Resample the rows and see.

    With replicates θ*₁ … θ*_B of the estimate θ̂, the standard error is their SD, and the bias is
    their mean less θ̂. The loop that refits a model is `plain_loop`, in coursekit/refit/loop.py, and
    that for a statistic is `StatisticStudy.apply`, in statistic.py beside this file.

    Parameters
    ----------
    statistic_or_model : function or Model
        A function of the data that returns one number or several, or an unfitted model, whose
        coefficients are then bootstrapped. A function of arrays that takes an `axis` is given many
        resamples at once, which is far faster.
    data : array, Series, DataFrame or tuple of columns
        The sample, with a row for each case. A model needs a DataFrame. The columns of a tuple are
        resampled together, and the statistic takes each as an argument.
    n_resamples : int, optional
        How many resamples to draw. The default is 9,999, or 999 for a model that has no shortcut
        and must really be fitted to each, such as a scikit-learn estimator.
    resample : {"pairs", "block", "residual", "wild"}
        "pairs" draws whole rows. "block" draws runs of consecutive rows, for a series in time
        order. The other two are for `OLS`, and keep the predictors fixed: "residual" draws from
        the residuals, and "wild" gives each residual a random sign.
    block_length : int, optional
        The number of rows in a run. The default is found from the data, by the rule of Politis and
        White (2004).
    strata : str or array, optional
        A column name, or a label for each row. Each stratum is resampled separately.
    standard_error : function, optional
        The standard error of the statistic, as a function of the data. The studentized interval
        needs one within each resample. Models and `np.mean` have a formula; for any other statistic
        the default is to draw 50 inner resamples.
    $rng
    groups : str or array, optional
        A column name, or a label for each row. Whole groups are then drawn. If a group is drawn
        twice, the statistic sees the copies under different labels, unless its value depends on the
        labels. A Series of groups or strata is matched with the data by its index.
    $engine
    $n_jobs

    Returns
    -------
    BootstrapResult
        The `.estimate`, its `.standard_error`, `.bias` and `.replicates`, and `.interval()`.
        Printing it shows the default interval, and why that was chosen.

    References
    ----------
    Efron (1979); Davison and Hinkley (1997).

    Examples
    --------
    >>> auto = ck.datasets.load("auto")
    >>> ck.bootstrap(ck.OLS("mpg ~ horsepower"), auto, rng=1).standard_error.round(3).tolist()
    [0.857, 0.007]
    >>> low, high = ck.bootstrap(np.mean, auto["mpg"], rng=1).interval()
    >>> round(low, 1), round(high, 1)
    (22.7, 24.2)
    >>> low, high = ck.bootstrap(pd.Series.corr, (auto["mpg"], auto["weight"]), rng=1).interval()
    >>> round(low, 2), round(high, 2)
    (-0.86, -0.8)
    """
    _require_sense(statistic_or_model, resample, block_length, strata, groups, engine)
    data = tuple(map(as_pandas, data)) if isinstance(data, tuple) else as_pandas(data)
    if n_resamples is None:
        is_slow = isinstance(statistic_or_model, Model) and not has_shortcut(statistic_or_model)
        n_resamples = 999 if is_slow else 9999
    require_count("n_resamples", n_resamples, least=2, most=MAX_SPLITS)
    seed, group_column = fixed(rng), groups if isinstance(groups, str) else None

    study: StatisticStudy | PairsStudy
    if isinstance(statistic_or_model, Model):
        if standard_error is not None:
            raise InputError("standard_error= is for a statistic. A model has its own formula.")
        sample = shared_sample([statistic_or_model], data, group_column, seed)
        scheme = Scheme.of(data, sample.positions, n_resamples, seed, groups, strata)
        study = STUDIES[resample](statistic_or_model, sample, scheme, engine, n_jobs)
    else:
        data = _rows(data)
        first = data[0] if isinstance(data, tuple) else data
        scheme = Scheme.of(first, np.arange(len(first)), n_resamples, seed, groups, strata)
        study = StatisticStudy(
            statistic_or_model, data, scheme, standard_error, engine, n_jobs, group_column
        )
    if resample == "block":
        _require_series(data[0] if isinstance(data, tuple) else data)
        study.use_blocks(block_length)

    tally = Tally()
    if isinstance(study, StatisticStudy):  # Apply the statistic to each resample of the rows.
        replicates = study.estimates(study.scheme.resamples(), n_resamples, tally)
    elif isinstance(study, ResidualStudy):  # Refit the model to each set of new errors.
        replicates = study.refit_to_new_errors(tally)
    else:  # Refit the model to each resample of the rows.
        wanted = Wanted(coefficients_of=study.full)
        refits = study.refitter.refit(study.scheme.resamples(), wanted, n_resamples)
        replicates = study.coefficients(refits, n_resamples, tally)
    tally.require_some()

    result = BootstrapResult(study, replicates, tally)
    warn(*result.cautions)
    return result


def _require_sense(
    subject: Any, resample: str, block_length: int | None, strata: Any, groups: Any, engine: str
) -> None:
    """Refuse arguments that do not go together."""
    require_choice("way to resample", resample, STUDIES)
    require_choice("engine", engine, ENGINES)
    if not (isinstance(subject, Model) or callable(subject)):
        raise InputError(
            "Give a function such as np.mean, or an unfitted model, and then the data; "
            f"got a {type(subject).__name__} first."
        )
    if resample in ("residual", "wild") and not isinstance(subject, Model):
        raise InputError(f"resample={resample!r} needs an OLS model, to have residuals.")
    if resample == "block" and (groups is not None or strata is not None):
        raise InputError("Blocks are for one series. For several, pass groups= and no resample=.")
    if resample != "block" and block_length is not None:
        raise InputError("block_length goes with resample='block'.")


def _require_series(data: Any) -> None:
    if dates := dates_out_of_order(data, or_backwards=True):
        raise InputError(
            f"The rows are not in the order of the dates in {dates}, so a block would not hold "
            "neighbours. Sort the rows. If these dates are not the time of each row, drop them."
        )


def _rows(data: Any) -> Any:
    """The data as rows, or as a tuple of columns whose rows correspond, safe from later edits."""
    if isinstance(data, pd.DataFrame | pd.Series):
        return data.copy()
    if isinstance(data, tuple) and data and np.ndim(data[0]):
        columns = [_rows(column) for column in data]
        if len({len(column) for column in columns}) > 1:
            raise InputError(
                "The columns of a tuple are resampled in pairs, so they must be equally long. For "
                "separate samples, put them in one table and pass strata=."
            )
        labelled = next((column for column in columns if hasattr(column, "index")), None)
        return tuple(in_order_of(labelled, column, "One column") for column in columns)
    if np.ndim(data) == 0:
        raise InputError(f"data must be an array, Series or DataFrame; got {type(data).__name__}.")
    return np.array(data)
