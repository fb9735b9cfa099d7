"""Sums, products, scripts, brackets and symbols. Other constructs register with ``prefix``."""

import re
from collections.abc import Callable, Iterable
from fractions import Fraction

from .. import limits
from ..errors import CheckError, LimitError, UnboundIndexError, UndeclaredError
from ..nodes import INFINITY, Node, difference, fill_dots, negative, node, number
from ..scope import Draw, Scope, display_name, other_weight
from ..statements import RELATIONS
from ..tokens import DOTS, Token, Tokens, find, inside, spelled, split
from .names import Name, as_name, group, index_slots, read_scripts

Prefix = Callable[["Parser", Token], Node]
_PREFIXES: dict[str, Prefix] = {}
# Tried in order on a name; each returns None if the name is not its kind of call.
CALLS: list[Callable[["Parser", Name], Node | None]] = []

BRACKETS = ("(", "[", r"\{")
BIG_OPERATORS = (r"\sum", r"\prod", r"\int", r"\lim")
_CONSTANTS = {r"\pi": node("pi"), "e": node("e"), "i": node("i")}
_PRODUCTS = {r"\otimes": "kronecker", r"\odot": "hadamard", r"\circ": "hadamard"}
_TRANSPOSES = (r"\top", r"\dagger", "T")


def prefix(*texts: str) -> Callable[[Prefix], Prefix]:
    """Register the function that parses a construct, after the token that begins it."""

    def register(function: Prefix) -> Prefix:
        _PREFIXES.update(dict.fromkeys(texts, function))
        return function

    return register


def is_known_command(text: str) -> bool:
    infixes = (DOTS, r"\cdot", r"\times", r"\div", r"\pm", *_PRODUCTS)
    return (
        text in _PREFIXES
        or text in infixes
        or text in (r"\rvert", r"\rVert", r"\rfloor", r"\rceil")
    )


def product(factors: list[Node | None]) -> Node:
    return factors[0] if len(factors) == 1 and factors[0] else node("product", *fill_dots(factors))


def _sets_variable(tokens: Tokens, name: str) -> bool:
    """Whether a bar or bracket ahead has limits, or a subscript that gives ``name`` a value."""
    for at, token in enumerate(tokens):
        if token.text in ("|", r"\rvert", "]"):
            scripts = read_scripts(tokens, at + 1, token)[0]
            setting = split(scripts.sub or (), ("=",))
            if spelled(setting[0]) == name if len(setting) > 1 else scripts.sub and scripts.sup:
                return True
    return False


def _refuse_ambiguous_entry(indices: int, sup: Tokens | None) -> None:
    if indices > 1 and (text := spelled(sup or ())) in ("-1", *_TRANSPOSES):
        raise CheckError(f"A_{{ij}}^{{{text}}} has two readings; add brackets")


