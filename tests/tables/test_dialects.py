"""Random tables, written in random dialects, come back equal or are refused."""

import csv
import io

import numpy as np
import pandas as pd

from coursekit.errors import InputError
from coursekit.tables import read_table

LABELS = ["North", "Süd", "a, b", "x;y", 'the 5" disk', "two\nlines", "None", "Source: b", "# 3 z"]


def random_column(rng, n, decimal):
    """A column's values, and its cells as a person's software might write them."""
    swap = str.maketrans(".,", ",." if decimal == "," else ".,")
    kind = rng.choice(["whole", "decimal", "grouped", "money", "label", "code", "date"])
    if kind == "label":
        values = rng.choice(rng.choice(LABELS, 3), n).tolist()
        return values, values
    if kind == "code":
        values = [f"{k:04}" for k in [*rng.integers(1000, 9999, n - 1), 7]]
        return values, values
    if kind == "date":
        days = pd.Timestamp("1940-01-01") + pd.to_timedelta(rng.integers(0, 30_000, n), "D")
        form = rng.choice(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%d/%m/%y"])
        return list(days), list(days.strftime(str(form)))
    places = {"whole": 0, "grouped": 0, "money": 2}.get(kind, rng.integers(1, 5))
    values = rng.normal(0, 900, n).round(places)
    values[0] = 992  # Without a sign of its scale, 1.023 in a plain CSV is taken at its word.
    form = {"grouped": "{:,.0f}", "money": "{:,.2f} €"}.get(kind, f"{{:.{places}f}}")
    return values.tolist(), [form.format(value + 0).translate(swap) for value in values]


def random_file(rng):
    n, decimal = rng.choice([3, 8, 70]), rng.choice([".", ","])
    columns = [random_column(rng, n, decimal) for _ in range(rng.integers(2, 6))]
    for values, cells in columns[1:]:
        if rng.random() < 0.3 and not isinstance(values[0], str):
            gap = rng.integers(1, n)
            values[gap], cells[gap] = None, rng.choice(["", "NA"])
    names = [f"col {letter}" for letter in "abcde"[: len(columns)]]
    rows = [names, *zip(*(cells for _, cells in columns), strict=True)]
    if rng.random() < 0.2:
        rows.insert(rng.integers(1, n), [""] * rng.choice([0, len(names)]))
    if rng.random() < 0.2:
        rows = [["Trial 7"], [], *rows]
    out = io.StringIO()
    csv.writer(
        out,
        delimiter=rng.choice([*",;\t|"]),
        quoting=[csv.QUOTE_MINIMAL, csv.QUOTE_ALL][rng.integers(2)],
        lineterminator=rng.choice(["\n", "\r\n"]),
    ).writerows(rows)
    content = out.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return content, pd.DataFrame(dict(zip(names, (values for values, _ in columns), strict=True)))


def test_a_table_is_equal_or_refused(tmp_path, trials=800):
    refused = 0
    for seed in range(trials):
        content, expected = random_file(np.random.default_rng(seed))
        (tmp_path / "t.csv").write_bytes(content)
        try:
            found = read_table(tmp_path / "t.csv")
        except InputError:
            refused += 1
        else:
            pd.testing.assert_frame_equal(
                found, expected, check_dtype=False, rtol=1e-12, obj=f"seed {seed}"
            )
    assert refused < trials / 3
