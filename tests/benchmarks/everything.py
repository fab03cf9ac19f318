"""The public functions on small, long, categorical and wide tables, beside any peer."""

import warnings
from functools import partial

import numpy as np
import statsmodels.formula.api as smf
from scipy import stats
from sklearn import metrics, model_selection
from sklearn.linear_model import LinearRegression, LogisticRegression

import coursekit as ck
from tests.benchmarks.timing import best_time, print_header, print_row, seconds, table

SHAPES = {
    "50 × 3": {"n": 50, "p": 3},
    "100,000 × 10": {"n": 100_000, "p": 10},
    "100,000 × 5 and 20 levels": {"n": 100_000, "p": 5, "levels": 20},
    "2,000 × 200": {"n": 2000, "p": 200},
}


def jobs(**shape):
    """By name, our call and then any peers'."""
    (data, formula), (binary, _) = table(**shape), table(**shape, binary=True)
    ols, logit, line = ck.OLS(formula), ck.Logit(formula), ck.OLS("y ~ x0")
    fitted, sm_fit = ols.fit(data), smf.ols(formula, data).fit()
    X, y, events = fitted.X[:, 1:], data["y"].to_numpy(), binary["y"].to_numpy()
    p, new, both = (
        logit.fit(binary).predict(binary).to_numpy(),
        data.head(10),
        {"a": line, "b": ols},
    )
    solvers = [LogisticRegression(C=np.inf, solver=name) for name in ("newton-cholesky", "lbfgs")]
    grouped = data.assign(subject=np.arange(len(data)) // 5)

    def diagnose(model, rows):
        diagnosis = ck.diagnose(model.fit(rows))
        return diagnosis.tests, diagnosis.vif, diagnosis.influence

    def tuned_threshold(model):
        return model_selection.TunedThresholdClassifierCV(model, scoring="accuracy").fit(X, events)

    return {
        "OLS fit": (lambda: ols.fit(data).se, lambda: smf.ols(formula, data).fit().bse),
        "Logit fit": (
            lambda: logit.fit(binary).se,
            lambda: smf.logit(formula, binary).fit(disp=0).bse,
        ),
        "predict": (lambda: fitted.predict(data), lambda: sm_fit.predict(data)),
        "split_data": (
            lambda: ck.split_data(data, rng=1),
            lambda: model_selection.train_test_split(data, test_size=0.3),
        ),
        "split_data, stratified": (
            lambda: ck.split_data(binary, stratify="y", rng=1),
            lambda: model_selection.train_test_split(binary, test_size=0.3, stratify=events),
        ),
        "auc": (lambda: ck.metrics.auc(events, p), lambda: metrics.roc_auc_score(events, p)),
        "confusion_matrix": (
            lambda: ck.confusion_matrix(events, p),
            lambda: metrics.confusion_matrix(events, p > 0.5),
        ),
        "roc_curve": (lambda: ck.roc_curve(events, p), lambda: metrics.roc_curve(events, p)),
        "cross_validate, OLS": (
            lambda: ck.cross_validate(ols, data, rng=1),
            lambda: model_selection.cross_validate(LinearRegression(), X, y),
        ),
        "cross_validate, groups": (
            lambda: ck.cross_validate(ols, grouped, groups="subject", rng=1),
            lambda: model_selection.cross_validate(
                LinearRegression(), X, y, groups=grouped["subject"], cv=model_selection.GroupKFold()
            ),
        ),
        "cross_validate, Logit": (
            lambda: ck.cross_validate(logit, binary, rng=1),
            *(partial(model_selection.cross_validate, peer, X, events) for peer in solvers),
        ),
        "leave-one-out, Logit": (lambda: ck.cross_validate(logit, binary, ck.LeaveOneOut()), None),
        "learning_curve": (
            lambda: ck.learning_curve(ols, data, (0.4, 0.7, 1.0), rng=1),
            lambda: model_selection.learning_curve(
                LinearRegression(), X, y, train_sizes=(0.4, 0.7, 1.0)
            ),
        ),
        "TunedCutoff": (
            lambda: ck.TunedCutoff(logit, rng=1).fit(binary),
            *(partial(tuned_threshold, peer) for peer in solvers),
        ),
        "bootstrap, mean, B = 999, BCa": (
            lambda: ck.bootstrap(np.mean, y, 999, rng=1).interval(method="bca"),
            (lambda: stats.bootstrap((y,), np.mean, n_resamples=999, batch=200))
            if len(y) < 1e4
            else None,
        ),
        "bootstrap, OLS, B = 200, BCa": (
            lambda: ck.bootstrap(ols, data, 200, rng=1).interval(method="bca"),
            None,
        ),
        "bootstrap, wild, B = 200": (
            lambda: ck.bootstrap(ols, data, 200, resample="wild", rng=1),
            None,
        ),
        "bootstrap, Logit, B = 200, BCa": (
            lambda: ck.bootstrap(logit, binary, 200, rng=1).interval(method="bca"),
            None,
        ),
        "bootstrap_error, OLS": (lambda: ck.bootstrap_error(ols, data, rng=1), None),
        "compare": (lambda: ck.compare(both, data, rng=1).table, None),
        "nested CV": (lambda: ck.cross_validate(ck.Tuned(both), data, rng=1), None),
        "diagnose, OLS": (lambda: diagnose(ols, data), None),
        "diagnose, Logit": (lambda: diagnose(logit, binary), None),
        "prediction, normal": (
            lambda: ck.prediction_uncertainty(ols, data, new, "normal"),
            lambda: smf.ols(formula, data).fit().get_prediction(new).summary_frame(),
        ),
        "prediction, bootstrap, B = 200": (
            lambda: ck.prediction_uncertainty(ols, data, new, "bootstrap", n_resamples=200, rng=1),
            None,
        ),
        "prediction, jackknife+": (
            lambda: ck.prediction_uncertainty(ols, data, new, "jackknife+"),
            None,
        ),
        "prediction, cv+": (lambda: ck.prediction_uncertainty(ols, data, new, "cv+", rng=1), None),
    }


def cell(ours, *peers):
    time, *others = (best_time(job, runs=3, budget=1) for job in (ours, *peers) if job)
    return seconds(time) + (f" ({min(others) / time:.1f}×)" if others else "")


def main():
    warnings.simplefilter("ignore", ck.StatisticalWarning)
    by_shape = [jobs(**shape) for shape in SHAPES.values()]
    print_header("call", *SHAPES)
    for name in by_shape[0]:
        print_row(name, *(cell(*shape[name]) for shape in by_shape))
