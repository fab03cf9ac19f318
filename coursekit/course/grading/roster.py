"""The class list: an export from Canvas or Moodle, or any table with an ID column."""

import re
import unicodedata
from collections import Counter
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from coursekit.course.exercises.seeds import canonical
from coursekit.course.grading.records import Person, Roster
from coursekit.course.grading.sheets import read_rows, simplified
from coursekit.errors import InputError, listing

# A student may type any of these. The first that is filled in goes into grades.csv.
ID_COLUMNS = ["sis user id", "student id", "studentid", "id number", "student number", "sid", "id"]
ID_COLUMNS += ["user id", "sis login id", "login id", "username", "login", "email"]
ID_COLUMNS += ["email address", "other id"]
NAME_COLUMNS = ["name", "full name", "student name", "student"]
CANVAS_COLUMNS = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
CANVAS_STARTS = (["student", "id", "section"], ["lastname", "firstname", "id"])
CANVAS_GROUP_COLUMNS = {
    "name": "student",
    "canvas user id": "id",
    "user id": "sis user id",
    "login id": "sis login id",
    "sections": "section",
}
NOT_STUDENTS = ("points possible", "student test")  # in Canvas, as `name_key` has them
GERMAN = {
    "vollständiger name": "full name",
    "vorname": "first name",
    "nachname": "last name",
    "e mail adresse": "email address",
    "id nummer": "id number",
    "matrikelnummer": "id number",
    "anmeldename": "username",
    "gruppe": "group",
    "bewertung": "grade",
    "bestwertung": "maximum grade",
    "zuletzt geändert abgabe": "last modified submission",
    "zuletzt geändert bewertung": "last modified grade",
}


def in_english(row: dict[str, str]) -> dict[str, str]:
    """A row under simple English headings. A Moodle worksheet's first is its `identifier`."""
    headings = [GERMAN.get(heading, heading) for heading in map(simplified, row)]
    if "last modified grade" in headings:
        headings[0] = "identifier"
    if "canvas user id" in headings:
        headings = [CANVAS_GROUP_COLUMNS.get(heading, heading) for heading in headings]
    # A column of whole numbers with a gap in it is often saved as 4021.0.
    cells = (re.sub(r"^(\d+)\.0+$", r"\1", cell) for cell in row.values())
    return dict(zip(headings, cells, strict=True))


def participant(row: dict[str, str]) -> str:
    """The 55 of "Participant 55" or "Teilnehmer/in55"."""
    return "".join(re.findall(r"\d+$", row.get("identifier", "")))


def read_roster(path: Path) -> Roster:
    given = [row for row in read_rows(path) if any(row.values())]
    rows = list(map(in_english, given))
    headings = list(rows[0]) if rows else []
    id_columns = [name for name in ID_COLUMNS if name in headings]
    worksheet = given if "identifier" in headings and "grade" in headings else []
    if worksheet and not id_columns:  # for blind marking, or where the site shows no ID
        return Roster([], binding=False, worksheet=worksheet)
    if not worksheet and _is_shaped_like_a_worksheet(given):
        raise InputError(
            f"{path} looks like a Moodle worksheet in a language that cannot be read here. Switch "
            "Moodle to English or German, and download it again."
        )
    # A plain `student` column holds IDs, as in grades.csv, unless another column does.
    id_columns = id_columns or ["student"]
    if id_columns[0] not in headings:
        raise InputError(
            f"{path} has no column of student IDs, only {listing(headings)}. Head one `student id`."
        )
    is_canvas = "id" in headings and ("sis login id" in headings or headings[:3] in CANVAS_STARTS)
    people = [_person(row, id_columns, is_canvas, path) for row in rows]
    unique = list({repr(person): person for person in people if person}.values())
    counts = Counter(own for person in unique for own in person.ids)
    if shared := [own for own, count in counts.items() if count > 1]:
        raise InputError(f"{path} gives the ID {shared[0]!r} to two students. Mend it.")
    return Roster(unique, worksheet=worksheet)


