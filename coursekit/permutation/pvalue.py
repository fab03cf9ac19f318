"""The permutation test."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from coursekit.docstrings import documented
from coursekit.errors import InputError, require_choice, require_count, require_level, warn
from coursekit.metrics import Metric
from coursekit.metrics.limits import share_limits
from coursekit.metrics.metric import Array
from coursekit.models import Model, shared_sample
from coursekit.models.model import require_model
from coursekit.parallel import run
from coursekit.permutation.scores import about_model
from coursekit.permutation.shuffles import Shuffles
from coursekit.permutation.statistics import about_samples, about_table
from coursekit.refit.engine import ENGINES
from coursekit.refit.folds import CV, seed_for
from coursekit.report import Axes, Part, Report
from coursekit.seeds import Seed
from coursekit.splitters.splitter import MAX_SPLITS

SIDES = {
    "two-sided": "extreme on the same side, and the p-value allows for both sides",
    "either sign": "far from 0",
    "greater": "large",
    "less": "small",
}


@dataclass(frozen=True, eq=False, repr=False)
class PermutationTest(Report):
    """The observed `.statistic`, its value after each shuffle in `.null`, and the `.pvalue`."""

    title: str
    name: str
    statistic: float
    null: Array
    alternative: str
    exact: bool
    engine: str
    cautions: list[str]

    @property
    def _as_extreme(self) -> int:
        """How many shuffles reach the statistic. Rounding breaks no tie, and NaN counts against."""
        finite = np.abs(self.null[np.isfinite(self.null)])
        slack = 1e-11 * (np.median(finite) if len(finite) else 0)
        if self.alternative == "either sign":
            return int((~(np.abs(self.null) < abs(self.statistic) - slack)).sum())
        greater = int((~(self.null < self.statistic - slack)).sum())
        less = int((~(self.null > self.statistic + slack)).sum())
        return {"greater": greater, "less": less}.get(self.alternative, min(greater, less))

    @property
    def _tails(self) -> int:
        return 2 if self.alternative == "two-sided" else 1

    @property
    def pvalue(self) -> float:
        """The share of arrangements as extreme as the observed one, which is itself among them."""
        own = not self.exact
        return min(self._tails * (self._as_extreme + own) / (len(self.null) + own), 1.0)

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """An interval for the p-value that listing every arrangement would give.

        Parameters
        ----------
        $level

        Returns
        -------
        lower, upper : float
            Clopper and Pearson's ends. For an exact test both are the p-value.
        """
        require_level(level)
        if self.exact:
            return self.pvalue, self.pvalue
        lower, upper = share_limits(self._as_extreme, len(self.null), level)
        return min(self._tails * lower, 1.0), min(self._tails * upper, 1.0)

    @property
    def table(self) -> pd.DataFrame:
        """The statistic, the mean and SD that chance gives it, and the p-value."""
        null = pd.Series(self.null[np.isfinite(self.null)])
        row = {"observed": self.statistic, "null_mean": null.mean(), "null_sd": null.std()}
        return pd.DataFrame(row | {"pvalue": self.pvalue}, [self.name])

    def parts(self) -> list[Part]:
        side = SIDES[self.alternative]
        count = f"{self._as_extreme:,} of {len(self.null):,} were at least as {side}."
        if not self.exact:
            count += " Endless shuffles would give a p-value from {:.2g} to {:.2g}.".format(
                *self.interval()
            )
        return [self.title, self.table, count, *self.cautions]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the statistic after each shuffle, beside the observed one."""
        from coursekit.plots.chance import shuffles

        return shuffles(self.null, self.statistic, self.pvalue, self.name, ax)


