"""What `coursekit grade` prints when it has finished."""

from collections import defaultdict

from coursekit.course.grading.term import Term


def report(term: Term, command: str) -> None:
    """Print where each exercise stands, and what to do next."""
    for exercise in term.exercises:
        summary = term.summary(exercise)
        print(f"{exercise}: {summary}")
        if len(summary.editions) > 1:
            mixture = ", ".join(f"{n} of {seed}" for seed, n in summary.editions.most_common())
            print(f"  The editions differ: {mixture}. To accept only one, pass --seed.")
        if stopped := [
            one.person.id for one in summary.grades if one.marks and one.result and one.result.stops
        ]:
            print(f"  Stopped at a limit: {_some(stopped)}.")
        for title, students in _missed_as_worded_before(term, exercise).items():
            print(f"  “{title}” has changed since these got it, and missed it: {_some(students)}.")
        if summary.unsettled:
            print(f"  Students who need your attention: {len(summary.unsettled)}.")
        if summary.to_mark:
            partly = " The scores leave them out." * summary.is_partial
            print(f"  Written answers to mark: {summary.to_mark.total()}.{partly}")
    for exercise in term.without_master:
        print(
            f"{exercise}: its marks are kept, but not shown, since solutions/ has no such master."
        )
    folder = term.book.folder
    print(f"The marks are in {folder / 'grades.csv'}, and the totals in {folder / 'term.csv'}.")
    print(f"To mark and to decide, run `{command}`.")


def _some(students: list[str]) -> str:
    return ", ".join(students[:8]) + (f" and {len(students) - 8} more" if students[8:] else "")


def _missed_as_worded_before(term: Term, exercise: str) -> dict[str, list[str]]:
    """By question, the students who missed it in a copy with an older wording."""
    students = defaultdict(list)
    for one in term.grades(exercise):
        for mark in one.marks:
            is_missed = mark.status == "wrong" and mark.typed is None
            if one.file and is_missed and term.course.is_reworded(one.file.reading, mark.question):
                students[mark.title].append(one.person.id)
    return students
