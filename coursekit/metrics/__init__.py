"""Metrics. Each can be named, as in `metrics="mse"`, or called: `ck.metrics.mse(y, predicted)`.

With e = y − ŷ, p a predicted probability, and TP, FP, FN, TN the confusion matrix:

    mse                mean of e²                 accuracy      (TP + TN) / n
    rmse               √mse                       error_rate    (FP + FN) / n
    mae                mean of |e|                recall        TP / (TP + FN)
    r2                 1 − Σe² / Σ(y − ȳ)²        specificity   TN / (TN + FP)
    brier              mean of (y − p)²           precision     TP / (TP + FP)
    log_loss           mean of −log P(observed)   npv           TN / (TN + FN)
    auc                P(event outscores other)   f1            2TP / (2TP + FP + FN)
    balanced_accuracy  (recall + specificity) / 2

For counts, `deviance` is the mean of 2 (y log(y / ŷ) − y + ŷ). For events out of trials,
`deviance_per_trial` is each row's binomial deviance over its trials, so that every row counts once.

Of three or more classes, the most probable is the one predicted. Balanced accuracy is then the mean
recall, AUC is the mean for each class against the rest, and the Brier score is summed over the
classes, so it runs from 0 to 2.

>>> ck.metrics.recall(["no", "yes", "yes"], [0.2, 0.4, 0.9], cutoff=0.5, event="yes")
0.5
"""

from dataclasses import replace

from coursekit.errors import InputError, require_choice
from coursekit.metrics.confusion import (
    accuracy,
    balanced_accuracy,
    confusion_matrix,
    cost,
    error_rate,
    f1,
    npv,
    precision,
    recall,
    specificity,
)
from coursekit.metrics.counts import deviance, deviance_per_trial
from coursekit.metrics.curves import precision_recall_curve, roc_curve
from coursekit.metrics.decision import decision_curve, net_benefit
from coursekit.metrics.metric import Metric
from coursekit.metrics.names import usual_name
from coursekit.metrics.probability import auc, brier, log_loss
from coursekit.metrics.regression import mae, mse, r2, rmse

__all__ = [
    "Metric",
    "confusion_matrix",
    "cost",
    "decision_curve",
    "get",
    "net_benefit",
    "precision_recall_curve",
    "roc_curve",
]

FOR_NUMBERS = (mse, rmse, mae, r2)
FOR_CLASSES = (accuracy, error_rate, balanced_accuracy, recall, specificity, precision, npv, f1)
FOR_COUNTS = (deviance, deviance_per_trial)
BY_NAME = {m.name: m for m in (*FOR_NUMBERS, *FOR_CLASSES, auc, brier, log_loss, *FOR_COUNTS)}
sensitivity = replace(recall, name="sensitivity")


def get(metric: str | Metric) -> Metric:
    """Look up a metric by its name.

    Parameters
    ----------
    metric : str or Metric
        A name such as "mse", or an everyday one such as "sensitivity" or "ROC AUC". A `Metric` is
        returned as it is.

    Returns
    -------
    Metric
        The metric of that name.

    Examples
    --------
    >>> ck.metrics.get("mse")
    <mse: lower is better>
    """
    if isinstance(metric, Metric):
        return metric
    if not isinstance(metric, str):
        raise InputError(
            f"A metric is a name or a ck.Metric; got {metric!r}. Wrap a function of your own as "
            "ck.Metric('name', function=..., greater_is_better=...)."
        )
    name = usual_name(metric)
    if name.startswith("neg_") and usual_name(name[4:]) in BY_NAME:
        raise InputError(f"Scores are never negated here. Use {usual_name(name[4:])!r}.")
    require_choice("metric", name if name in BY_NAME else metric, BY_NAME)
    # The score is listed under the name that was asked for.
    return BY_NAME.get(metric) or replace(BY_NAME[name], name=metric)
