"""The state-space entries of the tables in ``release_0_1``."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any, NamedTuple

Fields = dict[str, Any]


class Parameter(NamedTuple):
    value: Any
    stack: Any  # (steps or 1, rows, columns); a covariance is held as its root.
    varies: bool
    singular: bool
    origin: str  # The argument of a ready model that set the number of steps.


class System(NamedTuple):
    transition: Parameter
    transition_cov: Parameter
    transition_offset: Parameter
    observation: Parameter
    observation_cov: Parameter
    observation_offset: Parameter


class Belief(NamedTuple):
    sources: Any  # (2, capacity, n): finite rows then diffuse ones; and those of rounding.
    means: Any  # (1, 2 n + 1, series): the means, their largest sizes, the log likelihood.
    finite: int
    diffuse: int
    is_prior: bool  # The next observation is of this state, not of its successor.


class Estimates(NamedTuple):
    kinds: tuple[int, ...]  # 0 for predicted, 1 filtered, 2 smoothed, 3 lag-one.
    means: Any  # (kind, group, T, n, series)
    covs: Any  # (kind, group, T, n, n)
    innovations: Any  # (group, T, m, series)
    ends: list[Belief]  # One for each group.


MOVED: dict[str, dict[str, Any]] = {
    "statespace._system": {"Parameter": Parameter, "System": System, "Belief": Belief},
    "statespace._estimates": {"Estimates": Estimates},
    "statespace.fits": {"Fit": "prml_companion:Fit", "ParameterFit": "prml_companion:ParameterFit"},
    # A function is pickled by its address too, as in ``partial(local_level, 1)``.
    "statespace.em": {"fit_em": "prml_companion:fit_em"},
    "statespace.maximum_likelihood": {"fit_ml": "prml_companion:fit_ml"},
    "statespace.ready": {
        name: f"prml_companion:{name}"
        for name in ("constant_velocity", "local_level", "local_linear_trend")
    },
}


def _model(old: Fields) -> Fields:
    arguments = {name: old[name] for name in (*System._fields, "initial_mean", "initial_cov")}
    return arguments | {"moved_by": old["_system"].transition.origin}


def _moments(old: Fields) -> Fields:
    hide = resolve_name("prml_companion.statespace.sequence:unidentified_as_nan")
    return {"mean": hide(old["mean"], old["cov"]), "cov": old["cov"]}


def _stream(old: Fields) -> Fields:
    (sources, rounding), (means,), finite, diffuse, _ = old["_belief"]
    model, n = old["model"], sources.shape[1]
    new_belief = resolve_name("prml_companion.statespace.belief:new_belief")
    rows = sources[:finite], sources[finite : finite + diffuse]
    belief = new_belief(means[:n], *rows, model._system.sizes[1], old["steps"])
    belief = belief.with_visibility(*model._prior.diffuse[-2:])._replace(
        largest_mean=means[n:-1], log_density=means[-1], rounding_sources=rounding[:n]
    )
    return _moments(old) | {"model": model, "belief": belief.to_state()}


# A result needs no reader: it is computed again from its model and its data.
READERS: dict[str, Callable[[Fields], Fields]] = {
    "StateSpaceModel": _model,
    "GaussianSequence": _moments,
    "FilterStream": _stream,
}
