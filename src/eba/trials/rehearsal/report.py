"""A rehearsal in words and tables."""

from eba.core.hashing import Json
from eba.core.text import counted
from eba.report.numbers import cells, fine, fine_signed, percent, value_of, with_interval
from eba.report.parts import Document, Part, Section, Table, Text

LIMIT = (
    "Evidence level P0: this tests the design in an invented world. It says nothing of the "
    "effect, or the power, among real people."
)
_ROWS = (
    ("true effect", "true_effect", fine_signed),
    ("bias", "bias", fine_signed),
    ("width of the interval", "interval_width", fine),
    ("coverage", "coverage", percent),
    ("no interval", "no_interval", percent),
    ("verdict: benefit", "benefit", percent),
    ("verdict: harm", "harm", percent),
    ("verdict withheld", "withheld", percent),
    ("a claim, had there been no effect", "false_claims", percent),
)


def as_document(result: Json) -> Document:
    design, outcome, world = result["design"], result["outcome"], result["world"]
    name = f"no {outcome['component']}" if outcome["reversed"] else outcome["component"]
    lead = [
        f"{result['trials']:,} {design['kind']} trials of {design['people']:,} people at "
        f"{counted(design['sites'], 'site')}, from {world['situations']:,} situations of "
        f"{world['name']}. The outcome is {name} ({outcome['unit']}, for each individual)."
    ]
    parts: list[Part] = [
        Text(
            f"With no action, the outcome's mean is {fine(outcome['control_mean'])} and its "
            f"standard deviation {fine(outcome['control_sd'])}. "
            f"{outcome['better'].title()} is better."
        )
    ]
    for arm in result["arms"]:
        lead.append(_summary(arm))
        rows = [(label, *cells(arm[key], style)) for label, key, style in _ROWS]
        title = f"{arm['arm']}, played by {arm['agent']}"
        low, _, high = map(fine_signed, arm["site_effects"])
        parts += [
            Table(title, (title, "Value", "95% Monte Carlo interval"), rows, numeric=(1,)),
            Text(f"At four sites in five, the true effect is between {low} and {high}."),
        ]
    lead.append(
        f"With no effect, {with_interval(result['false_claims'], percent)} of trials "
        "claim a benefit or a harm."
    )
    sections = [
        Section("", parts, [*lead, *result["warnings"]]),
        Section("Assumptions", [Text(text) for text in result["assumptions"]]),
    ]
    if "next" in result:
        sections.append(Section("Example data", [Text(f"Analyse one trial: {result['next']}")]))
    return Document(f"Rehearsal: {result['plan']['title']}", sections, LIMIT)


def _summary(arm: Json) -> str:
    covered = f"Coverage: {value_of(arm['coverage'], percent)}."
    if arm["true_side"] is None:
        return f"{arm['arm']} has no true effect. {covered}"
    return (
        f"{arm['arm']} has a true effect of {value_of(arm['true_effect'], fine_signed)} over all "
        "situations, a "
        f"{arm['true_side']}. Power, at sites drawn at random: "
        f"{with_interval(arm['power'], percent)}. {covered}"
    )
