"""What starting, checking and registering a plan give."""

import shlex
from collections.abc import Iterator
from datetime import date, timedelta
from importlib.resources import files
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.files.sheets import check_new
from eba.files.writing import write_text
from eba.report.parts import Document, Section
from eba.trials.plans import registration
from eba.trials.plans.plan import TrialPlan, as_day
from eba.trials.plans.power import sizing
from eba.trials.plans.registration import Standing, record_path
from eba.trials.plans.report import LOCAL_HASH, plan_document, registration_document

FEW_CLUSTERS = 20
FEW_EVENTS = 10


def gaps(plan: TrialPlan) -> Iterator[str]:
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


def doubts_about_power(plan: TrialPlan, power: Json) -> Iterator[str]:
    assumed = plan.power
    if plan.design.kind == "individual" and assumed.icc:
        yield 'power.icc is not used, because people are assigned singly. Is kind "cluster"?'
    if "needed" not in power:
        return
    if assumed.r_squared and not (plan.analysis.covariates or plan.design.block):
        yield "power.r_squared promises a gain, but the plan has no covariates or blocks."
    elif assumed.r_squared and plan.design.kind == "cluster":
        yield "power.r_squared must hold between clusters too, or the power is overstated."
    if assumed.attrition:
        yield "The power assumes that people drop out at random, and equally in all arms."
    if not (needed := power["needed"]["people"]):
        return
    if power["planned"].get("power", 1) < assumed.power:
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


def late_registration(standing: Standing) -> Iterator[str]:
    outside, first = standing.outside, standing.plan.design.first_assignment
    if outside and outside["hash"] != standing.hash:
        yield "The outside registration is of another version. Register the amendment there too."
    elif outside and standing.amendments and outside["date"] < standing.amendments[-1]["at"][:10]:
        yield "The outside registration is dated before the amendment that it is said to hold."
    if outside and first and outside["date"] >= first.isoformat():
        yield "The outside registration is not dated before design.first_assignment."


def write_template(path: Path) -> None:
    check_new(path, [".toml"])
    start = date.today() + timedelta(days=30)
    text = files("eba.trials.plans").joinpath("template.toml").read_text(encoding="utf-8")
    write_text(path, text.format(start=start, end=start + timedelta(days=180)))


def plan(path: Path, new: bool) -> tuple[Json, Document]:
    if new:
        write_template(path)
        said = f"Wrote an example. Edit it, then run: eba trial plan {shlex.quote(str(path))}"
        return {"format": 1, "file": str(path)}, Document("", [Section("", [], [said])])
    if not path.exists():
        raise EbaError("does not exist", file=path, remedy="Add --new to start a plan there.")

    standing = registration.standing_of(path)
    power = sizing(standing.plan)
    result = {
        "format": 1,
        **standing.to_json(),
        "content": standing.plan.to_json(),
        "power": power,
        "warnings": [*doubts_about_power(standing.plan, power), *gaps(standing.plan)],
    }
    return result, plan_document(standing.plan, result)


def register(
    path: Path, amend: str | None, registry: str | None, id: str | None, date: str | None
) -> tuple[Json, Document]:

    outside = None
    if registry is not None and id is not None and date is not None:
        try:
            outside = (registry, id, as_day(date))
        except ValueError as error:
            raise EbaError(
                f"--date {error}", remedy="Give the day that the registry shows."
            ) from error
    elif (registry, id, date) != (None, None, None):
        raise EbaError("--registry, --id and --date go together", remedy="Give all three.")
    standing, added = registration.register(path, amend, outside)
    version = "registration" if amend is None else "amendment"
    result = {
        "format": 1,
        **standing.to_json(),
        "outside_registrations": standing.outsides,
        "added": [version if entry.kind == "version" else entry.kind for entry in added],
        "record": str(record_path(path)),
        "limit": LOCAL_HASH,
        "warnings": [*late_registration(standing), *gaps(standing.plan)],
    }
    return result, registration_document(standing.plan, result)