@documented
def permutation_test(
    statistic_or_model: Any,
    data: Any,
    n_resamples: int = 9999,
    *,
    response: str | None = None,
    shuffle: str | None = None,
    alternative: str | None = None,
    metric: str | Metric | None = None,
    cv: CV = 5,
    rng: Seed = None,
    groups: str | None = None,
    engine: str = "auto",
    n_jobs: int = 1,
) -> PermutationTest:
    """Ask whether a statistic, or a model's score, is more than shuffled data would give.

    p = (1 + shuffles at least as extreme) / (1 + shuffles). If there are no more than `n_resamples`
    distinct arrangements, all are listed and the p-value is exact. The hypothesis is that the
    shuffled column has nothing to do with the rest. Equal means with unequal spreads is not that
    hypothesis: to compare means alone, use "welch_t", which comes right as the samples grow. With
    15 values against 60, and three times their SD, it gives about 6% false alarms at the 5% level,
    but 9% if the values are skewed too.

    Parameters
    ----------
    statistic_or_model : str, function or Model
        "mean_difference" (first less second), "welch_t" or "correlation"; or a function, of the
        samples or of the table, that returns one number; or a model, whose response is shuffled and
        which is cross-validated afresh each time. A function of samples that takes `axis` is given
        many shuffles at once.
    data : DataFrame or tuple of array_like
        A table, or separate samples as `(first, second)`.
    n_resamples : int
        The number of shuffles. For a model that is slow to fit, 199 or 999 is usually enough.
    response : str, optional
        For a named statistic of a table, the column that is measured.
    shuffle : str, optional
        For a statistic of a table, the column that is shuffled, such as the treatment.
    alternative : {"two-sided", "either sign", "greater", "less"}, optional
        Which values count as extreme. "two-sided" doubles the smaller tail, and is the default for
        a statistic. "either sign" counts the values that are as far from 0, and is the default for
        "welch_t". For a model the default is the direction in which its metric is better.
    metric : str or Metric, optional
        For a model, the score: by default the MSE, or for a classifier the log loss (the AUC, if it
        gives no probabilities).
    cv : int or splitter
        For a model, the folds.
    $rng
    groups : str, optional
        A column of groups, such as patients or matched pairs. Values are shuffled within each
        group; or, if the shuffled column is constant within every group, whole groups trade values.
    $engine
    $n_jobs

    Returns
    -------
    PermutationTest
        With `.pvalue`, `.statistic`, `.null`, `.exact`, `.table`, `.interval()` and `.plot()`.

    References
    ----------
    Phipson and Smyth (2010); for models, Ojala and Garriga (2010).

    Examples
    --------
    >>> test = ck.permutation_test("mean_difference", ([5, 6, 7], [1, 2, 3]))
    >>> test.statistic, test.pvalue, test.exact
    (4.0, 0.1, True)
    >>> ck.permutation_test(ck.OLS("loss ~ air"), ck.datasets.load("stackloss"), 999, rng=1).pvalue
    0.001
    """
    require_count("n_resamples", n_resamples, most=MAX_SPLITS)
    require_choice("engine", engine, ENGINES)
    require_choice("alternative", alternative or "two-sided", SIDES)
    statistic, seed, subject = statistic_or_model, seed_for(rng, cv), ""
    if not (callable(statistic) or isinstance(statistic, str)):
        require_model(statistic)
    if isinstance(statistic, Model):
        _refuse_unused("A model's own response is shuffled", response=response, shuffle=shuffle)
        sample = shared_sample([statistic], data, groups, seed)
        tested, chosen = about_model(statistic, sample, cv, metric, engine)
        alternative = alternative or ("greater" if chosen.greater_is_better else "less")
        subject = f" of {statistic}"
    elif isinstance(data, tuple | list):
        unused = {"response": response, "shuffle": shuffle, "groups": groups, "metric": metric}
        _refuse_unused("These are separate samples, not a table", **unused)
        tested = about_samples(statistic, data, engine)
    else:
        _refuse_unused("This is a statistic, not a model", metric=metric)
        tested = about_table(statistic, data, response, shuffle, groups)

    # A stream of its own, so that the shuffles have nothing in common with the folds.
    shuffles = Shuffles(tested.labels, tested.groups, n_resamples, [seed, 1])
    if shuffles.arrangements == 1:
        raise InputError(f"Every row has the same {tested.shuffled}, so a shuffle changes nothing.")
    observed = float(tested.values(tested.labels[None])[0])
    if np.isnan(observed):
        raise InputError(f"{tested.name} is undefined for the data as they are.")
    batches = shuffles.batches(tested.batch)
    in_numpy = tested.engine != "refit"
    parts = run(tested.values, batches, len(shuffles), "Shuffling", n_jobs, len, in_numpy)
    null, cautions = np.concatenate(list(parts)), []
    if undefined := int(np.isnan(null).sum()):
        cautions.append(
            f"{tested.name} is undefined for {undefined:,} of {len(null):,} shuffles. They count "
            "as extreme, so the p-value errs on the large side."
        )
        warn(cautions[0])
    how = f"all {len(null):,} arrangements" if shuffles.is_exact else f"{len(null):,} shuffles"
    if groups is not None:
        where = "between whole groups" if shuffles.moves_groups else "within each group"
        tested = tested._replace(shuffled=f"{tested.shuffled}, {where} of {groups!r}")
    return PermutationTest(
        f"Permutation test{subject}: {how} of {tested.shuffled}",
        tested.name,
        observed,
        null,
        alternative or ("either sign" if statistic == "welch_t" else "two-sided"),
        shuffles.is_exact,
        tested.engine,
        cautions,
    )


def _refuse_unused(reason: str, **arguments: object) -> None:
    for name, value in arguments.items():
        if value is not None:
            raise InputError(f"{reason}, so {name}= has no meaning here. Leave it out.")
