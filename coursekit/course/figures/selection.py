"""Figures for the chapter on model selection."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.patches import Rectangle

from coursekit.course.figures.shapes import arrow, box, canvas


def boundaries(fits: Mapping[str, Any], rows: pd.DataFrame, x: str, y: str, label: str) -> None:
    """A panel for each fitted classifier: the rows, and the line between its two verdicts."""
    across, up = np.meshgrid(*(np.linspace(rows[v].min(), rows[v].max(), 70) for v in (x, y)))
    grid = pd.DataFrame({x: across.ravel(), y: up.ravel()})
    figure, panels = plt.subplots(1, len(fits), figsize=(9, 3), sharex=True, sharey=True)
    for ax, (name, fitted) in zip(panels, fits.items(), strict=True):
        for (kind, some), colour in zip(rows.groupby(label), ("C5", "C3"), strict=True):
            ax.plot(some[x], some[y], ".", color=colour, markersize=3, label=kind)
        chance = fitted.predict(grid).to_numpy().reshape(across.shape)
        ax.contour(across, up, chance, [0.5], colors="black", linewidths=1.5)
        ax.set(title=name, xlabel=x.replace("_", " "))
    panels[0].set_ylabel(y.replace("_", " "))
    key = panels[0].get_legend_handles_labels()
    figure.legend(*key, loc="outside lower center", ncols=2, markerscale=3)


def nested_folds(k: int = 5) -> None:
    """The outer folds, with the inner folds of the first outer training set beside them."""
    ax = canvas(8.5, 3.3)
    step, outer_width = 1.6 / k, 3 / k
    height = 0.78 * step
    for left, width, held, title in [
        (0.2, outer_width, "C2", "Outer loop: scores the choosing"),
        (5.2, 2.4 / k, "C1", "Inner loop: chooses"),
    ]:
        ax.text(left, 3.05, title, fontsize=11)
        for row, fold in np.ndindex(k, k):
            corner = (left + fold * width, 2.85 - height - step * row)
            colour = held if fold == row else "C0"
            ax.add_patch(Rectangle(corner, width, height, facecolor=colour, edgecolor="white"))
    corner = (0.2 + outer_width, 2.82 - height)
    ax.add_patch(Rectangle(corner, 3 - outer_width, height + 0.06, fill=False, linewidth=1.5))
    arrow(ax, (3.25, 2.85 - height / 2), (5.15, 2.85 - height / 2))
    ax.text(4.2, 2.73 - height / 2, "only these rows,\ncut into new folds", ha="center", va="top")
    arrow(ax, (6.4, 1.28), (6.4, 0.92))
    box(ax, (6.4, 0.55), (3.2, 0.7), "Pick a winner, and refit it\nto all the outlined rows", "C1")
    arrow(ax, (4.8, 0.55), (3.4, 0.55))
    box(ax, (1.8, 0.55), (3.2, 0.7), "Score it on the green fold,\nthen go to the next line", "C2")


def procedure() -> None:
    """From all the rows to one reported score."""
    ax = canvas(8.5, 2.5)
    steps = [
        ("1. Split", "C6"),
        ("2. Cross-validate\nthe candidates", "C1"),
        ("3. Repeat,\nthen choose", "C1"),
        ("4. Refit on training\nand validation", "C0"),
        ("5. Test once", "C2"),
    ]
    for step, (text, colour) in enumerate(steps):
        centre = 0.8 + 1.72 * step
        box(ax, (centre, 1.9), (1.45, 0.8), text, colour, fontsize=9.5)
        if step:
            arrow(ax, (centre - 1, 1.9), (centre - 0.72, 1.9))
    box(ax, (4.24, 0.5), (3.4, 0.5), "The test rows wait, unseen", "C2")
    arrow(ax, (0.8, 1.5), (2.54, 0.5), bend=0.3, colour="C2")
    arrow(ax, (5.94, 0.5), (7.68, 1.5), bend=0.3, colour="C2")


def two_orders() -> None:
    """The same three steps in two orders: genes chosen before the split, and after it."""
    ax = canvas(7.25, 2.2)
    choose, hold, fit = "Choose the genes", "Hold out a fold", "Fit, and score\non the fold"
    orders = [
        (1.65, "Leaks", [(f"{choose}\nfrom all rows", "C3"), (hold, "C1"), (fit, "C6")]),
        (0.55, "Sound", [(hold, "C1"), (f"{choose}\nfrom the rest", "C0"), (fit, "C6")]),
    ]
    for y, verdict, steps in orders:
        ax.text(0.1, y, verdict, va="center", fontsize=13)
        for step, (text, colour) in enumerate(steps):
            centre = 1.85 + 2.2 * step
            box(ax, (centre, y), (1.8, 0.8), text, colour, fontsize=13)
            if step:
                arrow(ax, (centre - 1.3, y), (centre - 0.9, y))


def polynomials(fits: Mapping[int, Any], rows: pd.DataFrame) -> None:
    """A panel for each degree: the rows, and the fitted curve."""
    grid = pd.DataFrame({"x": np.linspace(rows["x"].min(), rows["x"].max(), 200)})
    _, panels = plt.subplots(1, len(fits), figsize=(7.25, 2.4), sharey=True)
    for ax, (degree, fitted) in zip(panels, fits.items(), strict=True):
        ax.plot(rows["x"], rows["y"], ".", color="0.6")
        ax.plot(grid["x"], fitted.predict(grid))
        ax.set(title=f"Degree {degree}", xlabel="x", xticks=[], yticks=[])
    panels[0].set_ylabel("y")
