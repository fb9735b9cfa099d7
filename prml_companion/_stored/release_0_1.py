"""The translation of pickles written by release 0.1.0.

Such a pickle names a class by its module, and then hands it the instance's ``__dict__``.

- ``MOVED`` says what to give for a name whose module is gone: the present address of the object,
  or a plain record in place of a private class.
- ``READERS`` turns a public class's old ``__dict__`` into the state that its ``_restore`` takes.
  A class that is not listed needs only the entries named by its constructor.

A name whose module still exists must stay in it, or the whole module must go and be listed here.
``tests/stored`` opens pickles that use every one.
"""

from collections.abc import Callable
from typing import Any

from . import release_0_1_statespace as statespace

Fields = dict[str, Any]

MOVED: dict[str, dict[str, Any]] = {
    "_distribution": {
        "Convergence": "prml_companion:Convergence",
        "Distribution": "prml_companion:Distribution",
        "ExponentialForm": "prml_companion:ExponentialForm",
    },
    "_validation": {"vector_points": "prml_companion._core.validation:vector_points"},
    **statespace.MOVED,
}


def _pick(old: Fields, *names: str) -> Fields:
    """Those of the entries that are there: a cached property is only once it has been read."""
    return {name: old[name] for name in names if name in old}


def _factor(factor: Any) -> Fields:
    fields = vars(factor)
    return {
        "root": fields["array"],
        "pivots": fields["pivots"],
        "magnitudes": fields["_magnitudes"],
    }


def _definite(definite: Any) -> Fields:
    factor, inverted = definite
    return _factor(factor) | {"inverted": inverted}


def _running_moments(old: Fields) -> Fields:
    names = "count", "origin", "shift", "scatter"
    return {"dim": old["_dim"]} | dict(zip(names, old["_moments"] or (0,), strict=False))


def _histogram(old: Fields) -> Fields:
    data, edges = old["data"], old["_edges"]
    return {"data": data, "bins": edges if data.ndim == 2 else edges[0]}


READERS: dict[str, Callable[[Fields], Fields]] = {
    "Gaussian": lambda old: _pick(old, "mean", "cov", "precision") | _factor(old["_factor"]),
    "LinearGaussian": lambda old: _pick(old, "matrix", "cov", "offset") | _factor(old["_noise"]),
    "GaussianMixture": lambda old: _pick(old, "weights", "components"),
    "MultivariateStudentT": lambda old: (
        _pick(old, "loc", "precision", "dof") | _definite(old["_precision"])
    ),
    "Wishart": lambda old: _pick(old, "scale", "dof") | _definite(old["_scale"]),
    "NormalWishart": lambda old: _pick(old, "loc", "beta") | {"wishart": old["_wishart"]},
    "RunningMoments": _running_moments,
    "HistogramDensity": _histogram,
    "Dataset": lambda old: {"columns": old["_columns"]},
    **statespace.READERS,
}
