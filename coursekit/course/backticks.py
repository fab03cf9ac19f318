"""Our own messages on a web page."""

import re
from functools import lru_cache

from markupsafe import Markup, escape


@lru_cache(maxsize=4096)
def with_code(text: str) -> Markup:
    """Text made safe for a page, with `names` set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))
