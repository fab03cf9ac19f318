"""The addresses of `coursekit mark`, and what each shows or saves."""

import asyncio
import json
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote

from markupsafe import Markup
from tornado import web

from coursekit.course.grading import preview
from coursekit.course.grading.decisions import in_words
from coursekit.course.grading.desk import Conflict, Desk
from coursekit.course.grading.facts import ABOUT_A_STUDENT
from coursekit.course.grading.forms import grade_of
from coursekit.course.grading.grades import SETTLED, Grade, Standing
from coursekit.course.grading.pages import Feedback, analysis, render
from coursekit.course.grading.sheets import shown
from coursekit.course.grading.term import Term
from coursekit.errors import InputError

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'self'; frame-ancestors 'none'"
)
DOWNLOADS = r"((?:canvas/|moodle/)?[\w-][\w. -]*\.(?:csv|zip))"
_quoted = cache(quote)


def application(desk: Desk, writer: ThreadPoolExecutor, base: str) -> web.Application:
    """Every page, under the address `base`. `writer` is the one thread that writes the files."""
    routes = {
        "": Overview,
        "term": TermTable,
        "exercise/([^/]+)": ExercisePage,
        "student": StudentPage,
        "feedback": FeedbackPage,
        "mark/([^/]+)/([^/]+)": Marking,
        "answers/([^/]+)/([^/]+)": Answers,
        r"notebook/(\d+)": NotebookPage,
        r"file/(\d+)": Original,
        f"download/{DOWNLOADS}": Download,
    }
    static = (
        f"{base}static/(.*)",
        web.StaticFileHandler,
        {"path": Path(__file__).with_name("static")},
    )
    return web.Application(
        [*((base + path, handler) for path, handler in routes.items()), static],
        desk=desk,
        writer=writer,
        base=base,
        default_handler_class=Stranger,
        log_function=lambda handler: None,  # each line would show the token
    )


class Stranger(web.RequestHandler):
    def prepare(self) -> None:
        self.set_status(403)
        self.finish("Open the address that `coursekit mark` printed.")


class Page(web.RequestHandler):
    """What every page shares."""

    @property
    def desk(self) -> Desk:
        return self.settings["desk"]

    def set_default_headers(self) -> None:
        self.set_header("Content-Security-Policy", POLICY)
        self.set_header("Referrer-Policy", "no-referrer")
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("Cache-Control", "no-store")

    def show(self, template: str, **values: Any) -> None:
        shared = {"base": self.settings["base"], "notices": self.desk.notices, "link": _link}
        self.finish(render(f"desk/{template}.html", **shared | values).encode(errors="replace"))

    def grade(self, term: Term) -> Grade:
        return grade_of(
            term, self.get_argument("exercise"), self.get_argument("student", strip=False)
        )

    def log_exception(self, kind: Any, error: Any, traceback: Any) -> None:
        if not isinstance(error, InputError | LookupError | StopIteration):
            super().log_exception(kind, error, traceback)

    def write_error(self, status_code: int, **details: Any) -> None:
        error = details["exc_info"][1] if "exc_info" in details else None
        if isinstance(error, InputError):
            status_code, message = 409 if isinstance(error, Conflict) else 400, str(error)
        elif isinstance(error, LookupError | StopIteration):
            status_code, message = 404, "That is not in the gradebook, or has left its master."
        else:
            message = f"That failed, and nothing was changed: {error}"
        self.set_status(status_code)
        if isinstance(self, Answers):
            self.finish({"error": message})
        else:
            self.show("frame", notices=[message])


def _link(grade: Grade, page: str = "student") -> str:
    student = quote(grade.person.id, errors="replace")
    return f"{page}?exercise={quote(grade.exercise)}&student={student}"


class Overview(Page):
    def get(self) -> None:
        self.show("overview", term=self.desk.term())


class TermTable(Page):
    def get(self) -> None:
        self.show("term", term=self.desk.term(), cells=_cells)


def _cells(standing: Standing) -> Markup:
    """A row of the term's table. A template would take several times as long over its cells."""
    student, cells = quote(standing.person.id, errors="replace"), []
    for grade in standing.grades:
        text = shown(grade.score) or {"excused": "EX", "not due": "", "no file": "–"}.get(
            grade.status, "?"
        )
        doubt = "" if grade.status in SETTLED else f' class="open" title="{grade.status}"'
        address = f"student?exercise={_quoted(grade.exercise)}&amp;student={student}"
        cells.append(f'<a href="{address}"{doubt}>{text}</a>')
    return Markup("".join(cells))


