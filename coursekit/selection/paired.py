"""Two fitted models on one test set. Their errors go together, so they are compared row by row."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from coursekit import metrics as known
from coursekit.docstrings import documented
from coursekit.errors import InputError, require_choice, require_count, require_level, warn
from coursekit.metrics import Metric
from coursekit.metrics.delong import delong
from coursekit.metrics.probability import concordance
from coursekit.models import Fitted, Sample, shared_sample
from coursekit.models.sample import Array, rows_used
from coursekit.models.scoring import Metrics, choose_metrics, gives
from coursekit.models.unseen import AsFitted
from coursekit.refit.held_out import defined
from coursekit.refit.loop import predict
from coursekit.report import Axes, Part, Report
from coursekit.seeds import Seed, fixed
from coursekit.splitters import Bootstrap
from coursekit.splitters.batches import Batch
from coursekit.splitters.splitter import require_units


class Difference(NamedTuple):
    """The evidence on one metric. Its interval is centre ± t × se."""

    test: str
    centre: float
    se: float
    df: float
    pvalue: float


def by_standard_error(test: str, difference: float, se: float, df: float) -> Difference:
    """A t test. Two models that never differ give no evidence of a difference."""
    with np.errstate(all="ignore"):
        t = 0.0 if abs(difference) < 1e-14 else abs(difference) / np.float64(se)
    return Difference(test, difference, se, df, float(2 * special.stdtr(df, -t)))


def mcnemar(gaps: Array) -> Difference:
    """Only the rows on which the two disagree count, and under the null each is a coin's toss.

    The p-value is exact. The interval adds one row to each side (Bonett and Price 2012).
    """
    wins, losses, n = int((gaps > 0).sum()), int((gaps < 0).sum()), len(gaps) + 2
    pvalue = min(2 * float(special.bdtr(min(wins, losses), wins + losses, 0.5)), 1.0)
    centre = (wins - losses) / n
    se = np.sqrt(((wins + losses + 2) / n - centre**2) / n)
    return Difference("McNemar", centre, se, np.inf, pvalue)


def resampled_scores(
    metric: Metric, y: Array, predicted: Array, cutoff: float, drawn: Batch
) -> Array:
    """One model's score on each resample of the test rows."""
    if metric.function is not None:
        resamples = map(drawn.train, range(len(drawn)))
        return np.array([metric.score(y[rows], predicted[rows], cutoff) for rows in resamples])
    counts, losses = drawn.counts, metric.losses(y, predicted, cutoff)
    return metric.summary(y, losses, partial(np.matmul, counts), counts.sum(axis=1))


@dataclass(frozen=True, eq=False, repr=False)
class PairedComparison(Report):
    """The scores of two fitted models on one test set, and the first's less the second's."""

    title: str
    scores: pd.DataFrame
    differences: dict[str, Difference]
    cautions: list[str]

    def interval(self, metric: str | None = None, level: float = 0.95) -> tuple[float, float]:
        """An interval for the difference that these two fits would show on very many new rows.

        Parameters
        ----------
        metric : str, optional
            A row of the table. The default is the first.
        $level

        Returns
        -------
        lower, upper : float
            The ends, for the first model's score less the second's.
        """
        require_level(level)
        metric = self.scores.index[0] if metric is None else metric
        require_choice("metric in this result called", metric, self.differences)
        found = self.differences[metric]
        reach = special.stdtrit(found.df, (1 + level) / 2) * found.se
        return float(found.centre - reach), float(found.centre + reach)

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each metric: both scores, their difference, its 95% interval and its test."""
        first, second = self.scores.to_numpy().T
        lower, upper = zip(*map(self.interval, self.differences), strict=True)
        columns = dict(zip(self.scores, (first, second), strict=True))
        columns |= {"difference": first - second, "lower": lower, "upper": upper}
        columns["pvalue"] = [found.pvalue for found in self.differences.values()]
        columns["test"] = [found.test for found in self.differences.values()]
        return pd.DataFrame(columns, self.scores.index)

    def parts(self) -> list[Part]:
        scope = (
            "This is about these two fits. To compare the methods, whose fits would change with "
            "the training rows, use ck.compare."
        )
        return [self.title, self.table, scope, *self.cautions]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each difference with its 95% interval.

        Parameters
        ----------
        $ax

        Returns
        -------
        $Axes
        """
        from coursekit.plots.estimates import intervals

        label = "{} − {}, with its 95% interval".format(*self.scores)
        return intervals(self.table.assign(estimate=self.table["difference"]), label, ax, null=0)


