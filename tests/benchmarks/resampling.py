"""Each job beside its fastest peer. We start from a formula and a DataFrame, peers from arrays."""

import numpy as np
import statsmodels.api as sm
from scipy import stats
from sklearn import linear_model, model_selection
from sklearn.tree import DecisionTreeRegressor

import coursekit as ck
from tests.benchmarks.counts import bootstrap_counts, counts_leave_one_out
from tests.benchmarks.timing import best_time, print_header, print_row, r_time, seconds, table


def arrays(data):
    return data.drop(columns="y").to_numpy(), data["y"].to_numpy()


def fraud():
    try:
        return ck.datasets.load("fraud"), "real fraud table"
    except ck.datasets.Unavailable:
        return ck.datasets.load("fraud_simulated"), "fraud stand-in"


def warm_statsmodels(X, y, training_sets):
    X = sm.add_constant(X)
    start = sm.Logit(y, X).fit(disp=False).params
    for rows in training_sets:
        sm.Logit(y[rows], X[rows], check_rank=False).fit(start, disp=False, skip_hessian=True)


def bootstrap_ols():
    data, formula = table(5000, 10)
    ours = best_time(lambda: ck.bootstrap(ck.OLS(formula), data, 2000, rng=1).standard_error)
    setup = f"library(boot); X <- model.matrix({formula}, d); y <- d$y"
    peer = r_time(data, setup, "boot(y, function(y, i) .lm.fit(X[i, ], y[i])$coefficients, 2000)")
    yield (
        "Bootstrap OLS coefficients, 5,000 × 10, B = 2,000",
        20,
        ours,
        {"R boot with `.lm.fit`": peer},
    )


def bootstrap_logit():
    data, which = fraud()
    model = ck.Logit("status ~ index", event="fraud")
    ours = best_time(lambda: ck.bootstrap(model, data, 1000, rng=1).standard_error)
    X, y = data[["index"]].to_numpy(), (data["status"] == "fraud").to_numpy(float)
    rng = np.random.default_rng(1)
    peer = best_time(
        lambda: warm_statsmodels(X, y, (rng.integers(len(y), size=len(y)) for _ in range(1000)))
    )
    yield (
        f"Bootstrap logistic coefficients, {which}, B = 1,000",
        10,
        ours,
        {"warm-started statsmodels": peer},
    )


def logistic_leave_one_out():
    data, formula = table(2000, 8, binary=True)
    ours = best_time(lambda: ck.cross_validate(ck.Logit(formula), data, ck.LeaveOneOut()))
    rows = np.arange(len(data))
    peer = best_time(lambda: warm_statsmodels(*arrays(data), (rows != i for i in rows)))
    yield "Exact logistic leave-one-out, 2,000 × 8", 15, ours, {"warm-started statsmodels": peer}


def optimism():
    data, formula = table(2000, 8, binary=True)
    setup = f"library(rms); fit <- lrm({formula}, d, x = TRUE, y = TRUE)"
    peer = r_time(data, setup, "validate(fit, B = 200)")
    for metric in "error_rate", "auc":
        ours = best_time(lambda m=metric: ck.bootstrap_error(ck.Logit(formula), data, m, rng=1))
        yield (
            f"Optimism and .632+ of {metric}, logistic, 2,000 × 8, B = 200",
            10,
            ours,
            {"R `rms::validate`": peer},
        )


def repeated_folds():
    data, formula = table(5000, 10)
    ours = best_time(
        lambda: ck.cross_validate(ck.OLS(formula), data, ck.KFold(10, 10, rng=1), "mse")
    )
    X, y = arrays(data)
    folds = model_selection.RepeatedKFold(n_splits=10, n_repeats=10, random_state=1)
    peers = {
        f"scikit-learn `{type(model).__name__}`": best_time(
            lambda m=model: model_selection.cross_val_score(
                m, X, y, cv=folds, scoring="neg_mean_squared_error"
            )
        )
        for model in (linear_model.LinearRegression(), linear_model.Ridge(alpha=0))
    }
    yield "OLS 10 × 10-fold, 5,000 × 10", 10, ours, peers


