"""The course's data sets. data/README.md gives the source, licence and columns of each."""

import hashlib
import io
import os
from pathlib import Path

import numpy as np
import pandas as pd

from coursekit.errors import InputError, require_choice

__all__ = ["Unavailable", "describe", "load", "names"]

_PACKAGE = Path(__file__).parent
# A wheel carries the files inside the package; a checkout keeps them beside it.
FOLDER = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent / "data"

FRAUD_FILE = "fraudidx.csv"
FRAUD_URL = f"https://pengdsci.github.io/datasets/FraudIndex/{FRAUD_FILE}"
FRAUD_SHA256 = "d40336f3447d4c62dc3bc7221bce54900ac46d9c8bd929a15cd4b8251ff5bd3e"


class Unavailable(InputError):
    """A data set that is not distributed with the course could not be had."""


class Description(str):
    """Markdown that Jupyter renders and a terminal prints."""

    def __repr__(self) -> str:
        return str(self)

    def _repr_markdown_(self) -> str:
        return str(self)


def names() -> list[str]:
    """The names that `load` and `describe` accept.

    Returns
    -------
    list of str
        The names, in alphabetical order.

    Examples
    --------
    >>> ck.datasets.names()[:3]
    ['auto', 'birthwt', 'breast_cancer']
    """
    return sorted([*(path.stem for path in FOLDER.glob("*.csv")), "fraud", "fraud_simulated"])


def describe(name: str) -> Description:
    """What a data set holds, where it comes from, and its licence.

    Parameters
    ----------
    name : str
        The name of a data set, as `names()` lists it.

    Returns
    -------
    str
        A description in Markdown, which Jupyter renders.

    Examples
    --------
    >>> print(ck.datasets.describe("stackloss").splitlines()[0])
    21 days at a plant that oxidises ammonia to nitric acid.
    """
    require_choice("data set", name, names())
    manual = (FOLDER / "README.md").read_text(encoding="utf-8")
    return Description(manual.partition(f"\n## {name}\n")[2].partition("\n## ")[0].strip())


def load(name: str) -> pd.DataFrame:
    """A fresh copy of one of the course's data sets.

    `"fraud"` has no licence, so it is not distributed with the course. It is read from the folder
    named by the environment variable `COURSEKIT_DATA`, or else downloaded once, unless
    `COURSEKIT_OFFLINE=1`. Failing both, `Unavailable` is raised: `"fraud_simulated"` is never
    put in its place unasked.

    Parameters
    ----------
    name : str
        The name of a data set, as `names()` lists it.

    Returns
    -------
    DataFrame
        The table. Changing it does not affect later calls.

    Examples
    --------
    >>> ck.datasets.load("auto").shape
    (392, 9)
    >>> int(ck.datasets.load("duncan").loc["minister", "prestige"])
    87
    """
    require_choice("data set", name, names())
    if name == "fraud":
        return _fraud()
    if name == "fraud_simulated":
        return _fraud_simulated()
    return pd.read_csv(
        FOLDER / f"{name}.csv",
        index_col="occupation" if name == "duncan" else None,
        parse_dates=["date"] if name == "co2" else None,
    )


def _fraud() -> pd.DataFrame:
    if os.environ.get("COURSEKIT_WITHHOLD_FRAUD"):  # as while a bundle's site is built
        raise Unavailable("The fraud table is not included.")
    folder = os.environ.get("COURSEKIT_DATA")
    path = Path(folder).expanduser() / FRAUD_FILE if folder else None
    if path is None or not path.is_file():
        path = _download()
    # The published lines end in CRLF, which a copy kept in git may have lost.
    content = b"".join(line + b"\r\n" for line in path.read_bytes().splitlines())
    if hashlib.sha256(content).hexdigest() != FRAUD_SHA256:
        raise _unavailable(f"{path} differs from the published file")
    table = pd.read_csv(io.BytesIO(content), usecols=["index", "status"])
    return table.assign(status=table["status"].str.strip())


def _download() -> Path:
    """The cached fraud file, fetched first if need be."""
    import pooch

    cache = Path(pooch.os_cache("coursekit"))
    if os.environ.get("COURSEKIT_OFFLINE", "").lower() not in ("", "0", "false", "no"):
        if (cache / FRAUD_FILE).is_file():
            return cache / FRAUD_FILE
        raise _unavailable("COURSEKIT_OFFLINE forbids the download")
    try:
        downloader = pooch.HTTPDownloader(timeout=15)
        return Path(
            pooch.retrieve(FRAUD_URL, FRAUD_SHA256, FRAUD_FILE, cache, downloader=downloader)
        )
    except OSError as error:
        raise _unavailable(f"the download failed ({type(error).__name__})") from error
    except ValueError as error:
        raise _unavailable("the download differs from the published file") from error


def _unavailable(reason: str) -> Unavailable:
    folder = os.environ.get("COURSEKIT_DATA")
    where = f"in {folder} (COURSEKIT_DATA)" if folder else "and set COURSEKIT_DATA to its folder"
    return Unavailable(
        f"The fraud table is not available: {reason}. Save {FRAUD_URL} {where}, "
        'or load the stand-in, "fraud_simulated".'
    )


def _fraud_simulated() -> pd.DataFrame:
    # RandomState's stream is frozen, so every version of NumPy draws the same table.
    rng = np.random.RandomState(33_236)
    good, fraud = rng.lognormal(3.451, 0.591, 25_478), rng.lognormal(1.863, 0.900, 7_758)
    status = ["good"] * len(good) + ["fraud"] * len(fraud)
    return pd.DataFrame({"index": np.concatenate([good, fraud]), "status": status})
