"""How far a fitted model's assumptions hold: all at once with `diagnose`, or a test at a time."""

from coursekit.diagnostics.binned import binned_residuals
from coursekit.diagnostics.calibration_curve import calibration, hosmer_lemeshow
from coursekit.diagnostics.counts import CountDiagnosis
from coursekit.diagnostics.findings import Finding
from coursekit.diagnostics.hypothesis import HypothesisTest
from coursekit.diagnostics.linear import LinearDiagnosis
from coursekit.diagnostics.logistic import LogisticDiagnosis, events_per_variable
from coursekit.diagnostics.nested import f_test, likelihood_ratio_test, mallows_cp
from coursekit.diagnostics.normality import (
    anderson_darling,
    cramer_von_mises,
    kolmogorov_smirnov,
    lilliefors,
    pearson_chi2,
    shapiro_wilk,
)
from coursekit.diagnostics.pictures import added_variable, partial_residuals, pp, qq
from coursekit.diagnostics.predictor_effects import effects
from coursekit.diagnostics.serial import breusch_godfrey
from coursekit.diagnostics.specification import link_test, reset
from coursekit.diagnostics.terms import term_tests
from coursekit.diagnostics.variance import bartlett, breusch_pagan, brown_forsythe, variance_f
from coursekit.errors import InputError
from coursekit.models import OLS, Fitted, FittedLogit, FittedOLS
from coursekit.models.glm import GLM, FittedGLM

__all__ = [
    "Finding",
    "HypothesisTest",
    "added_variable",
    "anderson_darling",
    "bartlett",
    "binned_residuals",
    "breusch_godfrey",
    "breusch_pagan",
    "brown_forsythe",
    "calibration",
    "cramer_von_mises",
    "diagnose",
    "effects",
    "events_per_variable",
    "f_test",
    "hosmer_lemeshow",
    "kolmogorov_smirnov",
    "likelihood_ratio_test",
    "lilliefors",
    "link_test",
    "mallows_cp",
    "partial_residuals",
    "pearson_chi2",
    "pp",
    "qq",
    "reset",
    "shapiro_wilk",
    "term_tests",
    "variance_f",
]


def diagnose(fitted: Fitted) -> LinearDiagnosis | LogisticDiagnosis | CountDiagnosis:
    """Check an OLS, Logit or Poisson fit. Print the result, or call `.plot()` for six panels.

    - `.fit`: for OLS `r`, `r2`, `adj_r2`, `mse` = RSS / (n − p) and `f`. For Logit `mcfadden_r2` =
      1 − ln L / ln L₀, `cox_snell_r2` = 1 − (L₀ / L)^(2/n), `nagelkerke_r2` (that over its
      maximum), `auc`, `brier` and `events_per_variable`. For both `loglik`, `aic` = −2 ln L + 2k
      and `bic` = −2 ln L + k ln n, where k counts a linear model's error variance, as in R.
      For Poisson, and for events out of trials: those three, `deviance`, `null_deviance`,
      `deviance_explained`, and `dispersion`, which is Pearson's χ² over n − p.
    - `.tests`: `statistic`, `df` and `pvalue` of each test; NaN if it cannot be run on this fit.
      `.results` holds each in full, or the reason.
    - `.vif`: the generalized variance inflation factor of each term.
    - `.influence`: by row, `leverage` and `cooks_d`; for OLS `standardized`, `studentized` and
      `dffits`; otherwise `deviance`, `pearson` and `dbeta`. `.influential` has the rows that
      stand out, and `.dfbetas` each row's pull on each coefficient.
    - `.findings`: the report's sentences, each with `topic`, `concern`, `found` and `advice`.
    - `.plot(panel=name)` draws one of `.panels` alone.

    Parameters
    ----------
    fitted : a fitted OLS, Logit or Poisson
        The fit to check, such as `ck.OLS("y ~ x").fit(data)`.

    Returns
    -------
    LinearDiagnosis, LogisticDiagnosis or CountDiagnosis
        The measures, tests, findings and pictures that are described above.

    References
    ----------
    Belsley, Kuh and Welsch (1980); Pregibon (1981); Fox and Monette (1992).

    Examples
    --------
    >>> diagnosis = ck.diagnose(ck.OLS("mpg ~ horsepower").fit(ck.datasets.load("auto")))
    >>> print(round(diagnosis.fit["r2"], 4))
    0.6059
    >>> [finding.topic for finding in diagnosis.findings if finding.concern]
    ['linearity', 'variance', 'normality', 'order']
    >>> logistic = ck.diagnose(ck.Logit("low ~ age + lwt").fit(ck.datasets.load("birthwt")))
    >>> logistic.tests.index.tolist()
    ['likelihood_ratio', 'link', 'hosmer_lemeshow']
    >>> absences = ck.Poisson("days ~ age + sex", quasi=True).fit(ck.datasets.load("quine"))
    >>> ck.diagnose(absences).tests.index.tolist()
    ['likelihood_ratio', 'link', 'overdispersion']
    """
    if isinstance(fitted, FittedOLS):
        return LinearDiagnosis(fitted)
    if isinstance(fitted, FittedLogit):
        return LogisticDiagnosis(fitted)
    if isinstance(fitted, FittedGLM):
        return CountDiagnosis(fitted)
    if isinstance(fitted, OLS | GLM):
        raise InputError(f"Fit the model first: ck.diagnose(ck.{fitted}.fit(data)).")
    raise InputError(
        f"diagnose checks the assumptions of a fitted ck.OLS, ck.Logit or ck.Poisson; got "
        f"{type(fitted).__name__}. Judge any other model with ck.cross_validate."
    )
