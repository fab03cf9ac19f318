"""Moving finished files into the output folder without touching anyone else's.

`.coursekit-build.json` there holds `{"version": 1, "files": {name: [SHA-256, ...]}}`: what builds
wrote. A file is replaced or removed only if it is still as a build left it.
"""

import json
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from coursekit.course.files import write_whole
from coursekit.course.workspace.manifest import digest
from coursekit.errors import InputError, listing

RECORD = ".coursekit-build.json"
VERSION = 1


def publish(stage: Path, out: Path, parts: Iterable[str]) -> None:
    """Copy `stage` into `out`, and remove what earlier builds left in the same `parts` of it."""
    new = {
        path.relative_to(stage).as_posix(): digest(path.read_bytes())
        for path in sorted(stage.rglob("*"))
        if path.is_file()
    }
    made = _read(out / RECORD)
    known = made | {name: [*made.get(name, []), key] for name, key in new.items()}
    if foreign := [name for name in new if _in_the_way(out, name, known[name])]:
        raise InputError(
            f"Nothing was written: {out} holds files that were edited or that no build made "
            f"({listing(foreign, 3)}). Move or delete them, or choose another folder with --out."
        )
    # First, so that a build cut short leaves only files that the next one recognises.
    _write(out / RECORD, known)
    for name in new:
        write_whole(out / name, (stage / name).read_bytes())
    stale = {name for name in made.keys() - new.keys() if name.split("/")[0] in parts}
    for name in stale:
        if (out / name).is_file() and not _in_the_way(out, name, made[name]):
            (out / name).unlink()
    kept = {name: keys for name, keys in made.items() if name not in stale}
    _write(out / RECORD, kept | {name: [key] for name, key in new.items()})


def _in_the_way(out: Path, name: str, ours: list[str]) -> bool:
    path = out / name
    if any((out / parent).is_file() for parent in PurePosixPath(name).parents):
        return True
    return path.is_dir() or (path.exists() and digest(path.read_bytes()) not in ours)


def _read(path: Path) -> dict[str, list[str]]:
    if not path.exists():
        return {}
    try:
        stored = json.loads(path.read_bytes())
        if stored["version"] <= VERSION:
            return {name: list(keys) for name, keys in stored["files"].items()}
    except (ValueError, LookupError, TypeError, AttributeError):
        pass
    raise InputError(f"{path} is damaged, or from a newer coursekit. Build into an empty folder.")


def _write(path: Path, files: dict[str, list[str]]) -> None:
    record = {"version": VERSION, "files": files}
    write_whole(path, json.dumps(record, indent=1, sort_keys=True).encode())
