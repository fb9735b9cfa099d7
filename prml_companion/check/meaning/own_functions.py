"""Calls of a note's own functions and densities.

As in PRML, ``p`` names many densities, which the names of their arguments tell apart.
"""

from dataclasses import replace

from ..diagnostics import messages as say
from ..syntax import tree
from ..syntax.tree import Name, Node
from . import names, terms
from .dependence import target_of
from .derived import body_of, derived_density, overloads, value_of, variable_of
from .names import DENSITY_HEADS, UnknownName, key
from .resolver import Resolver
from .scope import Function
from .scripts import index_terms
from .terms import RUNNING, Term


def own_call(resolve: Resolver, name: Name, arguments: tree.Listing) -> Term | None:
    """The call's term, or None if the name is not a function here."""
    scope, head, listed = resolve.scope, key(name), arguments.items + arguments.given
    are_variables = arguments.given or all(isinstance(variable_of(item), Name) for item in listed)
    if head in DENSITY_HEADS and resolve.knows(head) and not are_variables:
        return None  # p is a number too, as in p(1 - p)
    head, index = _head(resolve, name)
    functions = scope.functions.get(head) or ()
    vector = replace(name, sub=None, bold=True)
    if not functions and name.sub and not name.bold and key(vector) in scope.functions:
        array = own_call(resolve, vector, arguments)
        return array and terms.Entry(array, index_terms(resolve, names.slots(name.sub)))
    is_arbitrary = bool(functions) and isinstance(functions[-1].body, terms.Draw)
    is_density = head in DENSITY_HEADS or (head == "q" and bool(functions and functions[-1].given))
    by_name = not is_arbitrary and (is_density or len(functions) > 1)
    first = variable_of(listed[0])
    is_named = (
        isinstance(first, Name) and first.letter[0] != RUNNING and key(first) not in resolve.indices
    )
    candidates = overloads(scope, head, first) if by_name and is_named else functions
    scores = [(_fit(resolve, function, arguments, by_name), function) for function in candidates]
    best = max((score for score, _ in scores), default=-1)
    if best >= 0:
        chosen = [function for score, function in scores if score == best]
        if chosen[1:]:
            raise say.SEVERAL_FIT(name=head)
        return _applied(resolve, head, chosen[0], listed, index)
    if table := _table(resolve, head, arguments):
        return table
    if functions and by_name:
        return derived_density(resolve, head, name, arguments)
    if resolve.scope.habits and not functions:
        return None
    if functions or (head in DENSITY_HEADS and (arguments.given or not resolve.knows(head))):
        raise UnknownName(name, arguments)
    return None


def _head(resolve: Resolver, name: Name) -> tuple[str, Node | None]:
    """The key or stem that the function was defined under, and the index in ``f_k``."""
    functions, head = resolve.scope.functions, key(name)
    indexed = bool(name.sub and not name.sub.letters.isdisjoint(resolve.indices))
    for stem, slots in names.stems(name):
        if stem in functions and (indexed or head not in functions):
            return stem, slots[0]
    if head in functions or resolve.knows(head) or head in resolve.scope.joints:
        return head, None
    if head in DENSITY_HEADS and "p" in functions:  # P for p
        return "p", None
    return next(
        (key(other) for other in names.in_other_fonts(name) if key(other) in functions), head
    ), None


def _table(resolve: Resolver, head: str, arguments: tree.Listing) -> Term | None:
    joint = resolve.scope.joint(head)
    if joint is None:
        return None
    own, given = resolve.listed(arguments.items), resolve.listed(arguments.given)
    if not all(
        isinstance(v, terms.Symbol | terms.Member | terms.Run) and target_of(v) in joint.names
        for v in own + given
    ):
        return None
    resolve.enter_joint(head)
    return terms.Table(head, own, given)


def _fit(resolve: Resolver, function: Function, arguments: tree.Listing, by_name: bool) -> int:
    """How closely the arguments' names match the parameters', or -1 if they do not."""
    listed = arguments.items + arguments.given
    if len(arguments.items) != function.before_bar or len(listed) != len(function.parameters):
        return -1
    score = 0
    for at, (argument, formal) in enumerate(zip(listed, function.parameters, strict=True)):
        name = variable_of(argument)
        if formal in (argument, name):
            score += 2
        elif isinstance(formal, tree.Comparison):
            return -1
        elif not isinstance(name, Name) or name.letter[0] == RUNNING:
            continue
        elif isinstance(formal, Name) and _stands_for(
            resolve, name, formal, by_name, at < function.before_bar
        ):
            score += 1
        elif by_name and (at < function.before_bar or _is_a_variable(resolve, name)):
            return -1
    return score


