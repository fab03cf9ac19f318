"""The bootstrap of any function of the data."""

import inspect
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from coursekit.bootstrapping.closed_forms import MEAN, closed_form
from coursekit.bootstrapping.labels import is_labelled, matched, named
from coursekit.bootstrapping.series import Blocks
from coursekit.bootstrapping.study import Scheme, Study, stacked
from coursekit.errors import InputError, NotEstimable, require_count
from coursekit.models.sandwich import Sandwich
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
        self.data, self.scheme, self.n_jobs = data, scheme, n_jobs
        self.statistic, self.standard_error = self._given_rows(statistic), None
        self.label = getattr(statistic, "__name__", "statistic").replace("<lambda>", "statistic")
        first = self.statistic(self.rows(np.arange(scheme.n)))
        self.names, self.estimate = named(first)
        self.is_labelled = is_labelled(first)
        if not np.isfinite(self.estimate).all():
            raise InputError(
                f"The {self.label} of the data is missing or infinite. Drop missing values first."
            )
        self.renumbered = group_column if self._ignores_labels(group_column) else None
        size = scheme.n_resamples * len(self.estimate)
        require_count("Resamples × estimates", size, most=MAX_REPLICATE_VALUES)

        self.columns = _numeric_columns(data) if self.names is None else []
        self.form = closed_form(statistic, len(self.columns))
        self.is_mean = self.form is MEAN
        # The mean's formula is part of the answer, so it does not depend on the engine.
        if standard_error is not None:
            self.standard_error = self._given_rows(standard_error)
        elif self.is_mean and scheme.strata is None and scheme.groups is None:
            self.standard_error = standard_error_of_mean
        self.of_rows = None
        if engine == "auto" and self.columns and scheme.groups is None and scheme.n > 2:
            self.of_rows = self.form.of_rows if self.form else self._along_axis(statistic)
        self.summands = (
            self.form.summands(*self.columns) if self.form and self.form.summands else None
        )

    def _given_rows(self, function: Callable) -> Any:
        """A function of several columns takes each as an argument."""
        return (lambda rows: function(*rows)) if isinstance(self.data, tuple) else function

    def rows(self, rows: Array) -> Any:
        if isinstance(self.data, tuple):
            return tuple(_take(column, rows) for column in self.data)
        return _take(self.data, rows)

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
        """The plain loop: the function's value (across) on each resample (down)."""
        out = np.empty((len(batch), len(self.estimate)))
        for split in range(len(batch)):
            try:
                out[split] = self._aligned(function(self.resample(batch, split)))
            except NotEstimable:
                out[split] = np.nan
        return out

    def at_once(self, batch: Batch) -> Array:
        """The shortcut: the statistic of many resamples in one call."""
        assert self.of_rows is not None
        if self.summands is not None:
            return self.of_rows(self.summands @ batch.counts.T)[:, None]
        if isinstance(batch, Blocks):
            return self.of_rows(*map(batch.values, self.columns))[:, None]
        if isinstance(batch, Drawn):
            return self.of_rows(*(x.take(batch.draws) for x in self.columns))[:, None]
        values, sizes = np.empty((len(batch), 1)), batch.train_sizes
        for size in np.unique(sizes):  # only training sets of one size make an array
            same = sizes == size
            rows = batch.counts[same].nonzero()[1].reshape(-1, size)
            values[same, 0] = self.of_rows(*(x.take(rows) for x in self.columns))
        return values

    def estimates(self, batches: Iterable[Batch], total: int, tally: Tally) -> Array:
        if self.of_rows is None:
            values = self._map(partial(self.apply, self.statistic), batches, total, size=16)
        else:  # A statistic makes several arrays like its input, and all should stay in the cache.
            values = self._map(self.at_once, batches, total, size=batch_size(4 * self.scheme.n))
        failed = np.flatnonzero(np.isnan(values).any(axis=1)).tolist()
        engine = "vectorised" if self.of_rows else "refit"
        tally.add(Tally(total, 0, dict.fromkeys(failed, f"the {self.label} is undefined."), engine))
        return values

    def jackknife(self) -> Array:
        if self.of_rows and self.form:
            return self.form.jackknife(*self.columns)[:, None]
        return super().jackknife()

    @cached_property
    def standard_errors(self) -> tuple[Array | None, Array]:
        scheme, formula = self.scheme, self.standard_error
        each = partial(self._map, batches=scheme.resamples(), total=scheme.n_resamples)
        if formula is None:
            # A resample's units come in random order, so one set of inner draws serves them all.
            rng = np.random.default_rng([scheme.seed, 1])
            strata = None if scheme.strata is None else scheme.unit_strata
            inner = draw(INNER_RESAMPLES, scheme.units, strata, rng)
            size = max(batch_size(scheme.n) // 500, 1)
            return None, each(partial(self._nested, inner), size=size)
        whole = np.atleast_1d(self._aligned(formula(self.rows(np.arange(scheme.n)))))
        if formula is standard_error_of_mean:
            column, size = self.columns[0], batch_size(scheme.n)
            return whole, each(lambda drawn: formula(column[drawn.draws])[:, None], size=size)
        return whole, each(partial(self.apply, formula), size=16)

    @cached_property
    def robust_errors(self) -> tuple[Array, Array]:
        """A mean is the coefficient of a regression on a column of ones."""
        y, n, groups = self.columns[0], self.scheme.n, self.scheme.groups
        Q, groups = np.full((n, 1), n**-0.5), np.arange(n) if groups is None else groups
        sandwich = Sandwich(Q, Q[:1], y - y.mean(), groups, power=0.5)
        return np.sqrt(sandwich.covariance[0]), sandwich.satterthwaite

    def _nested(self, inner: Array, batch: Drawn) -> Array:
        again = Drawn(batch.n, batch.draws[:, inner].reshape(-1, inner.shape[1]), batch.clusters)
        values = self.at_once(again) if self.of_rows else self.apply(self.statistic, again)
        values = values.reshape(len(batch), len(inner), -1)
        return np.ma.masked_invalid(values).std(axis=1, ddof=1).filled(np.nan)

    def _map(self, function: Callable, batches: Iterable[Batch], total: int, size: int) -> Array:
        tasks = (task for batch in batches for task in batch.parts(size))
        parts = run(
            function, tasks, total, "Resampling", self.n_jobs, len, self.of_rows is not None
        )
        return stacked(parts, total, len(self.estimate))

    def _aligned(self, value: Any) -> Any:
        """Match labelled results by name: a resample may lack a level, or list them differently."""
        if self.names is None and isinstance(value, float):
            return value
        names, values = named(value)
        if self.is_labelled and names is not None and not names.equals(self.names):
            return matched(value, pd.Series(self.estimate, self.names), lambda: self._is_total)
        if len(values) != len(self.estimate):
            raise InputError(f"The {self.label} changes its length from one resample to another.")
        return values

    @cached_property
    def _is_total(self) -> bool:
        """Whether the statistic doubles when every row is taken twice, as counts and sums do."""
        names, twice = named(self.statistic(self.rows(np.arange(self.scheme.n).repeat(2))))
        twice = pd.Series(twice, names).reindex(self.names)
        return bool(self.estimate.any() and np.allclose(twice, 2 * self.estimate, 1e-9, 0))

    def _along_axis(self, statistic: Callable) -> Callable[..., Array] | None:
        """The statistic on many resamples at once, if it takes an `axis` and does so correctly."""
        given = self.data if isinstance(self.data, tuple) else [self.data]
        if not all(isinstance(x, np.ndarray) and x.dtype == float for x in given):
            return None

        def of_rows(*columns: Array) -> Array:
            return named(statistic(*columns, axis=-1))[1]

        trial = np.random.default_rng(0).integers(self.scheme.n, size=(3, self.scheme.n))
        try:
            inspect.signature(statistic).parameters["axis"]
            together = of_rows(*(x[trial] for x in given))
        except (LookupError, TypeError, ValueError):
            return None
        apart = np.concatenate([named(statistic(*(x[rows] for x in given)))[1] for rows in trial])
        agree = together.shape == (3,) and np.allclose(together, apart, 1e-12, 0, equal_nan=True)
        return of_rows if agree else None


def standard_error_of_mean(x: Any) -> Any:
    return np.std(np.asarray(x), ddof=1, axis=-1) / np.sqrt(np.shape(x)[-1])


def _numeric_columns(data: Any) -> list[Array]:
    """The data as columns of floats, if they are separate columns that hold finite numbers."""
    columns = [np.asarray(column) for column in (data if isinstance(data, tuple) else [data])]
    usable = all(x.ndim == 1 and x.dtype.kind in "biuf" and np.isfinite(x).all() for x in columns)
    return [np.asarray(x, dtype=float) for x in columns] if usable else []


def _take(data: Any, rows: Array) -> Any:
    taken = data.take(rows, axis=0)
    if not isinstance(taken, np.ndarray):
        taken.index = pd.RangeIndex(len(rows))  # repeated labels would multiply rows in a join
    return taken
