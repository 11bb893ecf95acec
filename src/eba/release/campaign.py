"""The campaign that tuned an agent, in a package: every round, kept or not.

Each field is named here. The log itself stays out, since a patch may quote a training case, and a
reason may name a group of validation cases.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from eba.core.errors import EbaError
from eba.core.estimate import Measure
from eba.core.hashing import Json
from eba.core.model import Model
from eba.core.text import clipped
from eba.improve.campaign import Budget, Objective
from eba.improve.cost import Costs
from eba.improve.entries import Played, VersionId
from eba.improve.log import held
from eba.improve.patches.bounds import Bounds, Scalar
from eba.improve.summary import LogEnd, Spent, Summary, summarize
from eba.release.checklist import Item, absent, present
from eba.release.layout import CAMPAIGN
from eba.report.estimates import table, with_interval
from eba.report.numbers import fine_signed
from eba.report.parts import Part, Text

_STAGES = ("training", "validation")


class ReleasedRound(Model):
    round: int
    proposer: str
    outcome: str
    stage: str
    reason: str
    agent_hash: str | None
    cost: Costs
    target: str | None
    value: Scalar | None
    training: Measure | None
    """The gain in the objective, as is `validation`."""
    validation: Measure | None


class ReleasedPromotion(Model):
    promoted: bool
    failed_gates: list[str]


class ReleasedCampaign(Model):
    format: Literal[1] = 1
    name: str
    status: str
    withheld: str | None
    kept: int
    spent: Spent
    frozen: dict[str, str]
    log: LogEnd
    objective: Objective
    guards: dict[str, float]
    budget: Budget
    version: VersionId
    rounds: list[ReleasedRound]
    promotions: list[ReleasedPromotion]
    is_marked_for_reversal: bool


def read_summary(folder: Path) -> Summary:
    """From the campaign's log, once that is checked."""
    with held(folder) as log:
        return summarize(log)


def campaign_for(summary: Summary, agent_hash: str | None) -> ReleasedCampaign:
    """The summary itself withholds a validation that is still in use."""
    versions = {each.agent_hash: each.id for each in summary.versions}
    if agent_hash is None or agent_hash not in versions:
        raise EbaError(
            f"this release's agent, {agent_hash}, is no version of the campaign",
            remedy="Run the campaign's candidate.json on the campaign's tracks, and release that.",
        )
    campaign, version, reversal = summary.campaign, versions[agent_hash], summary.reversal
    return ReleasedCampaign(
        name=summary.name,
        status=summary.status,
        withheld=summary.withheld,
        kept=summary.kept,
        spent=summary.spent,
        frozen=summary.frozen,
        log=summary.log,
        objective=campaign.objective,
        guards=campaign.guards,
        budget=campaign.budget,
        version=version,
        rounds=[_round(each, campaign.may_change) for each in summary.rounds],
        promotions=[
            ReleasedPromotion(promoted=each.promoted, failed_gates=each.failed_gates)
            for each in summary.promotions
        ],
        is_marked_for_reversal=reversal is not None and reversal.marked.round <= version.round,
    )


def _round(played: Played, may_change: Mapping[str, Bounds]) -> ReleasedRound:
    target, value = _change(played.patch, may_change)
    gains = {stage: figures.gain for stage, figures in played.figures()}
    return ReleasedRound(
        round=played.round,
        proposer=played.proposer,
        outcome=played.outcome,
        stage=played.stage,
        reason=played.reason,
        agent_hash=played.agent_hash,
        cost=played.cost,
        target=target,
        value=value,
        training=gains.get("training"),
        validation=gains.get("validation"),
    )


def _change(patch: Json, may_change: Mapping[str, Bounds]) -> tuple[str | None, Scalar | None]:
    """A proposer's own words never pass: only a number, or what the campaign's file declares."""
    target, value = patch.get("target"), patch.get("value")
    if not isinstance(target, str) or target not in may_change:
        return None, None
    is_plain = isinstance(value, int | float) or value in (may_change[target].choices or ())
    return target, value if is_plain else None


def campaign_lead(campaign: ReleasedCampaign) -> str:
    tried, kept, number = len(campaign.rounds), campaign.kept, campaign.version.round
    version = f"the version of round {number} in" if number else "the first version of"
    said = f"This agent is {version} a campaign that kept {kept:,} of {tried:,} patches tried."
    said += " The campaign has not ended." if campaign.status != "ended" else ""
    for each in campaign.promotions[-1:]:
        failed = ", ".join(each.failed_gates).replace("_", " ")
        said += f" Its promotion {f'was REFUSED ({failed})' if failed else 'passed'}."
    harm = " A trial showed harm, and this agent is marked for REVERSAL."
    return said + harm * bool(campaign.is_marked_for_reversal)


def campaign_item(campaign: ReleasedCampaign | None) -> Item:
    if campaign is None:
        return absent("campaign")
    rows = [
        (
            str(each.round),
            _in_words(each),
            ": ".join(dict.fromkeys((each.outcome, each.reason.replace("_", " ")))),
            *(_gain(each, stage) for stage in _STAGES),
        )
        for each in campaign.rounds
    ]
    columns = ("Round", "Change", "Outcome", "Gain in training", "Gain in validation")
    parts: list[Part] = [
        Text(
            f"Its objective was {campaign.objective.metric}. A patch is kept partly for its "
            "luck, so the gains of kept patches overstate the true ones. Each interval's level is "
            f"in {CAMPAIGN}. The log is not in the package; its last hash is:"
        ),
        Text(campaign.log.head, verbatim=True),
        *([Text(campaign.withheld)] if campaign.withheld else []),
        *([table("Every round", columns, rows)] if rows else []),
    ]
    return present("campaign", parts)


def _in_words(played: ReleasedRound) -> str:
    if played.target is None:
        return "not a declared change"
    value = "(text, not released)" if played.value is None else str(played.value)
    return f"{played.target} = {clipped(value, 60)}"


def _gain(played: ReleasedRound, stage: str) -> str:
    if gain := getattr(played, stage):
        return with_interval(gain, fine_signed)
    return "withheld" if stage == played.stage and played.training else "not measured"
