"""Several models on the same rows and the same folds."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from coursekit.crossval import classes_unseen, where_undefined
from coursekit.docstrings import documented
from coursekit.errors import InputError, NotEstimable, require_choice, require_level, warn
from coursekit.metrics import Metric
from coursekit.models import Model, Sample, shared_sample
from coursekit.models.model import require_model
from coursekit.models.sample import rows_used
from coursekit.models.scoring import choose_metric
from coursekit.refit.engine import Refitter
from coursekit.refit.folds import CV, folds_of, seed_for
from coursekit.refit.held_out import HeldOut, defined, gather
from coursekit.report import Axes, Part, Report
from coursekit.seeds import Seed

Candidates = Mapping[Any, Model]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Report):
    """Cross-validated scores of named models, and their paired differences."""

    metric: Metric
    held_out: dict[Hashable, HeldOut]
    score_of: dict[Hashable, float]
    test_to_train: float  # the ratio of the mean sizes of the test and training sets
    cautions: list[str]

    @property
    def scores(self) -> pd.Series:
        return pd.Series(self.score_of, name=self.metric.name)

    @cached_property
    def folds(self) -> pd.DataFrame:
        """Each model's score (across) in each fold (down)."""
        scores = {name: held.by_fold(self.metric) for name, held in self.held_out.items()}
        return pd.DataFrame(scores).rename_axis("split")

    @property
    def standard_errors(self) -> pd.Series:
        errors = {name: held.standard_error(self.metric) for name, held in self.held_out.items()}
        return pd.Series(errors, name="se")

    @property
    def best(self) -> Any:
        """The name of the model with the best score; of those that tie, the first."""
        return self._first_within(0)

    @property
    def one_se(self) -> Any:
        """The name of the first model within one standard error of the best."""
        margin = self.held_out[self.best].standard_error(self.metric)
        if np.isnan(margin):
            raise InputError(
                f"The one-SE rule needs {self.metric.name} in two or more folds. Use larger folds."
            )
        return self._first_within(margin)

    def _first_within(self, margin: float) -> Any:
        badness = self.metric.badness(np.array(list(self.score_of.values())))
        if np.isnan(badness).all():
            raise InputError(
                f"{self.metric.name} is undefined for every model. Use another metric."
            )
        least = np.nanmin(badness)
        # The allowance keeps rounding from choosing between two spellings of one model.
        return list(self.score_of)[int(np.argmax(badness <= least + margin + 1e-10 * abs(least)))]

    def difference(self, first: Any, second: Any, level: float = 0.95) -> pd.Series:
        """Test whether two models differ, from the differences of their scores in the J folds.

        Folds share training rows, so the usual variance s²/J is too small. Nadeau and Bengio (2003)
        correct it to s² (1/J + test size / training size).

        Parameters
        ----------
        first, second : label
            The names of the two models.
        $level

        Returns
        -------
        Series
            The mean `difference`, which is first less second, with its `se`, the `lower` and
            `upper` ends of its interval, and its `pvalue`.
        """
        require_level(level)
        for name in (first, second):
            require_choice("model", name, self.score_of)
        ours, theirs = (self.held_out[name].contributions(self.metric) for name in (first, second))
        gaps = defined(ours - theirs)
        J = len(gaps)
        mean, variance = (gaps.mean(), gaps.var(ddof=1)) if J > 1 else (np.nan, np.nan)
        se = np.sqrt(variance * (1 / max(J, 1) + self.test_to_train))
        reach = special.stdtrit(J - 1, (1 + level) / 2) * se
        with np.errstate(all="ignore"):
            pvalue = 2 * special.stdtr(J - 1, -np.abs(mean / se))
        names = ["difference", "se", "lower", "upper", "pvalue"]
        return pd.Series([mean, se, mean - reach, mean + reach, pvalue], names)

    @cached_property
    def table(self) -> pd.DataFrame:
        """Each score with its SE over folds, and its corrected difference from the best."""
        best = self.best
        gap, se, _, _, pvalue = np.transpose([self.difference(k, best) for k in self.score_of])
        own = {"score": self.scores, "se": self.standard_errors}
        return pd.DataFrame(own | {"difference": gap, "difference_se": se, "pvalue": pvalue})

    def parts(self) -> list[Part]:
        held = self.held_out[self.best]
        splits = f"{len(held.sizes):,} splits of {rows_used(held.sample)}"
        gaps, notes = self.scores - self.score_of[self.best], []
        if not np.allclose(self.table["difference"], gaps, rtol=0.01, atol=0, equal_nan=True):
            notes.append(
                "A difference is not quite the gap between two scores here: a score gives each row "
                "the same weight, and a difference gives each fold the same."
            )
        return [
            f"Cross-validated {self.metric.name}: {splits}",
            self.table,
            f"Best: {self.best}. Differences from it are paired by fold, with the Nadeau-Bengio "
            "correction. Having been picked as the best, its own score is optimistic.",
            *notes,
            *self.cautions,
        ]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each model's folds, score and standard error, and mark the best.

        Parameters
        ----------
        $ax

        Returns
        -------
        $Axes
        """
        from coursekit.plots.validation import comparison

        return comparison(self.table, self.folds, self.metric.name, self.best, "best", ax)


@documented
def compare(
    models: Candidates,
    data: pd.DataFrame,
    cv: CV = 5,
    metric: str | Metric | None = None,
    *,
    rng: Seed = None,
    groups: str | None = None,
    engine: str = "auto",
    n_jobs: int = 1,
) -> Comparison:
    """Cross-validate several models on the same rows and the same folds.

    Only the rows that every model can use are used, so that the scores can be compared.

    Parameters
    ----------
    $models
    $data
    $cv
    $metric
    $rng
    $groups
    $engine
    $n_jobs

    Returns
    -------
    Comparison
        The `.scores`, the `.folds` and a `.table`; the names of the models that are chosen as
        `.best` and by the `.one_se` rule; and `.difference(a, b)`, which tests two models.

    References
    ----------
    Nadeau and Bengio (2003).

    Examples
    --------
    >>> models = {"line": ck.OLS("mpg ~ horsepower"), "curve": ck.OLS("mpg ~ poly(horsepower, 2)")}
    >>> ck.compare(models, ck.datasets.load("auto"), cv=10, rng=1).best
    'curve'
    """
    sample = shared_sample(listed(models), data, groups, seed_for(rng, cv))
    comparison = compare_on(refitters(models, sample, engine, n_jobs), sample, cv, metric)
    warn(*comparison.cautions)
    return comparison


def listed(models: Candidates) -> list[Model]:
    """The models of a dictionary of candidates."""
    if not isinstance(models, Mapping) or not models:
        raise InputError("Give the models names, in a dictionary: {'line': ck.OLS('y ~ x'), ...}.")
    for model in models.values():
        require_model(model)
    return list(models.values())


def refitters(models: Candidates, sample: Sample, engine: str, n_jobs: int) -> dict[Any, Refitter]:
    return {name: Refitter(model, sample, engine, n_jobs) for name, model in models.items()}


def compare_on(
    candidates: dict[Any, Refitter], sample: Sample, cv: CV, metric: str | Metric | None
) -> Comparison:
    """`compare` on a sample that is already checked, without warning."""
    models = [refitter.model for refitter in candidates.values()]
    choose_metric(metric, models, sample)  # a slip is refused before any fit
    folds, held_out = folds_of(cv, sample), {}
    for name, refitter in candidates.items():
        try:
            held_out[name] = gather(sample, refitter.refit(folds))
        except NotEstimable as error:
            raise NotEstimable(f"Model {name!r}. {error}") from None
    held, *others = held_out.values()
    if metric is None and others and all(_differ_by_cutoff(held, other) for other in others):
        metric = "accuracy"  # a score of probabilities could not tell them apart
    chosen = choose_metric(metric, models, sample, [each.gives for each in held_out.values()])
    scores, cautions = {}, classes_unseen(held)
    for name, each in held_out.items():
        scores[name] = each.score(chosen)
        notes = each.tally.cautions("folds") + where_undefined(chosen, scores[name], each)
        cautions += [f"Model {name!r}. {note}" for note in notes]
    chosen.require_direction(held.observed, held.predicted, list(scores.values()))
    trained = sum(batch.train_sizes.sum() for batch in folds)
    return Comparison(chosen, held_out, scores, len(held.rows) / trained, cautions)


def _differ_by_cutoff(one: HeldOut, other: HeldOut) -> bool:
    if np.array_equal(one.cutoffs, other.cutoffs) or len(one.rows) != len(other.rows):
        return False
    return np.allclose(one.predicted, other.predicted, atol=1e-7)
