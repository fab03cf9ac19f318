"""Drawing for the welcome page."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from numpy.polynomial import Polynomial

from coursekit.course.figures.layout import panels, wide
from coursekit.course.figures.shapes import arrow, box, canvas
from coursekit.plots.canvas import BESIDE
from coursekit.simulate import Population

STEPS = [
    ("Explore", "plot the data", (0.7, 2.05), "C0"),
    ("Fit", "estimate a model", (2.45, 2.05), "C0"),
    ("Diagnose", "look for its faults", (4.2, 2.05), "C1"),
    ("Revise", "change the model", (3.325, 0.5), "C1"),
    ("Infer", "what is related,\nand how surely?", (6.25, 2.05), "C2"),
    ("Predict", "what comes next,\nand how far off?", (6.25, 0.5), "C2"),
]


def cycle() -> None:
    """The modelling cycle, from exploring to predicting."""
    ax = canvas(7, 2.6)
    for name, gloss, (x, y), colour in STEPS:
        box(ax, (x, y), (1.3, 0.85), colour=colour)
        ax.text(x, y + 0.2, name, ha="center", va="center", fontsize=11, weight="bold")
        ax.text(x, y - 0.14, gloss, ha="center", va="center", fontsize=9)
    arrow(ax, (1.35, 2.05), (1.8, 2.05))
    arrow(ax, (3.1, 2.05), (3.55, 2.05))
    arrow(ax, (4.85, 2.05), (5.6, 2.05))
    arrow(ax, (6.25, 1.625), (6.25, 0.925))
    arrow(ax, (4.4, 1.625), (3.975, 0.5), bend=-0.35)
    arrow(ax, (2.675, 0.5), (2.25, 1.625), bend=-0.35)
    ax.text(5.2, 2.12, "good\nenough", ha="center", va="bottom", fontsize=9, style="italic")
    ax.text(4.5, 1.0, "a fault", va="center", fontsize=9, style="italic")


def cars(seen: pd.DataFrame, unseen: pd.DataFrame, curve: Polynomial, title: str) -> None:
    """A curve through the cars that it was fitted to, among those that it was not."""
    _, ax = plt.subplots()
    ax.plot("horsepower", "mpg", ".", data=unseen, color="C2", alpha=0.4, label="unseen cars")
    ax.plot("horsepower", "mpg", "o", data=seen, color="C0", label="seen cars")
    horsepower = np.linspace(45, 230, 400)
    ax.plot(horsepower, curve(horsepower), color="C3", label="fitted curve")
    ax.set(xlabel="Horsepower", ylabel="Miles per gallon", ylim=(0, 50), title=title)
    ax.legend(**BESIDE)


def curves_of_degrees(seen: pd.DataFrame, curves: Mapping[int, Polynomial]) -> None:
    """A panel for each degree: its curve, and each car's miss."""
    axes = panels(len(curves))
    power, mpg = seen["horsepower"], seen["mpg"]
    grid = np.linspace(power.min(), power.max(), 200)
    for ax, (degree, curve) in zip(axes, curves.items(), strict=True):
        ax.vlines(power, mpg, curve(power), color="0.6", linewidth=1)
        ax.plot(power, mpg, "oC0", grid, curve(grid), "C3")
        ax.set(title=f"Degree {degree}", xlabel="Horsepower", ylim=(0, 50))
    axes[0].set_ylabel("Miles per gallon")


def taking_turns(rows: int) -> None:
    """Cross-validation: the first turns and the last, each of which hides one of the cars."""
    ax = wide(1.7)
    for y, hidden in zip([0, 1, 2, 4], [0, 1, 2, rows - 1], strict=True):
        colours = ["C1" if car == hidden else "C0" for car in range(rows)]
        ax.scatter(range(rows), [y] * rows, 170, colours, marker="s")
    ax.set_yticks(range(5), ["Turn 1", "Turn 2", "Turn 3", "…", f"Turn {rows}"])
    ax.set(xticks=[], ylim=(4.6, -0.6), frame_on=False)
    ax.tick_params(length=0)


def many_lines(lines: np.ndarray, whole: float, shown: int = 40) -> None:
    """The first few `lines`, each a slope and an intercept, and all their slopes about `whole`."""
    left, right = panels(2, share=False)
    ends = np.array([45, 230])
    left.plot(ends, np.outer(ends, lines[:shown, 0]) + lines[:shown, 1], "C0", alpha=0.35, lw=1)
    left.set(title=f"{shown} of the lines", xlabel="Horsepower", ylabel="Miles per gallon")
    left.set_ylim(0, 45)
    right.hist(lines[:, 0], 40)
    right.axvline(whole, color="black", linestyle="--")
    right.set(title=f"All {len(lines):,} slopes", xlabel="Slope", ylabel="Analysts")


def invented(populations: Mapping[str, Population], rows: int, seed: int) -> None:
    """A panel for each population: one sample, and the true line."""
    axes, ends = panels(len(populations)), pd.DataFrame({"x": [-3, 3]})
    for ax, (title, population) in zip(axes, populations.items(), strict=True):
        ax.plot("x", "y", ".", data=population.sample(rows, seed), alpha=0.7)
        ax.plot(ends["x"], population.mean(ends), "k--")
        ax.set(title=title, xlabel="x")
    axes[0].set_ylabel("y")
