import json
import shlex

import nbformat
import numpy as np
import pytest
import statsmodels.formula.api as smf

import coursekit as ck
from coursekit.course import kernel
from coursekit.course.analysis import notebook, plan, procedure, steps
from coursekit.course.analysis.request import Request
from coursekit.course.cli import main


def test_the_final_model_is_statsmodels_fit_to_all_the_rows(figures, sound, tmp_path):
    data = sound()
    results, fit = figures(data, "y ~ x + g"), smf.ols("y ~ x + g", data).fit(cov_type="HC2")
    for name, row in results["coefficients"].items():
        assert row["estimate"] == pytest.approx(fit.params[name])
        ends = fit.conf_int().loc[name].tolist()
        assert [row["low"], row["high"]] == pytest.approx(ends, abs=0.03 * fit.bse[name])
    assert list(results["variables"]) == ["x", "g"]
    wald = fit.wald_test_terms(scalar=True).table.statistic["g"]
    assert np.log(results["variables"]["g"]["pvalue"]) == pytest.approx(-wald / 2, rel=0.2)
    left_out = np.abs(fit.get_influence().resid_press).mean()
    mae = results["scores"]["mae"]
    assert mae["estimate"] == pytest.approx(left_out)
    naive = 2 * 1.96 * fit.resid.abs().sem()  # With so few coefficients, it is nearly right.
    assert naive < mae["high"] - mae["low"] < 1.3 * naive
    assert (results["version"], results["verdict"]) == (2, "help")
    assert [path.name for path in tmp_path.iterdir()] == ["table.csv"]


def test_one_seed_gives_one_answer(figures, sound):
    first = figures(sound(), "y ~ x")
    assert figures(sound(), "y ~ x") == first
    assert figures(sound(), "y ~ x", "--seed", "0")["scores"] != first["scores"]


def test_groups_stay_whole_and_out_of_a_dot(figures, sound):
    families = sound(40)[["x", "y"]].assign(family=[f"f{k}" for k in range(40)])
    copies = families.loc[families.index.repeat(10)]
    grouped = figures(copies, "y ~ .", "--groups", "family")
    plain = figures(copies, "y ~ x", "--independent")
    assert list(grouped["coefficients"]) == ["Intercept", "x"] and grouped["rows"]["groups"] == 40
    wide, narrow = (r["coefficients"]["x"] for r in (grouped, plain))
    assert wide["high"] - wide["low"] > 2 * (narrow["high"] - narrow["low"])


def test_the_notebook_gives_the_same_figures_in_jupyter(analyze, figures, sound, tmp_path):
    name, event = 'it\'s "$x_{1$" \\ <b>', 'a "$^$" {{ 7 }}\n# %% \'\\'
    data = sound(100).rename(columns={"x": name})
    data["b"] = np.where(data["b"], event, "no")
    data.loc[:7, "g"] = [f"rare {k}" for k in range(8)]
    arguments = f"b ~ `{name}` + g", "--event", event
    assert analyze(data, *arguments, "--out", "deep/er")[0] == 0
    written = nbformat.read(tmp_path / "deep/er/analysis.ipynb", 4)
    nbformat.validate(written)
    ask = "import json; print(json.dumps([t.to_dict('index') for t in (scores, coefficients)]))"
    written.cells.append(nbformat.v4.new_code_cell(ask))
    kernel.run(written, tmp_path / "deep/er")
    results = figures(data, *arguments)
    assert results["event"] == event and name in results["coefficients"]
    assert "g[T.{rare}]" in results["coefficients"]
    again = json.loads(written.cells[-1].outputs[0].text)
    for found, expected in zip(again, [results["scores"], results["coefficients"]], strict=True):
        assert found == {key: pytest.approx(row) for key, row in expected.items()}


