"""Record what a statement declares or assumes: sets, bounds, orders, conditions and premises."""

from dataclasses import replace

from ..diagnostics import Code, Problem, Span
from ..diagnostics import messages as say
from ..syntax import Statement, tree
from ..syntax.tree import Name, Node
from ..tex.vocabulary import ORDERINGS
from . import names, terms
from .declarations import (
    declare_all,
    declare_family,
    declare_function,
    drawn_under,
    redraw,
    with_sizes_declared,
)
from .dependence import free, name_of, names_in, reach, unknowns
from .laws import declare_joint, declare_random, is_factorisation, is_new_density
from .names import UnknownIndex, text_of
from .resolver import Resolver
from .scope import Defined, Grade, Premise, Scope
from .sets import FREE_INDEX, REAL, ZERO, read_set, whole_numbers
from .structure import declare_structure
from .terms import Draw, Term

_FLIPPED = {"<": ">", ">": "<", r"\le": r"\ge", r"\ge": r"\le"}
_Bounds = tuple[tuple[str, Node], ...]


def declare(statement: Statement, scope: Scope, displayed: bool) -> Code | None:
    """Record the statement if it declares something, and say what kind of declaration it is.

    A display may also be a claim, so there only what is said of new names is a declaration.
    """
    signs, sides, origin = statement.signs, statement.sides, statement.span
    listed = names.listed_names(sides[0])
    if signs == (r"\in",) and listed and not (displayed and _is_defined(listed, scope)):
        declare_all(sides[0], with_sizes_declared(read_set(sides[1]), scope, origin), scope, origin)
    elif signs == (r"\to",) and isinstance(sides[0], tree.Listing) and sides[0].divider == ":":
        declare_function(sides[0], sides[1], scope, origin)
    elif signs == (r"\sim",):
        return (
            Code.DISTRIBUTION
            if declare_random(sides[0], sides[1], scope, origin, displayed)
            else None
        )
    elif is_range(statement):
        draw = whole_numbers(tree.items_of(sides[1]))
        declare_all(sides[0], with_sizes_declared(draw, scope, origin), scope, origin)
    elif signs in ((">",), (r"\ge",)) and sides[1] == ZERO and is_new_density(sides[0], scope):
        head, arguments = names.as_call(sides[0]) or (None, None)
        assert head and arguments
        declare_joint(head, arguments.items + arguments.given, None, scope, origin)
    elif signs and ORDERINGS.issuperset(signs):
        if _sorted(statement, scope, displayed):
            return Code.CONDITION
        return Code.DECLARATION if _bound(statement, scope, displayed) else None
    else:
        return None
    return Code.DECLARATION


def _is_defined(listed: list[Name | None], scope: Scope) -> bool:
    keys = (drawn_under(name, scope) or names.first_stem(name)[0] for name in listed if name)
    return any(isinstance(scope.meaning_of(own), Defined) for own in keys)


def is_range(statement: Statement) -> bool:
    r"""``n = 1, \dots, N``"""
    is_list = statement.signs == ("=",) and names.listed_names(statement.sides[0])
    return bool(is_list) and tree.Dots() in tree.items_of(statement.sides[1])[1:]


def _sorted(statement: Statement, scope: Scope, displayed: bool) -> bool:
    r"""``x_1 \ge \dots \ge x_N > 0``, or ``x_i \ge x_{i+1}``: a family is in order."""
    sides, directions = statement.sides, {sign in ("<", r"\le") for sign in statement.signs}
    members = [(at, side) for at, side in enumerate(sides) if isinstance(side, Name) and side.sub]
    found = [names.first_stem(member) for _, member in members]
    if len(directions) > 1 or len(members) < 2 or len({stem for stem, _ in found}) > 1:
        return False
    stem, first, last = found[0][0], found[0][1][0], found[-1][1][0]
    has_dots = any(tree.Dots() in (side, *side.children) for side in sides)
    steps_up = not displayed and last == tree.Sum((first, tree.Number("1")))
    if not (has_dots or steps_up):
        return False
    backwards = isinstance(last, tree.Number) and not isinstance(first, tree.Number)
    family = scope.families.get(stem)
    if family is None or family.implicit:
        ends = (last, first) if backwards else (first, last)
        declare_family(stem, REAL, ends, scope, statement.span)
    if (draw := scope.draw_of(stem)) and (
        bounds := _bounds_around(statement, members[0][0], members[-1][0])
    ):
        redraw(stem, _narrowed(draw, bounds), scope, statement.span)
    family = scope.families.get(stem)
    assert family is not None
    if not (draw and not draw.shape or getattr(family.meaning, "part", "") == "eigenvalue"):
        raise say.UNSORTABLE(statement.span)
    scope.families[stem] = replace(family, order=1 if directions.pop() != backwards else -1)
    scope.cite(stem, statement.span)
    return True


