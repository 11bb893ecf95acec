"""Trials of a version among people, and the reversal that harm calls for."""

from datetime import date
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.improve.log import EARLIER
from eba.improve.versions import is_version, name_of, versions_of
from eba.runs.welfare import ABOUT_PEOPLE, read_claim

_SHOWN = ("headline", "population", "participants", "attrition")


def trial_record(summary: Json, claim: Path) -> Json:
    """The body of a `trial` entry. Log it, then exit with 1 if `reversal` is not None."""
    concluded = read_claim(claim)
    version, said = _version_in(concluded, summary, claim), concluded["claim"]
    harms = [_named(each) for each in said["harms_found"]]
    trial = {
        "claim": concluded["digest"],
        "evidence_level": concluded["evidence_level"],
        "version": {key: version[key] for key in ("round", "agent_hash")},
        **{key: said[key] for key in _SHOWN},
        "harms": harms or (["its rule to stop for harm"] if said["stop_for_harm"] else []),
        "possible_harms": [_named(each) for each in said["possible_harms"]],
        "window": {
            "period": said["period"],
            "days": _days(said["period"]),
            "days_declared": summary["campaign"]["promotion"]["follow_up_days"],
        },
    }
    return {**trial, "reversal": reversal({**summary, "trials": [*summary["trials"], trial]})}


def reversal(summary: Json) -> Json | None:
    """What harm calls for: `sentence`, and `go_back_to` (round, candidate, agent_hash; or None).

    It follows from all the trials, so no later one can undo it.
    """
    harmful = [trial for trial in summary["trials"] if trial["harms"]]
    if not harmful:
        return None
    trial = min(harmful, key=lambda each: each["version"]["round"])
    harmed = trial["version"]
    earlier = [each for each in versions_of(summary) if each["round"] < harmed["round"]]
    remedy = (
        f"Take no action, or go back to {name_of(earlier[-1])}, in {EARLIER}, which this trial "
        "did not test."
        if earlier
        else "There is no earlier version, so take no action."
    )
    return {
        "marked": harmed,
        "go_back_to": earlier[-1] if earlier else None,
        "sentence": (
            f"A trial of {name_of(harmed)} showed harm ({'; '.join(trial['harms'])}). It and all "
            f"later versions are marked for reversal: stop using candidate.json. {remedy}"
        ),
    }


def _version_in(concluded: Json, summary: Json, file: Path) -> Json:
    level, named = concluded["evidence_level"], concluded["claim"]["agent_hash"]
    if level not in ABOUT_PEOPLE:
        cause = f"is at evidence level {level}, which holds no outcome of real people"
        raise EbaError(cause, file=file, remedy="Attach the claim of a trial with real outcomes.")
    for version in versions_of(summary):
        if named and is_version(named, version, summary):
            return version
    raise EbaError(
        f"is about the agent {named}, which is no version of this campaign"
        if named
        else "comes from no plan that names an agent",
        file=file,
        remedy=f"A plan for the best version has agent.hash = {summary['best']['agent_hash']!r}.",
    )


def _named(harm: Json) -> str:
    return " ".join(filter(None, (f"{harm['outcome']} in arm {harm['arm']}", harm.get("among"))))


def _days(period: str) -> int | None:
    try:
        start, end = map(date.fromisoformat, period.split(" to "))
    except ValueError:
        return None
    return (end - start).days + 1
