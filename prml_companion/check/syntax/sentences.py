"""Join the rows of a display into sentences: runs of rows that are read as one line."""

from dataclasses import dataclass, field

from ..diagnostics import messages as say
from ..tex import Row, respell
from ..tex.tokens import (
    CLOSERS,
    DOTS,
    OPENERS,
    Token,
    Tokens,
    error,
    find,
    first_visible,
    last_visible,
    span_of,
    spelled,
    trim,
)
from ..tex.vocabulary import JOINING, RELATIONS
from .commentary import Remark, cases_in, remarks_in, separate, without_label


@dataclass
class Sentence:
    tokens: list[Token] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)
    has_relation: bool = False
    starts_alone: bool = False  # its first row is a left side with no relation
    open_brackets: int = 0
    is_closed: bool = False  # punctuation ended its last row

    def goes_on_with(self, row: Tokens) -> bool:
        before, after = last_visible(self.tokens), first_visible(row)
        if not after or before in JOINING or not self.has_relation:
            return True
        if after in ("+", "-") and trim(row)[0].text != "&":
            return not find(row, RELATIONS)
        if after in JOINING:
            return True
        if self.is_closed or find(row, RELATIONS) or after == ";":
            return False
        indented = r"\quad" in (token.text for token in row[:2])
        letter_first = next(token for token in row if token.text == after).kind == "letter"
        if self.starts_alone and letter_first and not indented:
            self.tokens.append(error(say.FACTOR_OR_SIDE(), span_of(row)))
        return True

    def add(self, row: Tokens) -> None:
        row = trim(row)
        sign = first_visible(row)
        if sign in JOINING and sign == last_visible(self.tokens):  # repeated at the line break
            if sign == "-":
                self.tokens.append(error(say.MINUS_TWICE(), row[0].span))
            row = row[1:]
        is_related = bool(find(row, RELATIONS))
        self.starts_alone |= bool(row) and not self.tokens and not is_related
        self.tokens += [Token("space", r"\,"), *row]
        self.has_relation |= is_related


def sentences_of(rows: list[Row]) -> list[Sentence]:
    sentences: list[Sentence] = []
    for number, row in enumerate(rows):
        main, reason = respell(row.tokens), respell(row.reason_tokens)
        _extend(sentences, _numbered(main.tokens, number))
        notes = (remark for note in row.notes for remark in respell(note).remarks)
        for aside in (*main.remarks, reason.tokens, *reason.remarks, *notes):
            sentences[-1].remarks += remarks_in(_numbered(aside, number))
    return sentences


def inner_sentences(tokens: Tokens) -> list[Sentence]:
    """The sentences in a bracket around equations."""
    sentences: list[Sentence] = []
    _extend(sentences, tokens)
    return sentences


def _numbered(tokens: Tokens, row: int) -> list[Token]:
    return [token._replace(row=row) if token.text in RELATIONS else token for token in tokens]


def _extend(sentences: list[Sentence], tokens: Tokens) -> None:
    for inner in (case for row in _inner_rows(tokens) for case in cases_in(row)):
        last = sentences[-1] if sentences else Sentence()
        # A bracket that is still open when a new step starts was never closed.
        depth = 0 if first_visible(inner) in RELATIONS else last.open_brackets
        row, remarks = separate(inner if depth else without_label(inner), depth, not sentences)
        joined = _without_alignment(row, depth)
        if spelled(joined) != DOTS:  # steps left out
            if not sentences or not (depth or last.goes_on_with(row)):
                sentences.append(last := Sentence())
            last.add(joined)
            last.open_brackets = max(
                depth + sum((t.text in OPENERS) - (t.text in CLOSERS) for t in row), 0
            )
            last.is_closed = last_visible(inner) in (".", ",", ";")
        sentences += [last] * (not sentences)
        last.remarks += remarks


def _inner_rows(row: Tokens) -> list[list[Token]]:
    """Rows that a box or a brace had kept together."""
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


def _without_alignment(row: Tokens, depth: int) -> list[Token]:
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
