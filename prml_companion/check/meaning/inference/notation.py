"""What the way in which formulas are written shows about their undeclared names."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from ...syntax import tree
from ...syntax.tree import Factor, Name, Node
from .. import names
from ..names import TRANSPOSES, key, text_of
from ..unknown_calls import has_plain_arguments

_NEVER_SYMBOLS = ("I", r"\pi", "i", r"\mathbb{E}", r"\mathbb{P}", "O", "const")


@dataclass
class Notation:
    """Of some formulas. The sets from ``arrays`` on hold the ``names.kin`` of names.

    Attributes:
        bare: The keys that stand somewhere with no bracket after them.
        called: The names with brackets that can only be arguments, and the latest of those.
        transposes: Those of a prime and a superscript t that can only mark a transpose.
        limits: The indices of sums.
        integrated: The variables of integrals.
        gradients: The variables of gradients.
        differentiated: The letters that stand alone under a derivative.
        after_d: For each plain d, whether a letter or a bracket comes right after it.
        arrays: What is transposed, or stands under a norm.
        marked: What has a prime or a superscript t, as pairs of the mark and the kin.
        squares: What is inverted, or stands under a determinant or a trace.
        numbers: What is divided by, or is the limit of a sum.
        covariances: What is the last parameter of a Gaussian.
    """

    bare: set[str] = field(default_factory=set)
    called: dict[Name, tree.Listing] = field(default_factory=dict)
    transposes: set[str] = field(default_factory=set)
    limits: set[str] = field(default_factory=set)
    integrated: list[Node] = field(default_factory=list)
    gradients: list[Node] = field(default_factory=list)
    differentiated: set[str] = field(default_factory=set)
    after_d: list[bool] = field(default_factory=list)
    arrays: set[str] = field(default_factory=set)
    marked: set[tuple[str, str]] = field(default_factory=set)
    squares: set[str] = field(default_factory=set)
    numbers: set[str] = field(default_factory=set)
    covariances: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, sides: Iterable[Node]) -> Notation:
        notation = cls()
        for side in sides:
            notation._add(side)
        return notation

    @classmethod
    def merged(cls, parts: Iterable[Notation]) -> Notation:
        whole = cls()
        for part in parts:
            for name, found in vars(part).items():
                own = getattr(whole, name)
                own.extend(found) if isinstance(own, list) else own.update(found)
        whole.arrays.update(kin for mark, kin in whole.marked if mark in whole.transposes)
        return whole

    def _add(self, node: Node) -> None:
        if isinstance(node, tree.Product | Name):
            factors = tree.factors_of(node)
            for factor, following in zip(factors, (*factors[1:], None), strict=True):
                self._add_factor(factor, following)
            return
        children = node.children
        match node:
            case tree.Fraction(_, lower):
                self.numbers.update(_kin_of_factors(lower))
            case tree.Bars(kind, Name() as name):
                (self.arrays if kind == "norm" else self.squares).add(names.kin(name))
            case tree.Index(Name() as index, high=high):
                self.limits.add(key(index))
                self.numbers.update(_kin_of_factors(high) if high else ())
            case tree.Integral(variables):
                self.integrated += variables
            case tree.Derivative(body=body) | tree.Gradient(body=body):
                self._add_derivative(node, body)
                children = children[:-1] if isinstance(body, Name) else children  # f may be called
        # It is the gradient of f that may be transposed, not f.
        heads = _factors_in(node.body)[:1] if isinstance(node, tree.Gradient) else ()
        scalars = {names.kin(head) for head in heads if not head.sup} - self.arrays
        for child in children:
            self._add(child)
        self.arrays -= scalars

    def _add_derivative(self, node: Node, body: Node) -> None:
        head, arguments = names.as_call(body) or (body, None)
        self.differentiated.update([head.letter] if isinstance(head, Name) else ())
        if isinstance(node, tree.Gradient):
            variable = node.variable or (arguments and arguments.only)
            self.gradients += [variable] if isinstance(variable, Name) else []

    def _add_factor(self, factor: Factor, following: Factor | None) -> None:
        base = factor.base
        bracket = following.base if following and not following.operator else None
        for scripts in (
            own for own in (base, *factor.suffixes) if isinstance(own, Name | tree.Scripts)
        ):
            is_before_a_factor = following is not None and not (
                isinstance(bracket, tree.Bracket) and scripts is base
            )
            self._add_scripts(base, scripts, is_before_a_factor)
        self.after_d += [isinstance(bracket, Name | tree.Bracket)] * (base == Name("d"))
        if not isinstance(base, Name):
            self._add(base)
        elif (
            following and isinstance(bracket, tree.Bracket) and text_of(base.sup) not in TRANSPOSES
        ):
            self._add_call(base, bracket, following)
        elif _can_be_a_symbol(base):
            self.bare.add(key(replace(base, sup=None, primes=0)))

    def _add_scripts(
        self, base: Node, scripts: Name | tree.Scripts, is_before_a_factor: bool
    ) -> None:
        text, inner = text_of(scripts.sup), _factors_in(base)
        is_mark = text.lstrip("-") in (*TRANSPOSES, "t")
        for script in filter(None, (scripts.sub, None if is_mark else scripts.sup)):
            self._add(script.content)
        looks_like_an_array = not inner or any(name.bold or name.letter.isupper() for name in inner)
        for mark in ["'"] * bool(scripts.primes) + ["t"] * (text == "t"):
            self.marked.update((mark, names.kin(name)) for name in inner[:1])
            self.transposes.update([mark] * (is_before_a_factor and looks_like_an_array))
        if text.lstrip("-") in TRANSPOSES and isinstance(base, Name):
            self.arrays.add(names.kin(base))
        elif text == "-1":
            self.squares.update(map(names.kin, inner))

    def _add_call(self, name: Name, bracket: tree.Bracket, whole: Factor) -> None:
        listed = bracket.content.items + bracket.content.given
        if has_plain_arguments(bracket):
            self.called[replace(name, sup=None, primes=0)] = bracket.content
            scripts = (own for own in whole.suffixes if isinstance(own, tree.Scripts))
            self.arrays.update(names.kin(name) for own in scripts if text_of(own.sup) in TRANSPOSES)
        if name.letter in ("N", r"\mathcal{N}") and listed[1:]:
            self.covariances.update(_kin_of_factors(listed[-1]))
        elif name.letter.lower() in ("tr", "det", "trace"):
            self.squares.update(_kin_of_factors(bracket))


def _can_be_a_symbol(name: Name) -> bool:
    """Whether a name with no bracket after it is one, even if it is also that of a constant."""
    if name.letter == "e" and not name.sub:
        return text_of(name.sup) in ("", *TRANSPOSES)
    return name.letter not in _NEVER_SYMBOLS and (name.upright or not name.is_word)


def _factors_in(node: Node) -> list[Name]:
    """The names that are factors of a node, inside brackets too."""
    if isinstance(node, tree.Bracket) and node.content.only:
        return _factors_in(node.content.only)
    if not isinstance(node, tree.Product):
        return [node] if isinstance(node, Name) else []
    return [name for factor in node.factors for name in _factors_in(factor.base)]


def _kin_of_factors(node: Node) -> list[str]:
    return list(map(names.kin, _factors_in(node)))
