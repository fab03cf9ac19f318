"""Written answers: gathered into a sheet for the instructor, whose marks are never overwritten."""

import re
from dataclasses import dataclass
from pathlib import Path

from coursekit.course.exercises.generate import notebook
from coursekit.course.exercises.master import HEADING, YOUR_ANSWER, Master, Written
from coursekit.course.exercises.seeds import canonical, fingerprint
from coursekit.course.grading.identify import Entry
from coursekit.course.grading.sheets import read_rows, write_rows
from coursekit.errors import InputError

FORMAT = 1
COLUMNS = ["key", "student", "question", "mark", "out of", "comment", "earlier mark", "answer"]
MOST_CHARACTERS = 30_000  # a cell of Excel holds little more
LOOKALIKES = str.maketrans(';|"', ",¦”")


@dataclass(frozen=True)
class Answer:
    """A written answer, with its mark if it has one."""

    text: str
    mark: float | None
    comment: str


Answers = dict[tuple[str, str], Answer]  # by student and question


def gather(master: Master, entries: list[Entry], sheet: Path) -> Answers:
    """Bring the sheet up to date with the submissions, and return the answers with their marks."""
    if not master.written or all(entry.status != "graded" for entry in entries):
        return {}
    rows, answers = _read(sheet), {}
    template = "\n".join(c.source for c in notebook(master, 0).cells if c.cell_type == "markdown")
    for question in master.written:
        for entry in entries:
            if entry.status != "graded" or not (submission := entry.uploads[0].submission):
                continue
            text = extract(submission.text, question, template)
            # A spreadsheet may reformat an ID or an answer, but leaves this key alone.
            slot = f"v{FORMAT}-{fingerprint(canonical(entry.person.id), question.name)[:12]}"
            key = f"{slot}-{fingerprint(*text.split())[:8]}"
            row = rows.setdefault(slot, {"key": key})
            if row["key"] != key and row.get("mark"):
                row.update({"earlier mark": row["mark"], "mark": ""})
            row.update(student=entry.person.id, question=question.name, key=key)
            row["answer"] = _one_line(text)
            row["out of"] = f"{question.points:g}"
            answer = Answer(text, _mark(row, question, sheet), row.get("comment", ""))
            answers[entry.person.id, question.name] = answer
    columns = list(dict.fromkeys([*COLUMNS, *(name for row in rows.values() for name in row)]))
    write_rows(sheet, [columns, *([row.get(name) for name in columns] for row in rows.values())])
    return answers


def extract(text: str, question: Written, template: str) -> str:
    """What the student added between the question's heading and the exercise's next one."""
    given = {line.strip() for line in template.splitlines()}
    marker, added, is_inside = YOUR_ANSWER.format(question.title), [], False
    for line in text.splitlines():
        heading = HEADING.match(line.strip())
        if marker in line:
            is_inside = True
        elif heading and line.strip() in given:
            is_inside = heading[1] == question.title
        if is_inside:
            is_given = line.strip() in given
            added.append("" if is_given else line.replace(marker, "").replace("*Write here.*", ""))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(added)).strip()[:MOST_CHARACTERS]


def _one_line(text: str) -> str:
    """Text with nothing that could pass for the sheet's own structure. The page has it verbatim."""
    return " ".join(re.sub(r"[\x00-\x1f]", " ", text).translate(LOOKALIKES).split())


def _read(sheet: Path) -> dict[str, dict[str, str]]:
    rows: dict[str, dict[str, str]] = {}
    for row in read_rows(sheet) if sheet.exists() else []:
        slot = row.get("key", "").casefold().rpartition("-")[0]
        if "mark" not in row or not slot.startswith(f"v{FORMAT}-") or slot in rows:
            raise InputError(
                f"{sheet} was left untouched: it needs its `mark` column, and each row its own "
                f"`key` as written. Look at the row of {row.get('student') or 'no student'}."
            )
        rows[slot] = row | {"key": row["key"].casefold()}
    return rows


def _mark(row: dict[str, str], question: Written, sheet: Path) -> float | None:
    if not (typed := row.get("mark")):
        return None
    number = re.fullmatch(rf"(\d*[.,]?\d+)( */ *{question.points:g})?", typed)
    if number and (mark := float(number[1].replace(",", "."))) <= question.points:
        return mark
    raise InputError(
        f"{sheet}: the mark {typed!r} of {row['student']} for {question.name} is not a number "
        f"from 0 to {question.points:g}. Correct it and run again; nothing has been lost."
    )
