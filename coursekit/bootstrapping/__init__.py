"""The bootstrap of a statistic or of a model's coefficients."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from coursekit.bootstrapping.coefficients import PairsStudy, ResidualStudy, WildStudy
from coursekit.bootstrapping.interval import Interval
from coursekit.bootstrapping.result import BootstrapResult
from coursekit.bootstrapping.statistic import StatisticStudy
from coursekit.bootstrapping.study import Scheme, Study
from coursekit.columns import as_pandas, class_codes, in_order_of, label_codes, row_labels
from coursekit.docstrings import documented
from coursekit.errors import InputError, require_choice, require_count, warn
from coursekit.models import Model, shared_sample
from coursekit.refit.engine import ENGINES, SHORTCUTS
from coursekit.refit.refits import Tally
from coursekit.seeds import Seed, fixed
from coursekit.splitters.batches import Array
from coursekit.splitters.splitter import MAX_SPLITS, require_units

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
    their mean less θ̂.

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
    require_choice("way to resample", resample, STUDIES)
    require_choice("engine", engine, ENGINES)
    data = tuple(map(as_pandas, data)) if isinstance(data, tuple) else as_pandas(data)
    if n_resamples is None:
        n_resamples = 999 if _is_slow(statistic_or_model) else 9999
    require_count("n_resamples", n_resamples, least=2, most=MAX_SPLITS)
    if resample == "block" and (groups is not None or strata is not None):
        raise InputError("Blocks are for one series. For several, pass groups= and no resample=.")
    if resample != "block" and block_length is not None:
        raise InputError("block_length goes with resample='block'.")

    def scheme(table: Any, rows: Array) -> Scheme:
        clusters = _labels(groups, "groups", table, rows, label_codes)
        require_units("The bootstrap", 2, len(rows), clusters)
        layers = _labels(strata, "strata", table, rows, class_codes)
        if block_length is not None:
            require_count("block_length", block_length, most=len(rows) // 2)
        length = (block_length or 1) if resample == "block" else None
        return Scheme(len(rows), n_resamples, fixed(rng), clusters, layers, length)

    study: Study
    column = groups if isinstance(groups, str) else None
    if isinstance(statistic_or_model, Model):
        sample = shared_sample([statistic_or_model], data, column)
        drawn = scheme(data, sample.positions)
        sample = replace(sample, seed=drawn.seed)  # for a model that makes folds of its own
        study = STUDIES[resample](statistic_or_model, sample, drawn, engine, n_jobs)
    elif not callable(statistic_or_model):
        raise InputError(
            "Give a function such as np.mean, or an unfitted model, and then the data; "
            f"got a {type(statistic_or_model).__name__} first."
        )
    elif resample in ("residual", "wild"):
        raise InputError(f"resample={resample!r} needs an OLS model, to have residuals.")
    else:
        data = _rows(data)
        first = data[0] if isinstance(data, tuple) else data
        drawn = scheme(first, np.arange(len(first)))
        study = StatisticStudy(
            statistic_or_model, data, drawn, standard_error, engine, n_jobs, column
        )
    if resample == "block" and block_length is None:
        study.scheme = replace(study.scheme, block_length=study.block_length())

    tally = Tally()
    result = BootstrapResult(study, study.replicates(tally), tally)
    tally.require_some()
    warn(*result.cautions)
    return result


def _is_slow(model: Any) -> bool:
    """Whether this is a model that has no shortcut."""
    has_shortcut = type(model) in SHORTCUTS and not getattr(model, "firth", False)
    return isinstance(model, Model) and not has_shortcut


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


def _labels(labels: Any, what: str, data: Any, rows: Array, coder: Callable) -> Array | None:
    return None if labels is None else coder(row_labels(labels, what, data)[rows], what)
