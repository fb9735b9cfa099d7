"""A chain with its undeclared names as unknowns, and the claims that guesses make of it."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from ...diagnostics import Span
from ...diagnostics import messages as say
from ...syntax import Statement
from ...syntax.tree import Node
from .. import terms
from ..chains import Chain, chain_in
from ..claims import Claim, Equation, Model, Usage
from ..dependence import free, names_in, reach, target_of
from ..emptiness import generalised
from ..resolver import Resolver
from ..scope import Family, Filtered, Formula, Function, Layers, Meaning, Scope
from ..terms import Draw, Term
from .chance import Averaging, listed_values
from .equations import Equations
from .guesses import Guess
from .hints import Hints
from .lowering import Lowering, index_letters
from .nearby import Nearby, without_label
from .notation import Notation
from .sets import Sets, is_written, shown, stating


@dataclass(frozen=True)
class Inferred:
    """A step under one guess.

    Attributes:
        words: What was inferred or taken to be arbitrary.
        origins: The places of the distributions that were used.
        reread: The claim in the same model, with side 0 or 1 replaced.
    """

    claim: Claim
    sets: Sets
    words: tuple[str, ...]
    origins: tuple[Span, ...]
    reread: Callable[[int, Node], Claim]


def _with_declarations_alone(scope: Scope) -> Scope:
    """A view without what was only equated, or what itself needs an undeclared name."""
    resolve, view = Resolver(scope), copy.copy(scope)

    def is_settled(meaning: Meaning) -> bool:
        if isinstance(meaning, Draw):
            return all(map(resolve.attempt, meaning.parts))
        if isinstance(meaning, Formula):
            return meaning.final and bool(resolve.attempt(meaning.body))
        return bool(resolve.attempt(meaning.source))

    def is_declared(family: Family) -> bool:
        """``x_1 > 0`` says nothing of x_2, but a distribution for x_i is one for each i."""
        has_a_law = isinstance(family.meaning, Draw) and family.meaning.source is not None
        return (has_a_law or not family.implicit) and is_settled(family.meaning)

    def are_arbitrary(functions: tuple[Function, ...]) -> bool:
        return isinstance(functions[-1].body, Draw)

    view.symbols = Filtered(scope.symbols, is_settled)
    view.families = Filtered(scope.families, is_declared)
    view.functions = Filtered(scope.functions, are_arbitrary)
    view.laws = Filtered(scope.laws, lambda law: bool(law.density and resolve.attempt(law.density)))
    view.conditions = Filtered(
        scope.conditions,
        lambda own: all(resolve.attempt(c.left) and resolve.attempt(c.right) for c in own),
    )
    view.overloads, view.member_laws, view.joints, view.heads = (Layers() for _ in range(4))
    view.specials = Layers()
    return view


class Sketch:
    """``varying`` is what the prose says that a constant is free of."""

    def __init__(
        self,
        statement: Statement,
        scope: Scope,
        nearby: Nearby,
        varying: tuple[Node, ...] = (),
        usage: Usage | None = None,
    ) -> None:
        sides = (without_label(statement.sides[0]), *statement.sides[1:])
        self.statement, self.nearby = replace(statement, sides=sides), nearby
        own, view = Notation.of(sides), _with_declarations_alone(scope)
        view.habits, view.usage = nearby.habits(own), usage
        self.chain: Chain = chain_in(self.statement, Resolver(view), varying)
        self.hints = Hints(self.chain.resolve.spellings, scope, own, nearby.notation)

    @cached_property
    def equations(self) -> Equations:
        return Equations(self.chain.resolve, self.nearby, self.statement.sides[1].span)

    def infer(self, at: int, guess: Guess, chain: Chain | None = None) -> Inferred:
        """Step ``at``, perhaps of an edited ``chain``. Raises a problem if no shapes fit."""
        chain = chain or self.chain
        written = chain.unshaped_claim(at, (guess.varying,) if guess.varying else ())
        model = _copied(chain.model)

        def rewritten(term: Term) -> Term:
            for rule in guess.rules:
                term = rule(term)
            return term

        premise = [guess.premise.left, guess.premise.right] if guess.premise else []
        sides = list(map(rewritten, [written.left, written.right, *premise]))
        laws = (
            {name: law for name, (law, _) in self.equations.laws.items()} if guess.computes else {}
        )
        lowering = Lowering([*sides, *laws.values()], model, self.hints, guess.computes)
        sides = list(map(lowering, sides))
        laws = {
            name: own
            for name, law in laws.items()
            if isinstance(own := lowering(law), terms.Density)
        }
        averaging = Averaging(sides, self.hints, laws, guess)
        sides = list(map(averaging, sides))
        variables = tuple(map(lowering, written.variables))
        groups = [sides[:2], sides[2:], *([term] for term in variables)]
        groups += [
            [replace(law, point=terms.Symbol(name))]
            for name, law in averaging.used_laws.items()
            if "#" not in name
        ]
        groups += [[law] for law in averaging.used_laws.values()]
        sets = Sets(list(filter(None, groups)), model, self.hints, guess, chain.resolve.attempt)
        averaging.enter(sides, model)
        model.measures |= listed_values(sides) if guess.lists_all_values else {}
        model.independent = "independent" in guess.narrowings
        if premise:
            indices = index_letters(reach(*sides[2:])) & free(model, terms.Add(tuple(sides[2:])))
            model.equations = (Equation(sides[2], sides[3], tuple(sorted(indices))),)
        self._enter_dependences(sides, model)
        claim = replace(written, left=sides[0], right=sides[1], model=model, variables=variables)
        wider = generalised(claim)
        claim = wider.claim if wider else claim

        def reread(side: int, node: Node) -> Claim:
            edited = chain.with_side(at + side, node).unshaped_claim(at, written.variables)
            term = averaging(lowering(rewritten(edited.right if side else edited.left)))
            if any(
                isinstance(p, terms.Member) and p.stem not in model.families for p in term.walk()
            ):
                raise say.NO_SHAPES()  # the edit has brought in a family that the model lacks
            return replace(claim, right=term) if side else replace(claim, left=term)

        words = (
            *sets.words(),
            *_arbitrary_in_words(sides, model),
            *([wider.words] if wider else []),
        )
        origins = tuple(self.equations.laws[name][1] for name in averaging.used_laws)
        return Inferred(claim, sets, words, origins, reread)

    def _enter_dependences(self, sides: list[Term], model: Model) -> None:
        """Under a derivative, a name is no constant if the note has made it of the variable."""
        derivatives = [part for part in reach(*sides) if isinstance(part, terms.Derivative)]
        alone = {target_of(d.body) for d in derivatives} | {
            target_of(d.variable) for d in derivatives
        }
        for derivative in derivatives:
            letters = self.hints.spelling(target_of(derivative.variable) or "").letters
            for name in sorted(names_in(derivative.body) - alone):
                if self.equations.depends_on(self.hints.spelling(name), letters):
                    model.dependent[name] = (derivative.variable,)


def _copied(model: Model) -> Model:
    other = Model(**{name: copy.copy(part) for name, part in vars(model).items()})
    other.is_inferred = True
    return other


def _arbitrary_in_words(sides: list[Term], model: Model) -> list[str]:
    parts = list(reach(*sides))
    functions = [shown(name) for name in model.codomains if is_written(name)]
    densities = [shown(part.head) for part in parts if isinstance(part, terms.Chance)]
    random = [
        shown(name) for name, law in model.laws.items() if isinstance(name, str) and not law.density
    ]
    kinds = ((functions, "any function"), (densities, "any density"), (random, "random"))
    words = [stating(subjects, what) for subjects, what in kinds if subjects]
    if any(isinstance(part, terms.WeightedSum) for part in parts):
        words.append(say.ANY_MEASURE())
    if any(isinstance(part, terms.Arbitrary) and part.cause for part in parts):
        words.append(say.ANY_UNREAD())
    return words
