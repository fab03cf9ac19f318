"""Whose work is each file? The answer is worked out afresh from the rosters and the decisions."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from coursekit.course.exercises.seeds import canonical
from coursekit.course.grading.records import Decision, File, Person, Roster, Sender
from coursekit.course.grading.roster import (
    in_english,
    joined_names,
    merged,
    name_key,
    participant,
    words,
)

BLIND = re.compile(r"(?i)participant|teilnehmer")  # what Moodle calls a student whom it hides


class Claim(NamedTuple):
    """Whose a file is. With an `objection` it does not count until the instructor says so."""

    owners: list[Person]
    objection: str = ""
    note: str = ""
    decision: Decision | None = None


class Directory:
    """Finds people by ID, by their number in an LMS, by name or by group."""

    def __init__(self, rosters: list[Roster], files: list[File]) -> None:
        self.rosters, self.is_binding = rosters, any(roster.binding for roster in rosters)
        self.people: dict[str, Person] = {}
        self.listed = [self._enter(person) for person in merged(rosters)]
        self.by_id = {own: person for person in self.listed for own in person.ids}
        self.by_canvas = {person.canvas_id: person for person in self.listed if person.canvas_id}
        for number, person in self.by_canvas.items():
            self.by_id.setdefault(canonical(number), person)
        # Canvas runs the words of a name together, with the surname first.
        named = [person for person in self.listed if person.name]
        keys = [
            (key, one) for one in named for key in {name_key(one.name), *joined_names(one.name)}
        ]
        counts = Counter(key for key, _ in keys)
        self.by_name = {key: person for key, person in keys if counts[key] == 1}
        self.worksheets = _worksheets(rosters, files)
        self.participants = {
            (exercise, one.participant): self.find(one)
            for exercise, roster in self.worksheets.items()
            for one in roster.people
        }
        self._groups: dict[str, list[tuple[Roster, list[Person]]]] = defaultdict(list)
        for roster in rosters:
            members = defaultdict(list)
            for one in roster.people:
                members["".join(words(one.group))].append(self.find(one))
            for group in members.keys() - {""}:
                self._groups[group].append((roster, members[group]))
        if not self.is_binding:
            for typed in _implied_ids(files):
                self.student(typed)

    def _enter(self, person: Person) -> Person:
        """Add someone, under an ID that nobody else is shown by."""
        label, count = person.id, 1
        while person.id in self.people:
            count += 1
            person.id = f"{label} ({count})"
        self.people[person.id] = person
        return person

    def find(self, listed: Person) -> Person:
        """The student whom a row of some roster stands for."""
        return self.by_canvas.get(listed.canvas_id) or self.student((listed.ids or [listed.id])[0])

    def student(self, student_id: str) -> Person:
        """The student with this ID, who is added if there is none."""
        if (key := canonical(student_id)) not in self.by_id:
            self.by_id[key] = self._enter(Person(student_id, ids=[key]))
        return self.by_id[key]

    def stranger(self, label: str) -> Person:
        """A row for files that are nobody's so far."""
        return self._enter(Person(label))

    def is_student(self, person: Person) -> bool:
        return bool(person.ids or person.canvas)

    def group(self, file: File) -> list[Person]:
        """The members of the group that sent a file, as the group stood when the file came."""
        label = file.sender.label
        # Before version 4.1, Moodle named a folder after the group and a member: "Team 1-Jo Doe".
        names = [label, *(label[: dash.start()] for dash in re.finditer("-", label))]
        for name in names if self._groups and file.sender.kind in ("canvas", "moodle") else []:
            if lists := self._groups.get("".join(words(name))):
                sheet = self.worksheets.get(file.assignment)
                own = [members for roster, members in lists if roster is sheet]
                earlier = [members for roster, members in lists if roster.run <= file.run]
                return (own or earlier or [lists[0][1]])[-1]
        return []

    def sending(self, file: File) -> Person | None:
        """The student whom a file's path names."""
        kind, label, number = file.sender.who
        by_name = self.by_name.get(name_key(label))
        if kind == "canvas":
            return self.by_canvas.get(number) or (
                by_name if by_name and not by_name.canvas else None
            )
        if kind == "moodle":
            # A group's folder bears the group's number, which may be some participant's too.
            listed = self.participants.get((file.assignment, number))
            agrees = listed and (BLIND.match(label) or {*words(listed.name)} <= {*words(label)})
            return listed if agrees else by_name
        if kind == "anonymous":
            return None
        # A short word, such as the 1 of "ex (1)", may be an ID by chance.
        clues = [label, *(word for word in re.findall(r"[^\W_]+", label) if len(word) > 3)]
        return next(filter(None, (self.by_id.get(canonical(clue)) for clue in clues)), by_name)


def _implied_ids(files: list[File]) -> list[str]:
    """With no roster, the class is the IDs typed, and the folders if they are named by ID."""
    ids = [file.reading.typed for file in files if file.reading.typed]
    for _, same_run in groupby(files, lambda file: file.run):
        labels = {file.sender.label for file in same_run if file.sender.kind == "folder"}
        if labels and 2 * len({*map(canonical, labels)} & {*map(canonical, ids)}) > len(labels):
            ids += sorted(labels)
    return list(dict.fromkeys(ids))


def _worksheets(rosters: list[Roster], files: list[File]) -> dict[str, Roster]:
    """Each exercise's latest Moodle worksheet. Participants get new numbers in each assignment."""
    sent = [file for file in files if file.sender.kind == "moodle"]
    found = {}
    for roster in rosters:
        rows = {participant(row): row for row in map(in_english, roster.worksheet)}
        votes = Counter(file.assignment for file in sent if _is_listed(file.sender, rows))
        if exercise := max(votes, key=votes.__getitem__, default=roster.exercise):
            found[exercise] = roster
    return found


