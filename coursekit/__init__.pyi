from . import datasets, diagnostics, metrics, simulate
from .bootstrapping import bootstrap
from .crossval import cross_validate
from .diagnostics import calibration, diagnose
from .error_estimates import bootstrap_error
from .errors import InputError, StatisticalWarning
from .metrics import Metric, confusion_matrix, cost, precision_recall_curve, roc_curve
from .models import OLS, Custom, Estimator, Logit
from .plots.splits import plot_splits
from .prediction import prediction_uncertainty
from .selection import compare, learning_curve, validation_curve
from .splitters import (
    Bootstrap,
    GroupKFold,
    KFold,
    LeaveOneGroupOut,
    LeaveOneOut,
    LeavePOut,
    StratifiedKFold,
    TimeSeriesSplit,
    split_data,
)
from .tables import read_table
from .tuning import Tuned, TunedCutoff

__all__ = [
    "OLS",
    "Bootstrap",
    "Custom",
    "Estimator",
    "GroupKFold",
    "InputError",
    "KFold",
    "LeaveOneGroupOut",
    "LeaveOneOut",
    "LeavePOut",
    "Logit",
    "Metric",
    "StatisticalWarning",
    "StratifiedKFold",
    "TimeSeriesSplit",
    "Tuned",
    "TunedCutoff",
    "bootstrap",
    "bootstrap_error",
    "calibration",
    "compare",
    "confusion_matrix",
    "cost",
    "cross_validate",
    "datasets",
    "diagnose",
    "diagnostics",
    "learning_curve",
    "metrics",
    "plot_splits",
    "precision_recall_curve",
    "prediction_uncertainty",
    "read_table",
    "roc_curve",
    "simulate",
    "split_data",
    "validation_curve",
]
