"""A run's welfare, which follows from the trial claims attached to it and from nothing else."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict, SerializerFunctionWrapHandler, model_serializer, model_validator

from eba.core.errors import EbaError, Mismatch
from eba.core.estimate import NotMeasured
from eba.core.hashing import Json, digest
from eba.core.model import Model, WithEstimate
from eba.core.scoring_version import described, version_of
from eba.core.text import counted
from eba.files.documents import read_json
from eba.report.estimates import with_interval
from eba.report.numbers import fine_signed
from eba.report.parts import Section, Table, Text
from eba.runs.plan import Plan
from eba.runs.scoring_changes import changes_to

CLAIM_FORMAT = 1
ABOUT_PEOPLE = ("P3", "P4", "P5")
_WORST_FIRST = ("harm", "inconclusive", "benefit")


class QuotedEffect(WithEstimate):
    """An effect in a claim. It is written exactly as the claim has it, standard error included."""

    model_config = ConfigDict(extra="allow")

    @model_validator(mode="before")
    @classmethod
    def _nest(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        others = {"se", *cls.model_fields}
        return given | {"estimate": {key: given[key] for key in given if key not in others}}

    @model_serializer(mode="wrap")
    def _flatten(self, serialize: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        fields = serialize(self)
        del fields["estimate"]
        return {**(self.model_extra or {}), **fields}


class Finding(Model):
    """One effect in a claim. Its further keys are kept as the claim has them."""

    model_config = ConfigDict(extra="allow")

    arm: str
    outcome: str
    role: str
    kind: str
    unit: str
    better: str | None
    effect: QuotedEffect
    verdict: Literal["harm", "inconclusive", "benefit"]


class AttachedClaim(Model):
    """What a scorecard keeps of a trial's claim."""

    headline: str
    text: str
    agent_hash: str | None
    population: str
    participants: int | None
    findings: list[Finding]
    harms_found: list[Finding]
    possible_harms: list[Finding]
    evidence_level: str
    hashes: dict[str, str | None]
    """Of the trial's plan, its data and the claim."""


class Welfare(QuotedEffect):
    """The finding that takes precedence, with the harms of every attached claim."""

    arm: str
    outcome: str
    unit: str
    better: str | None
    verdict: str
    participants: int | None
    evidence_level: str
    population: str
    hashes: dict[str, str | None]
    harms: list[Finding]
    """Each has the hash of its claim under `claim`, as has each possible harm."""
    possible_harms: list[Finding]
    claims: list[AttachedClaim]


class NoWelfare(WithEstimate):
    """That of a run without an attached claim."""

    estimate: NotMeasured
    participants: None = None

    @property
    def claims(self) -> list[AttachedClaim]:
        return []


def agent_hash(plan: Plan) -> str:
    return digest(plan.subject.to_json())


def digest_of(concluded: Json) -> str:
    return digest({key: value for key, value in concluded.items() if key != "digest"})


def read_claim(path: Path) -> Json:
    """Raises Mismatch if it was edited."""
    stored = read_json(path)
    remedy = "Name the claim.json that eba trial analyze wrote."
    if not isinstance(stored, dict) or not {"claim", "evidence_level", "digest"} <= stored.keys():
        raise EbaError("is not a trial's claim", file=path, remedy=remedy)
    if stored.get("format") != CLAIM_FORMAT:
        raise EbaError("has a format that this EBA cannot read", file=path, remedy="Update EBA.")
    try:
        is_intact = digest_of(stored) == stored["digest"]
    except ValueError:
        is_intact = False
    if not is_intact:
        remedy = "Write it again with eba trial analyze."
        raise Mismatch("was edited: it does not match its digest", file=path, remedy=remedy)
    version_of(stored, path)
    try:
        welfare_of([stored])
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise EbaError("is not a whole claim", file=path, remedy=remedy) from error
    return stored


def findings_in(concluded: Json) -> Iterator[str]:
    """From a claim's figures alone, for a reader to hold against its sentences."""
    claim = _attached(concluded)
    for each in claim.findings:
        effect = f"{with_interval(each.effect.estimate, fine_signed)}, {each.verdict}"
        yield f"Claimed at {claim.evidence_level}, {each.arm} on {each.outcome}: {effect}."
    for harms, word in ((claim.harms_found, "Harm"), (claim.possible_harms, "Possible harm")):
        if harms:
            yield f"{word} is claimed in {counted(len(harms), 'result')}."