def _is_listed(sender: Sender, rows: dict[str, dict[str, str]]) -> bool:
    """Whether a worksheet has the sender's number, under their name unless names are hidden."""
    name = rows.get(sender.number, {}).get("full name")
    is_named = name and {*words(name)} <= {*words(sender.label)}
    return sender.number in rows and bool(is_named or BLIND.match(sender.label))


class Identification:
    """Finds each file's owners, in order of arrival, so a new file changes no earlier claim."""

    def __init__(self, directory: Directory, files: list[File], said: Iterable[Decision]) -> None:
        self.directory = directory
        self.claims: dict[int, Claim] = {}
        # The senders and contents that each student has for each exercise, with their first run.
        self._holders: dict[tuple[str, str], dict[object, int]] = defaultdict(dict)
        self._known: dict[object, Person] = {}  # senders who stay the same from week to week
        self._strangers: dict[object, Person] = {}
        by_number = {str(file.id): file for file in files}
        self._said = {
            likeness: decision
            for decision in sorted(said, key=lambda decision: decision.id)
            for likeness in _likenesses(by_number[decision.subject])
            # A file that is set aside must not take its sender's next one with it.
            if decision.value != {"students": []} or isinstance(likeness, int)
        }
        for _, same_run in groupby(files, lambda file: file.run):
            unnamed = [file for file in same_run if not self._by_decision_or_path(file)]
            self._by_typed_id([file for file in unnamed if file.sender.kind != "file"])
            self._by_typed_id([file for file in unnamed if file.sender.kind == "file"])

    def _by_decision_or_path(self, file: File) -> bool:
        directory = self.directory
        named = directory.sending(file) or self._known.get(_lasting(file))
        # A copy under another name is the same file, unless its name says whose it is.
        likenesses = _likenesses(file)[: 2 if named else None] if self._said else []
        decision = next(filter(None, map(self._said.get, likenesses)), None)
        if decision and decision.value:
            owners = [directory.student(one) for one in decision.value["students"]]
            self._give(file, Claim(owners, decision=decision), _sender(file))
            if len(owners) == 1 and not named:
                self._learn(file, owners[0])
        elif owners := directory.group(file) or ([named] if named else []):
            self._give(file, self._vetted(file, owners), file.sender.who)
        else:
            return False
        return True

    def _by_typed_id(self, files: list[File]) -> None:
        """Where the path names nobody, the typed ID decides, if it is not in use already."""
        rivals = defaultdict(set)
        siblings: dict[int, Person] = {}  # by hand-in
        for file in files:
            rivals[canonical(file.reading.typed), file.assignment].add(_sender(file))
        for file in sorted(files, key=lambda file: not file.reading.typed):
            typed = canonical(file.reading.typed)
            person = self._known.get(_lasting(file)) or siblings.get(file.hand_in)
            claimed = self.directory.by_id.get(typed)
            if not person and claimed and len(rivals[typed, file.assignment]) == 1:
                holders = self._holders[claimed.id, file.assignment]
                is_again = holders.get(file.digest, file.run) < file.run  # moved, or renamed
                is_free = not holders or _sender(file) in holders or is_again
                # The roster, or an earlier week, may know them by another number in Canvas.
                if is_free and not (file.sender.kind == "canvas" and claimed.canvas_id):
                    person = siblings[file.hand_in] = claimed
                    self._learn(file, person)
            self._give(file, self._vetted(file, [person or self._stranger(file)]), _sender(file))

    def _learn(self, file: File, person: Person) -> None:
        kind, label, number = file.sender.who
        if lasting := _lasting(file):
            self._known[lasting] = person
            person.name = person.name or label
        if kind == "canvas" and not person.canvas:
            person.canvas = [person.name, number, "", "", ""]

    def _stranger(self, file: File) -> Person:
        key = file.sender.who, file.sender.kind == "file" and file.digest
        if key not in self._strangers:
            self._strangers[key] = self.directory.stranger(file.sender.label)
        return self._strangers[key]

    def _give(self, file: File, claim: Claim, sender: object) -> None:
        self.claims[file.id] = claim
        if file.reading.exercise and file.sender.kind != "earlier":
            for owner in claim.owners:
                for held in sender, file.digest:
                    self._holders[owner.id, file.assignment].setdefault(held, file.run)

    def _vetted(self, file: File, owners: list[Person]) -> Claim:
        typed = file.reading.typed
        named = self.directory.by_id.get(canonical(typed))
        if file.sender.kind == "earlier" or any(owner is named for owner in owners):
            return Claim(owners)
        if not typed:
            return Claim(owners, "no id", "The line STUDENT_ID is empty or missing.")
        if named:
            reason = "is another student's or is in their file too"
            return Claim(owners, "wrong id", f"The ID typed, {typed}, {reason}.")
        objection = "wrong id" if self.directory.is_student(owners[0]) else "not on roster"
        return Claim(owners, objection, f"The ID typed, {typed}, is not on the roster.")


def _sender(file: File) -> object:
    """Who sent a file. All loose files count as from one sender, since their names say little."""
    return "loose" if file.sender.kind == "file" else file.sender.who


def _lasting(file: File) -> object:
    """What an LMS calls a sender in every assignment. Two students in Moodle may share a name."""
    kind, label, number = file.sender.who
    if kind == "canvas":
        return kind, number
    is_named = kind == "moodle" and not BLIND.match(label)
    return (kind, label, number) if is_named else None


def _likenesses(file: File) -> list[object]:
    """The keys under which a decision on a file's owner also finds its versions and copies."""
    if file.sender.kind == "file":
        return [file.id, (file.sender.who, file.assignment, file.digest), file.digest]
    return [file.id, (file.sender.who, file.assignment, canonical(file.reading.typed))]
