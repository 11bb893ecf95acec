"""The sections of a claim's report that hold its estimates."""

from collections.abc import Iterator

from eba.core.estimate import NOT_MEASURED, Estimate, NotMeasured
from eba.report.estimates import Cell, Figure, Number, table
from eba.report.numbers import fine, fine_signed
from eba.report.parts import Items, Part, Section, Table, Text
from eba.trials.analysis.results import (
    Analysis,
    ArmEffect,
    EffectLabel,
    Exploration,
    Heterogeneity,
    MissingOutcomes,
    Refutations,
)
from eba.trials.claims.forest_plot import Line, Panel, forest
from eba.trials.claims.phrases import (
    POINTS,
    Units,
    arm_text,
    clause,
    effect_text,
    gap_needed,
    gap_text,
    listed,
    mean_text,
    p_text,
    sentence,
)
from eba.trials.privacy import count_text

_LEGEND = "Marks are estimates and lines are 95% intervals. The solid rule is no effect."
_ABOUT_BOUNDS = (
    "The tipping point is how far the missing must lie from similar people who stayed, in "
    "opposite ways in the two arms, for the interval to reach zero. "
    "Lee bounds hold for those who would have answered in either arm, if assignment moves "
    "answering one way only. Worst-case bounds assume only the outcome's limits. Both are in "
    "the effect's unit."
)
_ABOUT_SPILLOVER = (
    "A direct effect compares those assigned with those not, at one saturation. A spillover "
    "compares those not assigned with their like at the lowest saturation. A total effect "
    "compares those assigned with that same group."
)
_ABOUT_EXPLORATION = (
    "This is exploratory. It changes no verdict and no evidence level, leaves out people with no "
    "outcome, and makes no allowance for interim looks."
)


def effects_section(analysis: Analysis) -> Section:
    effects = analysis.effects
    if not effects:
        return Section("", [])
    panels, caption = [], f"{_LEGEND} Each outcome has its own axis."
    smallest = next((row.smallest_benefit.value for row in effects if row.smallest_benefit), None)
    if smallest:
        caption += " The dashed rule is the smallest improvement that matters."
    for outcome in dict.fromkeys(row.outcome for row in effects):
        rows = [row for row in effects if row.outcome == outcome]
        lines = [Line(row.arm, row.effect.estimate, row.verdict) for row in rows]
        matters = smallest if rows[0].role == "primary" else None
        panels.append(Panel(f"{outcome} ({rows[0].role} outcome)", rows[0], lines, matters))
    cells = [(f"{r.outcome} ({r.role}), {r.arm}", _verdict(r), effect_text(r)) for r in effects]
    parts: list[Part] = [
        *forest("Each arm minus NO_ACTION", caption, panels),
        table("As assigned (intention to treat)", ("Outcome and arm", "Verdict", "Effect"), cells),
        *([Items("Notes and methods", notes)] if (notes := _notes(effects)) else []),
        _details(effects),
    ]
    return Section("Effects against NO_ACTION", parts)


def _verdict(row: ArmEffect) -> str:
    """A cost is neither a benefit nor a harm to those who took part."""
    if row.effect.estimate.value is None or row.better is None:
        return "none"
    costs = {"harm": "costs more", "benefit": "costs less"} if row.role == "cost" else {}
    return costs.get(row.verdict, row.verdict)


def _notes(effects: list[ArmEffect]) -> list[str]:
    """A note that holds for several outcomes stands once."""
    estimates = [
        (row.effect.estimate, row.outcome)
        for row in effects
        if isinstance(row.effect.estimate, Estimate)
    ]
    notes = [
        (f"no verdict for {arm_text(row.arm)}, because {row.withheld}", row.outcome)
        for row in effects
        if row.withheld
    ]
    notes += [(each.caveat, outcome) for each, outcome in estimates if each.caveat]
    notes += [(each.method, outcome) for each, outcome in estimates]
    outcomes_of: dict[str, list[str]] = {}
    for note, outcome in dict.fromkeys(notes):
        outcomes_of.setdefault(note, []).append(outcome)
    return [f"{listed(outcomes)}: {clause(note)}." for note, outcomes in outcomes_of.items()]


def _details(effects: list[ArmEffect]) -> Table:
    def figures(row: ArmEffect) -> Iterator[str]:
        measure, relative = row.effect.estimate, row.relative.value
        n = f"{measure.n:,}" if isinstance(measure, Estimate) else "none"
        yield n if row.n_at_most is None else f"{n}-{row.n_at_most:,}"
        for mean in (row.arm_mean, row.control_mean):
            yield "not shown" if mean is None else mean_text(mean, row)
        yield "none" if relative is None else f"{fine_signed(100 * relative)}%"
        yield from map(_p, (row.p, row.adjusted_p))

    rows: list[list[Cell]] = [
        [f"{row.outcome}, {row.arm}", *map(Number, figures(row))] for row in effects
    ]
    headings = ("Outcome and arm", "n", "Arm", "NO_ACTION", "Relative", "p", "Adjusted p")
    return table("Means and tests", headings, rows, page_only=True)


def _p(p: float | None) -> str:
    return "none" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def attrition_section(analysis: Analysis) -> Section:
    rows = [
        ("" if at else f"{row.outcome}, {row.arm}", *fact)
        for row in analysis.effects
        if row.attrition
        for at, fact in enumerate(_attrition_facts(row.attrition, row))
    ]
    if not rows:
        return Section("", [])
    facts = table("What missing outcomes could hide", ("Outcome and arm", "What", "Value"), rows)
    return Section("Attrition and bounds", [facts, Text(_ABOUT_BOUNDS)])


