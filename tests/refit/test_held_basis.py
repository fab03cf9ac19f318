import numpy as np
import pytest
from numpy.testing import assert_allclose

import coursekit as ck
from coursekit.models import shared_sample
from coursekit.refit.engine import Refitter
from coursekit.refit.refits import Wanted


@pytest.mark.parametrize("term", ["ns(lwt, df=3)", "bs(lwt, df=4)", "poly(lwt, 2)", "scale(lwt)"])
def test_a_held_basis_is_that_of_all_rows_and_takes_the_shortcut(term):
    model = ck.OLS(f"bwt ~ {term} + smoke")
    sample = shared_sample([model], ck.datasets.load("birthwt"))
    full = model.train(sample)
    (drawn,) = ck.Bootstrap(5, rng=1).batches(len(sample), None, None)
    expected = [np.linalg.lstsq(full.X[rows], sample.y[rows])[0] for rows, _ in drawn]
    for engine, name in [("auto", "count weights"), ("refit", "refit")]:
        refitter = Refitter(model, full.design.held_in(sample), engine, 1, coefficients=True)
        refits = list(refitter.refit([drawn], Wanted(coefficients_of=full)))
        assert_allclose(np.concatenate([each.coefficients for each in refits]), expected, rtol=1e-7)
        assert refits[0].tally.engine == name
