"""Objects of every public class, and what is asked of each after it has been stored.

``0.1.0.pickle`` and ``0.1.0.json`` hold ``FIRST``, and ``0.1.0-more.pickle.xz`` holds ``MORE``.
The last was written by running this file with release 0.1.0 installed, and is never rewritten.
"""

import lzma
import pickle
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd

import prml_companion as pc

MORE_FILE = Path(__file__).parent / "0.1.0-more.pickle.xz"
COV, Y = [[2, 0.5], [0.5, 1]], [3.0, np.nan, 6.0, 7.5, 11.0]


def fed(model, readings):
    stream = model.stream()
    for reading in readings:
        stream.update(reading)
    return stream


def trend(**start):
    return pc.local_linear_trend(1, 0.5, 0.1, **start)


def go_on(stream):
    return [stream.update(reading) for reading in (12.0, 14.5, 15.0)][-1].mean


def smoothed(model):
    return model.smooth(Y).smoothed.mean


# name: how it was made, and what is asked of it afterwards
FIRST = {
    "beta": (lambda: pc.Beta(2, 3).update([1, 0, 1]), lambda d: d.logpdf(0.3)),
    "dirichlet": (lambda: pc.Dirichlet([1, 2, 3]), lambda d: d.logpdf([0.2, 0.3, 0.5])),
    "student": (lambda: pc.StudentT(1, 4, 6), lambda d: d.cdf(1.2)),
    "gaussian": (lambda: pc.Gaussian([0, 1], COV), lambda d: d.condition([0], [1]).mean),
    "linear": (
        lambda: pc.LinearGaussian([[1, 2]], [[3]]),
        lambda m: m.marginal(pc.Gaussian([0, 1], COV)).cov,
    ),
    "normal-wishart": (
        lambda: pc.NormalWishart([0, 0], 1, COV, 4),
        lambda d: d.update(np.eye(2)).scale,
    ),
    "mixture": (
        lambda: pc.GaussianMixture([0.3, 0.7], [[0, 0], [2, 1]], [COV, COV]),
        lambda d: d.logpdf([1, 1]),
    ),
    "kernel": (lambda: pc.KernelDensity([1.0, 2.0, 4.0], 0.7), lambda d: d.logpdf(2.5)),
    "model": (trend, smoothed),
    "varying-model": (lambda: pc.constant_velocity(4, 0.5, dt=[1, 2, 1, 3]), smoothed),
    "stream": (lambda: fed(trend(), Y), go_on),
    "diffuse-stream": (lambda: fed(trend(), Y[:1]), go_on),
    "result": (lambda: trend().smooth(Y), lambda r: [*r.forecast(2).state.mean, *r.lag_one_cov[1]]),
    "fit": (
        lambda: pc.fit_em(pc.local_level(1, 1), pc.datasets.nile()["volume"]),
        lambda f: smoothed(f.model),
    ),
}

POINTS = np.sin(np.arange(1.0, 181) ** 2).reshape(30, 6)
PLANE, LINE = POINTS[:, :2], POINTS[:, 0]
VAGUE = pc.Gaussian([0, 0], 1e30 * np.eye(2))
SUM_SENSOR = pc.LinearGaussian([[1, 1]], 1e-4)

# name: how it is made, and a point
FAMILIES = {
    "bernoulli": (lambda: pc.Bernoulli(0.3), 1),
    "binomial": (lambda: pc.Binomial(11, 0.35), 4),
    "beta": (lambda: pc.Beta(40, 50), 0.4),
    "beta-binomial": (lambda: pc.BetaBinomial(9, 2.5, 4), 3),
    "multinomial": (lambda: pc.Multinomial(4, [0.2, 0.5, 0.3]), [1, 2, 1]),
    "dirichlet": (lambda: pc.Dirichlet([1, 2, 3]), [0.2, 0.3, 0.5]),
    "dirichlet-multinomial": (lambda: pc.DirichletMultinomial(4, [1, 2, 3]), [1, 2, 1]),
    "gamma": (lambda: pc.Gamma(2.5, 1.7), 1.2),
    "normal": (lambda: pc.Normal(0.7, 1.9), 1.2),
    "student-limit": (lambda: pc.StudentT(0.7, 1.9, np.inf), 1.2),
    "generalized-gaussian": (lambda: pc.GeneralizedGaussian(0.8, 1.4), 1.2),
    "von-mises": (lambda: pc.VonMises(2.8, 1.9), 1.2),
    "normal-gamma": (lambda: pc.NormalGamma(0.7, 1.9, 4.5, 2.2), [0.5, 2]),
    "gaussian": (lambda: pc.Gaussian.from_precision([0, 1], COV), [1, 2]),
    "vector-student": (lambda: pc.MultivariateStudentT([0, 1], COV, 5), [1, 2]),
    "wishart": (lambda: pc.Wishart(COV, 4), np.eye(2)),
    "wishart-posterior": (lambda: pc.Wishart(COV, 4).update(PLANE, mean=[0, 0]), np.eye(2)),
    "normal-wishart": (lambda: pc.NormalWishart([0, 1], 2, COV, 4), ([1, 2], np.eye(2))),
    "mixture": (lambda: pc.GaussianMixture([0.3, 0.7], [[0, 0], [2, 1]], [COV, COV]), [1, 1]),
    "histogram": (lambda: pc.HistogramDensity(LINE), 0.2),
    "histogram-column": (lambda: pc.HistogramDensity(PLANE[:, :1], 3), [0.2]),
    "histogram-plane": (lambda: pc.HistogramDensity(PLANE, [2, [-1, 0.3, 1]]), [0.2, 0.1]),
    "kernel": (lambda: pc.KernelDensity(PLANE), [0.2, 0.1]),
    "box-kernel": (lambda: pc.KernelDensity(PLANE, 1.5, "box"), [0.2, 0.1]),
    "neighbors": (lambda: pc.NeighborDensity(LINE, 3), 0.2),
    "scanned-neighbors": (lambda: pc.NeighborDensity(POINTS, 3), np.zeros(6)),
}


