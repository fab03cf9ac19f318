"""What goes into a pickled fit: the columns that its model uses, and no others."""

from dataclasses import fields, is_dataclass, replace
from typing import Any

from coursekit.models.sample import Sample


def without_unused_columns(fitted: Any) -> dict[str, Any]:
    """The fit's fields, with every sample among them cut down. Cached results are left behind."""
    model, sample = fitted.model, fitted.sample
    used = {name for part in model.variables(sample.names) for name in part}
    table = sample.source.loc[:, sample.source.columns.isin(used)].copy()
    # In "y ~ . - id" the name must still be known, though its column is not needed.
    written = _formulas(model).casefold()
    names = tuple(name for name in sample.names if name in used or name.casefold() in written)

    def cut(value: Any) -> Any:
        if isinstance(value, Sample):
            columns = {name: column for name, column in value.columns.items() if name in used}
            return replace(value, source=table, columns=columns, names=names)
        if isinstance(value, dict):
            return {key: cut(each) for key, each in value.items()}
        state = _fields(value)
        # A fit inside this one is cut down when its own turn comes.
        if state.keys() & {"sample", "held_out"} and "model" not in state:
            return replace(value, **cut(state))
        return value

    return cut(_fields(fitted))


def _fields(value: Any) -> dict[str, Any]:
    return {f.name: getattr(value, f.name) for f in fields(value)} if is_dataclass(value) else {}


def _formulas(model: Any) -> str:
    inner = map(_formulas, getattr(model, "candidates", []))
    return " ".join([getattr(model, "formula", ""), *inner])
