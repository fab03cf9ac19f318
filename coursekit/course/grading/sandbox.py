"""Confining students' code with bubblewrap."""

import contextlib
import os
import shutil
import site
import socket
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import coursekit
from coursekit.course.exercises.judge import Lost
from coursekit.course.exercises.lifeline import kill_family
from coursekit.course.exercises.process import SECONDS, Process, environment, python, spawned
from coursekit.errors import InputError

HOME = Path("/submission")
WRITABLE = (HOME, Path("/dev/shm"))  # multiprocessing keeps its locks in the second
FOLDER_BYTES = 100_000_000
SYSTEM = ["/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/local/lib"]
SYSTEM += ["/etc/ld.so.cache", "/etc/alternatives", "/usr/share/zoneinfo", "/nix/store"]
# Once a notebook has imported one of these, the fork server imports its parts for those to come.
PRELOADED = {
    "coursekit.report": ["coursekit"],
    "scipy.stats": ["scipy.stats"],
    "statsmodels": ["statsmodels.api", "statsmodels.formula.api"],
    "sklearn": [
        *(f"sklearn.{name}" for name in ("linear_model", "model_selection", "neighbors")),
        *(f"sklearn.{name}" for name in ("neural_network", "pipeline", "svm", "tree")),
    ],
}
REMEDY = (
    "On Linux or in Windows' WSL 2, install bubblewrap (`sudo apt install bubblewrap`); on macOS, "
    "use a Linux virtual machine. If you trust every file, pass --no-sandbox."
)


def confinement(private: Sequence[Path]) -> list[str]:
    """The start of a command that sees Python and its packages, and can write only to HOME.

    `private` folders stay hidden even if they lie within one that is shown.
    """
    bwrap = shutil.which("bwrap")
    if not bwrap:
        raise InputError(f"Students' code needs a sandbox, and none was found.\n{REMEDY}")
    command = [bwrap, "--unshare-all", "--unshare-user", "--die-with-parent", "--new-session"]
    command += ["--cap-drop", "ALL", "--uid", "1000", "--gid", "1000", "--hostname", "sandbox"]
    shown = _needed()
    hidden = {
        root / path.resolve().relative_to(root.resolve())
        for path in private
        for root in shown
        if path.exists() and root.resolve() in path.resolve().parents
    }
    # A later mount covers an earlier one, so parents go first.
    for path in sorted(shown | hidden):
        if path in shown:
            command += ["--ro-bind", str(path), str(path)]
        else:
            command += (
                ["--tmpfs", str(path)] if path.is_dir() else ["--ro-bind", os.devnull, str(path)]
            )
    command += ["--proc", "/proc", "--dev", "/dev"]
    # Ubuntu 22.04 has bubblewrap 0.6.1, which lacks --size. The fork server sets the size too.
    usage = subprocess.run([bwrap, "--help"], capture_output=True).stdout
    for folder in WRITABLE:
        command += ["--size", str(FOLDER_BYTES)] * (b"--size" in usage) + ["--tmpfs", str(folder)]
    for folder in Path("/dev"), Path("/"), *filter(Path.is_dir, hidden - shown):
        command += ["--remount-ro", str(folder)]
    command += ["--chdir", str(HOME)]
    trial = subprocess.run(
        [*command, sys.executable, "-c", ""], capture_output=True, env=environment(HOME)
    )
    if trial.returncode:
        cause = " ".join(trial.stderr.decode(errors="replace").split())
        raise InputError(
            f"The sandbox cannot start here ({cause}).\nIt needs the right to make user "
            "namespaces: see docs/grading.md. If you trust every file, pass --no-sandbox."
        )
    return command


def _needed() -> set[Path]:
    """What Python needs. Of a checkout that is the package and its data, and never the root."""
    package = Path(coursekit.__file__).parent
    paths = [*SYSTEM, package, *site.getsitepackages(), site.getusersitepackages()]
    paths += [entry for entry in sys.path if Path(entry).name in ("site-packages", "dist-packages")]
    if not (package / "data").is_dir():
        paths.append(package.parent / "data")
    # A virtual environment reaches its interpreter through links, which may pass through others.
    link = Path(sys.executable)
    prefixes = {Path(sys.prefix), Path(sys.base_prefix), link.resolve().parents[1]}
    while link.is_symlink():
        link = Path(os.path.normpath(link.parent / link.readlink()))
        prefixes.add(link.parents[1])
    paths += [
        prefix / part for prefix in prefixes for part in ("bin", "lib", "lib64", "pyvenv.cfg")
    ]
    found = {Path(str(path)) for path in paths if Path(str(path)).exists()}
    return {path for path in found if found.isdisjoint(path.parents) or path == package}


def _bits(is_wanted: Iterable[object]) -> int:
    """The byte that tells the fork server which of `PRELOADED` to import."""
    return sum(bool(one) << place for place, one in enumerate(is_wanted))


class Lane:
    """A sandbox that runs one submission at a time, each in a fresh process and folder.

    The libraries that `code` names are imported beforehand, so that no worker does that first.
    """

    def __init__(self, confined: list[str], code: str = "") -> None:
        self._confined, self._wanted = confined, _bits(name in code for name in PRELOADED)
        self._control, theirs = socket.socketpair()
        with theirs:
            self._server = subprocess.Popen(
                [*confined, *python(f"{__package__}.forkserver")],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=environment(HOME),
                start_new_session=True,
            )

    @contextlib.contextmanager
    def start(self) -> Iterator[Process]:
        """A worker: forked, or where namespaces cannot be nested, in a sandbox of its own."""
        if not self._is_ready():
            with spawned(self._confined, env=environment(HOME)) as process:
                yield process
            return
        (their_requests, requests), (replies, their_replies) = os.pipe(), os.pipe()
        socket.send_fds(self._control, [bytes([self._wanted])], [their_requests, their_replies])
        os.close(their_requests)
        os.close(their_replies)
        pipes = os.fdopen(requests, "wb"), os.fdopen(replies, "rb")
        with contextlib.closing(Process(*pipes, self._server.pid, self._stop_worker)) as process:
            yield process
            if not process.stop:
                self._note_imports(process)

    def close(self) -> None:
        kill_family(self._server.pid)
        self._server.wait()
        self._control.close()

    def _note_imports(self, process: Process) -> None:
        process.allow(SECONDS)
        try:
            reply = process.ask({"modules": list(PRELOADED)})
        except Lost:
            process.stop = ""  # The marking is over, so this has cost nothing.
        else:
            self._wanted |= _bits(map(reply.get, PRELOADED))

    def _is_ready(self) -> bool:
        try:
            return self._control.recv(1) == b"r"
        except ConnectionError:
            return False

    def _stop_worker(self) -> None:
        with contextlib.suppress(OSError):
            self._control.send(b"k")
