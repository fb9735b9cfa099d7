"""Statements that give a name to an expression: symbols, functions, blocks and eigenvectors."""

from dataclasses import replace

from ..diagnostics import Problem, Span
from ..syntax import Statement, tree
from ..syntax.tree import Name, Node
from . import names, operators, terms
from .declarations import add_function, declare_name, declare_sizes
from .dependence import free, name_of, reach, unknowns
from .derived import variable_of
from .laws import declare_joint, is_factorisation, make_random, undefined_densities
from .names import DENSITY_HEADS, UnknownIndex, UnknownName, key, text_of
from .resolver import Resolver
from .scope import BlockOf, Family, Formula, Function, PartOf, Scope
from .sets import ONE
from .terms import RUNNING, Draw, Term

_INVERSE = tree.Scripts(sup=tree.Script("-1", tree.Listing((tree.Negative(ONE),))))
#: Built-in letters that notes give meanings of their own.
_OFTEN_REUSED = ("I", "e", r"\pi", r"\Phi", r"\psi", r"\Psi", "B")
_ELEMENTARY = ("exp", "ln", "sin", "cos", "tanh", "max", "min", "norm", "tr")


def defined_ends(statement: Statement, scope: Scope, only_explicit: bool = False) -> list[int]:
    """Record what a chain defines at either end, and return the positions of those relations."""
    signs, sides = statement.signs, statement.sides
    if is_update(statement, scope) or tree.Dots() in tree.items_of(sides[1]):  # n = 1, ..., N
        return []
    may_define = signs[0] == ":=" or (signs[0] == "=" and not only_explicit)
    if may_define and define(sides[0], sides[1], scope, explicit=signs[0] == ":="):
        return [0]
    names_blocks = signs[-1] == "=" and isinstance(sides[-1], tree.Matrix) and not only_explicit
    if (signs[-1] in (":=", "=:") or names_blocks) and define(
        sides[-1], sides[-2], scope, signs[-1] == "=:"
    ):
        return [len(signs) - 1]
    return []


def is_update(statement: Statement, scope: Scope) -> bool:
    r"""``w \leftarrow w - g``, or the same with ``:=``."""
    name, value = statement.sides[:2]
    if not isinstance(name, Name) or statement.signs[0] not in (":=", r"\leftarrow"):
        return False
    is_reused = key(name) in scope.symbols and any(
        isinstance(n, Name) and names.without_power(n) == name for n in value.walk()
    )
    return is_reused or statement.signs[0] != ":="


def would_define(statement: Statement, scope: Scope) -> bool:
    """Whether a statement gives something a meaning or a distribution."""
    sign, (left, right) = statement.signs[0], statement.sides[:2]
    return sign in (":=", r"\sim", r"\in") or (sign == "=" and is_new(left, right, scope))


def define(left: Node, right: Node, scope: Scope, explicit: bool, again: bool = False) -> bool:
    """Record ``left := right``. Unless ``explicit`` or ``again``, only a new name is defined."""
    origin = left.span.to(right.span)
    if isinstance(left, tree.Blank) or isinstance(right, tree.Blank | tree.Unreadable):
        return False
    if _eigenpairs(left, right, scope, origin, explicit):
        return True
    if "const" in right.letters or not (explicit or again or is_new(left, right, scope)):
        return False
    formula = Formula(right, final=explicit)
    if argument := _under_logarithm(left):
        exponential = names.call(Name("exp", is_word=True), tree.Listing((right,), span=right.span))
        left, formula = argument, replace(formula, body=exponential)
    if isinstance(left, tree.Fraction) and left.upper == ONE:
        left, formula = left.lower, replace(formula, body=tree.Fraction(ONE, right))
    if isinstance(left, Name):
        return _symbol(left, formula, scope, origin)
    if called := names.as_call(left):
        return _function(*called, formula, scope, origin)
    return _blocks(left, right, scope, origin)


