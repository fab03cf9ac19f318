"""Which bootstrap estimate of a score can be trusted, for which fit."""

import numpy as np

from coursekit.metrics import Metric
from coursekit.models import Fitted, FittedLogit, FittedOLS
from coursekit.models.glm import FittedGLM

CROWDED = 0.4  # coefficients for each row; a resample holds only 63% of the rows
LEAST_SHRINKAGE = 0.9
LEAST_ROWS = 10  # for each slope; for a classifier, rows of the rarer class


def doubt_about_optimism(fitted: Fitted) -> str | None:
    """Why the optimism correction would flatter this fit, or None if it would not.

    The correction scores each refit on the original rows, 63% of which it was trained on. So it
    finds only part of the overfitting, which is harmless just when there is little to find.
    Van Houwelingen and le Cessie's (1990) factor, (χ² − slopes) / χ², measures that from one fit.
    """
    if not isinstance(fitted, FittedOLS | FittedGLM):
        return "a model other than OLS, Logit or Poisson may memorise its rows"
    if fitted.sample.groups is not None:
        return "the model may learn to recognise its groups"
    if fitted.separated:
        return "the classes are separated"
    y, slopes = fitted.sample.y, fitted.rank - fitted.design.has_intercept
    if isinstance(fitted, FittedLogit):
        rows, kind = min(y.sum(), (1 - y).sum()), "rows of the rarer class"
        chi_square = fitted.null_deviance - fitted.deviance
    elif isinstance(fitted, FittedGLM):
        rows, kind = int((fitted.likelihood.certain == 0).sum()), "informative rows"
        chi_square = (fitted.null_deviance - fitted.deviance) / max(fitted.dispersion, 1)
    else:
        rows, kind = len(y), "rows"
        with np.errstate(all="ignore"):
            chi_square = len(y) * np.log(len(y) * y.var() / fitted.rss)
    if rows < LEAST_ROWS * slopes:
        return f"there are only {rows / slopes:.1f} {kind} for each slope"
    if slopes and not chi_square * (1 - LEAST_SHRINKAGE) >= slopes:
        return "over a tenth of what the model has found may be noise"
    return None


def estimate_to_quote(fitted: Fitted, metric: Metric) -> tuple[str | None, str]:
    """The row of `bootstrap_error` that suits this fit and metric, if any does, and the reason."""
    doubt = doubt_about_optimism(fitted)
    if doubt is None:
        return "optimism_corrected", "The model overfits little."
    if not isinstance(fitted, FittedOLS | FittedGLM) or fitted.sample.groups is not None:
        return "oob", f"It errs on the cautious side. The others can be far too hopeful: {doubt}."
    if fitted.rank > CROWDED * len(fitted.sample):
        return None, "A resample has too few distinct rows for this model. Use ck.cross_validate."
    if metric.needs in ("ranking", "class") or fitted.separated:
        return ".632+", f"The optimism correction would be too hopeful: {doubt}."
    return "optimism_corrected", "It suits a regression's mean loss."
