"""The confusion matrix of three or more classes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from coursekit.errors import require_choice, require_level
from coursekit.metrics.limits import Limits, balanced_limits, share_limits, with_limits
from coursekit.metrics.metric import Array, ratio
from coursekit.report import Axes, Part, Report


@dataclass(frozen=True, eq=False, repr=False)
class ClassConfusion(Report):
    """`.table` counts the rows by the class observed (down) and the class predicted (across)."""

    table: pd.DataFrame

    @property
    def n(self) -> int:
        return int(self.table.to_numpy().sum())

    @property
    def by_class(self) -> pd.DataFrame:
        """The scores of each class against the rest."""
        counts = self.table.to_numpy()
        right, rows, chosen = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)
        scores = {
            "rows": rows,
            "recall": ratio(right, rows),
            "specificity": 1 - ratio(chosen - right, self.n - rows),
            "precision": ratio(right, chosen),
            "f1": ratio(2 * right, rows + chosen),
        }
        return pd.DataFrame(scores, self.table.index.rename(None))

    @property
    def scores(self) -> pd.Series:
        """Accuracy, the error rate, and balanced accuracy, which is the mean recall."""
        accuracy, balanced = np.trace(self.table) / self.n, self.by_class["recall"].mean()
        return pd.Series([accuracy, 1 - accuracy, balanced], NAMES)

    def interval(self, metric: str | None = None, level: float = 0.95) -> Limits:
        """A confidence interval for one of the `.scores`, from Clopper and Pearson's exact limits.

        Parameters
        ----------
        metric : str, optional
            The name of the score. The default is accuracy.
        $level

        Returns
        -------
        (float, float)
            The lower and the upper limit.
        """
        name = getattr(metric, "name", metric) or "accuracy"
        require_choice("score", name, NAMES)
        require_level(level)
        counts = self.table.to_numpy()
        right, rows = counts.diagonal(), counts.sum(axis=1)
        if name != "balanced_accuracy":
            hits = right.sum() if name == "accuracy" else self.n - right.sum()
            return share_limits(hits, rows.sum(), level, 1)
        return balanced_limits([*zip(right[rows > 0], rows[rows > 0], strict=True)], level, 1)

    def parts(self) -> list[Part]:
        scores = with_limits(self.scores.to_frame("score"), [self.interval(n) for n in NAMES])
        title = f"Confusion matrix of {self.n:,} rows, with 95% intervals"
        return [title, self.table, scores, self.by_class]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the cells, shaded by their share of the observed class.

        Parameters
        ----------
        $ax

        Returns
        -------
        $Axes
        """
        from coursekit.plots.classification import confusion

        return confusion(self.table.to_numpy(), ax, list(self.table.index))


NAMES = ["accuracy", "error_rate", "balanced_accuracy"]


def count_classes(y: Array, p: Array, classes: tuple) -> ClassConfusion:
    """Count the rows by their class and by the class that was most probable."""
    k = len(classes)
    counts = np.bincount(y.astype(int) * k + p.argmax(axis=1), minlength=k * k).reshape(k, k)
    observed, predicted = (pd.Index(list(classes), name=name) for name in ("observed", "predicted"))
    return ClassConfusion(pd.DataFrame(counts, observed, predicted))
