"""`coursekit vet`: the author's tool."""

from pathlib import Path

from coursekit.course import settings
from coursekit.course.exercises import generate, leaks
from coursekit.course.exercises.grade import grade_notebook
from coursekit.course.exercises.master import Master, read
from coursekit.course.exercises.pool import shipped
from coursekit.course.exercises.process import SECONDS, spawned
from coursekit.course.exercises.submission import Submission
from coursekit.course.exercises.survival import survival
from coursekit.course.exercises.verify import verify
from coursekit.errors import InputError

COLUMNS = ("rejected", "equivalent", "harmless", "survived")


def vet(paths: list[Path], ids: int, seed: int | None, list_equivalent: bool = False) -> int:
    """Regenerate each master's exercise and test its checks. Returns 1 if any is at fault."""
    if missing := [path for path in paths if not path.is_file()]:
        raise InputError(f"There is no file {missing[0]}. Give a master, from solutions/.")
    faults = [fault for path in paths for fault in _faults(path, ids, seed, list_equivalent)]
    print("\n".join(faults) or "Every check is sound.")
    return 1 if faults else 0


def _faults(path: Path, ids: int, seed: int | None, list_equivalent: bool) -> list[str]:
    master = read(path)
    root = path.resolve().parents[2 if master.is_exam else 1]
    edition = settings.load(root).seed
    public = [*root.glob("chapters"), *root.glob("coursekit"), *root.glob("docs")]
    if not master.is_exam:
        public += (written := generate.write([master], root / "exercises", edition))
        print(*(f"Wrote {one}." for one in written), sep="\n")
    seed = edition if seed is None else seed
    faults, seconds = verify(master, seed, ids)
    faults += _when_graded(master, seed)
    print(f"{master.name:<28} CPU s  mutants: {'  '.join(COLUMNS)}")
    for name, fates in survival(master, seed).items():
        counts = "  ".join(f"{len(getattr(fates, fate)):{len(fate)}}" for fate in COLUMNS)
        print(f"  {name:<26} {seconds[name]:5.1f} {'':9} {counts}")
        for label in fates.equivalent if list_equivalent else []:
            print(f"      equivalent: {label}")
        faults += [f"{name}: this mutant earns the marks: {label}" for label in fates.survived]
    for practice in shipped(master, seed).pool[:1]:
        for problem in master.problems:
            if problem.is_own_data and problem.name not in practice.keys:
                print(f"{problem.name} is the same for everyone, so it is marked only by `grade`.")
    return faults + leaks.quotations(public, [master])


def _when_graded(master: Master, seed: int) -> list[str]:
    """What goes wrong when the solutions are handed in, and run in a folder of their own."""
    verdicts, failures = grade_notebook(
        master, Submission(master.solved, ""), seed, spawned, SECONDS
    )
    return failures + [
        f"{name}: handed in, the solution is {verdict.status}. {verdict.message}"
        for name, verdict in verdicts.items()
        if verdict.status != "right"
    ]
