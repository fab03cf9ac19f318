"""Which rows belong to each group, class or fold."""

import numpy as np


class Members:
    """The rows that carry each of the labels 0, 1, 2, ..., stored end to end in `rows`."""

    def __init__(self, labels: np.ndarray) -> None:
        self.labels, self.sizes = labels, np.bincount(labels)
        self.starts = self.sizes.cumsum() - self.sizes
        narrow = labels.astype(np.min_scalar_type(len(self.sizes)))  # NumPy sorts these fastest
        self.rows = narrow.argsort(kind="stable")

    def of(self, chosen: np.ndarray) -> np.ndarray:
        """The rows of the chosen labels, end to end."""
        sizes = self.sizes[chosen]
        shift = self.starts[chosen] - (sizes.cumsum() - sizes)
        return self.rows[np.arange(sizes.sum()) + shift.repeat(sizes)]