def _attrition_facts(lost: MissingOutcomes, label: EffectLabel) -> Iterator[tuple[str, str]]:
    units = Units.of(label)
    yield "Missing", listed(f"{count_text(n)} in {arm}" for arm, n in lost.missing.items())
    yield "Difference in share missing", POINTS.estimate(lost.difference)
    if point := lost.tipping_point:
        needed = f" {gap_needed(point, lost)}" if point.gap else ""
        yield "Tipping point", sentence(gap_text(point, label)) + needed
    if lost.allowance:
        down, up = (f"{shift * units.factor:,.10g}" for shift in lost.allowance)
        unit = f", in {units.name}" if units.name else ""
        yield "Allowance for dropout", f"{down} down and {up} up{unit}"
    yield "Lee bounds", units.bounds(lost.lee)
    yield "Worst-case bounds", units.bounds(lost.worst_case)


def compliers_section(analysis: Analysis) -> Section:
    parts: list[Part] = []
    for row in analysis.compliers:
        size = Units.of(analysis.label_of(row.outcome)).estimate(row.effect.estimate)
        strength = "" if row.first_stage_f is None else f"; F = {fine(row.first_stage_f)}"
        weak = " The instrument is weak: do not rely on this estimate." * row.is_weak
        said = (
            f"Among those who took {arm_text(row.arm)} because they were assigned to it: "
            f"{row.outcome} {size}. Assignment changed take-up by "
            f"{POINTS.estimate(row.take_up.estimate)}{strength}."
        )
        parts.append(Text(said + weak))
    if parts:
        parts.append(Text("This assumes that assignment acts only through taking part."))
    return Section("Compliers", parts)


def subgroups_section(analysis: Analysis) -> Section:
    panels, rows, tests = [], [], []
    for split in analysis.subgroups:
        label, title = analysis.label_of(split.outcome), f"{split.arm}, by {split.column}"
        lines = [Line(each.group, each.effect.estimate, each.verdict) for each in split.groups]
        panels.append(Panel(title, label, lines))
        units = Units.of(label)
        rows += [(f"{title}: {g.name}", g.verdict, units.estimate(g.effect)) for g in lines]
        p = split.adjusted_p_of_difference
        tests.append(f"{title}: {NOT_MEASURED if p is None else _p(p)}")
    if not rows:
        return Section("", [])
    differ = f"Adjusted p that the groups' effects are equal. {'; '.join(tests)}."
    parts: list[Part] = [
        *forest(f"Effect on {panels[0].label.outcome}", _LEGEND, panels),
        table("By group", ("Group", "Verdict", "Effect"), rows),
        Text(f"{differ} Verdicts allow for the number of comparisons; intervals do not."),
    ]
    return Section("Subgroups", parts)


def spillover_section(analysis: Analysis) -> Section:
    rows = [
        (
            f"{row.outcome}: {row.name}",
            row.verdict,
            Units.of(analysis.label_of(row.outcome)).estimate(row.effect.estimate),
        )
        for row in analysis.spillover
    ]
    effects = table("By saturation", ("What", "Verdict", "Effect"), rows)
    return Section(
        "Direct and spillover effects", [effects, Text(_ABOUT_SPILLOVER)] if rows else []
    )


def exploration_section(exploration: Exploration) -> Section:
    parts: list[Part] = [Text(_ABOUT_EXPLORATION)]
    for arm in exploration.arms:
        parts += _refutations(arm.arm, arm.refutations)
        parts += _heterogeneity(arm.arm, arm.heterogeneity)
    return Section("Exploration", parts)


def _refutations(arm: str, found: Refutations | NotMeasured) -> Iterator[Part]:
    if isinstance(found, NotMeasured):
        yield Text(f"Refutations for {arm}: NOT_MEASURED, because {found.reason}.")
        return
    rows = [
        (
            check.check,
            Number("0" if check.check == "placebo" else fine_signed(found.effect.value)),
            Number(fine_signed(check.effect.value)),
            "refuted" if check.refuted else "not refuted",
        )
        for check in found.checks
    ]
    yield table(f"Refutations for {arm}", ("DoWhy's check", "Expected", "Found", ""), rows)
    clusters = " They cannot respect this trial's clusters." if found.ignores_clusters else ""
    yield Text(
        f"These refit a linear regression for {arm} on {found.effect.n:,} {found.on}."
        f"{clusters} Nearly any trial passes them, so passing is no evidence of an effect."
    )


def _heterogeneity(arm: str, found: Heterogeneity | NotMeasured) -> Iterator[Part]:
    if isinstance(found, NotMeasured):
        yield Text(f"Heterogeneity for {arm}: NOT_MEASURED, because {found.reason}.")
        return
    rows = [
        ("a lower effect", Figure(found.predicted_lower.estimate, fine_signed)),
        ("a higher effect", Figure(found.predicted_higher.estimate, fine_signed)),
    ]
    headings = ("EconML's forest predicted", "Effect in held-out people")
    yield table(f"Heterogeneity for {arm}", headings, rows)
    p = p_text(found.p)
    if not found.found:
        yield Text(f"No modifier of {arm}'s effect was confirmed ({p}). One may still exist.")
        return
    by = f", mostly with {', '.join(found.modifiers)}" if found.modifiers else ""
    yield Text(f"The effect of {arm} seems to vary{by} ({p}). Register that for the next trial.")
