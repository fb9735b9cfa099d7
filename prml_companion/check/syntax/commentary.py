"""Tell the mathematics of a row from the words, numbers and remarks around it."""

import re
from enum import Enum, auto
from typing import NamedTuple

from ..documents.words import pattern
from ..tex.tokens import (
    CLOSERS,
    DOTS,
    OPENERS,
    Token,
    Tokens,
    find,
    first_visible,
    inside,
    last_visible,
    op,
    spelled,
    top_level,
    trim,
)
from ..tex.vocabulary import IMPLICATIONS, JOINING, OR, RELATIONS

_LONGEST_REMARK = 200  # tokens
_REFERENCE = re.compile(r"[A-Z]?\.?\d+(\.\d+)*[a-z]?|\*+|[ivx]{2,4}|[a-ei]")
_AFTERTHOUGHTS = frozenset({*".,;&、。", r"\square", r"\leftarrow", r"\Leftarrow"})


class Role(Enum):
    """What the words before a relation make of it."""

    STEP = auto()  # none stand before it, or only "and" or "so"
    CONDITION = auto()  # "if", "for", or brackets at the end of the row
    EXPLANATION = auto()  # "where", "put"
    MENTION = auto()  # "with equality if"
    REMARK = auto()  # any other words, or the column of reasons


class Remark(NamedTuple):
    role: Role
    tokens: Tokens


def _role(word: Token, before: Role) -> Role:
    """The last words decide. A conjunction, or a mere comma, carries the role before it on."""
    text = "for" if word.text == r"\forall" else word.text.strip(" ,;:()、")
    if not text or pattern("conjunction").fullmatch(text):
        return before if not text or not pattern("conclusion").search(text) else Role.STEP
    if pattern("mention").search(text):
        return Role.MENTION
    if any(found.end() == len(text) for found in pattern("condition").finditer(text)):
        return Role.CONDITION
    if any(found.end() == len(text) for found in pattern("explanation").finditer(text)):
        return Role.EXPLANATION
    return Role.REMARK


def _is_text(tokens: Tokens, at: int) -> bool:
    token = tokens[at]
    if token.kind == "word" and token.upright and token.text != "const":
        apart = at > 0 and tokens[at - 1].text in (r"\quad", "&")
        following = tokens[at + 1 : at + 2]
        alone = not following or following[0].kind == "space" or following[0].text == "."
        set_off = apart and alone and last_visible(tokens[:at]) not in JOINING
        return set_off or _role(token, Role.STEP) != Role.REMARK
    return token.kind == "prose" or token.text in (r"\because", r"\forall")


def without_label(row: Tokens) -> Tokens:
    """Drop what heads a row, as "(1)" before a wide space or "Mean:" does."""
    texts = [token.text for token in row[:5]] + [""] * 5
    if texts[1] == ":" and row[0].kind in ("word", "prose") and not find(row, (r"\to",)):
        return row[2:]
    numbered = texts[0] + texts[2] + texts[3] == r"()\quad" and _REFERENCE.fullmatch(texts[1])
    return row[4:] if numbered and texts[4] not in JOINING | {"&"} else row


def remarks_in(tokens: Tokens) -> list[Remark]:
    """The relations in a piece of commentary. With no words, an inequality is a condition."""
    tokens = _without_afterthoughts(list(trim(tokens)))
    bracketed = inside(tokens, ("(", "["))
    remarks, role = [], Role.REMARK
    for word, piece in _pieces(bracketed or tokens, 0):
        if word and word.text in ("(", "["):
            remarks += remarks_in(piece)
            continue
        role = _role(word, role) if word else role
        signs = {piece[at].text for at in find(piece, RELATIONS)}
        is_bare_bound = bool(bracketed) and not word and "=" not in signs
        own = Role.CONDITION if is_bare_bound else Role.REMARK if role == Role.STEP else role
        remarks += [Remark(own, _without_afterthoughts(piece))] * bool(signs)
    return remarks


