"""Reads a plan and lists all its faults at once: malformed fields, and contradictions."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.files.decoding import quoted
from eba.files.documents import read_toml, unless_later
from eba.files.missing_codes import key_of
from eba.files.validation import faults_in
from eba.trials.plans.plan import NO_ACTION, Outcome, TrialPlan

Faults = Iterator[tuple[str, str]]
ROUNDING = 0.0011
"""Lets three arms have 0.333 each."""


def _repeated(values: Iterable[str]) -> list[str]:
    return [value for value, count in Counter(values).items() if count > 1]


def _window(plan: TrialPlan) -> Faults:
    if plan.window.end < plan.window.start:
        yield "window.end", "is before window.start"


def _first_assignment(plan: TrialPlan) -> Faults:
    if plan.design.first_assignment and plan.design.first_assignment > plan.window.end:
        yield "design.first_assignment", "is after window.end"


def _arms(plan: TrialPlan) -> Faults:
    names = [arm.name for arm in plan.arms]
    if NO_ACTION not in names:
        yield "arms", f"none is named {NO_ACTION}, and every effect is measured against that arm"
    if len(names) < 2:
        yield "arms", "a trial needs at least two"
    for name in _repeated(names):
        yield "arms", f"two are named {quoted(name)}"
    for value in _repeated(arm.value.casefold() for arm in plan.arms):
        if not _repeated(names):
            yield "arms", f"two have the value {quoted(value)}, so no data can tell them apart"
    given = [arm.probability for arm in plan.arms if arm.probability]
    if 0 < len(given) < len(names):
        yield "arms", "only some have a probability; give it for all or for none"
    elif given and abs(sum(given) - 1) > ROUNDING:
        yield "arms", f"the probabilities total {sum(given):.6g}, not 1"


def _design(plan: TrialPlan) -> Faults:
    design = plan.design
    is_grouped = design.kind in ("cluster", "two_stage")
    needed = {
        "cluster": ["assigned_by"],
        "two_stage": ["assigned_by", "saturation", "saturations"],
        "micro_randomised": ["id"],
    }
    for field in needed.get(design.kind, []):
        if not getattr(design, field):
            yield f"design.{field}", f"is missing, and a {design.kind} design needs it"
    only_in = {"saturation": "two_stage", "saturations": "two_stage"}
    only_in |= {"available": "micro_randomised", "decision_point": "micro_randomised"}
    for field, kind in only_in.items():
        if getattr(design, field) and design.kind != kind:
            yield f"design.{field}", f"belongs to a {kind} design, but kind is {design.kind}"
    if not is_grouped and design.assigned_by not in (None, design.id, design.decision_point):
        yield "design.assigned_by", 'is not design.id; if groups are assigned, set kind = "cluster"'
    if is_grouped and design.id and design.assigned_by == design.id:
        yield "design.assigned_by", "is the person's id, but this design assigns groups"
    elif is_grouped and design.id and design.cluster == design.id:
        yield (
            "design.cluster",
            "is finer than the unit of assignment, so intervals would be too narrow",
        )
    if design.period_column and design.kind == "micro_randomised":
        yield "design.period", "is not for a micro_randomised design: give each row's probability"
    if design.block and design.block in (design.assigned_by, design.id):
        yield "design.block", "is the unit of assignment, so no block would hold two arms"
    if design.saturations and not 1 < len(set(design.saturations)) == len(design.saturations):
        yield "design.saturations", "must list at least two shares, each once"
    elif design.saturations and not set(design.saturations) - {0, 1}:
        yield "design.saturations", 'are only 0 and 1, which is kind = "cluster"'


def _design_and_arms(plan: TrialPlan) -> Faults:
    design, arms = plan.design, plan.ordered_arms
    if design.kind == "two_stage" and len(arms) > 2:
        yield "arms", "a two_stage design has two"
    elif isinstance(design.probability, float) and len(arms) > 2:
        yield "design.probability", "is one number for several arms; give each arm its own"
    elif len(arms) == 2 and arms[1].probability:
        field = "saturations" if design.saturations else "probability"
        is_given = design.saturations or isinstance(design.probability, float)
        if is_given and abs(arms[1].probability - plan.probabilities[1]) > ROUNDING:
            yield f"design.{field}", "does not agree with the probabilities of the arms"


def _placed_outcomes(plan: TrialPlan) -> Iterator[tuple[str, Outcome]]:
    yield "primary", plan.primary
    for key in ("secondary", "harms", "costs"):
        yield from ((f"{key}.{at}", outcome) for at, outcome in enumerate(getattr(plan, key)))


def _outcomes(plan: TrialPlan) -> Faults:
    for name in _repeated(outcome.name for _, outcome in plan.outcomes):
        yield "outcomes", f"two are named {quoted(name)}"
    for place, outcome in _placed_outcomes(plan):
        if outcome.event is not None and outcome.kind != "yes_no":
            yield f"{place}.event", 'needs kind = "yes_no"'
        if outcome.limits and outcome.limits[0] >= outcome.limits[1]:
            yield f"{place}.limits", "must be the lowest possible value, then the highest"
        if outcome.kind == "yes_no" and outcome.limits not in (None, (0, 1)):
            yield f"{place}.limits", "are 0 and 1 for a yes_no outcome"
        if place.startswith(("harms", "costs")) and outcome.better != "lower":
            yield f"{place}.better", 'must be "lower" for a harm or a cost'
    primary = plan.primary
    low, high = (0, 1) if primary.kind == "yes_no" else primary.limits or (0, 0)
    if 0 < high - low <= primary.smallest_benefit:
        hint = "; write 5 points as 0.05" if primary.kind == "yes_no" else ""
        yield "primary.smallest_benefit", f"is the outcome's whole range or more{hint}"


def _columns(plan: TrialPlan) -> Faults:
    """Adjusting for, splitting by or selecting on what the arm can change biases the effect."""
    design = plan.design
    later = {outcome.column: "an outcome" for _, outcome in plan.outcomes}
    later |= {design.arm: "the arm"} | ({design.took: "take-up"} if design.took else {})
    for derived in plan.derived:
        if any(source in later for source in derived.sources):
            later.setdefault(derived.name, "made from what follows assignment")
    earlier = [("analysis.covariates", column) for column in plan.analysis.covariates]
    earlier += [(f"subgroups.{at}", group.column) for at, group in enumerate(plan.subgroups)]
    earlier += [(f"filters.{at}", rule.column) for at, rule in enumerate(plan.filters)]
    earlier += [("design.block", design.block)] if design.block else []
    earlier += [("design.period", design.period)] if design.period else []
    for place, column in earlier:
        # Leaving out whole arms, to compare the others, biases nothing.
        if column in later and not (column == design.arm and place.startswith("filters")):
            yield place, f"{quoted(column)} is {later[column]}; use only what precedes assignment"
    for column in _repeated(plan.analysis.covariates):
        yield "analysis.covariates", f"{quoted(column)} is listed twice"
    taken = {design.id: "id", design.assigned_by: "assigned_by", design.cluster: "cluster"}
    taken[design.block] = "block"
    for field in ("arm", "assigned_on", "saturation"):
        if (name := getattr(design, field)) and taken.setdefault(name, field) != field:
            yield f"design.{field}", f"is also the column of design.{taken[name]}"
    for place, outcome in _placed_outcomes(plan):
        if outcome.column in (design.arm, design.id):
            yield f"{place}.column", "is also the column of the arm or the id"


def _filters(plan: TrialPlan) -> Faults:
    for at, rule in enumerate(plan.filters):
        has_range = rule.at_least is not None or rule.at_most is not None
        if (rule.equals is not None) + bool(rule.one_of) + has_range != 1:
            yield f"filters.{at}", "needs one of: equals, one_of, or at_least and/or at_most"
        if rule.at_least is not None and rule.at_most is not None and rule.at_least > rule.at_most:
            yield f"filters.{at}", "at_least is above at_most, so no row would pass"


def _derived(plan: TrialPlan) -> Faults:
    names = [derived.name for derived in plan.derived]
    for name in _repeated(names):
        yield "derived", f"two are named {quoted(name)}"
    for at, rule in enumerate(plan.derived):
        has_range = rule.at_least is not None or rule.at_most is not None
        ways = sum(map(bool, (rule.sum, rule.mean, rule.difference, rule.column)))
        if ways != 1 or has_range != bool(rule.column):
            cause = "needs one of: sum, mean, difference, or column with at_least and/or at_most"
            yield f"derived.{at}", cause
        if set(rule.sources) & set(names[at:]):
            yield f"derived.{at}", "is made from itself, or from one that is derived after it"


def _codes(plan: TrialPlan) -> Faults:
    for at, rule in enumerate(plan.codes):
        if not (rule.missing or rule.real):
            yield f"codes.{at}", "needs missing or real"
        if set(map(key_of, rule.missing)) & set(map(key_of, rule.real)):
            yield f"codes.{at}", "lists one value as both missing and real"
        if any(rule.column == derived.name for derived in plan.derived):
            yield f"codes.{at}.column", "is derived; name the columns that it is made from"


def _assumptions(plan: TrialPlan) -> Faults:
    primary, power = plan.primary, plan.power
    if primary.kind == "yes_no" and power.sd is not None:
        yield "power.sd", "is for a number; give control_rate for a yes_no outcome"
    if primary.kind == "number" and power.control_rate is not None:
        yield "power.control_rate", "is for a yes_no outcome; give sd for a number"
    elif power.control_rate is not None and primary.smallest_benefit < 1:
        room = 1 - power.control_rate if primary.better == "higher" else power.control_rate
        if primary.smallest_benefit > room + 1e-12:
            yield "power.control_rate", "leaves no room for primary.smallest_benefit"


def _looks(plan: TrialPlan) -> Faults:
    if plan.analysis.interim_looks and not plan.analysis.planned_size:
        yield "analysis.planned_size", "is missing, and interim looks are tuned to it"


def _witnesses(plan: TrialPlan) -> Faults:
    for name, key in plan.witnesses.items():
        if key == plan.operator_key or name.casefold() == (plan.operator or "").casefold():
            yield f"witnesses.{name}", "is the operator, who cannot be an independent witness"


_OUTCOMES = "primary secondary harms costs"
_CHECKS: dict[Callable[[TrialPlan], Faults], str] = {
    _window: "window",
    _first_assignment: "window design",
    _arms: "arms",
    _design: "design",
    _design_and_arms: "design arms",
    _outcomes: _OUTCOMES,
    _columns: f"{_OUTCOMES} design derived analysis subgroups filters",
    _filters: "filters",
    _derived: "derived",
    _codes: "codes derived",
    _assumptions: "primary power",
    _looks: "analysis",
    _witnesses: "witnesses operator operator_key",
}


def contradictions(plan: TrialPlan, unreadable: Iterable[str] = ()) -> Faults:
    """Each faulty field and its cause, from the checks that need no `unreadable` section."""
    for check, sections in _CHECKS.items():
        if set(sections.split()).isdisjoint(unreadable):
            yield from check(plan)


def read_plan(path: Path) -> TrialPlan:
    return plan_from(unless_later(read_toml(path), path), path)


def plan_from(document: Json, path: Path) -> TrialPlan:
    try:
        plan = TrialPlan.model_validate(document)
        faults = list(contradictions(plan))
    except ValidationError as invalid:
        unreadable = {str(fault["loc"][0]) for fault in invalid.errors() if fault["loc"]}
        plan = _readable_part(document, unreadable)
        faults = [*faults_in(invalid), *contradictions(plan, unreadable)]
    if not faults:
        return plan
    (place, cause), *others = ((counted_from_one(place), cause) for place, cause in faults)
    remedy = "Mend the plan. `eba trial plan OTHER.toml --new` writes an example of every field."
    error = EbaError(cause, file=path, place=place, remedy=remedy)
    error.details = [f"{place}: {cause}" for place, cause in others]
    raise error


def counted_from_one(place: str) -> str:
    """arms.0.name is arms[1].name to someone who counts the tables in a file."""
    return re.sub(r"\.(\d+)(?=\.|$)", lambda index: f"[{int(index[1]) + 1}]", place)


def _readable_part(document: Json, unreadable: set[str]) -> TrialPlan:
    sections = {
        name: TypeAdapter(field.rebuild_annotation()).validate_python(document[name])
        for name, field in TrialPlan.model_fields.items()
        if name in document and name not in unreadable
    }
    return TrialPlan.model_construct(**sections)
