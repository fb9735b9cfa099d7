"""What a font or an accent does to the tokens under it."""

from ..diagnostics import messages as say
from . import vocabulary as words
from .tokens import Token, Tokens, closing, op, spelled

_DIFFERENTIALS = {"d" + letter for letter in "rstuvwxyz"}


def in_font(font: Token, tokens: list[Token]) -> list[Token]:
    """Apply a font command to respelled tokens."""
    command = font.text
    if command in words.BOLD:
        return _in_bold(tokens)
    if command == r"\mathsf" and len(tokens) == 1:
        return [tokens[0]._replace(upright=tokens[0].kind == "letter", sans=True)]
    if command in words.UPRIGHT:
        return _as_words(tokens)
    if command in words.ALPHABETS:
        return [_marked(words.ALPHABETS[command], token) for token in tokens]
    if command not in words.ACCENTS or not tokens:
        return tokens
    if tokens[0].kind == "letter" and (len(tokens) == 1 or tokens[1].text == "_"):
        return [_marked(words.ACCENTS[command], tokens[0]), *tokens[1:]]
    if words.ACCENTS[command] != r"\bar":
        raise say.WIDE_ACCENT(font.span, accent=command)
    return [font._replace(kind="word", text="conj"), op("(", font), *tokens, op(")", font)]


def _in_bold(tokens: Tokens) -> list[Token]:
    """Indices and exponents stay plain, and only a digit on its own is a vector."""
    out: list[Token] = []
    while len(out) < len(tokens):
        token = tokens[at := len(out)]
        if token.text in ("^", "_"):
            out += tokens[at : closing(tokens, at + 1) + 1]
        else:
            out.append(token._replace(bold=token.kind != "number" or not at))
    return out


def _marked(mark: str, token: Token) -> Token:
    if token.kind not in ("letter", "number"):
        return token
    return token._replace(kind="letter", text=f"{mark}{{{token.text}}}")


def _as_words(tokens: Tokens) -> list[Token]:
    """Upright letters in a row are one word; a lone one stays a letter."""
    if spelled(tokens) in _DIFFERENTIALS:
        return [token._replace(upright=True) for token in tokens]
    out: list[Token] = []
    for token in tokens:
        joins = token.kind in ("letter", "number") and len(token.text) == 1 and not token.bold
        if joins and out and out[-1].upright and out[-1].text[0].isalpha():
            out[-1] = out[-1]._replace(
                kind="word", text=out[-1].text + token.text, span=out[-1].span.to(token.span)
            )
        elif token.text != "." or not out or out[-1].kind != "word":
            out.append(token._replace(upright=token.upright or token.kind == "letter"))
    return [
        token._replace(text="const") if token.text.lower() in words.CONSTANT else token
        for token in out
    ]
