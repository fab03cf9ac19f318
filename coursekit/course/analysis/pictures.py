"""The picture beside each finding, small enough to read on a phone."""

import base64
import io
from collections.abc import Callable
from functools import partial
from importlib.resources import as_file, files
from typing import NamedTuple

import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

import coursekit as ck
from coursekit.course.analysis.analysis import Analysis
from coursekit.course.analysis.findings import effects
from coursekit.errors import NotEstimable
from coursekit.plots import estimates, marks
from coursekit.plots.canvas import plain

MOST_EFFECTS, MOST_GROUPS = 6, 30

Draw = Callable[[Analysis, Axes], str]  # It returns the caption.


class Picture(NamedTuple):
    png: str  # in base64
    caption: str


def of_finding(topic: str, analysis: Analysis) -> Picture | None:
    picture = _picture(DRAWINGS[topic], analysis) if topic in DRAWINGS else None
    if picture and not picture.caption:  # Every effect is a curve, or depends on another.
        return next(iter(of_variables(analysis, most=1)), None)
    return picture


def of_variables(analysis: Analysis, most: int = MOST_EFFECTS) -> list[Picture]:
    """What the model predicts as each of the strongest variables changes."""
    fitted = analysis.run["fitted"]
    if fitted.separated:
        return []
    try:
        found = ck.effects(fitted)
    except NotEstimable:  # One predictor follows from others, so it cannot change alone.
        return []

    def draw(name: str, _: Analysis, ax: Axes) -> str:
        found.plot(ax, predictor=name)
        for band in list(ax.collections):  # It rests on the textbook's standard errors.
            band.remove()
        return f"What the model predicts as {name} changes, with the rest held fixed."

    strongest = effects.by_strength(analysis.results)[:most]
    return [_picture(partial(draw, name), analysis) for name in strongest]


def _picture(draw: Draw, analysis: Analysis) -> Picture:
    style = files("coursekit") / "plots" / "course.mplstyle"
    with as_file(style) as path, matplotlib.style.context(path):
        figure = Figure(figsize=(4.8, 3.3))
        caption = draw(analysis, figure.subplots())
        figure.savefig(content := io.BytesIO(), format="png", dpi=150, metadata={"Software": None})
    return Picture(base64.b64encode(content.getvalue()).decode(), caption)


def _held_out(analysis: Analysis) -> pd.DataFrame:
    """Each row's first prediction by a fit that never saw it."""
    return analysis.run["validation"].predictions.drop_duplicates("row")


def _response(analysis: Analysis) -> str:
    is_share = analysis.plan.kind in ("share", "logistic")
    return "share of events" if is_share else plain(analysis.results["response"])


def _predictions(analysis: Analysis, ax: Axes) -> str:
    held = _held_out(analysis)
    if analysis.plan.kind == "logistic":
        _probabilities(held, ax)
        return (
            "The probabilities given to hidden rows. The less the two colours overlap, the better."
        )
    marks.cloud(ax, held.predicted.to_numpy(), held.observed.to_numpy())
    middle = held.observed.mean()
    ax.axline((middle, middle), slope=1, **marks.REFERENCE)
    ax.set(xlabel="predicted, while the row was hidden", ylabel=f"true {_response(analysis)}")
    return "Each dot is a row. Perfect predictions would lie on the dashed line."


def _probabilities(held: pd.DataFrame, ax: Axes) -> None:
    bins = np.linspace(0, held.predicted.max(), 26).tolist()
    for code, label in enumerate(["other rows", "events"]):
        values = held.predicted[held.observed == code]
        ax.hist(values, bins, weights=np.ones(len(values)) / len(values), alpha=0.6, label=label)
    for axis in ax.xaxis, ax.yaxis:
        axis.set_major_formatter(PercentFormatter(1))
    ax.set(xlabel="probability of an event, by the model", ylabel="share of that kind of row")
    ax.legend()


def _cutoff(analysis: Analysis, ax: Axes) -> str:
    held = _held_out(analysis)
    cutoffs = np.linspace(0, 1, 201)
    for code, label in enumerate(["other rows wrongly flagged", "events caught"]):
        values = np.sort(held.predicted[held.observed == code])
        ax.plot(cutoffs, 1 - values.searchsorted(cutoffs, "right") / len(values), label=label)
    ax.axvline(analysis.results["cutoff"]["value"], **marks.REFERENCE)
    for axis in ax.xaxis, ax.yaxis:
        axis.set_major_formatter(PercentFormatter(1))
    ax.set(xlabel="cut-off")
    ax.legend()
    return "What every other cut-off would do. The dashed line is the one that was used."


def _errors_by(column: pd.Series, analysis: Analysis, ax: Axes) -> None:
    errors = analysis.run["fitted"].residuals
    labels = column.set_axis(range(1, len(column) + 1)).reindex(errors.index)
    means = errors.groupby(labels).mean().sort_values()
    means = means.iloc[np.unique(np.linspace(0, len(means) - 1, MOST_GROUPS).round().astype(int))]
    place = labels.map(pd.Series(range(len(means)), means.index)).astype(float).dropna()
    marks.cloud(ax, place.to_numpy(), errors[place.index].to_numpy())
    ax.plot(means.to_numpy(), "_", color="C3", markersize=9, markeredgewidth=2)
    ax.axhline(0, **marks.REFERENCE)
    shown = [plain(label)[:10] for label in means.index] if len(means) <= 8 else []
    ax.set_xticks(range(len(shown)), shown)
    ax.set(xlabel=plain(column.name), ylabel="true value less prediction", xlim=(-1, len(means)))


def _groups(analysis: Analysis, ax: Axes) -> str:
    _errors_by(analysis.run["table"][analysis.plan.groups], analysis, ax)
    return (
        "Each column of dots is one group, and its dash is their average. The further the dashes "
        "lie from zero, the more a group's rows have in common."
    )


