"""Fixtures for what a user's machine may lack, and for the programs that tests start."""

import contextlib
import io
import os
import re
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

import psutil
import pytest

R_PACKAGES = (
    *("boot", "brglm2", "car", "clubSandwich", "coin", "glmnet", "jsonlite", "lmtest"),
    *("MASS", "nnet", "nortest", "pROC", "rms", "sandwich", "survival"),
)
PATIENCE = 120_000  # milliseconds, so that a busy machine fails no test
QUIET_CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


def needed(found, reason):
    """Skip where something is missing, unless this run promised to provide it."""
    if not found:
        (pytest.fail if os.environ.get("COURSEKIT_NO_SKIPS") else pytest.skip)(reason)
    return found


def succeeds(*command):
    return subprocess.run(command, capture_output=True).returncode == 0


@pytest.fixture(scope="session")
def chromium():
    found = shutil.which("chromium") or shutil.which("chromium-browser")
    return needed(found, "Chromium is not on the PATH")


@pytest.fixture(scope="module")
def browser(chromium):
    """Headless Chromium. Playwright holds the event loop while it runs, so not for a session."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET_CHROMIUM)


@pytest.fixture
def page(browser):
    """A tab with no history, cookies or storage."""
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        context.set_default_timeout(PATIENCE)
        yield context.new_page()


@pytest.fixture(scope="session")
def rscript():
    found = needed(shutil.which("Rscript"), "R is not on the PATH")
    checks = (f"stopifnot(nzchar(system.file(package='{name}')))" for name in R_PACKAGES)
    needed(succeeds(found, "-e", ";".join(checks)), f"R lacks one of {', '.join(R_PACKAGES)}")
    return found


@pytest.fixture(scope="session")
def in_r(rscript):
    """Run R on a table, which it knows as `d`. The script's value comes back as a DataFrame."""
    import pandas as pd

    def run(script, data):
        whole = f"d <- read.csv('stdin'); write.csv(suppressMessages({{{script}}}))"
        rows = data.to_csv(index=False).encode()
        printed = subprocess.check_output([rscript, "-e", whole], input=rows)
        return pd.read_csv(io.BytesIO(printed), index_col=0)

    return run


@pytest.fixture(scope="session")
def bubblewrap():
    found = needed(shutil.which("bwrap"), "bubblewrap is not on the PATH")
    works = succeeds(found, "--unshare-all", "--ro-bind", "/", "/", "true")
    needed(works, "bubblewrap may not make namespaces here")
    return found


@pytest.fixture(scope="session")
def fraud_file():
    path = Path(os.environ.get("COURSEKIT_DATA", "")) / "fraudidx.csv"
    needed(path.is_file(), "COURSEKIT_DATA names no folder that holds fraudidx.csv")
    return path


@pytest.fixture(scope="session")
def myst():
    """Make the text of a notebook. A part that starts with a fence or a heading is kept as it is;
    any other becomes a code cell."""
    header = (
        "---\njupytext:\n  text_representation:\n    extension: .md\n    format_name: myst\n"
        "kernelspec:\n  display_name: Python 3 (ipykernel)\n  language: python\n  name: python3\n"
        "---\n"
    )

    def make(*parts):
        cells = (
            part if part.startswith(("```", "#")) else f"```{{code-cell}} ipython3\n{part}\n```"
            for part in parts
        )
        return header + "".join(f"\n{cell}\n" for cell in cells)

    return make


@pytest.fixture(scope="session")
def start_lab():
    """Type a command that starts JupyterLab in `folder`, and give the address that it prints.
    Jupyter's own settings go in `home`."""

    @contextlib.contextmanager
    def start(home, folder, command):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        private = {f"JUPYTER_{n}_DIR": str(home / n.lower()) for n in ("CONFIG", "DATA", "RUNTIME")}
        student = {name: value for name, value in os.environ.items() if name != "COURSEKIT_STRICT"}
        log = home / "log"
        with (
            log.open("wb") as output,
            psutil.Popen(
                [*command, "--no-browser", f"--port={port}"],
                cwd=folder,
                env=student | private,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                preexec_fn=heed_ctrl_c if os.name == "posix" else None,
            ) as process,
        ):
            try:
                yield printed_address(process, log)
                if os.name == "posix":
                    process.send_signal(signal.SIGINT)
                    assert process.wait(timeout=60) == 0
            finally:
                with contextlib.suppress(psutil.Error):
                    for each in [*process.children(recursive=True), process]:
                        each.kill()

    return start


def heed_ctrl_c():
    """A shell makes its background jobs, and so their children, ignore it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def printed_address(process, log):
    deadline = time.monotonic() + 300
    while process.poll() is None and time.monotonic() < deadline:
        if found := re.search(rb"http://127\.0\.0\.1:\d+/\S*token=\w+(?=\s)", log.read_bytes()):
            return found[0].decode()
        time.sleep(0.1)
    pytest.fail(f"No address was printed:\n{log.read_text(encoding='utf-8', errors='replace')}")
