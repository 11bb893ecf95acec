"""The evidence level that a trial earns, and what the next level needs.

What EBA checked is kept apart from what it was only told.
"""

import re
from collections.abc import Iterator
from datetime import date

from eba.core.text import counted
from eba.trials.analysis.results import Analysis, Data, SampleRatio
from eba.trials.claims.claim import EarlierClaim
from eba.trials.claims.phrases import clause, listed
from eba.trials.claims.receipts import Receipts
from eba.trials.fields import EvidenceLevel
from eba.trials.plans.plan import Role
from eba.trials.plans.registration import Amendment, OutsideRegistration, PlanHistory

# The amendments that leave the primary analysis alone. Any field that is not listed touches it.
# To drop or change a secondary outcome or a subgroup could take a harm out of the claim.
_HARMLESS_AMENDMENT = re.compile(
    r"(secondary|subgroups)\[\d+\]: .* was added$"
    r"|(title|witnesses|operator|operator_key|power|consent\.(basis|rights)"
    r"|arms\[\d+\]\.description)[.:\[]"
)


def timely_registration(analysis: Analysis) -> OutsideRegistration | None:
    """The outside registration of the latest version that has one from before assignment."""
    plan, first = analysis.plan, _first_assignment(analysis)
    return _latest_before(first, plan) if plan and first else None


def _first_assignment(analysis: Analysis) -> date | None:
    return analysis.data.first_assignment if analysis.data else None


def _latest_before(day: date, plan: PlanHistory) -> OutsideRegistration | None:
    timely = [each for each in plan.outsides if each.date < day]
    return min(timely, key=lambda each: len(_amendments_since(each, plan)), default=None)


def _registration_needs(plan: PlanHistory, first: date | None) -> Iterator[str]:
    """Whether the analysis was fixed, where others can see it, before anyone was assigned."""
    if not plan.registered:
        yield "a registered plan (eba trial register)"
    if first is None:
        yield "the date of the first assignment (design.assigned_on or design.first_assignment)"
    if not (outsides := plan.outsides):
        yield (
            "an outside registration of the plan's hash, dated before the first assignment "
            "(eba trial register --registry --id --date)"
        )
    elif first and (timely := _latest_before(first, plan)):
        since = _amendments_since(timely, plan)
        since += [amendment for amendment in plan.amendments if amendment.day >= first]
        changes = [change for amendment in since for change in amendment.changes]
        if touching := [change for change in changes if not _HARMLESS_AMENDMENT.match(change)]:
            fields = ", ".join(dict.fromkeys(change.partition(":")[0] for change in touching))
            yield (
                "a primary analysis that was fixed, and registered outside, before the first "
                f"assignment; later amendments changed {fields}"
            )
    elif first:
        earliest = min(each.date for each in outsides)
        yield (
            f"an outside registration dated before the first assignment ({first}); "
            f"this one is dated {earliest}"
        )


def _amendments_since(outside: OutsideRegistration, plan: PlanHistory) -> list[Amendment]:
    """By their order in the record, since the local clock's times cannot be trusted."""
    since: list[Amendment] = []
    for amendment in plan.amendments:
        since = [] if amendment.hash == outside.hash else [*since, amendment]
    return since


MEANINGS = {
    "P0": "a plan or a simulation, which does not show that anything was done",
    "P1": "a witness's receipt that an authorised action ran, which does not show that anything "
    "changed",
    "P2": "a witness's reading of a changed state, which does not show that anyone is better off",
    "P3": "an outcome measured on people, which does not establish that the action caused it",
    "P4": "a preregistered comparison with costs and harms, which does not show that it holds "
    "elsewhere",
    "P5": "a preregistered comparison repeated in a different population, which shows nothing "
    "universal",
}
_OUTCOMES = "outcomes measured on real people"


def level_of(
    analysis: Analysis, receipts: Receipts, earlier: list[EarlierClaim]
) -> tuple[EvidenceLevel, list[str]]:
    if analysis.origin == "synthetic":
        return "P0", [f"a trial that is really run: synthetic data is always P0. P3 is {_OUTCOMES}"]
    if not analysis.has_outcomes:
        if receipts.has("reading"):
            return "P2", [_OUTCOMES]
        if receipts.has("execution"):
            return "P1", ["a witness's reading of the changed state (eba trial sign --reading)"]
        return "P0", ["a witness's receipt that the action ran (eba trial sign --executed)"]
    if needs := list(_needs_of_p4(analysis)):
        return "P3", needs
    if needs := list(_needs_of_p5(earlier)):
        return "P4", needs
    return "P5", []


