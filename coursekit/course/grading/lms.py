"""Marks and feedback in the forms that Canvas, Moodle and Gradescope take back.

A student without a final score is left out of a sheet, since an empty cell could erase a grade that
was entered there by hand.
"""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from nbformat.v4 import new_markdown_cell

from coursekit.course.cells import as_ipynb
from coursekit.course.files import as_zip
from coursekit.course.grading.grades import SETTLED, Grade
from coursekit.course.grading.identify import BLIND
from coursekit.course.grading.intake import lms_part
from coursekit.course.grading.marks import Mark
from coursekit.course.grading.pages import Feedback
from coursekit.course.grading.records import File
from coursekit.course.grading.roster import CANVAS_COLUMNS, in_english, name_key, participant
from coursekit.course.grading.sheets import as_csv, as_number, shown
from coursekit.course.grading.term import Term


def canvas_sheet(term: Term, exercises: list[str]) -> bytes:
    """For Grades > Import. Canvas matches a row by its own ID, then the SIS IDs, then the name."""
    titles = [term.course.masters[exercise].title for exercise in exercises]
    points = [shown(term.summary(exercise).max_score) for exercise in exercises]
    finals = [
        {
            grade.person.id: "EX" if grade.score is None else shown(grade.score)
            for grade in term.grades(exercise)
            if grade.status in SETTLED
        }
        for exercise in exercises
    ]
    rows = [
        [
            *(one.canvas or (one.name or one.id, "", one.id, one.id, "")),
            *(f[one.id] for f in finals),
        ]
        for one in term.people
        if term.directory.is_student(one) and all(one.id in final for final in finals)
    ]
    return as_csv([[*CANVAS_COLUMNS, *titles], ["Points Possible", "", "", "", "", *points], *rows])


def canvas_feedback(term: Term, exercise: str, feedback: Feedback) -> dict[str, bytes]:
    """For Re-Upload Submissions, which finds the student by the numbers in each file's name.

    Canvas shows the feedback under the name of the student's own upload, so it has that format.
    """
    files = {}
    for grade in term.grades(exercise):
        uploads = [file for file in grade.files if file.sender.attachment]
        if not uploads or grade.status == "awaiting marks":
            continue
        # Only an upload of the latest submission is accepted, whichever one counts.
        last = max(uploads, key=lambda file: file.sender.attachment)
        file = grade.file if grade.file and grade.file.hand_in == last.hand_in else last
        is_named = file.sender.kind == "canvas" and len(term.claims[file.id].owners) == 1
        # If the instructor gave the file to someone else, its sender must not see their marks.
        if term.directory.by_canvas.get(file.sender.number, grade.person) is grade.person:
            name = _lms_name(file)
            files[name] = _in_the_format_of(name, feedback.of(grade, "txt", is_named))
    return files


def _lms_name(file: File) -> str:
    path = PurePosixPath(file.path)
    return path.parts[(lms_part(path) or [-1])[0]]


def _in_the_format_of(name: str, text: str) -> bytes:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    markdown = f"{fence}text\n{text}\n{fence}\n"
    match PurePosixPath(name).suffix.lower():
        case ".ipynb":
            return as_ipynb([new_markdown_cell(markdown)])
        case ".zip":
            return as_zip({"feedback.txt": text.encode(errors="replace")})
        case _:
            return markdown.encode(errors="replace")


def _participants(term: Term, exercise: str) -> Iterator[tuple[str, Grade]]:
    """Each grade under its number in this Moodle assignment. A group's number must not be used."""
    directory = term.directory
    listed = {
        one.id: number for (name, number), one in directory.participants.items() if name == exercise
    }
    for grade in term.grades(exercise):
        own = [
            file.sender.number
            for file in grade.files
            if file.sender.kind == "moodle"
            and (
                BLIND.match(file.sender.label)
                or directory.by_name.get(name_key(file.sender.label)) is grade.person
            )
        ]
        if number := listed.get(grade.person.id) or "".join(own[-1:]):
            yield number, grade


def moodle_worksheet(term: Term, exercise: str) -> bytes | None:
    """For Upload grading worksheet: Moodle's rows, with each score on the assignment's scale."""
    if not (roster := term.directory.worksheets.get(exercise)):
        return None
    english = dict(zip(in_english(roster.worksheet[0]), roster.worksheet[0], strict=True))
    if "maximum grade" not in english:  # graded on a scale of words
        return None
    # Moodle would take an old or empty cell of feedback comments for a change, so they stay out.
    wanted = "identifier", "full name", "grade", "maximum grade", "last modified grade"
    headings = [english[name] for name in wanted if name in english]
    grades, rows = dict(_participants(term, exercise)), []
    for row in roster.worksheet:
        grade, most = grades.get(participant(in_english(row))), row[english["maximum grade"]]
        if grade and grade.status == "graded" and grade.score is not None and grade.max_score:
            scaled = f"{grade.score / grade.max_score * as_number(most):.2f}"
            filled = row | {english["grade"]: scaled.replace(".", ",") if "," in most else scaled}
            rows.append([filled[heading] for heading in headings])
    return as_csv([headings, *rows])


def moodle_feedback(term: Term, exercise: str, feedback: Feedback) -> dict[str, bytes]:
    """For Upload multiple feedback files in a zip, which goes by the participant's number."""
    files = {}
    for number, grade in _participants(term, exercise):
        if grade.files and grade.status != "awaiting marks":
            is_named = not any(BLIND.match(file.sender.label) for file in grade.files)
            page = feedback.of(grade, "html", is_named).encode(errors="replace")
            files[f"Participant_{number}_assignsubmission_file_feedback.html"] = page
    return files


def gradescope_results(
    score: float, output: str, marks: list[Mark], visibility: str = "visible"
) -> dict[str, object]:
    """What an autograder's results.json holds."""
    tests = [
        {
            "name": mark.title,
            "score": mark.earned or 0,
            "max_score": mark.points,
            "output": mark.message or mark.status,
            "visibility": visibility,
        }
        for mark in marks
        if mark.counts
    ]
    return {"score": score, "output": output, "tests": tests}
