"""Where the installed course keeps its chapters, exercises and data."""

import os
from pathlib import Path

import coursekit


def material() -> Path:
    """The folder that holds chapters/ and exercises/: in the package, or else in the clone."""
    package = Path(coursekit.__file__).resolve().parent
    return package / "material" if (package / "material").is_dir() else package.parent


def data_variable() -> dict[str, str]:
    """`COURSEKIT_DATA`, if it is set, as a full path, since a kernel starts in another folder."""
    folder = os.environ.get("COURSEKIT_DATA")
    return {"COURSEKIT_DATA": str(Path(folder).expanduser().resolve())} if folder else {}
