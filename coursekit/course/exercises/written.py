"""Written questions: their rubrics, and finding what a student wrote."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from coursekit.errors import InputError

HEADING = re.compile(r"^#{1,3} +(.+)$", re.MULTILINE)
YOUR_ANSWER = "**Your answer to “{}”:**"
MARKER = re.compile(r"\*\*Your answer to “(.+?)”:\*\*")
RUBRIC = re.compile(r"(?m)^[-*] +((\d+(?:\.\d+)?) points?)(?: \(([\w-]+)\))?: +(.+(?:\n +\S.*)*)")
ADVICE = re.compile(r"(?m)^[-*] +Advice \(([\w-]+)\): +(.+(?:\n +\S.*)*)")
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


def read_written(name: str, title: str, text: str, solution: str) -> Written:
    """A question from its cell's text, and from what stands between the solution markers."""
    advice = {line: " ".join(words.split()) for line, words in ADVICE.findall(solution)}
    rubric = [
        Line(line or str(place), float(points), " ".join(words.split()), advice.get(line, ""))
        for place, (_, points, line, words) in enumerate(RUBRIC.findall(text), 1)
    ]
    names, model_answer = {line.name for line in rubric}, ADVICE.sub("", solution).strip()
    if not rubric or len(names) < len(rubric):
        raise InputError("Give a rubric of lines like `- 1 point (name): …`, no two of one name.")
    if not set(advice) <= names:
        raise InputError("Advice must bear the name of a line of the rubric.")
    if not model_answer:
        raise InputError("A written question has a model answer between solution markers.")
    return Written(name, title, RUBRIC.sub(r"- \1: \4", text), rubric, model_answer)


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
