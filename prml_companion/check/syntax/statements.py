"""Cut sentences into statements: sides that are joined by relations."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..diagnostics import Problem, Span, limits
from ..tex import Row
from ..tex.tokens import (
    CLOSERS,
    DOTS,
    OPENERS,
    Token,
    Tokens,
    closing,
    find,
    inside,
    span_of,
    spelled,
    top_level,
    trim,
)
from ..tex.vocabulary import IMPLICATIONS, JOINING, OR, RELATIONS, is_a_macro
from . import brackets, calculus, integrals, series, tree  # noqa: F401  (they register constructs)
from .commentary import Role
from .parser import Parser, is_unknown_command
from .sentences import Sentence, inner_sentences, sentences_of

__all__ = ["Relation", "Role", "Statement", "read_statements"]


@dataclass(frozen=True)
class Relation:
    r"""A relation sign. ``note`` is the subscript of ``\propto``, or the limit on an arrow."""

    sign: str
    span: Span
    row: int = 0
    note: tree.Node | None = None
    is_demanded: bool = False  # it has a "!" over it


@dataclass(frozen=True)
class Statement:
    """``sides[k]`` and ``sides[k + 1]`` are joined by ``relations[k]``.

    Attributes:
        sentence: Which sentence of its display it belongs to.
        arrow: The sign of implication between the statement before and this one, if any.
        trailing: Whether it stands after another statement, set off by punctuation or space.
        is_alternative: Whether an "or" joins it to the statement before.
    """

    sides: tuple[tree.Node, ...]
    relations: tuple[Relation, ...]
    role: Role = Role.STEP
    sentence: int = 0
    arrow: str = ""
    trailing: bool = False
    is_alternative: bool = False

    @property
    def signs(self) -> tuple[str, ...]:
        return tuple(relation.sign for relation in self.relations)

    @property
    def span(self) -> Span:
        return self.sides[0].span.to(self.sides[-1].span)

    def part(self, start: int, stop: int) -> Statement:
        """Its relations from ``start`` up to ``stop``, with their sides."""
        return replace(
            self, sides=self.sides[start : stop + 1], relations=self.relations[start:stop]
        )


def read_statements(rows: list[Row]) -> list[Statement]:
    """The statements of a formula. One with no relation is a bare expression."""
    return [
        replace(statement, sentence=number)
        for number, sentence in enumerate(sentences_of(rows))
        for statement in _statements(sentence, Role.STEP, 0)
    ]


def _statements(sentence: Sentence, role: Role, depth: int) -> Iterator[Statement]:
    for own_role, tokens in [(role, sentence.tokens), *sentence.remarks]:
        tokens = _with_arrows_as_implications(tokens)
        cuts = [-1, *find(tokens, IMPLICATIONS | {OR}), len(tokens)]
        for start, end in zip(cuts, cuts[1:], strict=False):
            found = (
                s
                for clause in _clauses(tokens[start + 1 : end])
                for s in _in_clause(clause, own_role, depth)
            )
            for count, statement in enumerate(found):
                link = tokens[start].text if start >= 0 and not count else statement.arrow
                yield replace(
                    statement,
                    arrow=link * (link != OR),
                    trailing=count > 0,
                    is_alternative=link == OR,
                )


def _with_arrows_as_implications(tokens: Tokens) -> Tokens:
    r"""A plain ``\to`` between two equations is no limit."""
    relations = find(tokens, RELATIONS)
    arrows = {
        at
        for before, at, after in zip(relations, relations[1:], relations[2:], strict=False)
        if (tokens[before].text, tokens[at].text, tokens[after].text) == ("=", r"\to", "=")
        and not find(tokens[before:after], (",", ";"))
    }
    return [t._replace(text=r"\Rightarrow") if at in arrows else t for at, t in enumerate(tokens)]


def _in_clause(tokens: Tokens, role: Role, depth: int) -> Iterator[Statement]:
    """Brackets or a brace around equations, as in a system, hide none of them."""
    content = tokens
    while (
        not find(content, RELATIONS)
        and (inner := inside(content, OPENERS))
        and depth < limits.NESTING
    ):
        content, depth = inner, depth + 1
    if content is not tokens and find(content, RELATIONS):
        for sentence in inner_sentences(content):
            yield from _statements(sentence, role, depth)
    else:
        yield _cut_at_relations(tokens, role)


def _clauses(tokens: Tokens) -> list[Tokens]:
    """Cut where punctuation or a wide space parts two complete statements."""
    cuts = [-1, *find(tokens, (",", ";", r"\quad")), len(tokens)]
    relations = _relation_positions(tokens)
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
        if tokens[cut].text != "," or not (DOTS in (before.text, item) or item.isdigit()):
            clauses.append(trim(tokens[start:cut]))
            start = cut + 1
    clauses.append(trim(tokens[start:]))
    return list(filter(None, map(_without_leading_punctuation, clauses)))


def _without_leading_punctuation(tokens: Tokens) -> Tokens:
    while tokens and tokens[0].text in (",", ";"):
        tokens = trim(tokens[1:])
    return tokens


def _relation_positions(tokens: Tokens) -> list[int]:
    """The relation signs outside all brackets. A bracket that is never closed hides none."""
    levels: list[list[int]] = [[]]
    for at, token in enumerate(tokens):
        if token.text in OPENERS:
            levels.append([])
        elif token.text in CLOSERS and len(levels) > 1:
            levels.pop()
        elif token.text in RELATIONS:
            levels[-1].append(at)
    return [at for level in levels for at in level]


def _side(tokens: Tokens, beside: Span) -> tree.Node:
    try:
        return Parser(()).side(tokens) if tokens else tree.Blank(span=beside)
    except Problem as problem:
        return tree.Unreadable(problem.at(span_of(tokens)), span=span_of(tokens))


def _cut_at_relations(tokens: Tokens, role: Role) -> Statement:
    sides, relations, start = [], [], 0
    for at in _relation_positions(tokens):
        if at < start:
            continue
        sign = tokens[at]
        sides.append(_side(trim(tokens[start:at]), sign.span))
        written: list[Token] = []
        start = at + 1 + (spelled(tokens[at + 1 : at + 2]) == "_")
        while spelled(tokens[start : start + 1]) == "{":
            end = closing(tokens, start)
            written += tokens[start + 1 : end]
            start = end + 1
        relations.append(
            Relation(sign.text, sign.span, sign.row, _note(sign, written), sign.demanded)
        )
    sides.append(_side(trim(tokens[start:]), tokens[-1].span))
    if not relations and (hidden := _hidden_relation(tokens)):
        unknown = tree.Unreadable(Parser(()).unexpected(hidden), span=span_of(tokens))
        return Statement((unknown, unknown), (Relation("=", hidden.span),), role)
    return Statement(tuple(sides), tuple(relations), role)


def _note(sign: Token, tokens: Tokens) -> tree.Node | None:
    if sign.text != r"\xrightarrow":
        return _side(tokens, sign.span) if tokens else None
    try:
        return calculus.approach(Parser(()), tokens)
    except Problem as problem:
        return tree.Unreadable(problem.at(sign.span))


def _hidden_relation(tokens: Tokens) -> Token | None:
    """A display without a relation may have one in an undefined macro, or in what is unreadable."""
    suspects = (
        t
        for _, t in top_level(tokens)
        if is_unknown_command(t) or is_a_macro(t.text) or t.kind == "error"
    )
    return next(suspects, None)
