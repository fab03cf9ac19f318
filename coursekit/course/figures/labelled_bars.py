"""A small table as a bar chart, for a slide."""

import matplotlib.pyplot as plt
import pandas as pd


def labelled_bars(
    table: pd.DataFrame | pd.Series, label: str, style: str = "{:.0%}", target: float | None = None
) -> None:
    """A group of bars for each row, with each value written in `style`, and a line at `target`."""
    table = pd.DataFrame(table)
    _, ax = plt.subplots(figsize=(7.25, min(2.8, 1.1 + 0.28 * table.size)))
    table.plot.barh(ax=ax, width=0.85, legend=False)
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 0}  # hides the line behind a value
    for bars in ax.containers:
        ax.bar_label(bars, fmt=style, padding=4, bbox=backing)  # type: ignore[arg-type]
    if target is not None:
        ax.axvline(target, color="black", linestyle="--", linewidth=1.2)
    if table.shape[1] > 1:
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    ax.set(xlabel=label, ylabel="", xticks=[])
    ax.margins(x=0.12)
    ax.grid(False)
    ax.tick_params(axis="y", length=0)
    ax.invert_yaxis()
