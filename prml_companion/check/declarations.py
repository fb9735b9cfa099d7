"""Enter symbols, families and functions in a scope."""

from .errors import CheckError
from .grammar import parse
from .grammar.names import Name, as_name, read_scripts, single_letter
from .grammar.own_functions import DENSITY_HEADS
from .grammar.sets import read_set
from .nodes import Node, node, number
from .scope import Draw, Family, Function, Scope, other_weight
from .tokens import DOTS, Token, Tokens, inside, spelled, split

REAL = Draw(node("real", ()))


def size_of(tokens: Tokens, scope: Scope) -> Node:
    """Parse a size; a new letter in it, or one known only to be real, becomes a size."""
    at = 0
    while at < len(tokens):
        name, end = read_scripts(tokens, at + 1, tokens[at])
        if tokens[at].kind == "letter":
            key = name._replace(sup=None).key
            meaning = scope.symbols.get(key, REAL)
            if isinstance(meaning, Draw) and meaning.domain == REAL.domain:
                scope.symbols[key] = Draw(node("size", ()), meaning.bounds)
                scope.parsed.clear()
        at = end
    return parse(tokens, scope)


def set_of(tokens: Tokens, scope: Scope) -> Draw:
    return read_set(tokens, lambda part: parse(part, scope), lambda part: size_of(part, scope))


def names_in(tokens: Tokens) -> list[Name | None]:
    """A list of names, with None for dots; empty if it is anything else."""
    parts = split(inside(tokens, (r"\{",)) or tokens, (",",))
    names = [as_name(part) for part in parts]
    complete = all(name or spelled(part) == DOTS for name, part in zip(names, parts, strict=True))
    return names if complete else []


def declare_all(tokens: Tokens, draw: Draw, scope: Scope) -> list[str]:
    """Declare each of a list of symbols and families. Returns their keys and stems."""
    names = names_in(tokens)
    keys = []
    while None in names:
        at = names.index(None)
        first, last = [None, *names][at], [*names, None][at + 1]
        low, high = (next(name.stems(), None) if name else None for name in (first, last))
        if not low or not high or low[0] != high[0]:
            raise CheckError("write a family as x_1, \\dots, x_N")
        start = at - 1
        while start and (earlier := names[start - 1]) and next(earlier.stems(), [""])[0] == low[0]:
            start, low = start - 1, next(earlier.stems())
        keys.append(declare_family(low[0], draw, (low[1][0], high[1][0]), scope))
        del names[start : at + 2]
    for name in filter(None, names):
        squared = spelled(name.sup or ()) == "2"
        positive = Draw(draw.domain, ((">", number(0)),)) if squared else draw
        keys.append(declare_name(name._replace(sup=None) if squared else name, positive, scope))
    return keys


def declare_family(stem: str, draw: Draw, ends: tuple[Tokens, Tokens], scope: Scope) -> str:
    extent = size_of(ends[0], scope), size_of(ends[1], scope)
    scope.forget(stem)
    scope.families[stem] = Family(draw, extent=extent)
    return stem


def is_index(letter: str | None, scope: Scope) -> bool:
    return scope.domain_of(letter or "") == "integer"


def declare_name(
    name: Name, meaning: Draw | Node, scope: Scope, uses: frozenset[str] | None = None
) -> str:
    """Give a name its meaning; where its subscript can be an index, a whole family too.

    ``uses`` holds the letters of a definition: only those can be its indices.
    """
    stem, slots = next(name.stems(), ("", []))
    letters = tuple(filter(None, map(single_letter, slots)))
    indexed = (
        bool(slots)
        and len(set(letters)) == len(slots)
        and (uses is None or uses.issuperset(letters))
    )
    explicit = indexed and all(is_index(letter, scope) for letter in letters)
    earlier = scope.families.get(stem)
    if explicit or (indexed and (not earlier or _gives_way(earlier, letters, uses, scope))):
        bounds = dict(scope.symbols[letters[0]].bounds) if explicit else {}  # type: ignore[union-attr]
        ranged = len(letters) == 1 and uses is None and {r"\ge", r"\le"} <= set(bounds)
        extent = (bounds[r"\ge"], bounds[r"\le"]) if ranged else None
        if explicit or not earlier or not earlier.implicit or uses is not None:
            scope.forget(stem)
        scope.families[stem] = Family(
            meaning, letters, extent, implicit=uses is None and not explicit
        )
    scope.forget(name.key)
    if name.key not in DENSITY_HEADS:
        scope.functions.pop(name.key, None)
    if explicit:
        return stem
    scope.symbols[name.key] = meaning
    if slots:
        scope.special_members[stem] = {
            **scope.special_members.get(stem, {}),
            name.key: tuple(slots),
        }
    return name.key


def _gives_way(
    earlier: Family, letters: tuple[str, ...], uses: frozenset[str] | None, scope: Scope
) -> bool:
    """Whether x_n replaces a family, or is one more symbol beside it, as x_N would be."""
    if uses is None:
        return earlier.implicit
    return (
        earlier.implicit or earlier.indices == letters or not any(map(scope.symbols.get, letters))
    )


def drawn_under(name: Name, scope: Scope) -> str | None:
    """The key or stem of the draw that a name is, or is an entry of."""
    name = name._replace(sup=None) if spelled(name.sup or ()) == "2" else name
    if name.key in scope.symbols:
        return name.key
    slots = next(name.stems(), ("", []))[1]
    if (
        not slots
        or not all(map(single_letter, slots))
        or scope.domain_of(spelled(slots[0])) == "size"
    ):
        return None
    whole = name._replace(sub=None).key
    for key in (next(name.stems())[0], other_weight(whole), whole):
        family, meaning = scope.families.get(key), scope.symbols.get(key)
        if (family and not family.implicit) or (
            isinstance(meaning, Draw) and meaning.domain.args[0]
        ):
            return key
    return None


def declare_function(left: Tokens, codomain: Tokens, scope: Scope) -> None:
    """``f : A \\to B`` makes f an arbitrary smooth function."""
    heads, domain = split(left, (":",))[:2]
    parameters = tuple([Token("letter", f"#{k}")] for k in range(len(split(domain, (r"\times",)))))
    arguments = [node("symbol", parameter[0].text) for parameter in parameters]
    for name in filter(None, names_in(heads)):
        body = node("arbitrary", name.key, set_of(codomain, scope), *arguments)
        scope.forget(name.key)
        scope.functions[name.key] = (Function(parameters, len(parameters), body),)


def add_function(key: str, function: Function, scope: Scope) -> None:
    """A density joins the others of its name; any other function replaces them."""

    def signature(other: Function) -> tuple[int, list[str]]:
        return other.before_bar, list(map(spelled, other.parameters))

    overloaded = key in DENSITY_HEADS or function.before_bar < len(function.parameters)
    earlier = scope.functions.get(key, ()) if overloaded else ()
    scope.functions[key] = (*(f for f in earlier if signature(f) != signature(function)), function)
    scope.parsed.clear()
