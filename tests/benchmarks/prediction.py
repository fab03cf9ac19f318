"""The interval for a new observation beside MAPIE's, and that of a CV error beside mlr3inferr's."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression

import coursekit as ck
from tests.benchmarks.timing import best_time, print_header, print_row, r_time, seconds, table
from tests.scoreboard.mapie_peers import mapie_normalized, mapie_quantile

NESTED = (
    "library(mlr3); library(mlr3learners); library(mlr3inferr);"
    "lgr::get_logger('mlr3')$set_threshold('warn')",
    "resample(as_task_regr(d, 'y'), lrn('regr.lm'), rsmp('ncv', folds = 5, repeats = 25))"
    "$aggregate(msr('ci.ncv', 'regr.mse'))",
)


def row(job, ours, peer, theirs):
    beside = ("not installed", "") if theirs is None else (seconds(theirs), f"{theirs / ours:.3g}")
    print_row(job, seconds(ours), peer, *beside)


def uneven(n, p, new_rows):
    data, formula = table(n, p)
    data["y"] += np.exp(data["x0"] / 2) * np.random.default_rng(1).normal(size=n)
    return formula, data, table(new_rows, p, seed=1)[0].drop(columns="y")


def new_observation(n, p, new_rows):
    formula, data, new = uneven(n, p, new_rows)
    job = f"A new observation, OLS, {n:,} × {p}, {new_rows:,} new rows"
    ours = best_time(lambda: ck.prediction_uncertainty(ck.OLS(formula), data, new))
    row(job, ours, "MAPIE, quantile", best_time(lambda: mapie_quantile(data, new, 1)))
    split = best_time(lambda: mapie_normalized(LinearRegression(), data, new, 1))
    row(job, ours, "MAPIE, normalized split", split)


def boosted():
    formula, data, new = uneven(500, 3, 100)
    trees = HistGradientBoostingRegressor(max_iter=20)
    model = ck.Estimator(trees, formula)
    ours = best_time(lambda: ck.prediction_uncertainty(model, data, new, rng=1), runs=1)
    theirs = best_time(lambda: mapie_quantile(data, new, 1, trees.set_params(loss="quantile")))
    row("A new observation, boosting, 500 × 3, 100 new rows", ours, "MAPIE, quantile", theirs)


def cv_error():
    data, formula = table(500, 10)
    ours = best_time(lambda: ck.cross_validate(ck.OLS(formula), data, rng=1).interval())
    job = "The CV interval, OLS, 500 × 10, 5 folds × 25 repeats"
    row(job, ours, "mlr3inferr", r_time(data, *NESTED))


def main():
    print_header("job", "coursekit", "peer", "its time", "times as fast")
    new_observation(200, 3, 100)
    new_observation(5000, 10, 1000)
    boosted()
    cv_error()
