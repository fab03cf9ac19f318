"""What the user asked for. Each field is the option of that name."""

from collections.abc import Sequence
from dataclasses import dataclass

from coursekit.errors import InputError


@dataclass(frozen=True)
class Request:
    formula: str
    event: str | None = None
    model: str | None = None  # "linear", "logistic" or "count"
    seed: int = 2027

    # How the rows are related. At most one is given; with none, the table is inspected.
    groups: str | None = None
    time: str | None = None
    in_order: bool = False
    independent: bool = False

    # Answers to the questions that an inspection can ask.
    blank: Sequence[str] = ()  # such as "age=-99"
    real: Sequence[str] = ()
    known: Sequence[str] = ()

    @property
    def relations(self) -> int:
        """How many of the options that relate the rows were given."""
        return sum(
            [self.groups is not None, self.time is not None, self.in_order, self.independent]
        )

    def __post_init__(self) -> None:
        if self.relations > 1:
            raise InputError(
                "Give just one of --groups, --time, --in-order and --independent: --groups to "
                "predict for new subjects, or --time to predict for later times."
            )
