"""The `rng` argument, as in Scientific Python's SPEC 7. One seed always gives one answer."""

from numbers import Integral

import numpy as np

from coursekit.errors import InputError

Seed = int | np.integer | np.random.Generator | np.random.SeedSequence | None


def fixed(rng: Seed) -> int:
    """A whole number that stands for `rng`, so that the same draws can be made twice."""
    if isinstance(rng, Integral) and int(rng) >= 0:
        return int(rng)
    try:
        return int(np.random.default_rng(rng).integers(2**63))
    except (TypeError, ValueError):
        raise InputError(
            f"rng must be a whole number, 0 or more, or a NumPy Generator; got {rng!r}."
        ) from None
