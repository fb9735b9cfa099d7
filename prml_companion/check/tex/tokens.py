"""TeX source as a list of tokens, and the searches through such lists that every stage needs."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from ..diagnostics import NOWHERE, Problem, Span
from ..diagnostics import messages as say
from .characters import UNUSUAL, as_tex

Kind = Literal[
    "letter",
    "number",
    "word",  # upright letters in a row, or a command such as \ln
    "op",
    "space",  # a spacing command
    "prose",
    "error",
    # These four are gone after respelling.
    "blank",
    "mark",  # a "% check:" comment
    "lone mark",  # the same, on a line of its own
    "primitive",  # a command that \let has saved from being redefined
]


class Token(NamedTuple):
    """One unit of notation. After respelling, equal meanings have equal ``text``."""

    kind: Kind
    text: str
    span: Span = NOWHERE
    bold: bool = False
    upright: bool = False
    sans: bool = False
    demanded: bool = False  # an equals sign with a "!" over it
    row: int = 0  # of its display; set for relation signs only
    problem: Problem | None = None


Tokens = Sequence[Token]

OPENERS = frozenset({"(", "[", "{", r"\{", r"\matrix", r"\cases", r"\langle"})
CLOSERS = frozenset({")", "]", "}", r"\}", r"\endmatrix", r"\endcases", r"\rangle"})
DOTS = r"\dots"

MARK = re.compile(r"%\s*check:\s*(exempt|refute|assume)\b:?(.*)")
_LEXEME = re.compile(rf"\\[a-zA-Z]+|\\.|%[^\n]*|\s+|(?P<unusual>{UNUSUAL})|.", re.DOTALL)
_PLAIN_LEXEME = re.compile(r"\\[a-zA-Z]+|.", re.DOTALL)


def lex(tex: str, start: int = 0) -> list[Token]:
    """Commands, single characters, blanks and marks, for TeX at offset ``start`` of its source."""
    tokens: list[Token] = []
    starts_line = True
    for match in _LEXEME.finditer(tex):
        text, span = match[0], Span(start + match.start(), start + match.end())
        if text.isspace():
            starts_line |= "\n" in text
            if not tokens or tokens[-1].kind != "blank":
                tokens.append(Token("blank", " ", span))
        elif text[0] == "%":
            if MARK.search(text):
                tokens.append(Token("lone mark" if starts_line else "mark", text, span))
        elif match["unusual"]:
            pieces = _PLAIN_LEXEME.findall(as_tex(text))
            tokens += [Token("blank" if p == " " else "op", p, span) for p in pieces]
        else:
            tokens.append(Token("op", "\\ " if text == "\\\n" else text, span))
        starts_line &= text.isspace()
    return tokens


def op(text: str, like: Token) -> Token:
    """An operator token placed where ``like`` stands."""
    return Token("op", text, like.span)


def error(problem: Problem, span: Span) -> Token:
    """What stands in for TeX that cannot be read."""
    return Token("error", "?", span, problem=problem.at(span))


def span_of(tokens: Tokens) -> Span:
    spans = [token.span for token in tokens if token.span != NOWHERE]
    return Span(min(spans).start, max(span.end for span in spans)) if spans else NOWHERE


def skip_blanks(tokens: Tokens, at: int) -> int:
    while at < len(tokens) and tokens[at].kind == "blank":
        at += 1
    return at


def tex_argument(tokens: Tokens, at: int) -> tuple[Tokens, int]:
    """The next token or brace group of raw TeX, and the position after it."""
    at = skip_blanks(tokens, at)
    if at == len(tokens) or tokens[at].text == "}":
        raise say.NO_ARGUMENT(span_of(tokens[at - 1 : at]))
    if tokens[at].text != "{":
        return tokens[at : at + 1], at + 1
    depth = 0
    for end in range(at, len(tokens)):
        depth += (tokens[end].text == "{") - (tokens[end].text == "}")
        if depth == 0:
            return tokens[at + 1 : end], end + 1
    raise say.OPEN_BRACE(tokens[at].span)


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
    raise say.OPEN_BRACKET(tokens[at].span, bracket=tokens[at].text)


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
    if not tokens or tokens[0].text not in openers:
        return None
    depth = 0
    for at, token in enumerate(tokens):
        depth += (token.text in OPENERS) - (token.text in CLOSERS)
        if not depth:
            return trim(tokens[1:-1]) if at == len(tokens) - 1 else None
    return None


def spelled(tokens: Tokens) -> str:
    """The tokens as one string, the same for all spellings of a name or a label."""
    return "".join(
        "|" if token.text == r"\mid" else token.text for token in tokens if token.kind != "space"
    )
