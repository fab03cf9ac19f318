"""A score on a test set."""

import numpy as np
from scipy import stats
from scipy.special import expit
from statsmodels.stats.proportion import proportion_confint

import coursekit as ck
from coursekit.metrics.intervals import Tested
from tests.scoreboard.case import Case


def recall(name, events, rate, **options):
    def ours(caught, seed):
        return ck.confusion_matrix(np.ones(events), np.arange(events) < caught).interval("recall")

    peers = {
        "statsmodels": lambda caught, seed: proportion_confint(caught, events),
        "statsmodels, Wilson": lambda caught, seed: proportion_confint(
            caught, events, 0.05, "wilson"
        ),
    }
    return Case(name, lambda rng: rng.binomial(events, rate), rate, ours, peers, 0.93, **options)


def auc(name, events, others, truth, scores_of_events, **options):
    """The scores of the other rows are standard normal."""
    y = np.repeat([1, 0], [events, others])

    def draw(rng):
        return ck.roc_curve(y, np.append(scores_of_events(rng, events), rng.normal(size=others)))

    peers = {"pROC's formula": lambda curve, seed: curve.interval(method="delong")}
    return Case(name, draw, truth, lambda curve, seed: curve.interval(), peers, 0.93, **options)


def binormal(truth, sd=1):
    return truth, lambda rng, n: rng.normal(stats.norm.ppf(truth) * np.hypot(1, sd), sd, n)


def hidden(share):
    """Most events are plain to see, but this share of them look like any other row."""
    return 1 - share / 2, lambda rng, n: rng.normal(size=n) + 10 * (rng.random(n) > share)


CASES = [
    recall("recall of 0.95, 20 events", 20, 0.95, quick=400),
    auc("AUC of 0.8, 20 events in 200", 20, 180, *binormal(0.8)),
    auc("AUC of 0.95, 20 events in 200", 20, 180, *binormal(0.95)),
    auc("AUC of 0.99, 20 events in 200", 20, 180, *binormal(0.99)),
    auc("AUC of 0.925, from a few hidden events among 20", 20, 180, *hidden(0.15), quick=300),
]


def mean_loss(name, metric, n, slope, **options):
    """The probabilities are the true ones, so the truth is an integral over a normal x."""
    loss = ck.metrics.get(metric)
    p = expit(slope * stats.norm.ppf((np.arange(100_000) + 0.5) / 100_000) - slope)
    truth = np.mean(p * loss.losses(0 * p + 1, p) + (1 - p) * loss.losses(0 * p, p))

    def draw(rng):
        p = expit(slope * rng.normal(size=n) - slope)
        return Tested(1.0 * (rng.random(n) < p), p)

    return Case(
        name, draw, truth, lambda rows, seed: rows.interval(loss, 0.95), {}, 0.93, **options
    )


def exponential(rng, n):
    """An event outscores another row with the chance 1 − U¹², whose mean is 12 / 13."""
    return stats.norm.isf(rng.random(n) ** 12)


CASES += [
    recall("recall of 0.8, 12 events", 12, 0.8, held_back=True),
    auc(
        "AUC of 0.923, skewed scores, 25 events in 75", 25, 50, 12 / 13, exponential, held_back=True
    ),
    mean_loss("Brier score of a sharp model, 20 events in 120", "brier", 120, 8, held_back=True),
    mean_loss("log loss of the same", "log_loss", 120, 8, held_back=True),
]
