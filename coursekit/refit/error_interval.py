"""Which interval suits a cross-validation, and what it costs."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy import special

from coursekit.errors import InputError
from coursekit.metrics import Metric
from coursekit.metrics.intervals import Tested
from coursekit.metrics.limits import UNDEFINED, Limits
from coursekit.models import Model
from coursekit.refit.engine import Refitter, has_shortcut
from coursekit.refit.folds import CV
from coursekit.refit.held_out import HeldOut, defined
from coursekit.refit.nested import FOLDS, NestedCV, fits_per_repeat
from coursekit.splitters import StratifiedKFold
from coursekit.splitters.splitter import count_units

QUICK = 5e8  # fits × rows × columns² that a printout may spend on a shortcut: about a second
# Splitters, ours or scikit-learn's, for which the order of the rows or groups means nothing.
ORDERLESS = ("Repeated", "Shuffle", "Leave", "Group", "Bootstrap")


def ignores_order(cv: CV) -> bool:
    """Whether new shuffled folds ask the same question as these splits. Splits in time do not."""
    if isinstance(cv, int | np.integer):
        return True
    name, package = type(cv).__name__, type(cv).__module__.partition(".")[0]
    is_shuffled = name.endswith("KFold") and getattr(cv, "shuffle", True)
    is_orderless = is_shuffled or any(word in name for word in ORDERLESS)
    return is_orderless and package in ("coursekit", "sklearn")


@dataclass(eq=False)
class ErrorInterval:
    """Runs nested cross-validation when it is first needed, and keeps it for every metric."""

    held_out: HeldOut
    model: Model
    engine: str
    n_jobs: int
    may_shuffle: bool
    done: dict[int, NestedCV] = field(default_factory=dict)  # by the number of repeats

    @property
    def can_nest(self) -> bool:
        sample = self.held_out.sample
        return self.may_shuffle and count_units(len(sample), sample.groups) >= 2 * FOLDS

    @property
    def repeats(self) -> int:
        """Fewer for a model whose fits are dear, and for a long table, where deals differ less."""
        most = 25 if has_shortcut(self.model) else 8
        return int(np.clip(25_000 // len(self.held_out.sample), 3, most))

    @property
    def fits(self) -> int:
        return self.repeats * fits_per_repeat() if self.can_nest else 0

    @property
    def is_quick(self) -> bool:
        """Whether the default interval is there already, or costs too little to ask about."""
        if not self.can_nest or self.repeats in self.done:
            return True
        tally, rows = self.held_out.tally, len(self.held_out.sample)
        if tally.engine == "refit" or tally.separated:
            return False
        return self.fits * rows * max(self._refitter().full.rank, 15) ** 2 <= QUICK

    def _refitter(self) -> Refitter:
        return Refitter(self.model, self.held_out.sample, self.engine, self.n_jobs)

    def nested(self, repeats: int | None) -> NestedCV | None:
        """None if shuffled folds would be wrong here, or too few of them can be fitted."""
        if not self.can_nest:
            return None
        repeats, sample = repeats or self.repeats, self.held_out.sample
        if repeats not in self.done:
            rng = np.random.default_rng([sample.seed or 0, 2])
            classes = None if sample.classes is None else sample.y.astype(int)
            deal = StratifiedKFold(FOLDS).deal
            deals = [deal(len(sample), classes, sample.groups, rng) for _ in range(repeats)]
            self.done[repeats] = NestedCV.fit(self._refitter(), deals)
        return self.done[repeats] if len(self.done[repeats].repeats) > 1 else None

    def __call__(self, metric: Metric, level: float, method: str, repeats: int | None) -> Limits:
        nested = self.nested(repeats)
        if method == "auto":
            return nested.interval(metric, level) if nested else self.from_splits(metric, level)
        if nested is None:
            raise InputError(f"Nested CV cannot be run: {self._obstacle}. Use method='auto'.")
        return nested.published_interval(metric, level)

    def from_splits(self, metric: Metric, level: float) -> Limits:
        """Take each split's test rows as a group, since one fit predicted them all."""
        held, groups = self.held_out, self.held_out.sample.groups
        times = len(held.rows) / len(np.unique(held.rows))
        if len(held.sizes) > 1:
            groups = held.split
        elif groups is not None:
            groups = groups[held.rows]
        groups = None if groups is None else pd.factorize(groups)[0]
        tested = Tested(held.observed, held.predicted, held.cutoffs.repeat(held.sizes), groups)
        low, high = tested.interval(metric, level, inflation=times)  # A row counts only once.
        if metric.pooled or len(held.sizes) == 1:
            return low, high
        # The AUC is a mean over the splits. If they differ in kind, as a few groups or stretches of
        # time do, that can be far from the pooled AUC. So take in a t interval for the mean too.
        score, splits = held.score(metric), len(defined(held.by_fold(metric)))
        reach = special.stdtrit(splits - 1, (1 + level) / 2) * held.standard_error(metric)
        if np.isnan(reach):
            return UNDEFINED
        low, high = np.clip([min(low, score - reach), max(high, score + reach)], *metric.bounds)
        return float(low), float(high)

    @property
    def _obstacle(self) -> str:
        if not self.may_shuffle:
            return "these splits are not shuffled"
        if not self.can_nest:
            return f"there are fewer than {2 * FOLDS} rows or groups"
        return "the model cannot be fitted without two fifths of the rows"

    def describe(self) -> str:
        """How the default interval is made."""
        if nested := self.nested(None):
            fits = len(nested.repeats) * fits_per_repeat()
            return f"The 95% intervals come from nested cross-validation, in {fits:,} more fits."
        return f"The 95% intervals come from the spread between the splits, since {self._obstacle}."
