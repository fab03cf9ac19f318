"""One contract for every result, and the same names for the same arguments.

Results are found by running the examples in the docstrings, so a new kind of result is held to the
contract without being listed here. It needs only an example that makes one.
"""

import ast
import doctest
import importlib
import inspect
import pkgutil
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import coursekit as ck
from coursekit.report import Report

MODULES = [
    importlib.import_module(module.name)
    for module in pkgutil.walk_packages(ck.__path__, "coursekit.")
    if module.name.split(".")[1] not in ("course", "tables")
]
CLASSES = {
    member
    for module in MODULES
    for member in vars(module).values()
    if inspect.isclass(member) and member.__module__ == module.__name__
}
RESULTS = [kind for kind in CLASSES if issubclass(kind, Report)]
FINAL = [kind for kind in RESULTS if not any(kind in other.__bases__ for other in RESULTS)]
PUBLIC = {
    name: member
    for module in (ck, ck.diagnostics, ck.metrics, ck.simulate)
    for name in module.__all__
    if inspect.isfunction(member := getattr(module, name)) or inspect.isclass(member)
    if not (inspect.isclass(member) and issubclass(member, Exception))
}


class KeepValues(ast.NodeTransformer):
    """Rewrites each call f(x) as keep(f(x))."""

    def visit_Call(self, node):
        return ast.Call(ast.Name("keep", ast.Load()), [self.generic_visit(node)], [])


@pytest.fixture(scope="module")
def examples():
    made = {}

    def keep(value):
        made.setdefault(type(value), value)
        return value

    with warnings.catch_warnings(action="ignore"):
        for test in (test for module in MODULES for test in doctest.DocTestFinder().find(module)):
            names = test.globs | {"ck": ck, "np": np, "pd": pd, "keep": keep}
            for example in (each for each in test.examples if each.exc_msg is None):
                tree = ast.fix_missing_locations(KeepValues().visit(ast.parse(example.source)))
                exec(compile(tree, test.name, "exec"), names)
    plt.close("all")
    return made


@pytest.mark.parametrize("kind", sorted(FINAL, key=str), ids=lambda kind: kind.__name__)
def test_a_result_has_a_table_a_printout_and_a_plot(kind, examples):
    found = [made for cls, made in examples.items() if cls is kind]
    if kind.__module__.startswith("coursekit.refit."):  # A user meets these as their parent class.
        found = [made for cls, made in examples.items() if cls is kind.__base__]
    assert found, f"No example in a docstring makes a {kind.__name__}."
    result = found[0]
    assert isinstance(result.table, pd.DataFrame) and not result.table.empty
    assert repr(result).startswith(result.parts()[0]) and str(result) == repr(result)
    assert "<strong>" in result._repr_html_()
    assert next(iter(inspect.signature(result.plot).parameters)) == "ax"
    figure, ax = plt.subplots()
    assert result.plot(ax=ax) in (ax, figure)
    assert any(each.has_data() for each in figure.axes)
    figure.draw_without_rendering()
    plt.close(figure)


# Results that test, draw or choose, and fits whose estimates are predictions or are shrunken.
NOTHING_TO_BOUND = """BinnedResiduals CountDiagnosis FittedCustom FittedCutoff FittedEstimator
    FittedPenalised FittedRecalibrated FittedTuned HypothesisTest Interval LinearDiagnosis
    LogisticDiagnosis MallowsCp Scatter TermTests"""
STANDARD_ERRORS_ONLY = "Comparison ScoreCurve Simulation"
NO_INTERVAL = "PrecisionRecallCurve"
EXEMPT = f"{NOTHING_TO_BOUND} {STANDARD_ERRORS_ONLY} {NO_INTERVAL}".split()
ESTIMATES = sorted((kind for kind in FINAL if kind.__name__ not in EXEMPT), key=str)


@pytest.mark.parametrize("kind", ESTIMATES, ids=lambda kind: kind.__name__)
def test_an_estimate_has_an_interval(kind, examples):
    result = examples[kind]
    if not hasattr(result, "interval"):  # A fit or a curve has the ends in its table.
        ends = result.table["lower"], result.table["upper"]
    else:
        ends = result.interval()
    low, high = np.array(ends, dtype=float)
    assert np.isfinite([low, high]).all() and (low <= high).all()


def test_a_public_function_returns_no_class_of_ours_that_escapes_the_contract(examples):
    for name, function in PUBLIC.items():
        returned = inspect.signature(function).return_annotation
        for kind in {returned, *getattr(returned, "__args__", ())} & CLASSES:
            assert issubclass(kind, Report | ck.Metric), f"{name} returns a {kind.__name__}"


@pytest.mark.parametrize("name", PUBLIC)
def test_the_same_things_have_the_same_names(name):
    arguments = inspect.signature(PUBLIC[name]).parameters
    synonyms = {"seed", "random_state", "n_boot", "B", "confidence", "alpha", "threshold", "y_true"}
    assert not synonyms & arguments.keys()
    if "engine" in arguments:
        shared = {"rng": None, "groups": None, "engine": "auto", "n_jobs": 1}
        assert {key: arguments[key].default for key in shared} == shared
    if "groups" in arguments:  # It means rows that belong together, and never a number of bins.
        assert arguments["groups"].default is None
    if "observed" in arguments:
        assert "event" in arguments
