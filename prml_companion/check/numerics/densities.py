"""The standard densities, in PRML's parameterisation. To add one, add a line to ``_ALL``.

They are written from their formulas and share no code with the library's distributions, so that
each side can test the other.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from ..diagnostics import messages as say
from .domains import Domain
from .functions import apply, entries, exp, ln, ln_gamma, multinomial, power, real_part
from .values import (
    COLUMN,
    IDENTITY,
    MATRIX,
    SCALAR,
    Array,
    Value,
    align,
    as_integer,
    as_real,
    determinant,
    high_precision,
    inverse,
    require_scalar,
    rounded,
    sized,
    trace,
)


def pi_like(value: Value) -> Value:
    data = np.array([[+high_precision().pi if value.precise else np.pi]])
    return rounded(data, np.zeros((1, 1)))


def _positive(value: Value, what: str) -> Value:
    value = real_part(require_scalar(value, what))
    if not value.batched and value.data[0, 0] < -64 * value.error[0, 0]:
        raise say.NOT_POSITIVE(what=what, value=f"{float(value.data[0, 0]):.4g}")
    return value


def definite(matrix: Value, point: Value, what: str) -> Value:
    """The matrix, sized to suit the point, after checking that it can be a covariance."""
    size = point.shape[0]
    matrix = sized(matrix, (size, size), MATRIX)
    if matrix.shape != (size, size):
        raise say.COVARIANCE_SHAPE(what=what, matrix=matrix.describe(), point=point.describe())
    if not matrix.batched and not matrix.precise and np.isfinite(matrix.data).all():
        noise = 1e3 * size * (matrix.error.max() + 1e-16 * abs(matrix.data).max())
        if abs(matrix.data - matrix.data.T).max() > noise:
            raise say.NOT_SYMMETRIC(what=what)
        if np.linalg.eigvalsh(matrix.data)[0] < -noise:
            raise say.NOT_DEFINITE(what=what)
    return matrix


def _within(inside: Array, density: Callable[[], Value]) -> Value:
    if not inside.any():
        return Value(np.zeros(inside.shape), np.zeros(inside.shape))
    value = density()
    if inside.all():
        return value
    return Value(np.where(inside, value.data, 0), np.where(inside, value.error, 0))


def _deviation(x: Value, centre: Value) -> Value:
    x, centre = align(x, centre, "pair a variable and a mean that are")
    if x.shape[1] != 1:
        raise say.NOT_A_COLUMN(shape=x.describe())
    return x - centre


def _gaussian(x: Value, mean: Value, cov: Value) -> Value:
    d = _deviation(x, mean)
    cov = definite(cov, d, "the covariance")
    square = (d.T * inverse(cov) * d).as_form(SCALAR)
    return exp((square + ln(determinant(cov)) + ln(pi_like(d) * 2) * d.shape[0]) * -0.5)


def _student(x: Value, loc: Value, precision: Value, dof: Value) -> Value:
    d, dof = _deviation(x, loc), _positive(dof, "the degrees of freedom")
    precision = definite(precision, d, "the precision")
    half = (dof + d.shape[0]) * 0.5
    scale = ln(determinant(precision)) - ln(pi_like(d) * dof) * d.shape[0]
    tail = half * ln((d.T * precision * d).as_form(SCALAR) / dof + 1)
    return exp(ln_gamma(half) - ln_gamma(dof * 0.5) + scale * 0.5 - tail)


def _gamma(x: Value, a: Value, b: Value) -> Value:
    a, b = _positive(a, "the shape"), _positive(b, "the rate")
    x = real_part(require_scalar(x, "a gamma variable"))
    return _within(x.data > 0, lambda: exp(a * ln(b) - ln_gamma(a) + (a - 1) * ln(x) - b * x))


def _dirichlet(points: list[Value], shapes: list[Value]) -> Value:
    if len(points) != len(shapes):
        raise say.PROPORTIONS_COUNT(points=len(points), shapes=len(shapes))
    shapes = [_positive(shape, "a shape parameter") for shape in shapes]

    def density() -> Value:
        log = ln_gamma(reduce(Value.__add__, shapes))
        for point, shape in zip(points, shapes, strict=True):
            log = log + (shape - 1) * ln(point) - ln_gamma(shape)
        return exp(log)

    return _within(reduce(np.logical_and, (real_part(p).data > 0 for p in points)), density)


def _multinomial(counts: list[Value], probabilities: list[Value], trials: Value) -> Value:
    if len(counts) != len(probabilities):
        raise say.PROBABILITIES_COUNT(counts=len(counts), probabilities=len(probabilities))
    result = multinomial(trials, *counts)
    for count, probability in zip(counts, probabilities, strict=True):
        result = result * power(_positive(probability, "a probability"), count)
    missing = real_part(reduce(Value.__add__, counts) - trials)
    return _within(abs(missing.data) < 0.5, lambda: result)


def _binomial(m: Value, trials: Value, p: Value) -> Value:
    return _multinomial([m, trials - m], [p, -p + 1], trials)


def _poisson(count: Value, rate: Value) -> Value:
    count, rate = real_part(require_scalar(count, "a count")), _positive(rate, "the rate")
    return _within(count.data >= 0, lambda: exp(count * ln(rate) - rate - ln_gamma(count + 1)))


def _inverse_gamma(x: Value, a: Value, b: Value) -> Value:
    return _within(real_part(x).data > 0, lambda: _gamma(inverse(x), a, b) / (x * x))


def _wishart(x: Value, scale: Value, dof: Value) -> Value:
    size = x.shape[0]
    scale = definite(scale, x, "the scale matrix")
    _positive(dof - (size - 1), "the degrees of freedom, less D - 1,")
    log = (dof - (size + 1)) * ln(determinant(x)) - trace(inverse(scale) * x)
    log = log - dof * ln(determinant(scale * 2)) - ln(pi_like(x)) * (size * (size - 1) / 2)
    return exp(reduce(Value.__sub__, (ln_gamma((dof - k) * 0.5) for k in range(size)), log * 0.5))


def _uniform(x: Value, a: Value, b: Value) -> Value:
    x, a, b = (real_part(require_scalar(part, "a uniform's argument")) for part in (x, a, b))
    return _within((a.data <= x.data) & (x.data <= b.data), lambda: inverse(b - a))


def _von_mises(x: Value, loc: Value, m: Value) -> Value:
    return exp(m * apply("cos", x - loc)) / (pi_like(x) * 2 * apply("bessel0", m))


def _space(loc: Value, spread: Value, *_: Value) -> Domain:
    like = loc if loc.form <= MATRIX or spread.form == IDENTITY else spread
    return Domain("real", (like.shape[0], 1), like.form & COLUMN)


def _interval(low: float, high: float) -> Callable[..., Domain]:
    return lambda *_: Domain("real", low=low, high=high)


@dataclass(frozen=True)
class Density:
    """A density, the number of its parameters, and its support as a function of them."""

    name: str
    spellings: str
    arity: int
    pdf: Callable[..., Value]
    support: Callable[..., Domain]


_ALL = [
    Density("gaussian", r"\mathcal{N} N Normal", 2, _gaussian, _space),
    Density("student", "St Student", 3, _student, _space),
    Density("gamma", "Gam Gamma Ga", 2, _gamma, _interval(0, np.inf)),
    Density(
        "exponential", "Exp", 1, lambda x, b: _gamma(x, b.constant(1), b), _interval(0, np.inf)
    ),
    Density("inverse gamma", "IG InvGam InvGamma", 2, _inverse_gamma, _interval(0, np.inf)),
    Density("poisson", "Poisson Pois Poi Po", 1, _poisson, lambda _: Domain("integer", low=0)),
    Density(
        "beta", "Beta Bet Be", 2, lambda x, a, b: _dirichlet([x, -x + 1], [a, b]), _interval(0, 1)
    ),
    Density("von Mises", "vM VM VonMises", 2, _von_mises, _interval(0, 2 * np.pi)),
    Density(
        "uniform",
        r"U \mathcal{U} Unif Uniform",
        2,
        _uniform,
        lambda a, b: Domain("real", low=as_real(a, "an end"), high=as_real(b, "an end")),
    ),
    Density(
        "bernoulli",
        "Bern Bernoulli Ber",
        1,
        lambda x, p: _binomial(x, p.constant(1), p),
        lambda _: Domain("integer", low=0, high=1),
    ),
    Density(
        "binomial",
        "Bin Binom Binomial",
        2,
        _binomial,
        lambda n, _: Domain("integer", low=0, high=as_integer(n, "the number of trials")),
    ),
    Density(
        "dirichlet",
        "Dir Dirichlet",
        1,
        lambda x, alpha: _dirichlet(entries(x), entries(alpha)),
        lambda alpha: Domain("simplex", alpha.shape, COLUMN),
    ),
    Density(
        "multinomial",
        "Mult Multinomial",
        2,
        lambda m, p, n: _multinomial(entries(m), entries(p), n),
        lambda p, n: Domain("counts", p.shape, COLUMN, high=as_integer(n, "the number of trials")),
    ),
    Density(
        "wishart",
        r"\mathcal{W} Wishart",
        2,
        _wishart,
        lambda scale, _: Domain("definite", scale.shape, scale.form),
    ),
]
DENSITIES = {name: own for own in _ALL for name in own.spellings.split()}
BY_NAME = {own.name: own for own in _ALL}
