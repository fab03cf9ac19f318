"""A polars table gives the answer of the same table in pandas, at every entry point."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import coursekit as ck

BIRTHS = ck.datasets.load("birthwt").assign(mother=lambda d: np.arange(len(d)) // 3)
LINE, LOGIT = ck.OLS("bwt ~ lwt + race"), ck.Logit("low ~ lwt")
ENCODED = make_pipeline(make_column_transformer((OneHotEncoder(), ["race"])), Ridge())
POPULATION = ck.simulate.Noise(predictors=1)


@pytest.fixture(scope="module")
def pl():
    return pytest.importorskip("polars", reason="the test extra is not installed")


def as_polars(pl, table):
    return pl.DataFrame({name: column.tolist() for name, column in table.items()})


CALLS = {
    "fit": lambda d: LINE.fit(d).robust(groups=d["mother"]).table,
    "predict": lambda d: LINE.fit(BIRTHS).predict(d),
    "classify": lambda d: LOGIT.fit(BIRTHS).classify(d),
    "score": lambda d: LOGIT.fit(BIRTHS).score(d, groups="mother").table,
    "confusion": lambda d: LOGIT.fit(BIRTHS).confusion(d).table,
    "pipeline": lambda d: ck.cross_validate(ck.Estimator(ENCODED, "bwt ~ race"), d, rng=1).table,
    "custom": lambda d: ck.Custom(LINE.fit, "bwt").fit(d).predict(d),
    "compare": lambda d: ck.compare({1: LINE}, d, groups="mother", rng=1).scores,
    "tuned": lambda d: ck.TunedCutoff(LOGIT, rng=1, groups="mother").fit(d).cutoff,
    "lasso": lambda d: ck.Lasso("bwt ~ lwt + age", 1.0).fit(d).predict(d),
    "learning": lambda d: ck.learning_curve(LINE, d, [100], rng=1).table,
    "errors": lambda d: ck.bootstrap_error(LINE, d, n_resamples=20, rng=1).table,
    "validate": lambda d: ck.validate(LOGIT, d, 20, rng=1).estimates,
    "bootstrap": lambda d: ck.bootstrap(LINE, d, 20, groups="mother", rng=1).replicates,
    "statistic": lambda d: ck.bootstrap(lambda t: t["bwt"].mean(), d, 20, rng=1).replicates,
    "column": lambda d: ck.bootstrap(np.mean, d["bwt"], 20, groups=d["mother"], rng=1).replicates,
    "shuffle": lambda d: (
        ck.permutation_test("welch_t", d, 99, response="bwt", shuffle="smoke", rng=1).pvalue
    ),
    "new rows": lambda d: ck.prediction_uncertainty(LINE, d, d.head(3), rng=1).table,
    "split": lambda d: ck.split_data(d, stratify="race", groups="mother", rng=1)[1]["bwt"],
    "folds": lambda d: next(ck.StratifiedKFold(rng=1).split(d, d["race"], d["mother"]))[1],
    "picture": lambda d: len(ck.plot_splits(ck.KFold(), d.head(30), groups="mother").texts),
    "metric": lambda d: ck.metrics.auc(d["low"], d["lwt"]),
    "labels": lambda d: ck.confusion_matrix(d["race"], d["race"]).table,
    "calibration": lambda d: ck.calibration(d["low"], d["lwt"] / 300).table,
    "test": lambda d: ck.diagnostics.breusch_pagan(d["bwt"], d[["lwt", "age"]]).pvalue,
}


@pytest.mark.parametrize("name", CALLS)
def test_polars_gives_the_answer_of_pandas(pl, name):
    ours, right = (np.asarray(CALLS[name](d), float) for d in (as_polars(pl, BIRTHS), BIRTHS))
    np.testing.assert_allclose(ours, right)


def test_a_population_reads_polars(pl):
    rows = POPULATION.sample(5, 1)
    for method in (POPULATION.mean, POPULATION.predict, POPULATION.probability):
        assert method(as_polars(pl, rows)).equals(method(rows))


def test_types_and_gaps_are_kept(pl):
    sizes = ["small", "large", None, "small", "large", "large", "small"]
    flags, y = [True, False, True, None, True, False, False], [1, 5, 2, 3, 4, None, 7]
    table = pl.DataFrame({"size": pl.Series(sizes, dtype=pl.Enum(["small", "large"]))})
    table = table.with_columns(flag=pl.Series(flags), y=pl.Series(y))
    same = pd.DataFrame({"size": pd.Categorical(sizes, ["small", "large"]), "flag": flags, "y": y})
    with pytest.warns(ck.StatisticalWarning, match="Dropped 3 of 7"):
        ours, right = (ck.OLS("y ~ size + flag").fit(d).coef for d in (table.lazy(), same))
    pd.testing.assert_series_equal(ours, right)
    assert isinstance(ck.split_data(table)[0], pl.DataFrame)