class Parser:
    def __init__(
        self,
        tokens: Tokens,
        scope: Scope,
        bound: frozenset[str] = frozenset(),
        indices: frozenset[str] = frozenset(),
        depth: int = 0,
    ) -> None:
        self.tokens, self.scope, self.bound, self.indices = tokens, scope, bound, indices
        self.depth = depth
        self.at = 0
        self.variable = ""  # the one new letter in [F(t)]_a^b
        self.closers: tuple[str, ...] = ()  # the bars that would end what is being read

    # Moving about

    def peek(self) -> str:
        while self.at < len(self.tokens) and self.tokens[self.at].kind == "space":
            self.at += 1
        return self.tokens[self.at].text if self.at < len(self.tokens) else ""

    def after_space(self) -> bool:
        return bool(self.peek()) and self.at > 0 and self.tokens[self.at - 1].kind == "space"

    def take(self) -> Token:
        if not self.peek():
            raise CheckError("the expression is incomplete")
        self.at += 1
        return self.tokens[self.at - 1]

    def group(self) -> Tokens:
        self.peek()
        content, self.at = group(self.tokens, self.at)
        return content

    def scripts(self, head: Token) -> Name:
        name, self.at = read_scripts(self.tokens, self.at, head)
        return name

    def on(self, tokens: Tokens, bound: Iterable[str] = (), index: bool = False) -> "Parser":
        """A parser for a part of the expression, with more symbols bound."""
        indices = self.indices.union(bound) if index else self.indices
        return Parser(tokens, self.scope, self.bound.union(bound), indices, self.depth + 1)

    def parse(self, tokens: Tokens, bound: Iterable[str] = ()) -> Node:
        return self.on(tokens, bound).whole()

    def items(self, tokens: Tokens, separator: str = ",") -> tuple[Node, ...]:
        return self.listed(split(tokens, (separator,)))

    def listed(self, parts: list[Tokens]) -> tuple[Node, ...]:
        return fill_dots([None if spelled(part) == DOTS else self.parse(part) for part in parts])

    def conditions(self, tokens: Tokens) -> tuple[tuple[Node, str, Node], ...]:
        """The comparisons in, say, ``0 < x < 1, y = 2``."""
        found: list[tuple[Node, str, Node]] = []
        for clause in split(tokens, (",", r"\\")):
            relations = [clause[at].text for at in find(clause, RELATIONS)]
            if not relations or set(relations) - {"=", r"\ne", "<", ">", r"\le", r"\ge"}:
                raise CheckError(f"cannot read the condition {spelled(clause)}")
            sides = [self.parse(side) for side in split(clause, RELATIONS)]
            found += zip(sides, relations, sides[1:], strict=False)
        return tuple(found)

    # The grammar

    def whole(self) -> Node:
        tree = self.expression()
        if self.peek():
            raise self.unexpected(self.tokens[self.at])
        return tree

    def unexpected(self, token: Token) -> CheckError:
        if token.kind == "prose":
            return CheckError(f'cannot read the words "{token.text}" inside a formula')
        if re.fullmatch(r"\\[a-zA-Z]+", token.text) and token.text not in RELATIONS:
            return CheckError(f"the command {token.text} is not known, or is out of place")
        return CheckError(f"cannot read {token.text} here")

    def expression(self) -> Node:
        terms: list[Node | None] = []
        while not terms or self.peek() in ("+", "-"):
            minus = False
            while self.peek() in ("+", "-"):
                minus ^= self.take().text == "-"
            if self.peek() == DOTS:
                self.take()
                terms.append(None)
            else:
                term = self.term()
                terms.append(negative(term) if minus else term)
        return terms[0] if len(terms) == 1 and terms[0] else node("sum", *fill_dots(terms))

    def starts_factor(self) -> bool:
        text = self.peek()
        if not text or text in self.closers:
            return False
        if text == "|" and spelled(self.tokens[self.at + 1 : self.at + 2]) in ("_", "^"):
            return False
        return self.tokens[self.at].kind in ("letter", "word", "number") or text in _PREFIXES

    def term(self, ends: Callable[["Parser"], bool] = lambda _: False) -> Node:
        """A product. It stops early at a factor or sign for which ``ends`` is true."""
        start, depth = self.at, self.depth
        try:
            return self.factors(ends)
        except UndeclaredError as error:
            if self.variable or depth > 10 or not _sets_variable(self.tokens[start:], error.name):
                raise
            self.at, self.depth = start, depth
            inner = self.on(self.tokens, (error.name,))
            inner.at, inner.closers, inner.variable = start, self.closers, error.name
        tree, self.at = inner.factors(ends), inner.at
        return tree

    def factors(self, ends: Callable[["Parser"], bool]) -> Node:
        factors: list[Node | None] = [self.factor()]
        while (text := self.peek()) and not ends(self):
            if text == DOTS:
                self.take()
                factors.append(None)
            elif text in (r"\cdot", r"\times", "*", *_PRODUCTS):
                self.take()
                if self.peek() == DOTS or factors[-1] is None:
                    continue
                minus = self.peek() == "-" and self.take()
                right = negative(self.factor()) if minus else self.factor()
                if text in _PRODUCTS:
                    factors[-1] = node("function", _PRODUCTS[text], factors[-1], right)
                elif text == r"\cdot" and not self.starts_factor():
                    factors = [node("dot", product(factors), right)]
                else:
                    factors.append(right)
            elif text in ("/", r"\div"):
                self.take()
                factors.append(node("reciprocal", self.factor()))
                if self.starts_factor() and not self.after_space():
                    raise CheckError("a/bc has two readings; add brackets or use \\frac")
            elif self.starts_factor():
                if self.tokens[self.at].kind == self.tokens[self.at - 1].kind == "number":
                    raise CheckError("two numbers stand side by side")
                factors.append(self.factor())
            elif text in ("|", r"\rvert") and text not in self.closers:
                factors = [self.evaluated(product(factors), self.scripts(self.take()))]
            else:
                break
        return product(factors)

    def evaluated(self, body: Node, at: Name) -> Node:
        """``body|_{x=a}``, or ``[body]_{x=a}^{b}``."""
        pairs = [split(part, ("=",)) for part in split(at.sub or (), (",",))]
        if self.variable and at.sup and len(pairs[0]) == 1:
            pairs[0].insert(0, [Token("letter", self.variable)])
        if any(len(pair) != 2 for pair in pairs):
            raise CheckError("name the variable that is set, as in |_{x=a} or ]_{x=a}^{b}")
        if at.sup is None:
            return node("with", body, tuple((self.binder(x)[0], self.parse(a)) for x, a in pairs))
        target, low = map(self.parse, pairs[0])
        high = self.parse(split(at.sup, ("=",))[-1])
        return difference(
            node("limit", target, high, -1, body), node("limit", target, low, 1, body)
        )

    def factor(self) -> Node:
        self.depth += 1
        if self.depth > 2 * limits.NESTING:
            raise LimitError(f"the expression is nested more than {limits.NESTING} deep")
        token = self.take()
        if token.kind in ("letter", "word"):
            tree = self.named(self.scripts(token))
        elif token.kind == "number":
            tree = self.literal(token)
        elif token.text in _PREFIXES:
            tree = _PREFIXES[token.text](self, token)
        else:
            raise self.unexpected(token)
        for count in range(limits.NESTING + 1):
            if self.peek() == "!":
                self.take()
                tree = node("function", "factorial", tree)
                if self.peek() == "!":
                    raise CheckError("a double factorial cannot be read")
            elif self.peek() in ("^", "_", "'"):
                tree = self.scripted(tree, self.scripts(token))
            else:
                break
            if count == limits.NESTING:
                raise LimitError(f"a factor may have at most {limits.NESTING} scripts")
        self.depth -= 1
        return tree

    def literal(self, token: Token) -> Node:
        if token.text.count(".") > 1 or len(token.text) > 300:
            raise CheckError(f"cannot read the number {token.text[:20]}")
        if re.fullmatch(
            r"e[-+]?\d+", spelled(self.tokens[self.at : self.at + 3])
        ) and not self.known("e"):
            raise CheckError("1e-3 has two readings; write 10^{-3}")
        if token.bold and token.text == "1":
            size = self.scripts(token)
            ones = node("ones", self.parse(size.sub) if size.sub else None)
            return self.scripted(ones, size._replace(sub=None))
        if token.text == "0" and self.peek() == "_":
            scripts = self.scripts(token)
            sizes = self.items(scripts.sub or (), r"\times")
            rows, *columns = (node("ones", size) for size in sizes)
            zero = product([rows, *(node("transpose", ones) for ones in columns)])
            return self.scripted(difference(zero, zero), scripts._replace(sub=None))
        return number(Fraction(token.text))

    def scripted(self, tree: Node, scripts: Name) -> Node:
        """Apply the scripts that were not part of a name."""
        if scripts.sub is not None and find(scripts.sub, ("=",)):
            return self.evaluated(tree, scripts)
        if scripts.sub is not None:
            upper_limit = spelled(scripts.sup or ()) not in ("", "2", *_TRANSPOSES)
            if scripts.letter.text == "[" and upper_limit and len(index_slots(scripts.sub)) == 1:
                return self.evaluated(tree, scripts)
            tree = node("entry", tree, self.index_nodes(index_slots(scripts.sub)))
            _refuse_ambiguous_entry(len(tree.args[1]), scripts.sup)
        for _ in range(scripts.primes):
            if tree.op == "symbol" and self.is_scalar(tree.args[0]):
                raise UndeclaredError(display_name(tree.args[0]) + "'")
            tree = node("prime", tree)
        if scripts.sup is None:
            return tree
        text = spelled(scripts.sup)
        if text == "T" and self.known("T"):
            return node("power or transpose", tree, self.parse(scripts.sup))
        if text in ("*", r"\dagger"):
            real = tree.op == "symbol" and self.scope.domain_of(tree.args[0]) == "real"
            if real and text == "*":
                raise UndeclaredError(display_name(tree.args[0]) + "^*")
            conjugated = node("function", "conj", tree)
            return conjugated if text == "*" else node("transpose", conjugated)
        if text in _TRANSPOSES or (text == "t" and not self.known("t") and tree.op != "e"):
            return node("transpose", tree)
        if text in ("-T", r"-\top"):
            return node("transpose", node("power", tree, negative(number(1))))
        return node("power", tree, self.parse(scripts.sup))

    # Symbols

    def known(self, key: str) -> bool:
        return key in self.bound or key in self.scope.symbols

    def is_scalar(self, key: str) -> bool:
        meaning = self.scope.symbols.get(key)
        if isinstance(meaning, Draw):
            return meaning.domain.op != "support" and not meaning.domain.args[0]
        return key in self.indices

    def index_nodes(self, slots: list[Tokens]) -> tuple[Node, ...]:
        try:
            return tuple(self.on(slot, self.indices).index() for slot in slots)
        except UndeclaredError as error:
            raise UnboundIndexError(error.name) from None

    def index(self) -> Node:
        for token in self.tokens:
            primed = any(self.known(token.text + "'" * n) for n in range(3))
            if token.text in ("i", "e") and not primed:
                raise UndeclaredError(token.text)
        return self.whole()

    def named(self, name: Name) -> Node:
        if name.letter.upright and name.sub is None and name.base in ("e", "i"):
            return self.scripted(_CONSTANTS[name.base], name)
        for call in CALLS:
            if tree := call(self, name):
                return tree
        for reading in name.readings():
            if tree := self.declared(reading):
                sup = name.sup if reading.sup is None else None
                if tree.op == "entry":
                    _refuse_ambiguous_entry(len(tree.args[1]), sup)
                return self.scripted(
                    tree, Name(name.letter, None, sup, name.primes - reading.primes)
                )
        if tree := self.built_in(name):
            return self.scripted(tree, name._replace(sub=None))
        if functions := self.scope.functions.get(name._replace(sup=None).key):
            if functions[-1].body.op == "arbitrary":
                raise CheckError(f"{display_name(name.base)} needs its argument")
            return self.scripted(functions[-1].body, name._replace(sub=None))  # g for g(x)
        if name.base.lstrip("*").startswith(r"\bar{"):
            plain = name._replace(letter=name.letter._replace(text=name.letter.text[5:-1]))
            if self.scope.domain_of(plain.base) == "complex":
                return node("function", "conj", self.named(plain))
        if name.letter.kind == "word":
            raise CheckError(f"{name.letter.text} is not a known function or a declared symbol")
        shown = name if name.sup_is_label and inside(name.sup or ()) else name._replace(sup=None)
        raise UndeclaredError(display_name(shown.key))

    def declared(self, name: Name) -> Node | None:
        """A symbol, a member or an entry. A plain letter may stand for a bold one, and back."""
        hides_built_in = name.sub is None and name.base in _CONSTANTS
        if name.letter.bold:
            other = name.in_other_weight()
            attempts = [(self.symbol, name), (self.member, name), (self.entry, name)]
            attempts += [(self.symbol, other), (self.member, other), (self.entry, other)]
        else:
            bold = name.in_other_weight()
            attempts = [(self.symbol, name), (self.member, name), (self.entry, bold)]
            attempts.append((self.entry, name))
            if not hides_built_in:
                attempts.insert(2, (self.symbol, bold))
                attempts.append((self.member, bold))
        for attempt, spelling in attempts:
            if tree := attempt(spelling):
                return tree
        return None

    def symbol(self, name: Name) -> Node | None:
        if name.key in self.bound:
            return node("symbol", name.key)
        scripts = (*(name.sub or ()), *(name.sup or ()))
        indexed = any(token.text in self.indices for token in scripts if token.kind == "letter")
        if isinstance(self.scope.symbols.get(name.key), Node):
            indexed |= any(self.scope.domain_of(token.text) == "integer" for token in scripts)
        if name.key not in self.scope.symbols or (indexed and self.member(name)):
            return None
        return node("symbol", name.key)

    def member(self, name: Name) -> Node | None:
        for stem, slots in name.stems():
            family = self.scope.families.get(stem)
            indexed = any(token.text in self.indices for slot in slots for token in slot)
            if family is None or (family.implicit and not indexed):
                continue
            if len(slots) == 1 and len(ends := split(slots[0], (":",))) == 2:
                return node("span", stem, *self.index_nodes(ends))
            if all(token.kind != "word" for slot in slots for token in slot):
                try:
                    return node("member", stem, self.index_nodes(slots))
                except UnboundIndexError:
                    if not self.known(name.in_other_weight().key):
                        raise
        return None

    def entry(self, name: Name) -> Node | None:
        """An entry of a vector or matrix, or of a family's member as in x_{nk}."""
        if not name.sub or any(token.kind == "word" for token in name.sub):
            return None
        slots = index_slots(name.sub)
        whole = name._replace(sub=None)
        if self.known(whole.key) and not self.is_scalar(whole.key):
            meaning = self.scope.symbols.get(whole.key)
            vector = isinstance(meaning, Draw) and len(meaning.domain.args[0]) == 1
            if len(slots) == 1 or not vector:
                return node("entry", node("symbol", whole.key), self.index_nodes(slots))
        for count in range(1, len(slots)):
            head = name._replace(sub=[token for slot in slots[:count] for token in slot])
            if array := self.symbol(head) or self.member(head):
                return node("entry", array, self.index_nodes(slots[count:]))
        return None

    def built_in(self, name: Name) -> Node | None:
        text = name.letter.text
        slots = index_slots(name.sub) if name.sub else []
        if text in (r"\delta", "I") and len(slots) == 2:
            left, right = self.index_nodes(slots)
            return node("cases", (number(1), ((left, "=", right),)), (number(0), ()))
        if text in ("I", r"\mathbb{I}"):
            size = split(name.sub, (r"\times",))[0] if name.sub else None
            return node("identity", self.parse(size) if size else None)
        if text == "O" and name.sub is None and self.peek() != "(":
            return number(0)
        if text == "const":
            return node("constant", name.sub)
        if name.sub is None and not name.letter.bold:
            return _CONSTANTS.get(text)
        return None

    def binder(self, tokens: Tokens) -> tuple[Node, tuple[str, ...]]:
        """The variable of an integral, limit or function, and the key that it newly binds."""
        name = as_name(tokens)
        if name and name.sub is None:
            if not name.sup_is_label:
                name = name._replace(sup=None)
            known = self.known(name.key) or (
                self.known(other_weight(name.key)) and name.key not in _CONSTANTS
            )
            if not known:
                return self.parse(tokens, (name.key,)), (name.key,)
        try:
            return self.parse(tokens), ()
        except (UndeclaredError, UnboundIndexError):
            if name is None:
                raise
            key = (name if name.sup_is_label else name._replace(sup=None)).key
            return self.parse(tokens, (key,)), (key,)


prefix(r"\infty")(lambda parser, token: INFINITY)


def rest_of_term(
    parser: Parser,
    bound: tuple[str, ...],
    index: bool = False,
    ends: Callable[[Parser], bool] = lambda _: False,
) -> Node:
    inner = parser.on(parser.tokens, bound, index)
    inner.at, inner.closers = parser.at, parser.closers
    # An evaluation bar applies to the operator as well as to its operand.
    body = inner.term(
        lambda at: (at.peek() in ("|", r"\rvert") and not at.starts_factor()) or ends(at)
    )
    parser.tokens, parser.at = inner.tokens, inner.at
    return body
