"""Pipelines and several classes beside scikit-learn, on the same table and the same folds."""

import time
from functools import partial

import numpy as np
import pandas as pd
from sklearn import model_selection
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import coursekit as ck
from tests.benchmarks import resampling
from tests.benchmarks.memory import measure
from tests.benchmarks.timing import best_time, print_header, table

SCORING = ["accuracy", "roc_auc_ovr", "neg_brier_score", "neg_log_loss"]


def mixed(n, classes=0):
    """A table with gaps and a text column, a pipeline for it, and the formula."""
    data, formula = table(n, 8, levels=12)
    rng = np.random.default_rng(1)
    for name in ("x0", "x1", "g"):
        data[name] = data[name].where(rng.random(n) > 0.1)
    if classes:
        data["y"] = pd.qcut(data["y"], classes, labels=list("abcdefgh")[:classes]).astype(str)
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    columns = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")), (OneHotEncoder(), ["g"])
    )
    return data, make_pipeline(columns, LogisticRegression() if classes else Ridge()), formula


def pipelines():
    for classes, what in (0, "Mixed pipeline"), (4, "Four classes"):
        for n in 5_000, 50_000:
            data, pipeline, formula = mixed(n, classes)
            folds = list(ck.KFold(5, rng=1).split(data))
            scoring = SCORING if classes else "neg_mean_squared_error"
            ours = partial(ck.cross_validate, ck.Estimator(pipeline, formula), data, folds)
            X, y = data.drop(columns="y"), data["y"]
            peer = partial(
                model_selection.cross_validate, pipeline, X, y, cv=folds, scoring=scoring
            )
            peers = {"scikit-learn `cross_validate`": best_time(peer, 3)}
            yield f"{what}, 5-fold CV, {n:,} × 9", 1, best_time(ours, 3), peers


def slow_error(y, predicted):
    time.sleep(0.002)
    return np.abs(y - predicted).mean()


def main():
    import polars as pl

    resampling.main([pipelines])
    print()
    print_header("job", "extra memory", "target", "time")
    for n in 50_000, 500_000:
        for classes, what in (0, "Mixed pipeline"), (4, "Four classes"):
            data, pipeline, formula = mixed(n, classes)
            job = partial(ck.cross_validate, ck.Estimator(pipeline, formula), data, rng=1)
            measure(f"{what}, 5-fold CV, {n:,} × 9", job)
        data, formula = table(n, 8, levels=12)
        frame = pl.DataFrame({name: column.tolist() for name, column in data.items()})
        measure(f"OLS from polars, {n:,} × 9", partial(ck.OLS(formula).fit, frame))
        measure(f"Split by quantiles, {n:,} rows", partial(ck.split_data, data, stratify="y"))
        data["g"] = np.minimum(np.arange(n) // (n // 5), 3)  # no split fits, so all are tried
        job = partial(ck.split_data, data, (0.55, 0.45), groups="g")
        measure(f"Split of unequal groups, {n:,} rows", job)
        days = np.datetime64("2020-01-01") + np.arange(n)[::-1] // 100
        splits = ck.TimeSeriesSplit().split(data, groups=days)
        measure(f"Splits in time, newest first, {n:,} rows", partial(list, splits))
    data, formula = table(20_000, 3)
    slow = ck.Metric("slow", function=slow_error)
    for resamples in 300, 3000:
        job = partial(ck.bootstrap_error, ck.OLS(formula), data, slow, resamples, rng=1, n_jobs=2)
        measure(f"Two workers ahead of a slow metric, 20,000 rows, B = {resamples:,}", job)
