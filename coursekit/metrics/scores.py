"""The scores of a fit on a test set, with their intervals."""

from typing import Any, ClassVar

import pandas as pd

from coursekit.docstrings import documented
from coursekit.errors import require_choice, require_level
from coursekit.metrics.intervals import Tested, has_formula
from coursekit.metrics.limits import UNDEFINED, Limits, with_limits
from coursekit.metrics.metric import Metric
from coursekit.report import Part, Report


@documented
class Scores(pd.Series):
    """A Series of scores by name, which also knows how far to trust each of them."""

    _metadata: ClassVar = ["_name", "_tested", "_metrics"]  # what pandas keeps in a pickle
    __repr__: Any = Report.__repr__
    _repr_html_ = Report._repr_html_

    @classmethod
    def of(cls, tested: Tested, metrics: list[Metric]) -> "Scores":
        scores = cls([tested.score(m) for m in metrics], [m.name for m in metrics])
        scores._tested, scores._metrics = tested, {metric.name: metric for metric in metrics}
        return scores

    def interval(self, metric: str | None = None, level: float = 0.95) -> Limits:
        """A confidence interval for the score of this fit on all rows like the ones tested.

        A rate has Clopper and Pearson's exact interval. The intervals for a mean loss and for the
        AUC allow for a bad miss that the test rows happened to lack. R² has a jackknife interval,
        and a `Metric(function=...)` of your own a bootstrap interval.

        Parameters
        ----------
        metric : str, optional
            The name of one of these scores. The default is the first.
        $level

        Returns
        -------
        (float, float)
            The lower and the upper limit, or NaN if the score is undefined.
        """
        name = getattr(metric, "name", metric) or next(iter(self._metrics))
        require_choice("metric among these scores called", name, self._metrics)
        require_level(level)
        return self._tested.interval(self._metrics[name], level)

    @property
    def table(self) -> pd.DataFrame:
        """Each score with its 95% interval. For a function of your own, call `.interval`."""
        quick = {name for name, metric in self._metrics.items() if has_formula(metric)}
        limits = [self.interval(name) if name in quick else UNDEFINED for name in self.index]
        return with_limits(self.to_frame("score"), limits)

    def parts(self) -> list[Part]:
        return [f"Scores on {len(self._tested.y):,} rows, with 95% intervals", self.table]
