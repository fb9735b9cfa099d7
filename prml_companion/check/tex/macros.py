"""A note's own macros and environments: reading their definitions and expanding their uses."""

import re
from dataclasses import dataclass

from ..diagnostics import limits
from ..diagnostics import messages as say
from ..documents.scanner import DEFINERS
from . import vocabulary as words
from .tokens import Token, Tokens, lex, op, spelled

_DEFINERS = frozenset("\\" + name for name in DEFINERS)
_TAKES_ONE_TOKEN = {*words.ARITY, *words.FONTS}
_GROWTH = 30  # times its own length that a formula may gain, beyond one row's worth of tokens


@dataclass(frozen=True)
class _Macro:
    body: Tokens
    arity: int = 0
    default: Tokens | None = None
    is_delimiter: bool = False  # may be sized by a star or an option


@dataclass(frozen=True)
class _Entry:
    """A macro, the offset at which it lapses, and the one of its name that it hides until then."""

    macro: _Macro
    until: int | None
    hidden: _Entry | None


class _Input:
    """The tokens still to be read. An expansion is pushed back in front of them."""

    def __init__(self, tokens: Tokens) -> None:
        self.stack = list(reversed(tokens))

    def skip(self, text: str) -> bool:
        at = len(self.stack) - 1
        while at >= 0 and self.stack[at].kind == "blank":
            at -= 1
        if found := at >= 0 and self.stack[at].text == text:
            del self.stack[at:]
        return found

    def up_to(self, closer: str) -> list[Token]:
        content: list[Token] = []
        depth = 0
        while self.stack:
            token = self.stack.pop()
            if token.text == closer and not depth:
                return content
            depth += (token.text == "{") - (token.text == "}")
            content.append(token)
        raise say.OPEN_BRACE()

    def argument(self) -> list[Token]:
        if self.skip("{"):
            return self.up_to("}")
        while self.stack and self.stack[-1].kind == "blank":
            self.stack.pop()
        if not self.stack or self.stack[-1].text == "}":
            raise say.NO_ARGUMENT()
        return [self.stack.pop()]

    def option(self) -> list[Token] | None:
        return self.up_to("]") if self.skip("[") else None


class MacroTable:
    """The macros defined so far."""

    def __init__(self) -> None:
        self._entries: dict[str, _Entry] = {}

    def copy(self) -> MacroTable:
        other = MacroTable()
        other._entries = dict(self._entries)
        return other

    def expand(self, tokens: Tokens, until: int | None = None) -> list[Token]:
        """Replace every use of a macro. Definitions are recorded, and lapse at ``until``."""
        source, out = _Input(tokens), list[Token]()
        allowance = limits.TOKENS + _GROWTH * len(tokens)
        while source.stack:
            token = source.stack.pop()
            if token.text in _DEFINERS:
                self._define(token, source, until)
            elif token.kind != "primitive" and (macro := self._used(token, source)):
                body = self._substitute(macro, token, source, allowance)
                if out and out[-1].text in _TAKES_ONE_TOKEN and len(body) > 1:
                    body = [op("{", token), *body, op("}", token)]
                allowance -= len(body) + 1
                source.stack += reversed(body)
            else:
                out.append(token)
        return out

    def _lookup(self, name: str, at: int) -> _Entry | None:
        entry = self._entries.get(name)
        while entry and entry.until is not None and entry.until <= at:
            entry = entry.hidden
        return entry

    def _used(self, token: Token, source: _Input) -> _Macro | None:
        name = token.text
        if name in (r"\begin", r"\end"):
            name += spelled(source.stack[:-40:-1]).lstrip().partition("}")[0] + "}"
        entry = self._lookup(name, token.span.start)
        if entry and name != token.text:
            source.argument()
        return entry.macro if entry else None

    def _define(self, token: Token, source: _Input, until: int | None) -> None:
        definer, at = token.text, token.span.start
        source.skip("*")
        name = spelled(source.argument()).strip()
        arity, default = 0, None
        if definer.endswith("DocumentCommand"):  # of its kinds of argument, m and a first o or O
            kinds = spelled(source.argument()).replace(" ", "")
            optional = re.match(r"o|O\{([^{}]*)\}", kinds)
            arity, default = (
                kinds.rpartition("}")[2].count("m") + bool(optional),
                lex(optional[1] or "") if optional else None,
            )
        elif definer.lower().endswith(("command", "environment")):
            digits = spelled(source.option() or ()).strip() or "0"
            if digits not in tuple("0123456789"):
                raise say.MACRO_ARITY(token.span, definer=definer, count=digits)
            arity, default = int(digits), source.option()
        while source.skip("#"):
            source.argument()
            arity += 1
        if definer == r"\let":
            source.skip("=")
        body = [item for item in source.argument() if item.kind not in ("mark", "lone mark")]
        macros = {name: _Macro(body, arity, default)}
        if definer == r"\DeclareMathOperator":
            macros[name] = _Macro([*lex(r"\operatorname{"), *body, *lex("}")])
        elif definer == r"\DeclarePairedDelimiter":
            body = [*lex(r"\left"), *body, *lex(r"#1\right"), *source.argument()]
            macros[name] = _Macro(body, 1, None, True)
        elif definer.endswith("environment"):
            macros = {
                rf"\begin{{{name}}}": macros[name],
                rf"\end{{{name}}}": _Macro(source.argument()),
            }
        elif definer == r"\let":  # keeps today's meaning, so that the original can be redefined
            original = self._lookup(spelled(body), at)
            frozen = _Macro([item._replace(kind="primitive") for item in body])
            macros[name] = original.macro if original else frozen
        for name, macro in macros.items():
            hidden = self._lookup(name, at)
            if definer != r"\providecommand" or not hidden:
                self._entries[name] = _Entry(macro, None if definer == r"\gdef" else until, hidden)

    def _substitute(self, macro: _Macro, use: Token, source: _Input, allowance: int) -> list[Token]:
        arguments: dict[str, Tokens] = {}
        if macro.is_delimiter:
            source.skip("*")
            source.option()
        if macro.default is not None:
            given = source.option()
            default = [token._replace(span=use.span) for token in macro.default]
            arguments["1"] = default if given is None else given
        while len(arguments) < macro.arity:
            arguments[str(len(arguments) + 1)] = source.argument()
        body: list[Token] = []
        for token in macro.body:
            if body and body[-1].text == "#" and token.text in arguments:
                body[-1:] = arguments[token.text]
            else:
                body.append(token._replace(span=use.span))
            if len(body) >= allowance:
                raise say.MACRO_TOO_LARGE(use.span, name=use.text)
        return body
