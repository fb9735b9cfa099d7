"""Turn a chain of relations into claims, judge them, and say which line is the odd one out."""

from contextlib import suppress
from dataclasses import replace
from typing import Literal

from .definitions import undefined_densities
from .errors import CheckError, UnboundIndexError
from .grammar import parse
from .grammar.arguments import as_call, bar_split
from .grammar.calculus import limit_of
from .grammar.names import as_name, group, read_scripts
from .grammar.own_functions import DENSITY_HEADS
from .grammar.parser import Parser
from .laws import declare_joint
from .nodes import Node, node, number, walk
from .numerics.densities import DENSITIES
from .scope import Draw, Scope, other_weight
from .statements import MATRIX_ORDERINGS, ORDERINGS, Statement
from .tokens import DOTS, Token, Tokens, spelled, split
from .trials import Claim, Outcome, Trials

_CHECKED = ORDERINGS | MATRIX_ORDERINGS | {"=", r"\ne", r"\propto", r"\xrightarrow"}
_INDEX_LETTERS = frozenset("ijklmn")
_FREE_INDEX = Draw(node("integer", ()), ((r"\ge", number(1)), (r"\le", number(3))))
_ADVICE = {
    r"\approx": "an approximation cannot be checked; state a limit or a bound",
    r"\to": "say what tends where, with \\lim or \\xrightarrow{n \\to \\infty}",
    r"\sim": "state the distribution of a defined symbol through its density or its moments",
}


def start_line(chain: Statement, side: int) -> int:
    tokens = chain.sides[side]
    return tokens[0].line if tokens else chain.relations[max(side - 1, 0)].line


def judge_chain(chain: Statement, scope: Scope, seed: int, exempt_rows: set[int]) -> list[Outcome]:
    """One outcome for each relation; those in exempt rows are not tried."""
    scope, assumed = _with_implied_joint(chain, scope)
    scope, sides = _parsed(chain, scope)
    trials = Trials(scope, seed)
    claims: dict[int, Claim] = {}
    outcomes = []
    for at in range(len(chain.relations)):
        try:
            if chain.relations[at].row in exempt_rows:
                raise CheckError("exempt")
            claims[at] = _claim(chain, sides, at, scope)
            outcome = trials.judge(claims[at])
            if outcome.status == "fails" and _is_antiderivative(claims[at]):
                raise CheckError("an integral without limits is read as one over the whole range")
            outcomes.append(outcome)
        except CheckError as error:
            outcomes.append(Outcome("unchecked", str(error), error))
    notes = [_odd_one_out(chain, claims, outcomes, at, trials) for at in range(len(outcomes))]
    if assumed:
        notes = [f"{note}; p was taken as any joint density" for note in notes]
    return [
        replace(outcome, message=outcome.message + note) if outcome.status == "fails" else outcome
        for outcome, note in zip(outcomes, notes, strict=True)
    ]


def _parsed(chain: Statement, scope: Scope) -> tuple[Scope, list[Node | CheckError]]:
    """Each side's tree, or why it has none. An index that is free on every side is drawn."""
    sides: list[Node | CheckError] = []
    for at, tokens in enumerate(chain.sides):
        try:
            tends = chain.pattern[at : at + 1] == (r"\xrightarrow",)
            bound = limit_of(Parser((), scope), chain.notes[at])[1] if tends else ()
            sides.append(parse(tokens, scope, frozenset(bound)))
        except CheckError as error:
            sides.append(error)
    free = [side.name for side in sides if isinstance(side, UnboundIndexError)]
    if len(free) < len(sides) or free[0] not in _INDEX_LETTERS.difference(scope.symbols):
        return scope, sides
    if not all(any(token.text == free[0] for token in side) for side in chain.sides):
        return scope, sides
    scope = scope.child()
    scope.symbols[free[0]] = _FREE_INDEX
    scope.parsed.clear()
    return _parsed(chain, scope)


def _with_implied_joint(chain: Statement, scope: Scope) -> tuple[Scope, bool]:
    """If nothing was said of p, it is any joint density of the plain variables that it is given."""
    tokens = [token for side in chain.sides for token in side]
    calls = [] if scope.joint else undefined_densities(tokens, scope)
    variables: dict[str, Tokens] = {}
    for call in filter(None, map(as_call, calls)):
        own, given = bar_split(call[1])
        variables |= {spelled(part): part for part in own + given}
    names = [as_name(part) for part in variables.values()]
    plain = all(
        name and not name.sup and (not name.sub or spelled(name.sub).isalnum()) for name in names
    )
    if (
        len(calls) < 2
        or not plain
        or r"\prod" in spelled(tokens)
        or len({c[0].text for c in calls}) > 1
    ):
        return scope, False
    listed = [token for part in variables.values() for token in (Token("op", ","), *part)][1:]
    inner = scope.child()
    with suppress(CheckError):
        declare_joint([*calls[0][:2], *listed, calls[0][-1]], None, inner)
    return inner, True


