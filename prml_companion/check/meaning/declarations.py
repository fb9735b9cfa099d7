"""Enter symbols, families and functions in a scope."""

from dataclasses import replace

from ..diagnostics import Span
from ..diagnostics import messages as say
from ..syntax import tree
from ..syntax.tree import Name, Node
from . import names
from .derived import letter_of
from .names import DENSITY_HEADS, key, text_of
from .products import times_separated
from .resolver import Resolver
from .scope import Family, Function, Meaning, Scope
from .sets import REAL, ZERO, read_set
from .terms import RUNNING, Draw


def declare_sizes(node: Node, scope: Scope, origin: Span) -> None:
    """A new letter in a size, or one known only to be real, becomes a size."""
    if not isinstance(node, Name):
        for part in node.children:
            declare_sizes(part, scope, origin)
    elif not node.is_word:
        own = key(replace(node, sup=None))
        meaning = scope.symbols.get(own) or REAL
        if isinstance(meaning, Draw) and meaning.kind == "real" and not meaning.shape:
            scope.symbols[own] = Draw("size", bounds=meaning.bounds)
            scope.origins[own] = scope.origins.get(own) or (origin,)


def with_sizes_declared(draw: Draw[Node], scope: Scope, origin: Span) -> Draw[Node]:
    """The same set, once it is known that it can be resolved."""
    ends = [bound for sign, bound in draw.bounds if draw.kind == "integer" and sign == r"\le"]
    for size in (*draw.shape, *ends):
        declare_sizes(size, scope, origin)
    Resolver(scope).draw(draw)
    return draw


def declare_all(node: Node, draw: Draw[Node], scope: Scope, origin: Span) -> list[str]:
    """Declare each of a list of symbols and families. Returns their keys and stems."""
    single: list[Name] = []
    declared = []
    waiting = names.listed_names(node)[::-1]
    while waiting:
        if name := waiting.pop():
            single.append(name)
            continue
        stem, last = names.first_stem(end) if waiting and (end := waiting.pop()) else ("", ())
        first: tuple[Node, ...] = ()
        while stem and single and names.first_stem(single[-1])[0] == stem:
            first = names.first_stem(single.pop())[1]
        if not first:
            raise say.FAMILY_FORM(node.span)
        declared.append(declare_family(stem, draw, (first[0], last[0]), scope, origin))
    for name in single:
        if text_of(name.sup) == "2":  # a variance
            declared.append(
                declare_name(
                    replace(name, sup=None), replace(draw, bounds=((">", ZERO),)), scope, origin
                )
            )
        else:
            declared.append(declare_name(name, draw, scope, origin))
    return declared


def declare_family(
    stem: str, draw: Draw[Node], ends: tuple[Node, Node], scope: Scope, origin: Span
) -> str:
    for end in ends:
        declare_sizes(end, scope, origin)
    scope.renew(stem, origin)
    scope.families[stem] = Family(draw, extent=ends)
    return stem


def declare_name(
    name: Name, meaning: Meaning, scope: Scope, origin: Span, uses: frozenset[str] | None = None
) -> str:
    """Give a name its meaning; where its subscript can be an index, a whole family too.

    ``uses`` holds the letters of a definition: only those can be its indices.
    """
    stem, slots = names.first_stem(name)
    letters = tuple(filter(None, map(names.single_letter, slots)))
    indexed = (
        bool(slots)
        and len(set(letters)) == len(slots)
        and (uses is None or uses.issuperset(letters))
    )
    explicit = indexed and all(scope.kind_of(letter) == "integer" for letter in letters)
    earlier = scope.families.get(stem)
    if explicit or (indexed and (not earlier or _gives_way(earlier, letters, uses, scope))):
        index = (
            scope.draw_of(letters[0]) if explicit and len(letters) == 1 and uses is None else None
        )
        bounds = dict(index.bounds) if index else {}
        extent = (bounds[r"\ge"], bounds[r"\le"]) if {r"\ge", r"\le"} <= set(bounds) else None
        if explicit or not earlier or not earlier.implicit or uses is not None:
            scope.renew(stem, origin)
        scope.families[stem] = Family(
            meaning, letters, extent, implicit=uses is None and not explicit
        )
    own = key(name)
    is_new = own not in scope.declared
    scope.renew(own, origin)
    if own not in DENSITY_HEADS:
        scope.functions[own] = None
    if explicit:
        return stem
    scope.symbols[own] = meaning
    if slots and is_new:
        scope.specials[stem] = (*(scope.specials.get(stem) or ()), name)
    return own


