"""The campaign that tuned an agent, in a package: every round, kept or not.

Each field is named here. The log itself stays out, since a patch may quote a training case, and a
reason may name a group of validation cases.
"""

from typing import Literal

from pydantic import JsonValue

from eba.core.errors import EbaError
from eba.core.estimate import Measure
from eba.core.hashing import Json
from eba.core.model import Model
from eba.core.text import clipped
from eba.release.checklist import Item, absent, present
from eba.release.layout import CAMPAIGN
from eba.report.estimates import table, with_interval
from eba.report.numbers import fine_signed
from eba.report.parts import Part, Text
from eba.tracks.base.release import only

_STAGES = ("training", "validation")


class Version(Model):
    round: int
    agent_hash: str


class Round(Model):
    round: int
    proposer: str
    outcome: str
    stage: str | None
    reason: str
    agent_hash: str | None
    cost: Json
    target: str | None
    value: JsonValue
    training: Measure | None
    """The gain in the objective, as is `validation`."""
    validation: Measure | None


class Promotion(Model):
    promoted: bool
    failed_gates: list[str]


class ReleasedCampaign(Model):
    format: Literal[1] = 1
    name: str | None
    status: str
    withheld: str | None
    kept: int
    spent: Json
    frozen: Json
    log: Json
    objective: Json
    guards: Json
    budget: Json
    version: Version
    rounds: list[Round]
    promotions: list[Promotion]
    is_marked_for_reversal: bool


def campaign_for(summary: Json, agent_hash: str | None) -> ReleasedCampaign:
    """From a campaign's summary, which itself withholds a validation that is still in use."""
    kept = [each for each in summary["rounds"] if each["outcome"] == "kept"]
    versions = {each["agent_hash"]: each["round"] for each in (summary["first"], *kept)}
    if agent_hash is None or agent_hash not in versions:
        raise EbaError(
            f"this release's agent, {agent_hash}, is no version of the campaign",
            remedy="Run the campaign's candidate.json on the campaign's tracks, and release that.",
        )
    declared = summary["campaign"]
    return ReleasedCampaign(
        **only(summary, "name", "status", "withheld", "kept", "spent", "frozen", "log"),
        **only(declared, "objective", "guards", "budget"),
        version=Version(round=versions[agent_hash], agent_hash=agent_hash),
        rounds=[_round(each, declared["may_change"]) for each in summary["rounds"]],
        promotions=[
            Promotion(
                promoted=each["promoted"],
                failed_gates=[gate["name"] for gate in each["gates"] if not gate["passed"]],
            )
            for each in summary["promotions"]
        ],
        is_marked_for_reversal=any(
            trial["harms"] and trial["version"]["round"] <= versions[agent_hash]
            for trial in summary["trials"]
        ),
    )


def _round(played: Json, may_change: Json) -> Round:
    return Round(
        **only(played, "round", "proposer", "outcome", "stage", "reason", "agent_hash", "cost"),
        **_change(played["patch"], may_change),
        **{stage: played[stage] and played[stage]["figures"]["gain"] for stage in _STAGES},
    )


def _change(patch: object, may_change: Json) -> Json:
    """A proposer's own words never pass: only a number, or what the campaign's file declares."""
    patch = patch if isinstance(patch, dict) else {}
    target = patch.get("target")
    if not isinstance(target, str) or target not in may_change:
        return {"target": None, "value": None}
    value, choices = patch.get("value"), may_change[target].get("choices") or ()
    is_plain = isinstance(value, int | float) or value in choices
    return {"target": target, "value": value if is_plain else None}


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
            f"Its objective was {campaign.objective['metric']}. A patch is kept partly for its "
            "luck, so the gains of kept patches overstate the true ones. Each interval's level is "
            f"in {CAMPAIGN}. The log is not in the package; its last hash is:"
        ),
        Text(campaign.log["head"], verbatim=True),
        *([Text(campaign.withheld)] if campaign.withheld else []),
        *([table("Every round", columns, rows)] if rows else []),
    ]
    return present("campaign", parts)


def _in_words(played: Round) -> str:
    if played.target is None:
        return "not a declared change"
    value = "(text, not released)" if played.value is None else str(played.value)
    return f"{played.target} = {clipped(value, 60)}"


def _gain(played: Round, stage: str) -> str:
    if gain := getattr(played, stage):
        return with_interval(gain, fine_signed)
    return "withheld" if stage == played.stage and played.training else "not measured"
