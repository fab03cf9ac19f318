"""From a form on a student's page to the decisions that it stands for."""

from collections.abc import Mapping

from coursekit.course.exercises.seeds import canonical
from coursekit.course.grading.decisions import about_file, about_student, marking
from coursekit.course.grading.grades import Grade
from coursekit.course.grading.records import Decision
from coursekit.course.grading.sheets import typed_mark
from coursekit.course.grading.term import Term
from coursekit.errors import InputError

MOST_DAYS = 366


def grade_of(term: Term, exercise: str, student: str) -> Grade:
    for grade in term.grades(exercise) if exercise in term.exercises else []:
        if grade.person.id == student:
            return grade
    raise InputError(f"{student} has no row under {exercise} now. Go back to the overview.")


def decisions_from(form: Mapping[str, str], term: Term) -> list[Decision]:
    """`kind` says what was decided, and `withdraw` takes it back."""
    kind, exercise, is_made = form["kind"], form.get("exercise", ""), "withdraw" not in form
    comment = {"comment": form.get("comment", "").strip()}
    if kind == "zeros":
        absent = [grade for grade in term.grades(exercise) if grade.status == "no file"]
        return [about_student("zero", grade, comment) for grade in absent]
    if kind == "download" or "whole" in form:
        first = term.files[int(form["file"])]
        files = [
            one for one in term.files.values() if (one.run, one.source) == (first.run, first.source)
        ]
        nobodys: dict[str, object] | None = {"students": []} if kind == "download" else None
        changing = [one for one in files if nobodys or not term.claims[one.id].owners]
        return [about_file("owner", one, nobodys) for one in changing]
    if kind == "left" and not is_made:
        return [Decision("left", "", form["student"])]
    if kind in ("owner", "edition", "exercise"):
        file = term.files[int(form["file"])]
        said: dict[str, object] = (
            {"students": _students(form, term)}
            if kind == "owner" and is_made
            else {"seed": file.reading.seed}
        )
        return [about_file(kind, file, said if is_made else None)]
    grade = grade_of(term, exercise, form["student"])
    if kind == "mark":
        mark = next(one for one in grade.marks if one.question == form["question"])
        typed = typed_mark(form["mark"], mark.points) if is_made else None
        file = term.files[int(form["file"])]
        return [marking(term, file, mark.question, typed, comment["comment"] * is_made)]
    # Which file counts, and how late it was, is the same for a whole group.
    is_shared = grade.files and kind in ("counts", "late", "noted")
    team = [one for one in term.grades(exercise) if one.newest == grade.newest]
    value = _value(kind, form, grade) | comment if is_made else None
    return [about_student(kind, one, value) for one in (team if is_shared else [grade])]


def _value(kind: str, form: Mapping[str, str], grade: Grade) -> dict[str, object]:
    match kind:
        case "counts":
            return {"file": int(form["file"])}
        case "score":
            if (score := typed_mark(form["score"], grade.max_score)) is None:
                raise InputError("Type the score first.")
            return {"score": score, "of": grade.max_score}
        case "late":
            days = "0" if "waive" in form else form["days"].strip()
            if not days.isdecimal() or int(days) > MOST_DAYS:
                raise InputError(f"{days!r} is not a number of days from 0 to {MOST_DAYS}.")
            return {"days": int(days)}
        case "noted":
            return {"alerts": grade.said("noted").get("alerts", []) + grade.alerts}
        case "excuse" | "zero" | "left":
            return {}
    raise InputError(f"There is no decision {kind!r}.")


def _students(form: Mapping[str, str], term: Term) -> list[str]:
    """The IDs typed. A slip must not enrol a student who does not exist."""
    if "nobody" in form:
        return []
    students = [one.strip() for one in form["students"].split(",") if one.strip()]
    unknown = [one for one in students if canonical(one) not in term.directory.by_id]
    if not students:
        raise InputError("Type the ID of the student whose file it is.")
    if unknown and "enrol" not in form:
        raise InputError(f"No student has the ID {unknown[0]}. To add them, tick “a new student”.")
    return list({canonical(one): one for one in students}.values())
