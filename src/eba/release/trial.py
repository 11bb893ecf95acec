"""The package of an analysed trial. It is made from the claim alone, which holds no rows."""

from collections.abc import Iterator
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.version import __version__
from eba.files.writing import write_json, write_text
from eba.release import checklist
from eba.release.checklist import Item, shown, supplied
from eba.release.contents import Draft, Workspace
from eba.release.figures import as_lines, results_of
from eba.release.included_files import read_extras
from eba.release.layout import CLAIM, PLAN, REGISTRATION, REPORT, RESULTS
from eba.release.metadata import About
from eba.report.page import as_html
from eba.report.parts import Items, Part, Section, Text
from eba.runs.welfare import read_claim
from eba.trials.claims import effect_sections
from eba.trials.claims.flow_chart import flow_section
from eba.trials.claims.report import as_document

_PLAN_IT = "Analyse the trial with --plan."


def files_of(claim: Json) -> dict[str, Json]:
    """What follows from the claim, by file."""
    if not (plan := claim["plan"]):
        return {}
    standing = {key: value for key, value in plan.items() if key != "content"}
    registration = {REGISTRATION: {"format": 1, **standing}} if plan["registered"] else {}
    return {PLAN: plan["content"], **registration}


def draft_of_trial(source: Path, workspace: Workspace) -> Draft:
    claim, about, folder = read_claim(source / CLAIM), workspace.about, workspace.folder
    try:
        report = as_document(claim)
    except (KeyError, TypeError) as error:
        remedy = "Write it again with eba trial analyze."
        raise EbaError("is not a whole claim", file=source / CLAIM, remedy=remedy) from error
    extras = read_extras(workspace.include, about, workspace.scanner)
    for name, content in {CLAIM: claim, **files_of(claim)}.items():
        write_json(folder / name, content)
    write_text(folder / REPORT, as_html(report))
    write_text(folder / RESULTS, as_lines(results_of(claim)))
    limits = [*claim["claim"]["limits"], *claim["warnings"], *about.limitations]
    agent = claim["claim"]["agent_hash"]
    items = [
        checklist.data_card(),
        *checklist.model_card([("Agent hash", agent or "no plan names one")], about),
        *_protocol(claim),
        *_findings(claim, about),
        _consent(claim),
        *([checklist.rights([], extras)] if extras else []),
        Item("participant_rows", "Participants' rows", "withheld", "A release never holds them."),
        checklist.limitations(limits),
        checklist.boundaries(["The participants' rows, and the table of their assignment."]),
    ]
    said = [
        Text(each) for each in claim["claim"]["paragraphs"][1:] if not each.startswith(limits[0])
    ]
    more = Text(f"{REPORT} is the whole report. {RESULTS} has every figure with its n and method.")
    results = Section("Results", [*said, *effect_sections.effects_section(claim).parts, more])
    return Draft(
        "trial", report.title, report.lead, limits, report.banner, results, items, extras, agent
    )


def _protocol(claim: Json) -> Iterator[Item]:
    plan, data = claim["plan"], claim["data"]
    content = plan["content"] if plan else None
    software = f"This package was made by EBA {__version__}."
    hashed: list[Part] = [Text(f"{software} The plan is {PLAN}, and its hash is:")] if plan else []
    hashed += [Text(plan["hash"], verbatim=True)] if plan else []
    no_plan = "The analysis is exploratory: it had no plan."
    yield shown("protocol", "Protocol and software version", hashed, no_plan, _PLAN_IT)
    yield _preregistration(claim)
    chosen: list[Part] = []
    if content:
        rules = [
            ", ".join(
                f"{key.replace('_', ' ')} {each}" for key, each in rule.items() if each is not None
            )
            for rule in content["filters"]
        ]
        chosen = [
            Text(f"Population: {content['population']}. Sites: {', '.join(content['sites'])}.")
        ]
        chosen.append(Items("Filters", rules) if rules else Text("The plan filters nobody out."))
    yield shown("inclusion", "Inclusion and exclusion", chosen, no_plan, _PLAN_IT)
    no_data = "No outcomes were analysed."
    flow = flow_section(claim).parts if data else ()
    yield shown("attrition", "Assignment and attrition", flow, no_data, None)
    methods = dict.fromkeys(m for each in claim["effects"] if (m := each["effect"].get("method")))
    evidence = claim["evidence"]
    identified: list[Part] = [
        Text(f"Design: {claim['design'].replace('_', ' ')}."),
        Items("Methods", list(methods)),
        Items("Checked by EBA", evidence["checked"]),
        Items("Only declared", evidence["declared"]),
    ]
    title = "Statistical identification"
    yield shown("identification", title, identified if methods else (), no_data, None)
    arms = [
        f"{arm['name']}: {arm['description'] or 'not described'}"
        for arm in (content["arms"] if content else ())
    ]
    compared: list[Part] = [Text(f"Every effect is against {claim['claim']['baseline']}.")]
    compared += [Items("Arms", arms)] if arms else []
    yield shown("comparator", "Comparator", compared, "", None)


