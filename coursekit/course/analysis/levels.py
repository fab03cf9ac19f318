"""Merging rare levels. A fit cannot predict a level that none of its training rows had."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

POOL = "{rare}"  # It sorts after letters, so it does not become the level of reference.

Merges = dict[str, dict[Any, Any]]  # by column, what each rare level becomes


def ever_bolder(data: pd.DataFrame, factors: list[str], groups: str | None) -> Iterator[Merges]:
    """Ways to merge the rare levels of these columns, the gentlest first."""
    units, last = len(data) if groups is None else data[groups].nunique(), None
    for least in (5, 10, 20) if units >= 100 else (2, 3, 5, 10):
        merges = {name: into for name in factors if (into := _merge(data, name, groups, least))}
        if merges != last:
            yield (last := merges)


def _merge(data: pd.DataFrame, column: str, groups: str | None, least: int) -> dict[Any, Any]:
    """Rare labels are pooled, or else join the commonest. A rare number joins its neighbour."""
    by_level = data.groupby(column)
    counts = by_level.size() if groups is None else by_level[groups].nunique()
    rare, common = counts.index[counts < least].tolist(), counts.index[counts >= least].tolist()
    if data[column].dtype.kind in "biuf":
        stays = common or counts.nlargest(1).index.tolist()
        into = {level: stays[np.abs(np.array(stays, float) - level).argmin()] for level in rare}
    else:
        pooled = data[data[column].isin(rare)]
        size = len(pooled) if groups is None else pooled[groups].nunique()
        into = dict.fromkeys(rare, POOL if size >= least else counts.idxmax())
    return {level: new for level, new in into.items() if level != new}
