"""What lets a downloaded notebook run in any Python: a wheel on the site, and a first cell."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from coursekit.course.book import bundle
from coursekit.course.settings import Settings

REQUIREMENTS = "requirements.txt"
INSTALL = """\
# This installs the course's package from its site, unless this edition is here already.
import importlib.metadata
import importlib.util

installed = {{each.version for each in importlib.metadata.distributions(name="coursekit")}}
if installed.isdisjoint({versions}):
    if not importlib.util.find_spec("pip"):
        import ensurepip

        ensurepip.bootstrap()
    %pip install --quiet --requirement {address}{requirements}"""
FETCH = """

# These files belong beside the notebook.
import pathlib
import urllib.request

for file, address in {addresses}.items():
    if not pathlib.Path(file).exists():
        content = urllib.request.urlopen(address).read()
        pathlib.Path(file).parent.mkdir(parents=True, exist_ok=True)
        pathlib.Path(file).write_bytes(content)"""


def write(root: Path, settings: Settings, site: Path) -> str:
    """Put this edition's wheel in the site's folder, and return its version."""
    wheel = bundle.write_wheel(root, settings, site)
    bundle.scan(root, site)
    # The wheel's name changes with its content. By this file, last week's notebook still finds it.
    checksum = hashlib.sha256(wheel.read_bytes()).hexdigest()
    line = f"coursekit @ {settings.address}{quote(wheel.name)}#sha256={checksum}\n"
    (site / REQUIREMENTS).write_bytes(line.encode())
    return wheel.name.split("-")[1]


def first_cell(version: str, address: str, files: Iterable[str]) -> str:
    """The cell asks the site for the package, never an index, where the name is a stranger's."""
    versions = [version, version.partition("+")[0]]  # The second is that of a clone.
    cell = INSTALL.format(versions=versions, address=address, requirements=REQUIREMENTS)
    addresses = {name: address + quote(name) for name in files}
    return cell + (FETCH.format(addresses=addresses) if addresses else "")