@documented
def compare_fitted(
    fits: Mapping[Any, Fitted],
    data: pd.DataFrame,
    metrics: Metrics = None,
    n_resamples: int = 2000,
    *,
    method: str = "auto",
    rng: Seed = None,
    groups: str | None = None,
) -> PairedComparison:
    """Test whether two fitted models differ, on a test set that neither has seen.

    Accuracy and the error rate get McNemar's exact test, and the AUC gets DeLong's. Any other
    metric gets the paired bootstrap: both models are scored on each resample of the test rows, and
    the SD of the differences is the standard error. With groups, accuracy is bootstrapped too.

    Parameters
    ----------
    fits : dict
        Two fitted models by name. Differences are the first's score less the second's.
    data : DataFrame
        The test set. Only the rows that both models can predict are used.
    $metrics
    $n_resamples
    method : {"auto", "bootstrap"}
        "bootstrap" uses the paired bootstrap for every metric.
    $rng
    $groups

    Returns
    -------
    PairedComparison
        Its `.table` has both scores, the difference, its 95% interval and its p-value.

    References
    ----------
    McNemar (1947); DeLong, DeLong and Clarke-Pearson (1988).

    Examples
    --------
    >>> auto = ck.datasets.load("auto")
    >>> train, test = auto.iloc[::2], auto.iloc[1::2]
    >>> fits = {d: ck.OLS(f"mpg ~ poly(horsepower, {d})").fit(train) for d in (1, 2)}
    >>> bool(ck.compare_fitted(fits, test, "mse", rng=1).table.loc["mse", "lower"] > 0)
    True
    """
    require_choice("method", method, ("auto", "bootstrap"))
    require_count("n_resamples", n_resamples, least=20)
    models = _two_fits(fits)
    sample = shared_sample(models, data, groups, fixed(rng))
    units = require_units("A comparison", 2, len(sample), sample.groups)
    pair = [(predict(model.train(sample), sample), model.cutoff) for model in models]
    chosen, y = choose_metrics(metrics, models, sample, [gives(p) for p, _ in pair]), sample.y
    scores = np.array([[metric.score(y, *one) for one in pair] for metric in chosen])

    found = {m.name: _by_formula(m, sample, pair) if method == "auto" else None for m in chosen}
    gaps: dict[str, list[Array]] = {name: [] for name, test in found.items() if test is None}
    draws = Bootstrap(n_resamples, sample.seed).batches(len(y), None, sample.groups)
    for drawn in draws if gaps else ():
        for metric in (metric for metric in chosen if metric.name in gaps):
            first, second = (resampled_scores(metric, y, *one, drawn) for one in pair)
            gaps[metric.name].append(first - second)
    differences, cautions = {}, []
    for (name, test), (first, second) in zip(found.items(), scores, strict=True):
        if test is None:
            values = defined(np.concatenate(gaps[name]))
            se = values.std(ddof=1) * np.sqrt(units / (units - 1)) if len(values) > 1 else np.nan
            test = by_standard_error("paired bootstrap", first - second, se, units - 1)
            if lost := n_resamples - len(values):
                cautions.append(f"{name} is undefined in {lost:,} of {n_resamples:,} resamples.")
        differences[name] = test
    warn(*cautions)
    title = "{} against {}, on {}".format(*fits, rows_used(sample))
    table = pd.DataFrame(scores, list(differences), list(fits))
    return PairedComparison(title, table, differences, cautions)


def _two_fits(fits: Any) -> list[AsFitted]:
    values = list(fits.values()) if isinstance(fits, Mapping) else []
    if len(values) != 2 or not all(isinstance(fitted, Fitted) for fitted in values):
        raise InputError(
            "Give two fitted models by name: {'old': first.fit(train), 'new': second.fit(train)}. "
            "For models that are not fitted yet, use ck.compare."
        )
    if taken := {"difference", "lower", "upper", "pvalue", "test"} & set(fits):
        raise InputError(f"{taken.pop()!r} names a column of the result. Rename that model.")
    return [AsFitted(fitted) for fitted in values]


def _by_formula(
    metric: Metric, sample: Sample, pair: list[tuple[Array, float]]
) -> Difference | None:
    """The test that needs no resampling, where there is one."""
    y, groups = sample.y, sample.groups
    if metric.function is concordance:
        (first, second), covariance = delong(y, [predicted for predicted, _ in pair], groups)
        se = np.sqrt(max(np.trace(covariance) - 2 * covariance[0, 1], 0))
        df = np.inf if groups is None else groups.max()
        return by_standard_error("DeLong", first - second, se, df)
    if sample.classes and groups is None:
        usual = [each.suiting(sample.classes) for each in (known.accuracy, known.error_rate)]
        if any(replace(metric, name=each.name) == each for each in usual):
            # The score of one row alone is 1 or 0.
            rows = (metric.summary(y, metric.losses(y, *one), lambda v: v, 1) for one in pair)
            return mcnemar(np.subtract(*rows).astype(int))
    return None
