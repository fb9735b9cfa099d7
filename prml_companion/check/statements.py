"""Join the rows of a display and cut them into statements, leaving out commentary."""

import re
from dataclasses import dataclass, field

from .errors import CheckError
from .tokens import (
    CLOSERS,
    DOTS,
    OPENERS,
    Token,
    Tokens,
    closing,
    find,
    inside,
    spelled,
    split,
    trim,
)
from .vocabulary import CONDITION, CONJUNCTION, EXPLANATION

ORDERINGS = frozenset({"<", ">", r"\le", r"\ge"})
MATRIX_ORDERINGS = frozenset({r"\succ", r"\succeq", r"\prec", r"\preceq"})
RELATIONS = (
    ORDERINGS
    | MATRIX_ORDERINGS
    | {"=", ":=", "=:", r"\ne", r"\propto", r"\sim", r"\approx", r"\in", r"\to", r"\xrightarrow"}
    | {r"\ll", r"\gg", r"\subset", r"\subseteq", r"\notin", r"\leftarrow", r"\perp"}
    | {r"\lesssim", r"\gtrsim", r"\nleq", r"\ngeq", r"\approxeq", r"\asymp", r"\supset", "≟"}
)
IMPLICATIONS = frozenset({r"\Rightarrow", r"\Leftrightarrow"})
_BINARY = frozenset({"+", "-", r"\cdot", r"\times", "/", r"\otimes", r"\odot", r"\pm"})
_JOINING = RELATIONS | IMPLICATIONS | _BINARY
_CONNECTIVE = re.compile(
    f"[,;]? *(?:{CONJUNCTION}|(?P<where>{EXPLANATION})|(?P<condition>{CONDITION}))[,:]?",
    re.IGNORECASE,
)
_NOT_ASSUMED = "an equation after a claim cannot be assumed; state it first, with :="
_WHERE = "where:"
_REFERENCE = re.compile(r"[A-Z]?\.?\d+(\.\d+)*[a-z]?|\*+|[ivx]{2,4}|[a-ei]")
_AFTERTHOUGHTS = frozenset({*".,;&、。", r"\square", r"\leftarrow", r"\Leftarrow"})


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
    depth, closed = 0, False
    if len(rows) == 1 and spelled(rows[0][:1]) in OPENERS:  # a bracket around equations
        system = inside(_without_commentary(rows[0], 0, True), OPENERS) or ()
        rows = [list(system)] if find(system, RELATIONS) else rows
    for tokens in (part for row in rows for part in _inner_rows(row)):
        row = _without_commentary(tokens if depth else _without_label(tokens), depth, not sentences)
        if spelled(_visible(row)) == DOTS:  # steps left out
            continue
        if sentences and (depth > 0 or _continues(sentences[-1], row, closed)):
            sentences[-1] = _joined(sentences[-1], _without_alignment(row, depth))
        elif row:
            sentences.append(_without_alignment(row, depth))
        depth += sum((token.text in OPENERS) - (token.text in CLOSERS) for token in row)
        closed = spelled(_visible(tokens)[-1:]) in (".", ",", ";")
    if depth:
        raise CheckError("unbalanced brackets")
    statements: list[Statement] = []
    definitions: list[Statement] = []
    for sentence in sentences:
        main, *explanations = split(sentence, (_WHERE,))
        cuts = [-1, *find(main, IMPLICATIONS), len(main)]
        for start, end in zip(cuts, cuts[1:], strict=False):
            for count, clause in enumerate(_clauses(main[start + 1 : end])):
                statement = _cut_at_relations(clause)
                statement.implied, statement.trailing = start >= 0 and not count, count > 0
                statements.append(statement)
        for clause in (clause for part in explanations for clause in _clauses(part)):
            statement = _cut_at_relations(clause)
            statement.trailing = bool(statements)
            # What "where" defines is needed first, unless the display continues an earlier one.
            is_needed = statement.pattern in ((":=",), ("=",)) and not find(clause, (DOTS,))
            goes_first = is_needed and statements and statements[0].sides[0]
            (definitions if goes_first else statements).append(statement)
    return definitions + statements


def _inner_rows(row: list[Token]) -> list[list[Token]]:
    """Rows that a macro, a box or a brace had kept together."""
    rows: list[list[Token]] = [[]]
    depth = 0
    for token in row:
        depth += token.text in ("{", r"\matrix", r"\cases")
        depth -= token.text in ("}", r"\endmatrix", r"\endcases")
        if token.text == r"\\" and not depth:
            rows.append([])
        else:
            rows[-1].append(token)
    return rows