def _under_logarithm(node: Node) -> Node | None:
    """The call in ``\\ln p(x)``."""
    head, *rest = tree.factors_of(node)
    is_logarithm = head.base in (Name("ln"), Name("log")) and len(rest) == 2
    return call if is_logarithm and names.as_call(call := tree.product_of(tuple(rest))) else None


def head_of(left: Node) -> Name | None:
    """The name that an equation with this left side would define."""
    left = _under_logarithm(left) or left
    left = left.lower if isinstance(left, tree.Fraction) and left.upper == ONE else left
    head = (names.as_call(left) or (left,))[0]
    return head if isinstance(head, Name) else None


def is_new(left: Node, right: Node, scope: Scope) -> bool:
    """Whether ``left = right`` can only be a definition."""
    head, called = head_of(left), names.as_call(_under_logarithm(left) or left)
    if head is None and not _cells(left):
        return False
    if (
        called
        and head
        and key(head) not in scope.functions
        and not _can_be_a_function(*called, right, scope)
    ):
        return False
    resolve = Resolver(scope)
    try:
        term = resolve(left)
    except UnknownName as problem:
        is_here = left.span.start <= problem.name.span.start < left.span.end
        # In f(x) = ..., it is f that must be new.
        return is_here and (
            not called or problem.name.span == called[0].span or _is_an_operator(called[0], scope)
        )
    except UnknownIndex:
        return not called and head is not None and _is_labelled(head, scope)
    except Problem:
        return bool(called and _is_an_operator(called[0], scope))
    if (
        head
        and key(head) not in scope.symbols
        and key(head) not in scope.functions
        and key(head) in _OFTEN_REUSED
    ):
        return _cannot_be_built_in(term, resolve.attempt(right), resolve)
    is_overridden = isinstance(term, terms.Expectation | terms.Negative)
    return bool(called and is_overridden and _is_an_operator(called[0], scope))


def _cannot_be_built_in(left: Term, right: Term | None, resolve: Resolver) -> bool:
    """A number is no identity matrix, and an elementary formula is neither pi nor Phi."""
    if right is None:
        return not isinstance(left, terms.Apply) and left != terms.Constant("pi")
    if any(isinstance(part, terms.Identity) for part in left.walk()):
        has_arrays = any(draw.shape for draw in resolve.model.draws.values())
        return not (
            has_arrays
            or isinstance(right, terms.Matrix)
            or any(isinstance(p, terms.Identity) for p in right.walk())
        )
    is_elementary = not any(
        isinstance(part, terms.Integral | terms.Expectation | terms.Limit | terms.Derivative)
        or part == terms.INFINITY
        or (isinstance(part, terms.Apply) and part.name not in _ELEMENTARY)
        for part in reach(right)
    )
    return (
        isinstance(left, terms.Constant | terms.Apply)
        and is_elementary
        and bool(unknowns(resolve.model, right))
    )


def _is_an_operator(head: Name, scope: Scope) -> bool:
    return (
        operators.is_standard(head)
        and key(head) not in scope.functions
        and key(head) not in scope.symbols
    )


def _can_be_a_function(head: Name, arguments: tree.Listing, right: Node, scope: Scope) -> bool:
    """A function has plain variables. An operator's value, unlike it, is free of its argument."""
    listed = arguments.items + arguments.given
    if arguments.divider == r"\|" or not all(_is_parameter(item) for item in listed):
        return False
    if head.letter in DENSITY_HEADS or (head.letter == "d" and head.upright):
        return head.letter != "d"
    has_power = any(isinstance(item, Name) and item.sup for item in listed)
    if operators.is_standard(head) and (
        not operators.is_italic(head) or (has_power and head.letter == "E")
    ):
        return False
    if head.letter in "HI" and all(isinstance(i, Name) and i.letter in "XYZ" for i in listed):
        return False
    resolve = Resolver(scope)
    if not operators.is_about_chance(resolve, arguments) and head.letter != "E":
        return True
    variables = [item for item in arguments.items if isinstance(item, Name)]
    if head.letter == "H" and any(scope.kind_of(key(name)) == "simplex" for name in variables):
        return False
    inner = resolve.binding(key(name) for name in variables if resolve.attempt(name) is None)
    if (term := inner.attempt(right)) is None:
        return any(name.letter in right.letters for name in variables)
    own = [
        part
        for part in map(inner.attempt, variables)
        if isinstance(part, terms.Symbol | terms.Member)
    ]
    if operators.is_standard(head) and any(part.definition for part in own):
        return False
    return not free(resolve.model, term).isdisjoint(filter(None, map(name_of, own)))


