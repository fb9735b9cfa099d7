"""What a term depends on, through the definitions that it uses."""

from collections.abc import Iterator

from . import terms
from .claims import Model
from .terms import Definition, Term


def definition_of(term: Term) -> Definition | None:
    return getattr(term, "definition", None)


def name_of(term: Term) -> str | None:
    """The key of a symbol, or the stem of a member."""
    return getattr(term, "key", None) or getattr(term, "stem", None)


def reach(*roots: Term) -> Iterator[Term]:
    """Every term in these, and in the definitions that they use."""
    waiting, seen = list(roots), set()
    while waiting:
        for term in waiting.pop().walk():
            yield term
            if (definition := definition_of(term)) and definition not in seen:
                seen.add(definition)
                waiting.append(definition.body)


def names_in(*roots: Term) -> set[str]:
    return set(filter(None, map(name_of, reach(*roots))))


def mentioned(model: Model, *roots: Term) -> set[str]:
    """The names in some terms, and those that their values may rest on in turn."""
    found = list(reach(*roots))
    averages = any(isinstance(term, terms.Expectation) for term in found)
    names: set[str] = set()
    waiting = set(filter(None, map(name_of, found)))
    while waiting:
        names.add(name := waiting.pop())
        family = model.families.get(name)
        more: list[Term] = [symbol for symbol, _ in family.specials] if family else []
        more += model.dependent.get(name, ())
        for key, law in model.laws.items() if averages else ():
            if name == (key if isinstance(key, str) else key[0]):
                more += [law.density] if law.density else []
                more += map(terms.Symbol, law.group)
        waiting |= names_in(*more) - names
    return names


def target_of(variable: Term) -> str | None:
    """The name whose value changes when a variable is set, as x does when x_i or x^2 is."""
    match variable:
        case terms.Symbol(definition=Definition(body=terms.Block(source=source))):
            return target_of(source) or variable.key
        case terms.Entry(array=inner) | terms.Power(base=inner) | terms.Transpose(operand=inner):
            return target_of(inner)
        case terms.Run(template=inner):
            return target_of(inner)
    return name_of(variable)


def free(model: Model, root: Term) -> frozenset[str]:
    """The names whose values a term needs: those that are not summed, integrated or averaged."""
    known: dict[Definition, frozenset[str]] = {}

    def of(*parts: Term) -> frozenset[str]:
        return frozenset().union(*map(one, parts))

    def one(term: Term) -> frozenset[str]:
        inside: frozenset[str] = frozenset()
        if definition := definition_of(term):
            if definition not in known:
                known[definition] = inside  # for a definition that uses itself
                known[definition] = one(definition.body)
            inside = known[definition]
        match term:
            case terms.Call(pairs=pairs) | terms.Substitution(pairs=pairs):
                inside |= one(term.body) if isinstance(term, terms.Substitution) else set()
                bound = {
                    variable.key for variable, _ in pairs if isinstance(variable, terms.Symbol)
                }
                return inside - bound | of(*(argument for _, argument in pairs))
            case _ if isinstance(term, terms.Binder):
                own = term.variable.key if isinstance(term.variable, terms.Symbol) else None
                return of(*term.children) - {own}
            case terms.Expectation(body=body, given=given):
                return frozenset(n for n in one(body) if not model.is_random(n)) | of(*given)
        return inside | of(*term.children) | frozenset(filter(None, [name_of(term)]))

    return one(root) - {terms.RUNNING}


def unknowns(model: Model, *roots: Term) -> frozenset[str]:
    """The drawn names that terms need, apart from sizes and indices."""
    names = frozenset().union(*(free(model, root) for root in roots))
    return frozenset(name for name in names if model.draw_of(name) and not model.is_whole(name))
