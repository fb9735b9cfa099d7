"""The dense joint Gaussian of a state-space model in 400 digits, and random models to try."""

import decimal
import math
from decimal import Decimal

import numpy as np
from scipy.linalg import block_diag

from prml_companion import StateSpaceModel
from tests.cases import measure

WIDE = Decimal("1e120")  # Stands for a diffuse variance.
UNIDENTIFIED, DETERMINED = Decimal("1e70"), Decimal("1e-200")


def exact(array):
    convert = np.frompyfunc(lambda value: WIDE if value == math.inf else Decimal(value), 1, 1)
    return convert(np.asarray(array, dtype=float))


def joint(model, steps):
    """The mean and covariance of (x[0], y[0], x[1], y[1], ...), and where each part lies."""
    m, n = model.observation.shape[-2:]
    size = steps * (n + m)
    mean, cov = exact(np.zeros(size)), exact(np.zeros((size, size)))
    states = [slice(t * (n + m), t * (n + m) + n) for t in range(steps)]
    sensors = [slice(state.stop, state.stop + m) for state in states]

    def extend(new, old, name, t):
        matrix, noise, offset = (getattr(model, name + end) for end in ("", "_cov", "_offset"))
        matrix, noise, offset = (
            exact(array[t] if array.ndim > ndim else array)
            for array, ndim in ((matrix, 2), (noise, 2), (offset, 1))
        )
        mean[new] = matrix @ mean[old] + offset
        cov[new] = matrix @ cov[old]
        cov[:, new] = cov[new].T
        cov[new, new] = matrix @ cov[old, old] @ matrix.T + noise

    mean[:n], cov[:n, :n] = exact(model.initial_mean), exact(model.initial_cov)
    for t in range(steps):
        if t:
            extend(states[t], states[t - 1], "transition", t - 1)
        extend(sensors[t], states[t], "observation", t)
    return mean, cov, states, sensors


def solve(model, y):
    """Every result, by conditioning the joint Gaussian on one reading at a time."""
    y = np.reshape(y, (len(y), -1))
    found = {f"{kind}_{part}": [] for kind in KINDS for part in ("mean", "cov")}
    innovations, log_likelihood = np.full(y.shape, np.nan), 0.0

    def note(kind, part):
        block = cov[part, part].copy()
        known, unknown = abs(block.diagonal()) < DETERMINED, block.diagonal() > UNIDENTIFIED
        block[known | unknown] = block[:, known | unknown] = 0
        block[unknown, unknown] = math.inf
        found[f"{kind}_mean"].append(mean[part].astype(float))
        found[f"{kind}_cov"].append(block.astype(float))

    with decimal.localcontext(prec=400):
        mean, cov, states, sensors = joint(model, len(y))
        for t, row in enumerate(y):
            note("predicted", states[t])
            for j in np.flatnonzero(~np.isnan(row)):
                i = sensors[t].start + j
                variance, error = cov[i, i], Decimal(row[j]) - mean[i]
                if abs(variance) < DETERMINED:
                    continue
                if variance > UNIDENTIFIED:
                    log_likelihood -= math.log(2 * math.pi * float(variance / WIDE)) / 2
                else:
                    innovations[t, j] = z = float(error / variance.sqrt())
                    log_likelihood -= (math.log(2 * math.pi * float(variance)) + z * z) / 2
                gain = cov[i] / variance
                mean, cov = mean + gain * error, cov - np.outer(gain, cov[i])
            note("filtered", states[t])
        for kind, parts in (("smoothed", states), ("observation", sensors)):
            for part in parts:
                note(kind, part)
    positions = np.r_[*states]
    return {name: np.array(arrays) for name, arrays in found.items()} | {
        "log_likelihood": log_likelihood,
        "innovations": innovations,
        "path_cov": cov[np.ix_(positions, positions)].astype(float),
    }


KINDS = ("predicted", "filtered", "smoothed", "observation")


def moments(result):
    """A result under the names that ``solve`` uses."""
    return {"log_likelihood": result.log_likelihood} | {
        f"{kind}_{part}": getattr(getattr(result, kind), part)
        for kind in KINDS[:3]
        for part in ("mean", "cov")
    }


def error(expected, result):
    """The worst error of a smoother's result, in standard deviations.

    Unidentified states must be marked alike, and have NaN for their means.
    """
    want, got = dict(expected), moments(result)
    for kind in KINDS[:3]:
        mean, cov = f"{kind}_mean", f"{kind}_cov"
        infinite = np.isinf(want[cov])
        if not np.array_equal(infinite, np.isinf(got[cov])):
            return math.inf
        if not np.array_equal(np.isnan(got[mean]), infinite.any(axis=-1)):
            return math.inf
        for side in (want, got):
            side[mean] = np.where(infinite.any(axis=-1), 0, side[mean])
            side[cov] = np.where(infinite, 0, side[cov])
    errors = list(measure.smoother_errors(want, got).values())
    for side in (want, got):
        side.update(filtered_mean=side["predicted_mean"], filtered_cov=side["predicted_cov"])
    return max(*errors, *measure.smoother_errors(want, got).values())


