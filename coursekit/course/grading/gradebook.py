"""The gradebook: one SQLite file, to which rows are only ever added."""

import json
import sqlite3
import threading
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

from coursekit.course.grading.records import Decision, File, Person, Reading, Result, Roster, Sender
from coursekit.errors import InputError

NAME = "gradebook.sqlite"
LOCK = ".publishing"
FORMAT = 2  # format 1 was a folder of results
TABLES = {
    "contents": "digest TEXT PRIMARY KEY, compressed BLOB",
    "readings": "id INTEGER PRIMARY KEY, digest TEXT, reading TEXT",
    "files": "id INTEGER PRIMARY KEY, hand_in INT, run INT, digest TEXT, details TEXT",
    "results": "id INTEGER PRIMARY KEY, work TEXT, result TEXT",
    "rosters": "id INTEGER PRIMARY KEY, roster TEXT",
    "decisions": "id INTEGER PRIMARY KEY, made TEXT, kind TEXT, exercise TEXT, subject TEXT, "
    "question TEXT, value TEXT, origin TEXT",
    # Sources and hand-ins that were taken in, and rows of sheets as they were written.
    "seen": "fingerprint TEXT PRIMARY KEY, details TEXT",
    "runs": "id INTEGER PRIMARY KEY, started TEXT",
}


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


