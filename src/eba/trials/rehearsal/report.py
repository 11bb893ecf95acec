"""The report of a rehearsal."""

from dataclasses import replace

from eba.core.text import counted
from eba.report.estimates import Figure, table, value_of, with_interval
from eba.report.numbers import fine, fine_signed, percent
from eba.report.parts import Document, Part, Section, Table, Text
from eba.trials.rehearsal.rehearse import Rehearsal, RehearsedArm

LIMIT = (
    "Evidence level P0: this tests the design in an invented world. It says nothing of the "
    "effect, or the power, among real people."
)


def as_document(result: Rehearsal) -> Document:
    design, outcome, world = result.design, result.outcome, result.world
    name = f"no {outcome.component}" if outcome.reversed else outcome.component
    lead = [
        f"{result.trials:,} {design.kind} trials of {design.people:,} people at "
        f"{counted(design.sites, 'site')}, from {world.situations:,} situations of "
        f"{world.name}. The outcome is {name} ({outcome.unit}, for each individual)."
    ]
    parts: list[Part] = [
        Text(
            f"With no action, the outcome's mean is {fine(outcome.control_mean)} and its "
            f"standard deviation {fine(outcome.control_sd)}. "
            f"{outcome.better.title()} is better."
        )
    ]
    for arm in result.arms:
        lead.append(_summary(arm))
        low, _, high = map(fine_signed, arm.site_effects)
        parts += [
            _table(arm),
            Text(f"At four sites in five, the true effect is between {low} and {high}."),
        ]
    lead.append(
        f"With no effect, {with_interval(result.false_claims, percent)} of trials "
        "claim a benefit or a harm."
    )
    sections = [
        Section("", parts, [*lead, *result.warnings]),
        Section("Assumptions", [Text(text) for text in result.assumptions]),
    ]
    if result.next:
        sections.append(Section("Example data", [Text(f"Analyse one trial: {result.next}")]))
    return Document(f"Rehearsal: {result.plan.title}", sections, LIMIT)


def _table(arm: RehearsedArm) -> Table:
    rows = [
        ("true effect", Figure(arm.true_effect, fine_signed)),
        ("bias", Figure(arm.bias, fine_signed)),
        ("width of the interval", Figure(arm.interval_width, fine)),
        ("coverage", Figure(arm.coverage, percent)),
        ("no interval", Figure(arm.no_interval, percent)),
        ("verdict: benefit", Figure(arm.benefit, percent)),
        ("verdict: harm", Figure(arm.harm, percent)),
        ("verdict withheld", Figure(arm.withheld, percent)),
        ("a claim, had there been no effect", Figure(arm.false_claims, percent)),
    ]
    title = f"{arm.arm}, played by {arm.agent}"
    columns = (title, "Value", "95% Monte Carlo interval")
    return replace(table(title, columns[:2], rows), columns=columns)


def _summary(arm: RehearsedArm) -> str:
    covered = f"Coverage: {value_of(arm.coverage, percent)}."
    if arm.true_side is None:
        return f"{arm.arm} has no true effect. {covered}"
    return (
        f"{arm.arm} has a true effect of {value_of(arm.true_effect, fine_signed)} over all "
        "situations, a "
        f"{arm.true_side}. Power, at sites drawn at random: "
        f"{with_interval(arm.power, percent)}. {covered}"
    )
