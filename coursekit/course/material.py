"""Where the installed course keeps its chapters and exercises."""

from pathlib import Path

import coursekit


def material() -> Path:
    """The folder that holds chapters/ and exercises/: in the package, or else in the clone."""
    package = Path(coursekit.__file__).resolve().parent
    return package / "material" if (package / "material").is_dir() else package.parent
