"""Models that tune themselves. Each is a Model, so nested CV is `cross_validate(Tuned(...))`."""

from coursekit.tuning.cutoff import TunedCutoff
from coursekit.tuning.penalised import Lasso, Ridge
from coursekit.tuning.recalibrated import Recalibrated
from coursekit.tuning.tuned import Tuned

__all__ = ["Lasso", "Recalibrated", "Ridge", "Tuned", "TunedCutoff"]
