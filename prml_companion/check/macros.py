"""A note's own macros: reading their definitions and expanding their uses."""

from dataclasses import dataclass

from . import limits
from . import vocabulary as words
from .errors import CheckError, LimitError
from .tokens import Token, Tokens, lex, op, skip_blanks, spelled, tex_argument, tex_option

_DEFINERS = frozenset("\\" + name for name in words.DEFINERS)
_TAKES_ONE_TOKEN = {*words.ARITY, *words.FONTS}


@dataclass(frozen=True)
class _Macro:
    body: Tokens
    arity: int = 0
    default: Tokens | None = None
    is_delimiter: bool = False  # may be sized by a star or an option


class MacroTable:
    """The macros defined so far. They hold to the end of the note, as in TeX."""

    def __init__(self) -> None:
        self._macros: dict[str, _Macro] = {}

    def expand(self, tokens: Tokens) -> list[Token]:
        """Record the definitions among ``tokens`` and replace every use of a macro."""
        tokens = list(tokens)
        at = expansions = 0
        while at < len(tokens):
            token = tokens[at]
            if token.text in _DEFINERS:
                del tokens[at : self._define(tokens, at)]
            elif token.text in self._macros and token.kind != "primitive":
                expansions += 1
                if expansions > limits.MACRO_EXPANSIONS or len(tokens) > limits.TOKENS:
                    raise LimitError(
                        f"the macro {token.text} is recursive or too large (at most "
                        f"{limits.MACRO_EXPANSIONS} expansions and {limits.TOKENS} tokens a row)"
                    )
                body, end = self._substitute(tokens, at)
                if at and tokens[at - 1].text in _TAKES_ONE_TOKEN and len(body) > 1:
                    body = [op("{", token), *body, op("}", token)]
                tokens[at:end] = body
            else:
                at += 1
        return tokens

    def _define(self, tokens: Tokens, at: int) -> int:
        definer = tokens[at].text
        at += 1 + (spelled(tokens[at + 1 : at + 2]) == "*")
        name, at = tex_argument(tokens, at)
        arity, default = 0, None
        if definer.lower().endswith("command"):
            count, at = tex_option(tokens, at)
            digits = spelled(count or ()).strip() or "0"
            if digits not in tuple("0123456789"):
                raise CheckError(f"{definer} takes 0 to 9 arguments, not {digits}")
            arity = int(digits)
            default, at = tex_option(tokens, at)
        at = skip_blanks(tokens, at)
        while spelled(tokens[at : at + 1]) == "#":
            arity, at = arity + 1, skip_blanks(tokens, at + 2)
        if definer == r"\let" and spelled(tokens[at : at + 1]) == "=":
            at += 1
        body, at = tex_argument(tokens, at)
        if definer == r"\DeclareMathOperator":
            body = [*lex(r"\operatorname{"), *body, *lex("}")]
        macro = _Macro(body, arity, default)
        if definer == r"\DeclarePairedDelimiter":
            right, at = tex_argument(tokens, at)
            macro = _Macro([*lex(r"\left"), *body, *lex(r"#1\right"), *right], 1, None, True)
        elif definer == r"\let":  # keeps today's meaning, so that the original can be redefined
            frozen = _Macro([token._replace(kind="primitive") for token in body])
            macro = self._macros.get(spelled(body), frozen)
        if definer != r"\providecommand" or spelled(name).strip() not in self._macros:
            self._macros[spelled(name).strip()] = macro
        return at

    def _substitute(self, tokens: Tokens, at: int) -> tuple[list[Token], int]:
        use = tokens[at]
        macro = self._macros[use.text]
        at += 1
        arguments: dict[str, Tokens] = {}
        if macro.is_delimiter:
            _, at = tex_option(tokens, at + (spelled(tokens[at : at + 1]) == "*"))
        if macro.default is not None:
            given, at = tex_option(tokens, at)
            arguments["1"] = macro.default if given is None else given
        while len(arguments) < macro.arity:
            argument, at = tex_argument(tokens, at)
            arguments[str(len(arguments) + 1)] = argument
        body: list[Token] = []
        for token in macro.body:
            if body and body[-1].text == "#" and token.text in arguments:
                body[-1:] = arguments[token.text]
            else:
                body.append(token._replace(line=use.line, row=use.row))
            if len(body) > limits.TOKENS:
                raise LimitError(f"the macro {use.text} is recursive or too large")
        return body, at
