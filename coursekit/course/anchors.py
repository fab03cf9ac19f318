"""How a link names a heading."""

import re


def slug(heading: str) -> str:
    """The anchor that MyST and GitHub give a heading.

    >>> slug("Cook's distance")
    'cooks-distance'
    """
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