def _is_parameter(node: Node) -> bool:
    is_set = isinstance(node, tree.Bracket) and bool(names.listed_names(node))
    return is_set or isinstance(variable_of(node), Name | tree.Dots | tree.Number)


def _is_labelled(name: Name, scope: Scope) -> bool:
    """Whether a subscript that is no known index is the label of a new symbol."""
    whole = replace(name, sub=None)
    is_entry = len(text_of(name.sub)) > 1 and set(text_of(name.sub).replace(r"\cdot", "")) <= set(
        "ijklmn,:"
    )
    is_slice = (
        name.sub is not None and tree.EVERY in name.sub.letters and key(whole) in scope.symbols
    )
    if is_slice or (
        is_entry
        and any(scope.kind_of(key(other)) for other in (whole, *names.in_other_fonts(whole)))
    ):
        return False
    unrelated = not any(scope.draw_of(stem) for stem, _ in names.stems(name))
    return not (name.sub and names.single_letter(name.sub.content.only)) or (
        unrelated and name.bold
    )


def gives_way(left: Node, scope: Scope) -> bool:
    """Whether the name on the left was defined with a plain ``=``, or only follows from such."""
    head, term = head_of(left), Resolver(scope).attempt(left)
    if head is None or term is None:
        return False
    if called := names.as_call(_under_logarithm(left) or left):
        arguments = called[1].items + called[1].given
        functions = scope.functions.get(key(head)) or ()
        return any(
            f.parameters == arguments and isinstance(f.body, Formula) and not f.body.final
            for f in functions
        )
    own = next(
        (part for part in reach(term) if isinstance(part, terms.Symbol | terms.Member)), None
    )
    meaning = (
        scope.meaning_of(own.key if isinstance(own, terms.Symbol) else own.stem) if own else None
    )
    return isinstance(meaning, Formula) and not meaning.final and not isinstance(term, terms.Entry)


def _symbol(name: Name, formula: Formula, scope: Scope, origin: Span) -> bool:
    r"""Also ``\sigma^2 := ...`` and ``\Sigma^{-1} := ...``, which define the base."""
    body, uses = formula.body, formula.body.letters
    if name.sup is not None and not names.sup_is_label(name):
        if name.sup.text not in ("2", "-1", "-2"):
            return False
        body = tree.Root(body, None) if "2" in name.sup.text else body
        body = tree.Product((tree.Factor(body, (_INVERSE,)),)) if "-" in name.sup.text else body
        name = replace(name, sup=None)
    declare_name(name, replace(formula, body=body), scope, origin, uses)
    return True


