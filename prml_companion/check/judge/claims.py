"""Judge one claim in one reading, so that neither an empty nor a guessed result misleads."""

from dataclasses import replace

from ..diagnostics import NOWHERE, Code, Problem, Span
from ..diagnostics import messages as say
from ..meaning import terms
from ..meaning.chains import Chain
from ..meaning.claims import Claim, Model
from ..meaning.dependence import definition_of, mentioned, reach
from ..meaning.emptiness import generalised
from .outcomes import Outcome
from .trials import Trials


def judge_claim(chain: Chain, at: int, trials: Trials, strict: bool) -> Outcome:
    outcome = _judge_claim(chain, at, trials, strict)
    if outcome.code == Code.SHAPE and (name := _of_unknown_size(chain.model)):
        return outcome.doubted(say.SIZE_UNSAID(name=name))
    return outcome


def _of_unknown_size(model: Model) -> str | None:
    r"""After ``w \sim N(0, cI)`` alone, w is drawn as a scalar for want of a size."""
    for name, draw in model.draws.items():
        law = draw.source
        if not isinstance(law, terms.Density) or draw.shape:
            continue
        if isinstance(law.parameters[0], terms.Number) and terms.Identity() in law.walk():
            return name
    return None


def _judge_claim(chain: Chain, at: int, trials: Trials, strict: bool) -> Outcome:
    try:
        claim = chain.claim(at)
    except Problem as problem:
        return Outcome.of(problem)
    outcome = _without_emptiness(claim, trials, strict)
    if outcome.fails and _is_antiderivative(claim):
        outcome = outcome.doubted(say.ANTIDERIVATIVE())
    return replace(outcome, rests_on=_origins(claim))


def _origins(claim: Claim) -> tuple[Span, ...]:
    used = list(reach(claim.left, claim.right))
    heads = {term.head for term in used if isinstance(term, terms.Table)}
    names = mentioned(claim.model, claim.left, claim.right) | heads
    origins = {span for name in names for span in claim.model.origins.get(name, ())}
    origins |= {definition.origin for definition in map(definition_of, used) if definition}
    return tuple(sorted(origins - {NOWHERE}))


def _without_emptiness(claim: Claim, trials: Trials, strict: bool) -> Outcome:
    wider = generalised(claim)
    if wider is None:
        return trials.judge(claim)
    outcome = trials.judge(wider.claim).taking(wider.words)
    if outcome.holds or (outcome.fails and wider.is_meant):
        return outcome
    plain = trials.judge(claim)
    return (
        plain if plain.fails and (wider.is_on_both_sides or strict) else Outcome.of(wider.problem)
    )


def _is_antiderivative(claim: Claim) -> bool:
    """Whether a side is an integral without limits whose variable is free on the other side."""
    signs_of_a_marginal = (terms.Integral, terms.Expectation, terms.Table, terms.Density)
    for side, other in ((claim.left, claim.right), (claim.right, claim.left)):
        if isinstance(side, terms.Integral) and side.over is None and not side.over_states:
            parts = list(other.walk())
            if side.variable in parts and not any(
                isinstance(part, signs_of_a_marginal) for part in parts
            ):
                return True
    return False
