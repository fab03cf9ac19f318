"""Bias and coverage of `validate`, against what each fit scores on 20,000 new rows."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

import coursekit as ck
from coursekit.validation.measures import Judged
from tests.benchmarks.timing import print_header, print_row


def population(p, strength, binary=True, shift=0.0, skewed=False, visits=1):
    """Draws n rows. With visits, each person's rows share their predictors and a hidden trait."""

    def draw(n, rng):
        people = n // visits
        X = rng.normal(size=(people, p)).repeat(visits, axis=0)
        signal = shift + strength * X.sum(axis=1) / np.sqrt(p)
        signal += rng.normal(size=people).repeat(visits) * (visits > 1)
        errors = rng.lognormal(size=n) if skewed else rng.normal(size=n)
        y = signal > rng.logistic(size=n) if binary else signal + errors
        data = pd.DataFrame(X).add_prefix("x").assign(y=y)
        return data.assign(person=np.arange(n) // visits) if visits > 1 else data

    return draw


LOGIT, OLS = ck.Logit("y ~ ."), ck.OLS("y ~ .")
TREE = ck.Estimator(DecisionTreeClassifier(min_samples_leaf=10), "y ~ .")
CASES = {  # model, population, rows, rows of a second cohort, samples
    "Logit, noise, 100 × 10": (LOGIT, population(10, 0), 100, 0, 200),
    "Logit, moderate, 200 × 8": (LOGIT, population(8, 1), 200, 0, 200),
    "Logit, strong, 600 × 5": (LOGIT, population(5, 1.5), 600, 0, 200),
    "Logit, 30 events in 500 × 5": (LOGIT, population(5, 1, shift=-3.2), 500, 0, 200),
    "Logit, 40 people × 5 visits": (LOGIT, population(3, 1, visits=5), 200, 0, 200),
    "Tree, moderate, 200 × 4": (TREE, population(4, 1.5), 200, 0, 60),
    "OLS, 60 × 15": (OLS, population(15, 1, binary=False), 60, 0, 200),
    "OLS, 200 × 4": (OLS, population(4, 1, binary=False), 200, 0, 200),
    "OLS, log-normal errors, 200 × 4": (OLS, population(4, 2, False, skewed=True), 200, 0, 200),
    "Logit, second cohort of 150": (LOGIT, population(8, 1.2, shift=-1), 200, 150, 200),
}


def experiment(model, draw, n, second, samples):
    """Each sample's error and whether its interval covered, and the methods that were taken."""
    rng, errors, covered, methods = np.random.default_rng(1), [], [], []
    future = draw(20_000, rng)
    for seed in range(samples):
        data = draw(n, rng)
        groups = "person" if "person" in data else None
        fitted = model.fit(data.drop(columns=groups or []))
        subject = (fitted, draw(second, rng)) if second else (model, data)
        result = ck.validate(*subject, 100, rng=seed, groups=groups)
        table = result.table.head(4)
        predicted = fitted.predict(future).to_numpy()
        yardstick = replace(result.yardstick, y=future["y"].to_numpy(float))
        truth = Judged(yardstick, predicted[None]).measure(np.ones((1, len(future))))[0, :4]
        errors.append(result.estimates.head(4) - truth)
        covered.append((table["lower"] <= truth) & (truth <= table["upper"]))
        methods.append(result.method)
    return pd.DataFrame(errors), pd.DataFrame(covered), pd.Series(methods)


def main():
    print("Each cell is the median error, and the coverage of the 95% interval in percent.\n")
    print_header(
        "model and population", "method", "AUC or R²", "Brier or RMSE", "slope", "intercept"
    )
    for name, case in CASES.items():
        with warnings.catch_warnings(action="ignore"):
            errors, covered, methods = experiment(*case)
        cells = (f"{errors[m].median():+.3f}, {100 * covered[m].mean():.0f}" for m in errors)
        print_row(name, methods.mode()[0], *cells)
