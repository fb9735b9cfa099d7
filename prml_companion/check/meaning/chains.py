"""Resolve a chain of relations in one reading, and make a claim of each of its steps."""

from dataclasses import dataclass, replace

from ..diagnostics import Problem
from ..diagnostics import messages as say
from ..syntax import Relation, Statement, tree
from ..syntax.tree import Node
from ..tex.vocabulary import MATRIX_ORDERINGS, ORDERINGS
from . import names, terms
from .assumptions import assume, lone_symbol, with_free_indices
from .claims import Claim, Equation, Model
from .constants import up_to_a_constant
from .dependence import free, names_in, unknowns
from .names import UnknownIndex
from .readings import Reading
from .resolver import Resolver
from .scope import Family, Formula, Grade, Premise, Scope
from .sets import FREE_INDEX, read_set
from .shapes import check_shapes
from .terms import Term

_CHECKED = ORDERINGS | MATRIX_ORDERINGS | {"=", r"\ne", r"\propto", r"\xrightarrow", r"\in"}
_EQUALITIES = {":=": "=", "=:": "="}  # a sign of definition that defines nothing
_INDEX_LETTERS = frozenset("ijklmn")
#: For the signs that claim nothing which can be tried.
ADVICE = {
    r"\approx": say.APPROXIMATION,
    r"\to": say.BARE_ARROW,
    r"\sim": say.DISTRIBUTED_AS,
}


@dataclass(frozen=True)
class Chain:
    """Each side's term, or why it has none."""

    statement: Statement
    sides: tuple[Term | Problem, ...]
    resolve: Resolver
    varying: tuple[Node, ...] = ()

    @property
    def model(self) -> Model:
        return self.resolve.model

    def side(self, at: int) -> Term:
        side = self.sides[at]
        if isinstance(side, Problem):
            raise side
        return side

    def with_side(self, at: int, node: Node) -> Chain:
        """The chain with one side replaced, in the same model."""
        sides = self.statement.sides
        statement = replace(self.statement, sides=(*sides[:at], node, *sides[at + 1 :]))
        term = _term_or_problem(self.resolve, _with_limit(statement, at))
        return replace(
            self, statement=statement, sides=(*self.sides[:at], term, *self.sides[at + 1 :])
        )

    def claim(self, at: int) -> Claim:
        """What relation ``at`` asserts. Raises a problem if that cannot be tried."""
        claim = self.unshaped_claim(at)
        if claim.sign != r"\in":
            check_shapes(claim)
        return claim

    def unshaped_claim(self, at: int, varying: tuple[Term, ...] = ()) -> Claim:
        """The same, whatever its shapes. ``varying`` is what a constant in it is free of."""
        relation = self.statement.relations[at]
        sign = _EQUALITIES.get(relation.sign, relation.sign)
        if sign not in _CHECKED:
            raise ADVICE.get(sign, say.UNCHECKED_RELATION)(relation.span, sign=sign)
        left = self.side(at)
        if sign == r"\in":
            region = self.resolve.draw(read_set(self.statement.sides[at + 1]))
            return Claim(left, sign, terms.Within(left, region), self.model)
        right = self.side(at + 1)
        plain = Claim(left, sign.replace(r"\xrightarrow", "="), right, self.model)
        claim = up_to_a_constant(plain, self, at, varying)
        rounding = max(map(_rounding, self.statement.sides[at : at + 2]))
        if rounding and sign == "=" and not self._has_unknowns(left, right):
            return replace(claim, rounding=rounding)
        return claim

    def _has_unknowns(self, *sides: Term) -> bool:
        if self.resolve.scope.habits:
            return any(free(self.model, side) for side in sides)
        return bool(unknowns(self.model, *sides))


def _rounding(side: Node) -> float:
    """A decimal with at least two places may have been rounded to them."""
    if isinstance(side, tree.Matrix):
        return max(_rounding(cell) for row in side.rows for cell in row.items)
    number = side.operand if isinstance(side, tree.Negative) else side
    places = len(number.digits.partition(".")[2]) if isinstance(number, tree.Number) else 0
    return 0.5 * 10.0**-places if places > 1 else 0.0


def read_chain(statement: Statement, reading: Reading, varying: tuple[Node, ...] = ()) -> Chain:
    """``varying`` is what the prose says that a constant is free of."""
    scope, others = _with_substitutions(reading.scope, reading.premises)
    while True:
        chain = chain_in(statement, resolve := Resolver(scope), varying)
        if not (letter := _free_index(chain.sides, statement.sides, scope)):
            break
        scope = scope.child()
        scope.symbols[letter] = FREE_INDEX
    _impose(others, resolve)
    resolve.model.generic, resolve.model.independent = reading.generic, reading.independent
    resolve.model.counted |= reading.discrete
    return chain


