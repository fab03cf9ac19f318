"""Every replicate must be of the same thing: the same rows together, labels and basis."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import coursekit as ck

AUTO = ck.datasets.load("auto")
RARE = pd.DataFrame({"kind": ["a"] * 20 + ["b"] * 9 + ["c"] * 2, "y": np.arange(31.0)})
DRAWN = np.array([train for train, _ in ck.Bootstrap(40, rng=1).split(RARE)])


@pytest.mark.parametrize("role", ["groups", "strata"])
def test_a_series_of_labels_is_matched_by_index(role):
    def replicates(labels):
        return ck.bootstrap(np.mean, AUTO["mpg"], 50, rng=1, **{role: labels}).replicates

    assert_allclose(replicates(AUTO["year"].sample(frac=1)), replicates(AUTO["year"].to_numpy()))
    with pytest.raises(ck.InputError, match="other row labels"):
        replicates(AUTO["year"].set_axis(range(1000, 1392)))


@pytest.mark.parametrize(
    ("statistic", "label", "each"),
    [
        (lambda d: d["kind"].value_counts(normalize=True), "c", 1 / 31),
        (lambda d: (100 * d.groupby("kind").size() / len(d)).to_dict(), "c", 100 / 31),
        (lambda d: d.assign(z=d["y"] // 29 + 1).groupby("kind")["z"].sum(), "c", 2),
        (lambda d: d.loc[d["y"] > 5, "kind"].value_counts(), "c", 1),
    ],
)
def test_a_label_that_is_not_drawn_has_a_count_share_or_sum_of_zero(statistic, label, each):
    result = ck.bootstrap(statistic, RARE, 40, rng=1)
    assert result.skipped == 0
    assert_allclose(result.replicates[label], each * (DRAWN >= 29).sum(axis=1))
    assert result.interval().low[label] == 0


def test_its_mean_is_undefined_and_the_other_labels_keep_every_resample():
    with pytest.warns(ck.StatisticalWarning, match="Skipped"):
        result = ck.bootstrap(lambda d: d.groupby("kind")["y"].mean(), RARE, 40, rng=1)
    assert result.replicates.isna().sum().tolist() == [0, 0, (DRAWN < 29).all(axis=1).sum()]


@pytest.mark.parametrize(
    "statistic", [lambda d: np.sqrt(d["kind"].value_counts()), lambda d: d["y"].value_counts()[:2]]
)
def test_where_the_value_cannot_be_known_the_statistic_is_refused(statistic):
    with pytest.raises(ck.InputError, match="reindex"):
        ck.bootstrap(statistic, RARE, 40, rng=1)


@pytest.mark.parametrize("engine", ["auto", "refit"])
@pytest.mark.parametrize(
    "term", ["poly(weight, 2)", "ns(weight, df=3)", "bs(weight, df=4)", "scale(weight)"]
)
def test_a_basis_is_that_of_the_full_fit(term, engine):
    model = ck.OLS(f"mpg ~ {term}")
    X, y = model.fit(AUTO).X, AUTO["mpg"].to_numpy()
    by_hand = [np.linalg.lstsq(X[i], y[i])[0] for i, _ in ck.Bootstrap(10, rng=1).split(AUTO)]
    assert_allclose(ck.bootstrap(model, AUTO, 10, rng=1, engine=engine).replicates, by_hand)


@pytest.mark.parametrize(
    ("statistic", "engine"),
    [
        (stats.pearsonr, "vectorised"),
        (lambda x, y, axis=-1: y.sum(axis) / x.sum(axis), "vectorised"),
        (stats.spearmanr, "refit"),  # its `axis` means something else
    ],
)
def test_two_columns_are_resampled_in_pairs(statistic, engine):
    columns = tuple(AUTO[["weight", "mpg"]].to_numpy(float)[:30].T + 1e6)
    fast, plain = (ck.bootstrap(statistic, columns, 20, rng=1, engine=e) for e in ("auto", "refit"))
    assert fast.engine == engine
    assert_allclose(fast.replicates, plain.replicates)
    for method in "bca", "expanded":
        assert_allclose(fast.interval(method=method), plain.interval(method=method))


def test_two_series_are_paired_by_index_and_agree_with_scipy():
    x, y = AUTO["weight"], AUTO["mpg"]
    ours = ck.bootstrap(pd.Series.corr, (x, y.sort_values()), 200, rng=1)
    theirs = stats.bootstrap(
        (x, y),
        lambda x, y, axis: stats.pearsonr(x, y, axis=axis)[0],
        n_resamples=200,
        paired=True,
        rng=1,
    )
    assert_allclose(ours.replicates, theirs.bootstrap_distribution)
