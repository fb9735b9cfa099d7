"""Turn syntax into terms. Each kind of node has a function, registered with ``resolves``."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from ..diagnostics import NOWHERE, Problem, Span, limits
from ..diagnostics import messages as say
from ..diagnostics.problems import LimitError, UndeclaredError
from ..syntax import tree
from ..syntax.tree import Name, Node
from . import claims, names, terms
from .claims import Model
from .dots import fill_dots
from .scope import BlockOf, Defined, Formula, Law, PartOf, Scope
from .terms import RUNNING, Definition, Draw, Term

_RULES: dict[type[Node], Callable[[Resolver, Any], Term]] = {}
COMPARISONS = ("=", r"\ne", "<", ">", r"\le", r"\ge")


def resolves[Kind: Node](kind: type[Kind]) -> Callable[[Callable[[Resolver, Kind], Term]], None]:
    return lambda rule: _RULES.update({kind: rule})


@dataclass
class _Shared:
    """What the resolvers of one chain have in common."""

    model: Model = field(default_factory=Model)
    definitions: dict[object, Definition] = field(default_factory=dict)
    entered: set[str] = field(default_factory=set)
    depth: int = 0
    #: By the identity of a node and what is bound around it. An edited formula shares most nodes.
    resolved: dict[object, tuple[Node, Term]] = field(default_factory=dict)
    spellings: dict[str, Name] = field(default_factory=dict)
    unread: dict[Node, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Resolver:
    """A scope, and the keys that operators around the present place have ``bound``.

    Whatever it resolves, it also enters in its ``model`` all that the result rests on.
    """

    scope: Scope
    bound: frozenset[str] = frozenset()
    indices: frozenset[str] = frozenset()  # those of them that are indices
    _shared: _Shared = field(default_factory=_Shared)

    def __call__(self, node: Node) -> Term:
        label = id(node), self.bound, self.indices
        if known := self._shared.resolved.get(label):
            return known[1]
        try:
            if type(node) not in _RULES:
                raise say.OUT_OF_PLACE()
            term = placed(_RULES[type(node)](self, node), node.span)
        except Problem as problem:
            term = self.stand_in(node, problem.at(node.span))
        if self.scope.habits:
            self._shared.resolved[label] = node, term
        return term

    def stand_in(self, node: Node, problem: Problem) -> Term:
        """Among unknowns, what cannot be read is any function of its symbols. Otherwise, raise."""
        is_blank = isinstance(node, tree.Blank | tree.Unreadable) and not getattr(node, "text", "")
        if not self.scope.habits or is_blank or isinstance(problem, LimitError):
            raise problem from None
        plain = (
            Name(part.letter, bold=part.bold)
            for whole in node.walk()
            for part in getattr(whole, "mentions", (whole,))
            if isinstance(part, Name) and not part.is_word
        )
        symbols = tuple(terms.Symbol(self.spelled(name)) for name in dict.fromkeys(plain))
        name = self._shared.unread.setdefault(node, f"{RUNNING}{len(self._shared.unread)}")
        return terms.Arbitrary(name, None, symbols, problem, span=node.span)

    def spelled(self, name: Name, own: str = "") -> str:
        """The key of an unknown, or ``own``. Its spelling is kept, as that hints at its shape."""
        own = own or names.key(name)
        self.spellings.setdefault(own, name)
        return own

    @property
    def spellings(self) -> dict[str, Name]:
        return self._shared.spellings

    @property
    def model(self) -> Model:
        return self._shared.model

    @property
    def root(self) -> Resolver:
        return Resolver(self.scope, _shared=self._shared)

    def binding(self, keys: Iterable[str], index: bool = False) -> Resolver:
        keys = tuple(keys)
        indices = self.indices.union(keys) if index else self.indices
        return Resolver(self.scope, self.bound.union(keys), indices, self._shared)

    def knows(self, key: str) -> bool:
        habits = self.scope.habits
        return key in self.bound or key in self.scope.symbols or bool(habits and key in habits.bare)

    def follows(self, usage: claims.Usage) -> bool:
        """Whether to read a piece of notation in its other usage. Notes that there is one."""
        self.model.usages.add(usage)
        return self.scope.usage == usage

    def hesitate(self, ambiguity: Problem) -> None:
        """Refuse notation with two readings; but among unknowns, all is a guess, so try both."""
        if not self.scope.habits:
            raise ambiguity

    def attempt(self, node: Node) -> Term | None:
        try:
            return self(node)
        except Problem:
            return None

    def later(self, node: Node) -> Term:
        """A term whose problem, if it has one, is raised only when its value is needed."""
        try:
            return self(node)
        except Problem as problem:
            return terms.Broken(problem)

    def listed(self, nodes: Iterable[Node]) -> tuple[Term, ...]:
        return fill_dots([None if isinstance(node, tree.Dots) else self(node) for node in nodes])

    def tests(self, nodes: Iterable[Node]) -> tuple[Term, ...]:
        """The comparisons in, say, ``0 < x < 1, y = 2``."""
        found: list[Term] = []
        for node in nodes:
            if not isinstance(node, tree.Comparison) or not set(node.relations) <= set(COMPARISONS):
                raise say.UNREAD_CONDITION(node.span)
            sides = [self(side) for side in node.sides]
            found += map(terms.Test, sides, node.relations, sides[1:], strict=False)
        return tuple(found)

    def draw(self, draw: Draw[Node]) -> Draw[Term]:
        return Draw(
            draw.kind,
            tuple(map(self, draw.shape)),
            tuple((sign, self(bound)) for sign, bound in draw.bounds),
            tuple(map(self, draw.members)),
            None if draw.source is None else self(draw.source),
        )

    def binder(self, node: Node) -> tuple[Term, tuple[str, ...]]:
        """The variable of an integral, limit or function, and the key that it newly binds."""
        if not isinstance(node, Name):
            return self(node), ()
        name = names.without_power(node)
        is_constant = name.letter in (r"\pi", "e", "i")
        spellings = [name, *(() if is_constant else names.in_other_fonts(name))]
        if name.sub is not None or any(self.knows(names.key(other)) for other in spellings):
            try:
                return self(node), ()
            except UndeclaredError:
                pass
        self.spelled(name)
        return self.binding([names.key(name)])(node), (names.key(name),)

    # Symbols, and what they rest on

    def symbol(self, key: str) -> terms.Symbol:
        meaning = None if key in self.bound else self.scope.symbols.get(key)
        if isinstance(meaning, Defined):
            return terms.Symbol(key, self.definition(key, meaning))
        if meaning is not None:
            self._enter(key)
        return terms.Symbol(key)

    def member(self, stem: str, indices: tuple[Term, ...]) -> terms.Member:
        family = self.scope.families.get(stem)
        assert family is not None
        self._enter(stem)
        if isinstance(family.meaning, Draw):
            return terms.Member(stem, indices)
        inner = self.binding(family.indices, index=True)
        return terms.Member(stem, indices, inner.definition(stem, family.meaning))

    def definition(self, name: str, meaning: Defined, origin: Span = NOWHERE) -> Definition:
        shared, label = self._shared, (meaning, self.bound, self.indices)
        if label in shared.definitions:
            return shared.definitions[label]
        origin = (self.scope.origins.get(name) or (origin,))[0]
        definition = shared.definitions[label] = Definition(name, terms.number(0), origin)
        try:
            self._descend(name)
            definition.body = self._body(meaning)
        except Problem as problem:
            definition.body = terms.Broken(problem)  # for a use inside the definition itself
            del shared.definitions[label]
            raise
        finally:
            shared.depth -= 1
        return definition

    def _descend(self, name: str) -> None:
        self._shared.depth += 1
        if self._shared.depth > limits.DEFINITION_DEPTH + 1:
            raise say.DEFINITIONS_TOO_DEEP(name=name, limit=limits.DEFINITION_DEPTH)

    def _body(self, meaning: Defined) -> Term:
        if isinstance(meaning, Formula):
            return self(meaning.body)
        source = self(meaning.source)
        if isinstance(meaning, BlockOf):
            hints = tuple(
                tuple(self.root.draw(h) if h else None for h in row) for row in meaning.hints
            )
            return terms.Block(source, hints, meaning.position)
        assert isinstance(meaning, PartOf)
        if values := self.scope.families.get(meaning.values):
            source = terms.Eigen(source, meaning.part == "eigenvector", values.order)
        if meaning.part in ("entry", "eigenvalue"):
            return terms.Entry(source, (terms.Symbol(RUNNING),))
        return terms.Column(source, terms.Symbol(RUNNING))

    def _enter(self, name: str) -> None:
        """Put a drawn symbol, or a family, in the model."""
        if name in self._shared.entered:
            return
        self._shared.entered.add(name)
        scope, root, model = self.scope, self.root, self.model
        try:
            self._descend(name)
            if name in scope.families:
                model.families[name] = root._family(name)
            elif draw := scope.draw_of(name):
                model.draws[name] = root.draw(draw)
        except Problem:
            self._shared.entered.remove(name)
            raise
        finally:
            self._shared.depth -= 1
        model.origins[name] = scope.origins.get(name) or ()
        conditions = filter(scope.is_current, scope.conditions.get(name) or ())
        if tests := tuple(
            terms.Test(root.later(c.left), c.sign, root.later(c.right)) for c in conditions
        ):
            model.conditions[name] = tests
        for remark in scope.remarks.get(name) or ():
            if variables := tuple(filter(None, map(root.attempt, remark.variables))):
                model.dependent[name] = variables
        self.enter_law(name)

    def _family(self, stem: str) -> claims.Family:
        scope, family = self.scope, self.scope.families.get(stem)
        assert family is not None
        specials = []
        for name in reversed(scope.specials.get(stem) or ()):
            key, slots = names.key(name), names.first_stem(name)[1]
            meaning = scope.symbols.get(key)
            is_general = meaning is family.meaning and isinstance(meaning, Defined)
            is_numbered = all(isinstance(slot, tree.Number) for slot in slots)
            if meaning and not is_general and (is_numbered or family.extent is None):
                try:
                    specials.append((self.symbol(key), tuple(map(self, slots))))
                except Problem:
                    continue  # its subscript is a label, not a number
        draw = scope.draw_of(stem)
        return claims.Family(
            self.binding(family.indices, index=True).draw(draw) if draw else None,
            family.indices,
            family.extent and (self(family.extent[0]), self(family.extent[1])),
            family.order,
            tuple(specials),
        )

    def enter_law(self, name: str) -> None:
        """Put in the model how a symbol, or a label for the data, is distributed."""
        scope, model = self.scope, self.model
        if (law := scope.laws.get(name)) and name not in model.laws:
            model.laws[name] = claims.Law(None)  # in case the law comes back to its own variable
            model.laws[name] = self._law(law)
            for partner in law.group:
                self._enter(partner)
        for index, law in (scope.member_laws.get(name) or {}).items():
            model.laws[name, index] = self._law(law)
        for head in scope.joints_with(name):
            self.enter_joint(head)

    def _law(self, law: Law) -> claims.Law:
        inner = self.root.binding(filter(None, [law.index]), index=True)
        return claims.Law(inner.later(law.density) if law.density else None, law.index, law.group)

    def enter_joint(self, head: str) -> None:
        joint, root = self.scope.joint(head), self.root
        assert joint is not None
        if head not in self.model.joints:
            self.model.joints[head] = claims.Joint((), joint.names)
            factors = root.later(joint.factors) if joint.factors else None
            self.model.joints[head] = claims.Joint(
                root.listed(joint.variables), joint.names, factors
            )
            self.model.origins[head] = (joint.origin,)


def placed(term: Term, span: Span) -> Term:
    """The term with a span, unless it has one."""
    return replace(term, span=span) if term.span == NOWHERE != span else term


@resolves(tree.Unreadable)
def _unreadable(_: Resolver, node: tree.Unreadable) -> Term:
    raise node.problem


@resolves(tree.Blank)
def _blank(_: Resolver, node: tree.Blank) -> Term:
    raise say.INCOMPLETE(node.span)
