"""Numbers as users hold them, and refusals at the ends of the range of floats."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import prml_companion as pc


def test_single_precision_probabilities_are_on_the_simplex():
    thirds = np.full(3, 1 / 3, np.float32)
    np.testing.assert_allclose(pc.Multinomial(3, thirds).p, 1 / 3, rtol=1e-15)
    d = pc.Dirichlet([2, 3, 4])
    x = d.sample(50, rng=0)
    frame = pd.DataFrame(x.astype(np.float32))
    np.testing.assert_allclose(d.logpdf(frame), d.logpdf(x), atol=1e-5)
    np.testing.assert_allclose(pc.Dirichlet.fit(frame).alpha, pc.Dirichlet.fit(x).alpha, rtol=1e-5)
    with pytest.raises(ValueError, match="p must sum to 1"):
        pc.Multinomial(3, 1.0001 * thirds)


def test_decimals_are_numbers():
    assert pc.Normal.fit(pd.Series([Decimal("1.5"), Decimal("2.5")])).mean == 2


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("mean", lambda: pc.Normal(10**400, 1)),
        ("x", lambda: pc.Normal(0, 1).logpdf(10**400)),
        ("data", lambda: pc.Beta.fit([1e-310, 2e-310, 3e-310])),
        ("data", lambda: pc.NormalGamma.fit([[1e-200, 1], [2e-200, 2]])),
        ("data", lambda: pc.Gamma.fit([1e-310, 2e-310, 4e-310])),
        ("data", lambda: pc.StudentT.fit([1e200, 2e200, 4e200, 9e200, 1e202])),
        ("data", lambda: pc.MultivariateStudentT.fit([1e-200, 2e-200, 4e-200, 9e-200, 1e-198])),
    ],
)
def test_what_no_float_can_hold_is_refused_by_name(name, call):
    with pytest.raises(ValueError, match=rf"^{name} "):
        call()
