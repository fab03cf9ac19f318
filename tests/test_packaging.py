"""What the two archives hold. They are built from a copy with things planted that must stay out."""

import shutil
import tarfile
import zipfile

import pytest
from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder

SECRET = b"must not be " + b"shipped"
PLANTED = [
    "solutions/99-secret.md",
    "data/fraudidx.csv",
    "coursework/exercises/01-mine.md",
    "build/solutions/99-secret.md",
    "chapters/.ipynb_checkpoints/00-welcome-checkpoint.md",
    "grades/grades.csv",
]


def build(builder, root, version="standard"):
    return next(builder(str(root)).build(directory=str(root / "dist"), versions=[version]))


@pytest.fixture(scope="module")
def project(tmp_path_factory, pytestconfig):
    root, copy = pytestconfig.rootpath, tmp_path_factory.mktemp("project")
    for name in "coursekit", "chapters", "exercises", "data":
        shutil.copytree(root / name, copy / name)
    for name in "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(root / name, copy)
    for name in PLANTED:
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        (copy / name).write_bytes(SECRET)
    return copy


def test_the_wheel_holds_the_course_and_neither_archive_holds_a_secret(project, tmp_path):
    with tarfile.open(build(SdistBuilder, project)) as sdist:
        sdist.extractall(tmp_path, filter="data")
    (unpacked,) = tmp_path.iterdir()
    assert not [p for p in unpacked.rglob("*") if p.is_file() and SECRET in p.read_bytes()]
    expected = {
        "coursekit/data/auto.csv",
        "coursekit/plots/course.mplstyle",
        "coursekit/course/workspace/lab_settings/overrides.json",
        "coursekit/course/workspace/lab_extensions/coursekit-links/static/links.js",
        *(
            f"coursekit/material/{page.relative_to(project).as_posix()}"
            for pattern in ("chapters/*.md", "chapters/appendix/*.md", "exercises/*.md")
            for page in project.glob(pattern)
        ),
    }
    for source in unpacked, project:  # As `uv build` makes it, and as `pip install .` does.
        with zipfile.ZipFile(build(WheelBuilder, source)) as wheel:
            assert expected <= set(wheel.namelist())
            assert not [name for name in wheel.namelist() if SECRET in wheel.read(name)]


def test_an_editable_install_copies_nothing_that_could_go_stale(project):
    with zipfile.ZipFile(build(WheelBuilder, project, "editable")) as wheel:
        assert not [name for name in wheel.namelist() if name.startswith("coursekit/")]