def _is_shaped_like_a_worksheet(rows: list[dict[str, str]]) -> bool:
    """Each row starts with a word and a number, and some column repeats a maximum grade."""
    columns = list(zip(*(row.values() for row in rows), strict=True))
    return (
        len(columns) >= 7
        and all(re.fullmatch(r"\D{7,}\d+", cell) for cell in columns[0])
        and any(len(set(one)) == 1 and re.fullmatch(r"\d+[.,]00", one[0]) for one in columns)
    )


def _person(
    row: dict[str, str], id_columns: list[str], is_canvas: bool, path: Path
) -> Person | None:
    parts = [row.get(column) for column in ("first name", "last name", "surname")]
    names = [row.get(column) for column in NAME_COLUMNS if column not in id_columns]
    names.append(", ".join(filter(None, [row.get("lastname"), row.get("firstname")])))
    name = next(filter(None, names), " ".join(filter(None, parts)))
    ids = {column: row[column] for column in id_columns if row[column]}
    # Canvas also writes a nameless row of posting policies.
    if is_canvas and (name_key(name) in NOT_STUDENTS or not (name or ids)):
        return None
    if not ids:
        raise InputError(f"{path}: {name or 'a row'} has no ID. Fill it in, or delete the row.")
    if rounded := [one for one in ids.values() if re.fullmatch(r"\d[.,]\d+E\+\d+", one)]:
        raise InputError(
            f"{path}: a spreadsheet has rounded an ID to {rounded[0]}. Export the roster again, "
            "and give it without saving it from a spreadsheet."
        )
    # Canvas's own number may equal a classmate's SIS ID, so it is kept apart from the others.
    own = [canonical(one) for column, one in ids.items() if not is_canvas or column != "id"]
    canvas = [name, *(row.get(column.casefold(), "") for column in CANVAS_COLUMNS[1:])]
    group = row.get("group") or row.get("group name") or row.get("team", "")
    first = next(iter(ids.values()))
    return Person(first, name, sorted(set(own)), canvas * is_canvas, group, participant(row))


def merged(rosters: list[Roster]) -> list[Person]:
    """Everyone who was ever listed. A later roster has the last word, and keeps the older IDs."""
    people: list[Person] = []
    for roster in sorted(rosters, key=lambda roster: roster.binding):
        new = [replace(person, ids=list(person.ids)) for person in roster.people]
        by_id = {own: person for person in new for own in person.ids}
        by_canvas = {person.canvas_id: person for person in new if person.canvas_id}
        # A worksheet may show nothing but an email address that the class list lacks.
        names = Counter(name_key(person.name) for person in [*new, *people] if person.name)
        by_name = {key: one for one in new if names[key := name_key(one.name)] == 2}
        kept = []
        for old in people:
            clues = [by_canvas.get(old.canvas_id), *map(by_id.get, [canonical(old.id), *old.ids])]
            if bool(roster.worksheet) != bool(old.participant):
                clues.append(by_name.get(name_key(old.name)))
            heirs = (one for one in clues if one and len({one.canvas_id, old.canvas_id} - {""}) < 2)
            unclaimed = [own for own in old.ids if own not in by_id]
            if heir := next(heirs, None):
                heir.ids += unclaimed
                heir.name, heir.canvas = heir.name or old.name, heir.canvas or old.canvas
                if roster.worksheet or not heir.ids:
                    heir.id = old.id
            else:
                kept.append(replace(old, ids=unclaimed))
        people = [*new, *kept]
    return people


@lru_cache(maxsize=65536)
def name_key(name: str) -> str:
    """A name whatever its order, letter case and punctuation: "Doe, Jo" is "doe jo"."""
    return " ".join(sorted(words(name)))


def joined_names(name: str) -> set[str]:
    """A name as one word, whichever part starts it: "Jo Doe" is "jodoe" and "doejo"."""
    parts = words(name)
    return {"".join(parts[start:] + parts[:start]) for start in range(len(parts))}


def words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).casefold())
