"""Workers, here or on Dask, change no answer. Slow work shows a bar, and can be stopped."""

import os
import time

import joblib
import numpy as np
import pytest

import coursekit as ck
from coursekit import parallel, progress

AUTO = ck.datasets.load("auto")
LINE = ck.OLS("mpg ~ weight")


def everything(n_jobs):
    how = {"rng": 1, "n_jobs": n_jobs}
    tuned = ck.Tuned({"line": LINE, "curve": ck.OLS("mpg ~ poly(weight, 2)")})
    return [
        ck.cross_validate(tuned, AUTO, **how).predictions,
        ck.bootstrap(LINE, AUTO, 1500, **how).replicates,
        ck.bootstrap(LINE, AUTO, 1500, resample="wild", **how).replicates,
        ck.bootstrap(lambda d: d["mpg"].mean(), AUTO, 40, **how).interval(),
        ck.bootstrap_error(ck.Logit("I(mpg > 20) ~ weight"), AUTO, "auc", 20, **how).estimates,
        ck.prediction_uncertainty(LINE, AUTO, AUTO.head(2), **how).table,
    ]


def assert_same_as_serial(results):
    for shared, serial in zip(results, everything(1), strict=True):
        np.testing.assert_allclose(shared, serial, rtol=1e-12)


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_workers_give_the_serial_answer(backend):
    with joblib.parallel_config(backend):
        assert_same_as_serial(everything(2))


def test_workers_do_not_run_ahead_of_a_slow_reader(monkeypatch):
    monkeypatch.setattr(parallel, "ROUND", 0)  # as if every round were slow to read
    made = []
    results = parallel.run(made.append, range(200), 200, "", n_jobs=2, threads=True)
    for read, _ in enumerate(results):
        time.sleep(0.1 * (read == 0))
        assert len(made) - read <= 2 * parallel.TASKS_EACH
    assert len(made) == 200


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed", reason="the dask extra is not installed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    # Even with no dashboard the scheduler serves HTTP, by default on every interface.
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    options["worker_dashboard_address"] = "127.0.0.1:0"
    with (
        distributed.LocalCluster(n_workers=2, **options) as local,
        distributed.Client(local) as client,
    ):
        yield client


def test_dask_gives_the_serial_answer(cluster):
    with joblib.parallel_config("dask"):
        assert_same_as_serial(everything(-1))


def test_dask_survives_a_worker_that_dies_midway(cluster, tmp_path):
    this_process, victim = os.getpid(), tmp_path / "victim"

    def mean(x):
        if os.getpid() != this_process and x[0] > 35:  # some way into the resamples
            try:
                victim.touch(exist_ok=False)
                os._exit(1)
            except FileExistsError:
                pass
        return x.mean()

    x = AUTO["mpg"].to_numpy()
    with joblib.parallel_config("dask"):
        result = ck.bootstrap(mean, x, 400, rng=1, n_jobs=-1)
    assert victim.exists()
    assert np.array_equal(result.replicates, ck.bootstrap(mean, x, 400, rng=1).replicates)


@pytest.fixture
def bars(monkeypatch):
    from tqdm import auto

    made = []
    monkeypatch.delenv("TQDM_DISABLE", raising=False)

    class Bar(auto.tqdm):
        monitor_interval = 0

        def __init__(self, **options):
            super().__init__(disable=False, **options)
            made.append(self)

    monkeypatch.setattr(auto, "tqdm", Bar)
    return made


def test_quick_work_shows_no_bar_and_slow_work_shows_one(bars, monkeypatch, capsys):
    nested = ck.Tuned({"line": LINE})
    monkeypatch.setattr(progress, "PATIENCE", np.inf)
    ck.cross_validate(nested, AUTO, 7)
    assert not bars
    monkeypatch.setattr(progress, "PATIENCE", -1)
    ck.cross_validate(nested, AUTO, 7)
    assert [(bar.n, bar.total) for bar in bars] == [(7, 7)]
    assert "Refitting" in capsys.readouterr().err


def test_ctrl_c_stops_the_work_and_closes_the_bar(bars, monkeypatch):
    monkeypatch.setattr(progress, "PATIENCE", -1)

    def interrupted_mean(x):
        if bars:
            raise KeyboardInterrupt  # as Python does in whatever is running at Ctrl-C
        return x.mean()

    with pytest.raises(KeyboardInterrupt):
        ck.bootstrap(interrupted_mean, np.arange(9.0), 50_000)
    assert bars[0].n < 100
    assert bars[0].disable  # which is how tqdm marks a closed bar