class ExercisePage(Page):
    def get(self, exercise: str) -> None:
        term = self.desk.term()
        summary = term.summary(exercise)
        aside, sources = [], defaultdict(list)
        for file in term.files.values():
            if file.assignment == exercise and term.claims[file.id].owners:
                sources[file.run, file.source].append(file)
            elif file.assignment == exercise:
                aside.append(file)
        kinds = {file.sender.kind for grade in summary.grades for file in grade.files}
        self.show(
            "exercise",
            term=term,
            exercise=exercise,
            summary=summary,
            analysis=analysis(summary),
            aside=aside,
            sources=sources,
            kinds=kinds,
        )


class StudentPage(Page):
    def get(self, problem: str = "") -> None:
        term = self.desk.term()
        grade = self.grade(term)
        files = {str(file.id) for file in grade.files}
        history = [
            (one, in_words(one, term))
            for one in reversed(term.history)
            if (one.kind in ("mark", "owner", "edition", "exercise") and one.subject in files)
            or (
                one.kind in ABOUT_A_STUDENT
                and one.exercise == grade.exercise
                and any(who is grade.person for who in term.concerning(one))
            )
        ]
        waiting = [one for one in term.summary(grade.exercise).unsettled if one is not grade]
        later = [one for one in waiting if one.person.id.casefold() > grade.person.id.casefold()]
        self.show(
            "student",
            term=term,
            grade=grade,
            history=history,
            following=next(iter(later or waiting), None),
            notices=[problem] if problem else self.desk.notices,
        )

    def post(self) -> None:
        form = {
            name: self.get_body_argument(name, strip=False) for name in self.request.body_arguments
        }
        try:
            self.desk.decide(form)
        except InputError as error:
            self.set_status(409 if isinstance(error, Conflict) else 400)
            if "student" not in form or "exercise" not in form:
                raise
            typed = form.get("comment")
            self.get(problem=f"{error} You had typed: {typed}" if typed else str(error))
            return
        self.redirect(self.settings["base"] + self._destination(form), status=303)

    def _destination(self, form: dict[str, str]) -> str:
        """The same page or, if its file went to someone else, theirs."""
        term, exercise = self.desk.term(), form.get("exercise", "")
        if exercise not in term.exercises:
            return ""
        grades = term.grades(exercise)
        holding = [
            one for one in grades if any(str(file.id) == form.get("file") for file in one.files)
        ]
        same = [one for one in grades if one.person.id == form.get("student")]
        found = [one for one in holding if any(one is other for other in same)] or holding or same
        anchor = f"#{quote(form['question'])}" if "question" in form else ""
        return _link(found[0]) + anchor if found else f"exercise/{quote(exercise)}"


class FeedbackPage(Page):
    def get(self) -> None:
        term = self.desk.term()
        grade = self.grade(term)
        self.finish(Feedback(term, grade.exercise).of(grade).encode(errors="replace"))


class Marking(Page):
    def get(self, exercise: str, question: str) -> None:
        master = self.desk.term().course.masters[exercise]
        self.show("marking", master=master, question=master.written_question(question))


class Answers(Page):
    def get(self, exercise: str, question: str) -> None:
        self.finish(self.desk.answers(exercise, question))

    def post(self, exercise: str, question: str) -> None:
        sent = json.loads(self.request.body)
        if "worth" in sent:
            self.desk.set_worth(exercise, question, sent["line"], sent["worth"])
            self.finish({})
        else:
            self.finish({"revision": self.desk.save_mark(question, sent)})


class NotebookPage(Page):
    def get(self, number: str) -> None:
        term = self.desk.term()
        file = term.files[int(number)]
        beside = [one for one in term.files.values() if one.hand_in == file.hand_in]
        parts = preview.parts(self.desk.book.content(file.digest))
        self.show("notebook", file=file, beside=beside, parts=parts)


class Original(Page):
    def get(self, number: str) -> None:
        file = self.desk.term().files[int(number)]
        self.attach(PurePosixPath(file.path).name, self.desk.book.content(file.digest) or b"")

    def attach(self, name: str, content: bytes) -> None:
        self.set_header("Content-Type", "application/octet-stream")
        self.set_header("Content-Disposition", f"attachment; filename*=UTF-8''{quote(name)}")
        self.finish(content)


class Download(Original):
    async def get(self, name: str) -> None:  # type: ignore[override]
        await asyncio.wrap_future(self.settings["writer"].submit(self.desk.publish))
        if not (path := self.desk.book.folder / name).is_file():
            raise InputError(f"There is no {name} yet. docs/grading.md says what it needs.")
        self.attach(name.replace("/", "-"), path.read_bytes())