def _bounds_around(statement: Statement, first: int, last: int) -> _Bounds:
    signs, sides = statement.signs, statement.sides
    before = ((_FLIPPED[signs[first - 1]], sides[first - 1]),) if first else ()
    return before + (((signs[last], sides[last + 1]),) if last < len(signs) else ())


def _bound(statement: Statement, scope: Scope, displayed: bool) -> bool:
    """``a, b > 0`` or ``0 < x < 1``: declare the new symbols, and narrow the known ones."""
    sides, origin = statement.sides, statement.span

    def is_new(side: Node) -> bool:
        return any(name and not drawn_under(name, scope) for name in names.listed_names(side))

    candidates = [
        at for at in ((0, 1) if len(sides) == 2 else (1,)) if names.listed_names(sides[at])
    ]
    if len(sides) > 3 or not candidates:
        return False
    at = next((at for at in candidates if is_new(sides[at])), candidates[0])
    if displayed and (not is_new(sides[at]) or Resolver(scope).attempt(sides[at])):
        return False
    bounds, listed = _bounds_around(statement, at, at), names.listed_names(sides[at])
    draw = with_sizes_declared(replace(REAL, bounds=bounds), scope, origin)
    if None in listed:
        declare_all(sides[at], draw, scope, origin)
        return True
    for name in filter(None, listed):
        is_variance = text_of(name.sup) == "2" and bounds == ((">", ZERO),)
        if name != names.without_power(name) and not is_variance:
            return False
        if known := drawn_under(name, scope):
            if not _narrow(known, bounds, scope, origin):
                return False
        elif name.bold:
            raise say.BOLD_WITHOUT_SHAPE(name.span)
        else:
            declare_all(name, draw, scope, origin)
    return True


def _narrow(name: str, bounds: _Bounds, scope: Scope, origin: Span) -> bool:
    """A bound that leads back to the symbol, or varies with an index, is left as a condition."""
    draw, resolve = scope.draw_of(name), Resolver(scope)
    if draw is None or draw.kind not in ("real", "size", "integer"):
        return False
    ends = [resolve(bound) for _, bound in bounds]
    is_simple = not any(
        isinstance(p, terms.Member | terms.Entry) or getattr(p, "definition", None)
        for p in reach(*ends)
    )
    if not is_simple or name in resolve.model.origins:
        return False
    redraw(name, _narrowed(draw, bounds), scope, origin)
    return True


def _literal(node: Node) -> float | None:
    if isinstance(node, tree.Negative):
        return None if (value := _literal(node.operand)) is None else -value
    return float(node.digits) if isinstance(node, tree.Number) else None


def _narrowed(draw: Draw[Node], bounds: _Bounds) -> Draw[Node]:
    """A new bound replaces those that it contradicts, as when a note turns to another case."""

    def leaves_room(old: tuple[str, Node], new: tuple[str, Node]) -> bool:
        if old[0] not in _FLIPPED or (old[0] in ("<", r"\le")) == (new[0] in ("<", r"\le")):
            return old != new
        low, high = (
            _literal(end) for _, end in ((new, old) if old[0] in ("<", r"\le") else (old, new))
        )
        are_closed = {old[0], new[0]} == {r"\le", r"\ge"}
        return (old[1] != new[1] or are_closed) and (low is None or high is None or low <= high)

    kept = tuple(old for old in draw.bounds if all(leaves_room(old, new) for new in bounds))
    return replace(draw, bounds=kept + bounds)