def _claim(chain: Statement, sides: list[Node | CheckError], at: int, scope: Scope) -> Claim:
    relation, left, right = chain.relations[at].text, sides[at], sides[at + 1]
    if relation not in _CHECKED:
        raise CheckError(_ADVICE.get(relation, f"the relation {relation} cannot be checked"))
    if isinstance(left, CheckError):
        raise left
    if isinstance(right, CheckError):
        raise right
    if relation == r"\xrightarrow":
        variable, _, target, side = limit_of(Parser((), scope), chain.notes[at])
        return Claim(node("limit", variable, target, side, left), "=", right)
    kinds = {_constant_kind(left), _constant_kind(right), "factor" * (relation == r"\propto")} - {
        ""
    }
    if not kinds:
        return Claim(left, relation, right)
    if len(kinds) > 1 or relation not in ("=", r"\propto"):
        raise CheckError("a constant term can be checked only in an equality")
    up_to: Literal["term", "factor"] = "term" if kinds == {"term"} else "factor"
    variables = _variables(chain, sides, at, scope)
    left, right = (_without_evidence(side, up_to, variables) for side in (left, right))
    return Claim(left, "=", right, up_to, variables)


def _without_evidence(side: Node, up_to: str, variables: tuple[Node, ...]) -> Node:
    """A posterior's normaliser is part of the constant, so it need not be integrated."""
    logarithm = side.op == "function" and side.args[0] == "ln"
    call = side.args[1] if logarithm else side
    if call.op != "with" or call.args[0].op != "posterior" or logarithm != (up_to == "term"):
        return side
    joint, _, own = call.args[0].args
    if call.args[1] or not set(own).issuperset(variables):
        return side
    return node("function", "ln", joint) if logarithm else joint


def _is_antiderivative(claim: Claim) -> bool:
    """Whether a side is an integral without limits whose variable is free on the other side."""
    for side, other in ((claim.left, claim.right), (claim.right, claim.left)):
        if side.op == "remembered" and side.args[0].op == "integral":
            variable, region, _ = side.args[0].args
            parts = list(walk(other))
            if (
                region is None
                and variable in parts
                and all(p.op not in ("remembered", "table") for p in parts)
            ):
                return True
    return False


def _constant_kind(side: Node) -> str:
    """Whether a const in the side is an added term or, as in an exponent, a factor."""
    count = sum(part.op == "constant" for part in walk(side))
    if not count:
        return ""
    if _constant_terms(side) == count:
        return "term"
    factors = side.args if side.op == "product" else (side,)
    exponents = [f.args[1] for f in factors if f.args[:1] in (("exp",), (node("e"),))]
    if sum(map(_constant_terms, exponents)) == count:
        return "factor"
    raise CheckError(
        "const can be checked as a term of a side, or of its exponent; else use \\propto"
    )


def _constant_terms(tree: Node) -> int:
    if tree.op in ("sum", "negative"):
        return sum(map(_constant_terms, tree.args))
    return tree.op == "constant"


def _variables(
    chain: Statement, sides: list[Node | CheckError], at: int, scope: Scope
) -> tuple[Node, ...]:
    """What varies: named by this step, else by the nearest other, else by the first density."""
    for step in sorted(range(len(chain.relations)), key=lambda k: (k > at, abs(k - at))):
        named: list[Tokens] = (
            [chain.notes[step]] if chain.relations[step].text == r"\propto" else []
        )
        for side in (sides[step + 1], sides[step]):
            named += [part.args[0] for part in walk(side) if part.op == "constant"]
        if subscript := next(filter(None, named), None):
            return _variable_nodes(split(subscript, (",",)), scope)
    for tokens in chain.sides:
        for start, token in enumerate(tokens):
            end = read_scripts(tokens, start + 1, token)[1]
            if (
                token.text in (*DENSITY_HEADS, "q", *DENSITIES)
                and spelled(tokens[end : end + 1]) == "("
            ):
                own, given = bar_split(group(tokens, end)[0])
                if given or scope.functions.get(token.text) or token.text not in scope.symbols:
                    return _variable_nodes(own, scope)
    raise CheckError("say what varies, with a subscript as in \\propto_{x} or \\text{const}_{x}")


def _variable_nodes(parts: list[Tokens], scope: Scope) -> tuple[Node, ...]:
    """A family's letter, alone or with a free index, stands for all of its members."""
    variables = []
    for part in parts:
        if spelled(part) == DOTS:
            continue
        name = as_name(part)
        stem = name._replace(sub=[Token("op", "#")], sup=None).key if name else ""
        stem = next((key for key in (stem, other_weight(stem)) if key in scope.families), "")
        try:
            variable = parse(part, scope)
        except CheckError:
            if not stem:
                raise
            variable = node("family", stem)
        ranged = variable.op == "span" or (stem and DOTS in map(spelled, parts))
        variables.append(node("family", stem) if ranged else variable)
    return tuple(variables)


def _odd_one_out(
    chain: Statement, claims: dict[int, Claim], outcomes: list[Outcome], at: int, trials: Trials
) -> str:
    statuses = ["", *(outcome.status for outcome in outcomes), ""]
    before, own, after = statuses[at : at + 3]
    if own != "fails" or len(outcomes) == 1:
        return ""
    for first in (at, at - 1):  # do the neighbours of one side agree with each other?
        if statuses[first + 1] == statuses[first + 2] == "fails":
            a, b = claims[first], claims[first + 1]
            bridge = replace(a if a.up_to else b, left=a.left, right=b.right)
            if a.relation == b.relation and trials.judge(bridge).status == "holds":
                return f"; line {start_line(chain, first + 1)} is the odd one out"
    if (before, after) == ("holds", ""):
        return f"; line {start_line(chain, at + 1)} is the odd one out"
    if (before, after) == ("", "holds"):
        return f"; the left side, on line {start_line(chain, 0)}, is the odd one out"
    return f"; the chain breaks at line {start_line(chain, at + 1)}"