def _function(
    name: Name, arguments: tree.Listing, formula: Formula, scope: Scope, origin: Span
) -> bool:
    head, parameters = key(name), arguments.items + arguments.given
    is_built_in = (
        name.letter.lower() in scope.builtins.functions or name.letter in scope.builtins.functions
    )
    if name != names.without_power(name) or (
        is_built_in and not all(map(_is_parameter, parameters))
    ):
        return False
    if is_factorisation(name, formula.body) and not arguments.given:
        term = Resolver(scope).attempt(formula.body)
        if term is None or any(isinstance(part, terms.Table) for part in term.walk()):
            if formula.final:
                declare_joint(name, parameters, formula.body, scope, origin)
            return formula.final
    is_arbitrary = undefined_densities(formula.body, scope) or scope.joint(head)
    if not formula.final and is_arbitrary and head in DENSITY_HEADS:
        return False
    function = Function(parameters, len(arguments.items), formula, origin=origin)
    add_function(head, function, scope)
    stem, slots = names.first_stem(name)
    index = names.single_letter(slots[0]) if len(slots) == 1 else None
    if index and index in formula.body.letters and scope.kind_of(index) in ("", "integer", "size"):
        add_function(stem, replace(function, index=index), scope)
    if head in DENSITY_HEADS:
        is_only = len(scope.functions.get(head) or ()) == 1
        make_random(arguments.items, formula.body, scope, origin, bool(arguments.given) or is_only)
    return True


def _cells(left: Node) -> list[tuple[Node, ...]]:
    """The rows of a matrix, or the one row of a list in brackets."""
    if isinstance(left, tree.Bracket):
        return _cells(left.content.only) if left.content.only else [left.content.items]
    return [row.items for row in left.rows] if isinstance(left, tree.Matrix) else []


def _blocks(left: Node, source: Node, scope: Scope, origin: Span) -> bool:
    r"""``\begin{pmatrix} A & B \end{pmatrix} := M``, or ``(u_1, \dots, u_D) := U``."""
    cells = _cells(left)
    match cells:
        case [(Name(sub=tree.Script()) as first, tree.Dots(), Name(sub=tree.Script() as last))]:
            stem, size = names.first_stem(first)[0], last.content.only or last.content
            declare_sizes(size, scope, origin)
            scope.renew(stem, origin)
            scope.families[stem] = Family(PartOf(source, "column"), (RUNNING,), (ONE, size))
            return True
    grid = [[cell for cell in row if isinstance(cell, Name)] for row in cells]
    if sum(map(len, grid)) < 2 or len(set(map(len, [*grid, *cells]))) > 1:
        return False
    hints = tuple(tuple(_shape_hint(name, scope) for name in row) for row in grid)
    for i, row in enumerate(grid):
        for j, name in enumerate(row):
            if name == names.without_power(name):
                declare_name(name, BlockOf(source, hints, (i, j)), scope, origin, frozenset())
    return True


def _shape_hint(name: Name, scope: Scope) -> Draw[Node] | None:
    meaning = scope.symbols.get(key(name))
    if isinstance(meaning, BlockOf):
        return meaning.hints[meaning.position[0]][meaning.position[1]]
    return meaning if isinstance(meaning, Draw) else None


def _eigenpairs(left: Node, right: Node, scope: Scope, origin: Span, explicit: bool) -> bool:
    r"""``A u_i := \lambda_i u_i``: the orthonormal eigenvectors of a symmetric matrix."""
    *matrix, last = tree.factors_of(left)
    pair = [factor.base for factor in tree.factors_of(right) if not factor.suffixes]
    if not matrix or len(tree.factors_of(right)) != 2 or pair[1:] != [last.base] or last.suffixes:
        return False
    value, vector = pair
    if not (
        isinstance(value, Name)
        and isinstance(vector, Name)
        and value.sub
        and value.sub == vector.sub
    ):
        return False
    values, vectors = names.family_stem(value), names.family_stem(vector)
    earlier = scope.families.get(values)
    is_known = vectors in scope.families or (earlier and not earlier.order)
    if (
        not names.single_letter(value.sub.content.only)
        or value.sup
        or vector.sup
        or (is_known and not explicit)
    ):
        return False
    source, order = tree.product_of(tuple(matrix)), earlier.order if earlier else 0
    for stem in (values, vectors):
        scope.renew(stem, origin)
    scope.families[values] = Family(PartOf(source, "eigenvalue", values), (RUNNING,), order=order)
    scope.families[vectors] = Family(PartOf(source, "eigenvector", values), (RUNNING,))
    return True
