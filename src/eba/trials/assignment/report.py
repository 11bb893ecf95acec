"""An assignment's summary, in words."""

from eba.core.hashing import Json
from eba.report.numbers import fine, percent
from eba.report.parts import Document, Part, Section, Table, Text
from eba.trials.plans.report import warnings_section

_REASONS = {
    "refused": "Did not consent",
    "consent_blank": "Consent is blank",
    "withdrawn": "Withdrew",
    "filtered_out": "Outside the plan's filters",
    "never_exposed": "Never exposed",
    "several_variations": "Saw several variations",
}


def as_document(result: Json) -> Document:
    done = "Wrote" if result["written"] else "Nothing is new in"
    lead = [f"{done} {result['file']}: {_count(result['assigned'])} people ({_how(result)})."]
    if "seed" in result:
        lead.append(f"The seed is in {result['seed']['stored_in']}. Keep it from those who enrol.")
    else:
        pairs = (f"{key} as {arm}" for key, arm in result["variations"].items())
        lead.append(f"Variations were read so: {', '.join(pairs)}.")
    keys = ["people"] if result["arms"][0]["clusters"] is None else ["people", "clusters"]
    rows = [[arm["arm"], *(_count(arm[key]) for key in keys)] for arm in result["arms"]]
    parts: list[Part] = [Table("", ["Arm", *map(str.title, keys)], rows, (1, 2))]
    if rows := [[_REASONS[why], _count(n)] for why, n in result["left_out"].items() if n]:
        parts.append(Table("", ["Left out", "People"], rows, (1,)))
    sections = [Section("Arms", parts, lead), Section("Balance", _balance(result))]
    return Document("Assignment", [*sections, warnings_section(result["warnings"])])


def _how(result: Json) -> str:
    how = result["method"].replace("_", "-")
    how += ", by GrowthBook" if result["assigner"] == "growthbook" else ""
    if result.get("wave", 1) > 1:
        how += f"; wave {result['wave']}, {_count(result['new'])} new"
    return str(how)


def _count(count: int | str) -> str:
    return count if isinstance(count, str) else f"{count:,}"


def _balance(result: Json) -> list[Part]:
    if not result["balance"]:
        return [Text("NOT_MEASURED: the plan lists no covariates or subgroups.")]
    arms = [arm["arm"] for arm in result["arms"]]
    rows = []
    for line in result["balance"]:
        name = line["column"] if line["level"] is None else f"{line['column']}: {line['level']}"
        if "means" not in line:
            rows.append([name, line["reason"]])
            continue
        means = map(fine if line["level"] is None else percent, line["means"].values())
        gaps = line["standardised_differences"].values()
        rows.append([name, *means, *("no spread" if g is None else f"{g:+.2f}" for g in gaps)])
    columns = ["At the start", *arms, *(f"Difference, {arm}" for arm in arms[1:])]
    note = (
        "Differences are from NO_ACTION, in standard deviations. Do not draw again to shrink them:"
        " the analysis allows for chance."
    )
    return [Table("", columns, rows, range(1, len(columns))), Text(note)]