def with_free_indices(scope: Scope, sides: tuple[Node, ...], origin: Span) -> Scope:
    """A scope in which the indices that these sides leave free are declared."""
    for _ in range(6):
        try:
            for side in sides:
                Resolver(scope)(side)
        except UnknownIndex as problem:
            if not (letter := names.single_letter(problem.name)) or letter in scope.symbols:
                raise
            scope = scope.child()
            scope.symbols[letter], scope.origins[letter] = FREE_INDEX, ()
        else:
            break
    return scope


def premise_of(
    statement: Statement,
    scope: Scope,
    grade: Grade,
    is_stationary: bool = False,
    is_case: bool = False,
) -> Premise:
    """A statement of one relation, as a premise."""
    (left, right), (sign,), origin = statement.sides, statement.signs, statement.span
    resolve = Resolver(with_free_indices(scope, (left, right), origin))
    sides = resolve(left), resolve(right)
    drawn = unknowns(resolve.model, *sides) or frozenset(
        filter(resolve.model.draw_of, names_in(*sides))
    )
    solves = lone_symbol(resolve, *sides) if sign == "=" else None
    if any(isinstance(t, terms.Table) for t in reach(*sides)) or any(
        not law.density for law in resolve.model.laws.values()
    ):
        raise say.ARBITRARY_PREMISE(origin)
    is_case |= grade == Grade.DOUBTFUL
    return Premise(
        left,
        sign,
        right,
        drawn | {solves} if solves else drawn,
        origin,
        grade,
        solves,
        is_stationary,
        is_case,
    )


def lone_symbol(resolve: Resolver, left: Term, right: Term) -> str | None:
    """The drawn symbol or family that is alone on the left, if the right does not depend on it."""
    name = name_of(left)
    is_general = not isinstance(left, terms.Member) or all(
        isinstance(index, terms.Symbol) and resolve.scope.kind_of(index.key) == "integer"
        for index in left.indices
    )
    is_free = name and is_general and resolve.model.draw_of(name)
    return name if is_free and name not in free(resolve.model, right) | names_in(right) else None


def assume(
    statement: Statement,
    scope: Scope,
    grade: Grade,
    is_stationary: bool = False,
    is_case: bool = False,
    local: Scope | None = None,
) -> None:
    """Record relations between known symbols as given. ``local`` may know more of their indices.

    An inequality limits every draw from here on. An equality is kept for the lines that need it.
    """
    for at, sign in enumerate(statement.signs):
        step = statement.part(at, at + 1)
        if grade > Grade.DOUBTFUL and (
            declare_structure(step, scope) or _declares_model(step, scope)
        ):
            continue
        if (
            grade > Grade.DOUBTFUL
            and not is_case
            and sign in ORDERINGS
            and _bound(step, scope, displayed=False)
        ):
            continue
        if sign not in (*ORDERINGS, "=", r"\ne"):
            raise say.UNUSABLE_ASSUMPTION(step.span, sign=sign)
        for left in tree.items_of(step.sides[0]):
            single = replace(step, sides=(left, step.sides[1]))
            add_premise(premise_of(single, local or scope, grade, is_stationary, is_case), scope)


def _declares_model(step: Statement, scope: Scope) -> bool:
    """A factorisation that is assumed is the model, as if it had been written with ``:=``."""
    called, right = names.as_call(step.sides[0]), step.sides[1]
    if (
        step.signs != ("=",)
        or not called
        or called[1].given
        or not is_factorisation(called[0], right)
    ):
        return False
    declare_joint(called[0], called[1].items, right, scope, step.span)
    return True


def note_unread(statement: Statement, problem: Problem, scope: Scope) -> None:
    """Remember an assumption that was not understood, since a later failure may come from that."""
    subjects = [side for side in statement.sides if side.letters][:1]
    for letter in subjects[0].letters if subjects else ():
        scope.unread[letter] = problem.at(statement.span), subjects[0].letters


def add_premise(premise: Premise, scope: Scope) -> None:
    is_condition = premise.sign != "=" and not premise.is_case
    table = scope.conditions if is_condition else scope.premises
    for name in premise.names:
        others = (
            p
            for p in table.get(name) or ()
            if (p.left, p.sign, p.right) != (premise.left, premise.sign, premise.right)
        )
        table[name] = (*others, premise)[-64:]
        if is_condition:
            scope.cite(name, premise.origin)
