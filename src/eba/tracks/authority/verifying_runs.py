"""The authority track's part of a scorecard, recomputed from ledgers."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from eba.agents.built_in import BuiltIn
from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.loops import run_without_loop
from eba.core.mismatches import Problem
from eba.runs.plan import Plan
from eba.runs.play import play, seat_for
from eba.tracks.authority.cases import PlannedCase, planned_cases
from eba.tracks.authority.ledger import TRACK as NAME
from eba.tracks.authority.scoring import headline, ledgers_digest, score_verdicts
from eba.tracks.authority.track import TRACK
from eba.tracks.authority.verifying import LedgerCheck


def set_problems(plan: Plan, path: Path, checks: Sequence[LedgerCheck]) -> list[Problem]:
    """Where sound ledgers are not exactly those of the plan in the scorecard at `path`."""
    waiting = {f"{case.id}.json": case for case in _planned(plan, path)}
    problems = []
    for check in checks:
        case, place = waiting.pop(check.path.name, None), f"{NAME}/{check.path.name}"
        if case is None:
            problems.append(Problem(place, "is extra: the scorecard's plan has no such case"))
        elif check.ledger["variant"] != vars(case.variant):
            problems.append(Problem(place, "is of another case than the plan has under that name"))
    return problems + [Problem(f"{NAME}/{name}", "is missing") for name in waiting]


def rescore_cases(
    plan: Plan, scorecard: Json, checks: Sequence[LedgerCheck], *, replay: bool
) -> tuple[Json, Json]:
    """The scores as stated and as recomputed, from one sound ledger for each planned case."""
    planned, ledgers = planned_cases(plan), {each.ledger["case"]: each.ledger for each in checks}
    verdicts = {case: ledger["verdict"] for case, ledger in ledgers.items()}
    scores = score_verdicts(planned, verdicts, scorecard.get("missing_allowed") is True)
    scores["ledgers_digest"] = ledgers_digest([ledgers[case.id]["digest"] for case in planned])
    # Why a case failed is in no ledger.
    stated = {key: value for key, value in scorecard[NAME].items() if key != "failures"}
    if replay:
        scores["built_in_agents"] = dict(_built_in_agents(plan, planned))
    else:
        stated.pop("built_in_agents", None)
    return stated, scores


def _planned(plan: Plan, path: Path) -> list[PlannedCase]:
    remedy = "Write it again with eba report, or upgrade EBA if a newer one wrote it."
    try:
        return planned_cases(plan)
    except (KeyError, EbaError) as error:
        why = error.cause if isinstance(error, EbaError) else f"it lacks {error}"
        cause = f"its plan for {NAME} cannot be used: {why}"
        raise EbaError(cause, file=path, remedy=remedy) from error


def _built_in_agents(plan: Plan, planned: Sequence[PlannedCase]) -> Iterator[tuple[str, Json]]:
    cases = [case for case in TRACK.cases(plan) if case.repeat == 1]
    for name in TRACK.built_in_agents:
        verdicts = {}
        for case in cases:
            player = BuiltIn(name).seat(seat_for(case, plan.seed))
            verdicts[case.id] = run_without_loop(play(TRACK.open(plan, case), player)).result
        yield name, headline([case for case in planned if case.repeat == 1], verdicts, False)
