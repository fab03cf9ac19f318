"""Figures for the chapter on the bootstrap."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter
from scipy import stats

from coursekit.bootstrapping import BootstrapResult, Interval
from coursekit.course.figures.shapes import arrow, box, canvas
from coursekit.plots.canvas import ABOVE, BESIDE, names_down
from coursekit.plots.marks import TRUTH

Points = tuple[np.ndarray, np.ndarray]


def two_worlds() -> None:
    """Sampling from the population, above resampling from the sample."""
    ax = canvas(7, 2.9)
    real = [
        "Population\ntrue value $\\theta$",
        "One sample\nof $n$ rows",
        "Estimate\n$\\hat\\theta$",
    ]
    mirrored = [
        "The sample\ntrue value $\\hat\\theta$",
        "$B$ resamples\nof $n$ rows",
        "Replicates\n$\\hat\\theta^*_1, \\ldots, \\hat\\theta^*_B$",
    ]
    for y, texts, colours, verb in [
        (2.1, real, ["0.4", "C0", "C0"], "draw"),
        (0.75, mirrored, ["C0", "C4", "C4"], "draw with\nreplacement"),
    ]:
        for x, text, colour in zip((0.9, 3.5, 6.1), texts, colours, strict=True):
            box(ax, (x, y), (1.5, 0.7), text, colour)
        for x, label in ((2.2, verb), (4.8, "compute")):
            arrow(ax, (x - 0.53, y), (x + 0.53, y))
            ax.text(x, y + 0.07, label, ha="center", va="bottom", fontsize=9)
    arrow(ax, (3.1, 1.73), (1.1, 1.13), colour="C0")
    ax.text(2.4, 1.38, "stands in for the population", color="C0", fontsize=9, va="center")
    ax.text(0.15, 2.6, "Real world", weight="bold")
    ax.text(0.15, 0.15, "Bootstrap world", weight="bold")


def bag(drawn: np.ndarray) -> None:
    """The rows of a sample, one resample of them, and the rows that it leaves out."""
    ax, n = canvas(7, 2.7), len(drawn)
    x, size = np.linspace(1.45, 6.7, n), (min(0.38, 4.6 / n), 0.38)
    for place, row in enumerate(np.sort(drawn)):
        box(ax, (x[place], 1.2), size, str(row))
        arrow(ax, (x[row], 2.15), (x[place], 1.4), colour="0.55")
    for row in range(n):
        box(ax, (x[row], 2.35), size, str(row), "C0" if row in drawn else "C1")
        if row not in drawn:
            box(ax, (x[row], 0.35), size, str(row), "C1")
    for y, label in ((2.35, "Sample"), (1.2, "Resample\n(sorted)"), (0.35, "Out of bag")):
        ax.text(0.1, y, label, va="center")


def against_the_truth(
    estimates: Sequence[float], truth: float, results: Sequence[BootstrapResult]
) -> None:
    """A sampling distribution, under the bootstrap distributions of a few samples."""
    _, ax = plt.subplots()
    label = f"real: SE {np.std(estimates):.3f}"
    ax.hist(estimates, 30, density=True, histtype="stepfilled", color="0.85", label=label)
    for j, result in enumerate(results):
        label = f"historian {j + 1}: SE {result.standard_error:.3f}"
        colour = f"C{j}"
        ax.hist(
            result.replicates, 20, density=True, histtype="step", lw=1.6, color=colour, label=label
        )
        ax.plot(result.estimate, 0, "^", color=colour, ms=9, clip_on=False, zorder=3)
    ax.axvline(truth, label="true share", **TRUTH)
    ax.set(xlabel="share of income that goes to the richest fifth", ylabel="density", yticks=[])
    ax.legend(**BESIDE)


def five_intervals(
    intervals: Mapping[str, Interval],
    by_hand: Mapping[str, np.ndarray],
    estimate: float,
    level: float = 0.95,
) -> None:
    """The helper's intervals as bars, with the ends that were found by hand."""
    _, ax = plt.subplots(figsize=(7, 2.9))
    rows = np.arange(len(intervals))
    low, high = np.transpose(list(intervals.values()))
    ax.hlines(rows, low, high, color="C0", linewidth=7, label="coursekit")
    ends = np.ravel([by_hand[name] for name in intervals])
    ax.plot(ends, rows.repeat(2), "|", color="C3", ms=15, mew=2, label="by hand")
    ax.axvline(estimate, color="black", linewidth=1.2, label="estimate")
    _name_rows(ax, list(intervals))
    ax.set_xlabel(f"{100 * level:g}% interval for the mean bilirubin (mg/dl)")
    ax.legend(**ABOVE)


