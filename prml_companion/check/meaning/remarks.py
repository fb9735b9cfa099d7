"""What a sentence says of the symbols in its formulas, and the conventions that it sets."""

import re
from dataclasses import replace

from ..diagnostics import NOWHERE, Span
from ..documents.words import PROPERTIES, Property, pattern
from ..syntax import Statement, tree
from ..syntax.tree import Name
from . import names
from .declarations import drawn_under
from .products import times_separated
from .scope import Law, PartOf, Remark, Scope

#: The statements of an inline formula, and its place.
Formula = tuple[list[Statement], Span]
JOINS = re.compile(r"[\s,、]*(?:and|と)?[\s,]*")
#: Words that give a reason for a reading, whichever symbols they are said of.
_TOPICS: tuple[Property, ...] = ("independent", "symmetric", "definite", "orthogonal")
_QUALIFIES_NEXT = re.compile(
    r"(?:\s+(?!(?:and|or|with|of|in|on|for|if|is|are|so|then|that|as)\b)[\w-]+){0,3}\s*|[^\x00-\x7f、。]{0,4}\s*"
)
_BREAKS_CLAUSE = re.compile(
    r"[;:]|\b(?:of|for|by|from|than|if|when|but|into|on|at|its|their)\b|\bto\b(?! be)"
)


def subjects_of(statements: list[Statement]) -> list[Name]:
    """The names that a formula declares or merely mentions; for a density, its variables."""
    sides = (statement.sides[0] for statement in statements)
    lists = (
        tree.Listing(call[1].items)
        if (call := names.as_call(side)) and call[0].letter in names.DENSITY_HEADS
        else side
        for side in sides
    )
    return [name for listed in lists for name in names.listed_names(listed) if name]


def _is_a_size(statements: list[Statement]) -> bool:
    factors = tree.factors_of(statements[0].sides[0]) if statements else ()
    return any(factor.operator == r"\times" for factor in factors)


def record_properties(words: list[str], formulas: list[Formula], scope: Scope) -> None:
    """``words`` are those before, between and after the formulas of one sentence."""
    gaps = [""]
    for gap, formula in zip(words, [*formulas, None], strict=True):
        gaps[-1] += gap
        gaps += [""] * bool(formula and not _is_a_size(formula[0]))
    _record_sizes(words, formulas, scope)
    formulas = [formula for formula in formulas if not _is_a_size(formula[0])]
    for at, (statements, span) in enumerate(formulas):
        subjects = tuple(subjects_of(statements))
        if pattern("dependent").fullmatch(gaps[at + 1].strip(" ,").removeprefix("which ")):
            variables = tuple(
                name for later, _ in formulas[at + 1 : at + 2] for name in subjects_of(later)
            )
            _record(Remark("dependent", subjects, span, variables), scope)
        elif _is_unknown_assumption(gaps[at], gaps[at + 1]):
            _record(Remark("unknown", subjects, span), scope)
    sentence = " ".join(gaps)
    for property in (
        p for p in PROPERTIES if p not in ("unknown", "dependent") and pattern(p).search(sentence)
    ):
        for run in filter(None, (_described(property, gaps, at) for at in range(len(gaps)))):
            subjects = tuple(name for at in run for name in subjects_of(formulas[at][0]))
            _record(Remark(property, subjects, formulas[run[0]][1].to(formulas[run[-1]][1])), scope)


def _record_sizes(words: list[str], formulas: list[Formula], scope: Scope) -> None:
    """As in "an n x p matrix X", "X is n x p" and "a D-dimensional vector x"."""
    for at, (statements, span) in enumerate(formulas):
        after = words[at + 1]
        if not statements or not (
            _is_a_size(statements) or pattern("dimensional").match(after.lstrip("- "))
        ):
            continue
        names_next = at + 1 < len(formulas) and _QUALIFIES_NEXT.fullmatch(re.sub("^-", " ", after))
        if names_next or (at and not _BREAKS_CLAUSE.search(words[at].replace(" of size", ""))):
            subjects = tuple(subjects_of(formulas[at + 1 if names_next else at - 1][0]))
            size = tuple(times_separated(statements[0].sides[0]))
            is_matrix = size[1:] and not names.is_number(size[1], "1")
            _record(Remark("matrix" if is_matrix else "vector", subjects, span, size=size), scope)


