r"""What stands in ``\text{...}``: words, and perhaps mathematics among them."""

import re
from collections.abc import Iterator
from contextlib import suppress

from ..diagnostics import Problem
from .tokens import Token, Tokens, span_of, spelled, tex_argument
from .vocabulary import RELATIONS, SYNONYMS, TEXT

_SWITCHES = ("$", r"\(", r"\)")
_WORD = re.compile(r"\W*[^\W\d_]{2,}\W*")


def has_relation(tokens: Tokens) -> bool:
    """Whether raw TeX has a relation sign."""
    return any(SYNONYMS.get(token.text, token.text) in RELATIONS for token in tokens)


def prose(tokens: Tokens) -> Token:
    return Token("prose", spelled(tokens).strip(" ."), span_of(tokens))


def text_parts(content: Tokens) -> list[tuple[bool, Tokens]]:
    """Pairs of (is it mathematics, its raw tokens). A relation typed as text is mathematics."""
    parts: list[list[Token]] = [[]]
    for token in content:
        if token.text in _SWITCHES:
            parts.append([])
        else:
            parts[-1].append(token)
    found: list[tuple[bool, Tokens]] = []
    for count, part in enumerate(parts):
        found += _typed(part) if count % 2 == 0 and has_relation(part) else [(count % 2 == 1, part)]
    return [(is_math, part) for is_math, part in found if spelled(part).strip()]


def texts_in(tokens: Tokens) -> Iterator[list[tuple[bool, Tokens]]]:
    r"""The parts of each ``\text{...}`` in raw TeX."""
    for at, token in enumerate(tokens):
        if token.text in TEXT:
            with suppress(Problem):
                yield text_parts(tex_argument(tokens, at + 1)[0])


def _typed(tokens: Tokens) -> list[tuple[bool, Tokens]]:
    """Two letters or more are a word, unless an operator stands next to them."""
    chunks: list[list[Token]] = [[]]
    for token in tokens:
        if token.kind == "blank":
            chunks.append([])
        else:
            chunks[-1].append(token)
    is_operator = [
        False,
        *(has_relation(c) and len(c) <= 2 or spelled(c) in ("+", "-") for c in chunks),
        False,
    ]
    parts: list[tuple[bool, Tokens]] = []
    for at, chunk in enumerate(chunks):
        is_math = not _WORD.fullmatch(spelled(chunk)) or is_operator[at] or is_operator[at + 2]
        earlier = parts.pop()[1] if parts and parts[-1][0] == is_math else ()
        parts.append((is_math, [*earlier, Token("blank", " "), *chunk]))
    return parts
