import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pandas as pd
import pooch
import pytest

from coursekit import datasets
from coursekit.errors import InputError

SHIPPED = [name for name in datasets.names() if name != "fraud"]
GAPS = {"gbsg": 63, "pbc": 143, "penguins": 11, "rotterdam": 17}  # incomplete rows
MADE_UP = b'"","index","status"\r\n"1",40.5," good"\r\n"2",3.25,"fraud"\r\n'


@pytest.mark.parametrize("name", SHIPPED)
def test_each_set_is_described_and_has_only_its_known_gaps(name):
    data, text = datasets.load(name), datasets.describe(name)
    assert data.isna().any(axis=1).sum() == GAPS.get(name, 0)
    assert "**Source:**" in text and text.count("**Licence:**") == 1
    for column in data:
        assert column.isidentifier()
        stem = column.removeprefix("mean_").removeprefix("worst_").removesuffix("_error")
        assert f"`{stem}`" in text


def test_a_load_is_a_fresh_copy():
    datasets.load("auto").pop("mpg")
    assert "mpg" in datasets.load("auto")


@pytest.mark.parametrize("function", [datasets.load, datasets.describe])
def test_a_misspelt_name_gets_a_suggestion(function):
    with pytest.raises(InputError, match="Did you mean 'longley'"):
        function("Longly")


@pytest.mark.parametrize("name", ["birthwt", "duncan", "longley", "stackloss"])
def test_agrees_with_the_copy_in_r(name):
    expected = pd.read_csv(Path(__file__).parent / "reference" / f"{name}.csv")
    found = datasets.load(name).reset_index()[expected.columns]
    pd.testing.assert_frame_equal(found, expected)


def test_auto_gives_the_leave_one_out_errors_of_james_et_al():
    auto = datasets.load("auto")
    for degree, published in enumerate([24.23151, 19.24821, 19.33498, 19.42443, 19.03321], 1):
        q, _ = np.linalg.qr(np.vander(auto["horsepower"] / 100, degree + 1))
        held_out = (auto["mpg"] - q @ (q.T @ auto["mpg"])) / (1 - (q**2).sum(axis=1))
        assert (held_out**2).mean() == pytest.approx(published, abs=5e-6)


def test_labels_and_dates_keep_their_meaning():
    assert (datasets.load("breast_cancer")["diagnosis"] == "malignant").sum() == 212
    assert datasets.load("co2")["date"].dt.year.agg(["min", "max"]).tolist() == [1958, 2001]
    assert datasets.load("pbc_visits").groupby("patient")["died"].first().sum() == 140


def test_the_two_cohorts_are_coded_alike():
    rotterdam, gbsg = datasets.load("rotterdam"), datasets.load("gbsg")
    assert (len(rotterdam), (rotterdam["nodes"] > 0).sum(), len(gbsg)) == (2982, 1546, 686)
    assert set(rotterdam["size"]) == set(gbsg["size"]) == {"small", "medium", "large"}
    for cohort in rotterdam, gbsg:
        assert (cohort.loc[cohort["days"] > 730, "relapse_2y"] == 0).all()
        early = cohort[cohort["days"] <= 730]
        assert early["relapse_2y"].fillna(0).eq(early["relapse"]).all()
        assert early["relapse_2y"].ne(0).all()


def test_the_stand_in_is_fixed_and_sorted_by_class():
    data = datasets.load("fraud_simulated")
    assert data.equals(datasets.load("fraud_simulated"))
    assert data["status"].tolist() == ["good"] * 25_478 + ["fraud"] * 7_758
    moments = np.log(data["index"]).groupby(data["status"]).agg(["mean", "std"])
    np.testing.assert_allclose(moments, [[1.863, 0.900], [3.451, 0.591]], atol=0.025)


def test_the_real_fraud_table(fraud_file):
    data = datasets.load("fraud")
    assert list(data) == ["index", "status"]
    assert data["status"].value_counts().to_dict() == {"good": 25_478, "fraud": 7_758}


@pytest.fixture
def publisher(monkeypatch, tmp_path):
    """A loopback server that stands for the publisher, and an empty cache."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests += 1
            self.send_response(server.status)
            self.end_headers()
            self.wfile.write(server.content)

        def log_message(self, *args):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.status, server.content = 0, 200, MADE_UP
        monkeypatch.setattr(datasets, "FRAUD_URL", f"http://127.0.0.1:{server.server_port}/f.csv")
        monkeypatch.setattr(datasets, "FRAUD_SHA256", hashlib.sha256(MADE_UP).hexdigest())
        monkeypatch.setattr(pooch, "os_cache", lambda project: tmp_path / "cache")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("COURSEKIT_DATA", raising=False)
        monkeypatch.delenv("COURSEKIT_OFFLINE", raising=False)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_downloads_once_and_then_works_offline(publisher, monkeypatch):
    expected = {"index": [40.5, 3.25], "status": ["good", "fraud"]}
    assert datasets.load("fraud").to_dict("list") == expected
    assert datasets.load("fraud").to_dict("list") == expected
    monkeypatch.setenv("COURSEKIT_OFFLINE", "1")
    assert datasets.load("fraud").to_dict("list") == expected
    assert publisher.requests == 1


def test_offline_makes_no_request(publisher, monkeypatch):
    monkeypatch.setenv("COURSEKIT_OFFLINE", "1")
    with pytest.raises(datasets.Unavailable, match=r"forbids.*COURSEKIT_DATA.*fraud_simulated"):
        datasets.load("fraud")
    assert publisher.requests == 0


@pytest.mark.parametrize(("status", "reason"), [(200, "differs"), (404, "failed")])
def test_a_bad_download_is_refused_and_not_kept(publisher, tmp_path, status, reason):
    publisher.status, publisher.content = status, b"<html>Please sign in</html>"
    with pytest.raises(datasets.Unavailable, match=reason):
        datasets.load("fraud")
    assert not list(tmp_path.rglob("*.csv"))


@pytest.mark.parametrize("ending", [b"\r\n", b"\n"])
def test_a_local_copy_comes_first(publisher, monkeypatch, tmp_path, ending):
    (tmp_path / "fraudidx.csv").write_bytes(MADE_UP.replace(b"\r\n", ending))
    monkeypatch.setenv("COURSEKIT_DATA", str(tmp_path))
    assert len(datasets.load("fraud")) == 2
    assert publisher.requests == 0


def test_an_altered_copy_is_not_passed_off_as_real(publisher, monkeypatch, tmp_path):
    (tmp_path / "fraudidx.csv").write_bytes(MADE_UP.replace(b"40.5", b"41.5"))
    monkeypatch.setenv("COURSEKIT_DATA", str(tmp_path))
    with pytest.raises(datasets.Unavailable, match="differs from the published file"):
        datasets.load("fraud")