def _stands_for(
    resolve: Resolver, name: Name, formal: Name, by_name: bool, before_bar: bool
) -> bool:
    """As x_n or \\hat x may stand for x, and any index for a discrete variable."""
    scope = resolve.scope
    if formal.letter[0] == RUNNING or (
        key(name) in resolve.indices and scope.kind_of(key(formal)) == "integer"
    ):
        return True
    if names.core(name) != names.core(formal):
        return False
    if (
        by_name
        and name.bold != formal.bold
        and resolve.knows(key(name))
        and resolve.knows(key(formal))
    ):
        return False
    spellings = (name, *names.in_other_fonts(name))
    is_member = not resolve.knows(key(name)) and any(
        stem in scope.families for n in spellings for stem, _ in names.stems(n)
    )
    indexed = bool(name.sub and not name.sub.letters.isdisjoint(resolve.indices))
    return not by_name or not before_bar or is_member or indexed


def _is_a_variable(resolve: Resolver, name: Name) -> bool:
    """A free symbol after the bar names another density; a defined one is a value for this one."""
    is_drawn = name.sup is None and resolve.scope.draw_of(key(name)) is not None
    return is_drawn or any(overloads(resolve.scope, head, name) for head in DENSITY_HEADS)


def _applied(
    resolve: Resolver,
    head: str,
    function: Function,
    arguments: tuple[Node, ...],
    index: Node | None,
) -> Term:
    if isinstance(function.body, terms.Draw):
        return terms.Arbitrary(
            head, resolve.root.draw(function.body), tuple(map(resolve, arguments))
        )
    if index is None and (shifted := _with_index_shifted(resolve, head, function, arguments)):
        return shifted
    pairs: list[tuple[Term, Term]] = []
    inner = resolve
    if index is not None and function.index:
        pairs.append((terms.Symbol(function.index), *index_terms(resolve, [index])))  # type: ignore[arg-type]
        inner = resolve.binding([function.index], index=True)
    for argument, formal in zip(arguments, function.parameters, strict=True):
        if argument == formal:
            continue
        if not isinstance(formal, Name) or tree.Dots() in function.parameters:
            raise say.FIXED_PARAMETER(formal.span, name=head)
        own = key(names.without_power(formal))
        variable, keys = (
            resolve.binder(formal)
            if formal.sub is None
            else (resolve.binding([own])(formal), (own,))
        )
        pairs.append((variable, resolve(value_of(argument))))
        inner = inner.binding(key for key in keys if key not in resolve.scope.symbols)
    return replace(body_of(inner, head, function), pairs=tuple(pairs))


def _with_index_shifted(
    resolve: Resolver, head: str, function: Function, arguments: tuple[Node, ...]
) -> Term | None:
    """After ``f(z_n) := ...``, the call ``f(z_{n-1})`` is the whole definition at n - 1."""
    if function.parameters == arguments or not all(
        isinstance(p, Name) and p.sub for p in function.parameters
    ):
        return None
    pairs = []
    for formal, actual in zip(
        map(resolve.attempt, function.parameters), map(resolve.attempt, arguments), strict=True
    ):
        if not (
            isinstance(formal, terms.Member)
            and isinstance(actual, terms.Member)
            and formal.stem == actual.stem
        ):
            return None
        pairs.append((formal, actual))
    letters = {
        part.key for formal, _ in pairs for part in formal.walk() if isinstance(part, terms.Symbol)
    }
    for formal, actual in pairs if len(letters) == 1 else ():
        letter = formal.indices[0]
        if isinstance(letter, terms.Symbol) and resolve.scope.kind_of(letter.key) != "size":
            body = body_of(resolve.binding([letter.key], index=True), head, function)
            return terms.Shifted(letter.key, actual.indices[0], tuple(pairs), body)
    return None
