"""Choosing a classifier's cut-off by cross-validation, as a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from coursekit import metrics
from coursekit.docstrings import documented
from coursekit.errors import InputError
from coursekit.metrics import Metric
from coursekit.metrics.confusion import FromCounts, confusion_at, require_cutoff
from coursekit.models import Model, Sample
from coursekit.models.model import require_model, require_one_prediction
from coursekit.models.sample import Array, rows_used
from coursekit.models.scoring import choose_metric
from coursekit.refit.engine import Refitter
from coursekit.refit.folds import CV, folds_of
from coursekit.refit.held_out import HeldOut, gather
from coursekit.report import Axes, Part, number
from coursekit.tuning.tuner import FittedTuner, Tuner


@documented
@dataclass(frozen=True)
class TunedCutoff(Tuner):
    """Pick the cut-off that scores best on held-out probabilities, then refit to all the rows.

    A row is classed as the event when its probability is greater than the cut-off. If several
    cut-offs tie, 0.5 wins if it is among them, and otherwise the middle one. The fit has `.cutoff`,
    `.cv_score`, `.curve` (with the columns `cutoff` and `score`) and `.classify(new)`.

    Parameters
    ----------
    model : Model
        An unfitted classifier.
    cutoffs : sequence of float, optional
        The cut-offs to try. The default is 0, 0.5 and every distinct held-out probability.
    $cv
    metric : str or Metric
        A score of classes, such as "accuracy", "f1" or `ck.cost(...)`.
    $rng
    $groups
    $engine
    $n_jobs

    References
    ----------
    Sheng and Ling (2006).

    Examples
    --------
    >>> data = ck.datasets.load("fraud_simulated")
    >>> model = ck.Logit("status ~ log(index)", event="fraud")
    >>> misses_are_dear = ck.cost(false_positive=1, false_negative=9)
    >>> ck.TunedCutoff(model, [0.1, 0.5, 0.9], metric=misses_are_dear, rng=1).fit(data).cutoff
    0.1
    """

    model: Model
    cutoffs: Sequence[float] | Array | None = None
    cv: CV = 5
    metric: str | Metric = "accuracy"

    def __post_init__(self) -> None:
        super().__post_init__()
        require_model(self.model)
        if self.cutoffs is not None:
            require_cutoff(self.cutoffs, ndim=1)
            object.__setattr__(self, "cutoffs", tuple(np.unique(self.cutoffs).tolist()))
        if (metric := metrics.get(self.metric)).needs != "class":
            raise InputError(
                f"{metric.name} is the same at every cut-off, so it cannot choose one. "
                "Use accuracy, balanced_accuracy, f1 or ck.cost(...)."
            )

    def __repr__(self) -> str:
        return f"TunedCutoff({self.model})"

    @property
    def candidates(self) -> list[Model]:
        return [self.model]

    def train(self, sample: Sample) -> "FittedCutoff":
        sample = self._own_sample(sample, self.cv)
        require_one_prediction(sample, "A cut-off")
        metric = choose_metric(self.metric, [self.model], sample)
        refitter = Refitter(self.model, sample, self.engine, self.n_jobs)
        held_out = gather(sample, refitter.refit(folds_of(self.cv, sample)))
        if held_out.gives == "class":
            raise InputError(f"{self.model} gives only classes, so it has no cut-off to tune.")
        cutoffs = np.unique(
            np.append(held_out.predicted, [0, 0.5]) if self.cutoffs is None else self.cutoffs
        )
        scores = scores_at(cutoffs, metric, held_out)
        if np.isnan(scores).all():
            raise InputError(f"{metric.name} is undefined at every cut-off. Try lower cut-offs.")
        badness = metric.badness(scores)
        tied = np.flatnonzero(np.isclose(badness, np.nanmin(badness), rtol=1e-12, atol=0))
        # With well-parted classes any cut-off in the gap will do, and one half is the safest.
        half = tied[cutoffs[tied] == 0.5]
        best = int(half[0] if len(half) else tied[len(tied) // 2])
        return FittedCutoff(self, sample, refitter.full, metric, held_out, cutoffs, scores, best)


def scores_at(cutoffs: Array, metric: Metric, held_out: HeldOut) -> Array:
    """The pooled score at each cut-off."""
    y, probability = held_out.observed, held_out.predicted
    if isinstance(metric.summary, FromCounts):
        return metric.summary.rate(confusion_at(y, probability, cutoffs))
    return np.array([metric.score(y, probability, cutoff) for cutoff in cutoffs])


@dataclass(frozen=True, eq=False, repr=False)
class FittedCutoff(FittedTuner):
    """The refitted classifier, and the curve that chose its cut-off."""

    metric: Metric
    held_out: HeldOut
    cutoffs: Array
    scores: Array
    best: int

    @property
    def cutoff(self) -> float:
        return float(self.cutoffs[self.best])

    @property
    def cv_score(self) -> float:
        """The held-out score at the chosen cut-off. Being the best, it is a little optimistic."""
        return float(self.scores[self.best])

    @cached_property
    def curve(self) -> pd.DataFrame:
        return pd.DataFrame({"cutoff": self.cutoffs, "score": self.scores})

    @property
    def table(self) -> pd.DataFrame:
        """The same as `curve`: the cross-validated score at each cut-off."""
        return self.curve

    @property
    def cautions(self) -> list[str]:
        return self.held_out.tally.cautions("folds") + self.fitted.cautions

    def parts(self) -> list[Part]:
        return [
            f"Cut-off {number(self.cutoff)} for {self.model.model}",
            f"Best of {len(self.cutoffs):,} cut-offs on {rows_used(self.sample)}, with "
            f"cross-validated {self.metric.name} {number(self.cv_score)}.",
            *self.cautions,
        ]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the cross-validated score at each cut-off, and mark the best.

        Parameters
        ----------
        $ax

        Returns
        -------
        $Axes
        """
        from coursekit.plots.classification import cutoff_curve

        return cutoff_curve(
            self.curve, self.best, self.metric.name, self.metric.greater_is_better, ax
        )
