"""Adding a source to the gradebook: who sent each file, for which exercise, and is it new?"""

import hashlib
import re
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import PurePosixPath

from coursekit.course.exercises.seeds import canonical
from coursekit.course.fingerprints import fingerprint
from coursekit.course.grading.collect import Source
from coursekit.course.grading.course import Course
from coursekit.course.grading.gradebook import Gradebook, now
from coursekit.course.grading.records import FROM_AN_LMS, File, Reading, Sender
from coursekit.errors import InputError

# LATE_anon_aB3xZ_901_ex.ipynb, doejo_LATE_4021_901_ex.ipynb, Jo Doe_55_assignsubmission_file/
UPLOAD = r"_(?:(?P<attachment>\d+)_.|text\.html|link\.html)"
LMS_NAMES = {
    "moodle": re.compile(r"(?P<label>.+?)(?:_(?P<number>\d+))?_assignsubmission_"),
    "anonymous": re.compile(rf"(?P<late>LATE_)?(?P<label>anon_[^\W_]{{5}}){UPLOAD}"),
    "canvas": re.compile(rf"(?P<label>\w+?)(?P<late>_LATE)?_(?P<number>\d+){UPLOAD}"),
}
COPY = re.compile(r"(?i)( ?\(\d+\)|[ -]+copy ?\d*)$")  # as browsers and JupyterLab name one
MAY_BE_WORK = (".md", ".ipynb", ".py", ".zip", ".html", ".pdf")


def lms_part(path: PurePosixPath) -> tuple[int, Sender] | None:
    """Which part of a path an LMS has named, and what that name says."""
    for place, part in enumerate(path.parts):
        for kind, pattern in LMS_NAMES.items():
            if match := pattern.match(part):
                said = match.groupdict("").get
                is_late, attachment = bool(said("late")), int(said("attachment") or 0)
                return place, Sender(kind, match["label"], said("number", ""), is_late, attachment)
    return None


