"""Repeat an experiment, each time with random numbers of its own."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from coursekit import parallel
from coursekit.docstrings import documented
from coursekit.errors import InputError, require_count
from coursekit.seeds import Seed, fixed
from coursekit.simulate.simulation import Simulation, ends

MOST_RUNS = 1_000_000

Experiment = Callable[[np.random.Generator], Any]


@documented
def repeat(experiment: Experiment, runs: int, rng: Seed = None, n_jobs: int = 1) -> Simulation:
    """Call `experiment(rng)` `runs` times, and gather what it returns.

    An experiment returns a number, a bool, an interval `(low, high)`, or a dict or Series of
    these. A dict may also hold text, such as the name of a chosen model, which is kept in `.runs`.
    The result of a test is kept as its `statistic` and `pvalue`.

    Each run has an independent generator, spawned from `rng` as NumPy's `SeedSequence` does it.
    So one seed gives one answer for any `n_jobs`, and more runs only add to the earlier ones.

    Parameters
    ----------
    experiment : function
        One run of the experiment, as a function of a NumPy generator.
    runs : int
        How many times to run it.
    $rng
    $n_jobs

    Returns
    -------
    Simulation
        The `.runs`, with `.summary(truth)` for numbers and `.coverage(truth)` for intervals.

    Examples
    --------
    >>> def interval(rng):
    ...     mean = rng.normal(size=25).mean()
    ...     return mean - 1.96 / 5, mean + 1.96 / 5
    >>> result = ck.simulate.repeat(interval, runs=2000, rng=1)
    >>> round(float(result.coverage(truth=0).loc["interval", "coverage"]), 2)
    0.95
    """
    if not callable(experiment):
        raise InputError("Pass the experiment itself, a function of rng, without calling it.")
    require_count("runs", runs, least=2, most=MOST_RUNS)
    entropy = fixed(rng)
    once = partial(_run, experiment, entropy)
    return _gather(list(parallel.run(once, range(runs), runs, "runs", n_jobs)))


def _run(experiment: Experiment, entropy: int, run: int) -> Any:
    return experiment(np.random.default_rng(np.random.SeedSequence(entropy, spawn_key=(run,))))


def _gather(outcomes: list[Any]) -> Simulation:
    named = [_named(outcome) for outcome in outcomes]
    for run, outcome in enumerate(named):
        if outcome.keys() != named[0].keys():
            raise InputError(
                f"Run 0 returned {list(named[0])} but run {run} returned {list(outcome)}. Return "
                "the same names each time, with np.nan for a number or an end that is undefined."
            )
    columns, intervals = [], []
    for name in named[0]:
        values = _stack(name, [outcome[name] for outcome in named])
        if values.ndim == 1:
            columns.append(pd.Series(values, name=name))
        else:
            intervals.append(name)
            columns += [pd.Series(values[:, j], name=end) for j, end in enumerate(ends(name))]
    if not columns:
        raise InputError("The experiment returned an empty dict. Return what it found.")
    table = pd.concat(columns, axis=1).rename_axis("run")
    if table.columns.has_duplicates:
        clash = table.columns[table.columns.duplicated()][0]
        raise InputError(f"{clash!r} is also the name of an interval's end. Rename it.")
    return Simulation(table, tuple(intervals))


def _named(outcome: Any) -> Mapping[Any, Any]:
    if hasattr(outcome, "statistic") and hasattr(outcome, "pvalue"):  # SciPy's tests are pairs
        return {"statistic": outcome.statistic, "pvalue": outcome.pvalue}
    if isinstance(outcome, pd.Series):
        if outcome.index.has_duplicates:
            raise InputError("The experiment returned a Series whose labels repeat. Rename them.")
        return outcome.to_dict()
    if isinstance(outcome, Mapping):
        return outcome
    if outcome is None:
        raise InputError("The experiment returned None. End it with a return statement.")
    return {
        "interval" if isinstance(outcome, tuple | list) or np.ndim(outcome) else "value": outcome
    }


def _stack(name: Any, values: list[Any]) -> np.ndarray:
    """One name's values from every run: a vector, or a matrix with a column for each end."""
    try:
        stacked = np.array(values)
        if stacked.ndim == 1 and any(isinstance(value, str) for value in values):
            return np.array(values, dtype=object)
        if stacked.dtype.kind not in "biu":
            stacked = stacked.astype(float)
        if stacked.ndim == 1:
            return stacked
        if stacked.shape[1:] == (2,) and not (stacked[:, 0] > stacked[:, 1]).any():
            return stacked.astype(float)
    except (TypeError, ValueError):
        pass
    raise InputError(
        f"{name!r} must be a number in every run, or an interval (low, high) with low ≤ high in "
        "every run. To return several numbers, name them in a dict."
    )
