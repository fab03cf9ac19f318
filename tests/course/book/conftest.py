"""A toy course that uses each convention of docs/writing-chapters.md once."""

import contextlib
import shutil

import pytest

from coursekit.course.cli import main

HEADER = """\
---
jupytext:
  text_representation:
    extension: .md
    format_name: myst
kernelspec:
  display_name: Python 3 (ipykernel)
  language: python
  name: python3
---
"""
MEANS = r"""
# Means

```{admonition} In this chapter
You will average, as [Efron (1979)](appendix/references.md#efron-1979) did.
```

```{code-cell} ipython3
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from tqdm.auto import tqdm

from coursekit.course.notebook import banner, play, use_style

use_style()
SEED = 2027
sample = np.random.default_rng(SEED).normal(size=50)
```

## The sample mean

+++ {"tags": ["slide"], "title": "A mean is a sum, shared out"}

The mean $\bar x$ of $n$ values is

$$
\bar x = \frac{1}{n} \sum_{i=1}^n x_i.
$$

+++

Here it is {eval}`f"{sample.mean():.4f}"`, under seed {eval}`SEED`.

```{code-cell} ipython3
---
jupyter: {source_hidden: true}
tags: [remove-cell]
---
assert abs(sample.mean()) < 1, "a hidden claim"
```

```{code-cell} ipython3
---
alt: Histogram of 50 "normal" values.
tags: [slide]
title: The sample is a bell
---
plt.hist(sample)
plt.show()
```

**Figure.** Most values lie near $\mu = 0$.

Hosmer and Lemeshow come in [chapter 2](02-tables.md#a-table).

```{admonition} Why divide by $n$?
:class: dropdown
So that the mean of a constant is that constant.
```

```{warning}
One outlier moves it:

$$
\lim_{x_1 \to \infty} \bar x = \infty
$$
```

## Play

```{code-cell} ipython3
---
alt: The first values, as a line.
discussed: [{n: 10}, {n: 50}]
---
def draw(n=20):
    plt.plot(sample[:n])
    print(n, "values <shown>")


play(draw, n=(10, 50, 10))
```

**Figure.** There is no trend.

```{code-cell} ipython3
for _ in tqdm(range(3)):
    pass
banner("Costs $5 or $6 <b>")
pd.DataFrame({"value": sample[:3], "half": sample[:3] / 2})
```
"""
TABLES = """
# Tables

## A table

| method | use |
|---|---|
| mean | for `normal` data, as in [chapter 1](01-means.md) |
| + trimming | - for [7. outliers](01-means.md) |

```{code-cell} ipython3
SEED = 2027
print("<i>printed</i> in edition", SEED)
```
"""
REFERENCES = """\
# References

### Efron 1979

Bootstrap methods: another look at the jackknife. *The Annals of Statistics* 7, 1–26.
"""


def write_course(root):
    (root / "chapters" / "appendix").mkdir(parents=True)
    files = {
        "course.toml": """title = 'Toys & <Models> #1 "$x$"'\ninstructor = "Łucja *K*"\n""",
        "chapters/01-means.md": HEADER + MEANS,
        "chapters/02-tables.md": HEADER + TABLES,
        "chapters/appendix/references.md": REFERENCES,
        "chapters/appendix/which-method.md": "# Which method\n\nTake the mean.\n",
    }
    for name, text in files.items():
        (root / name).write_text(text, encoding="utf-8")


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The toy course after a full build. Not to be changed."""
    root = tmp_path_factory.mktemp("toy")
    write_course(root)
    with contextlib.chdir(root):
        assert main(["build"]) == 0
    return root


@pytest.fixture
def course(built, tmp_path, monkeypatch):
    """A copy of it to change, as the working directory."""
    root = shutil.copytree(built, tmp_path / "course").resolve()
    monkeypatch.chdir(root)
    return root
