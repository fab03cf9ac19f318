"""The student's copy of a page: the source, adapted so that its links arrive in JupyterLab.

JupyterLab finds a heading by its exact words, and scrolls only as far as the cell that holds it. So
links name headings in that way, and each heading starts a cell.
"""

import re
from functools import partial
from pathlib import Path

from coursekit.course.anchors import slug

STUDENT_FOLDERS = ("chapters", "exercises")
# Without a notebook's header, JupyterLab asks which kernel a page should have.
HEADER = """---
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
LINK_TO_A_HEADING = re.compile(r"(?<=\]\()([\w./-]+\.md)#([\w-]+)(?=\))")
HEADING = re.compile(r"(?m)^#{2,} +(.+)$")
HEADING_OR_FENCE = re.compile(r"(?ms)^(`{3,}).*?^\1|^#{2,} ")


def course_files(source: Path) -> list[str]:
    """The names of the files that a student gets."""
    paths = (path for name in STUDENT_FOLDERS for path in (source / name).rglob("*"))
    names = (path.relative_to(source).as_posix() for path in paths if path.is_file())
    return sorted(name for name in names if "/." not in name and "/__pycache__/" not in name)


def student_copy(path: Path) -> bytes:
    if path.suffix != ".md":
        return path.read_bytes()
    text = LINK_TO_A_HEADING.sub(partial(_as_jupyterlab_links, path), _read(path))
    if path.parent.name == "appendix" and not text.startswith("---"):
        text = HEADER + text
    if path.parent.name != "exercises":
        text = HEADING_OR_FENCE.sub(lambda part: part[0] if part[1] else f"+++\n\n{part[0]}", text)
    return text.encode(errors="surrogateescape")


def _as_jupyterlab_links(page: Path, link: re.Match[str]) -> str:
    target = page.parent / link[1]
    for heading in HEADING.findall(_read(target)) if target.is_file() else []:
        if slug(heading) == link[2]:
            return link[1] + "#" + re.sub(r"[()]", r"\\\g<0>", heading.replace(" ", "-"))
    return link[0]


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="surrogateescape")
