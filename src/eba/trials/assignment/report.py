"""The report of an assignment."""

from eba.report.estimates import Cell, Number, table
from eba.report.numbers import fine, percent
from eba.report.parts import Document, Part, Section, Text
from eba.trials.assignment.assign import Assignment
from eba.trials.assignment.summary import UnknownBalance
from eba.trials.plans.report import warnings_section
from eba.trials.privacy import count_text

_REASONS = {
    "refused": "Did not consent",
    "consent_blank": "Consent is blank",
    "withdrawn": "Withdrew",
    "filtered_out": "Outside the plan's filters",
    "never_exposed": "Never exposed",
    "several_variations": "Saw several variations",
}


def as_document(result: Assignment) -> Document:
    done = "Wrote" if result.written else "Nothing is new in"
    lead = [f"{done} {result.file}: {count_text(result.assigned)} people ({_how(result)})."]
    if result.seed:
        lead.append(f"The seed is in {result.seed.stored_in}. Keep it from those who enrol.")
    elif result.variations:
        pairs = (f"{key} as {arm}" for key, arm in result.variations.items())
        lead.append(f"Variations were read so: {', '.join(pairs)}.")
    sections = [Section("Arms", _counts(result), lead), Section("Balance", _balance(result))]
    return Document("Assignment", [*sections, warnings_section(result.warnings)])


def _how(result: Assignment) -> str:
    how = result.method.replace("_", "-")
    how += ", by GrowthBook" if result.assigner == "growthbook" else ""
    if result.wave and result.wave > 1 and result.new is not None:
        how += f"; wave {result.wave}, {count_text(result.new)} new"
    return how


def _counts(result: Assignment) -> list[Part]:
    headings = ["Arm", "People", *([] if result.arms[0].clusters is None else ["Clusters"])]
    rows: list[list[Cell]] = [
        [arm.arm, Number(count_text(arm.people)), *([] if arm.clusters is None else [arm.clusters])]
        for arm in result.arms
    ]
    parts: list[Part] = [table("", headings, rows)]
    if left := [(_REASONS[why], Number(count_text(n))) for why, n in result.left_out.items() if n]:
        parts.append(table("", ["Left out", "People"], left))
    return parts


def _balance(result: Assignment) -> list[Part]:
    if not result.balance:
        return [Text("NOT_MEASURED: the plan lists no covariates or subgroups.")]
    arms = [arm.arm for arm in result.arms]
    headings = ["At the start", *arms, *(f"Difference, {arm}" for arm in arms[1:])]
    rows: list[list[Cell]] = []
    for line in result.balance:
        name = line.column if line.level is None else f"{line.column}: {line.level}"
        if isinstance(line, UnknownBalance):
            cells = [line.estimate.reason, *[""] * (len(headings) - 2)]
        else:
            gaps = line.standardised_differences.values()
            cells = list(map(fine if line.level is None else percent, line.means.values()))
            cells += ["no spread" if gap is None else f"{gap:+.2f}" for gap in gaps]
        rows.append([name, *map(Number, cells)])
    note = (
        "Differences are from NO_ACTION, in standard deviations. Do not draw again to shrink them:"
        " the analysis allows for chance."
    )
    return [table("", headings, rows), Text(note)]
