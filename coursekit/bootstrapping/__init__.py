"""The bootstrap of a statistic or of a model's coefficients."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from coursekit.bootstrapping.coefficients import PairsStudy, ResidualStudy, WildStudy
from coursekit.bootstrapping.result import BootstrapResult, Interval
from coursekit.bootstrapping.statistic import StatisticStudy
from coursekit.bootstrapping.study import Scheme, Study
from coursekit.columns import class_codes, label_codes, named_column
from coursekit.docstrings import documented
from coursekit.errors import InputError, require_choice, require_count, warn
from coursekit.models import Model, shared_sample
from coursekit.refit.engine import ENGINES
from coursekit.refit.refits import Tally
from coursekit.seeds import Seed, fixed
from coursekit.splitters.batches import Array
from coursekit.splitters.splitter import MAX_SPLITS, require_units

__all__ = ["BootstrapResult", "Interval", "bootstrap"]

STUDIES = {"pairs": PairsStudy, "residual": ResidualStudy, "wild": WildStudy}


@documented
def bootstrap(
    statistic_or_model: Callable | Model,
    data: Any,
    n_resamples: int = 9999,
    *,
    resample: str = "pairs",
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
    statistic_or_model : function, OLS or Logit
        A function of the data that returns one number or several, or an unfitted model, whose
        coefficients are then bootstrapped.
    data : array, Series or DataFrame
        The sample, with a row for each case. A model needs a DataFrame.
    $n_resamples
    resample : {"pairs", "residual", "wild"}
        "pairs" draws whole rows. The other two are for `OLS`, and keep the predictors fixed:
        "residual" draws from the residuals, and "wild" gives each residual a random sign.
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
        labels. With fewer than about 20 groups, the intervals are too short.
    $engine
    $n_jobs

    Returns
    -------
    BootstrapResult
        The `.estimate`, its `.standard_error`, `.bias` and `.replicates`, and `.interval()`.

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
    """
    require_count("n_resamples", n_resamples, least=2, most=MAX_SPLITS)
    require_choice("way to resample", resample, STUDIES)
    require_choice("engine", engine, ENGINES)

    def scheme(rows: Array) -> Scheme:
        clusters = _labels(groups, "groups", data, rows, label_codes)
        require_units("The bootstrap", 2, len(rows), clusters)
        layers = _labels(strata, "strata", data, rows, class_codes)
        return Scheme(len(rows), n_resamples, fixed(rng), clusters, layers)

    study: Study
    column = groups if isinstance(groups, str) else None
    if isinstance(statistic_or_model, Model):
        sample = shared_sample([statistic_or_model], data, column)
        study = STUDIES[resample](
            statistic_or_model, sample, scheme(sample.positions), engine, n_jobs
        )
    elif not callable(statistic_or_model):
        raise InputError(
            "Give a function such as np.mean, or an unfitted model, and then the data; "
            f"got a {type(statistic_or_model).__name__} first."
        )
    elif resample != "pairs":
        raise InputError(f"resample={resample!r} needs an OLS model, to have residuals.")
    else:
        data = _rows(data)
        whole = scheme(np.arange(len(data)))
        study = StatisticStudy(
            statistic_or_model, data, whole, standard_error, engine, n_jobs, column
        )

    tally = Tally()
    result = BootstrapResult(study, study.replicates(tally), tally)
    tally.require_some()
    warn(*result.cautions)
    return result


def _rows(data: Any) -> Any:
    """The data as rows, safe from later edits."""
    if isinstance(data, pd.DataFrame | pd.Series):
        return data.copy()
    if isinstance(data, dict) or (isinstance(data, tuple) and data and np.ndim(data[0])):
        raise InputError("Pass one array or DataFrame, with a row per case, not a tuple or a dict.")
    if np.ndim(data) == 0:
        raise InputError(f"data must be an array, Series or DataFrame; got {type(data).__name__}.")
    return np.array(data)


def _labels(labels: Any, what: str, data: Any, rows: Array, coder: Callable) -> Array | None:
    if labels is None:
        return None
    if isinstance(labels, str) and isinstance(data, pd.DataFrame):
        labels = named_column(data, labels)
    if np.shape(labels) != (len(data),):
        raise InputError(f"{what} must name a column of a DataFrame, or give a label for each row.")
    return coder(np.asarray(labels)[rows], what)
