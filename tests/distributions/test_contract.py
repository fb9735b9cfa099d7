"""What every family promises, proved by quadrature against its own density."""

import functools
import inspect
import pickle

import numpy as np
import pytest
from scipy import integrate, stats

import prml_companion as pc
from tests.distributions.scipy_twins import TWINS, scipy_logpdf, twin
from tests.distributions.specimens import SPECIMENS

BY_NAME = {type(specimen.distribution).__name__: specimen for specimen in SPECIMENS}
DISCRETE = {"Bernoulli", "Binomial", "BetaBinomial", "Multinomial", "DirichletMultinomial"}
QUADRATURE = {"rtol": 1e-7, "atol": 1e-8}


def families(having="logpdf", among=BY_NAME):
    names = [name for name in among if hasattr(BY_NAME[name].distribution, having)]
    return pytest.mark.parametrize(
        ("name", "d"), [pytest.param(n, BY_NAME[n][0], id=n) for n in names]
    )


def each(function, *points):
    """Apply a function to points, part by part where they are pairs."""
    if isinstance(points[0], tuple):
        return tuple(function(*parts) for parts in zip(*points, strict=True))
    return function(*points)


def flat(points):
    """Many points as a matrix with one row for each."""
    parts = points if isinstance(points, tuple) else (points,)
    return np.hstack([np.reshape(part, (len(part), -1)) for part in parts])


def entries(point):
    return flat(each(lambda part: np.asarray(part)[None], point))[0]


def arguments(d):
    return {name: getattr(d, name) for name in inspect.signature(type(d)).parameters}


@functools.cache
def masses(name):
    """Quadrature nodes, and the probability that each stands for."""
    points, weights = BY_NAME[name].rule()
    return points, weights * BY_NAME[name].distribution.pdf(points)


def test_every_exported_family_has_a_specimen():
    in_scope = (".distributions.", ".gaussian.gaussian")
    exported = {
        name
        for name in pc.__all__
        if any(part in getattr(getattr(pc, name), "__module__", "") for part in in_scope)
        and issubclass(getattr(pc, name), pc.Distribution)
    }
    assert len(exported) >= 16
    assert exported <= set(BY_NAME)


@families()
def test_mass_is_one(name, d):
    np.testing.assert_allclose(masses(name)[1].sum(), 1, **QUADRATURE)


@families()
def test_moments(name, d):
    points, mass = masses(name)
    if name == "VonMises":
        resultant = mass @ np.exp(1j * points)
        got = [d.mean, d.var, d.resultant_length]
        np.testing.assert_allclose(got, [np.angle(resultant), 1 - abs(resultant), abs(resultant)])
        return
    x = flat(points)
    mean = mass @ x
    cov = (x - mean).T * mass @ (x - mean)
    np.testing.assert_allclose(entries(d.mean), mean, **QUADRATURE)
    if hasattr(d, "cov"):
        np.testing.assert_allclose(d.cov, cov, **QUADRATURE)
    np.testing.assert_allclose(entries(d.var), cov.diagonal(), **QUADRATURE)


@families("entropy")
def test_entropy(name, d):
    points, mass = masses(name)
    held = mass > 0
    np.testing.assert_allclose(d.entropy(), -mass[held] @ d.logpdf(points)[held], **QUADRATURE)


@families("mode")
def test_mode_is_highest(name, d):
    peak = d.logpdf(d.mode)
    assert peak >= d.logpdf(masses(name)[0]).max() - 1e-12
    if name not in DISCRETE:
        nearby = each(lambda mode, x: mode + 1e-5 * (x - mode), d.mode, d.sample(100, rng=0))
        assert peak >= d.logpdf(nearby).max() - 1e-14


@families()
def test_sampler_follows_density(name, d):
    def features(points):
        x = flat(points)
        if name == "VonMises":
            x = np.hstack([np.cos(x), np.sin(x)])
        i, j = np.triu_indices(x.shape[1])
        return np.column_stack([x, x[:, i] * x[:, j], np.maximum(d.logpdf(points), -1e3)])

    points, mass = masses(name)
    drawn = features(d.sample(100_000, rng=1))
    gap = np.abs(drawn.mean(axis=0) - mass @ features(points))
    assert (gap <= 4.5 * drawn.std(axis=0) / np.sqrt(len(drawn))).all()


@families()
def test_shapes_and_seeds(name, d):
    grid = d.sample((3, 5), rng=2)
    values = d.logpdf(grid)
    assert values.shape == (3, 5)
    one = d.logpdf(each(lambda x: x[2, 4], grid))
    assert isinstance(one, float)
    assert one == pytest.approx(values[2, 4], rel=1e-13)
    assert isinstance(d.logpdf(d.sample(rng=0)), float)
    assert d.logpdf(d.sample(0, rng=0)).shape == (0,)
    np.testing.assert_allclose(d.pdf(each(np.ndarray.tolist, grid)), np.exp(values), rtol=1e-13)
    np.testing.assert_array_equal(flat(d.sample((3, 5), np.random.default_rng(2))), flat(grid))


@families()
def test_long_arrays_agree_with_short_ones_and_are_not_changed(name, d):
    points = d.sample(40_001, rng=3)
    each(lambda x: x.setflags(write=False), points)
    few = each(lambda x: x[::4000], points)
    np.testing.assert_allclose(d.logpdf(points)[::4000], d.logpdf(few), rtol=1e-13)


@families()
def test_nan_gives_nan_and_infinity_has_no_density(name, d):
    def spoiled(x):
        x = x.astype(float)
        x[0], x[1], x[2] = np.nan, np.inf, -np.inf
        return x

    points = each(spoiled, d.sample(4, rng=0))
    values = d.logpdf(points)
    np.testing.assert_array_equal(values[:3], [np.nan, -np.inf, -np.inf])
    assert np.isfinite(values[3])
    singly = [d.logpdf(each(lambda x, i=i: x[i], points)) for i in range(3)]
    np.testing.assert_array_equal(singly, values[:3])


