"""A score on a test set."""

from functools import cache

import numpy as np
from scipy import stats
from scipy.special import expit, softmax
from statsmodels.stats.proportion import proportion_confint

import coursekit as ck
from coursekit.columns import Several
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


def classes(name, metric, shares, apart, n, **options):
    """Each class is normal about its own corner, and the probabilities are the true ones."""
    chosen = ck.metrics.get(metric).suiting(Several(*range(len(shares))))

    def draw(rng, n=n):
        y = rng.choice(len(shares), n, p=shares)
        x = rng.normal(size=(n, len(shares))) + apart * np.eye(len(shares))[y]
        return Tested(1.0 * y, softmax(apart * x + np.log(shares), axis=1))

    truth = cache(lambda: draw(np.random.default_rng(0), 400_000).score(chosen))
    return Case(
        name,
        draw,
        lambda rows: truth(),
        lambda rows, seed: rows.interval(chosen, 0.95),
        goal=0.93,
        **options,
    )


EVEN, UNEVEN = [1 / 3] * 3, [0.5, 0.3, 0.12, 0.08]
CASES += [
    classes("AUC of three even classes, n = 90", "auc", EVEN, 1.2, 90),
    classes("AUC of four uneven classes, well apart, n = 150", "auc", UNEVEN, 2.5, 150),
    classes(
        "balanced accuracy, four classes", "balanced_accuracy", UNEVEN, 2.5, 150, held_back=True
    ),
    classes("Brier score of those four classes", "brier", UNEVEN, 2.5, 150, held_back=True),
    classes("log loss of three even classes, n = 90", "log_loss", EVEN, 1.2, 90, held_back=True),
]


def squared_errors(name, noise, truth, n, **options):
    def ours(errors, seed):
        return Tested(errors, 0 * errors).interval(ck.metrics.rmse, 0.95)

    return Case(name, lambda rng: noise(rng, n), truth, ours, goal=0.93, **options)


def log_normal(rng, n):
    return rng.lognormal(size=n) - np.exp(0.5)


CASES += [
    squared_errors("RMSE, normal errors, n = 200", lambda rng, n: rng.normal(size=n), 1, 200),
    squared_errors("RMSE, log-normal errors, n = 200", log_normal, (np.e**2 - np.e) ** 0.5, 200),
]
