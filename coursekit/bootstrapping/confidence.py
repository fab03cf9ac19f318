"""A confidence interval that knows how it was made."""

from typing import Any

import pandas as pd

from coursekit.report import Axes, Part, Report, number

TITLES = {
    "bca": "BCa",
    "expanded": "expanded BCa",
    "grouped share": "Korn-Graubard",
    "profile": "profile likelihood",
    "robust": "robust t",
    "t": "Student's t",
    "wilson": "Wilson",
}


class Interval(tuple, Report):
    """A confidence interval, which unpacks as `(low, high)`.

    Attributes
    ----------
    level : float
        The confidence level.
    method : str
        The method that was really used.
    reason : str
        Why "auto" chose it, or empty if a method was asked for by name.
    note : str
        What to beware of, such as that the method asked for could not be used, or else empty.
    """

    level: float
    method: str
    reason: str
    note: str

    @property
    def low(self) -> Any:
        return self[0]

    @property
    def high(self) -> Any:
        return self[1]

    @property
    def name(self) -> str:
        titles = (TITLES.get(method, method) for method in self.method.split(" or "))
        return f"{100 * self.level:g}% {' or '.join(titles)} interval"

    @property
    def remarks(self) -> list[str]:
        """The reason and the note, as sentences."""
        chosen = self.reason and f"This interval was chosen because {self.reason}."
        return [sentence for sentence in (chosen, self.note) if sentence]

    @property
    def table(self) -> pd.DataFrame:
        """The `low` and `high` ends, with a row for each statistic."""
        index = self.low.index if isinstance(self.low, pd.Series) else [""]
        return pd.DataFrame({"low": self.low, "high": self.high}, index)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each interval as a line."""
        from coursekit.plots import estimates

        return estimates.intervals(self.table.set_axis(["lower", "upper"], axis=1), self.name, ax)

    def parts(self) -> list[Part]:
        if isinstance(self.low, pd.Series):
            return [self.name, self.table, *self.remarks]
        return [f"{self.name}: ({number(self.low)}, {number(self.high)})", *self.remarks]

    __repr__ = Report.__repr__
