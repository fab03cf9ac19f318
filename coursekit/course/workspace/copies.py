"""Which files a student gets, and in what form."""

from pathlib import Path

from coursekit.course.chapters import without_lecture

STUDENT_FOLDERS = ("chapters", "exercises")
# Without a notebook's header, JupyterLab asks which kernel a page should have.
HEADER = b"""---
jupytext:
  text_representation:
    extension: .md
    format_name: myst
kernelspec:
  display_name: Python 3 (ipykernel)
  language: python
  name: python3
---

"""


def course_files(source: Path) -> list[str]:
    """The names of the files that a student gets."""
    paths = (path for name in STUDENT_FOLDERS for path in (source / name).rglob("*"))
    names = (path.relative_to(source).as_posix() for path in paths if path.is_file())
    return sorted(name for name in names if "/." not in name and "/__pycache__/" not in name)


def student_copy(path: Path) -> bytes:
    content = path.read_bytes()
    if path.suffix == ".md":
        content = without_lecture(content)
    is_bare_page = path.suffix == ".md" and path.parent.name == "appendix" and content[:3] != b"---"
    return HEADER + content if is_bare_page else content
