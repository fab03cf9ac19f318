"""Written questions: their rubrics, and finding what a student wrote."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

HEADING = re.compile(r"^#{1,3} +(.+)$", re.MULTILINE)
YOUR_ANSWER = "**Your answer to “{}”:**"
MARKER = re.compile(r"\*\*Your answer to “(.+?)”:\*\*")
PLACEHOLDER = "*Write here.*"
LAST_HEADINGS = ("Quiz", "Hand in")


@dataclass(frozen=True)
class Line:
    """A line of a rubric. Marks are kept under its `name`, so its text can be reworded."""

    name: str
    points: float
    text: str
    advice: str = ""  # for a student who did not earn it


@dataclass
class Written:
    """A written question, which the instructor marks."""

    name: str
    title: str
    prompt: str  # as students see it, with the heading and the rubric
    rubric: list[Line]
    model_answer: str

    @property
    def points(self) -> float:
        return sum(line.points for line in self.rubric)


def unnumbered(title: str) -> str:
    """A heading without its number, which changes when a question is put in before it."""
    return re.sub(r"^\d+\. +", "", title.strip())


def answer_to(title: str, text: str, titles: Iterable[str], prompt: str = "") -> str:
    """What a student wrote under one question.

    `text` is all of the notebook's prose, and `titles` are the exercise's own headings. Given the
    `prompt`, this also finds what was typed into the prompt's cell.
    """
    ours, wanted = {*map(unnumbered, titles), *LAST_HEADINGS}, unnumbered(title)
    above: list[str] = []
    below: list[str] = []
    current, is_marked = None, False
    for line in text.splitlines():
        heading, marker = HEADING.match(line.strip()), MARKER.search(line)
        if marker and unnumbered(marker[1]) == wanted:
            current, is_marked, line = below, True, line.replace(marker[0], "")
        elif heading and unnumbered(heading[1]) in {*ours, wanted}:
            current = above if unnumbered(heading[1]) == wanted else None
            continue
        if current is not None:
            current.append(line.replace(PLACEHOLDER, ""))
    given = {line.strip() for line in prompt.splitlines() if line and not HEADING.match(line)}
    # Under a prompt that has since been reworded, our old lines cannot be told from theirs.
    is_same_prompt = given and given <= {line.strip() for line in above}
    added = [line for line in above if line.strip() not in given]
    kept = [*added, *below] if is_same_prompt or not is_marked else below
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip()