def ask_form(point, form):
    return form.eta, form.u(point), form.h(point), form.g()


def ask_report(report):
    return report.converged, report.iterations, report.log_likelihoods


def ask_moments(moments):
    more = moments.update(moments.mean + 1)
    return moments.count, moments.mean, moments.cov, more.cov


MORE = {name: (make, lambda d, x=x: d.logpdf(x)) for name, (make, x) in FAMILIES.items()}
MORE |= {
    f"{name}-form": (lambda make=make: make().exponential_form(), partial(ask_form, x))
    for name, (make, x) in FAMILIES.items()
    if hasattr(make(), "exponential_form")
}
MORE |= {
    "own-form": (
        lambda: pc.ExponentialForm([-2], np.atleast_1d, np.zeros_like, np.sum),
        partial(ask_form, 0.5),
    ),
    # The next four know things that their matrices have rounded away.
    "vague-posterior": (
        lambda: SUM_SENSOR.posterior(VAGUE, 3),
        lambda d: (d.rank, d.entropy(), d.condition([0], [1]).cov),
    ),
    "vague-reversal": (lambda: SUM_SENSOR.reverse(VAGUE), lambda m: m(3).entropy()),
    "vague-normal-wishart": (
        lambda: pc.NormalWishart([0, 0], 1, 1e24 * np.eye(2), 2).update([1, 1]),
        lambda d: (d.entropy(), d.update(PLANE).scale),
    ),
    "vague-predictive": (
        lambda: pc.NormalWishart([0, 0], 1, 1e24 * np.eye(2), 2).update([1, 1]).predictive(),
        lambda d: d.entropy(),
    ),
    "singular-gaussian": (
        lambda: pc.Gaussian([0, 1], COV).affine([[1, 0], [0.3, 0.7], [0.6, 1.4]]),
        lambda d: (d.rank, d.condition([1, 2], [1, 2]).mean),
    ),
    "point-mass": (lambda: pc.Gaussian([1, 2], np.zeros((2, 2))), lambda d: (d.rank, d.mean)),
    "conditioned-mixture": (
        lambda: FAMILIES["mixture"][0]().condition([0], [1]),
        lambda d: (d.cdf(1), d.covs),
    ),
    "fitted-student": (
        lambda: pc.StudentT.fit(pc.datasets.newcomb()["deviation_ns"]),
        lambda d: (d.dof, *ask_report(d.convergence)),
    ),
    "fitted-vector-student": (
        lambda: pc.MultivariateStudentT.fit(PLANE, dof=4),
        lambda d: (d.precision, *ask_report(d.convergence)),
    ),
    "fitted-mixture": (
        lambda: pc.GaussianMixture.fit(pc.datasets.old_faithful(), 2),
        lambda d: (d.mode, d.convergence.starts, d.convergence.collapsed),
    ),
    "convergence": (lambda: pc.Convergence(False, [-9, -7.5]), ask_report),
    "moments": (lambda: pc.RunningMoments(1e12 + PLANE), ask_moments),
    "scalar-moments": (lambda: pc.RunningMoments(LINE), ask_moments),
    "empty-moments": (lambda: pc.RunningMoments(dim=2), lambda m: m.update([1, 2]).mean),
    "classifier": (
        lambda: pc.NeighborClassifier(PLANE, list("abc") * 10, 4),
        lambda c: (c.predict_proba(-PLANE), c.predict(-PLANE) == "b"),
    ),
    "data-set": (pc.datasets.nile, lambda data: (data["year"], np.asarray(data))),
}

BATCH = np.array([Y, [1, 2, 4, np.nan, 5], Y[::-1]])[:, :, None]
DATED = pd.Series(Y, pd.date_range("2020-01-05", periods=5, freq="W"))


def partly_diffuse():
    return trend(initial_mean=[0, 1], initial_cov=np.diag([np.inf, 2]))


def two_sensors():
    offsets = {"transition_offset": [0.1, 0], "observation_offset": [0, 1]}
    return pc.StateSpaceModel([[0.9, 0.2], [0, 0.7]], COV, np.eye(2), COV, [1, 2], COV, **offsets)


