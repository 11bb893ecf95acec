"""claim.json: an analysis with its claim, its evidence level and a digest of all three."""

from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from eba.core.errors import EbaError
from eba.core.estimate import Estimate, NotMeasured
from eba.core.hashing import Json
from eba.core.model import Model
from eba.runs import welfare
from eba.trials.analysis.results import Analysis, ArmEffect, EffectLabel, Judgement
from eba.trials.claims.receipts import CountedReceipt, RefusedReceipt
from eba.trials.fields import EffectEstimate, EvidenceLevel, Verdict, Versioned
from eba.trials.privacy import ArmLoss, least_of


class ClaimedEffect(EffectLabel):
    effect: EffectEstimate
    verdict: Verdict
    withheld: str | None

    @classmethod
    def of(cls, row: ArmEffect) -> "ClaimedEffect":
        return cls(**{name: getattr(row, name) for name in cls.model_fields})


class HarmFound(ClaimedEffect):
    among: str | None
    """The subgroup or saturation, if the harm is not of the whole arm."""


class WelfareMeasured(Model):
    status: Literal["MEASURED"] = "MEASURED"


class Hashes(Model):
    plan: str | None
    data: str | None


class Claim(Model):
    """What may be said of a trial, in words and as fields."""

    text: str
    headline: str
    paragraphs: list[str]
    population: str
    place: str
    period: str
    agent_hash: str | None
    participants: int | None
    """The least number that the shown counts allow."""
    baseline: Literal["NO_ACTION"] = "NO_ACTION"
    welfare: WelfareMeasured | NotMeasured
    findings: list[ClaimedEffect]
    cost: list[ClaimedEffect] | NotMeasured
    harms: list[ClaimedEffect] | NotMeasured
    harms_found: list[HarmFound]
    possible_harms: list[ClaimedEffect]
    stop_for_harm: bool
    attrition: list[ArmLoss] | NotMeasured
    tipping_point: str | None = None
    limits: list[str]
    hashes: Hashes


class EarlierClaim(Model):
    """A claim that this trial is said to replicate."""

    claim: str
    """Its digest."""
    population: str
    headline: str
    found_harm: bool
    contradicts: bool
    difference: str | None
    reason: str | None
    """Why it does not count, or None if it does."""


class Evidence(Model):
    checked: list[str]
    declared: list[str]
    next_level_needs: list[str]
    receipts: list[CountedReceipt]
    receipts_not_counted: list[RefusedReceipt]
    replicates: list[EarlierClaim]


class _Opening(Versioned):
    scoring_version: int = 1
    evidence_level: EvidenceLevel
    claim: Claim


class ClaimFile(Analysis, _Opening):
    """Reading an older claim fills in later keys, which its digest does not cover.

    So whoever copies a stored claim must copy its JSON, and not this.
    """

    evidence: Evidence
    digest: str


def read_claim_file(path: Path) -> ClaimFile:
    """Raises Mismatch if it was edited."""
    return claim_file_from(welfare.read_claim(path), path)


def claim_file_from(stored: Json, path: Path) -> ClaimFile:
    try:
        return ClaimFile.model_validate(stored)
    except ValidationError as error:
        remedy = "Write it again with eba trial analyze."
        raise EbaError("is not a whole claim", file=path, remedy=remedy) from error


def participants(analysis: Analysis) -> int | None:
    """Those whose primary outcome was analysed. People with several rows count once."""
    measures = (row.effect.estimate for row in analysis.primaries)
    estimates, flow = [each for each in measures if isinstance(each, Estimate)], analysis.flow
    if analysis.design == "micro_randomised":
        return max((each.clusters for each in estimates if each.clusters), default=None)
    if flow is None or not any(each.n for each in estimates):
        return None
    if isinstance(flow.people, int):
        return flow.people
    # An arm whose count is suppressed has no estimate either.
    in_arms = sum(least_of(arm.analysed if arm.people is None else arm.people) for arm in flow.arms)
    return min(in_arms, least_of(flow.people)) if flow.people else in_arms


def harms_found(analysis: Analysis) -> list[HarmFound]:
    """Every verdict of harm: in an arm, in a subgroup, or as a spillover."""
    found = [
        HarmFound(**dict(ClaimedEffect.of(row)), among=None)
        for row in analysis.effects_on_people
        if row.verdict == "harm"
    ]
    for split in analysis.subgroups:
        label = analysis.label_of(split.outcome)
        found += [
            _harm_in_part(label, split.arm, group, f"where {split.column} is {group.group}")
            for group in split.groups
            if group.verdict == "harm"
        ]
    for row in analysis.spillover:
        if row.verdict == "harm":
            label = analysis.label_of(row.outcome)
            found.append(_harm_in_part(label, label.arm, row, f"as a {row.name}"))
    return found


def _harm_in_part(label: EffectLabel, arm: str, part: Judgement, among: str) -> HarmFound:
    named = {name: getattr(label, name) for name in EffectLabel.model_fields}
    named["arm"] = arm
    return HarmFound(**named, effect=part.effect, verdict=part.verdict, withheld=None, among=among)


def possible_harms(analysis: Analysis) -> list[ClaimedEffect]:
    """Outcomes whose whole interval is on the bad side, but whose verdict is withheld."""
    return [ClaimedEffect.of(row) for row in analysis.effects_on_people if row.possible_harm]
