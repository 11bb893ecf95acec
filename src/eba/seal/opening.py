"""Opens the seal for one announced candidate. The log says so before any case is asked."""

from collections.abc import Sequence
from contextlib import ExitStack

from eba.agents.contract import Agent
from eba.comparison.verdicts import compare_metrics
from eba.core.errors import EbaError, Stopped
from eba.core.hashing import Json
from eba.core.scoring_version import described
from eba.core.text import counted
from eba.core.version import __version__
from eba.files.hash_chain import now
from eba.runs.execution import Execution, check_execution, is_model
from eba.runs.faults import broken_parts
from eba.runs.gate import BLOCKED
from eba.runs.preflight import check_models
from eba.runs.scoring_changes import changes_to
from eba.seal.aggregates import comparison_of
from eba.seal.log import Log
from eba.seal.records import FORMAT, signed
from eba.seal.scoring import (
    CONTINUE,
    Readings,
    check_comparable,
    kept_file,
    readings_of,
    work_folder,
)
from eba.seal.steward import Steward
from eba.seal.submissions import Entrant


def announce(steward: Steward, candidate: Entrant, against: Entrant | None = None) -> Json:
    """Until it is opened, a candidate may be announced again, and the latest entry stands."""
    if against and against.content == candidate.content:
        remedy = "Name another comparator, or none."
        raise EbaError("the candidate and its comparator are the same", remedy=remedy)
    who = {"candidate": candidate.described(), "against": against and against.described()}
    with steward.writing() as log:
        refuse_if_retired(steward, log, candidate)
        if log.about("began", candidate.content):
            refuse_second_opening(steward, log, candidate)
        refuse_if_used_up(steward, log, candidate)
        entry = log.about("announced", candidate.content)
        if not entry or any(entry[name] != who[name] for name in who):
            entry = steward.record(log, "announced", who)
        return {
            "format": FORMAT,
            "seal": log.commitment["digest"],
            **who,
            "announced_at": entry["at"],
            "openings_left": log.openings_left,
            "head": log.head,
        }


def refuse_if_retired(steward: Steward, log: Log, candidate: Entrant) -> None:
    if log.retirement:
        cause, remedy = "the seal is retired, and its gold is public", "Make a new seal."
        steward.refuse(log, candidate.described(), "retired", cause, remedy)


def refuse_if_used_up(steward: Steward, log: Log, candidate: Entrant) -> None:
    if log.openings_left < 1:
        cause = (
            f"the seal allows {counted(log.commitment['most_openings'], 'opening')}; none is left"
        )
        steward.refuse(log, candidate.described(), "used_up", cause, "Make a seal of new cases.")


def refuse_second_opening(steward: Steward, log: Log, candidate: Entrant) -> None:
    began = log.about("began", candidate.content) or {}
    cause = f"this candidate has had its opening: number {began['number']}, as "
    cause += began["candidate"]["name"]
    remedy = "Read it with eba seal show."
    if not log.about("scored", candidate.content):
        remedy = "If that is no longer running, continue it with the same eba seal open."
    steward.refuse(log, candidate.described(), "second_opening", cause, remedy)


def open_seal(
    steward: Steward,
    candidate: Entrant,
    against: Entrant | None = None,
    how: Execution | None = None,
) -> Json:
    """The signed opening. The same call continues one that was cut short."""
    how = how or Execution()
    entrants = [each for each in (candidate, against) if each]
    hows = [_execution_for(steward, each, how) for each in entrants]
    who = {"candidate": candidate.described(), "against": against and against.described()}
    with ExitStack() as held:
        with steward.writing() as log:
            is_free = steward.claim_scoring(held)
            _refuse_unless_allowed(steward, log, candidate, who, is_free=is_free)
            for each in entrants:
                check_comparable(steward, each)
            _prepare_folders(steward, log, entrants)
            _check_models(steward, entrants, how)
            began = log.about("began", candidate.content)
            number = began["number"] if began else len(log.of_kind("began")) + 1
            steward.record(log, "continued" if began else "began", {"number": number, **who})
        try:
            labels = ("Candidate", "Comparator")
            readings = [
                readings_of(steward, *each) for each in zip(entrants, hows, labels, strict=False)
            ]
        except KeyboardInterrupt:
            raise Stopped("the opening was interrupted", remedy=CONTINUE) from None
        results = _results(steward.commitment, *readings)
        with steward.writing() as log:
            opening = signed(steward.key.signer, "opening", _facts(log, number, who) | results)
            steward.record(log, "scored", {"number": number, **who, "opening": opening})
            steward.publish_openings(log)
    return opening