@pytest.mark.filterwarnings("ignore::coursekit.StatisticalWarning")
@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y ~ x", {"time": "day", "blank": ["x=-99"]}),
        ("n ~ x", {"time": "week", "real": ["x"]}),
        ("cbind(n, 30 - n) ~ g", {"groups": "week"}),
    ],
)
def test_every_kind_of_notebook_stands_alone(sound, tmp_path, formula, options):
    data = sound(80).assign(day=range(80), week=np.arange(80) // 5, n=lambda d: d.y.abs().round())
    data.loc[3, "x"], data["y"] = -99, data.y + data.day / 20
    data.to_csv(path := tmp_path / "table.csv", index=False)
    chosen = plan.make(table := ck.read_table(path), Request(formula, **options))
    cells = nbformat.reads(notebook.write(chosen, str(path), {}).decode(), 4).cells
    variables = {}
    exec(
        "\n".join([procedure.IMPORTS, *(c.source for c in cells[2:] if "outputs" in c)]), variables
    )
    run = steps.run(chosen, table)
    assert variables["scores"].equals(run["scores"])
    assert variables["coefficients"].equals(run["coefficients"])


def test_the_fraud_table_is_badly_calibrated(fraud_file, capsys):
    assert main(["analyze", str(fraud_file), "status ~ index", "--event", "fraud", "--json"]) == 0
    first, second, *_ = json.loads(capsys.readouterr().out)["findings"]
    assert (first["topic"], first["level"]) == ("baseline", "result")
    assert (second["topic"], second["level"]) == ("calibration", "problem")


def test_missing_values_and_rare_levels_are_reported(figures, sound):
    data = sound().assign(k=[9, *[1, 4] * 149, 1], spare=np.nan)
    data.loc[1:10, "x"], data.loc[11, "g"] = np.nan, "once"
    results = figures(data, "y ~ x + g + C(k) + C(x > 0)")
    assert (results["rows"]["used"], results["missing"]) == (290, {"x": 10})
    assert results["merged"] == {"g": {"once": data.dropna(subset="x").g.mode()[0]}, "k": {"9": 4}}
    assert results["levels"]["missing values"] == results["levels"]["rare levels"] == "note"


def test_separation_gets_firths_finite_fit(figures, sound):
    data = sound(80)
    data.loc[data.g == "c", "b"] = 1
    results = figures(data, "b ~ x + g")
    assert results["levels"]["separation"] == "problem"
    firth = ck.Logit("b ~ x + g", firth=True).fit(data).coef
    assert results["coefficients"]["g[T.c]"]["estimate"] == pytest.approx(firth["g[T.c]"])


@pytest.mark.parametrize("formula", ["y ~ x + g", "b ~ x"])
def test_a_tiny_table_is_judged_on_all_its_rows(figures, sound, formula):
    results = figures(sound(12).assign(b=[0, 1] * 6), formula)
    score = next(iter(results["scores"].values()))
    assert results["rows"]["used"] == 12 and score["high"] > 1.5 * score["low"]


@pytest.mark.parametrize(
    ("rows", "arguments", "message"),
    [
        (9, ["y ~ x"], "has 9 rows"),
        (50, ["y ~ 1"], "no predictor"),
        (50, ["y ~ xx"], "Did you mean 'x'"),
        (50, ["g ~ x"], "write I(`g` =="),
        (50, ["word ~ x"], "with --event."),
        (50, ["word ~ x", "--event", "si"], "--event si is not a label"),
        (50, ["I(x > 2) ~ y"], "too few to both train and test"),
        (50, ["y ~ x", "--groups", "g"], "has 3 groups"),
        (50, ["y ~ x + C(id)", "--groups", "id"], "both the groups and a predictor"),
        (50, ["y ~ x", "--groups", "id", "--time", "id"], "just one of"),
        (50, ["y ~ x", "--time", "g"], "holds labels"),
        (50, ["y ~ x", "--time", "when"], "'when'"),
        (50, ["y ~ x", "--blank", "x"], "as in age=-99"),
        (50, ["y ~ x", "--blank", "x=-99"], "never holds"),
        (50, ["b ~ x", "--event", "1", "--model", "count"], "has no event"),
        (50, ["y ~ x", "--sheet", "A"], "Leave out --sheet."),
        (50, ["y ~ x", "--out", "table.csv"], "table.csv is a file"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(
    analyze, sound, tmp_path, rows, arguments, message
):
    data = sound(rows).assign(word=lambda d: d.b.map({0: "no", 1: "yes"}), id=range(rows))
    status, out, err = analyze(data, *arguments)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert message in err
    assert [path.name for path in tmp_path.iterdir()] == ["table.csv"]


@pytest.mark.parametrize(
    ("spoil", "flags"),
    [
        (lambda text: text.replace("\n", "\nmg;;cm;\n", 1), "--skip 2"),
        (lambda text: text + "<5;a;1;0\n", '--missing "<5"'),
        (lambda text: text + "1;NA;;0\n", "--missing NA"),
    ],
)
def test_the_flag_that_a_message_names_settles_it(analyze, figures, sound, spoil, flags):
    data = sound(60).round(2)
    text = spoil(data.to_csv(index=False, sep=";", decimal=","))
    assert flags in analyze(text, "y ~ x + g")[2]
    found = figures(text, "y ~ x + g", *shlex.split(flags))
    assert found["scores"] == figures(data, "y ~ x + g")["scores"]


def test_a_doubt_about_an_unused_column_stops_nothing(figures, sound):
    data = sound(60)
    assert figures(data.assign(day="01/02/2024"), "y ~ x") == figures(data, "y ~ x")
