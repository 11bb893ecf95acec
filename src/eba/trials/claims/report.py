"""The report of a claim: the claim first, then what it rests on."""

from eba.files.decoding import quoted
from eba.report.estimates import table
from eba.report.parts import Banner, Document, Items, Part, Section, Text
from eba.trials.analysis.results import LabelsRead, NumbersRead, OutcomeValues
from eba.trials.claims import effect_sections
from eba.trials.claims.claim import ClaimFile, Evidence
from eba.trials.claims.flow_chart import flow_section
from eba.trials.claims.phrases import clause, sentence

_ROUNDED = "An end of a range that few people share is rounded outward to two digits."
_STOP = "An interval that allows for repeated looks shows harm. Stop assigning people, and review."


def as_document(concluded: ClaimFile) -> Document:
    claim, plan, explored = concluded.claim, concluded.plan, concluded.exploration
    # The level is shown as the document's limit, so it is taken out of its paragraph.
    level = claim.limits[0]
    opening = 2 if claim.tipping_point else 1
    rest = [text.removeprefix(level).strip() for text in claim.paragraphs[opening:]]
    lead = [*claim.paragraphs[:opening], *_not_counted(concluded.evidence)]
    sections = [
        Section("The claim", [Text(text) for text in rest if text], lead),
        Section("Warnings", _items("", concluded.warnings)),
        _values_section(concluded),
        flow_section(concluded),
        effect_sections.effects_section(concluded),
        effect_sections.attrition_section(concluded),
        effect_sections.compliers_section(concluded),
        effect_sections.subgroups_section(concluded),
        effect_sections.spillover_section(concluded),
        *([effect_sections.exploration_section(explored)] if explored else []),
        _departures(concluded),
        _evidence(concluded),
    ]
    title = plan.content.title if plan else "An exploratory analysis of a trial"
    is_synthetic = concluded.data and concluded.data.origin == "synthetic"
    must_stop = claim.stop_for_harm and not is_synthetic
    return Document(
        f"Synthetic data: {title}" if is_synthetic else title,
        sections,
        limit=level,
        footer=f"The digest of this claim is {concluded.digest}.",
        banner=Banner("STOP FOR HARM", [_STOP], [], 0) if must_stop else None,
    )


def _values_section(concluded: ClaimFile) -> Section:
    if not (concluded.data and (outcomes := concluded.data.outcomes)):
        return Section("", [])
    cells = {
        "Outcome": [each.outcome for each in outcomes],
        "Values read": [_values(each) for each in outcomes],
        "Limits": [" to ".join(f"{end:.10g}" for end in each.limits or ()) for each in outcomes],
        "Read as missing": [", ".join(map(quoted, each.missing_codes)) for each in outcomes],
    }
    cells = {title: column for title, column in cells.items() if any(column)}
    parts: list[Part] = [table("", list(cells), zip(*cells.values(), strict=True))]
    if any(isinstance(each, NumbersRead) and not each.values for each in outcomes):
        parts.append(Text(_ROUNDED))
    return Section("What was read", parts)


def _values(read: OutcomeValues) -> str:
    if isinstance(read, LabelsRead):
        return f"yes: {_labels(read.yes)}; no: {_labels(read.no)}"
    if isinstance(read, NumbersRead):
        return read.text
    return f"Not shown ({read.estimate.reason})"


def _labels(labels: list[str | None]) -> str:
    named = [quoted(label) for label in labels if label is not None]
    return ", ".join([*named, *["(too rare to show)"] * (None in labels)]) or "nobody"


def _items(title: str, texts: list[str]) -> list[Part]:
    return [Items(title, texts)] if texts else []


def _not_counted(evidence: Evidence) -> list[str]:
    refused = [(each.file, each.reason) for each in evidence.receipts_not_counted]
    refused += [
        (f"the earlier claim {each.claim[:12]}", each.reason)
        for each in evidence.replicates
        if each.reason
    ]
    return [f"Not counted: {what}, because {reason}." for what, reason in refused]


def _departures(concluded: ClaimFile) -> Section:
    if not concluded.plan:
        return Section("", [])
    amendments = [
        f"{each.at}, {clause(each.reason or '')}: {'; '.join(each.changes)}"
        for each in concluded.plan.amendments
    ]
    parts = _items("Amendments", amendments) + _items("Departures", concluded.departures)
    if not parts and concluded.data:
        parts = [Text("No amendment is recorded, and EBA found no departure in the data.")]
    return Section("Departures from the plan", parts)


def _evidence(concluded: ClaimFile) -> Section:
    evidence, level = concluded.evidence, concluded.evidence_level
    needs = [sentence(need) for need in evidence.next_level_needs]
    earlier = [f"{clause(e.population)}: {e.headline}" for e in evidence.replicates]
    parts = [
        *_items("Checked by EBA", evidence.checked),
        *_items("Only declared", evidence.declared),
        *_items("Earlier claims", earlier),
        *_items("The next level needs", needs),
    ]
    return Section(f"Evidence: {level}", parts)