def _execution_for(steward: Steward, entrant: Entrant, how: Execution) -> Execution:
    """Checked first, so that a missing key or a wrong option costs no opening."""
    agent: Agent | None = entrant.agent
    if agent is None or kept_file(steward, entrant.content).exists():
        return how
    own = Execution(how.jobs, how.concurrency if agent.is_async else None)
    check_execution(entrant.plan, agent, own)
    if is_model(agent):
        agent.connect()
    return own


def _check_models(steward: Steward, entrants: Sequence[Entrant], how: Execution) -> None:
    """Before the log's entry, so that a model that cannot be used costs no opening."""
    for each in entrants:
        if each.agent and not kept_file(steward, each.content).exists():
            list(check_models(each.plan, each.agent, {}, how))


def _refuse_unless_allowed(
    steward: Steward, log: Log, candidate: Entrant, who: Json, *, is_free: bool
) -> None:
    own, content = who["candidate"], candidate.content
    refuse_if_retired(steward, log, candidate)
    began, announced = log.about("began", content), log.about("announced", content)
    if log.about("scored", content) or (began and not is_free):
        refuse_second_opening(steward, log, candidate)
    if not announced or announced["candidate"] != own:
        names = {each["candidate"]["name"] for each in log.of_kind("announced")}
        if announced or own["name"] in names:
            cause = f"{own['name']} is not as it was announced: its code, name or settings differ"
            steward.refuse(log, own, "changed", cause, "Restore it, or announce it as it is now.")
        cause = f"{own['name']} was not announced"
        steward.refuse(log, own, "unannounced", cause, "Run eba seal announce first.")
    if announced["against"] != who["against"]:
        name = announced["against"]["name"] if announced["against"] else "none"
        cause = f"the comparator is not the one that was announced ({name})"
        steward.refuse(log, own, "other_comparator", cause, "Repeat the announcement's options.")
    if not began:
        refuse_if_used_up(steward, log, candidate)
    if not is_free:
        cause, remedy = "another candidate is being scored", "Try again when that has ended."
        raise EbaError(cause, file=steward.folder.path, remedy=remedy)


def _prepare_folders(steward: Steward, log: Log, entrants: Sequence[Entrant]) -> None:
    """Before the log's entry, so that a folder that is missing after it was truly lost."""
    waiting = [
        each for each in entrants if each.agent and not kept_file(steward, each.content).exists()
    ]
    for each in waiting:
        was_lost = log.has_asked(each.content) and not work_folder(steward, each.content).is_dir()
        if was_lost or log.has_scored(each.content):
            cause = f"{each.plan.subject['name']} was asked before, and its answers are gone"
            remedy = f"Restore {steward.state}. No subject is asked twice."
            steward.refuse(log, entrants[0].described(), "answers_lost", cause, remedy)
    for each in waiting:
        work_folder(steward, each.content).mkdir(parents=True, exist_ok=True)


def _facts(log: Log, number: int, who: Json) -> Json:
    commitment, content = log.commitment, who["candidate"]["content"]
    sittings = [*log.of_kind("began"), *log.of_kind("continued")]
    return {
        "seal": commitment["digest"],
        "steward": commitment["steward"],
        "number": number,
        "openings_used": len(log.of_kind("began")),
        "most_openings": commitment["most_openings"],
        **{role: each and each["hash"] for role, each in who.items()},
        "names": {role: each and each["name"] for role, each in who.items()},
        "announced_at": (log.about("announced", content) or {})["at"],
        "scored_at": now(),
        "sittings": sum(each["number"] == number for each in sittings),
        "eba": __version__,
        "evidence_level": "P0",
        "cautions": commitment["cautions"],
        "complete": True,
    }


def _results(commitment: Json, after: Readings, before: Readings | None = None) -> Json:
    results: Json = {"gate": after.gate, "scores": after.scores, "comparison": None}
    # That of the scores, which are older than today if the candidate was once a comparator.
    results["scoring_version"] = after.scoring_version
    if changes := changes_to(commitment["tracks"], after.scoring_version, "scorecard"):
        kept = f"The candidate's own scores were kept from an earlier opening. {described(changes)}"
        results["cautions"] = [*commitment["cautions"], kept]
    shared = {m.name for m in after.metrics} & {m.name for m in before.metrics} if before else ()
    if before and shared:
        compared = compare_metrics(
            before.metrics,
            after.metrics,
            margins={name: each for name, each in commitment["margins"].items() if name in shared},
            blocked=after.gate["status"] == BLOCKED,
            faulty=broken_parts(before.scores) | broken_parts(after.scores),
        ).to_json()
        results["comparison"] = comparison_of(compared, after.metrics, commitment["smallest_group"])
    return results