def misses(coverage: pd.DataFrame, level: float = 0.95) -> None:
    """How often each interval lay below the truth, and how often above."""
    _, axes = plt.subplots(1, 2, figsize=(7, 2.9), sharex=True, sharey=True)
    titles = {"too_low": "Wholly below the truth", "too_high": "Wholly above the truth"}
    for ax, (column, title) in zip(axes, titles.items(), strict=True):
        ax.barh(range(len(coverage)), coverage[column], 0.6, color="C0")
        ax.axvline((1 - level) / 2, label="promised", **TRUTH)
        ax.set(title=title, xlabel="share of samples")
        ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    _name_rows(axes[0], list(coverage.index))
    axes[1].legend(loc="lower right")


def regressions(data: Points, resamples: Mapping[str, Points]) -> None:
    """The data and one resample of each kind, as distances from the data's own line."""
    figure, axes = plt.subplots(2, 2, figsize=(7, 4.8), sharex=True, sharey=True)
    line = np.poly1d(np.polyfit(*data, deg=1))
    panels = {"The data": data} | {f"A {name} resample": xy for name, xy in resamples.items()}
    for ax, (title, (x, y)) in zip(axes.flat, panels.items(), strict=True):
        ax.plot(x, y - line(x), ".", color="C0", alpha=0.6, markeredgewidth=0, markersize=7)
        ax.axhline(0, color="C1", linewidth=1.2)
        ax.set(title=title, xscale="log")
        ax.set_xticks([500, 1000, 2000, 4000], ["500", "1,000", "2,000", "4,000"])
        ax.minorticks_off()
    figure.supxlabel("income (francs, on a log scale)", fontsize=10)
    figure.supylabel("food bill less the fitted value (francs)", fontsize=10)


def seeds(answers: Mapping[int, pd.DataFrame], shown: int = 30, level: float = 0.95) -> None:
    """The intervals that different seeds give, in a panel for each number of resamples."""
    _, (axes,) = plt.subplots(1, len(answers), figsize=(7, 3), sharey=True, squeeze=False)
    for ax, (size, runs) in zip(axes, answers.items(), strict=True):
        first = runs.head(shown)
        ax.vlines(first.index, first["low"], first["high"], color="C0")
        ax.set(title=f"B = {size:,}", xlabel="analyst", xticks=[])
    axes[0].set_ylabel(f"{100 * level:g}% interval (mg/dl)")


def maxima(real_gaps: np.ndarray, bootstrap_gaps: np.ndarray) -> None:
    """How far a maximum falls short of its target, in each of the two worlds."""
    _, (left, right) = plt.subplots(1, 2, figsize=(7, 3), sharex=True, sharey=True)
    reach = np.quantile(np.r_[real_gaps, bootstrap_gaps], 0.998)
    bins = np.linspace(0, reach, 40).tolist()
    left.hist(real_gaps, bins, weights=np.full(len(real_gaps), 1 / len(real_gaps)), color="0.6")
    gaps, counts = np.unique(bootstrap_gaps, return_counts=True)
    right.vlines(gaps, 0, counts / counts.sum(), color="C0", linewidth=3)
    left.set(title="New samples", xlabel="gap below the true limit", ylabel="share")
    right.set(title="Resamples", xlabel="gap below the sample's maximum")
    right.set_xlim(-0.04 * reach, reach)
    left.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def richest_fifth(incomes: np.ndarray) -> None:
    """The households from poorest to richest, with the richest fifth picked out."""
    _, ax = plt.subplots(figsize=(7.25, 2.3))
    ordered, rest = np.sort(incomes), len(incomes) - len(incomes) // 5
    edges = np.arange(len(incomes) + 1)
    ax.stairs(ordered[:rest], edges[: rest + 1], fill=True, color="C0", label="the rest")
    ax.stairs(ordered[rest:], edges[rest:], fill=True, color="C1", label="the richest fifth")
    ax.set(xlabel="households, from poorest to richest", ylabel="income (francs)")
    ax.legend(loc="upper left")


