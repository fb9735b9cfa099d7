"""Parse lists, sums, products and scripts. Other constructs register with ``prefix``."""

import re
from collections.abc import Callable
from dataclasses import replace

from ..diagnostics import Problem, Span, limits
from ..diagnostics import messages as say
from ..diagnostics.problems import LimitError
from ..tex.tokens import DOTS, Token, Tokens, closing, find, span_of, spelled, split, trim
from ..tex.vocabulary import JOINING, RELATIONS, is_a_macro
from . import tree

Prefix = Callable[["Parser", Token], tree.Node]
Ends = Callable[["Parser"], bool]
_PREFIXES: dict[str, Prefix] = {}
_INFIXES = (r"\cdot", r"\times", "*", r"\otimes", r"\odot", r"\circ", "/", r"\div", r"\setminus")
_PLACEHOLDERS = (":", ".", r"\cdot", r"\bullet")


def prefix(*texts: str) -> Callable[[Prefix], Prefix]:
    """Register the function that parses a construct, after the token that begins it."""

    def register(function: Prefix) -> Prefix:
        _PREFIXES.update(dict.fromkeys(texts, function))
        return function

    return register


def is_unknown_command(token: Token) -> bool:
    others = (DOTS, r"\rvert", r"\rVert", r"\rfloor", r"\rceil", *_INFIXES, *JOINING)
    is_command = token.kind == "op" and re.fullmatch(r"\\[a-zA-Z]+", token.text)
    return bool(is_command) and token.text not in _PREFIXES and token.text not in others