class Intake:
    """One run's additions. `added` holds the files that were new."""

    def __init__(self, book: Gradebook, course: Course, handed_in: str = "") -> None:
        self.book, self.course, self.handed_in = book, course, handed_in
        self.run, self.files = book.start_run(), book.files()
        self.readings = {file.digest: file.reading for file in self.files}
        self.added: list[File] = []
        self._latest: dict[tuple, list[File]] = {}  # each sender's last hand-in

    def add(self, source: Source) -> list[str]:
        """Take in all of a source or none of it. Returns the digests of its files."""
        signature = fingerprint(source.listing(), list(self.course.masters))
        if digests := self.book.recall(signature):
            return digests
        with self.book.transaction():
            files, stamps = self._read(source)
            for group, hand_in in _hand_ins(self._addressed(files)).items():
                self._add_if_new(group, hand_in, [stamps[file.path] for file in hand_in])
            digests = [file.digest for file in files]
            self.book.remember({signature: digests})
        return digests

    def read_new_questions(self) -> None:
        """Take out the answers to questions that a master has gained. The others stay as read."""
        asked = {name: set(master.names) for name, master in self.course.masters.items()}
        with self.book.transaction():
            for digest, old in self.readings.items():
                if asked.get(old.exercise, set()) - {*old.answers, *old.code} and (
                    content := self.book.content(digest)
                ):
                    new = self.course.read(content, "")
                    answers, code = new.answers | old.answers, new.code | old.code
                    self.book.add_reading(digest, replace(old, answers=answers, code=code))

    def _read(self, source: Source) -> tuple[list[File], dict[str, object]]:
        files, stamps, received = [], {}, now()
        self._latest = {
            group: [file for file in own if file.hand_in == own[-1].hand_in]
            for group, own in _hand_ins(self.files).items()
        }
        for found in source:
            path = str(found.path).encode(errors="replace").decode()
            digest = hashlib.sha256(found.content + found.problem.encode()).hexdigest()
            reading = self.readings.get(digest)
            if not reading or reading.problem:  # its master may have been added since
                known, reading = reading, Reading(problem=found.problem)
                reading = reading if found.problem else self.course.read(found.content, path)
                if reading != known:
                    self.book.add_content(digest, found.content)
                    self.book.add_reading(digest, reading)
                    self.readings[digest] = reading
            origin = path, source.path.resolve().name, Sender("file", "")
            files.append(
                File(0, 0, self.run, digest, *origin, "", received, self.handed_in, reading)
            )
            stamps[path] = found.stamp
        if not any(file.reading.exercise for file in files):
            example = "".join(f" {file.path}: {file.reading.problem}" for file in files[:1])
            raise InputError(f"{source.path} holds no exercise of this course.{example}")
        return files, stamps

    def _addressed(self, files: list[File]) -> list[File]:
        """The files that may be somebody's work, each with its sender and its assignment."""
        typed_within: dict[PurePosixPath, set[str]] = defaultdict(set)
        for file in files:
            for folder in PurePosixPath(file.path).parents:
                typed_within[folder] |= {canonical(file.reading.typed)} - {""}
        listed = (person.ids for roster in self.book.rosters() for person in roster.people)
        known = typed_within[PurePosixPath()].union(*listed)

        def sender_of(path: PurePosixPath) -> Sender:
            # A folder with several students' work in it is a section's, not a student's.
            for folder in reversed(path.parents[:-1]):
                name = re.sub(r"(?i)\.zip$", "", folder.name)
                is_personal = len(typed_within[folder]) <= 1 and name not in self.course.masters
                if is_personal or canonical(name) in known:
                    return Sender("folder", name)
            return Sender("file", COPY.sub("", path.stem))

        downloads: dict[object, list[File]] = defaultdict(list)
        for file in files:
            path = PurePosixPath(file.path)
            named = lms_part(path)
            file.sender = named[1] if named else sender_of(path)
            may_be_work = file.reading.exercise or path.suffix.lower() in MAY_BE_WORK
            if may_be_work or file.sender.kind != "file":
                downloads[named and path.parts[: named[0]]].append(file)
        begun = {file.assignment for file in self.files}
        for download in downloads.values():
            _assign(download if any(one.reading.exercise for one in download) else files, begun)
        return [file for download in downloads.values() for file in download]

    def _add_if_new(self, group: tuple, files: list[File], stamps: list[object]) -> None:
        """Add a hand-in, unless it was seen before or is the same as its sender's latest.

        So an old download that is given again changes nothing, while an old file that a student
        hands in again has a new stamp, and counts.
        """

        def content(files: list[File]) -> list[tuple]:
            return sorted((file.sender, file.digest) for file in files)

        signature = fingerprint(group, content(files), stamps)
        if self.book.recall(signature):
            return
        self.book.remember({signature: True})
        if content(files) != content(self._latest.get(group, [])):
            self.book.add_hand_in(files)
            self.files += files
            self.added += files


def _hand_ins(files: list[File]) -> dict[tuple, list[File]]:
    groups = defaultdict(list)
    for file in files:
        groups[file.assignment, *_who(file)].append(file)
    return groups


def _who(file: File) -> tuple[str, ...]:
    typed = canonical(file.reading.typed)
    return ("typed", typed) if file.sender.kind == "file" and typed else file.sender.who


def _assign(download: list[File], begun: set[str]) -> None:
    """Say which exercise each file was handed in for. A rare exercise is taken for a slip."""
    senders = defaultdict(set)
    for file in download:
        if file.reading.exercise:
            senders[file.reading.exercise].add(_who(file))
    usual = Counter({name: len(who) for name, who in senders.items()}).most_common(1)[0][0]

    def is_slip(name: str, file: File) -> bool:
        # An LMS download is of one assignment, while a folder may hold a whole term.
        is_alone = name not in begun and senders[name].isdisjoint(senders[usual])
        is_rare = 2 * len(senders[name]) <= len(senders[usual])
        return is_rare and (file.sender.kind in FROM_AN_LMS or is_alone)

    for file in download:
        named = [name for name in senders if name in file.path]
        lacking = [name for name in sorted(senders) if _who(file) not in senders[name]]
        likely = [name for name in [*named, *lacking] if not is_slip(name, file)]
        if own := file.reading.exercise:
            likely = [] if is_slip(own, file) else [own]
        file.assignment = next(iter(likely), usual)
