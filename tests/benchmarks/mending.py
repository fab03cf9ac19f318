"""Penalties, validation and tests, each beside its peer. Python peers are handed arrays."""

import importlib.util

import numpy as np
from scipy import stats
from sklearn import calibration, linear_model, model_selection

import coursekit as ck
from tests.benchmarks.resampling import arrays
from tests.benchmarks.timing import best_time, print_header, print_row, r_time, seconds, table


def penalties():
    for binary, family in (False, "gaussian"), (True, "binomial"):
        data, formula = table(2000, 50, binary)
        for alpha, (kind, target) in enumerate([(ck.Ridge, 3), (ck.Lasso, 1)]):
            model = kind(formula, rng=1)
            ours = best_time(lambda model=model, data=data: model.fit(data))
            setup = "library(glmnet); X <- as.matrix(d[names(d) != 'y'])"
            peer = r_time(data, setup, f"cv.glmnet(X, d$y, alpha={alpha}, family='{family}')")
            job = f"`{kind.__name__}`, {'binary' if binary else 'numeric'}"
            yield (
                f"{job}, 100 penalties × 10 folds, 2,000 × 50",
                target,
                ours,
                "R `cv.glmnet`",
                peer,
            )


def firth():
    for n, p in (2000, 8), (60, 5):
        data, formula = table(n, p, binary=True)
        model = ck.Logit(formula, firth=True)
        ours = best_time(lambda model=model, data=data: model.fit(data).se)
        job = f"glm({formula}, binomial, d, method='brglmFit', type='AS_mean')"
        yield (
            f"Firth's fit, {n:,} × {p}",
            2,
            ours,
            "R brglm2",
            r_time(data, "library(brglm2)", job, 5),
        )


def validate():
    data, _ = table(2000, 8, binary=True)
    rest = " + ".join(f"x{j}" for j in range(2, 8))
    model = ck.Logit(f"y ~ ns(x0, df=3) + ns(x1, df=3) + {rest}")
    ours = best_time(lambda: [(r := ck.validate(model, data, rng=1)).table, r.curve, r.instability])
    fit = f"f <- lrm(y ~ rcs(x0, 4) + rcs(x1, 4) + {rest}, d, x=TRUE, y=TRUE)"
    peer = r_time(data, "library(rms)", f"{{{fit}; validate(f, B=200); calibrate(f, B=200)}}")
    job = "`validate`, 2,000 × 8 with two splines, B = 200"
    yield job, 10, ours, "R rms `validate` and `calibrate`", peer


def recalibrated():
    data, formula = table(2000, 8, binary=True)
    X, y = arrays(data)
    for ours, theirs in ("line", "sigmoid"), ("isotonic", "isotonic"):
        model = ck.Recalibrated(ck.Logit(formula), ours, rng=1)
        logistic = linear_model.LogisticRegression(C=1e9)
        peer = calibration.CalibratedClassifierCV(logistic, method=theirs, cv=10, ensemble=False)
        times = best_time(lambda m=model: m.fit(data)), best_time(lambda p=peer: p.fit(X, y))
        job = f"`Recalibrated` `Logit`, {ours}, 10 folds, 2,000 × 8"
        yield job, 2, times[0], "`CalibratedClassifierCV`", times[1]


def permutation():
    data, formula = table(500, 8)
    ours = best_time(lambda: ck.permutation_test(ck.OLS(formula), data, 199, rng=1).pvalue)
    settings = {"scoring": "neg_mean_squared_error", "n_permutations": 199}
    problem = linear_model.LinearRegression(), *arrays(data)
    peer = best_time(lambda: model_selection.permutation_test_score(*problem, **settings))
    yield (
        "Permutation test of OLS, 500 × 8, 199 shuffles",
        50,
        ours,
        "`permutation_test_score`",
        peer,
    )

    def difference(a, b, axis):
        return a.mean(axis) - b.mean(axis)

    for n in 30, 1000:
        pair = tuple(np.random.default_rng(0).normal(size=(2, n)))
        ours = best_time(lambda s=pair: ck.permutation_test("mean_difference", s, rng=1).pvalue)
        peer = best_time(lambda s=pair: stats.permutation_test(s, difference, batch=500, rng=1))
        yield f"Permutation test of two means, {n:,} each, 9,999 shuffles", 2, ours, "SciPy", peer


def one_test_set():
    data, formula = table(7000, 8, binary=True)
    train, test = data[:2000], data[2000:]
    fits = {"a": ck.Logit("y ~ x0 + x1").fit(train), "b": ck.Logit(formula).fit(train)}
    risks = test[["y"]].assign(**{name: fit.predict(test) for name, fit in fits.items()})
    for method, ours_is in ("delong", "auto"), ("bootstrap", "bootstrap"):
        ours = best_time(
            lambda m=ours_is: ck.compare_fitted(fits, test, "auc", 500, method=m, rng=1).table
        )
        curves = ", ".join(f"roc(d$y, d${name}, quiet=TRUE)" for name in fits)
        job = f"roc.test({curves}, method='{method}', boot.n=500, progress='none')"
        peer = r_time(risks, "library(pROC)", job, 20 if method == "delong" else 1)
        how = "DeLong" if method == "delong" else "B = 500"
        yield f"Two AUCs on 5,000 rows, {how}", 2, ours, "R pROC", peer
    ours, peer = best_time(lambda: ck.decision_curve(risks["y"], risks[["a", "b"]])), None
    if importlib.util.find_spec("dcurves"):
        from dcurves import dca

        peer = best_time(lambda: dca(risks, "y", ["a", "b"]))
    yield "Decision curves of two models, 5,000 rows", 2, ours, "dcurves", peer


def main():
    print_header("job", "coursekit", "peer", "its time", "ratio", "target")
    for jobs in penalties, firth, validate, recalibrated, permutation, one_test_set:
        for job, target, ours, name, peer in jobs():
            if peer is None:
                print_row(job, seconds(ours), name, "not installed", "", f"{target}×")
                continue
            verdict = f"{target}×" if peer / ours >= target else f"{target}×, missed"
            print_row(job, seconds(ours), name, seconds(peer), f"{peer / ours:.1f}×", verdict)
