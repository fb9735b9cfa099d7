"""EM against PRML's formulas, the likelihood's own gradient, and published estimates."""

import pickle
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

import prml_companion as pc

NILE = pc.datasets.nile()["volume"]
PRML_NAMES = [
    "initial_mean",
    "initial_cov",
    "transition",
    "transition_cov",
    "observation",
    "observation_cov",
]
OFFSETS = ["transition_offset", "observation_offset"]


def random_problem(steps=60, seed=0, **changes):
    """Two states and three sensors, with nothing diagonal."""
    rng = np.random.default_rng(seed)

    def cov(size):
        root = rng.normal(size=(size, size))
        return root @ root.T / size + 0.5 * np.eye(size)

    transition = [[0.8, 0.3], [-0.4, 0.6]]
    model = pc.StateSpaceModel(transition, cov(2), rng.normal(size=(3, 2)), cov(3), [1, 2], cov(2))
    model = model.replace(**changes)
    return model, model.simulate(steps, rng)[1]


def plain(model, y, names, iterations=1, **options):
    return pc.fit_em(model, y, names, accelerate=False, tol=0, max_iter=iterations, **options)


def gradient(model, y, name):
    value, slopes = getattr(model, name), []
    for position in np.ndindex(value.shape):
        step = np.zeros(value.shape)
        step[position] = 1e-5
        step = (step + step.T) / 2 if name.endswith("cov") else step
        up, down = (model.replace(**{name: value + s}).log_likelihood(y) for s in (step, -step))
        slopes.append(np.sum(up - down) / 2e-5)
    return np.reshape(slopes, value.shape)


def test_one_iteration_is_prml_13_110_to_13_116():
    model, y = random_problem()
    result = model.smooth(y)
    z = result.smoothed.mean
    zz = result.smoothed.cov + z[:, :, None] * z[:, None, :]
    lagged = result.lag_one_cov.sum(0).T + z[1:].T @ z[:-1]
    A = lagged @ np.linalg.inv(zz[:-1].sum(0))
    C = y.T @ z @ np.linalg.inv(zz.sum(0))
    Gamma = zz[1:].sum(0) - A @ lagged.T - lagged @ A.T + A @ zz[:-1].sum(0) @ A.T
    Sigma = y.T @ y - C @ z.T @ y - y.T @ z @ C.T + C @ zz.sum(0) @ C.T
    expected = z[0], zz[0] - np.outer(z[0], z[0]), A, Gamma / 59, C, Sigma / 60
    fit = plain(model, y, PRML_NAMES)
    for name, value in zip(PRML_NAMES, expected, strict=True):
        assert_allclose(getattr(fit.model, name), value, rtol=1e-10, err_msg=name)
    assert (fit.iterations, fit.converged) == (1, False)


def awkward_problem(kind):
    growth = np.linspace(0.5, 2, 60)[:, None, None]
    model, _ = random_problem()
    changes = {
        "varying matrices": {
            "transition": model.transition * growth[1:] / 2,
            "observation": model.observation * growth,
        },
        "varying noise": {
            "transition_cov": model.transition_cov + growth[1:] * np.diag([1, 0.1]),
            "observation_cov": model.observation_cov + growth * np.diag([1, 0.1, 2]),
        },
        "diffuse": {"initial_cov": None},
        "independent sensors": {"observation_cov": np.diag([1.0, 2, 3])},
    }.get(kind, {})
    model = model.replace(transition_offset=[1, -1], observation_offset=[2, 0, 1], **changes)
    rng = np.random.default_rng(2)
    y = np.stack([model.simulate(60, rng)[1] for _ in range(3)])
    y[rng.random(y.shape) < 0.3] = np.nan
    return model, y if kind == "batch" else y[0]


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("gaps", ["transition", "observation_cov"]),
        ("gaps", ["observation", "observation_offset", "transition_cov"]),
        ("independent sensors", ["observation", "observation_cov"]),
        ("batch", ["initial_mean", "transition", "transition_offset", "observation_cov"]),
        ("diffuse", ["transition_cov", "observation_cov", "transition_offset"]),
        ("varying matrices", ["transition_cov", "observation_cov", "observation_offset"]),
        ("varying noise", ["transition", "observation", "observation_offset"]),
        ("varying noise", ["transition_offset"]),
    ],
)
def test_plain_iterations_climb_to_where_the_gradient_vanishes(kind, names):
    model, y = awkward_problem(kind)
    assert (np.diff(plain(model, y, names, 5).log_likelihoods) > 0).all()
    fit = pc.fit_em(model, y, names)
    assert fit.converged
    assert_allclose(fit.log_likelihood, np.sum(fit.model.log_likelihood(y)))
    again = plain(fit.model, y, names).model
    for name in PRML_NAMES + OFFSETS:
        if name in names:
            assert_allclose(gradient(fit.model, y, name), 0, atol=2e-3, err_msg=name)
        else:
            assert np.array_equal(getattr(again, name), getattr(model, name))