def _described(property: Property, gaps: list[str], at: int) -> range | None:
    """An adjective speaks of the formulas that it stands before, or else of those before it."""
    gap, count = gaps[at], len(gaps) - 1
    found = pattern(property).search(gap)
    before = gap[: found.start()] if found else ""
    if not found or pattern("negation").search(" ".join(before.split()[-4:])):
        return None
    first, last = at, at
    if at < count and _QUALIFIES_NEXT.fullmatch(gap[found.end() :]):
        last += 1
        while last < count and JOINS.fullmatch(gaps[last]) and gap.rstrip().endswith("s"):
            last += 1
    elif at and len(before.split()) < 9 and not _BREAKS_CLAUSE.search(before):
        first -= 1
        is_singular = re.match(r"\s*(is|be an?|an?)\b", gap)
        while first and JOINS.fullmatch(gaps[first]) and not is_singular:
            first -= 1
    return range(first, last)


def _is_unknown_assumption(before: str, after: str) -> bool:
    """As in "if X is stochastic" or "let A be nilpotent", but not "let y be the output"."""
    said = pattern("unknown").match(after := after.lstrip())
    if not said or pattern("harmless").fullmatch(said[0].split()[-1]):
        return False
    is_known = "function" not in after and any(
        pattern(p).search(after) for p in PROPERTIES if p not in ("unknown", "matrix", "vector")
    )
    is_adjective = len(said[0].split()) == 2 or bool(
        re.match(r" (?:matri|vector)", after[said.end() :])
    )
    return not is_known and (is_adjective or bool(pattern("hypothesis").search(before)))


def owner(name: Name, scope: Scope) -> str | None:
    """The key or stem of the drawn symbol that a name in the prose refers to."""
    for spelling in (name, *names.in_other_fonts(name)):
        own = drawn_under(spelling, scope) or names.first_stem(spelling)[0]
        if scope.draw_of(own):
            return own
    return None


def _hint(kin: str, remark: Remark, scope: Scope) -> None:
    """It replaces an earlier one of its kind, unless only that one has a size."""
    earlier = scope.hints.get(kin) or ()
    others = (h for h in earlier if h.property != remark.property or (h.size and not remark.size))
    scope.hints[kin] = (*others, remark)


def _record(remark: Remark, scope: Scope) -> None:
    for name in remark.subjects:
        _hint(names.kin(name), remark, scope)
    for own in filter(None, (owner(name, scope) for name in remark.subjects)):
        if remark.property == "dependent" and scope.is_random(own):
            remark = replace(remark, property="unknown")  # a joint law that cannot be drawn
        others = (
            other for other in scope.remarks.get(own) or () if other.property != remark.property
        )
        scope.remarks[own] = (*others, remark)
        if (
            remark.property == "random"
            and not scope.is_random(own)
            and scope.kind_of(own) != "size"
        ):
            scope.laws[own] = Law(None)


def record_conventions(sentence: str, formulas: list[Formula], scope: Scope) -> None:
    for topic in _TOPICS:
        if pattern(topic).search(sentence):
            _hint("", Remark(topic, (), NOWHERE), scope)
    if pattern("bits").search(sentence) or pattern("decimal logarithm").search(sentence):
        scope.log_base = 2 if pattern("bits").search(sentence) else 10
    if pattern("by precision").search(sentence) or pattern("by deviation").search(sentence):
        scope.spread = (
            "precision" if pattern("by precision").search(sentence) else "standard deviation"
        )
    order = (
        -1 if pattern("falling").search(sentence) else int(bool(pattern("rising").search(sentence)))
    )
    for statements, span in formulas if order else ():
        for name in (
            n for s in statements for side in s.sides for n in side.walk() if isinstance(n, Name)
        ):
            stem = names.first_stem(name)[0]
            family = scope.families.get(stem)
            if (
                family
                and isinstance(family.meaning, PartOf)
                and family.meaning.part == "eigenvalue"
            ):
                scope.families[stem] = replace(family, order=order)
                scope.cite(stem, span)