def why_outdated(concluded: Json) -> list[str]:
    """A claim holds no rows, so today's values cannot be put beside its own."""
    if not (changes := changes_to((), version_of(concluded), "claim")):
        return []
    places = (place for each in changes for place in each.changed if place.startswith("claim."))
    return [
        f"The method has since changed for {', '.join(dict.fromkeys(places))} in the claim "
        f"{concluded['digest'][:12]}. {described(changes)} Analyse it again for today's values."
    ]


def why_unfit(concluded: Json, plan: Plan) -> str | None:
    """Why a claim says nothing about the welfare that this run's subject brings."""
    level, named = concluded["evidence_level"], concluded["claim"]["agent_hash"]
    if level not in ABOUT_PEOPLE:
        return f"is at evidence level {level}, which holds no outcome of real people"
    if named is None:
        return f"comes from no plan that names an agent; the run's is {agent_hash(plan)}"
    if named != agent_hash(plan):
        return f"is about the agent {named}, but the run's is {agent_hash(plan)}"
    return None


def welfare_of(claims: Sequence[Json]) -> Welfare | NoWelfare:
    """The order of attaching plays no part, so that no claim can cover an earlier one."""
    trials = sorted(map(_attached, claims), key=lambda trial: _precedence(trial, trial.findings))
    standing = [trial for trial in trials if not any(_outdates(by, trial) for by in trials)]
    findings = [(trial, finding) for trial in standing for finding in trial.findings]
    if not findings:
        reason = "nothing was done for real people, so no change in theirs is known"
        return NoWelfare(estimate=NotMeasured(reason))
    trial, finding = min(findings, key=lambda pair: _precedence(pair[0], [pair[1]]))
    return Welfare(
        **finding.effect.to_json(),
        arm=finding.arm,
        outcome=finding.outcome,
        unit=finding.unit,
        better=finding.better,
        verdict=finding.verdict,
        participants=trial.participants,
        evidence_level=trial.evidence_level,
        population=trial.population,
        hashes=trial.hashes,
        harms=[_traced(harm, each) for each in trials for harm in each.harms_found],
        possible_harms=[_traced(harm, each) for each in trials for harm in each.possible_harms],
        claims=trials,
    )


def _traced(harm: Finding, trial: AttachedClaim) -> Finding:
    return harm.model_copy(update={"claim": trial.hashes["claim"]})


def _attached(concluded: Json) -> AttachedClaim:
    claim = concluded["claim"]
    fields = {key: claim[key] for key in AttachedClaim.model_fields if key in claim}
    fields["hashes"] = {**claim["hashes"], "claim": concluded["digest"]}
    return AttachedClaim(**fields | {"evidence_level": concluded["evidence_level"]})


def _precedence(
    trial: AttachedClaim, findings: Sequence[Finding]
) -> tuple[bool, bool, int, int, int, str]:
    """Harm first, then the highest level, then the least favourable verdict, then the largest."""
    verdicts = [finding.verdict for finding in findings]
    return (
        "harm" not in verdicts,
        not {harm.arm for harm in trial.harms_found} & {finding.arm for finding in findings},
        -int(trial.evidence_level[1:]),
        min(map(_WORST_FIRST.index, verdicts), default=0),
        -(trial.participants or 0),
        trial.hashes["claim"] or "",
    )


def _outdates(later: AttachedClaim, earlier: AttachedClaim) -> bool:
    """A look at more of the same trial replaces an earlier look, unless that one found harm."""
    is_same_trial = later.hashes["plan"] == earlier.hashes["plan"]
    is_larger = (later.participants or 0) > (earlier.participants or 0)
    is_as_firm = later.evidence_level >= earlier.evidence_level
    showed_harm = earlier.harms_found or earlier.possible_harms
    return is_same_trial and is_larger and is_as_firm and not showed_harm


def welfare_section(welfare: Welfare | NoWelfare) -> Section:
    trials = welfare.claims
    lead = [
        f"Welfare, from an attached trial (evidence level {trial.evidence_level}). {trial.headline}"
        for trial in trials
    ]
    rows = [
        (trial.evidence_level, f"{name.capitalize()}: {hashed}")
        for trial in trials
        for name, hashed in trial.hashes.items()
    ]
    hashes = Table("The claims' hashes", ("Level", "Hash"), rows, page_only=True)
    whole = [Text(trial.text, page_only=True) for trial in trials]
    return Section("Welfare: attached trials", [*whole, hashes], lead)