@pytest.mark.parametrize("kind", ["gaps", "batch", "varying matrices", "independent sensors"])
def test_the_step_in_a_covariance_obeys_fishers_identity(kind):
    model, y = awkward_problem(kind)
    cov, steps = model.observation_cov, (~np.isnan(y)).any(axis=-1).sum()
    expected = cov + 2 / steps * cov @ gradient(model, y, "observation_cov") @ cov
    assert_allclose(plain(model, y, "observation_cov").model.observation_cov, expected, atol=1e-7)


@pytest.mark.parametrize("start", [(1, 1), (1e-8, 1e8), (1e8, 1e-8)])
@pytest.mark.parametrize(("unit", "offset"), [(1, 0), (1e-9, 0), (1e12, 0), (1, 1e10)])
def test_nile(start, unit, offset):
    fit = pc.fit_em(pc.local_level(*start), NILE * unit + offset)
    found = fit.model.observation_cov.item(), fit.model.transition_cov.item()
    assert fit.converged
    assert_allclose(np.divide(found, unit**2), [15099, 1469.1], rtol=1e-3)


def test_plain_em_reaches_the_nile_estimates_too():
    fit = pc.fit_em(pc.local_level(1, 1), NILE, accelerate=False)
    assert fit.converged
    assert_allclose(fit.model.transition_cov, 1469.1, rtol=1e-3)


def test_plain_em_does_not_mistake_a_stall_for_a_maximum():
    with pytest.warns(RuntimeWarning, match="max_iter=100"):
        fit = pc.fit_em(pc.local_level(1e4, 1e-6), NILE, accelerate=False, max_iter=100)
    assert (fit.converged, fit.iterations) == (False, 100)


def test_an_iteration_follows_a_change_of_units_and_of_origin():
    model, y = awkward_problem("gaps")
    names = PRML_NAMES + OFFSETS
    states, sensors, origin = (
        np.array([1e-9, 1e7]),
        np.array([1e8, 1, 1e-10]),
        np.array([1e8, -3e8]),
    )

    def transformed(model):
        F, H = model.transition, model.observation
        return pc.StateSpaceModel(
            states[:, None] * F / states,
            np.outer(states, states) * model.transition_cov,
            sensors[:, None] * H / states,
            np.outer(sensors, sensors) * model.observation_cov,
            states * (model.initial_mean + origin),
            np.outer(states, states) * model.initial_cov,
            transition_offset=states * (model.transition_offset + origin - F @ origin),
            observation_offset=sensors * (model.observation_offset - H @ origin),
        )

    found = plain(transformed(model), y * sensors, names).model
    expected = transformed(plain(model, y, names).model)
    for name in names:
        assert_allclose(getattr(found, name), getattr(expected, name), rtol=1e-5, err_msg=name)


def test_a_diagonal_fit_agrees_with_direct_maximisation():
    y = pc.local_linear_trend(4, 1, 0.1).simulate(300, rng=3)[1]
    fit = pc.fit_em(pc.local_linear_trend(1, 1, 1), y, diagonal="transition_cov")
    direct = pc.fit_ml(lambda v: pc.local_linear_trend(*v), y, [1, 1, 1])
    assert_allclose(fit.model.transition_cov, direct.model.transition_cov, rtol=1e-3)