def cutoff():
    data, which = fraud()
    cutoffs = np.arange(1, 21) / 21
    model = ck.TunedCutoff(ck.Logit("status ~ index", event="fraud"), cutoffs, rng=1)
    ours = best_time(lambda: model.fit(data))
    X, y = data[["index"]].to_numpy(), (data["status"] == "fraud").to_numpy(int)
    peer = model_selection.TunedThresholdClassifierCV(
        linear_model.LogisticRegression(C=np.inf),
        scoring="accuracy",
        thresholds=cutoffs,
        cv=model_selection.StratifiedKFold(5, shuffle=True, random_state=1),
    )
    yield (
        f"Cut-off tuning, {which}, 5 folds × 20 cut-offs",
        5,
        ours,
        {"`TunedThresholdClassifierCV`": best_time(lambda: peer.fit(X, y))},
    )


def bca():
    x = np.random.default_rng(0).lognormal(size=10_000)
    for statistic in np.mean, np.median:
        ours = best_time(lambda f=statistic: ck.bootstrap(f, x, rng=1).interval(method="bca"))
        peer = best_time(lambda f=statistic: stats.bootstrap((x,), f, batch=200, rng=1))
        yield (
            f"BCa for a {statistic.__name__}, n = 10,000, B = 9,999",
            3,
            ours,
            {"SciPy, `batch=200`": peer},
        )


def influence():
    data, formula = table(5000, 10)

    def tables():
        diagnosis = ck.diagnose(ck.OLS(formula).fit(data))
        return diagnosis.influence, diagnosis.dfbetas

    peer = r_time(data, "", f"influence.measures(lm({formula}, d))", calls=20)
    yield "Influence table, 5,000 × 10", 2, best_time(tables), {"R `influence.measures`": peer}


def leave_one_out():
    data, formula = table(1_000_000, 10)
    ours = best_time(lambda: ck.cross_validate(ck.OLS(formula), data, ck.LeaveOneOut(), "mse"))
    X, y = arrays(data)
    peer = best_time(lambda: linear_model.RidgeCV(alphas=[1e-10]).fit(X, y))
    yield "OLS leave-one-out, 1,000,000 × 10", 2, ours, {"scikit-learn `RidgeCV`": peer}


def estimator():
    data, formula = table(5000, 10)
    X, y = arrays(data)
    folds = model_selection.KFold(10, shuffle=True, random_state=1)
    for model in linear_model.Ridge(), DecisionTreeRegressor(max_depth=5, random_state=0):
        ours = best_time(
            lambda m=model: ck.cross_validate(ck.Estimator(m, formula), data, 10, "mse", rng=1)
        )
        peer = best_time(
            lambda m=model: model_selection.cross_validate(
                m, X, y, cv=folds, scoring="neg_mean_squared_error"
            )
        )
        yield (
            f"10-fold CV of `{type(model).__name__}`, 5,000 × 10",
            1,
            ours,
            {"scikit-learn `cross_validate`": peer},
        )


JOBS = [
    bootstrap_ols,
    bootstrap_logit,
    logistic_leave_one_out,
    bootstrap_counts,
    counts_leave_one_out,
    optimism,
    repeated_folds,
    cutoff,
    bca,
    influence,
    leave_one_out,
    estimator,
]


def main(jobs=JOBS):
    print_header("job", "coursekit", "fastest peer", "its time", "ratio", "target")
    for job in jobs:
        for name, target, ours, peers in job():
            peer = min(peers, key=lambda peer: peers[peer] or np.inf)
            if peers[peer] is None:
                print_row(name, seconds(ours), peer, "not installed", "", f"{target}×")
                continue
            ratio = peers[peer] / ours
            verdict = f"{target}×" + ("" if ratio >= target else ", missed")
            print_row(name, seconds(ours), peer, seconds(peers[peer]), f"{ratio:.1f}×", verdict)
