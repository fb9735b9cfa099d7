"""Decide which unknowns of a step are random, and what its expectations and densities mean."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from ...diagnostics import messages as say
from .. import names, terms
from ..claims import Law, Model
from ..dependence import free, name_of, names_in, reach
from ..terms import RUNNING, Draw, Term
from .guesses import Guess
from .hints import Hints
from .lowering import Pass, index_letters
from .rewriting import substituted

_MOST_VARIABLES = 5  # in one expectation that is written out as sums


def _outside_means(term: Term) -> set[str]:
    if isinstance(term, terms.Expectation):
        return names_in(*term.given)
    if isinstance(term, terms.Member | terms.Symbol):
        return names_in(term)
    found = set[str]().union(*map(_outside_means, term.children))
    return found - {name_of(term.variable)} if isinstance(term, terms.Binder) else found


class Averaging(Pass):
    """For the sides of one step.

    Where all expectations are alike, each is a mean over the same few outcomes. Otherwise they are
    written out as sums against an arbitrary density, so that conditions and subscripts count.
    ``laws`` are densities without a point, by the variables that the note gives them to.
    """

    def __init__(
        self, sides: list[Term], hints: Hints, laws: Mapping[str, terms.Density], guess: Guess
    ) -> None:
        super().__init__()
        self._hints, self._laws = hints, laws
        self._parts = parts = list(reach(*sides))
        means = [part for part in parts if isinstance(part, terms.Expectation)]
        fixed = index_letters(parts) | names_in(*self._limits(), *laws.values())
        inside = names_in(*(mean.body for mean in means)) - fixed - {RUNNING}
        named = {key for mean in means for key in mean.over}
        outside = set[str]().union(*map(_outside_means, sides))
        said = {name for name in inside if hints.said(name, "random") or name in laws}
        likely = said | {name for name in inside if hints.spelling(name).letter in ("X", "Y", "Z")}
        if likely and "constant" in guess.narrowings:
            inside = likely | inside & named
        self.random = inside - outside | inside & named
        self._events = [e for part in parts if isinstance(part, terms.Chance) for e in part.own]
        are_alike = len({(mean.over, mean.given) for mean in means}) < 2
        self._writes_out = (
            not guess.has_one_mean and not laws and (bool(self._events) or not are_alike)
        )
        self.used_laws: dict[str, terms.Density] = {}

    def _limits(self) -> Iterator[Term]:
        for part in self._parts:
            if isinstance(part, terms.Series) and isinstance(part.over, tuple):
                yield from (part.variable, *part.over)

    def _label(self, name: str) -> str:
        return names.variable_label(self._hints.spelling(name))

    def changed(self, term: Term) -> Term:
        if not isinstance(term, terms.Expectation):
            return term
        if self._writes_out:
            return self._written_out(term)
        self.used_laws |= {n: self._laws[n] for n in names_in(term.body) if n in self._laws}
        return terms.Expectation(term.body, span=term.span)

    def _written_out(self, mean: terms.Expectation) -> Term:
        body = mean.body
        given = tuple(_unsquared(g) for g in mean.given if isinstance(g, terms.Event))
        present = free(Model(), body)
        is_of_density = {event.label for event in self._events}
        random = self.random & present - names_in(*given)
        likely = {n for n in random if self._label(n) in is_of_density} if self._events else random
        over = present.intersection(mean.over) or likely or random
        variables = list(dict.fromkeys(part for part in body.walk() if name_of(part) in over))
        is_summed_inside = not names_in(*variables) <= present
        if len(variables) > _MOST_VARIABLES or is_summed_inside:
            raise say.UNLIKE_MEANS(mean.span)
        for at, variable in enumerate(variables):  # X is the x of a density
            twins = (
                e.value for e in self._events if e.label == self._label(name_of(variable) or "")
            )
            twin = next((t for t in twins if isinstance(t, terms.Symbol)), None)
            if twin and isinstance(variable, terms.Symbol) and twin.key not in present:
                body, variables[at] = substituted(body, {variable.key: twin}), twin
        events = tuple(terms.Event(self._label(name_of(v) or ""), v) for v in variables)
        head = "p" if present.issuperset(mean.over) or not mean.over else ",".join(mean.over)
        body = terms.Multiply((terms.Chance(head, events, given), body)) if events else body
        for variable in variables:
            body = terms.WeightedSum(variable, body, span=mean.span)
        return body

    def enter(self, sides: list[Term], model: Model) -> None:
        """Put in the model the laws and the measures that the changed sides need."""
        parts = list(reach(*sides))
        averaged = names_in(*(part for part in parts if isinstance(part, terms.Expectation)))
        for name in sorted(self.random & averaged):
            model.laws.setdefault(name, Law(None))
        for name, law in self.used_laws.items():
            if name in averaged:
                model.laws[name] = Law(law)
                if RUNNING not in name:
                    model.draws[name] = Draw("support", source=law)
        for part in parts:
            if isinstance(part, terms.WeightedSum | terms.Series):
                for label, measure in _measures(part):
                    model.measures.setdefault(label, measure)


def _unsquared(event: terms.Event) -> terms.Event:
    """To know a variance is to know its root."""
    match event.value:
        case terms.Power(terms.Symbol() as root, terms.Number(2)):
            return terms.Event(event.label, root)
    return event


def _measures(total: terms.WeightedSum | terms.Series) -> Iterator[tuple[str, Term]]:
    """The variables of the densities in a sum that the sum runs over."""
    densities = (part for part in total.body.walk() if isinstance(part, terms.Chance))
    for event in (event for density in densities for event in density.own):
        if isinstance(total, terms.WeightedSum):
            if event.value == total.variable:
                yield event.label, total.variable
        elif (
            total.is_sum and isinstance(total.over, tuple) and total.variable in event.value.walk()
        ):
            index = {name_of(total.variable) or "": terms.Symbol(RUNNING)}
            yield (
                event.label,
                terms.Stack((terms.Run(*total.over, substituted(event.value, index)),)),
            )


def listed_values(sides: Iterable[Term]) -> dict[str, Term]:
    """By label, the values such as C_1 and C_2 that densities are taken at, but never together."""
    values: dict[str, dict[Term, None]] = {}
    together = set()
    for density in (part for part in reach(*sides) if isinstance(part, terms.Chance)):
        labels = Counter(event.label for event in density.own + density.given)
        together |= {label for label, count in labels.items() if count > 1}
        for event in density.own:
            values.setdefault(event.label, {})[event.value] = None
    return {
        label: terms.Stack(tuple(own))
        for label, own in values.items()
        if len(own) > 1 and label not in together and not index_letters(reach(*own)) & set("ijkn")
    }
