"""Models: immutable recipes whose `fit(data)` returns something with `predict(data)`."""

from coursekit.models.custom import Custom
from coursekit.models.estimator import Estimator
from coursekit.models.fitted import Fitted
from coursekit.models.logit import FittedLogit, Logit
from coursekit.models.model import Model, shared_sample
from coursekit.models.ols import OLS, FittedOLS
from coursekit.models.poisson import FittedPoisson, Poisson
from coursekit.models.sample import Sample

__all__ = [
    "OLS",
    "Custom",
    "Estimator",
    "Fitted",
    "FittedLogit",
    "FittedOLS",
    "FittedPoisson",
    "Logit",
    "Model",
    "Poisson",
    "Sample",
    "shared_sample",
]
