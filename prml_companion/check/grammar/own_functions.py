"""Calls of a note's own functions and densities.

As in PRML, ``p`` names many densities, which the names of its arguments tell apart. One that was
never defined follows from those that were, by the sum and product rules.
"""

from ..errors import CheckError, UndeclaredError
from ..nodes import Node, node, walk
from ..scope import Function, other_weight
from ..tokens import DOTS, Tokens, spelled, split
from .arguments import bar_split
from .names import Name, as_name, index_slots
from .parser import Parser, product

DENSITY_HEADS = ("p", "P", "Pr", r"\mathbb{P}")


def own_call(parser: Parser, name: Name, arguments: Tokens) -> Node | None:
    """The call's tree, or None if the name is not a function here."""
    scope = parser.scope
    own, given = bar_split(arguments)
    variables = given or all(as_name(split(part, ("=",))[0]) for part in own)
    if name.key in DENSITY_HEADS and parser.known(name.key) and not variables:
        return None  # p is a number too, as in p(1 - p)
    functions, index = scope.functions.get(name.key, ()), None
    indexed = any(token.text in parser.indices for token in name.sub or ())
    for stem, slots in name.stems():
        if stem in scope.functions and (indexed or not functions):
            functions, index = scope.functions[stem], slots[0]
    if not functions and not parser.known(name.key):
        functions = scope.functions.get(other_weight(name.key), ())
    whole = name._replace(sub=None).in_other_weight()
    if not functions and name.sub and whole.letter.bold and whole.key in scope.functions:
        array = own_call(parser, whole, arguments)
        return node("entry", array, parser.index_nodes(index_slots(name.sub)))
    by_name = name.key in DENSITY_HEADS or len(functions) > 1
    scored = [
        (score, order, function)
        for order, function in enumerate(functions)
        if (score := _fit(parser, function, own, given, by_name)) is not None
    ]
    if scored:
        best = max(scored)
        if sum(score == best[0] for score, _, _ in scored) > 1:
            raise CheckError(f"{name.key}({spelled(arguments)}) fits several definitions")
        return _applied(parser, best[2], own + given, index)
    if scope.joint and scope.joint.head == name.key and _all_in_joint(parser, own + given):
        return node("table", parser.listed(own), parser.listed(given))
    if functions and by_name:
        return _derived(parser, name, functions, own, given)
    if functions:
        raise CheckError(f"{name.key} was defined with other arguments")
    if name.key in DENSITY_HEADS and (given or not parser.known(name.key)):
        raise UndeclaredError(f"{name.key}({spelled(arguments)})")
    return None


def _all_in_joint(parser: Parser, arguments: list[Tokens]) -> bool:
    assert parser.scope.joint is not None
    variables = [item.args[3] if item.op == "run" else item for item in parser.listed(arguments)]
    return all(variable.args[0] in parser.scope.joint.names for variable in variables)


def _core(name: Name) -> str:
    """The letter without its accent."""
    text = name.letter.text
    return text if text.startswith(r"\math") else text.rstrip("}").rpartition("{")[2]


def _fit(
    parser: Parser, function: Function, own: list[Tokens], given: list[Tokens], by_name: bool
) -> int | None:
    """How closely the arguments' names match the parameters', or None if they do not."""
    if len(own) != function.before_bar or len(own + given) != len(function.parameters):
        return None
    score = 0
    for at, (argument, parameter) in enumerate(zip(own + given, function.parameters, strict=True)):
        argument = split(argument, ("=",))[0]
        name, formal = as_name(argument), as_name(parameter)
        if (
            name
            and formal
            and by_name
            and name.letter.bold != formal.letter.bold
            and parser.known(name.key)
            and parser.known(formal.key)
        ):
            return None
        if spelled(argument) == spelled(parameter):
            score += 2
        elif parameter[0].text.startswith("#") or (
            spelled(argument) in parser.indices
            and parser.scope.domain_of(spelled(parameter)) == "integer"
        ):
            score += (
                1  # any argument suits an arbitrary function, and any index a discrete variable
            )
        elif name and formal and _core(name) == _core(formal):
            is_member = not parser.known(name.key) and any(
                stem in parser.scope.families or other_weight(stem) in parser.scope.families
                for stem, _ in name.stems()
            )
            indexed = any(token.text in parser.indices for token in name.sub or ())
            if by_name and not (is_member or indexed or at >= len(own)):
                return None
            score += 1
        elif (
            name
            and by_name
            and name.letter.text != "#argument"
            and at < len(own)
            or name
            and by_name
            and _is_variable(parser, name)
        ):
            return None
    return score


def _is_variable(parser: Parser, name: Name) -> bool:
    """Whether some density of the note has this name before its bar."""
    return any(
        (formal := as_name(parameter)) and formal.letter.text == name.letter.text
        for head in DENSITY_HEADS
        for function in parser.scope.functions.get(head, ())
        for parameter in function.parameters[: function.before_bar]
    )


