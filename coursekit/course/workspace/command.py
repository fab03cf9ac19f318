"""`coursekit start` and `coursekit lab`."""

import os
import sys
import sysconfig
from pathlib import Path
from urllib.parse import quote

from coursekit.course.material import data_variable, material
from coursekit.course.workspace.copies import STUDENT_FOLDERS
from coursekit.course.workspace.manifest import HIDDEN
from coursekit.course.workspace.places import default_folder
from coursekit.course.workspace.update import Changes, update
from coursekit.errors import InputError, listing, require_count


def start(folder: Path | None) -> int:
    ready = prepare(folder)
    argument = "" if folder is None else f' "{ready}"'
    launcher = "uv run " if "UV" in os.environ else ""  # `uv run` sets it.
    print(f"To open it, run: {launcher}coursekit lab{argument}")
    return 0


def lab(folder: Path | None, browser: bool = True, port: int | None = None) -> int:
    if port is not None:
        require_count("--port", port, least=0, most=65535)
    folder = prepare(folder)
    print("Starting JupyterLab. Leave this window open; Ctrl-C here stops it.", flush=True)
    # Choose this environment's kernel and commands over any others on the machine.
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    os.environ.update(data_variable())
    os.chdir(folder)  # JupyterLab's terminals open where it was started.
    from jupyterlab.labapp import LabApp

    sys.argv[1:] = lab_arguments(folder, browser, port)
    LabApp.launch_instance()
    return 0


def lab_arguments(folder: Path, browser: bool, port: int | None) -> list[str]:
    """Settings for this launch alone. The address and the token are Jupyter's own defaults."""
    first = sorted(material().glob("chapters/[0-9]*.md"))[:1]
    # Jupyter may start a login shell, which on some systems resets PATH and so loses `coursekit`.
    terminal = {} if os.name == "nt" else {"shell_command": [os.environ.get("SHELL", "sh")]}
    return [
        f"--ServerApp.root_dir={folder}",
        *(f"--LabApp.default_url=/lab/tree/chapters/{quote(page.name)}" for page in first),
        f"--LabApp.app_settings_dir={Path(__file__).with_name('lab_settings')}",
        f"--LabApp.extra_labextensions_path={Path(__file__).with_name('lab_extensions')}",
        f"--LabApp.workspaces_dir={folder / HIDDEN / 'layout'}",
        f"--ServerApp.terminado_settings={terminal!r}",
        "--ContentsManager.pre_save_hook=coursekit.course.exercises.fences.mend_on_save",
        "--LabApp.extension_manager=readonly",  # The other kind asks PyPI for a catalogue.
        "--log-level=ERROR",
        "--LabApp.log_level=ERROR",
        "--MappingKernelManager.transport_encryption=auto",  # Else each kernel prints an alarm.
        "--allow-root",  # In a container there is often no other user.
        "-y",  # Stop at the first Ctrl-C.
        *([] if browser else ["--no-browser"]),
        *([] if port is None else [f"--port={port}"]),
    ]


def prepare(folder: Path | None) -> Path:
    """Fill or update the working folder, say what changed, and return its full path."""
    source = material()
    folder = (folder or default_folder()).resolve()
    if folder.exists() and folder.samefile(source):
        print(
            f"{folder} is the course's own source, so nothing is copied: edits change the course."
        )
        return folder
    if any(folder.is_relative_to(source / name) for name in STUDENT_FOLDERS):
        raise InputError(f"{folder} lies among the course's own files. Choose another folder.")
    if folder.is_file():
        raise InputError(f"{folder} is a file. Name a folder, or none to use the default.")
    print(*describe(update(source, folder), folder), sep="\n")
    return folder


def describe(changes: Changes, folder: Path) -> list[str]:
    if changes == Changes():
        return [f"Your working folder, {folder}, is up to date."]
    groups = {
        "Added": changes.added,
        "Updated": changes.refreshed,
        "Removed, as no longer in the course": changes.removed,
    }
    lines = [f"Your working folder is {folder}"]
    lines += [f"  {verb}: {listing(names, 3)}" for verb, names in groups.items() if names]
    lines += [
        f"  Kept your {name}; its new version is {new}" for name, new in changes.beside.items()
    ]
    lines += [f"  Updated {name}; your edited one is {old}" for name, old in changes.aside.items()]
    for name, move in changes.carried.items():
        lines.append(f"  Updated {name}, with your answers in it.")
        lines += [f"    Your {theirs} is kept as {old}" for theirs, old in move.kept.items()]
        lines += [f"    {change}" for change in move.changes or ["No question has changed."]]
    if changes.carried:
        lines.append("If JupyterLab shows an old version, choose File > Reload Notebook from Disk.")
    return lines
