"""Reading chapters and appendices as notebooks of one edition."""

import base64
import mimetypes
import re
from pathlib import Path
from urllib.parse import unquote

import yaml
from jupytext.myst import MystMetadataParsingError, myst_to_notebook
from nbformat import NotebookNode, ValidationError

from coursekit.course.chapters import without_lecture
from coursekit.course.edition import with_seed
from coursekit.errors import InputError

LOCAL_IMAGE = re.compile(r"(!\[[^\]]*\]\()(?!\w+:)([^)\s]+)")


def read(path: Path, seed: int) -> NotebookNode:
    """The file as a notebook. `metadata.source_map` holds the line on which each cell starts."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        notebook = myst_to_notebook(text, add_source_map=True)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not in UTF-8. Save it again with that encoding.") from None
    except (MystMetadataParsingError, ValidationError, yaml.YAMLError) as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"{path}: {cause}. Put a value that holds a colon in quotes.") from None
    lines, for_readers = text.split("\n"), without_lecture(text.encode()).split(b"\n")
    for position, cell in enumerate(notebook.cells):
        # Jupytext points at the fence or the break; the source starts after the cell's options.
        start, first = notebook.metadata.source_map[position], cell.source.partition("\n")[0]
        found = (at for at in range(start, len(lines)) if lines[at].strip() == first.strip())
        notebook.metadata.source_map[position] = next(found, start) + 1
        if start >= len(for_readers):
            cell.metadata.in_lecture = True
        if cell.cell_type == "markdown":
            cell.source = LOCAL_IMAGE.sub(lambda image: _embed(image, path), cell.source)
    return with_seed(notebook, seed)


def _embed(image: re.Match[str], page: Path) -> str:
    file = page.parent / unquote(image[2])
    if not file.is_file():
        raise InputError(f"{page} shows the picture {image[2]}, which is not beside it.")
    content = base64.b64encode(file.read_bytes()).decode()
    return f"{image[1]}data:{mimetypes.guess_type(file)[0]};base64,{content}"


def in_lecture(cell: NotebookNode) -> bool:
    return cell.metadata.get("in_lecture", False)
