"""Join the rows of a display and cut them into statements, leaving out commentary."""

from bisect import bisect_left
from dataclasses import dataclass, field

from .commentary import WHERE, without_commentary, without_label
from .errors import CheckError
from .tokens import (
    CLOSERS,
    DOTS,
    OPENERS,
    Token,
    Tokens,
    closing,
    find,
    first_visible,
    inside,
    last_visible,
    spelled,
    split,
    trim,
)
from .vocabulary import IMPLICATIONS, JOINING, MATRIX_ORDERINGS, ORDERINGS, RELATIONS

__all__ = ["MATRIX_ORDERINGS", "ORDERINGS", "RELATIONS", "Statement", "read_statements"]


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
    statements: list[Statement] = []
    definitions: list[Statement] = []
    for sentence in _sentences(rows):
        main, *explanations = split(sentence, (WHERE,))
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


@dataclass
class _Sentence:
    """Rows that are read as one line."""

    tokens: list[Token]
    has_relation: bool
    starts_alone: bool  # its first row is a left side with no relation

    def goes_on_with(self, row: Tokens, closed: bool) -> bool:
        """``closed`` says that punctuation ended the row before."""
        before, after = last_visible(self.tokens), first_visible(row)
        if not after or before in JOINING or not self.has_relation:
            return True
        if after in "+-" and trim(row)[0].text != "&":
            return not find(row, RELATIONS)
        if after in JOINING:
            return True
        if closed or find(row, RELATIONS) or after in (";", WHERE):
            return False
        indented = r"\quad" in (token.text for token in row[:2])
        letter_first = next(token for token in row if token.text == after).kind == "letter"
        if self.starts_alone and letter_first and not indented:
            raise CheckError(
                "a row may be a factor or a new left side: start it with \\times, "
                "or end the row before it with a comma"
            )
        return True

    def add(self, row: Tokens) -> None:
        sign = first_visible(row)
        if sign in JOINING and sign == last_visible(self.tokens):  # repeated at the line break
            if sign == "-":
                raise CheckError("a minus on both sides of a line break has two readings; drop one")
            row = trim(row)[1:]
        self.tokens += row
        self.has_relation = self.has_relation or bool(find(row, RELATIONS))


def _sentences(rows: list[list[Token]]) -> list[list[Token]]:
    if len(rows) == 1 and spelled(rows[0][:1]) in OPENERS:  # a bracket around equations
        system = inside(without_commentary(rows[0], 0, True), OPENERS) or ()
        rows = [list(system)] if find(system, RELATIONS) else rows
    sentences: list[_Sentence] = []
    depth, closed = 0, False
    for tokens in (part for row in rows for part in _inner_rows(row)):
        row = without_commentary(tokens if depth else without_label(tokens), depth, not sentences)
        joined = _without_alignment(row, depth)
        if spelled(joined) == DOTS:  # steps left out
            continue
        if sentences and (depth > 0 or sentences[-1].goes_on_with(row, closed)):
            sentences[-1].add(joined)
        elif row:
            related = bool(find(row, RELATIONS))
            sentences.append(_Sentence(joined, related, not related))
        depth += sum((token.text in OPENERS) - (token.text in CLOSERS) for token in row)
        closed = last_visible(tokens) in (".", ",", ";")
    if depth:
        raise CheckError("unbalanced brackets")
    return [sentence.tokens for sentence in sentences]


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
    relations = find(tokens, RELATIONS)
    clauses: list[Tokens] = []
    start = 0
    for cut, following in zip(cuts[1:-1], cuts[2:], strict=True):
        if not bisect_left(relations, start) < bisect_left(relations, cut) < len(relations):
            continue  # one of the two parts has no relation
        before = next(tokens[at] for at in range(cut - 1, -1, -1) if tokens[at].kind != "space")
        after = next(tokens[at] for at in range(cut + 1, len(tokens)) if tokens[at].kind != "space")
        if before.text in JOINING or (after.text in JOINING and after.text != "-"):
            continue
        item = spelled(tokens[cut + 1 : following])
        listing = tokens[cut].text == "," and (DOTS in (before.text, item) or item.isdigit())
        spaced_term = tokens[cut].text == r"\quad" and after.row != before.row
        if not listing and not spaced_term:
            clauses.append(trim(tokens[start:cut]))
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