def _with_index_shifted(parser: Parser, function: Function, arguments: list[Tokens]) -> Node | None:
    """After ``f(z_n) := ...``, the call ``f(z_{n-1})`` is the whole definition at n - 1."""
    try:
        formal, actual = (parser.listed(list(parts)) for parts in (function.parameters, arguments))
    except CheckError:
        return None
    pairs = tuple(zip(formal, actual, strict=False))
    if formal == actual or any(
        a.op != "member" or b.op != "member" or a.args[0] != b.args[0] for a, b in pairs
    ):
        return None
    if len({part for own in formal for part in walk(own.args) if part.op == "symbol"}) > 1:
        return None
    for own, given in pairs:
        letter = own.args[1][0]
        if letter.op == "symbol" and parser.scope.domain_of(letter.args[0]) != "size":
            return node("shifted", letter.args[0], given.args[1][0], pairs, function.body)
    return None


def _applied(
    parser: Parser, function: Function, arguments: list[Tokens], index: Tokens | None = None
) -> Node:
    if index is None and (shifted := _with_index_shifted(parser, function, arguments)):
        return shifted
    body, pairs = function.body, []
    if index is not None:
        body = node("indexed", function.index, *parser.index_nodes([index]), body)
    for argument, parameter in zip(arguments, function.parameters, strict=True):
        if [token[:2] + (token.bold,) for token in argument] != [
            t[:2] + (t.bold,) for t in parameter
        ]:
            formal = as_name(parameter)
            if formal is None or DOTS in map(spelled, function.parameters):
                raise CheckError(f"nothing else can stand for {spelled(parameter)}")
            key = (formal if formal.sup_is_label else formal._replace(sup=None)).key
            if formal.sub is None:
                target = parser.binder(parameter)[0]
            else:
                target = parser.parse(parameter, (key,))
            pairs.append((target, parser.parse(split(argument, ("=",))[-1])))
    return node("with", body, tuple(pairs))


def _derived(
    parser: Parser,
    name: Name,
    functions: tuple[Function, ...],
    own: list[Tokens],
    given: list[Tokens],
) -> Node:
    """p(own, given) / p(given), each a product of factors summed over their other variables."""
    written = "|".join(",".join(map(spelled, parts)) for parts in (own, given) if parts)
    missing = UndeclaredError(f"{name.key}({written})")
    values = [pair for part in own + given if len(pair := split(part, ("=",))) == 2]
    own_names, given_names = (
        [spelled(split(p, ("=",))[0]) for p in parts] for parts in (own, given)
    )

    def marginal(wanted: list[str]) -> Node | None:
        chosen: list[Function] = []
        queue = list(wanted)
        covered: dict[str, Tokens] = {}
        while queue:
            variable = queue.pop(0)
            candidates = [
                function
                for function in functions
                if variable in map(spelled, function.parameters[: function.before_bar])
                and not any(
                    spelled(p) in covered for p in function.parameters[: function.before_bar]
                )
                and not _closes_cycle(function, chosen)
            ]
            if variable in covered or not candidates:
                if variable in own_names and variable not in covered:
                    raise missing
                continue
            factor = max(candidates, key=lambda f: sum(spelled(p) in wanted for p in f.parameters))
            chosen.append(factor)
            covered |= {spelled(p): p for p in factor.parameters[: factor.before_bar]}
            queue += map(spelled, factor.parameters[factor.before_bar :])
        if not chosen:
            return None
        tree = product([factor.body for factor in chosen])
        for variable, tokens in covered.items():
            if variable not in wanted:
                tree = node("integral", _variable(parser, tokens), None, tree)
        return tree

    # A condition that is no variable or parameter of any density would be silently ignored.
    mentioned = {spelled(parameter) for function in functions for parameter in function.parameters}
    if not mentioned.issuperset(own_names + given_names):
        raise missing
    joint, evidence = marginal(own_names + given_names), marginal(given_names)
    own_variables = tuple(_variable(parser, split(part, ("=",))[0]) for part in own if evidence)
    tree = node("posterior", joint, evidence, own_variables) if evidence else joint
    return node("with", tree, tuple((parser.parse(x), parser.parse(a)) for x, a in values))


def _variable(parser: Parser, tokens: Tokens) -> Node:
    """A variable of a density. An undeclared label such as the class C_k stands for its index."""
    try:
        return parser.parse(tokens)
    except UndeclaredError:
        name = as_name(tokens)
        if not name or not name.sub or parser.scope.domain_of(spelled(name.sub)) != "integer":
            raise
        return parser.parse(name.sub)


def _closes_cycle(candidate: Function, chosen: list[Function]) -> bool:
    """Whether one of the candidate's conditions already depends on one of its variables."""
    own = set(map(spelled, candidate.parameters[: candidate.before_bar]))
    ancestors = set(map(spelled, candidate.parameters[candidate.before_bar :]))
    for _ in chosen:
        for function in chosen:
            if ancestors.intersection(map(spelled, function.parameters[: function.before_bar])):
                ancestors.update(map(spelled, function.parameters[function.before_bar :]))
    return bool(own & ancestors)
