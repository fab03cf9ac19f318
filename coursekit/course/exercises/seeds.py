"""From a student's ID and the edition's seed to a random stream that is theirs alone."""

import unicodedata

import numpy as np

from coursekit.course.fingerprints import fingerprint


def canonical(student: object) -> str:
    """An ID without what varies as people type it: spaces, letter case and leading zeros."""
    text = "".join(unicodedata.normalize("NFKC", str(student)).casefold().split())
    # A spreadsheet drops the leading zeros of a number, so they cannot be part of an ID.
    return (text.lstrip("0") or "0") if text.isdecimal() else text


def personal_rng(student: object, seed: int, *purpose: str) -> np.random.Generator:
    """The generator of one student in one edition. Each `purpose` gives an independent one."""
    return np.random.default_rng(int(fingerprint(canonical(student), seed, *purpose), 16))
