"""What a finding is, and how it writes its figures."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Literal, get_args

from coursekit.course.analysis.findings.topics import TOPICS, Topic

Level = Literal["problem", "result", "note", "nothing found"]
LEVELS = get_args(Level)


@dataclass(frozen=True)
class Finding:
    """A headline that anyone can read, the figures behind it, and what to do."""

    topic: str
    level: Level
    headline: str
    evidence: str
    advice: str = ""  # Backticks mark code.

    @property
    def about(self) -> Topic:
        return TOPICS[self.topic]

    def for_json(self) -> dict[str, str]:
        return asdict(self) | self.about._asdict()


def figure(value: float) -> str:
    """Three significant digits, or the whole number; a dash for what is undefined."""
    if math.isnan(value):
        return "–"
    text = f"{value:,.0f}" if 99.95 <= abs(value) < 1e12 else f"{value:#.3g}" if value else "0"
    return text.replace("-", "−").replace("inf", "∞")


def percent(share: float) -> str:
    """
    >>> [percent(share) for share in (0.5, 0.926, 0.9999, 1, 0.0017)]
    ['50%', '92.6%', '99.99%', '100%', '0.17%']
    """
    if math.isnan(share):
        return "–"
    room = min(share, 1 - share)
    digits = 0 if room >= 0.1 or room < 1e-7 else 1 if room >= 0.002 else 2 if room >= 5e-5 else 5
    return f"{share:.{digits}%}"


def span(score: dict[str, float], as_percent: bool = False) -> str:
    return " to ".join((percent if as_percent else figure)(score[end]) for end in ("low", "high"))


def chance(pvalue: float) -> str:
    """A p-value, as the sentence that it stands for."""
    if pvalue < 0.001:
        return "Chance alone would do that less than once in 1,000 tables."
    if pvalue > 0.2:
        return "Chance alone often does as much."
    return f"Chance alone would do that in about 1 table in {float(f'{1 / pvalue:.1g}'):,.0f}."


def series(items: Iterable[object], most: int = 6) -> str:
    """
    >>> series("abc"), series("a"), series("abcd", 2)
    ('a, b and c', 'a', 'a, b and 2 more')
    """
    words = [str(item) for item in items]
    if len(words) > most + 1:
        words[most:] = [f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"
