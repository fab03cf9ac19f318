"""The bootstrap as a splitter."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from coursekit.errors import InputError, require_count
from coursekit.seeds import Seed
from coursekit.splitters.batches import Array, Drawn, batch_size
from coursekit.splitters.members import Members
from coursekit.splitters.splitter import MAX_SPLITS, RandomSplitter, require_units


@dataclass(frozen=True)
class Bootstrap(RandomSplitter):
    """Train on n rows drawn with replacement; test on those never drawn, which are "out of bag".

    A row is out of bag with probability (1 − 1/n)ⁿ, which is about 0.368. If there are groups,
    whole groups are drawn.

    Parameters
    ----------
    n_resamples : int
        How many resamples to draw, up to 1,000,000.
    rng : int or numpy.random.Generator, optional
        The seed. With one, the splits are the same on every call. Without one, the splitter takes
        the seed of the function that it is passed to.
    stratify : bool
        Whether to resample each class separately, which keeps the mix of classes fixed.

    References
    ----------
    Efron (1979).

    Examples
    --------
    >>> train, test = next(ck.Bootstrap(1, rng=1).split(range(6)))
    >>> train.tolist(), test.tolist()
    ([2, 3, 4, 5, 0, 0], [1])
    """

    n_resamples: int = 200
    rng: Seed = None
    stratify: bool = False

    def __post_init__(self) -> None:
        require_count("n_resamples", self.n_resamples, most=MAX_SPLITS)
        super().__post_init__()

    def count(self, units: int | None) -> int:
        return self.n_resamples

    def batches(self, n: int, classes: Array | None, groups: Array | None) -> Iterator[Drawn]:
        units = require_units("The bootstrap", 2, n, groups)
        if self.stratify and classes is None:
            raise InputError(f"{self} needs the class of each row.")
        clusters = None if groups is None else Members(groups)
        strata = unit_strata(classes, groups) if self.stratify and classes is not None else None
        rng = np.random.default_rng(self.rng)
        for done in range(0, self.n_resamples, batch_size(n)):
            size = min(batch_size(n), self.n_resamples - done)
            yield Drawn(n, draw(size, units, strata, rng), clusters)


def draw(size: int, units: int, strata: Array | None, rng: np.random.Generator) -> Array:
    """`size` resamples of the units. With strata, each unit is replaced by one of its own kind."""
    if strata is None:
        return rng.integers(units, size=(size, units))
    layers = Members(strata)
    return layers.rows[
        layers.starts[strata] + rng.integers(layers.sizes[strata], size=(size, units))
    ]


def unit_strata(strata: Array, groups: Array | None) -> Array:
    """The stratum of each group, or of each row if there are no groups."""
    if groups is None:
        return _resamplable(strata)
    of_group = np.empty(groups.max() + 1, dtype=int)
    of_group[groups] = strata
    if (of_group[groups] != strata).any():
        raise InputError(
            "A group has rows in more than one stratum, so it cannot be drawn whole from either. "
            "Use groups or strata, or strata that hold whole groups."
        )
    return _resamplable(of_group)


def _resamplable(strata: Array) -> Array:
    """A stratum of one is the same in every resample, so many such would hide the uncertainty."""
    alone = int((np.bincount(strata) == 1).sum())
    if alone > max(len(strata) / 10, 1):
        raise InputError(
            f"{alone:,} strata hold a single row or group, which every resample would repeat. "
            "Merge the strata; for a measurement, use pd.qcut(values, 4)."
        )
    return strata
