"""Argument lists with a conditioning bar."""

from ..tokens import Tokens, find, split, trim
from .names import Name, group, read_scripts


def bar_split(tokens: Tokens) -> tuple[list[Tokens], list[Tokens]]:
    """The arguments before and after the bar. A bare bar conditions only if it has no partner."""
    bars = find(tokens, (r"\mid", ";"))
    if not bars:
        plain = find(tokens, ("|",))
        unpaired = len(plain) % 2 == 1
        bars = [at for at in plain[::2] if unpaired and at and tokens[at - 1].text not in "+-,"]
    if not bars:
        return split(tokens, (",",)), []
    before, after = tokens[: bars[0]], tokens[bars[0] + 1 :]
    return split(before, (",",)), split(after, (",", ";"))


def as_call(tokens: Tokens) -> tuple[Name, Tokens] | None:
    """The head and the argument list, if all of the tokens is one call."""
    tokens = trim(tokens)
    if not tokens or tokens[0].kind not in ("letter", "word"):
        return None
    name, at = read_scripts(tokens, 1, tokens[0])
    rest = trim(tokens[at:])
    if not rest or rest[0].text not in ("(", "["):
        return None
    arguments, end = group(rest, 0)
    return (name, arguments) if end == len(rest) else None