def _gives_way(
    earlier: Family, letters: tuple[str, ...], uses: frozenset[str] | None, scope: Scope
) -> bool:
    """Whether x_n replaces a family, or is one more symbol beside it, as x_N would be."""
    if uses is None or earlier.implicit:
        return earlier.implicit
    return earlier.indices == letters or not any(letter in scope.symbols for letter in letters)


def drawn_under(name: Name, scope: Scope) -> str | None:
    """The key or stem of what a name is, or is an entry of."""
    name = replace(name, sup=None) if text_of(name.sup) == "2" else name
    if key(name) in scope.symbols:
        return key(name)
    stem, slots = names.first_stem(name)
    letters = list(map(names.single_letter, slots))
    if not letters or not all(letters) or scope.kind_of(letters[0] or "") == "size":
        return None
    if (family := scope.families.get(stem)) and not family.implicit:
        return stem
    whole = replace(name, sub=None)
    arrays = (key(other) for other in (*names.in_other_fonts(whole), whole))
    return next((own for own in arrays if (draw := scope.draw_of(own)) and draw.shape), None)


def redraw(name: str, draw: Draw[Node], scope: Scope, origin: Span) -> None:
    """Narrow the set of a symbol or family, and keep all else that was said of it."""
    if family := scope.families.get(name):
        scope.families[name] = replace(family, meaning=draw)
    else:
        scope.symbols[name] = draw
    scope.cite(name, origin)


def declare_function(heads: tree.Listing, codomain: Node, scope: Scope, origin: Span) -> None:
    r"""``f : A \to B`` makes f an arbitrary smooth function."""
    count = len(times_separated(heads.given[0]))
    parameters = tuple(Name(f"{RUNNING}{k}") for k in range(count))
    draw = with_sizes_declared(read_set(codomain), scope, origin)
    for name in filter(None, names.listed_names(tree.Listing(heads.items))):
        scope.renew(key(name), origin)
        add_function(key(name), Function(parameters, count, draw, origin=origin), scope)


def add_function(head: str, function: Function, scope: Scope) -> None:
    """A density joins the others of its name; any other function replaces them."""
    if head in DENSITY_HEADS or function.given:
        alike = scope.overloads.get((head, letter_of(function.own[0]))) or ()
        outdated = [f for f in alike if (f.own, f.given) == (function.own, function.given)]
    else:
        outdated = list(scope.functions.get(head) or ())
    remove_functions(head, outdated, scope)
    scope.functions[head] = (*(scope.functions.get(head) or ()), function)
    for letter in set(map(letter_of, function.own)):
        scope.overloads[head, letter] = (*(scope.overloads.get((head, letter)) or ()), function)


def remove_functions(head: str, outdated: list[Function], scope: Scope) -> None:
    for function in outdated:
        scope.functions[head] = _without(scope.functions.get(head), function)
        for letter in map(letter_of, function.own):
            scope.overloads[head, letter] = _without(scope.overloads.get((head, letter)), function)


def _without(
    functions: tuple[Function, ...] | None, function: Function
) -> tuple[Function, ...] | None:
    if not functions or function not in functions:
        return functions
    at = functions.index(function)
    return functions[:at] + functions[at + 1 :] or None
