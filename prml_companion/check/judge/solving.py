"""Move a random draw onto the solutions of the premises, by Gauss-Newton steps."""

import itertools
from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np

from ..diagnostics import limits
from ..diagnostics import messages as say
from ..diagnostics.problems import DomainError, InaccurateError, OutOfRangeError
from ..evaluate import Context, Key, World
from ..evaluate.draws import declared_domain, meets
from ..evaluate.world import name_of
from ..meaning.claims import Equation
from ..numerics.domains import generator
from ..numerics.values import Array, Value, align, along_new_axis
from .moves import Moves, is_inside

_ITERATIONS = 60  # a double root halves its distance each time
_DIFFERENCE = 1e-5
_SETTLED = 1e-10
_LOOSEST = 1e-6  # the most that a solution may be in doubt
_LEAST_DOUBT = 1e-10  # since at a double root the steps understate it
_UNDERFLOW = 1e-200
_MOST_INDICES = 16
_FAR = 100_000  # beyond every size that is drawn


def meeting_premises(world: World) -> World:
    """The same draw, with some symbols moved so that every premise is true."""
    if world.model.equations:
        world = _solved(world)
    if not all(meets(Context(world), test) for test in world.model.premises):
        raise say.PREMISES_UNMET()
    return world


def _solved(world: World) -> World:
    """Each draw tries another symbol alone, or all together, so that every branch is reached."""
    with world.aside() as reads:
        gaps, errors = _residuals(Context(world))
    if (abs(gaps) <= 16 * errors).all():
        if world.style.spread and not world.style.corners and errors.max() < _UNDERFLOW:
            raise say.UNDERFLOW()
        return world
    movable = [
        key for key in world.unmoved if key in reads and name_of(key) not in world.model.generic
    ]
    names = sorted(set(map(name_of, movable)))
    turn = world.style.number % (len(names) + 1)
    order = generator("unknowns", world.style.seed).permutation(len(names))
    choices = [[key for key in movable if name_of(key) == names[k]] for k in order[turn : turn + 1]]
    for keys in [*choices, *[movable] * (len(movable) > sum(map(len, choices)))]:
        with suppress(DomainError, InaccurateError, np.linalg.LinAlgError):
            if found := _gauss_newton(world, Moves(world, keys)):
                return found
        if len(keys) == 1 and (found := _at_an_end(world, keys[0])):
            return found
    raise say.NO_SOLUTION()


def _at_an_end(world: World, key: Key) -> World | None:
    r"""Steps never reach the end of a range, where a multiplier ``\lambda \ge 0`` may lie."""
    domain = world.unmoved[key][0]
    for end, is_closed in zip((domain.low, domain.high), domain.closed, strict=True):
        if is_closed and domain.shape == (1, 1) and np.isfinite(end):
            there = world.twin(fixed={key: end})
            with suppress(DomainError, InaccurateError):
                gaps, errors = _residuals(Context(there))
                if (abs(gaps) <= 16 * errors).all():
                    return there
    return None


def _gauss_newton(world: World, moves: Moves) -> World | None:
    if moves.size > limits.UNKNOWNS:
        raise say.TOO_MANY_UNKNOWNS(limit=limits.UNKNOWNS)
    gaps, errors = _residuals(Context(world))
    probes = _DIFFERENCE * np.concatenate([np.eye(moves.size), -np.eye(moves.size)])
    for _ in range(_ITERATIONS):
        up, down = np.split(_residuals(moves.around(world, probes))[0], 2)
        slopes = (up - down).T / (2 * _DIFFERENCE)
        scales = np.maximum(abs(slopes).max(axis=1), 1e3 * errors / _DIFFERENCE) + 1e-300
        inverse = np.linalg.pinv(slopes / scales[:, None], rcond=1e-7) / scales
        step, doubt = -inverse @ gaps, (abs(inverse) @ errors).max()
        length = abs(step).max()
        if abs(slopes).max() < _UNDERFLOW:  # far out in a tail, which is no root
            return None
        if length < _SETTLED + 4 * doubt:
            # A short step may also mean that the gaps cannot be closed any further.
            is_met = (
                abs(gaps + slopes @ step) <= 1e-3 * abs(gaps) + 16 * errors + 1e-13 * scales
            ).all()
            world = moves.after(world, step, slack=4 * (length + doubt) + _LEAST_DOUBT)
            _residuals(Context(world))
            return world if is_met and world.slack < _LOOSEST and is_inside(world) else None
        for share in 0.5 ** np.arange(8) * min(1, 2 / length):
            nearer = moves.after(world, share * step)
            with suppress(DomainError, InaccurateError):
                new_gaps, new_errors = _residuals(Context(nearer))
                if np.linalg.norm(new_gaps / scales) < (1 - 1e-2 * share) * np.linalg.norm(
                    gaps / scales
                ):
                    break
        else:
            return None
        world, gaps, errors = nearer, new_gaps, new_errors
        if max(abs(shift).max() for shift in world.shifts.values()) > 40:
            return None
    return None


def _instances(context: Context, equation: Equation) -> Iterator[tuple[Value, Value]]:
    """Both sides. A premise with a free index is meant for each value of it."""

    def sides(values: Iterable[int]) -> tuple[Value, Value] | None:
        indices = zip(equation.indices, map(context.world.integer, values), strict=True)
        inner = context.bind(dict(indices))
        try:
            return inner(equation.left), inner(equation.right)
        except OutOfRangeError:
            if not equation.indices:
                raise
            return None

    ranges, is_cut = [], False
    for letter in equation.indices:
        domain = declared_domain(context, letter)
        assert domain is not None
        high = domain.high if context.world.model.origins.get(letter) else np.inf
        first = int(max(domain.low, -_MOST_INDICES))
        ranges.append(range(first, int(min(high, first + _MOST_INDICES)) + 1))
        is_cut |= ranges[-1][-1] < high < np.inf
    # Of a sequence with no end, the first members will do; but not the first of a long vector.
    if is_cut or (ranges and sides(r.stop for r in ranges) and not sides(_FAR for _ in ranges)):
        raise say.TOO_MANY_UNKNOWNS(limit=_MOST_INDICES)
    yield from filter(None, map(sides, itertools.product(*ranges)))


def _residuals(context: Context) -> tuple[Array, Array]:
    """Left less right for every entry of every equation, and the errors of those."""
    gaps, errors = [], []
    for equation in context.world.model.equations:
        for sides in _instances(context, equation):
            left, right = align(*sides, "compare")
            gap = (
                along_new_axis(left - right, context.batch.nodes, 0)
                if context.depth
                else left - right
            )
            for part in (gap.data.real, gap.data.imag)[: 1 + np.iscomplexobj(gap.data)]:
                gaps.append(part.reshape(*part.shape[:-2], -1))
                errors.append(np.broadcast_to(gap.error, part.shape).reshape(gaps[-1].shape))
    if not gaps or not all(np.isfinite(gap).all() for gap in gaps):
        raise say.NOT_FINITE()
    return np.concatenate(gaps, axis=-1), np.concatenate(errors, axis=-1)
