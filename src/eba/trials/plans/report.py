"""A checked or registered plan, in words."""

from eba.core.hashing import Json
from eba.report.numbers import fine, percent
from eba.report.parts import Document, Part, Section, Table, Text
from eba.trials.plans.plan import TrialPlan

LOCAL_HASH = (
    "A local hash proves no date: whoever holds these files can make them again. Evidence level P4"
    " needs the plan and its hash in an outside registry before anyone is assigned."
)


def warnings_section(warnings: list[str]) -> Section:
    return Section("Warnings", [Text(warning) for warning in warnings])


def plan_document(plan: TrialPlan, result: Json) -> Document:
    state = "registered" if result["registered"] else "not registered yet"
    lead = [f"The plan has no faults, and is {state}. Hash: {result['hash']}"]
    power = result["power"]
    if "needed" not in power:
        lead.append(f"Power is {power['status']}: {power['reason']}.")
        return Document(plan.title, [Section("", [], lead), warnings_section(result["warnings"])])
    planned = power["planned"]
    lead += [_needed(plan, power)] if power["needed"]["people"] else _out_of_reach(plan, power)
    if "power" in planned:
        smallest = planned["smallest_detectable"]
        reach = "no possible benefit" if smallest is None else _amount(plan, smallest)
        lead.append(
            f"The planned {planned['people']:,} people give {percent(planned['power'])} power."
            f" They have {percent(power['target'])} power for {reach}."
        )
    sections = [Section("Size", _size(plan, power), lead), warnings_section(result["warnings"])]
    return Document(plan.title, sections, limit="These figures rest on the plan's assumptions.")


def _needed(plan: TrialPlan, power: Json) -> str:
    needed = power["needed"]
    clusters = f" in {needed['clusters']:,} clusters" if needed["clusters"] else ""
    return (
        f"Assign {needed['people']:,} people{clusters} for {percent(power['target'])} power to show"
        f" a benefit of {_amount(plan, power['smallest_benefit'])} in {plan.primary.name}."
    )


def _out_of_reach(plan: TrialPlan, power: Json) -> list[str]:
    floor = power["needed"]["smallest_at_any_size"]
    reach = f"a benefit of up to {_amount(plan, floor)}" if floor else "any possible benefit"
    return [
        f"No size is enough to show a benefit of {_amount(plan, power['smallest_benefit'])} in"
        f" {plan.primary.name}: with {100 * plan.power.attrition:g}% of outcomes missing, dropout"
        f" could explain {reach}.",
        "Lose fewer outcomes, adjust for covariates that predict them, or register a smaller"
        " analysis.dropout_delta if you can defend it.",
    ]


def _amount(plan: TrialPlan, benefit: float) -> str:
    if plan.primary.kind == "yes_no":
        return f"{100 * benefit:.3g} percentage points"
    return f"{benefit:,.10g} {plan.primary.unit}"


def _size(plan: TrialPlan, power: Json) -> list[Part]:
    keys = ["people", "clusters"] if power["needed"]["clusters"] else ["people"]
    rows = [
        [arm["arm"], percent(share), *(f"{arm[key]:,}" for key in keys)]
        for arm, share in zip(power["needed"]["arms"], plan.probabilities, strict=False)
    ]
    columns = ["Arm", "Share", *map(str.title, keys)]
    parts: list[Part] = [Table("", columns, rows, (1, 2, 3))] if rows else []
    if others := power["needed_without"]:
        rows = [[name, f"{size:,}" if size else "too many"] for name, size in others.items()]
        parts.append(Table("", ["Without", "People needed"], rows, (1,)))
    method = f"Method: {power['method']}, two-sided at {power['alpha']:.3g}"
    method += " for each arm against NO_ACTION (Bonferroni)" if len(plan.arms) > 2 else ""
    method += ", always valid and read at full size" if plan.analysis.interim_looks else ""
    method += f", design effect {fine(power['design_effect'])}" if len(keys) > 1 else ""
    if plan.power.attrition and (delta := power["dropout_delta"]):
        method += f". The verdict allows the missing to differ by {delta:g} standard deviations"
    elif plan.power.attrition:
        method += ". The verdict takes outcomes to be missing at random"
    return [*parts, Text(f"{method}.")]


def registration_document(plan: TrialPlan, result: Json) -> Document:
    done = {
        "registration": "The plan is registered.",
        "amendment": "The amendment is recorded, and every analysis will show it.",
        "outside": "The outside registration is noted as declared. EBA has not checked it.",
    }
    lead = [done[what] for what in result["added"]] or ["Nothing is new. The record is unchanged."]
    lead += [f"Hash: {result['hash']}", f"Keep {result['record']} beside the plan."]
    history = [f"{result['registered_at']}  Registered."]
    history += [
        f"{each['at']}  Amended: {each['reason']} ({'; '.join(each['changes'])})"
        for each in result["amendments"]
    ]
    history += [
        f"{each['at']}  Noted: {each['registry']} {each['id']} of {each['date']}, for"
        f" {'this' if each['hash'] == result['hash'] else 'another'} version ({each['hash'][:12]})."
        for each in result["outside_registrations"]
    ]
    sections = [
        Section(
            "Record", [Text(line) for line in sorted(history, key=lambda line: line[:20])], lead
        ),
        warnings_section(result["warnings"]),
    ]
    later = " Then note it here with --registry, --id and --date."
    return Document(plan.title, sections, limit=LOCAL_HASH + ("" if result["outside"] else later))
