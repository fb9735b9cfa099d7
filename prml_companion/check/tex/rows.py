"""Split a display into its rows, for the checker and for the pages that show them."""

import re
from dataclasses import dataclass, field
from typing import Literal, cast

from ..diagnostics import NOWHERE, Span
from ..documents.scanner import ALIGNMENTS
from . import vocabulary as words
from .text import has_relation
from .tokens import MARK, Token, Tokens, lex, op, skip_blanks, span_of, spelled

Mark = Literal["", "exempt", "refute", "assume"]

_TAKES_COLUMNS = {"alignat", "alignedat", "xalignat", "array", "IEEEeqnarray", "empheq"}
_RELATION_HAS_A_COLUMN = {"eqnarray", "array", "IEEEeqnarray"}
_BREAKS = (r"\\", r"\newline", r"\cr")
_ANNOTATIONS = (r"\tag", r"\label", r"\intertext", r"\shortintertext")
_SILENT = (r"\nonumber", r"\notag", r"\displaybreak", r"\qedhere", r"\[", r"\]")
_ENVIRONMENT = re.compile(r" ?\{([A-Za-z]+)\*?\}( ?\[(?:[tbc]|(?:box|left|right) ?=[^]]*)\])?")
_BREAK_OPTIONS = re.compile(r"\*?( ?\[ ?-?[\d.]+ ?(?:[a-z]{2}|\\[a-z]+) ?\])?")


@dataclass(frozen=True)
class Row:
    r"""One row of a display.

    Attributes:
        tokens: Its mathematics, with ``&`` but without comments, labels, tags or reason.
        reason_tokens: What follows ``&&``.
        tags: The contents of ``\tag``, split at commas.
        mark: What a ``% check:`` comment asks for.
        mark_reason: The rest of that comment.
        notes: The words of its tags, and those between it and the row before, as ``\text``.
    """

    tokens: Tokens
    reason_tokens: Tokens = ()
    tags: tuple[str, ...] = ()
    mark: Mark = ""
    mark_reason: str = ""
    notes: tuple[Tokens, ...] = ()

    @property
    def tex(self) -> str:
        return _as_tex(self.tokens)

    @property
    def reason(self) -> str:
        return _as_tex(self.reason_tokens)

    @property
    def span(self) -> Span:
        return span_of(self.tokens)


def _as_tex(tokens: Tokens) -> str:
    return "".join(token.text for token in tokens)


def _stripped(tokens: Tokens, also: str = " ") -> Tokens:
    kept = [at for at, token in enumerate(tokens) if token.text not in (" ", also)]
    return tokens[kept[0] : kept[-1] + 1] if kept else ()


def _first_sign(tokens: Tokens) -> str:
    texts = (
        t.text for t in tokens if t.text not in (" ", "{", "}", ":") and t.text not in words.SPACES
    )
    text = next(texts, "")
    return words.SYNONYMS.get(text, text)


@dataclass
class _Draft:
    """A row while it is being collected."""

    tokens: list[Token] = field(default_factory=list)
    ampersands: list[int] = field(default_factory=list)  # positions of the top-level ones
    tags: list[str] = field(default_factory=list)
    notes: list[Tokens] = field(default_factory=list)
    has_text: bool = False
    relation_has_a_column: bool = False
    mark: tuple[Mark, str] | None = None

    def split_reason(self) -> tuple[Tokens, Tokens]:
        """Tell ``&& reason`` from an empty column, after which the mathematics goes on."""
        pairs = zip(self.ampersands, self.ampersands[1:], strict=False)
        doubled = [(a, b) for a, b in pairs if not _stripped(self.tokens[a + 1 : b])]
        for first, second in doubled[:3]:
            before, after = self.tokens[:first], self.tokens[second + 1 :]
            leads = not _stripped(before, "&")
            if leads and self.relation_has_a_column:
                continue
            columns = (self.tokens[at + 1 : at + 6] for at in self.ampersands if at > second)
            goes_on = (
                leads
                or _first_sign(after) in words.JOINING - words.IMPLICATIONS - {r"\leftarrow"}
                or any(_first_sign(column) in words.RELATIONS for column in columns)
            )
            if _first_sign([t for t in after[:4] if t.text != "("]) in words.TEXT or not goes_on:
                return before, _stripped(after, "&")
        return self.tokens, ()

    def finish(self, default_mark: tuple[Mark, str]) -> Row:
        tokens, reason = self.split_reason()
        mark, why = self.mark or default_mark
        return Row(_stripped(tokens), reason, tuple(self.tags), mark, why, tuple(self.notes))


def _brace_pairs(tokens: Tokens) -> dict[int, int]:
    pairs, opened = {}, []
    for at, token in enumerate(tokens):
        if token.text == "{":
            opened.append(at)
        elif token.text == "}" and opened:
            pairs[opened.pop()] = at
    return pairs


