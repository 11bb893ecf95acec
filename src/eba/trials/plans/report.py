"""The reports of a checked plan and of its registration."""

from collections.abc import Iterator

from eba.core.estimate import NOT_MEASURED, NotMeasured
from eba.core.flags import flag
from eba.report.estimates import Cell, Number, table
from eba.report.numbers import fine, percent
from eba.report.parts import Document, Part, Section, Text
from eba.trials.plans.plan import TrialPlan
from eba.trials.plans.power import NeededSize, PlannedPower, Sizing
from eba.trials.plans.review import CheckedPlan, Registration


def warnings_section(warnings: list[str]) -> Section:
    return Section("Warnings", [Text(warning) for warning in warnings])


def plan_document(checked: CheckedPlan) -> Document:
    plan, power, warnings = checked.content, checked.power, warnings_section(checked.warnings)
    state = "registered" if checked.registered else "not registered yet"
    lead = [f"The plan has no faults, and is {state}. Hash: {checked.hash}"]
    if isinstance(power, NotMeasured):
        lead.append(f"Power is {NOT_MEASURED}: {power.reason}.")
        return Document(plan.title, [Section("", [], lead), warnings])
    lead += _needed(plan, power)
    if isinstance(planned := power.planned, PlannedPower):
        smallest = planned.smallest_detectable
        reach = "no possible benefit" if smallest is None else _amount(plan, smallest)
        lead.append(
            f"The planned {planned.people:,} people give {percent(planned.power)} power."
            f" They have {percent(power.target)} power for {reach}."
        )
    size = Section("Size", [*_size_tables(plan, power), _method(plan, power)], lead)
    limit = "These figures rest on the plan's assumptions."
    return Document(plan.title, [size, warnings], limit=limit)


def _needed(plan: TrialPlan, power: Sizing) -> list[str]:
    needed = power.needed
    benefit = f"a benefit of {_amount(plan, power.smallest_benefit)} in {plan.primary.name}"
    if isinstance(needed, NeededSize):
        clusters = f" in {needed.clusters:,} clusters" if needed.clusters else ""
        target = percent(power.target)
        return [f"Assign {needed.people:,} people{clusters} for {target} power to show {benefit}."]
    floor = needed.smallest_at_any_size
    reach = f"a benefit of up to {_amount(plan, floor)}" if floor else "any possible benefit"
    return [
        f"No size is enough to show {benefit}: with {100 * plan.power.attrition:g}% of outcomes"
        f" missing, dropout could explain {reach}.",
        "Lose fewer outcomes, adjust for covariates that predict them, or register a smaller"
        " analysis.dropout_delta if you can defend it.",
    ]


def _amount(plan: TrialPlan, benefit: float) -> str:
    if plan.primary.kind == "yes_no":
        return f"{100 * benefit:.3g} percentage points"
    return f"{benefit:,.10g} {plan.primary.unit}"


def _size_tables(plan: TrialPlan, power: Sizing) -> Iterator[Part]:
    if isinstance(needed := power.needed, NeededSize):
        headings = ["Arm", "Share", "People", *(["Clusters"] if needed.clusters else [])]
        rows: list[list[Cell]] = [
            [arm.arm, Number(percent(share)), arm.people, *([arm.clusters] if arm.clusters else [])]
            for arm, share in zip(needed.arms, plan.probabilities, strict=True)
        ]
        yield table("", headings, rows)
    if others := power.needed_without:
        rows = [[name, size or Number("too many")] for name, size in others.items()]
        yield table("", ["Without", "People needed"], rows)


def _method(plan: TrialPlan, power: Sizing) -> Text:
    method = f"Method: {power.method}, two-sided at {power.alpha:.3g}"
    method += " for each arm against NO_ACTION (Bonferroni)" if len(plan.arms) > 2 else ""
    method += ", always valid and read at full size" if plan.analysis.interim_looks else ""
    method += f", design effect {fine(power.design_effect)}" if power.needed.clusters else ""
    if plan.power.attrition and (delta := power.dropout_delta):
        method += f". The verdict allows the missing to differ by {delta:g} standard deviations"
    elif plan.power.attrition:
        method += ". The verdict takes outcomes to be missing at random"
    return Text(f"{method}.")


def registration_document(title: str, result: Registration) -> Document:
    done = {
        "registration": "The plan is registered.",
        "amendment": "The amendment is recorded, and every analysis will show it.",
        "outside": "The outside registration is noted as declared. EBA has not checked it.",
    }
    lead = [done[what] for what in result.added] or ["Nothing is new. The record is unchanged."]
    lead += [f"Hash: {result.hash}", f"Keep {result.record} beside the plan."]
    history = [f"{result.registered_at}  Registered."]
    history += [
        f"{each.at}  Amended: {each.reason} ({'; '.join(each.changes)})"
        for each in result.amendments
    ]
    history += [
        f"{each.at}  Noted: {each.registry} {each.id} of {each.date}, for"
        f" {'this' if each.hash == result.hash else 'another'} version ({each.hash[:12]})."
        for each in result.outside_registrations
    ]
    record = [Text(line) for line in sorted(history, key=lambda line: line[:20])]
    sections = [Section("Record", record, lead), warnings_section(result.warnings)]
    later = f" Then note it here with {flag('registry')}, {flag('id')} and {flag('date')}."
    return Document(title, sections, limit=result.limit + ("" if result.outside else later))
