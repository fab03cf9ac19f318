"""The root conftest.py, tried on a toy course in which known cells go wrong."""

import re
import shutil
import subprocess
import sys

import jupytext
import pytest

CELLS = {
    "SEED = 2027\nimport warnings\nfrom coursekit.course.notebook import play, use_style": "PASSED",
    "assert SEED == 5": "PASSED",
    "1 / 0": "FAILED",
    ":tags: [raises-exception]\n1 / 0": "PASSED",
    "warnings.warn('old', DeprecationWarning)": "FAILED",
    "use_style()\nimport numpy\nnumpy.log(0)": "FAILED",
    ":tags: [warns]\nwarnings.warn('meant')": "PASSED",
    "---\njupyter: {source_hidden: true}\ntags: [remove-cell]\n---\nassert SEED < 0": "FAILED",
    "play(lambda n=1: 1 / n, n=(1, 3, 1))": "PASSED",
    "play(lambda n=0: 1 / n, n=(0, 3, 1))": "FAILED",
    "play(lambda n=1: 1 / (n - 3), n=[1, 2, 3])": "FAILED",
    "play(lambda n=1: numpy.log(n), n=(0, 3, 1))": "FAILED",
    "import os\nassert os.environ['COURSEKIT_OFFLINE'] == '1'": "PASSED",
    "assert os.name == 'nt' or get_ipython().kernel.parent.transport == 'ipc'": "PASSED",
}


@pytest.fixture
def course(tmp_path, pytestconfig):
    for name in "conftest.py", "pyproject.toml":
        shutil.copy(pytestconfig.rootpath / name, tmp_path)
    for name in "chapters", "exercises", "solutions":
        (tmp_path / name).mkdir()
    return tmp_path


def run_pytest(course, *options):
    command = [sys.executable, "-m", "pytest", "-v", "-n0", "--color=no", *options]
    return subprocess.run(command, cwd=course, capture_output=True, text=True, errors="replace")


def test_errors_warnings_and_false_claims_fail_the_run(course, myst):
    (course / "chapters" / "new.md").write_text(myst(*CELLS), encoding="utf-8")
    result = run_pytest(course, "--seed=5")
    verdicts = re.findall(r"::Cell \d+ ([A-Z]{5,})", result.stdout)
    assert dict(zip(CELLS, verdicts, strict=True)) == CELLS
    assert result.returncode == 1


def test_every_notebook_is_found_without_being_listed(course, myst):
    for name in "exercises/a.md", "solutions/b.md", "chapters/c.ipynb", "elsewhere.md":
        jupytext.write(jupytext.reads(myst("x = 1"), "md"), course / name)
    (course / "chapters" / "bare.md").write_text("```{code-cell}\nx = 1\n```\n", encoding="utf-8")
    output = run_pytest(course, "--collect-only", "-qq").stdout
    found = re.findall(r"(\w+\.\w+)::Cell 0", output)
    assert sorted(found) == ["a.md", "b.md", "bare.md", "c.ipynb"]
