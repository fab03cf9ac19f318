"""From residuals to the SD and the interval of a new observation at each new row."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from coursekit.columns import Column
from coursekit.models.sample import Sample
from coursekit.prediction.spread import Spread, fit_spread
from coursekit.splitters.batches import Array

Columns = dict[str, Array]

PREDICTION = "the prediction"


@dataclass(frozen=True, eq=False)
class Residuals:
    """Residuals that stand for the noise, and the positions in the sample that they belong to."""

    rows: Array
    values: Array

    def spread(
        self, sample: Sample, clues: dict[str, Column], prediction: Array, is_count: bool
    ) -> Spread:
        """Model their size. The clues run over all the rows of the sample, then the new rows."""
        wanted = np.concatenate([self.rows, len(sample) + np.arange(len(prediction))])
        clues = {name: clue[wanted] for name, clue in clues.items()}
        # A held-out prediction leans away from its own row, and one that hardly varies otherwise
        # would seem to foretell the residual. So a weak prediction is made a constant.
        fitted = sample.y[self.rows] - self.values
        is_telling = fitted.std() > self.values.std() / 4
        is_new = len(clues) != 1  # With one predictor, the prediction says nothing more.
        clues[PREDICTION] = np.concatenate([fitted, prediction]) * (is_telling and is_new)
        if not is_count:
            return fit_spread(self.values, clues, self._groups(sample))
        # A count's noise grows as the root of its mean, even past the data. The rest is modelled.
        old, new = (np.sqrt(np.maximum(mean, 1e-9)) for mean in (fitted, prediction))
        rest = fit_spread(self.values / old, clues, self._groups(sample))
        follows = tuple(dict.fromkeys([PREDICTION, *rest.follows]))
        return Spread(rest.at_rows * old, rest.at_new * new, rest.doubt, follows)

    def _groups(self, sample: Sample) -> Array | None:
        return None if sample.groups is None else pd.factorize(sample.groups[self.rows])[0]

    def around(
        self,
        sample: Sample,
        prediction: Array,
        mean_sd: Array,
        spread: Spread,
        level: float,
        normal: bool = False,
    ) -> Columns:
        """Put the noise on one scale, take its quantiles, and give it the scale of each new row."""
        groups, upper = self._groups(sample), (1 + level) / 2
        count = len(self.rows) if groups is None else int(groups.max()) + 1
        scaled = self.values / spread.at_rows
        size, t = np.sqrt(np.mean(scaled**2)), special.stdtrit(max(count - 1, 1), upper)
        low, middle, high = np.quantile(scaled, [1 - upper, 0.5, upper], method="weibull")
        if normal:
            low, middle, high = -t * size, 0, t * size
        elif (count + 1) * (1 - upper) < 1:  # Too few rows or groups to reach so far into a tail.
            low, high = min(low, -t * size), max(high, t * size)
        # A log-scale variance of 1 / (2 df) is that of an SD with df degrees of freedom.
        df = 1 / (2 * np.maximum(spread.doubt, 1e-9))
        scale = spread.at_new * special.stdtrit(df, upper) / special.ndtri(upper)
        centre = prediction + middle * spread.at_new
        return {
            "new_sd": np.hypot(mean_sd, size * spread.at_new),
            "lower": centre - np.hypot(t * mean_sd, (middle - low) * scale),
            "upper": centre + np.hypot(t * mean_sd, (high - middle) * scale),
        }
