import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import coursekit as ck

BIRTHS = ck.datasets.load("birthwt").head(180).assign(fold=np.arange(180) % 5 + 1)
TERMS = "age + lwt + race + smoke + ptl + ht + ui"
FOLDS = [(np.flatnonzero(BIRTHS.fold != k), np.flatnonzero(BIRTHS.fold == k)) for k in range(1, 6)]
KINDS = [(kind, y) for kind in (ck.Ridge, ck.Lasso) for y in ("bwt", "low")]


def test_paths_scores_and_choices_agree_with_glmnet(in_r):
    grid = np.geomspace(1, 1e-3, 25)
    script = f"""
        X <- model.matrix(~ {TERMS}, d)[, -1]; out <- NULL
        for (alpha in 0:1) for (y in c('bwt', 'low')) {{
            lambda <- 1000^-(0:24 / 24) * ifelse(y == 'low', 1, 2000)
            f <- glmnet::cv.glmnet(X, d[[y]], lambda=lambda, alpha=alpha, foldid=d$fold,
                family=ifelse(y == 'low', 'binomial', 'gaussian'), thresh=1e-16)
            out <- rbind(out, cbind(t(as.matrix(coef(f$glmnet.fit))),
                cvm=f$cvm, cvsd=f$cvsd, best=f$lambda.min, one_se=f$lambda.1se))
        }}; out"""
    for (kind, y), glmnet in zip(KINDS, np.split(in_r(script, BIRTHS).to_numpy(), 4), strict=True):
        penalties, deviance = (grid, 2) if y == "low" else (2000 * grid, 1)
        fitted = kind(f"{y} ~ {TERMS}", penalties, cv=FOLDS, rule="one_se").fit(BIRTHS)
        assert_allclose(fitted.whole.beta, glmnet[:, :-4], rtol=1e-5, atol=1e-6)
        assert_allclose(fitted.scores[["score", "se"]] * deviance, glmnet[:, -4:-2], rtol=1e-5)
        assert_allclose([fitted.comparison.best, fitted.penalty], glmnet[0, -2:])
        alone = kind(f"{y} ~ {TERMS}", penalties[18]).fit(BIRTHS)
        assert_allclose(alone.coef, glmnet[18, :-4], rtol=1e-5, atol=1e-6)


def awkward(rng, shape):
    n = int(rng.integers(12, 40))
    X = rng.normal(size=(n, 2 * n if shape == "wide" else 6))
    if shape == "copies":
        X[:, 1], X[:, 2], X[:, 3] = X[:, 0], X[:, 4] - X[:, 5], 7
    if shape == "ties":
        X = np.sign(X)
    if shape == "collinear":
        X = X[:, :1] + X / 1000
    return X * 10.0 ** rng.integers(-4, 5, X.shape[1]), X[:, 0] + rng.normal(size=n) / 3


@pytest.mark.parametrize("shape", ["wide", "copies", "ties", "collinear"])
@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("kind", [ck.Ridge, ck.Lasso])
def test_the_whole_path_meets_the_conditions_for_a_minimum(kind, binary, shape):
    rng = np.random.default_rng(1)
    for _ in range(3):
        X, y = awkward(rng, shape)
        y = (y > np.median(y)) * 1.0 if binary else y.round(0 if shape == "ties" else 9) * 3
        fitted = kind("y ~ .", cv=2, rng=1).fit(pd.DataFrame(X).add_prefix("x").assign(y=y))
        slopes, penalty = fitted.path.to_numpy(), fitted.path.index.to_numpy()[:, None]
        linear = fitted.whole.beta[:, :1] + fitted.whole.beta[:, 1:] @ X.T
        errors = y - (1 / (1 + np.exp(-linear)) if binary else linear)
        pull = errors @ ((X - X.mean(0)) / np.where(np.ptp(X, 0), X.std(0), np.inf)) / len(y)
        if kind is ck.Ridge:
            assert_allclose(pull, penalty * slopes / (1 if binary else y.std()), atol=1e-6)
        else:
            assert_allclose(pull[slopes != 0], (penalty * np.sign(slopes))[slopes != 0], atol=1e-6)
            assert (np.abs(pull) <= penalty + 1e-6).all()
        assert_allclose(errors.mean(axis=1), 0, atol=1e-6)


@pytest.mark.parametrize(("kind", "y"), KINDS)
@pytest.mark.parametrize("terms", [TERMS, "ns(lwt, df=3) + smoke"])
def test_the_path_gives_what_the_plain_loop_gives(kind, y, terms):
    model = {"formula": f"{y} ~ {terms}", "penalty": [0.001, 0.05, 30], "cv": 3, "rng": 1}
    quick, plain = (kind(**model, engine=engine).fit(BIRTHS) for engine in ("auto", "refit"))
    assert_allclose(quick.scores, plain.scores, rtol=1e-7)


def test_scaling_is_learnt_inside_each_fold():
    model, wild = ck.Ridge("bwt ~ lwt + age", 500), BIRTHS.copy()
    test = FOLDS[0][1]
    wild.iloc[test[0], wild.columns.get_loc("lwt")] = 10**6
    before, after = (ck.cross_validate(model, d, FOLDS[:1]).predictions for d in (BIRTHS, wild))
    assert_allclose(before.predicted.iloc[1:], after.predicted.iloc[1:])


def test_it_nests_and_keeps_groups_whole():
    rng = np.random.default_rng(0)
    people = pd.DataFrame(rng.normal(size=(30, 21))).add_prefix("x").rename(columns={"x0": "y"})
    visits = people.assign(person=range(30)).loc[np.arange(30).repeat(6)]
    fooled = ck.Lasso("y ~ . - person", rng=1).fit(visits)
    careful = ck.Lasso("y ~ .", rng=1, groups="person").fit(visits)
    assert careful.penalty > 10 * fooled.penalty and "person" not in careful.coef
    models = {
        "ridge": ck.Ridge("y ~ .", cv=3),
        "ols": ck.OLS("y ~ x1 + x2 + x3 + x4 + x5 + x6 + x7 + x8"),
    }
    assert ck.compare(models, visits, 5, rng=1, groups="person").best == "ridge"
    first, again = (
        ck.cross_validate(ck.Tuned(models, cv=3), visits, 3, rng=1, groups="person") for _ in "12"
    )
    assert first.scores.equals(again.scores)


def test_labels_make_a_classifier_and_both_plots_draw():
    model = ck.Lasso("diagnosis ~ mean_radius + mean_texture", event="malignant", cv=3, rng=1)
    data = ck.datasets.load("breast_cancer")
    fitted = model.fit(data)
    assert set(fitted.classify(data)) == {"benign", "malignant"}
    assert "log_loss" in str(fitted) and fitted.path.iloc[0].eq(0).all()
    assert fitted.plot().get_xscale() == fitted.plot_scores().get_xscale() == "log"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ck.Ridge("bwt ~ age", 0), "ck.OLS or ck.Logit"),
        (lambda: ck.Ridge("bwt ~ age", "auto"), "number above 0"),
        (lambda: ck.Lasso("bwt ~ age", rule="1se"), "one_se"),
        (lambda: ck.Lasso("bwt ~ 0 + age").fit(BIRTHS), "needs its intercept"),
        (lambda: ck.Lasso("race ~ age").fit(BIRTHS), "two classes"),
        (lambda: ck.Lasso("bwt ~ age", 1).fit(BIRTHS).scores, "given its penalty"),
    ],
)
def test_bad_input_is_refused(make, message):
    with pytest.raises(ck.InputError, match=message):
        make()
