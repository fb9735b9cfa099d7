"""Join the rows of a display and cut them into statements, leaving out commentary."""

import re
from dataclasses import dataclass, field

from .errors import CheckError
from .tokens import CLOSERS, DOTS, OPENERS, Token, Tokens, closing, find, inside, spelled, trim

ORDERINGS = frozenset({"<", ">", r"\le", r"\ge"})
MATRIX_ORDERINGS = frozenset({r"\succ", r"\succeq", r"\prec", r"\preceq"})
RELATIONS = (
    ORDERINGS
    | MATRIX_ORDERINGS
    | {"=", ":=", "=:", r"\ne", r"\propto", r"\sim", r"\approx", r"\in", r"\to", r"\xrightarrow"}
    | {r"\ll", r"\gg", r"\subset", r"\subseteq", r"\notin", r"\leftarrow", r"\perp"}
)
IMPLICATIONS = frozenset({r"\Rightarrow", r"\Leftrightarrow"})
_BINARY = frozenset({"+", "-", r"\cdot", r"\times", "/", r"\otimes", r"\odot", r"\pm"})
_JOINING = RELATIONS | IMPLICATIONS | _BINARY
_CONNECTIVE = re.compile(r"[,;]? *(and|where|with|for( all| every| any| each)?|if|when|so|then)")
_REFERENCE = re.compile(r"[A-Z]?\.?\d+(\.\d+)*[a-z]?|\*+")


@dataclass
class Statement:
    """Sides joined by relations. ``notes`` holds what is written under or over each relation."""

    sides: list[Tokens] = field(default_factory=list)
    relations: list[Token] = field(default_factory=list)
    notes: list[Tokens] = field(default_factory=list)
    implied: bool = False  # follows from the statement before it
    trailing: bool = False  # stands after another statement in the same row

    @property
    def pattern(self) -> tuple[str, ...]:
        return tuple(relation.text for relation in self.relations)


def read_statements(rows: list[list[Token]]) -> list[Statement]:
    """The statements of a display, or of an inline formula given as one row."""
    sentences: list[list[Token]] = []
    depth = 0
    for tokens in rows:
        row = _without_commentary(tokens, depth)
        if sentences and (depth > 0 or _continues(sentences[-1], row)):
            sentences[-1] += _without_alignment(row, depth)
        elif row:
            sentences.append(_without_alignment(row, depth))
        depth += sum((token.text in OPENERS) - (token.text in CLOSERS) for token in row)
    if depth:
        raise CheckError("unbalanced brackets")
    statements = []
    for sentence in sentences:
        cuts = [-1, *find(sentence, IMPLICATIONS), len(sentence)]
        for start, end in zip(cuts, cuts[1:], strict=False):
            for count, clause in enumerate(_clauses(sentence[start + 1 : end])):
                statement = _cut_at_relations(clause)
                statement.implied, statement.trailing = start >= 0 and not count, count > 0
                statements.append(statement)
    return statements


def _visible(tokens: Tokens) -> list[Token]:
    return [token for token in tokens if token.kind != "space" and token.text != "&"]


def _is_text(tokens: Tokens, at: int) -> bool:
    token = tokens[at]
    if token.kind == "word" and token.upright and token.text != "const":
        apart = at > 0 and tokens[at - 1].text in (r"\quad", "&")
        following = tokens[at + 1 : at + 2]
        alone = not following or following[0].kind == "space" or following[0].text == "."
        operand = spelled(_visible(tokens[:at])[-1:]) in _JOINING
        return apart and alone and not operand
    return token.kind == "prose" or token.text in (r"\because", r"\forall")


def _without_commentary(tokens: list[Token], depth: int) -> list[Token]:
    kept: list[Token] = []
    for at, token in enumerate(tokens):
        if depth <= 0 and _is_text(tokens, at):
            rest = tokens[at + 1 :]
            connects = token.text == r"\forall" or _CONNECTIVE.fullmatch(token.text)
            if connects and find(rest, RELATIONS):
                kept.append(Token("op", ";", token.line, token.row))
                continue
            if _visible(kept):
                break
            continue
        if depth <= 0 and token.text in "([" and kept and kept[-1].text in (r"\quad", "&"):
            remark = _remark(tokens, at) if _visible(kept) else None
            if remark is not None and _visible(kept)[-1].text not in _JOINING:
                kept += [Token("op", ";", token.line, token.row), *remark] if remark else []
                break
        depth += (token.text in OPENERS) - (token.text in CLOSERS)
        kept.append(token)
    while kept and (kept[-1].kind == "space" or kept[-1].text in (*".,;&、。", r"\square")):
        kept.pop()
    return kept


def _remark(tokens: Tokens, at: int) -> Tokens | None:
    """For a bracket set apart at the end of a row: its condition, or nothing if it is a comment."""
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
    return content if find(content, RELATIONS) else None


def _continues(sentence: Tokens, row: Tokens) -> bool:
    before, after = _visible(sentence), _visible(row)
    if not before or not after or before[-1].text in _JOINING or not find(sentence, RELATIONS):
        return True
    if after[0].text in "+-" and trim(row)[0].text != "&":
        return not find(row, RELATIONS)
    return after[0].text in _JOINING or not find(row, RELATIONS)


def _without_alignment(row: list[Token], depth: int) -> list[Token]:
    """Drop alignment marks; one that parts two columns of equations becomes a wide space."""
    kept = []
    matrices = 0
    for token in row:
        matrices += (token.text in (r"\matrix", r"\cases")) - token.text.startswith(r"\end")
        if token.text != "&" or matrices:
            kept.append(token)
        elif kept and not depth:
            kept.append(token._replace(kind="space", text=r"\quad"))
    return kept


def _clauses(tokens: Tokens) -> list[Tokens]:
    """Cut where punctuation or a wide space parts two complete statements."""
    cuts = [-1, *find(tokens, (",", ";", r"\quad")), len(tokens)]
    clauses: list[Tokens] = []
    start = 0
    for cut, following in zip(cuts[1:-1], cuts[2:], strict=True):
        before, after = trim(tokens[start:cut]), trim(tokens[cut + 1 :])
        if not before or not after or not find(before, RELATIONS):
            continue
        if before[-1].text in _JOINING or after[0].text in _JOINING - {"-"}:
            continue
        listing = tokens[cut].text == "," and (
            before[-1].text == DOTS
            or spelled(tokens[cut + 1 : following]) == DOTS
            or spelled(tokens[cut + 1 : following]).isdigit()
        )
        spaced_term = tokens[cut].text == r"\quad" and after[0].row != before[-1].row
        if find(after, RELATIONS) and not listing and not spaced_term:
            clauses.append(before)
            start = cut + 1
    clauses.append(trim(tokens[start:]))
    return [_without_leading_punctuation(clause) for clause in clauses if clause]


def _without_leading_punctuation(tokens: Tokens) -> Tokens:
    while tokens and tokens[0].text in ",;":
        tokens = trim(tokens[1:])
    return tokens


def _cut_at_relations(tokens: Tokens) -> Statement:
    statement = Statement()
    start = 0
    for at in find(tokens, RELATIONS):
        statement.sides.append(trim(tokens[start:at]))
        statement.relations.append(tokens[at])
        note: list[Token] = []
        start = at + 1 + (spelled(tokens[at + 1 : at + 2]) == "_")
        while spelled(tokens[start : start + 1]) == "{":
            end = closing(tokens, start)
            note += tokens[start + 1 : end]
            start = end + 1
        statement.notes.append(note)
    statement.sides.append(trim(tokens[start:]))
    return statement