def _preregistration(claim: Json) -> Item:
    plan, name, title = claim["plan"], "preregistration", "Preregistration"
    if not plan or not plan["registered"]:
        remedy = "That can be done only before a trial, with eba trial register."
        return Item(name, title, "absent", "No plan was registered.", remedy)
    changes = [f"Amended {e['at']}: {'; '.join(e['changes'])}" for e in plan["amendments"]]
    changes += claim["departures"]
    parts: list[Part] = [Items("Amendments and departures", changes)] if changes else []
    if not (outside := plan["outside"]):
        note = f"{REGISTRATION} is only a local record, whose date proves nothing."
        remedy = "Note a registry's entry with eba trial register --registry."
        return Item(name, title, "absent", note, remedy, parts)
    said = f"{outside['registry']}, {outside['id']}, dated {outside['date']}, as declared"
    parts.insert(0, Text(f"{said}. EBA contacts no registry: look it up."))
    if claim["evidence_level"] not in ("P4", "P5"):
        parts.append(Items("The next evidence level needs", claim["evidence"]["next_level_needs"]))
    first = (claim["data"] or {}).get("first_assignment")
    if claim["data"] and not (
        first and outside["date"] < first and outside["hash"] == plan["hash"]
    ):
        note = "This plan's registration is not shown to precede the first assignment."
        return Item(name, title, "absent", note, None, parts)
    return Item(name, title, "present", f"{REGISTRATION}.", parts=parts)


def _findings(claim: Json, about: About) -> Iterator[Item]:
    paper, roles = about.paper, {each["role"] for each in claim["effects"]}
    field = "paper.measurement_validity"
    yield supplied(
        "measurement_validity", "Measurement validity", paper.measurement_validity, field
    )
    sensitivity = [
        *effect_sections.attrition_section(claim).parts,
        *effect_sections.compliers_section(claim).parts,
    ]
    if claim.get("exploration"):
        sensitivity.append(Text(f"Exploratory refutations are in {REPORT}."))
    why, remedy = "No bounds or refutations were computed.", "Analyse it with --explore."
    yield shown("sensitivity", "Sensitivity analysis", sensitivity, why, remedy)
    for role, name, title in (("harm", "harms", "Negative outcomes"), ("cost", "costs", "Costs")):
        if role in roles:
            yield Item(name, title, "present", "Among the results.")
        else:
            remedy = f"Declare them under {name} in the plan, before a trial."
            yield Item(name, title, "absent", "None was measured.", remedy)
    groups = effect_sections.subgroups_section(claim).parts
    remedy = "Declare subgroups in the plan, before a trial."
    yield shown("groups", "Results by group", groups, "No subgroup was analysed.", remedy)
    earlier = [
        Text(f"{each['population']}: {each['headline']}")
        for each in claim["evidence"]["replicates"]
        if not each["reason"]
    ]
    why, remedy = "It repeats no trial that counts.", "Analyse a second trial with --replicates."
    yield shown("replication", "Replication", earlier, why, remedy)
    field = "paper.independent_review"
    yield supplied("independent_review", "Independent review", paper.independent_review, field)


def _consent(claim: Json) -> Item:
    consent = claim["plan"] and claim["plan"]["content"]["consent"]
    said = (
        consent and f"As the plan declares. Basis: {consent['basis']}. Rights: {consent['rights']}."
    )
    parts = [Text(said)] if said else []
    return shown("consent", "Participants' consent and rights", parts, "Not stated.", _PLAN_IT)