class _Splitter:
    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.pairs = _brace_pairs(tokens)
        self.closers = set(self.pairs.values())
        self.drafts = [_Draft()]
        self.unwrapped: list[str] = []
        self.depth = 0  # of groups and of environments that are kept
        self.just_unwrapped = False
        self.default_mark: tuple[Mark, str] = ("", "")

    def rows(self) -> list[Row]:
        at = 0
        while at < len(self.tokens):
            at = self.take(at)
        if not self.drafts[-1].has_text:
            leftover = self.drafts.pop()
            if self.drafts:
                self.drafts[-1].tags += leftover.tags
                self.drafts[-1].notes += leftover.notes
                self.drafts[-1].mark = self.drafts[-1].mark or leftover.mark
        return [draft.finish(self.default_mark) for draft in self.drafts]

    def after(self, pattern: re.Pattern[str], at: int) -> tuple[re.Match[str] | None, int]:
        """Match the text from token ``at`` on, and give the position after the match."""
        match = pattern.match(_as_tex(self.tokens[at : at + 40]))
        length = match.end() if match else 0
        while length > 0:
            length, at = length - len(self.tokens[at].text), at + 1
        return match, at

    def take(self, at: int) -> int:
        """Deal with one token and what belongs to it, and return where to go on."""
        token, draft, end = self.tokens[at], self.drafts[-1], at + 1
        if token.kind in ("mark", "lone mark"):
            self.read_mark(token)
        elif token.kind == "blank" or token.text in words.SPACES:
            draft.tokens += [token] if token.kind == "blank" or not self.just_unwrapped else []
            return end
        elif token.text in _BREAKS and not self.depth:
            self.new_row()
            end = self.after(_BREAK_OPTIONS, end)[1]
        elif token.text in _ANNOTATIONS:
            end = self.annotation(at)
        elif token.text in (r"\begin", r"\end") and (past := self.unwrap(at)):
            end = past
        elif token.text not in _SILENT:
            self.keep(at)
            return end
        self.drafts[-1].tokens.append(Token("blank", " ", NOWHERE))
        return end

    def annotation(self, at: int) -> int:
        start = skip_blanks(self.tokens, at + 1 + (spelled(self.tokens[at + 1 : at + 2]) == "*"))
        end = self.pairs.get(start, start)
        if self.tokens[at].text != r"\label" and has_relation(note := self.tokens[start : end + 1]):
            self.drafts[-1].notes.append(
                [op(r"\text", self.tokens[at]), op("{", note[0]), Token("op", ":"), *note[1:]]
            )
        if self.tokens[at].text == r"\tag":
            content = self.tokens[start + 1 : end] if end > start else self.tokens[start : end + 1]
            self.drafts[-1].tags += filter(None, map(str.strip, _as_tex(content).split(",")))
        return end + 1

    def unwrap(self, at: int) -> int | None:
        """Pass over the edge of an environment that only lays rows out."""
        match, end = self.after(_ENVIRONMENT, at + 1)
        if self.depth or not match or match[1] not in ALIGNMENTS:
            return None
        if self.tokens[at].text == r"\end":
            if self.unwrapped[-1:] != [match[1]]:
                return None
            self.unwrapped.pop()
            self.just_unwrapped = True
            return end
        if self.drafts[-1].has_text and not self.just_unwrapped:
            return None
        self.new_row()
        self.unwrapped.append(match[1])
        columns = skip_blanks(self.tokens, end)
        return (
            self.pairs[columns] + 1 if match[1] in _TAKES_COLUMNS and columns in self.pairs else end
        )

    def keep(self, at: int) -> None:
        draft, token = self.drafts[-1], self.tokens[at]
        is_stop = token.text in (".", ",", ";")
        if token.text == "&" and not self.depth:
            draft.ampersands.append(len(draft.tokens))
        elif not (self.just_unwrapped and is_stop):
            draft.has_text = True
        if at in self.pairs or token.text == r"\begin":
            self.depth += 1
        elif at in self.closers or token.text == r"\end":
            self.depth = max(self.depth - 1, 0)
        if self.unwrapped and self.unwrapped[-1] in _RELATION_HAS_A_COLUMN:
            draft.relation_has_a_column = True
        self.just_unwrapped &= is_stop
        draft.tokens.append(token)

    def new_row(self) -> None:
        draft = self.drafts[-1]
        if draft.has_text:
            self.drafts.append(_Draft())
        else:
            self.drafts[-1] = _Draft(tags=draft.tags, notes=draft.notes, mark=draft.mark)

    def read_mark(self, token: Token) -> None:
        comment = MARK.search(token.text)
        assert comment is not None
        mark = cast(Mark, comment[1]), comment[2].strip()
        if self.drafts[-1].has_text:
            self.drafts[-1].mark = mark
        elif len(self.drafts) == 1:
            self.default_mark = mark
        else:
            self.drafts[-1 if token.kind == "lone mark" else -2].mark = mark


def rows_of(tokens: Tokens) -> list[Row]:
    r"""Unwrap a display's alignment environments and split it at each top-level ``\\``.

    A comment ``% check: ...`` marks the row on its source line. Before the first row it marks
    every row; alone between rows, the next one.
    """
    return _Splitter(tokens).rows()


def split_rows(tex: str) -> list[Row]:
    r"""The rows of a display that uses no macros of its own.

    >>> rows = split_rows(r"\begin{align} a &= b && \text{why} \\ &= c \tag{2.1} \end{align}")
    >>> [(row.tex, row.reason, row.tags) for row in rows]
    [('a &= b', '\\text{why}', ()), ('&= c', '', ('2.1',))]
    """
    return rows_of(lex(tex))
