"""TeX source as a list of tokens, and the searches through such lists that every stage needs."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from . import limits
from .characters import as_tex
from .errors import CheckError, LimitError

Kind = Literal["letter", "number", "word", "op", "space", "prose", "blank", "primitive"]


class Token(NamedTuple):
    """One unit of notation. After respelling, equal meanings have equal ``text``."""

    kind: Kind
    text: str
    line: int = 0
    row: int = 0
    bold: bool = False
    upright: bool = False


Tokens = Sequence[Token]

OPENERS = frozenset({"(", "[", "{", r"\{", r"\matrix", r"\cases", r"\langle"})
CLOSERS = frozenset({")", "]", "}", r"\}", r"\endmatrix", r"\endcases", r"\rangle"})
DOTS = r"\dots"

_LEXEME = re.compile(r"\\[a-zA-Z]+|\\.|%[^\n]*|\s+|.", re.DOTALL)


def lex(tex: str, line: int = 0, row: int = 0) -> list[Token]:
    """Commands, single characters and blanks, without comments."""
    tokens = []
    for match in _LEXEME.finditer(as_tex(tex)):
        text = match.group()
        if text.isspace():
            tokens.append(Token("blank", " ", line, row))
        elif text[0] != "%":
            tokens.append(Token("op", "\\ " if text == "\\\n" else text, line, row))
        line += text.count("\n")
        if len(tokens) > limits.TOKENS:
            raise LimitError(f"a row may have at most {limits.TOKENS} tokens")
    return tokens


def op(text: str, like: Token) -> Token:
    """An operator token placed where ``like`` stands."""
    return Token("op", text, like.line, like.row)


def skip_blanks(tokens: Tokens, at: int) -> int:
    while at < len(tokens) and tokens[at].kind == "blank":
        at += 1
    return at


def tex_argument(tokens: Tokens, at: int) -> tuple[Tokens, int]:
    """The next token or brace group of raw TeX, and the position after it."""
    at = skip_blanks(tokens, at)
    if at == len(tokens) or tokens[at].text == "}":
        raise CheckError("a command or script lacks its argument")
    if tokens[at].text != "{":
        return tokens[at : at + 1], at + 1
    depth = 0
    for end in range(at, len(tokens)):
        depth += (tokens[end].text == "{") - (tokens[end].text == "}")
        if depth == 0:
            return tokens[at + 1 : end], end + 1
    raise CheckError("unbalanced braces: a { is never closed")


def tex_option(tokens: Tokens, at: int) -> tuple[Tokens | None, int]:
    """An optional argument in square brackets, if there is one, and the position after it."""
    start = skip_blanks(tokens, at)
    if start == len(tokens) or tokens[start].text != "[":
        return None, at
    end = closing(tokens, start)
    return tokens[start + 1 : end], end + 1


def closing(tokens: Tokens, at: int) -> int:
    """Position of the bracket that closes the one at ``at``."""
    depth = 0
    for end in range(at, len(tokens)):
        text = tokens[end].text
        if text in OPENERS:
            depth += 1
        elif text in CLOSERS:
            depth -= 1
            if depth == 0:
                return end
    raise CheckError(f"unbalanced brackets: a {tokens[at].text} is never closed")


def top_level(tokens: Tokens) -> Iterator[tuple[int, Token]]:
    """The tokens outside all brackets, with their positions."""
    depth = 0
    for at, token in enumerate(tokens):
        if token.text in OPENERS:
            depth += 1
        elif token.text in CLOSERS:
            depth -= 1
        elif depth <= 0:
            yield at, token


def find(tokens: Tokens, texts: Container[str]) -> list[int]:
    """Positions of the given tokens outside all brackets."""
    return [at for at, token in top_level(tokens) if token.text in texts]


def split(tokens: Tokens, texts: Container[str]) -> list[Tokens]:
    """The pieces between separators that stand outside all brackets."""
    cuts = [-1, *find(tokens, texts), len(tokens)]
    return [trim(tokens[a + 1 : b]) for a, b in zip(cuts, cuts[1:], strict=False)]


def trim(tokens: Tokens) -> Tokens:
    """Without spacing commands at either end."""
    start, end = 0, len(tokens)
    while start < end and tokens[start].kind == "space":
        start += 1
    while start < end and tokens[end - 1].kind == "space":
        end -= 1
    return tokens[start:end]


def first_visible(tokens: Iterable[Token]) -> str:
    """The text of the first token that is no space or alignment mark, or an empty string."""
    return next((t.text for t in tokens if t.kind != "space" and t.text != "&"), "")


def last_visible(tokens: Tokens) -> str:
    """The same from the other end."""
    return first_visible(reversed(tokens))


def inside(tokens: Tokens, openers: Container[str] = ("(",)) -> Tokens | None:
    """What is in the brackets, if all of ``tokens`` is one bracketed group."""
    if tokens and tokens[0].text in openers and closing(tokens, 0) == len(tokens) - 1:
        return trim(tokens[1:-1])
    return None


def spelled(tokens: Tokens) -> str:
    """The tokens as one string, the same for all spellings of a name or a label."""
    return "".join(
        "|" if token.text == r"\mid" else token.text for token in tokens if token.kind != "space"
    )
