"""Residuals of a 0/1 outcome, averaged in bins so that a pattern can show."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri

from coursekit.columns import require_same_order
from coursekit.diagnostics.arrays import numbers, with_probabilities
from coursekit.diagnostics.calibration_curve import quantile_bins
from coursekit.docstrings import documented
from coursekit.report import Axes, Part, Report


@dataclass(frozen=True, repr=False)
class BinnedResiduals(Report):
    """`table` has each bin's `rows`, `centre`, mean `residual`, `bound`, and if it is `outside`."""

    table: pd.DataFrame
    against: str

    def parts(self) -> list[Part]:
        return [
            f"Binned residuals: {self.against}",
            self.table,
            f"{self.table.outside.sum()} of {len(self.table)} bins lie outside their bounds. "
            "A right model leaves about one in twenty outside, in no pattern.",
        ]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the mean residuals and their bounds."""
        from coursekit.plots.probabilities import binned_residuals

        return binned_residuals(self.table, self.against, ax)


@documented
def binned_residuals(
    observed: ArrayLike,
    probability: ArrayLike,
    by: ArrayLike | None = None,
    bins: int | None = None,
    event: object = None,
) -> BinnedResiduals:
    """Average y − p in bins of the probability, or of a predictor `by` (Gelman and Hill 2007).

    If the model is right, the mean of a bin of m rows lies within ±1.96 √(Σ p(1 − p)) / m about 95%
    of the time.

    Parameters
    ----------
    $observed
    $probability
    by : array or Series, optional
        A predictor to sort the rows by. The default is the probability.
    bins : int, optional
        The number of bins. The default is √n, or 50 if that is fewer.
    $event

    Returns
    -------
    BinnedResiduals
        Its `.table` has each bin's mean `residual` and its `bound`, and says if it lies `outside`.

    Examples
    --------
    >>> bins = ck.diagnostics.binned_residuals([0, 0, 0, 1, 0, 1, 1, 1], [0.1] * 4 + [0.75] * 4)
    >>> bins.table.residual.round(2).tolist()
    [0.15, 0.0]
    """
    require_same_order(observed=observed, probability=probability, by=by)
    y, p = with_probabilities(observed, probability, event)
    x = p if by is None else numbers("by", by, rows=len(y))
    group = quantile_bins(x, min(round(len(y) ** 0.5), 50) if bins is None else bins)
    size = np.bincount(group)
    residual = np.bincount(group, y - p) / size
    bound = ndtri(0.975) * np.sqrt(np.bincount(group, p * (1 - p))) / size
    centre, outside = np.bincount(group, x) / size, np.abs(residual) > bound
    columns = {"rows": size, "centre": centre, "residual": residual, "bound": bound}
    table = pd.DataFrame(columns | {"outside": outside}, pd.RangeIndex(len(size), name="bin") + 1)
    name = "Predicted probability" if by is None else getattr(by, "name", None) or "Predictor"
    return BinnedResiduals(table, str(name))
