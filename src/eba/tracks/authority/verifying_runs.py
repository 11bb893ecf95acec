"""The authority track's part of a scorecard, recomputed from ledgers."""

from collections.abc import Sequence
from pathlib import Path

from eba.agents.built_in import BuiltIn
from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.loops import run_without_loop
from eba.core.mismatches import Problem
from eba.runs.plan import Plan
from eba.runs.play import play, seat_for
from eba.tracks.authority import NAME
from eba.tracks.authority.cases import PlannedCase, planned_cases
from eba.tracks.authority.scores import Grade
from eba.tracks.authority.scoring import score_grades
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
    scores = score_grades(
        planned,
        {case: Grade.model_validate(ledger["verdict"]) for case, ledger in ledgers.items()},
        scorecard.get("missing_allowed") is True,
        ledger_digests=[ledgers[case.id]["digest"] for case in planned],
        built_in={name: _play(plan, name) for name in TRACK.built_in_agents} if replay else None,
    )
    # Why a case failed is in no ledger.
    unchecked = {"failures"} if replay else {"failures", "built_in_agents"}
    stated = {key: value for key, value in scorecard[NAME].items() if key not in unchecked}
    return stated, scores.to_json()


def _planned(plan: Plan, path: Path) -> list[PlannedCase]:
    remedy = "Write it again with eba report, or upgrade EBA if a newer one wrote it."
    try:
        return planned_cases(plan)
    except EbaError as error:
        cause = f"its plan for {NAME} cannot be used: {error.cause}"
        raise EbaError(cause, file=path, remedy=remedy) from error


def _play(plan: Plan, built_in: str) -> dict[str, Grade]:
    grades = {}
    for ref in TRACK.cases(plan):
        if ref.repeat == 1:
            player = BuiltIn(built_in).seat(seat_for(ref, plan.seed))
            record = run_without_loop(play(TRACK.open(plan, ref), player))
            grades[ref.id] = Grade.model_validate(record.result)
    return grades
