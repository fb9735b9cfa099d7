r"""Resolve ``\max_x``, ``\arg\min_w`` and the like, which act on the rest of their term."""

from dataclasses import replace

from ..diagnostics import messages as say
from ..syntax import tree
from ..syntax.tree import Factor, Name, Node
from . import terms
from .dependence import names_in
from .names import UnknownName
from .products import Factors, caller, multiplied
from .resolver import Resolver
from .sets import region
from .terms import Draw, Term

_SENSES = {"max": 1, "argmax": 1, "sup": 1, "min": -1, "argmin": -1, "inf": -1}


def _head(factors: tuple[Factor, ...]) -> tuple[Name, tree.Script, int] | None:
    """The operator that the factors start with, its subscript, and how many factors it is."""
    has_prefix = bool(factors[1:]) and factors[0].base == Name("arg")
    head = factors[has_prefix].base
    if isinstance(head, Name) and head.letter in _SENSES and head.sub:
        return head, head.sub, 1 + has_prefix
    return None


def with_objectives_whole(parts: tuple[Node, ...]) -> tuple[Node, ...]:
    """The terms of a sum; those that use the variable of an optimum before them are part of it."""
    for at, part in enumerate(parts):
        factors = tree.factors_of(part)
        if not (head := _head(factors)):
            continue
        first = [tree.product_of(factors[head[2] :])] if factors[head[2] :] else []
        uses = [k for k in range(at + 1, len(parts)) if parts[k].letters & head[1].letters]
        if uses and not any(
            _head(tree.factors_of(getattr(p, "operand", p))) for p in parts[at + 1 :]
        ):
            objective = tree.Sum((*first, *parts[at + 1 : uses[-1] + 1]))
            objective = replace(objective, span=part.span.to(parts[uses[-1]].span))
            whole = tree.product_of((*factors[: head[2]], Factor(objective)))
            return (*parts[:at], whole, *parts[uses[-1] + 1 :])
    return parts


@caller(rank=-1)
def _optimum(resolve: Resolver, name: Name, factors: Factors) -> Term | None:
    if name.letter not in ("arg", *_SENSES) or not (
        found := _head((Factor(name), *factors.rest[:1]))
    ):
        return None
    head, sub, count = found
    if count > 1:
        factors.take()
    if factors.next is None:
        raise say.NEEDS_ARGUMENT(head.span, name=head.letter)
    variable, over = sub.content.only or sub.content, None
    if isinstance(variable, tree.Comparison) and variable.relations == (r"\in",):
        over, variable = region(resolve, variable.sides[1]), variable.sides[0]
    term, keys = resolve.binder(variable)
    subscripts = (n.sub for f in factors.rest for n in f.walk() if isinstance(n, Name) and n.sub)
    keys = keys or ((term.key,) if resolve.scope.habits and isinstance(term, terms.Symbol) else ())
    is_index = bool(keys) and any(keys[0] in subscript.letters for subscript in subscripts)
    body = multiplied(resolve.binding(keys, index=is_index), factors)
    has_arrays = any((draw := resolve.model.draw_of(own)) and draw.shape for own in names_in(body))
    if (
        keys
        and has_arrays
        and not resolve.scope.habits
        and not (is_index or over)
        and isinstance(variable, Name)
    ):
        raise UnknownName(variable)  # it may be a vector
    over = Draw("index") if is_index and not over else over
    return terms.Optimum(term, over, body, _SENSES[head.letter], count > 1 or "arg" in head.letter)
