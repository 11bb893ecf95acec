"""Whether a trial repeats another's finding in a different population, or is only a copy of it.

Copies are found from published figures alone. A sketch of the outcomes, such as MinHash, would find
more, but whoever knows most of a trial's outcomes could work out the rest from it.
"""

import math
from collections.abc import Iterator
from fractions import Fraction

from eba.core.estimate import Estimate
from eba.trials.analysis.results import Analysis, ArmEffect, EffectLabel, NumbersRead
from eba.trials.claims.claim import ClaimFile, EarlierClaim
from eba.trials.plans.plan import NO_ACTION
from eba.trials.plans.registration import PlanHistory

BY_CHANCE = 0.001
"""Equal totals mark a copy only if distinct trials would tie with less than this chance."""
_FINEST_STEP = 10_000


def why_a_copy(one: Analysis, other: Analysis, *, distinct: bool = False) -> str | None:
    """A phrase to put before the other claim's name. With `distinct`, only hashes are compared."""
    if one.data and other.data and one.data.hash == other.data.hash:
        return "rests on the same data as"
    if distinct:
        return None
    if set(_t_values(one)) & set(_t_values(other)):
        return "has exactly the same result as"
    if set(_distinctive_arms(one)) & set(_distinctive_arms(other)):
        return "has an arm with exactly the same size and mean as"
    return None


def _numeric(claim: Analysis) -> Iterator[tuple[ArmEffect, Estimate, float]]:
    """Each primary effect on a number, with its error. Counts of yes and no can agree by chance."""
    for row in claim.primaries:
        if row.kind == "number" and isinstance(row.effect.estimate, Estimate) and row.effect.se:
            yield row, row.effect.estimate, row.effect.se


def _t_values(claim: Analysis) -> Iterator[tuple[int, str]]:
    """Each n and t value. They stay the same if the file is saved again, shuffled or rescaled."""
    for _, effect, se in _numeric(claim):
        if effect.value:
            yield effect.n, f"{effect.value / se:.6e}"


def _distinctive_arms(claim: Analysis) -> Iterator[tuple[int, float]]:
    """The size and mean of each arm whose outcomes are too fine-grained to tie by chance."""
    if claim.flow is None or claim.data is None:
        return
    sizes = {arm.arm: arm.analysed for arm in claim.flow.arms}
    # Claims of release 0.1.0 do not say which values were read.
    read = claim.data.outcomes or ()
    coarse = {each.outcome for each in read if isinstance(each, NumbersRead) and each.values}
    for row, _, se in _numeric(claim):
        for arm, mean in (NO_ACTION, row.control_mean), (row.arm, row.arm_mean):
            size = sizes.get(arm)
            if isinstance(size, int) and mean is not None and row.outcome not in coarse:
                step = 1 / Fraction(size * mean).limit_denominator(_FINEST_STEP).denominator
                # Two totals differ by about the size times the effect's error.
                if step <= BY_CHANCE * math.sqrt(2 * math.pi) * size * se:
                    yield size, mean


def compare_with(other: ClaimFile, analysis: Analysis, difference: str | None) -> EarlierClaim:
    """`difference` is how the user says that the two populations differ."""
    incomparable = _why_incomparable(analysis, other)
    pairs = [] if incomparable else _verdicts(analysis, other)
    return EarlierClaim(
        claim=other.digest,
        population=other.claim.population,
        headline=other.claim.headline,
        found_harm=not incomparable and bool(other.claim.harms_found),
        contradicts=any({*pair} == {"benefit", "harm"} for pair in pairs),
        difference=difference,
        reason=incomparable or _why_no_repeat(pairs) or _why_alike(analysis, other, difference),
    )


def _why_incomparable(analysis: Analysis, other: ClaimFile) -> str | None:
    if other.evidence_level not in ("P4", "P5"):
        return f"it is at {other.evidence_level}, below P4"
    if not analysis.plan or not analysis.primaries:
        return "this analysis lacks a plan or outcomes"
    if why := why_a_copy(analysis, other):
        return f"it {why} this trial"
    if other.plan and _names_of(analysis.plan) & _names_of(other.plan):
        return "it has the same plan or the same outside registration, so it is the same trial"
    agent = analysis.plan.content.agent.hash
    if agent is None or agent != other.claim.agent_hash:
        return "the two plans do not name the same agent's hash"
    ours, theirs = analysis.primaries[0], other.primaries[0]
    if _outcome_of(ours) != _outcome_of(theirs):
        return "its primary outcome has another name, unit, kind or direction"
    return None


def _outcome_of(label: EffectLabel) -> list[str]:
    return [_plain(each) for each in (label.outcome, label.unit, label.kind, label.better)]


def _names_of(plan: PlanHistory) -> set[str]:
    return {plan.hash, *(_plain(f"{o.registry} {o.id}") for o in plan.outsides)}


def _verdicts(analysis: Analysis, other: ClaimFile) -> list[tuple[str, str]]:
    """Of the same arms. Where there are several, an arm is known by its name."""
    ours, theirs = ({row.arm: row.verdict for row in a.primaries} for a in (analysis, other))
    if len(ours) == len(theirs) == 1:
        return list(zip(ours.values(), theirs.values(), strict=True))
    return [(verdict, theirs.get(arm, "untried")) for arm, verdict in ours.items()]


def _why_no_repeat(pairs: list[tuple[str, str]]) -> str | None:
    """The level applies to the whole claim, so every finding in it must be a repeat."""
    for ours, theirs in pairs:
        if ours != "inconclusive" and ours != theirs:
            return f"the verdict is {ours} here and {theirs} there"
    if all(ours == "inconclusive" for ours, _ in pairs):
        return "this trial is inconclusive, so it repeats no finding"
    return None


def _why_alike(analysis: Analysis, other: ClaimFile, difference: str | None) -> str | None:
    population = analysis.plan.content.population if analysis.plan else None
    if _plain(population) == _plain(other.claim.population):
        return "the two plans name the same population"
    if not difference:
        return "no material difference between the populations is declared (--population-differs)"
    return None


def _plain(text: str | None) -> str:
    return " ".join((text or "").casefold().split()).rstrip(".")
