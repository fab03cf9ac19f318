"""What a chapter's file says by its name and its layout: its number, and where its lecture is."""

import re

LECTURE = re.compile(rb'(?s)(?<=\n)\s*\+\+\+ *\{[^\n]*"tags"[^\]\n]*"lecture".*')


def chapter_number(stem: str) -> str:
    """The number with which the name of a chapter or an exercise starts, if it has one.

    >>> chapter_number("07-bootstrap"), chapter_number("00-welcome"), chapter_number("midterm")
    ('7', '0', '')
    """
    return number[1] if (number := re.match(r"0*(\d+)", stem)) else ""


def without_lecture(chapter: bytes) -> bytes:
    """A chapter's file as far as the break tagged `lecture`. The rest is not for readers."""
    return LECTURE.sub(b"", chapter)
