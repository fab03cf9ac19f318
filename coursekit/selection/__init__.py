"""Choosing among models."""

from coursekit.selection.comparison import Comparison, compare
from coursekit.selection.curves import learning_curve, validation_curve
from coursekit.selection.paired import compare_fitted

__all__ = ["Comparison", "compare", "compare_fitted", "learning_curve", "validation_curve"]