def ask_sequence(sequence):
    return sequence.mean[..., -2:, :], sequence.cov[..., -2:, :, :]


def ask_forecast(forecast):
    return *ask_sequence(forecast.state), *ask_sequence(forecast.observation)


def ask_filter(result):
    steps = *ask_sequence(result.predicted), *ask_sequence(result.filtered)
    innovations = result.standardized_innovations[..., -1, :]
    return result.y, result.log_likelihood, innovations, *steps, *ask_forecast(result.forecast(2))


def ask_smoother(result):
    return *ask_filter(result), result.smoothed.mean, result.smoothed.cov, result.lag_one_cov


def ask_stream(stream):
    before = stream.steps, stream.log_likelihood
    return *before, go_on(stream), stream.cov, stream.log_likelihood


def ask_fit(fit):
    return smoothed(fit.model), *ask_report(fit), *ask_report(fit.convergence)


def fit_nile():
    return pc.fit_ml(lambda v: pc.local_level(*v), pc.datasets.nile()["volume"], [1, 1])


STATE_SPACE = {
    "partly-diffuse-model": (partly_diffuse, smoothed),
    "two-sensor-model": (two_sensors, lambda m: m.smooth(PLANE).smoothed.mean),
    "varying-model": (lambda: pc.constant_velocity(4, 0.5, dt=[1, 2, 1, 3]), smoothed),
    "filter-result": (lambda: trend().filter(Y), ask_filter),
    "smoother-result": (lambda: two_sensors().smooth(PLANE[:5]), ask_smoother),
    "partly-diffuse-result": (lambda: partly_diffuse().smooth(Y), ask_smoother),
    "dated-result": (lambda: trend().smooth(DATED), lambda r: (r.index.day, *ask_smoother(r))),
    "batch-result": (lambda: trend().smooth(BATCH), ask_smoother),
    "batch-with-equal-gaps": (lambda: trend().smooth([BATCH[0], 2 * BATCH[0]]), ask_smoother),
    "one-state-batch": (lambda: pc.local_level(1, 2).filter(BATCH), ask_filter),
    "varying-result": (
        lambda: pc.constant_velocity(4, 0.5, dt=[1, 2, 1, 3]).smooth(Y),
        lambda r: (r.log_likelihood, r.smoothed.mean, r.lag_one_cov),
    ),
    "sequence": (lambda: trend().smooth(Y).smoothed, lambda s: (s.sd, s[2].mean)),
    "batch-sequence": (lambda: trend().smooth(BATCH).smoothed, lambda s: (s.sd, s[1, 2].mean)),
    "forecast": (lambda: trend().filter(Y).forecast(3), ask_forecast),
    "batch-forecast": (lambda: trend().filter(BATCH).forecast(3), ask_forecast),
    "new-stream": (lambda: trend().stream(), ask_stream),
    "stream": (lambda: fed(trend(), Y), lambda s: (*ask_forecast(s.forecast(2)), *ask_stream(s))),
    "stream-after-gaps": (lambda: fed(trend(), [None, None, 9.0, None]), ask_stream),
    "partly-diffuse-stream": (lambda: fed(partly_diffuse(), [None]), ask_stream),
    "varying-stream": (
        lambda: fed(pc.constant_velocity(4, 0.5, dt=[1, 2, 1, 3, 2]), Y[:3]),
        ask_stream,
    ),
    "noise-free-stream": (lambda: fed(pc.local_linear_trend(0, 0.5, 0.1), Y), ask_stream),
    "noise-free-diffuse-stream": (lambda: fed(pc.local_linear_trend(0, 0, 0.1), Y[:1]), ask_stream),
    "em-fit": (lambda: pc.fit_em(pc.local_level(1, 1), pc.datasets.nile()["volume"]), ask_fit),
    "parameter-fit": (fit_nile, lambda f: (f.parameters, f.standard_errors, f.cov, *ask_fit(f))),
    "builder": (lambda: partial(pc.local_level, 1), lambda build: smoothed(build(2))),
}
MORE |= STATE_SPACE


def numbers(answer):
    """An answer as a flat list."""
    parts = answer if isinstance(answer, tuple) else (answer,)
    return np.concatenate([np.ravel(part) for part in parts]).astype(float).tolist()


def with_caches_filled(thing):
    for name in dir(type(thing)):
        if isinstance(getattr(type(thing), name, None), cached_property):
            try:
                getattr(thing, name)
            except ValueError:  # A singular Gaussian has no precision.
                continue
    return thing


def record(make, ask):
    """Pickles of an object, new and well used, under each protocol; and its answer."""
    things = make(), with_caches_filled(make())
    pickles = [pickle.dumps(thing, protocol) for thing in things for protocol in range(2, 6)]
    return pickles, numbers(ask(make()))


if __name__ == "__main__":
    records = {name: record(*sample) for name, sample in MORE.items()}
    with lzma.open(MORE_FILE, "xb") as file:
        pickle.dump(records, file, 4)
