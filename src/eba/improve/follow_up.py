"""Attaches a trial of a version among people to its campaign."""

from datetime import date
from pathlib import Path

from eba.core.errors import EbaError
from eba.improve.entries import Trial, Version, Window
from eba.improve.log import held
from eba.improve.outputs import publish
from eba.improve.summary import Summary, summarize
from eba.runs.welfare import ABOUT_PEOPLE
from eba.trials.claims.claim import ClaimedEffect, ClaimFile, HarmFound, read_claim_file


def attach(folder: Path, claim: Path) -> Trial:
    with held(folder) as log:
        trial = trial_record(summarize(log), claim)
        log.append(trial)
        publish(log, log.campaign_file)
    return trial


def trial_record(summary: Summary, file: Path) -> Trial:
    concluded = read_claim_file(file)
    claim = concluded.claim
    harms = list(map(_named, claim.harms_found))
    trial = Trial(
        claim=concluded.digest,
        evidence_level=concluded.evidence_level,
        version=_version_in(concluded, summary, file).id,
        headline=claim.headline,
        population=claim.population,
        participants=claim.participants,
        attrition=claim.attrition,
        harms=harms or (["its rule to stop for harm"] if claim.stop_for_harm else []),
        possible_harms=list(map(_named, claim.possible_harms)),
        window=Window(
            period=claim.period,
            days=_days(claim.period),
            days_declared=summary.campaign.promotion.follow_up_days,
        ),
    )
    with_it = summary.model_copy(update={"trials": [*summary.trials, trial]})
    return trial.model_copy(update={"reversal": with_it.reversal})


def _version_in(concluded: ClaimFile, summary: Summary, file: Path) -> Version:
    level, named = concluded.evidence_level, concluded.claim.agent_hash
    if level not in ABOUT_PEOPLE:
        cause = f"is at evidence level {level}, which holds no outcome of real people"
        raise EbaError(cause, file=file, remedy="Attach the claim of a trial with real outcomes.")
    for version in summary.versions:
        if named and summary.is_hash_of(named, version):
            return version
    raise EbaError(
        f"is about the agent {named}, which is no version of this campaign"
        if named
        else "comes from no plan that names an agent",
        file=file,
        remedy=f"A plan for the best version has agent.hash = {summary.best.agent_hash!r}.",
    )


def _named(harm: ClaimedEffect) -> str:
    among = harm.among if isinstance(harm, HarmFound) else None
    return " ".join(filter(None, (f"{harm.outcome} in arm {harm.arm}", among)))


def _days(period: str) -> int | None:
    try:
        start, end = map(date.fromisoformat, period.split(" to "))
    except ValueError:
        return None
    return (end - start).days + 1