def dyadic(rng, *shape):
    """Entries with few bits, so that their products have exactly the rank intended."""
    return np.round(rng.normal(size=shape) * 16) / 16


def random_cov(rng, size, rank=None, steps=()):
    root = dyadic(rng, *steps, size, size if rank is None else rank)
    return root @ root.mT + (np.eye(size) / 4 if rank is None else 0)


def random_model(rng, n, m, steps=None, **changes):
    """A model with no structure. Given ``steps``, every parameter varies."""
    moves, looks = ((steps - 1,), (steps,)) if steps else ((), ())
    arguments = {
        "transition": 0.9 * np.linalg.qr(rng.normal(size=(*moves, n, n)))[0]
        + 0.1 * rng.normal(size=(*moves, n, n)) / n,
        "transition_cov": random_cov(rng, n, steps=moves),
        "transition_offset": rng.normal(size=(*moves, n)),
        "observation": rng.normal(size=(*looks, m, n)),
        "observation_cov": random_cov(rng, m, steps=looks),
        "observation_offset": rng.normal(size=(*looks, m)),
        "initial_mean": rng.normal(size=n),
        "initial_cov": random_cov(rng, n),
    }
    return StateSpaceModel(**arguments | changes)


def with_gaps(rng, y, share=0.25):
    return np.where(rng.random(y.shape) < share, np.nan, y)


def in_units(model, states, sensors):
    """The model for ``states * x`` and ``sensors * y``."""
    return StateSpaceModel(
        model.transition * states[:, None] / states,
        model.transition_cov * np.outer(states, states),
        model.observation * sensors[:, None] / states,
        model.observation_cov * np.outer(sensors, sensors),
        model.initial_mean * states,
        model.initial_cov * np.outer(states, states),
        transition_offset=model.transition_offset * states,
        observation_offset=model.observation_offset * sensors,
    )


def hard_problem(rng, kinds, steps=7):
    """A random model and data, with each of the named difficulties."""
    n, m = rng.integers(1, 5), rng.integers(1, 4)
    changes = {}
    for name, size in (("transition_cov", n), ("observation_cov", m), ("initial_cov", n)):
        if f"singular {name}" in kinds:
            changes[name] = random_cov(rng, size, rank=rng.integers(size))
    if "sparse" in kinds:
        changes["transition"] = rng.choice([0, 0, 1, 1, -1, 0.5], size=(n, n))
        changes["observation"] = rng.choice([0, 0, 1, 1, -1], size=(m, n))
    model = random_model(rng, n, m, steps if "varying" in kinds else None, **changes)
    if "precise" in kinds:
        model = model.replace(observation_cov=model.observation_cov * 2.0**-20)
    y = with_gaps(rng, model.simulate(steps, rng)[1])
    if "wide" in kinds:
        model = model.replace(initial_cov=np.diag(10.0 ** rng.integers(6, 21, n)))
    if "diffuse" in kinds:
        proper = rng.random(n) < 0.3
        cov = model.initial_cov * np.outer(proper, proper)
        cov[~proper, ~proper] = np.inf
        model = model.replace(initial_cov=cov)
    if "units" in kinds:
        states, sensors = (2.0 ** rng.integers(-30, 30, size) for size in (n, m))
        model, y = in_units(model, states, sensors), y * sensors
    return model, y


def sensor_problem(rng):
    """A few steps of an everyday model under several sensors, which often leave states unknown."""
    trend, season = [[1, 1], [0, 1]], [[-1, -1, -1], [1, 0, 0], [0, 1, 0]]
    parts = [[1], [1], [0.625], trend, [[1, 0.375], [0, 1]], season, [[0.75, 0.5], [-0.5, 0.75]]]
    transition = block_diag(*(parts[i] for i in rng.integers(len(parts), size=rng.integers(2, 4))))
    n, m, steps = len(transition), rng.integers(2, 4), rng.integers(1, 8)
    entries = [0, 0, 1, 1, *rng.choice([-1, 0.5, 3], 2)]
    observation = rng.choice(entries, (steps, m, n) if rng.random() < 0.25 else (m, n))
    observation[..., np.arange(m), rng.permutation(max(n, m))[:m] % n] = 1
    mixing = np.eye(m) + np.tril(dyadic(rng, m, m), -1) * (rng.random() < 0.3)
    sds = rng.choice([1, 1.5, 0.375], m)
    sds[rng.integers(m)] *= rng.choice([1, 0, 2.0**-30 if (mixing == np.eye(m)).all() else 1])
    push = random_cov(rng, n) if rng.random() < 0.3 else np.diag(rng.choice([0, 0.1, 1], n))
    noise = (mixing * sds) @ (mixing * sds).T
    model = StateSpaceModel(transition, push, observation, noise, None, np.eye(n))
    y = with_gaps(rng, model.simulate(steps, rng)[1], 0.15)
    y[: rng.integers(steps), rng.integers(m)] = np.nan
    return model.replace(initial_cov=np.diag(rng.choice([np.inf] * 5 + [1], n))), y