def _needs_of_p4(analysis: Analysis) -> Iterator[str]:
    if analysis.plan is None or analysis.exploratory:
        yield "a plan (--plan), registered outside EBA before the first assignment"
    else:
        yield from _registration_needs(analysis.plan, _first_assignment(analysis))
    if analysis.origin != "observed":
        yield 'a declared real origin of the data (origin = "observed" in the plan)'
    roles: tuple[Role, ...] = ("cost", "harm")
    for role in roles:
        rows = analysis.with_role(role)
        if not rows:
            yield f"recorded {role}s ([[{role}s]] in the plan)"
        elif blank := {row.outcome: 0 for row in rows if row.effect.estimate.value is None}:
            yield f"an estimate of every registered {role}; there is none of {listed(blank)}"
    if any(row.effect.estimate.low is None for row in analysis.primaries):
        yield "an interval for every arm's effect on the primary outcome"
    if analysis.ratio_failed:
        yield "arms whose sizes fit the planned probabilities; the sample-ratio check failed"
    for departure in analysis.primary_departures:
        yield f"no departure from the plan that touches the primary analysis: {clause(departure)}"


def _needs_of_p5(earlier: list[EarlierClaim]) -> Iterator[str]:
    if any(other.contradicts for other in earlier):
        yield "trials that agree; one named by --replicates has the opposite verdict"
    elif all(other.reason for other in earlier):
        yield (
            "another P4 claim with the same agent, outcome and finding, from a materially "
            "different population (--replicates, --population-differs)"
        )


def checked(analysis: Analysis, receipts: Receipts, earlier: list[EarlierClaim]) -> Iterator[str]:
    plan, data = analysis.plan, analysis.data
    if plan and plan.registered:
        amended = ", as amended" * bool(plan.amendments)
        yield f"The plan matches its local record of registration{amended}."
    if analysis.has_outcomes:
        yield "The estimates and counts were computed from the data with the hash shown."
    if data and data.is_as_drawn:
        yield "The people and their arms match the local record of the draw."
    if data and isinstance(ratio := analysis.sample_ratio, SampleRatio):
        fit = "fail" if ratio.failed else "pass"
        p = "" if ratio.p is None else f" (p = {ratio.p:.2g})"
        yield f"The arms' sizes {fit} the sample-ratio check{p}."
    if plan and data and timely_registration(analysis):
        source = "in the data" if data.first_assignment_from == "data" else "that the plan gives"
        yield (
            "The date given for the outside registration is before the first assignment "
            f"{source}, {data.first_assignment}."
        )
    if receipts.counted:
        yield (
            f"The signatures of {counted(len(receipts.counted), 'receipt')} hold, for this plan, "
            "under keys that it gives to witnesses and not to the operator."
        )
    for other in earlier:
        same = "" if other.reason else ", has other data, and the same agent, outcome and finding"
        yield f"The earlier claim {other.claim[:12]} matches its digest{same}."


def declared(analysis: Analysis, receipts: Receipts, earlier: list[EarlierClaim]) -> Iterator[str]:
    plan, data, origin = analysis.plan, analysis.data, analysis.origin
    if data and origin == "observed":
        yield "That the data come from real people, and are whole and unaltered."
    elif data and origin == "undeclared":
        yield "Nobody declared where the data come from. EBA takes them to be real."
    if data:
        random = "the arms were assigned at random, and that NO_ACTION got nothing extra."
        yield f"That {random}" if plan else f"With no plan, EBA assumes that {random}"
    if plan:
        yield from _of_the_plan(plan, data)
    if witnesses := dict.fromkeys(receipt.witness for receipt in receipts.counted):
        yield (
            f"That {listed(witnesses)} holds the key that signed, is independent of the operator, "
            "and signed the truth. A signature shows only which key was used."
        )
    for difference in {other.difference for other in earlier if not other.reason}:
        yield f"That the populations differ materially: {difference}"


def _of_the_plan(plan: PlanHistory, data: Data | None) -> Iterator[str]:
    yield "The population, the sites, the window, and people's consent and rights."
    if plan.content.agent.hash:
        yield "That the agent with the plan's hash is the one that acted."
    if plan.registered_at:
        first = data.first_assignment if data else None
        is_late = first is not None and plan.registered_at[:10] > first.isoformat()
        late = " That is after the first assignment." if is_late else ""
        yield f"The time of local registration, {plan.registered_at}, by its own clock.{late}"
    for outside in plan.outsides:
        yield (
            f"That {outside.registry} has held the hash {outside.hash[:12]} as "
            f"{outside.id} since {outside.date}. EBA contacts no registry: look it up."
        )
    if data and data.first_assignment_from == "plan":
        yield f"The date of the first assignment, {data.first_assignment}."