def test_equations_without_noise_stay_exact():
    truth = pc.StateSpaceModel([[1.2, -0.5], [1, 0]], np.diag([1, 0]), [1, 0], 0.3, None, np.eye(2))
    start = truth.replace(transition=[[0.5, 0], [1, 0]])
    fit = pc.fit_em(start, truth.simulate(2000, rng=4)[1], ["transition", "transition_cov"])
    assert fit.model.transition[1].tolist() == [1, 0]
    assert not fit.model.transition_cov[1].any()
    assert_allclose(fit.model.transition, truth.transition, atol=0.05)


def test_a_variance_whose_estimate_is_zero():
    y = np.tile([1.0, -1], 25)
    fit = pc.fit_em(pc.local_level(1, 1), y)
    assert fit.converged
    assert fit.model.transition_cov.item() < 1e-8
    assert_allclose(fit.model.observation_cov, y.var(ddof=1), rtol=1e-5)


@pytest.mark.parametrize("level", [0, 5])
def test_constant_data_have_no_maximum(level):
    with pytest.warns(RuntimeWarning, match="has not converged"):
        assert not pc.fit_em(pc.local_level(1, 1), np.full(20, level)).converged


def test_a_fit_pickles():
    fit = pc.fit_em(pc.local_level(1, 1), NILE)
    assert repr(pickle.loads(pickle.dumps(fit))) == repr(fit)


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_on_a_terminal_only(terminal, monkeypatch, capsys):
    monkeypatch.setattr("prml_companion._core.progress._DELAY_SECONDS", 0)
    monkeypatch.setattr("sys.stderr.isatty", lambda: terminal)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    pc.fit_em(pc.local_level(1, 1), NILE)
    assert ("fit_em" in capsys.readouterr().err) == terminal


@pytest.mark.parametrize(
    ("model", "y", "options", "message"),
    [
        (pc.local_level(1, 1), NILE, {"parameters": "Q"}, "parameters must hold names"),
        (pc.local_level(1, 1), NILE, {"parameters": []}, "parameters must not be empty"),
        (pc.local_level(1, 1), NILE, {"diagonal": "transition"}, "diagonal must hold names"),
        (pc.local_level(1, 1), NILE, {"parameters": "initial_mean"}, "initial_cov has a positive"),
        (pc.local_level(1, 0), NILE, {}, "cannot change transition_cov"),
        (pc.local_level(1, 1), [1], {}, "at least 2 steps"),
        (pc.local_level(1, 1, initial_cov=1), [np.nan] * 3, {}, "at least one observed"),
        (pc.local_linear_trend(1, 1, 1), [1, np.nan], {"tol": 0}, "y must identify"),
        (pc.local_linear_trend(1, 1, 1), [1, np.nan], {"parameters": "transition"}, "identify"),
        (pc.constant_velocity(1, 1, [1, 2]), [1, 2, 3], {}, "varies with time"),
        (pc.constant_velocity(1, 1), NILE, {"diagonal": "transition_cov"}, "must be diagonal"),
    ],
)
def test_bad_input_is_named(model, y, options, message):
    with pytest.raises(ValueError, match=message):
        pc.fit_em(model, y, **options)


@pytest.mark.parametrize("start", [(1, 1, 1), (1e6, 1e-3, 1e3), (1, 1e4, 1e-6)])
def test_a_covariance_that_turns_singular_can_still_turn(start):
    def rank_one(p):
        return pc.local_linear_trend(p[0], 0, 0).replace(transition_cov=np.outer(p[1:], p[1:]))

    best = pc.fit_ml(rank_one, NILE, [15000, 40, 0])
    fit = pc.fit_em(pc.local_linear_trend(*start), NILE)
    assert fit.converged
    assert_allclose(fit.log_likelihood, best.log_likelihood, atol=1e-5, rtol=0)


def test_a_start_that_collapses_onto_the_first_reading_is_no_maximum():
    walk = np.random.default_rng(0).normal(size=30).cumsum().cumsum()
    model = pc.StateSpaceModel(1, 1, [[1], [1]], np.eye(2), 0, 1)
    y = np.column_stack([walk, 2 + np.cos(np.arange(30))])
    with pytest.warns(RuntimeWarning, match="no maximum"):
        fit = pc.fit_em(
            model, y, ["initial_mean", "initial_cov", "transition_cov", "observation_cov"]
        )
    assert not fit.converged
