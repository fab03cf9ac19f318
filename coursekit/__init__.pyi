from . import datasets, diagnostics, metrics, simulate
from .bootstrapping import bootstrap
from .crossval import cross_validate
from .diagnostics import calibration, diagnose, effects, term_tests
from .error_estimates import bootstrap_error
from .errors import InputError, StatisticalWarning
from .metrics import (
    Metric,
    confusion_matrix,
    cost,
    decision_curve,
    precision_recall_curve,
    roc_curve,
)
from .models import OLS, Custom, Estimator, Logit, Poisson
from .permutation import permutation_test
from .plots.splits import plot_splits
from .prediction import prediction_uncertainty
from .selection import compare, compare_fitted, learning_curve, validation_curve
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
from .tuning import Lasso, Recalibrated, Ridge, Tuned, TunedCutoff
from .validation import validate

__all__ = [
    "OLS",
    "Bootstrap",
    "Custom",
    "Estimator",
    "GroupKFold",
    "InputError",
    "KFold",
    "Lasso",
    "LeaveOneGroupOut",
    "LeaveOneOut",
    "LeavePOut",
    "Logit",
    "Metric",
    "Poisson",
    "Recalibrated",
    "Ridge",
    "StatisticalWarning",
    "StratifiedKFold",
    "TimeSeriesSplit",
    "Tuned",
    "TunedCutoff",
    "bootstrap",
    "bootstrap_error",
    "calibration",
    "compare",
    "compare_fitted",
    "confusion_matrix",
    "cost",
    "cross_validate",
    "datasets",
    "decision_curve",
    "diagnose",
    "diagnostics",
    "effects",
    "learning_curve",
    "metrics",
    "permutation_test",
    "plot_splits",
    "precision_recall_curve",
    "prediction_uncertainty",
    "read_table",
    "roc_curve",
    "simulate",
    "split_data",
    "term_tests",
    "validate",
    "validation_curve",
]