class Gradebook:
    """The file `gradebook.sqlite` in a folder, which is made if need be."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, folder / NAME
        self._turn = threading.Lock()  # notebooks are read by the threads that run them
        folder.mkdir(parents=True, exist_ok=True)
        try:
            self._sql = sqlite3.connect(
                self.path, timeout=60, isolation_level=None, check_same_thread=False
            )
            self._sql.execute("PRAGMA synchronous = FULL")
            version = self._one("PRAGMA user_version")
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"{self.path} cannot be opened ({error}), and was left as it is. If it is "
                "damaged, put back a copy."
            ) from None
        if version > FORMAT:
            self.close()
            raise InputError(f"{self.path} needs a later release of coursekit. Update it.")
        if not version:
            self._create()

    def _create(self) -> None:
        with self.transaction():
            for table, columns in TABLES.items():
                self._sql.execute(f"CREATE TABLE IF NOT EXISTS {table} ({columns})")
                for change in "UPDATE", "DELETE":
                    self._sql.execute(
                        f"CREATE TRIGGER IF NOT EXISTS no_{change}_{table} BEFORE {change} ON "
                        f"{table} BEGIN SELECT RAISE(ABORT, 'A gradebook is only added to'); END"
                    )
            self._sql.execute(f"PRAGMA user_version = {FORMAT}")

    def close(self) -> None:
        self._sql.close()

    @contextmanager
    def transaction(self, mode: str = "IMMEDIATE") -> Iterator[None]:
        """All that is added within reaches the disk, or none of it does."""
        if self._sql.in_transaction:
            yield
            return
        try:
            self._sql.execute(f"BEGIN {mode}")
            with self._sql:
                yield
        except sqlite3.OperationalError as error:  # such as a full disk
            raise OSError(f"{self.path}: {error}. What it held before is safe.") from None

    @contextmanager
    def publishing(self) -> Iterator[None]:
        """Keep others from writing the files beside the gradebook. Marks can still be saved."""
        # SQLite's lock works on every system, and ends with the process that holds it.
        with closing(sqlite3.connect(self.folder / LOCK, timeout=3600)) as lock:
            lock.execute("BEGIN EXCLUSIVE")
            yield

    def extent(self) -> tuple[int, ...]:
        """How much there is of everything but decisions. It changes when anything is added."""
        tables = "files", "readings", "results", "rosters"
        return tuple(self._last(table) for table in tables)

    def start_run(self) -> int:
        return self._add("runs", None, now())

    def recall(self, fingerprint: str) -> Any:
        """What was remembered under this fingerprint, or None."""
        details = self._one("SELECT details FROM seen WHERE fingerprint = ?", fingerprint)
        return details and json.loads(details)

    def remember(self, things: dict[str, Any]) -> None:
        rows = ((fingerprint, json.dumps(details)) for fingerprint, details in things.items())
        with self.transaction():
            self._sql.executemany("INSERT OR IGNORE INTO seen VALUES (?, ?)", rows)

    def add_content(self, digest: str, content: bytes) -> None:
        self._add("contents", digest, zlib.compress(content, 1))

    def content(self, digest: str) -> bytes | None:
        """A file's bytes. Results taken in from release 0.1 have none."""
        compressed = self._one("SELECT compressed FROM contents WHERE digest = ?", digest)
        return compressed and zlib.decompress(compressed)

    def add_reading(self, digest: str, reading: Reading) -> None:
        self._add("readings", None, digest, json.dumps(asdict(reading)))

    def readings(self) -> dict[str, Reading]:
        rows = self._sql.execute("SELECT digest, reading FROM readings ORDER BY id")
        return {digest: Reading(**json.loads(reading)) for digest, reading in rows}

    def add_hand_in(self, files: Iterable[File]) -> None:
        """Add files that were delivered together, and give them their numbers."""
        hand_in = self._last("files") + 1
        for file in files:
            details = [file.path, file.source, file.sender, file.assignment]
            text = json.dumps([*details, file.received, file.handed_in])
            file.id = self._add("files", None, hand_in, file.run, file.digest, text)
            file.hand_in = hand_in

    def files(self) -> list[File]:
        with self.transaction("DEFERRED"):
            readings, files = self.readings(), []
            for *numbers, digest, details in self._sql.execute("SELECT * FROM files ORDER BY id"):
                path, source, sender, *rest = json.loads(details)
                fields: list[Any] = [*numbers, digest, path, source, Sender(*sender), *rest]
                fields.append(readings[digest])
                files.append(File(*fields))
        return files

    def add_result(self, work: str, result: Result) -> None:
        self._add("results", None, work, json.dumps(asdict(result)))

    def results(self) -> dict[str, Result]:
        """The latest result of each piece of work."""
        latest = dict(self._sql.execute("SELECT work, result FROM results ORDER BY id"))
        return {work: Result(**json.loads(result)) for work, result in latest.items()}

    def add_roster(self, roster: Roster) -> None:
        self._add("rosters", None, json.dumps(asdict(roster)))

    def rosters(self) -> list[Roster]:
        rows = self._sql.execute("SELECT roster FROM rosters ORDER BY id")
        return [
            Roster(**fields | {"people": [Person(**person) for person in fields["people"]]})
            for fields in (json.loads(roster) for (roster,) in rows)
        ]

    def decide(self, decision: Decision) -> None:
        decision.made = now()
        details = *decision.key, json.dumps(decision.value), decision.origin
        decision.id = self._add("decisions", None, decision.made, *details)

    def decisions(self, after: int = 0) -> list[Decision]:
        """Every decision ever made, in order, or those after one number."""
        rows = self._sql.execute("SELECT * FROM decisions WHERE id > ? ORDER BY id", [after])
        return [
            Decision(kind, exercise, subject, question, json.loads(value), origin, number, made)
            for number, made, kind, exercise, subject, question, value, origin in rows
        ]

    def _add(self, table: str, *values: object) -> int:
        places = ", ".join("?" * len(values))
        with self._turn, self.transaction():
            added = self._sql.execute(f"INSERT OR IGNORE INTO {table} VALUES ({places})", values)
        return added.lastrowid or 0

    def _last(self, table: str) -> int:
        return self._one(f"SELECT max(id) FROM {table}") or 0

    def _one(self, query: str, *values: object) -> Any:
        with self._turn:
            rows = self._sql.execute(query, values).fetchall()
        return rows[0][0] if rows else None