def _joined(sentence: list[Token], row: list[Token]) -> list[Token]:
    """Some traditions repeat the sign at which a line is broken."""
    before, after = trim(sentence), trim(row)
    if before and after and before[-1].text == after[0].text and after[0].text in _JOINING:
        if after[0].text == "-":
            raise CheckError("a minus on both sides of a line break has two readings; drop one")
        return [*before[:-1], *after]
    sentence += row
    return sentence


def _visible(tokens: Tokens) -> list[Token]:
    return [token for token in tokens if token.kind != "space" and token.text != "&"]


def _is_text(tokens: Tokens, at: int) -> bool:
    token = tokens[at]
    if token.kind == "word" and token.upright and token.text != "const":
        apart = at > 0 and tokens[at - 1].text in (r"\quad", "&")
        following = tokens[at + 1 : at + 2]
        alone = not following or following[0].kind == "space" or following[0].text == "."
        operand = spelled(_visible(tokens[:at])[-1:]) in _JOINING
        return (apart and alone and not operand) or bool(_CONNECTIVE.fullmatch(token.text))
    return token.kind == "prose" or token.text in (r"\because", r"\forall")


def _without_label(row: list[Token]) -> list[Token]:
    """Drop what heads a row, as "(1)" before a wide space or "Mean:" does."""
    texts = [token.text for token in row[:5]] + [""] * 5
    if texts[1] == ":" and row[0].kind in ("word", "prose") and not find(row, (r"\to",)):
        return row[2:]
    numbered = texts[0] + texts[2] + texts[3] == r"()\quad" and _REFERENCE.fullmatch(texts[1])
    return row[4:] if numbered and texts[4] not in _JOINING | {"&"} else row


def _without_commentary(tokens: list[Token], depth: int, first: bool) -> list[Token]:
    kept: list[Token] = []
    for at, token in enumerate(tokens):
        if depth <= 0 and _is_text(tokens, at):
            rest = tokens[at + 1 :]
            if separator := _separator(token, rest):
                kept = _without_afterthoughts(kept)
                kept.append(Token("op", separator, token.line, token.row))
                continue
            if not _visible(kept):
                continue
            goes_on = spelled(_visible(rest)[:1]) in RELATIONS | {"+", "-"}
            if goes_on and token.text.startswith("("):
                continue
            hides_a_claim = first and find(rest, RELATIONS) and not find(kept, RELATIONS)
            if not hides_a_claim and not (goes_on and kept[-1].text != "&"):
                break
        leader = token.text == DOTS and kept and kept[-1].text == r"\quad"
        if leader and depth <= 0 and _remark(tokens, at + 1) == ():  # dots up to a number
            break
        if depth <= 0 and token.text in "([" and kept and kept[-1].text in (r"\quad", "&"):
            remark = _remark(tokens, at) if _visible(kept) else None
            if remark is not None and _visible(kept)[-1].text not in _JOINING:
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
    relations = [rest[at].text for at in find(rest, RELATIONS)]
    if not connective or not relations:
        return ""
    if connective["condition"] and relations[0] == "=" and not find(rest, (DOTS,)):
        raise CheckError(_NOT_ASSUMED)
    return _WHERE if connective["where"] else ";"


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
    if find(content, (",",)) and spelled(content[-2:]) == r"\ne0":  # a zero divisor is redrawn
        return ()
    if len(content) == 3 and content[1].text == "=" and content[2].kind == "number":
        raise CheckError(_NOT_ASSUMED)
    return content if find(content, RELATIONS) else None


def _continues(sentence: Tokens, row: Tokens, closed: bool) -> bool:
    """Whether a row goes on with a sentence, which is ``closed`` if punctuation ended it."""
    before, after = _visible(sentence), _visible(row)
    if not before or not after or before[-1].text in _JOINING or not find(sentence, RELATIONS):
        return True
    if after[0].text in "+-" and trim(row)[0].text != "&":
        return not find(row, RELATIONS)
    if after[0].text in _JOINING:
        return True
    if closed or find(row, RELATIONS) or after[0].text in (";", _WHERE):
        return False
    starts_alone = sentence[find(sentence, RELATIONS)[0]].row > before[0].row
    indented = r"\quad" in (token.text for token in row[:2])
    if starts_alone and not indented and after[0].kind == "letter":
        raise CheckError(
            "a row may be a factor or a new left side: start it with \\times, "
            "or end the row before it with a comma"
        )
    return True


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
