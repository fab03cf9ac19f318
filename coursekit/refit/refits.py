"""What to keep from each refit, and the record of what was kept."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from coursekit.errors import InputError
from coursekit.models.linear import FittedLinear
from coursekit.models.sample import Rows
from coursekit.splitters.batches import Array, Batch


class Wanted(NamedTuple):
    """What to keep from each refit. The fits themselves would fill the memory."""

    held_out: bool = False  # predictions for the split's own test rows
    new: Rows | None = None  # predictions for these rows
    coefficients_of: FittedLinear | None = None  # the coefficients that this fit to all rows has
    standard_errors: bool = False  # of those coefficients


HELD_OUT = Wanted(held_out=True)


@dataclass
class Tally:
    """A count of the splits that were separated or failed, so that none is lost in silence."""

    splits: int = 0
    separated: int = 0
    failures: dict[int, str] = field(default_factory=dict)
    engine: str = "refit"
    labelled: int = 0  # splits whose fit gave classes in place of probabilities

    def add(self, later: "Tally") -> None:
        self.failures |= {self.splits + split: why for split, why in later.failures.items()}
        self.splits += later.splits
        self.separated += later.separated
        self.labelled += later.labelled
        self.engine = later.engine

    @property
    def only_classes(self) -> bool:
        return self.labelled >= self.splits - len(self.failures)

    def counting(self, batches: Iterable["Refits"]) -> Iterator["Refits"]:
        """Pass the refits on, adding each batch to this tally."""
        for refits in batches:
            self.add(refits.tally)
            yield refits

    def cautions(self, kind: str) -> list[str]:
        """Sentences about the folds or resamples that were separated or had to be skipped."""
        cautions = []
        if self.separated:
            cautions.append(
                f"Separation: {self.separated:,} of {self.splits:,} {kind} have no finite "
                "estimate. They are kept, with the limits that their fits tend to. With "
                "firth=True, every Logit fit is finite."
            )
        if self.failures:
            cautions.append(
                f"Skipped {len(self.failures):,} of {self.splits:,} {kind}. The first of them: "
                f"{self.failures[min(self.failures)]}"
            )
        return cautions

    def require_some(self) -> None:
        if len(self.failures) == self.splits:
            raise InputError(f"No resample could be used. The first: {self.failures[0]}")


@dataclass(eq=False)
class Refits:
    """What the fits to some splits gave: None if it was not wanted, and NaN if a fit failed."""

    splits: Batch
    tally: Tally
    cutoffs: Array
    held_out: Any = None  # the predictions for every split's test rows, end to end
    predictions: Any = None  # a row for each split, and a column for each new row
    coefficients: Any = None  # a row for each split, and a column for each coefficient
    standard_errors: Any = None

    @classmethod
    def blank(cls, splits: Batch, wanted: Wanted, classes: tuple | None = None) -> "Refits":
        """Room for all that is wanted. Three or more `classes` each have their own prediction."""
        each = (len(classes),) if classes else ()
        refits = cls(splits, Tally(len(splits)), np.full(len(splits), 0.5))
        if wanted.held_out:
            refits.held_out = np.full((len(splits.held_out[0]), *each), np.nan)
        if wanted.new is not None:
            refits.predictions = np.full((len(splits), len(wanted.new), *each), np.nan)
        if wanted.coefficients_of is not None:
            shape = 2, len(splits), len(wanted.coefficients_of.beta)
            refits.coefficients, refits.standard_errors = np.full(shape, np.nan)
        return refits

    def keep_held_out(self, k: int, predicted: Array) -> None:
        self.held_out[self.splits.place(k)] = predicted
        self.tally.labelled += predicted.dtype.kind == "i"

    def put(self, k: int, one: "Refits") -> None:
        """Take the answers for split k from the record of that one split."""
        self.tally.separated += one.tally.separated
        if one.tally.failures:
            self.tally.failures[k] = one.tally.failures[0]
        if self.held_out is not None:
            self.held_out[self.splits.place(k)] = one.held_out
        for name in ("predictions", "coefficients", "standard_errors"):
            if getattr(self, name) is not None:
                getattr(self, name)[k] = getattr(one, name)[0]
