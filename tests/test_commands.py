"""Each command once, as a user types it. This is what .ci/windows runs under Wine."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

from coursekit.course.cli import make_parser

COURSEKIT = [sys.executable, "-m", "coursekit.course"]
CLONE = Path(__file__).parents[1]
PAGES = [
    path.relative_to(CLONE).as_posix()
    for pattern in (
        "*.md",
        "docs/*.md",
        "chapters/**/*.md",
        "exercises/*.md",
        "**/README.txt.jinja",
    )
    for path in sorted(CLONE.glob(pattern))
]
PRINTED = re.compile(r"(?m)(?:^ *|`)(?:uv run )?coursekit ([a-z-][^`\n#>|]*)(?=`|$| +[#>|])")
CODE = re.compile(r"(?ms)^ *```\w*$.*?^ *```|`[^`\n]+`|^ {4}\S[^\n]*")


def typed(folder, *arguments):
    done = subprocess.run([*COURSEKIT, *arguments], cwd=folder, input=b"", capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout.decode(errors="replace")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    assert "Added" in typed(home, "start", "Łucja's work")
    return home / "Łucja's work"


def test_lab_serves_the_working_folder(folder, start_lab):
    with start_lab(folder.parent, folder, [*COURSEKIT, "lab"]) as address:
        with build_opener(ProxyHandler({})).open(address) as reply:
            assert b"coursekit-links" in reply.read()
        url = re.sub(r"/lab[^?]*", "/api/contents/chapters/00-welcome.md", address)
        with build_opener(ProxyHandler({})).open(f"{url}&type=notebook") as reply:
            assert json.load(reply)["content"]["cells"][0]["source"].startswith("# ")


def test_check_marks_an_answer(folder):
    path = folder / "exercises/07-bootstrap.md"
    text = path.read_text(encoding="utf-8").replace('STUDENT_ID = ""', 'STUDENT_ID = "s1"')
    answer = "return rng.choice(values, size=len(values))"
    path.write_text(text.replace("return ...", answer, 1), encoding="utf-8")
    assert re.search(
        r"\b1 of \d+", typed(folder / "chapters", "check", "exercises/07-bootstrap.md")
    )


def test_analyze_writes_a_report(folder):
    typed(folder, "analyze", CLONE / "data/stackloss.csv", "loss ~ water", "--out", "out")
    assert "water" in (folder / "out/report.html").read_text(encoding="utf-8")


def test_build_runs_a_chapter(tmp_path, myst):
    (tmp_path / "chapters").mkdir()
    (tmp_path / "chapters/01-a.md").write_text(myst("# A", "print(6 * 7, 'β')"), encoding="utf-8")
    typed(tmp_path, "build", "--only", "site")
    assert "42 β" in (tmp_path / "build/site/01-a.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", PAGES)
def test_every_printed_command_is_one_that_coursekit_takes(name, capsys):
    text = (CLONE / name).read_text(encoding="utf-8").replace("\\\n", "")
    for command in PRINTED.findall("\n".join(CODE.findall(text))):
        words = shlex.split(command)
        if len(words) > 1 and not {"--help", "…", "..."} & {*words}:
            make_parser().parse_args([re.sub(r"^[A-Z]$", "1", word) for word in words])
    # The name on PyPI is somebody else's.
    assert not re.search(r"(install|add|uvx|--with) +[\"']?coursekit\b(?! *@|-\d)", text)
