"""A score on a test set."""

import numpy as np
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

import coursekit as ck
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
