"""The arguments that many functions share, each explained once.

In the docstring of a `@documented` function or class, a line such as `$rng` stands for the entry
of that name below, and `help` shows the entry in its place.
"""

import re
import textwrap
from typing import TypeVar

T = TypeVar("T")

ENTRIES = """
model : Model
    An unfitted model, such as `ck.OLS("y ~ x")`.
models : dict
    Unfitted models by name, listed from the simplest to the most complex.
data : DataFrame
    The table, with a row for each case. Rows that lack a value that is needed are dropped,
    with a warning.
formula : str
    The response and its predictors, such as `"y ~ a + log(b)"`.
cv : int, splitter or list of (train, test) positions
    A number of folds, or a splitter, ours or scikit-learn's. A number of folds shuffles the
    rows, and for a classifier gives every fold the same mix of classes.
metric : str or Metric, optional
    The score to use. The default is the MSE of a regression, the deviance of counts, and the Brier
    score of a classifier, or its accuracy if it gives no probabilities.
metrics : str, Metric or a list of them, optional
    The scores to report. The default is mse, rmse, mae and r2 for a regression, and accuracy,
    auc, brier and log_loss for a classifier. For counts it is the deviance, rmse and mae.
n_resamples : int
    How many resamples to draw. With more, the answer depends less on the seed.
level : float
    The confidence level, such as 0.95.
observed : array or Series
    What happened in each row.
probability : array or Series
    The predicted probability of the event in each row.
event : label, optional
    The class that counts as the event. An outcome of 0 and 1, or True and False, needs none.
cutoff : float
    A row is classed as the event when its probability is greater than this.
residuals : array or Series
    The residuals of a fit, one for each row.
rng : int or numpy.random.Generator, optional
    The seed. One seed always gives one answer; without one, each call draws afresh.
groups : str, optional
    The column that says which rows belong together, such as the visits of one patient. A
    group is then never divided.
engine : {"auto", "refit"}
    "auto" takes an exact shortcut where there is one. "refit" fits every training set in the
    plain loop, and gives the same answer.
n_jobs : int
    How many workers share the work, or -1 for one on each core. It never changes the answer.
ax : matplotlib Axes, optional
    Where to draw. The default is a new figure.
Axes
    The axes that were drawn on.
HypothesisTest
    The `.statistic`, its `.pvalue` and, where it has them, its degrees of freedom `.df`.
"""
SHARED = {entry.split()[0]: entry for entry in re.split(r"\n(?=\w)", ENTRIES.strip())}


def documented(thing: T) -> T:
    """Write out each `$name` in the docstring of a function, or of a class and its methods."""
    for each in [thing, *vars(thing).values()] if isinstance(thing, type) else [thing]:
        if callable(each) and "$" in (each.__doc__ or ""):
            each.__doc__ = re.sub(r"(?m)^( *)\$(\w+)$", _entry, each.__doc__ or "")
    return thing


def _entry(line: re.Match) -> str:
    return textwrap.indent(SHARED[line[2]], line[1])