def chain_in(statement: Statement, resolve: Resolver, varying: tuple[Node, ...] = ()) -> Chain:
    nodes = (_with_limit(statement, at) for at in range(len(statement.sides)))
    return Chain(statement, tuple(_term_or_problem(resolve, n) for n in nodes), resolve, varying)


def _with_limit(statement: Statement, at: int) -> Node:
    r"""The side before ``\xrightarrow{n \to \infty}`` is taken to its limit."""
    side, note = (
        statement.sides[at],
        statement.relations[at].note if at < len(statement.relations) else None,
    )
    if isinstance(note, tree.Unreadable) and statement.signs[at] == r"\xrightarrow":
        return note
    return tree.Limit(note, side, span=side.span) if isinstance(note, tree.Approach) else side


def _term_or_problem(resolve: Resolver, node: Node) -> Term | Problem:
    try:
        return resolve(node)
    except Problem as problem:
        return problem


def _free_index(
    sides: tuple[Term | Problem, ...], nodes: tuple[Node, ...], scope: Scope
) -> str | None:
    """An index that is free on every side, other than a number, needs no declaration."""
    lettered = [(side, node) for side, node in zip(sides, nodes, strict=True) if node.letters]
    problems = [side for side, _ in lettered if isinstance(side, UnknownIndex)]
    if not problems or len(problems) < len(lettered):
        return None
    letter = names.key(problems[0].name)
    is_free = letter in _INDEX_LETTERS and letter not in scope.symbols
    return letter if is_free and all(letter in node.letters for _, node in lettered) else None


def _with_substitutions(scope: Scope, premises: tuple[Premise, ...]) -> tuple[Scope, list[Premise]]:
    """A premise ``symbol = expression`` defines the symbol. The others are returned."""
    others = []
    scope = scope.child() if premises else scope
    for premise in premises:
        if premise.sign != "=":
            step = Statement(
                (premise.left, premise.right), (Relation(premise.sign, premise.origin),)
            )
            assume(step, scope, Grade.MARKED)
            continue
        inner = with_free_indices(scope, (premise.left, premise.right), premise.origin)
        resolve = Resolver(inner)
        left, right = resolve(premise.left), resolve(premise.right)
        name = lone_symbol(resolve, left, right) if premise.solves else None
        draw, family = scope.draw_of(name or ""), scope.families.get(name or "")
        if not name or not draw:
            scope = inner
            others.append(premise)
        elif family and isinstance(left, terms.Member):
            indices = tuple(index.key for index in left.indices if isinstance(index, terms.Symbol))
            scope.families[name] = Family(Formula(premise.right), indices, family.extent)
        else:
            scope.symbols[name] = Formula(premise.right)
            if not draw.source:  # its value must still lie in the set that it was declared in
                others.append(replace(premise, sign=r"\in", right=_Declared(draw)))
        if name:
            scope.laws[name] = None
    return scope, others


@dataclass(frozen=True)
class _Declared(Node):
    draw: terms.Draw[Node]


def _impose(premises: list[Premise], resolve: Resolver) -> None:
    """Enter premises in the model: as equations to solve, or else as conditions to wait for."""
    model = resolve.model
    for premise in premises:
        left = resolve(premise.left)
        if isinstance(premise.right, _Declared):
            test: Term = terms.Within(left, resolve.draw(premise.right.draw))
        else:
            right = resolve(premise.right)
            test = terms.Test(left, premise.sign, right)
            used = free(model, test)
            if premise.sign == "=" and any(_is_continuous(model, name) for name in used):
                subscripts = names_in(
                    *(
                        i
                        for p in test.walk()
                        if isinstance(p, terms.Member | terms.Entry)
                        for i in p.indices
                    )
                )
                indices = sorted(
                    n
                    for n in used & subscripts
                    if n in model.draws and model.draws[n].kind == "integer"
                )
                model.equations += (Equation(left, right, tuple(indices)),)
                continue
        model.premises += (test,)


def _is_continuous(model: Model, name: str) -> bool:
    draw = model.draw_of(name)
    return draw is not None and draw.kind not in (
        "size",
        "integer",
        "listed",
        "counts",
        "permutation",
    )