def growing(replicates: np.ndarray, count: int, estimate: float) -> None:
    """The first `count` replicates, on an axis that has room for them all."""
    _, ax = plt.subplots(figsize=(7.25, 2.1))
    first = replicates[:count]
    ax.hist(first, np.histogram_bin_edges(replicates, 45).tolist(), color="C0")
    ax.axvline(estimate, color="black", linewidth=1.2, label="estimate")
    ax.set(xlabel="top share in a resample", ylabel="resamples")
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.yaxis.set_major_locator(MaxNLocator(3, integer=True))
    ax.legend(title=f"SD: {100 * first.std(ddof=1):.2f} points", loc="upper right")


def patients(levels: np.ndarray) -> None:
    """A dot for each patient's bilirubin, stacked to the nearest half unit, and their mean."""
    _, ax = plt.subplots(figsize=(7.25, 1.5))
    rounded = pd.Series(np.round(2 * levels) / 2)
    ax.plot(rounded, rounded.groupby(rounded).cumcount(), "o", markersize=8)
    ax.axvline(levels.mean(), color="black", linewidth=1.2, label=f"mean: {levels.mean():.1f}")
    ax.set(xlabel="bilirubin (mg/dl)", yticks=[], ymargin=0.2)
    ax.spines["left"].set_visible(False)
    ax.legend(loc="upper right")


def under_replicates(result: BootstrapResult, methods: Sequence[str], level: float) -> None:
    """The replicates of a mean, with each method's interval beneath. The last is in orange."""
    strip = 0.2 * len(methods)
    _, (above, below) = plt.subplots(
        2, figsize=(7.25, 1.6 + strip), sharex=True, height_ratios=[max(1.2 - strip, 0.6), strip]
    )
    above.hist(result.replicates, 50, color="C5")
    above.set_axis_off()
    for row, method in enumerate(methods):
        low, high = result.interval(level, method)
        below.hlines(row, low, high, color="C1" if method == methods[-1] else "C0", linewidth=7)
        below.text(low - 0.05, row, f"{low:.1f}", ha="right", va="center")
        below.text(high + 0.05, row, f"{high:.1f}", va="center")
    for ax in above, below:
        ax.axvline(result.estimate, color="black", linewidth=1.2)
    _name_rows(below, list(methods))
    below.set(xlabel="mean bilirubin (mg/dl)", xlim=(0.5, None))


def t_ratios(t_star: np.ndarray, tails: np.ndarray) -> None:
    """The studentized errors of the resamples, with their quantiles at `tails`."""
    _, ax = plt.subplots(figsize=(7.25, 1.8))
    ax.hist(t_star, 80, range=(np.quantile(t_star, 0.005), t_star.max()), color="C5")
    for tail, end in zip(tails, np.quantile(t_star, tails), strict=True):
        ax.axvline(end, color="C3")
        ax.text(end, 1.03, f"{tail:.1%} below", ha="center", transform=ax.get_xaxis_transform())
    ax.set(xlabel="t*, a resample's error in units of its own SE", yticks=[])
    ax.spines["left"].set_visible(False)


def pulls(values: np.ndarray, d: np.ndarray) -> None:
    """How far each patient pulls the mean, from the lowest value to the highest."""
    _, ax = plt.subplots(figsize=(7.25, 1.6))
    ordered = d[np.argsort(values)]
    ax.bar(range(len(d)), ordered, color=["C1" if pull > 0 else "C0" for pull in ordered])
    ax.axhline(0, color="black", linewidth=1)
    ax.set(xlabel="patients, from lowest bilirubin to highest", ylabel="pull", xticks=[])


def multipliers(df: float, level: float) -> None:
    """Student's multiplier against the degrees of freedom, marked at `df`."""
    _, ax = plt.subplots(figsize=(7.25, 1.8))
    counts, tail = np.linspace(3, 40, 150), (1 + level) / 2
    ax.plot(counts, stats.t.ppf(tail, counts), label="Student's t")
    ax.axhline(z := stats.norm.ppf(tail), label=f"{z:.2f}, for a known SE", **TRUTH)
    ax.plot(df, stats.t.ppf(tail, df), "o", color="C1", markersize=9, label="our patients")
    ax.set(xlabel="degrees of freedom", ylabel="multiplier")
    ax.legend(loc="upper right")


def _name_rows(ax: Axes, names: list[str]) -> None:
    names_down(ax, [name.replace("bca", "BCa") for name in names])
