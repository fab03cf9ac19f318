"""The likelihoods of events and of counts, as functions of the linear predictor η.

Each has its canonical link. So a row's score is its observed count less its expected count, and
its information is the variance of that count, which is also the slope of the expected count in η.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from scipy import special

Array = np.ndarray


def probability(log_odds: Array) -> Array:
    """The logistic function, 1 / (1 + exp(−η))."""
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-log_odds))


@dataclass(frozen=True, eq=False)
class Likelihood:
    """The response of some rows, and how its chance depends on η."""

    y: Array
    trials: Any = 1.0  # how many observations each y is the mean of

    farthest: ClassVar[float]  # a refit that moves some η by more than this has gone astray

    @property
    def has_trials(self) -> bool:
        return isinstance(self.trials, np.ndarray)

    @staticmethod
    def mean(eta: Array) -> Array:
        """The expected y."""
        raise NotImplementedError

    @staticmethod
    def means(coefficients: Array, Z: Array, offset: Any) -> Array:
        """The same for η = offset + coefficients @ Z, worked out in place to stay in the cache."""
        raise NotImplementedError

    @staticmethod
    def variances(means: Array, counts: Any) -> Array:
        """The variance of the sum of `counts` observations with these means."""
        raise NotImplementedError

    @staticmethod
    def skew(mean: Array) -> tuple[Any, Any]:
        """The second and third derivatives of the mean in η, each over the first."""
        raise NotImplementedError

    @property
    def guess(self) -> Array:
        """A rough η for each row, from its own response."""
        raise NotImplementedError

    @property
    def certain(self) -> Array:
        """The sign of the infinite η that would fit each row exactly, or 0 if there is none."""
        raise NotImplementedError

    def derivatives(self, eta: Array) -> tuple[Array, Array]:
        """Each row's score and information, with no digits lost far out in a tail."""
        raise NotImplementedError

    def loss(self, eta: Array) -> float:
        """Minus the log-likelihood, without the terms that do not depend on η."""
        raise NotImplementedError

    def loglik(self, eta: Array) -> float:
        raise NotImplementedError

    def deviances(self, eta: Array) -> Array:
        """Twice the log-likelihood by which each row falls short of an exact fit."""
        raise NotImplementedError


class Events(Likelihood):
    """The binomial: y is the share of a row's trials that were events, and η is the log-odds."""

    farthest = 1000

    @staticmethod
    def mean(eta: Array) -> Array:
        return probability(eta)

    @staticmethod
    def means(coefficients: Array, Z: Array, offset: Any) -> Array:
        p = -coefficients @ Z
        if isinstance(offset, np.ndarray):
            p -= offset
        with np.errstate(over="ignore"):
            np.exp(p, out=p)
        p += 1
        return np.reciprocal(p, out=p)

    @staticmethod
    def variances(means: Array, counts: Any) -> Array:
        variances = 1 - means
        variances *= means
        variances *= counts
        return variances

    @staticmethod
    def skew(mean: Array) -> tuple[Any, Any]:
        return 1 - 2 * mean, 1 - 6 * mean * (1 - mean)

    @property
    def guess(self) -> Array:
        return 4.0 * self.y - 2.0  # the first Newton step from η = 0

    @property
    def certain(self) -> Array:
        return np.trunc(2 * self.y - 1)

    @cached_property
    def counts(self) -> tuple[Array, Array]:
        """Each row's events and non-events."""
        events = self.trials * self.y if self.has_trials else self.y
        return events, self.trials - events

    def derivatives(self, eta: Array) -> tuple[Array, Array]:
        events, others = self.counts
        p = np.minimum(eta, 700.0)  # Working in place halves the time on a long table.
        q = np.exp(p, out=p) + 1.0
        p *= np.reciprocal(q, out=q)
        information = p * q
        if self.has_trials:
            information *= self.trials
        q *= events
        q -= np.multiply(p, others, out=p)
        return q, information

    def loss(self, eta: Array) -> float:
        return float(self._losses(eta).sum())

    def _losses(self, eta: Array) -> Array:
        events, others = self.counts
        above, below = np.maximum(eta, 0), np.minimum(eta, 0)
        either_way = self.trials * np.log1p(np.exp(below - above))
        return either_way + others * above - events * below

    def loglik(self, eta: Array) -> float:
        if not self.has_trials:
            return -self.loss(eta)
        events, others = self.counts
        ways = -np.log1p(self.trials) - special.betaln(events + 1, others + 1)
        return float(ways.sum()) - self.loss(eta)

    def deviances(self, eta: Array) -> Array:
        if not self.has_trials:  # An exact fit to 0s and 1s has no loss.
            return 2 * self._losses(eta)
        events, others = self.counts
        exact = special.xlogy(events, self.y) + special.xlogy(others, 1 - self.y)
        return 2 * np.maximum(exact + self._losses(eta), 0)


class Counts(Likelihood):
    """The Poisson: y is a count, and η is the log of its mean."""

    farthest = 30

    @staticmethod
    def mean(eta: Array) -> Array:
        with np.errstate(over="ignore"):
            return np.exp(eta)

    @staticmethod
    def means(coefficients: Array, Z: Array, offset: Any) -> Array:
        eta = coefficients @ Z
        if isinstance(offset, np.ndarray):
            eta += offset
        return np.exp(eta, out=eta)

    @staticmethod
    def variances(means: Array, counts: Any) -> Array:
        return means * counts

    @staticmethod
    def skew(mean: Array) -> tuple[Any, Any]:
        return 1.0, 1.0

    @property
    def guess(self) -> Array:
        return np.log((self.y + self.y.mean()) / 2 + 1e-3)

    @property
    def certain(self) -> Array:
        return -1.0 * (self.y == 0)

    def derivatives(self, eta: Array) -> tuple[Array, Array]:
        mean = self.mean(eta)
        return self.y - mean, mean

    def loss(self, eta: Array) -> float:
        return float(self.mean(np.minimum(eta, 600)).sum() - self.y @ eta)

    def loglik(self, eta: Array) -> float:
        return -self.loss(eta) - float(special.gammaln(self.y + 1).sum())

    def deviances(self, eta: Array) -> Array:
        shortfall = special.xlogy(self.y, self.y) - self.y * eta - self.y + self.mean(eta)
        return 2 * np.maximum(shortfall, 0)
