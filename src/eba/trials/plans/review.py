"""The results of starting, checking and registering a plan, with their warnings.

A warning is about a choice that is valid, but probably a mistake.
"""

from collections.abc import Iterator
from datetime import date, timedelta
from importlib.resources import files
from pathlib import Path
from typing import Literal

from eba.core.errors import EbaError
from eba.core.estimate import NotMeasured
from eba.core.flags import flag
from eba.files.sheets import check_new
from eba.files.writing import write_text
from eba.trials.fields import Versioned
from eba.trials.plans.plan import TrialPlan
from eba.trials.plans.power import PlannedPower, Sizing, sizing
from eba.trials.plans.registration import (
    Entry,
    OutsideRegistration,
    PlanHistory,
    RegistrationStatus,
    read_history,
    record_path,
)

FEW_CLUSTERS = 20
FEW_EVENTS = 10
LOCAL_HASH = (
    "A local hash proves no date: whoever holds these files can make them again. Evidence level P4"
    " needs the plan and its hash in an outside registry before anyone is assigned."
)

Addition = Literal["registration", "amendment", "outside"]


class NewPlan(Versioned):
    file: str


class CheckedPlan(RegistrationStatus, Versioned):
    content: TrialPlan
    power: Sizing | NotMeasured
    warnings: list[str]


class Registration(RegistrationStatus, Versioned):
    outside_registrations: list[OutsideRegistration]
    added: list[Addition]
    """Empty if the record already said all this."""
    record: str
    limit: str = LOCAL_HASH
    warnings: list[str]


def write_template(path: Path) -> NewPlan:
    check_new(path, [".toml"])
    start = date.today() + timedelta(days=30)
    text = files("eba.trials.plans").joinpath("template.toml").read_text(encoding="utf-8")
    write_text(path, text.format(start=start, end=start + timedelta(days=180)))
    return NewPlan(file=str(path))


def check_plan(path: Path) -> CheckedPlan:
    if not path.exists():
        remedy = f"Add {flag('new')} to start a plan there."
        raise EbaError("does not exist", file=path, remedy=remedy)
    history = read_history(path)
    plan, power = history.content, sizing(history.content)
    warnings = [*_power_warnings(plan, power), *_omissions(plan)]
    return CheckedPlan(**dict(history.status), content=plan, power=power, warnings=warnings)


def registration_of(path: Path, history: PlanHistory, added: list[Entry]) -> Registration:
    version: Addition = "amendment" if history.amendments else "registration"
    return Registration(
        **dict(history.status),
        outside_registrations=history.outsides,
        added=[version if entry.kind == "version" else entry.kind for entry in added],
        record=str(record_path(path)),
        warnings=[*_late_registration(history), *_omissions(history.content)],
    )


def _omissions(plan: TrialPlan) -> Iterator[str]:
    if any(text.startswith("Example") for text in (plan.title, plan.population, *plan.sites)):
        yield "The title, population or sites are still those of the example."
    for name, outcomes in (("harms", plan.harms), ("costs", plan.costs)):
        if not outcomes:
            yield f"The plan lists no {name}, so they will be NOT_MEASURED."
    if plan.origin is None:
        yield 'The plan declares no origin. Evidence about people needs origin = "observed".'
    if not plan.design.assigned_on and not plan.design.first_assignment:
        yield (
            "Without design.assigned_on or design.first_assignment, nothing will show that"
            " registration came before assignment."
        )


def _power_warnings(plan: TrialPlan, power: Sizing | NotMeasured) -> Iterator[str]:
    assumed = plan.power
    if plan.design.kind == "individual" and assumed.icc:
        yield 'power.icc is not used, because people are assigned singly. Is kind "cluster"?'
    if isinstance(power, NotMeasured):
        return
    if assumed.r_squared and not (plan.analysis.covariates or plan.design.block):
        yield "power.r_squared promises a gain, but the plan has no covariates or blocks."
    elif assumed.r_squared and plan.design.kind == "cluster":
        yield "power.r_squared must hold between clusters too, or the power is overstated."
    if assumed.attrition:
        yield "The power assumes that people drop out at random, and equally in all arms."
    if not (needed := power.needed.people):
        return
    if isinstance(power.planned, PlannedPower) and power.planned.power < assumed.power:
        yield "The planned size is too small: a benefit that matters may well be missed."
    size = plan.analysis.planned_size or needed
    if plan.design.kind == "cluster" and size / (assumed.cluster_size or 1) < FEW_CLUSTERS:
        yield f"With under {FEW_CLUSTERS} clusters, power is rough, and depends much on power.icc."
    if assumed.control_rate:
        change = plan.primary.smallest_benefit * assumed.compliance
        rate = assumed.control_rate + (change if plan.primary.better == "higher" else -change)
        rarest = min(assumed.control_rate, 1 - assumed.control_rate, rate, 1 - rate)
        if rarest * size * min(plan.probabilities) * (1 - assumed.attrition) < FEW_EVENTS:
            yield f"An arm expects under {FEW_EVENTS} of one answer, so the power is overstated."


def _late_registration(history: PlanHistory) -> Iterator[str]:
    outside, first = history.outside, history.content.design.first_assignment
    if outside is None:
        return
    if outside.hash != history.hash:
        yield "The outside registration is of another version. Register the amendment there too."
    elif history.amendments and outside.date < history.amendments[-1].day:
        yield "The outside registration is dated before the amendment that it is said to hold."
    if first and outside.date >= first:
        yield "The outside registration is not dated before design.first_assignment."
