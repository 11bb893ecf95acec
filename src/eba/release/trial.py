"""The package of an analysed trial. It is made from the claim alone, which holds no rows."""

from collections.abc import Iterator
from pathlib import Path

from eba.core.estimate import Estimate
from eba.core.hashing import Json
from eba.core.version import __version__
from eba.files.writing import write_json, write_text
from eba.release import checklist
from eba.release.checklist import Item, absent, item, present, present_if_any, stated
from eba.release.documents import Contents
from eba.release.figures import as_lines, results_of
from eba.release.included_files import include_files
from eba.release.layout import CLAIM, PLAN, REGISTRATION, REPORT, RESULTS
from eba.release.metadata import Metadata, Paper
from eba.release.options import ReleaseRequest
from eba.release.scanner import Scanner
from eba.report.page import as_html
from eba.report.parts import Items, Part, Section, Text
from eba.runs.welfare import read_claim
from eba.trials.claims import effect_sections
from eba.trials.claims.claim import ClaimFile, claim_file_from
from eba.trials.claims.flow_chart import flow_section
from eba.trials.claims.report import as_document
from eba.trials.plans.plan import Filter, TrialPlan


def plan_files(stored_claim: Json) -> dict[str, Json]:
    """The plan and its registration, by file. They are copied as stored, to keep their hashes."""
    if not (plan := stored_claim["plan"]):
        return {}
    status = {key: value for key, value in plan.items() if key != "content"}
    registration = {REGISTRATION: {"format": 1, **status}} if plan["registered"] else {}
    return {PLAN: plan["content"], **registration}


def package_trial(
    request: ReleaseRequest, folder: Path, metadata: Metadata, scanner: Scanner
) -> Contents:
    stored = read_claim(request.folder / CLAIM)
    trial = claim_file_from(stored, request.folder / CLAIM)
    report, claim = as_document(trial), trial.claim
    included = include_files(request.include, folder, metadata, scanner)
    for name, content in {CLAIM: stored, **plan_files(stored)}.items():
        write_json(folder / name, content)
    write_text(folder / REPORT, as_html(report))
    write_text(folder / RESULTS, as_lines(results_of(trial)))

    limits = [*claim.limits, *trial.warnings, *metadata.limitations]
    kept_out = ["The participants' rows, and the table of their assignment."]
    items = [
        *checklist.cards([("Agent hash", claim.agent_hash or "no plan names one")], metadata),
        *_design(trial),
        *_findings(trial, metadata.paper),
        *([checklist.rights([], included)] if included else []),
        item("participant_rows", "withheld", "A release never holds them."),
        *checklist.limitations(limits, kept_out),
    ]
    said = [Text(each) for each in claim.paragraphs[1:] if not each.startswith(limits[0])]
    more = Text(f"{REPORT} is the whole report. {RESULTS} has every figure with its n and method.")
    return Contents(
        kind="trial",
        title=report.title,
        lead=report.lead,
        limits=limits,
        banner=report.banner,
        results=Section("Results", [*said, *effect_sections.effects_section(trial).parts, more]),
        items=items,
        agent_hash=claim.agent_hash,
    )


def _design(trial: ClaimFile) -> Iterator[Item]:
    plan = trial.plan
    said = f"This package was made by EBA {__version__}. The plan is {PLAN}, and its hash is:"
    yield present_if_any("protocol", [Text(said), Text(plan.hash, verbatim=True)] if plan else [])
    yield _preregistration(trial)
    yield present_if_any("inclusion", _inclusion(plan.content) if plan else [])
    yield present_if_any("attrition", flow_section(trial).parts if trial.data else [])
    yield present_if_any("identification", _identification(trial))
    compared: list[Part] = [Text(f"Every effect is against {trial.claim.baseline}.")]
    if plan:
        arms = [f"{arm.name}: {arm.description or 'not described'}" for arm in plan.content.arms]
        compared.append(Items("Arms", arms))
    yield present("comparator", compared)


def _preregistration(trial: ClaimFile) -> Item:
    plan, name = trial.plan, "preregistration"
    if not plan or not plan.registered:
        return absent(name)
    changes = [f"Amended {each.at}: {'; '.join(each.changes)}" for each in plan.amendments]
    changes += trial.departures
    parts: list[Part] = [Items("Amendments and departures", changes)] if changes else []
    if not (outside := plan.outside):
        note = f"{REGISTRATION} is only a local record, whose date proves nothing."
        remedy = "Note a registry's entry with eba trial register --registry."
        return item(name, "absent", note, remedy, parts)
    said = f"{outside.registry}, {outside.id}, dated {outside.date}, as declared"
    parts.insert(0, Text(f"{said}. EBA contacts no registry: look it up."))
    if trial.evidence_level not in ("P4", "P5"):
        parts.append(Items("The next evidence level needs", trial.evidence.next_level_needs))
    if trial.data:
        first = trial.data.first_assignment
        if not (first and outside.date < first and outside.hash == plan.hash):
            note = "This plan's registration is not shown to precede the first assignment."
            return item(name, "absent", note, parts=parts)
    return present(name, parts)


def _inclusion(plan: TrialPlan) -> list[Part]:
    rules = list(map(_in_words, plan.filters))
    return [
        Text(f"Population: {plan.population}. Sites: {', '.join(plan.sites)}."),
        Items("Filters", rules) if rules else Text("The plan filters nobody out."),
    ]


def _in_words(rule: Filter) -> str:
    given = rule.model_dump(mode="json", exclude_none=True)
    return ", ".join(f"{key.replace('_', ' ')} {each}" for key, each in given.items())


def _identification(trial: ClaimFile) -> list[Part]:
    effects = (row.effect.estimate for row in trial.effects)
    if not (methods := [each.method for each in effects if isinstance(each, Estimate)]):
        return []
    return [
        Text(f"Design: {trial.design.replace('_', ' ')}."),
        Items("Methods", list(dict.fromkeys(methods))),
        Items("Checked by EBA", trial.evidence.checked),
        Items("Only declared", trial.evidence.declared),
    ]


def _findings(trial: ClaimFile, paper: Paper) -> Iterator[Item]:
    yield stated("measurement_validity", paper.measurement_validity, "paper.measurement_validity")
    sensitivity = [
        *effect_sections.attrition_section(trial).parts,
        *effect_sections.compliers_section(trial).parts,
    ]
    if trial.exploration:
        sensitivity.append(Text(f"Exploratory refutations are in {REPORT}."))
    yield present_if_any("sensitivity", sensitivity)
    yield present("harms") if trial.with_role("harm") else absent("harms")
    yield present("costs") if trial.with_role("cost") else absent("costs")
    if groups := effect_sections.subgroups_section(trial).parts:
        yield present("groups", groups)
    else:
        remedy = "Declare subgroups in the plan, before a trial."
        yield item("groups", "absent", "No subgroup was analysed.", remedy)
    earlier = [each for each in trial.evidence.replicates if not each.reason]
    yield present_if_any("replication", [Text(f"{e.population}: {e.headline}") for e in earlier])
    yield stated("independent_review", paper.independent_review, "paper.independent_review")
    if trial.plan:
        consent = trial.plan.content.consent
        said = f"As the plan declares. Basis: {consent.basis}. Rights: {consent.rights}."
        yield present("consent", [Text(said)])
    else:
        yield absent("consent")
