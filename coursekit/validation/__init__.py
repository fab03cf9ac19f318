"""The validation report of a prediction model, on its own rows or on a second cohort."""

from coursekit.validation.estimates import validate
from coursekit.validation.result import Validation

__all__ = ["Validation", "validate"]
