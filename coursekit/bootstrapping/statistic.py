"""The bootstrap of any function of the data."""

import inspect
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from coursekit.bootstrapping.closed_forms import MEAN, closed_form
from coursekit.bootstrapping.study import Scheme, Study, stacked
from coursekit.errors import InputError, NotEstimable, require_count
from coursekit.parallel import run
from coursekit.refit.refits import Tally
from coursekit.splitters.batches import Array, Batch, Drawn, batch_size
from coursekit.splitters.bootstrap import draw

INNER_RESAMPLES = 50  # for the standard error within a resample
MAX_REPLICATE_VALUES = 100_000_000


class StatisticStudy(Study):
    """The statistic is given whole rows, in the same kind of container as the data."""

    def __init__(
        self,
        statistic: Callable,
        data: Any,
        scheme: Scheme,
        standard_error: Callable | None,
        engine: str,
        n_jobs: int,
        group_column: str | None,
    ) -> None:
        self.statistic, self.data, self.scheme = statistic, data, scheme
        self.standard_error, self.n_jobs = standard_error, n_jobs
        self.label = getattr(statistic, "__name__", "statistic").replace("<lambda>", "statistic")
        first = statistic(self.rows(np.arange(scheme.n)))
        self.names, self.estimate = _named(first)
        if not np.isfinite(self.estimate).all():
            raise InputError(
                f"The {self.label} of the data is missing or infinite. Drop missing values first."
            )
        self.renumbered = group_column if self._ignores_labels(group_column) else None
        size = scheme.n_resamples * len(self.estimate)
        require_count("Resamples × estimates", size, most=MAX_REPLICATE_VALUES)

        self.column = (
            _numeric_column(data) if scheme.groups is None and self.names is None else None
        )
        self.form = closed_form(statistic) if self.column is not None else None
        # The mean's formula is part of the answer, so it does not depend on the engine.
        if self.form is MEAN and standard_error is None and scheme.strata is None:
            self.standard_error = standard_error_of_mean
        self.of_rows = None
        if engine == "auto" and self.column is not None:
            self.of_rows = self.form.of_rows if self.form else self._along_axis()

    def rows(self, rows: Array) -> Any:
        taken = self.data.take(rows, axis=0)
        if not isinstance(taken, np.ndarray):
            taken.index = pd.RangeIndex(len(rows))  # repeated labels would multiply rows in a join
        return taken

    def resample(self, batch: Batch, split: int) -> Any:
        """A training set. Two copies of a group are two groups, which `groupby` must not merge."""
        rows = self.rows(batch.train(split))
        if self.renumbered and isinstance(batch, Drawn) and batch.clusters is not None:
            sizes = batch.clusters.sizes[batch.draws[split]]
            rows[self.renumbered] = np.arange(len(sizes)).repeat(sizes)
        return rows

    def _ignores_labels(self, column: str | None) -> bool:
        """Whether groups may be renumbered: not if their labels are values too, as years can be."""
        if column is None or self.scheme.groups is None:
            return False
        rows = self.rows(np.arange(self.scheme.n))
        rows[column] = -1 - self.scheme.groups**2
        try:
            return np.allclose(
                self._aligned(self.statistic(rows)), self.estimate, rtol=1e-9, atol=0
            )
        except (LookupError, TypeError, ValueError, AttributeError):
            return False

    def apply(self, function: Callable, batch: Batch) -> Array:
        """The plain loop."""
        out = np.empty((len(batch), len(self.estimate)))
        for split in range(len(batch)):
            try:
                out[split] = self._aligned(function(self.resample(batch, split)))
            except NotEstimable:
                out[split] = np.nan
        return out

    def evaluate(self, batch: Batch) -> Array:
        if self.of_rows is None or self.column is None:
            return self.apply(self.statistic, batch)
        rows = batch.draws if isinstance(batch, Drawn) else [train for train, _ in batch]
        return self.of_rows(self.column.take(rows))[:, None]

    def estimates(self, batches: Iterable[Batch], total: int, tally: Tally) -> Array:
        values = self._map(
            self.evaluate, batches, total, batch_size(self.scheme.n) if self.of_rows else 16
        )
        failed = np.flatnonzero(np.isnan(values).any(axis=1)).tolist()
        engine = "vectorised" if self.of_rows else "refit"
        tally.add(Tally(total, 0, dict.fromkeys(failed, f"the {self.label} is undefined."), engine))
        return values

    def jackknife(self) -> Array:
        if self.of_rows and self.form and self.column is not None:
            return self.form.jackknife(self.column)[:, None]
        return super().jackknife()

    def standard_errors(self) -> tuple[Array | None, Array]:
        scheme, formula = self.scheme, self.standard_error
        each = partial(self._map, batches=scheme.resamples(), total=scheme.n_resamples)
        if formula is None:
            # A resample's units come in random order, so one set of inner draws serves them all.
            rng = np.random.default_rng([scheme.seed, 1])
            inner = draw(INNER_RESAMPLES, scheme.units, scheme.unit_strata, rng)
            return None, each(
                partial(self._nested, inner), size=max(batch_size(scheme.n) // 500, 1)
            )
        whole = np.atleast_1d(self._aligned(formula(self.rows(np.arange(scheme.n)))))
        if formula is standard_error_of_mean and (column := self.column) is not None:
            return whole, each(
                lambda b: formula(column[b.draws])[:, None], size=batch_size(scheme.n)
            )
        return whole, each(partial(self.apply, formula), size=16)

    def _nested(self, inner: Array, batch: Drawn) -> Array:
        again = Drawn(batch.n, batch.draws[:, inner].reshape(-1, inner.shape[1]), batch.clusters)
        values = self.evaluate(again).reshape(len(batch), len(inner), -1)
        return np.ma.masked_invalid(values).std(axis=1, ddof=1).filled(np.nan)

    def _map(self, function: Callable, batches: Iterable[Batch], total: int, size: int) -> Array:
        tasks = (task for batch in batches for task in batch.parts(size))
        parts = run(
            function, tasks, total, "Resampling", self.n_jobs, len, self.of_rows is not None
        )
        return stacked(parts, total, len(self.estimate))

    def _aligned(self, value: Any) -> Any:
        """Match labelled results by name: a resample may lack a level, or list them differently."""
        if self.names is None:
            return value if isinstance(value, float) else np.reshape(value, -1)
        names, values = _named(value)
        if names is not None and names.equals(self.names):
            return values
        if names is None or isinstance(self.names, pd.RangeIndex):
            raise InputError(f"The {self.label} changes its length from one resample to another.")
        return pd.Series(values, names).reindex(self.names).to_numpy()

    def _along_axis(self) -> Callable[[Array], Array] | None:
        """The statistic on many resamples at once, if it takes an `axis` and does so correctly."""
        if not isinstance(self.data, np.ndarray) or self.data.dtype != float:
            return None
        try:
            inspect.signature(self.statistic).parameters["axis"]
        except (KeyError, ValueError):
            return None
        trial = self.data[np.random.default_rng(0).integers(self.scheme.n, size=(3, self.scheme.n))]
        together = np.asarray(self.statistic(trial.copy(), axis=-1))
        apart = [self.statistic(row) for row in trial]
        agree = together.shape == (3,) and np.allclose(together, apart, rtol=1e-12, atol=0)
        return partial(self.statistic, axis=-1) if agree else None


def standard_error_of_mean(x: Any) -> Any:
    return np.std(np.asarray(x), ddof=1, axis=-1) / np.sqrt(np.shape(x)[-1])


def _numeric_column(data: Any) -> Array | None:
    values = np.asarray(data) if data.ndim == 1 else None
    usable = values is not None and values.dtype.kind in "biuf" and np.isfinite(values).all()
    return np.asarray(values, dtype=float) if usable and len(data) > 2 else None


def _named(value: Any) -> tuple[pd.Index | None, Array]:
    """A statistic's value as a flat array, with a name for each entry if there are several."""
    if isinstance(value, pd.DataFrame):
        value = value.stack()
    elif isinstance(value, dict):
        value = pd.Series(value)
    try:
        values = np.asarray(value, dtype=float)
    except (TypeError, ValueError):
        raise InputError(
            f"The statistic must return a number or several numbers; got {type(value).__name__}."
        ) from None
    if isinstance(value, pd.Series):
        return value.index, values
    return (pd.RangeIndex(values.size) if values.ndim else None), values.ravel()