def separate(tokens: Tokens, depth: int, first: bool) -> tuple[list[Token], list[Remark]]:
    """The mathematics of a row, and the relations that words set apart from it.

    The row starts inside ``depth`` brackets, and may be the ``first`` of its display.
    """
    (_, kept), *pieces = _pieces(tokens, depth)
    remarks: list[Remark] = []
    role = Role.STEP
    for word, piece in pieces:
        assert word is not None
        is_choice = pattern("alternative").fullmatch(word.text.strip(" ,"))
        content = inside(trim(_without_afterthoughts(list(piece)))) if is_choice else None
        has_relation, opening = bool(find(content or piece, RELATIONS)), first_visible(piece)
        role, is_empty = _role(word, role), not last_visible(kept)
        if word.text in ("(", "["):
            remarks += remarks_in(piece)
        elif opening in RELATIONS | {"+"} or (opening == "-" and not has_relation):
            # The formula goes on, so the words were a remark on it or else a part of it.
            is_apart = is_empty or word.text.startswith("(") or kept[-1].text == "&"
            kept += [word] * (not is_apart and role != Role.STEP) + piece
        elif role in (Role.STEP, Role.REMARK) and is_empty and not remarks:
            kept, role = piece, Role.STEP
        elif (
            first
            and has_relation
            and role == Role.REMARK
            and not (is_empty or find(kept, RELATIONS))
        ):
            kept += [word, *piece]
        elif opening in IMPLICATIONS:
            kept += piece
        elif has_relation and role == Role.STEP:
            joint = OR if is_choice else ";"
            kept = [*_without_afterthoughts(kept), op(joint, word), *piece]
        elif has_relation:
            remarks.append(Remark(role, _without_afterthoughts(piece)))
    return _without_afterthoughts(kept), remarks


def cases_in(row: Tokens) -> list[Tokens]:
    """Cut a row such as "a = b if c, d = e if f" into its cases."""
    words = [
        at
        for at, token in top_level(row)
        if token.kind in ("prose", "word")
        and _is_text(row, at)
        and _role(token, Role.STEP) == Role.CONDITION
    ]
    cuts = [0]
    for start, stop in zip(words, words[1:], strict=False):
        between = row[start:stop]
        relations, gaps = find(between, RELATIONS), find(between, (",", ";", r"\quad"))
        cuts += [
            start + gap + 1 for gap in gaps if relations and relations[0] < gap < relations[-1]
        ][-1:]
    return [row[start:stop] for start, stop in zip(cuts, [*cuts[1:], len(row)], strict=True)]


def _pieces(tokens: Tokens, depth: int) -> list[tuple[Token | None, list[Token]]]:
    """Cut a row before each run of words, and before a bracketed remark that ends it."""
    pieces: list[tuple[Token | None, list[Token]]] = [(None, [])]
    for at, token in enumerate(tokens):
        piece = pieces[-1][1]
        if depth <= 0 and _is_text(tokens, at):
            pieces.append((token, []))
            continue
        if (
            depth <= 0
            and piece
            and piece[-1].text in (r"\quad", "&")
            and last_visible(piece) not in JOINING | {""}
        ):
            if token.text == DOTS and _is_remark(tokens, at + 1):  # dots up to a number
                continue
            if token.text in ("(", "[") and _is_remark(tokens, at):
                return [*pieces, (token, list(tokens[at:]))]
        depth += (token.text in OPENERS) - (token.text in CLOSERS)
        piece.append(token)
    return pieces


def _without_afterthoughts(kept: list[Token]) -> list[Token]:
    while kept and (kept[-1].kind == "space" or kept[-1].text in _AFTERTHOUGHTS):
        kept.pop()
    return kept


def _is_remark(tokens: Tokens, at: int) -> bool:
    """Whether the row ends here with a bracket that is no factor."""
    if len(tokens) - at > _LONGEST_REMARK:
        return False
    content = inside(trim(_without_afterthoughts(list(tokens[at:]))), ("(", "["))
    return content is not None and bool(
        _REFERENCE.fullmatch(spelled(content))
        or any(token.kind == "prose" or token.text == r"\because" for token in content)
        or [token.kind for token in content] == ["word"]
        or find(content, RELATIONS)
    )