def _overlooked(analysis: Analysis, ax: Axes) -> str:
    _errors_by(analysis.run["table"][analysis.plan.dependence.overlooked[0]], analysis, ax)
    return "If this column did not matter, the average errors (the dashes) would all be near zero."


def _when(analysis: Analysis, ax: Axes) -> np.ndarray:
    data, time = analysis.run["data"], analysis.plan.time
    ax.set(xlabel="row" if time is None else plain(time))
    if time is None or data[time].dtype.kind not in "iufM":
        return np.arange(1, len(data) + 1)
    ax.tick_params("x", labelrotation=30 if data[time].dtype.kind == "M" else 0)
    return data[time].to_numpy()


def _time(analysis: Analysis, ax: Axes) -> str:
    when, held = _when(analysis, ax), _held_out(analysis)
    marks.cloud(ax, when, analysis.run["fitted"].sample.y)
    marks.cloud(ax, when[held.row], held.predicted.to_numpy(), "C1")
    ax.set(ylabel=_response(analysis))
    return "The true values are blue. The predictions, each made from earlier rows, are orange."


def _drift(analysis: Analysis, ax: Axes) -> str:
    when, fitted = _when(analysis, ax), analysis.run["fitted"]
    if not analysis.plan.wanders:
        ax.plot(when, fitted.sample.y, linewidth=1)
        ax.set(ylabel=_response(analysis))
        return "The response over time. Anything else with a trend would seem to go with it."
    ax.plot(when, fitted.residuals.to_numpy(), linewidth=1)
    ax.axhline(0, **marks.REFERENCE)
    ax.set(ylabel="true value less prediction")
    return "The model's errors over time. Sound ones would cross zero again and again."


def _values(analysis: Analysis, ax: Axes) -> str:
    y = analysis.run["fitted"].sample.y
    is_few = analysis.plan.kind == "count" and y.max() <= 40
    ax.hist(y, (np.arange(y.max() + 2) - 0.5).tolist() if is_few else 40)
    ax.set(xlabel=_response(analysis), ylabel="rows")
    return "How many rows have each value."


def _gaps(analysis: Analysis, ax: Axes) -> str:
    gaps = pd.Series(analysis.results["missing"]).nlargest(10)[::-1]
    ax.barh([plain(name)[:24] for name in gaps.index], gaps, height=0.5)
    ax.set(xlabel="rows with no value", xlim=(0, analysis.results["rows"]["read"]))
    return "The gaps in each column. The axis runs to the whole length of the table."


def _variables(analysis: Analysis, ax: Axes) -> str:
    fitted, coefficients = analysis.run["fitted"], analysis.results["coefficients"]
    lines, rows = effects.table(fitted, analysis.results), []
    for (title, own), positions in zip(lines.items(), fitted.design.terms.values(), strict=True):
        for effect, j in zip(own, positions, strict=False):
            if effect.is_plain:
                # Both ends are values that occur, so that 0 and 1 are a whole step apart.
                ends = np.quantile(fitted.X[:, j], [0.1, 0.9], method="nearest")
                reach = (np.ptp(ends) or np.ptp(fitted.X[:, j])) if effect.is_number else 1
                level = "" if effect.is_number else f": {effect.change.split(' rather')[0]}"[:16]
                name = title[: 28 - len(level)] + level
                rows.append(pd.Series(coefficients[fitted.design.names[j]], name=name) * reach)
    if not rows:
        return ""
    table = pd.DataFrame(rows).rename(columns={"low": "lower", "high": "upper"})
    table = table[table.estimate.abs().rank(ascending=False, method="first") <= 14]
    is_linear = analysis.plan.kind == "linear"
    label = f"difference in {analysis.results['response']}" if is_linear else "lower  ←   →  higher"
    estimates.intervals(table, label, ax, null=0)
    if not is_linear:
        ax.set_xticks([0], ["no effect"])
    return (
        "The effect of going from a low to a high value of each number, or to each label from the "
        "first. A line is a 95% interval: one that crosses the dots allows no effect at all."
    )


def _panel(panel: str, caption: str) -> Draw:
    def draw(analysis: Analysis, ax: Axes) -> str:
        analysis.run["diagnosis"].plot(ax, panel=panel)
        return caption

    return draw


_ERRORS = "Each dot is a row's error (its residual), against its prediction (its fitted value)."
DRAWINGS: dict[str, Draw] = {
    "baseline": _predictions,
    "cutoff": _cutoff,
    "groups": _groups,
    "overlooked": _overlooked,
    "time": _time,
    "drift": _drift,
    "counts": _values,
    "zeros": _values,
    "scale": _values,
    "missing values": _gaps,
    "variables": _variables,
    "calibration": _panel("calibration", "Honest probabilities would follow the diagonal."),
    "log-odds": _panel(
        "binned_residuals",
        "Each dot is the average error of rows with like probabilities. With the right shape, "
        "most would lie in the band.",
    ),
    "linearity": _panel("residuals", f"{_ERRORS} With the right shape, the trend would be flat."),
    "outliers": _panel(
        "observed", "Each row's true value against its prediction. An outlier is far from the line."
    ),
    "variance": _panel(
        "scale_location",
        "The size of each row's error, against its prediction. With even errors, the trend would "
        "be level.",
    ),
    "normality": _panel(
        "qq", "The errors in order of size. Under a bell curve they would follow the straight line."
    ),
    "influence": _panel(
        "influence",
        "The numbered rows move the model the most. Rows high or low in the picture are badly "
        "predicted.",
    ),
    "collinearity": _panel(
        "vif", "The longer a bar (its VIF), the better the other predictors can stand in for it."
    ),
}
