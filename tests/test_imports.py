"""The package loads only what is used."""

import subprocess
import sys

import pytest

HEAVY = {"numba", "matplotlib", "pandas", "scipy.stats"}


@pytest.mark.parametrize(
    "use",
    [
        "",
        "pc.Beta(1, 2).update([1, 0]).interval(); pc.Gaussian([0], [[1]]).logpdf([0]); "
        "pc.VonMises.fit([0, 1]).ppf(0.1); pc.NormalGamma(0, 1, 1, 1).predictive().cdf(1); "
        "pc.Gaussian.fit([1, 2]).logpdf([None]); pc.datasets.nile()",
    ],
    ids=["import", "distributions"],
)
def test_heavy_modules_are_not_loaded(use):
    program = f"import sys, prml_companion as pc\n{use}\nprint(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "prml_companion" in loaded
    assert not loaded & HEAVY