def _divider(tokens: Tokens) -> tuple[int, int, str] | None:
    """Where a list is divided, and by what. A bar divides only if it has no partner."""

    def between_items(at: int) -> bool:
        return 0 < at < len(tokens) - 1 and tokens[at - 1].text not in ("+", "-", ",")

    plain, doubled = find(tokens, ("|",)), find(tokens, (r"\|",))
    if len(doubled) % 2 and between_items(doubled[len(doubled) // 2]):
        return doubled[len(doubled) // 2], 1, r"\|"
    if len(plain) == 2 and plain[1] == plain[0] + 1 and between_items(plain[0]):
        return plain[0], 2, r"\|"
    bars = find(tokens, (r"\mid", ";"))
    sided = find(tokens, (r"\lvert", r"\rvert"))
    if len(sided) == 1 and not plain and not bars:  # a bar that was only made taller
        bars = [at for at in sided if spelled(tokens[at + 1 : at + 2]) not in ("_", "^")]
    are_paired = len(bars) % 2 == 0 and all(tokens[at].text != ";" for at in bars)
    if are_paired or not between_items(bars[0]):
        bars = []
    if bars:
        plain = [at for at in plain if at < bars[0]]  # as in p(x | y; w)
    if len(plain) % 2:
        is_evaluation = spelled(tokens[plain[-1] + 1 : plain[-1] + 2]) in ("_", "^")
        bars = [at for at in plain[::2] if between_items(at) and not is_evaluation] or bars
    return (bars[0], 1, "|") if bars else None


def _with_placeholders(tokens: Tokens) -> Tokens:
    r"""In ``A_{:,j}`` and ``\bar y_{i \cdot}``, the colon or dot takes the place of an index."""
    marks = [at for at, token in enumerate(tokens) if token.text in _PLACEHOLDERS]
    edges = {-1, len(tokens), *marks, *find(tokens, (",",))}
    if not any(at - 1 in edges or at + 1 in edges or tokens[at].text == r"\bullet" for at in marks):
        return tokens
    return [
        token._replace(kind="letter", text=tree.EVERY) if at in marks else token
        for at, token in enumerate(tokens)
    ]


class Parser:
    """A position in a list of tokens. Each bracket or script gets a parser of its own."""

    def __init__(self, tokens: Tokens, depth: int = 0) -> None:
        if depth > 2 * limits.NESTING:
            raise say.TOO_DEEP(limit=limits.NESTING)
        self.tokens, self.depth = tokens, depth
        self.at = 0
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
            raise say.INCOMPLETE(span_of(self.tokens[-1:]))
        self.at += 1
        return self.tokens[self.at - 1]

    def group(self) -> Tokens:
        """The content of the next bracket."""
        self.peek()
        start, self.at = self.at + 1, closing(self.tokens, self.at) + 1
        return trim(self.tokens[start : self.at - 1])

    def since(self, start: Span) -> Span:
        at = self.at - 1
        while at > 0 and self.tokens[at].kind == "space":
            at -= 1
        return start.to(self.tokens[at].span)

    # Parts that are read apart

    def parse(self, tokens: Tokens) -> tree.Node:
        """One expression, or the reason why the tokens are not one."""
        try:
            inner = Parser(tokens, self.depth + 1)
            node = inner.expression()
            if inner.peek():
                raise inner.unexpected(inner.take())
        except LimitError:
            raise
        except Problem as problem:
            letters = (token for token in tokens if token.kind == "letter")
            is_whole = not any(token.kind == "error" for token in tokens)
            return tree.Unreadable(
                problem.at(span_of(tokens)),
                " ".join(t.text + "*" * t.bold for t in tokens if t.kind != "space") * is_whole,
                mentions=tuple(tree.Name(token.text, bold=token.bold) for token in letters),
                span=span_of(tokens),
            )
        return node

    def item(self, tokens: Tokens) -> tree.Node:
        """One item of a list: an expression, a comparison or a stretch of indices."""
        if relations := find(tokens, RELATIONS):
            sides = tuple(self.side(side) for side in split(tokens, RELATIONS))
            signs = tuple(tokens[at].text for at in relations)
            return tree.Comparison(sides, signs, span=span_of(tokens))
        if len(ends := split(tokens, (":",))) == 2:
            return tree.Stretch(*map(self.parse, ends), span=span_of(tokens))
        return self.parse(tokens)

    def listing(self, tokens: Tokens) -> tree.Listing:
        at, length, divider = _divider(tokens) or (len(tokens), 0, "")
        items = tuple(map(self.item, split(tokens[:at], (",",))))
        given = tuple(map(self.item, split(tokens[at + length :], (",", ";")))) if divider else ()
        return tree.Listing(items, given, divider, span=span_of(tokens))

    def side(self, tokens: Tokens) -> tree.Node:
        """A side of a relation, which may be a list, as in ``a, b > 0`` or ``f, g : A``."""
        if len(parts := split(tokens, (":",))) == 2:
            heads = tuple(map(self.parse, split(parts[0], (",",))))
            return tree.Listing(heads, (self.parse(parts[1]),), ":", span=span_of(tokens))
        listing = self.listing(tokens)
        return listing.only or listing

    def script(self, tokens: Tokens) -> tree.Script:
        content = self.listing(_with_placeholders(tokens))
        return tree.Script(spelled(tokens), content, span=span_of(tokens))

    def raw_scripts(self) -> tuple[Tokens | None, Tokens | None, int]:
        """Up to one subscript, one superscript and any primes, in any order."""
        found: dict[str, Tokens] = {}
        primes = 0
        while self.at < len(self.tokens):
            text = self.tokens[self.at].text
            if text not in ("'", "_", "^") or text in found:
                break
            self.at += 1
            if text == "'":
                primes += 1
            else:
                found[text] = self.group()
        return found.get("_"), found.get("^"), primes

    def scripts(self) -> tree.Scripts:
        start = self.at
        *written, primes = self.raw_scripts()
        sub, sup = (None if tokens is None else self.script(tokens) for tokens in written)
        return tree.Scripts(sub, sup, primes, span=span_of(self.tokens[start : self.at]))

    # The grammar

    def unexpected(self, token: Token) -> Problem:
        if token.problem:
            return token.problem
        if token.kind == "prose":
            return say.WORDS_INSIDE(token.span, words=token.text[:60])
        if is_unknown_command(token) or is_a_macro(token.text):
            return say.UNKNOWN_COMMAND(token.span, name=token.text)
        return say.UNEXPECTED(token.span, text=token.text)

    def expression(self) -> tree.Node:
        terms: list[tree.Node] = []
        while not terms or self.peek() in ("+", "-"):
            signs = []
            while self.peek() in ("+", "-"):
                signs.append(self.take())
            term = tree.Dots(span=self.take().span) if self.peek() == DOTS else self.term()
            if sum(sign.text == "-" for sign in signs) % 2 and not isinstance(term, tree.Dots):
                term = tree.Negative(term, span=self.since(signs[0].span))
            terms.append(term)
        return tree.Sum(tuple(terms), span=self.since(terms[0].span)) if terms[1:] else terms[0]

    def starts_factor(self) -> bool:
        text = self.peek()
        if not text or text in self.closers:
            return False
        if text == "|" and spelled(self.tokens[self.at + 1 : self.at + 2]) in ("_", "^"):
            return False
        return self.tokens[self.at].kind in ("letter", "word", "number") or text in _PREFIXES

    def term(self, ends: Ends = lambda _: False) -> tree.Node:
        """A product. It stops early at a factor or sign for which ``ends`` is true."""
        factors = [self.factor()]
        while (text := self.peek()) and not ends(self):
            last = factors[-1].base
            if text == DOTS:
                factors.append(tree.Factor(tree.Dots(), span=self.take().span))
            elif text in _INFIXES:
                self.take()
                if self.peek() != DOTS:
                    operator = "" if isinstance(last, tree.Dots) else text
                    factors.append(replace(self.signed_factor(), operator=operator))
            elif self.starts_factor():
                factors.append(self.factor())
            elif (
                text == "-"
                and isinstance(last, tree.Name)
                and last.is_word
                and not (last.upright or last.sub)
            ):
                factors.append(self.signed_factor())  # the argument in \exp -x
            elif text in ("|", r"\rvert") and text not in self.closers:
                self.take()
                body = tree.product_of(tuple(factors))
                evaluated = tree.Evaluated(body, self.scripts(), span=self.since(body.span))
                factors = list(tree.factors_of(evaluated))
            else:
                break
        return tree.product_of(tuple(factors))

    def operand(self, ends: Ends = lambda _: False) -> tree.Node:
        """What an operator acts on: the rest of the term, up to an evaluation bar."""
        return self.term(
            lambda at: (at.peek() in ("|", r"\rvert") and not at.starts_factor()) or ends(at)
        )

    def signed_factor(self) -> tree.Factor:
        if self.peek() != "-":
            return self.factor()
        start = self.take().span
        negative = tree.Negative(tree.product_of((self.factor(),)), span=self.since(start))
        return tree.Factor(negative, span=negative.span)

    def factor(self) -> tree.Factor:
        self.depth += 1
        if self.depth > 2 * limits.NESTING:
            raise say.TOO_DEEP(limit=limits.NESTING)
        spaced, token = self.after_space(), self.take()
        base = self.primary(token)
        suffixes: list[tree.Scripts | tree.Factorial] = []
        while (text := self.peek()) in ("!", "^", "_", "'"):
            suffixes.append(
                tree.Factorial(span=self.take().span) if text == "!" else self.scripts()
            )
            if len(suffixes) > limits.NESTING:
                raise say.TOO_DEEP(limit=limits.NESTING)
        self.depth -= 1
        return tree.Factor(base, tuple(suffixes), spaced=spaced, span=self.since(token.span))

    def primary(self, token: Token) -> tree.Node:
        if token.kind in ("letter", "word"):
            scripts = self.scripts()
            return tree.Name(
                token.text,
                scripts.sub,
                scripts.sup,
                scripts.primes,
                bold=token.bold,
                sans=token.sans,
                upright=token.upright,
                is_word=token.kind == "word",
                span=self.since(token.span),
            )
        if token.kind == "number":
            if token.text.count(".") > 1 or len(token.text) > 300:
                raise say.UNEXPECTED(token.span, text=token.text[:20])
            return tree.Number(token.text, token.bold, span=token.span)
        if token.text not in _PREFIXES:
            raise self.unexpected(token)
        return replace(_PREFIXES[token.text](self, token), span=self.since(token.span))


prefix(r"\infty")(lambda parser, token: tree.Infinity())