@families("fit")
def test_fit_is_a_maximum(name, d):
    data = d.sample(400, rng=4)
    fitted = type(d).fit(data, **BY_NAME[name].fit_options)
    best = fitted.logpdf(data).sum()
    assert best > d.logpdf(data).sum()
    rng = np.random.default_rng(5)
    for key, value in arguments(fitted).items():
        if key == "n":
            continue
        for _ in range(3):
            step = rng.normal(size=np.shape(value))
            if key in ("cov", "covs", "scale", "precision") and step.ndim:
                step = step + step.mT
            if key in ("p", "weights") and step.ndim:
                step -= step.mean()
            for size in (1e-4, -1e-4):
                moved = type(d)(**{**arguments(fitted), key: value + size * step})
                assert moved.logpdf(data).sum() < best + 1e-11, key


@families("fit")
def test_fit_refuses_empty_and_missing_data(name, d):
    data = each(lambda x: x.astype(float), d.sample(30, rng=0))
    with pytest.raises(ValueError, match="data"):
        type(d).fit(each(lambda x: x[:0], data), **BY_NAME[name].fit_options)
    each(lambda x: x.put(7, np.nan), data)
    with pytest.raises(ValueError, match=r"data.*NaN"):
        type(d).fit(data, **BY_NAME[name].fit_options)


@families(among=TWINS)
def test_agrees_with_scipy(name, d):
    points = d.sample(20, rng=6)
    logpdf = scipy_logpdf(twin(d))
    np.testing.assert_allclose(d.logpdf(points), [logpdf(x) for x in points], rtol=1e-11)


@families("cdf")
def test_cdf_integrates_the_density_and_ppf_inverts_it(name, d):
    if hasattr(d, "marginal"):
        for call in (d.cdf, d.ppf, d.interval):
            with pytest.raises(ValueError, match=r"one dimension.*has 2: take marginal"):
                call(0.5)
        d = d.marginal([0])
    levels = np.array([1e-9, 0.02, 0.4, 0.5, 0.77, 0.999])
    x = d.ppf(levels)
    if name in DISCRETE:
        np.testing.assert_allclose(d.cdf(np.arange(d.n + 1) + 0.5), masses(name)[1].cumsum())
        assert (d.cdf(x - 1) < levels).all()
        assert (d.cdf(x) >= levels).all()
        np.testing.assert_array_equal(d.ppf(np.tile(levels, 9)), np.tile(x, 9))
    else:
        pieces = [integrate.quad(d.pdf, *ends)[0] for ends in zip(x, x[1:], strict=False)]
        np.testing.assert_allclose(pieces, np.diff(levels), rtol=1e-8)
        np.testing.assert_allclose(d.cdf(x), levels, rtol=1e-6)
        assert stats.kstest(d.sample(20_000, rng=7).ravel(), d.cdf).pvalue > 1e-3
    np.testing.assert_array_equal(d.cdf([-np.inf, np.inf, np.nan]), [0, 1, np.nan])
    np.testing.assert_allclose(d.cdf(d.ppf(1)), 1)
    assert d.ppf(0) <= x[0]
    assert d.interval(0.9) == pytest.approx(d.ppf([0.05, 0.95]))
    with pytest.raises(ValueError, match=r"q must lie in \[0, 1\]"):
        d.ppf([0.5, 1.5])
    with pytest.raises(ValueError, match=r"mass must lie in \[0, 1\]"):
        d.interval(95)


@families("exponential_form")
def test_exponential_form(name, d):
    form = pickle.loads(pickle.dumps(d.exponential_form()))
    x = d.sample(10, rng=8)
    np.testing.assert_allclose(form.h(x) * form.g() * np.exp(form.u(x) @ form.eta), d.pdf(x))
    points, mass = masses(name)
    slopes = [
        (form.log_g(form.eta - step) - form.log_g(form.eta + step)) / 2e-6
        for step in 1e-6 * np.eye(form.eta.size)
    ]
    np.testing.assert_allclose(slopes, mass @ form.u(points), rtol=1e-6, atol=1e-7)


@families("kl_divergence")
def test_kl_divergence(name, d):
    points, mass = masses(name)
    held = mass > 0
    for size in (6, 300):
        other = type(d).fit(d.sample(size, rng=9))
        expected = mass[held] @ (d.logpdf(points) - other.logpdf(points))[held]
        np.testing.assert_allclose(d.kl_divergence(other), expected, **QUADRATURE)
    assert d.kl_divergence(d) == pytest.approx(0, abs=1e-15)
    with pytest.raises(TypeError, match="other"):
        d.kl_divergence(pc.Bernoulli(0.5))


@families()
def test_is_immutable_picklable_and_shows_its_parameters(name, d):
    x = d.sample(3, rng=0)
    for copy in (pickle.loads(pickle.dumps(d)), type(d)(**arguments(d))):
        np.testing.assert_array_equal(copy.logpdf(x), d.logpdf(x))
    for key, value in arguments(d).items():
        assert f"{key}=" in repr(d)
        assert not isinstance(value, np.ndarray) or not value.flags.writeable
        with pytest.raises(AttributeError):
            setattr(d, key, value)


@families()
def test_a_parameter_that_is_not_a_number_is_named(name, d):
    for key, value in arguments(d).items():
        with pytest.raises(ValueError, match=rf"^{key}\b"):
            type(d)(**{**arguments(d), key: value * np.nan})
        with pytest.raises(TypeError, match=rf"^{key}\b"):
            type(d)(**{**arguments(d), key: "1"})
