"""The strata that a column defines: its classes or, for a measurement, its quantiles."""

from typing import Any

import numpy as np
import pandas as pd

from coursekit.columns import class_codes
from coursekit.splitters.batches import Array

MOST_BINS = 10


def strata_codes(values: Any, what: str, least: float) -> Array:
    """Number the strata. A measurement is cut into bins if a value has under `least` rows."""
    codes = class_codes(values, what)
    sizes = np.bincount(codes)
    if len(sizes) <= MOST_BINS or sizes.min() >= least:
        return codes
    series = values if isinstance(values, pd.Series) else pd.Series(np.ravel(values))
    if series.infer_objects().dtype.kind not in "iufmM":
        return codes
    bins = int(np.clip(len(codes) // least, 1, MOST_BINS))
    shares = (series.rank().to_numpy(float) - 0.5) / len(codes)  # Tied rows share a rank and a bin.
    return pd.factorize((shares * bins).astype(int), sort=True)[0]
