"""Tell the mathematics of a row from the words, numbers and remarks around it."""

import re

from .errors import CheckError
from .tokens import (
    CLOSERS,
    DOTS,
    OPENERS,
    Token,
    Tokens,
    find,
    first_visible,
    inside,
    last_visible,
    spelled,
    trim,
)
from .vocabulary import CONDITION, CONJUNCTION, EXPLANATION, JOINING, RELATIONS

_LONGEST_REMARK = 200  # tokens
_CONNECTIVE = re.compile(
    f"[,;]? *(?:{CONJUNCTION}|(?P<where>{EXPLANATION})|(?P<condition>{CONDITION}))[,:]?",
    re.IGNORECASE,
)
_NOT_ASSUMED = "an equation after a claim cannot be assumed; state it first, with :="
WHERE = "where:"
_REFERENCE = re.compile(r"[A-Z]?\.?\d+(\.\d+)*[a-z]?|\*+|[ivx]{2,4}|[a-ei]")
_AFTERTHOUGHTS = frozenset({*".,;&、。", r"\square", r"\leftarrow", r"\Leftarrow"})


def _is_text(tokens: Tokens, at: int) -> bool:
    token = tokens[at]
    if token.kind == "word" and token.upright and token.text != "const":
        apart = at > 0 and tokens[at - 1].text in (r"\quad", "&")
        following = tokens[at + 1 : at + 2]
        alone = not following or following[0].kind == "space" or following[0].text == "."
        set_off = apart and alone and last_visible(tokens[:at]) not in JOINING
        return set_off or bool(_CONNECTIVE.fullmatch(token.text))
    return token.kind == "prose" or token.text in (r"\because", r"\forall")


def without_label(row: list[Token]) -> list[Token]:
    """Drop what heads a row, as "(1)" before a wide space or "Mean:" does."""
    texts = [token.text for token in row[:5]] + [""] * 5
    if texts[1] == ":" and row[0].kind in ("word", "prose") and not find(row, (r"\to",)):
        return row[2:]
    numbered = texts[0] + texts[2] + texts[3] == r"()\quad" and _REFERENCE.fullmatch(texts[1])
    return row[4:] if numbered and texts[4] not in JOINING | {"&"} else row


def without_commentary(tokens: list[Token], depth: int, first: bool) -> list[Token]:
    """A row that starts inside ``depth`` brackets, and may be the ``first`` of its display."""
    kept: list[Token] = []
    for at, token in enumerate(tokens):
        if depth <= 0 and _is_text(tokens, at):
            rest = tokens[at + 1 :]
            if separator := _separator(token, rest):
                kept = _without_afterthoughts(kept)
                kept.append(Token("op", separator, token.line, token.row))
                continue
            if not last_visible(kept):
                continue
            goes_on = first_visible(rest) in RELATIONS | {"+", "-"}
            if goes_on and token.text.startswith("("):
                continue
            hides_a_claim = first and find(rest, RELATIONS) and not find(kept, RELATIONS)
            if not hides_a_claim and not (goes_on and kept[-1].text != "&"):
                break
        leader = token.text == DOTS and kept and kept[-1].text == r"\quad"
        if leader and depth <= 0 and _remark(tokens, at + 1) == ():  # dots up to a number
            break
        if depth <= 0 and token.text in "([" and kept and kept[-1].text in (r"\quad", "&"):
            remark = _remark(tokens, at) if last_visible(kept) else None
            if remark is not None and last_visible(kept) not in JOINING:
                kept += [Token("op", ";", token.line, token.row), *remark] if remark else []
                break
        depth += (token.text in OPENERS) - (token.text in CLOSERS)
        kept.append(token)
    return _without_afterthoughts(kept)


def _without_afterthoughts(kept: list[Token]) -> list[Token]:
    while kept and (kept[-1].kind == "space" or kept[-1].text in _AFTERTHOUGHTS):
        kept.pop()
    return kept


def _separator(word: Token, rest: Tokens) -> str:
    """What stands for a word such as "and" that leads to another statement."""
    connective = _CONNECTIVE.fullmatch("for" if word.text == r"\forall" else word.text)
    if not connective or not (relations := [rest[at].text for at in find(rest, RELATIONS)]):
        return ""
    if connective["condition"] and relations[0] == "=" and not find(rest, (DOTS,)):
        raise CheckError(_NOT_ASSUMED)
    return WHERE if connective["where"] else ";"


def _remark(tokens: Tokens, at: int) -> Tokens | None:
    """For a bracket set apart at the end of a row: its condition, or nothing if it is a comment."""
    if len(tokens) - at > _LONGEST_REMARK:
        return None
    rest = [token for token in trim(tokens[at:]) if token.text != "."]
    balanced = sum((token.text in OPENERS) - (token.text in CLOSERS) for token in rest) == 0
    content = inside(trim(rest), ("(", "[")) if balanced else None
    if content is None:
        return None
    if _REFERENCE.fullmatch(spelled(content)) or any(
        token.kind == "prose" or token.text == r"\because" for token in content
    ):
        return ()
    if len(content) == 1 and content[0].kind == "word":
        return ()
    if find(content, (",",)) and spelled(content[-2:]) == r"\ne0":  # a zero divisor is redrawn
        return ()
    if len(content) == 3 and content[1].text == "=" and content[2].kind == "number":
        raise CheckError(_NOT_ASSUMED)
    return content if find(content, RELATIONS) else None
