"""Writing the sheets and pages beside the gradebook. They are views, and can all be made again."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from coursekit.course.files import as_zip, write_all, write_whole
from coursekit.course.fingerprints import fingerprint
from coursekit.course.grading import lms
from coursekit.course.grading.edits import take_edits
from coursekit.course.grading.grades import Grade
from coursekit.course.grading.pages import Feedback, analysis, comments, render
from coursekit.course.grading.sheets import as_csv, shown
from coursekit.course.grading.term import Term
from coursekit.errors import InputError


def publish(term: Term) -> list[str]:
    """Bring every file up to date, once edits to the sheets are safe. Returns any warnings."""
    folder, warnings = term.book.folder, []
    for sheet in take_edits(term):
        try:
            sheet.write()
        except InputError as error:  # one that is open in Excel must not hold back the rest
            warnings.append(str(error))
    for exercise in term.exercises:
        feedback = Feedback(term, exercise)
        _publish_exercise(term, exercise, feedback)
        warnings += [
            f"Your comment to {grade.person.id} on {exercise} quotes a solution, so their feedback "
            "leaves it out. Put it in other words."
            for grade in term.grades(exercise)
            if feedback.withheld.intersection(comments(grade))
        ]
    last_run = max((file.run for file in term.files.values()), default=0)
    recent = {file.assignment for file in term.files.values() if file.run == last_run}
    summaries = [(name, term.summary(name)) for name in term.exercises]
    files = {
        "term.csv": as_csv(_term_rows(term)),
        "canvas.csv": lms.canvas_sheet(term, [name for name in term.exercises if name in recent]),
        "summary.html": _encoded(
            render("summary.html", term=term, summaries=summaries, analysis=analysis)
        ),
    }
    write_all(folder, files)
    return warnings


def _publish_exercise(term: Term, exercise: str, feedback: Feedback) -> None:
    folder, grades = term.book.folder, term.grades(exercise)
    # Thousands of pages take seconds to make, and most weeks change only one exercise.
    state = fingerprint(
        [
            (one.person, one.status, one.note, one.score, one.files[-1:] and one.files[-1].id)
            for one in grades
        ],
        [(one.file and one.file.id, one.result) for one in grades],
        [one.id for one in term.history if one.exercise == exercise][-1:],
        len(term.rosters),
        term.course.checks[exercise],
        feedback.master.title,
        feedback.master.written,
    )
    stamp = folder / "feedback" / exercise / ".written"
    if stamp.exists():
        written, *names = stamp.read_text(encoding="utf-8").splitlines()
        if written == state and all(Path(folder, name).exists() for name in names):
            return
        stamp.unlink()
    files = dict(_exercise_files(term, exercise, feedback))
    write_all(folder, files)
    # A file of an earlier run would show an outdated mark.
    ours = [f"feedback/{exercise}/*.html", f"gradescope/{exercise}/*.json"]
    ours += [f"{system}/{exercise}-feedback.zip" for system in ("canvas", "moodle")]
    for path in (path for pattern in ours for path in list(folder.glob(pattern))):
        if path.relative_to(folder).as_posix() not in files:
            path.unlink(missing_ok=True)
    write_whole(stamp, "\n".join([state, *files]).encode())


def _exercise_files(term: Term, exercise: str, feedback: Feedback) -> Iterator[tuple[str, bytes]]:
    grades = term.grades(exercise)
    for grade in grades:
        yield f"feedback/{exercise}/{grade.stem}.html", _encoded(feedback.of(grade))
        if grade.files:
            yield f"gradescope/{exercise}/{grade.stem}.json", _gradescope(grade, feedback)
    if feedback.rubrics:
        page = render("written.html", grades=grades, **vars(feedback))
        yield f"written/{exercise}.html", _encoded(page)
    yield f"canvas/{exercise}.csv", lms.canvas_sheet(term, [exercise])
    if worksheet := lms.moodle_worksheet(term, exercise):
        yield f"moodle/{exercise}.csv", worksheet
    for system, pages in ("canvas", lms.canvas_feedback), ("moodle", lms.moodle_feedback):
        if found := pages(term, exercise, feedback):
            yield f"{system}/{exercise}-feedback.zip", as_zip(found)


def _gradescope(grade: Grade, feedback: Feedback) -> bytes:
    marks = [
        replace(mark, message=f"{mark.message}\n{mark.comment}".strip())
        if mark.comment and mark.comment not in feedback.withheld
        else mark
        for mark in grade.marks
    ]
    failures = grade.result.failures if grade.result and marks else []
    status = f"Not graded: {grade.status}." if grade.score is None else ""
    output = "\n".join(filter(None, [status, grade.note, *failures]))
    return json.dumps(lms.gradescope_results(grade.score or 0, output, marks)).encode()


def _term_rows(term: Term) -> Iterator[list[str]]:
    yield ["student", "name", *term.exercises, "so far", "unsettled", "total"]
    for one in term.standings():
        scores = [shown(grade.score) or grade.status for grade in one.grades]
        totals = shown(one.so_far), str(one.unsettled), shown(one.total)
        yield [one.person.id, one.person.name, *scores, *totals]


def _encoded(page: str) -> bytes:
    return page.encode(errors="replace")
