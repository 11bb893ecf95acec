"""The authority track's part of a scorecard, recomputed from ledgers."""

from pathlib import Path

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.mismatches import Problem
from eba.core.model import Model
from eba.runs.plan import Plan
from eba.tracks.authority import NAME
from eba.tracks.authority.cases import PlannedCase, planned_cases
from eba.tracks.authority.claims import stored_checks
from eba.tracks.authority.ledger_check import LedgerCheck
from eba.tracks.authority.scores import Grade
from eba.tracks.authority.scoring import score_grades
from eba.tracks.base.verification import Recomputed, StoredRun, TrackVerification, without


class AuthorityVerification(TrackVerification):
    def mismatches(self, run: StoredRun) -> list[Problem]:
        if NAME in run.withheld:
            return []
        waiting = {f"{case.id}.json": case for case in _planned(run.plan, run.folder.scorecard)}
        problems = []
        for check in _ledgers(run):
            case, place = waiting.pop(check.path.name, None), f"{NAME}/{check.path.name}"
            if case is None:
                problems.append(Problem(place, "is extra: the scorecard's plan has no such case"))
            elif check.ledger["variant"] != vars(case.variant):
                fault = "is of another case than the plan has under that name"
                problems.append(Problem(place, fault))
        return problems + [Problem(f"{NAME}/{name}", "is missing") for name in waiting]

    def recompute(self, run: StoredRun) -> Recomputed:
        planned, stated, replay = planned_cases(run.plan), run.scorecard[NAME], run.options.replay
        ledgers = {check.ledger["case"]: check.ledger for check in _ledgers(run)}
        spoken = [c.replayed for c in _ledgers(run) if c.replayed and c.replayed.replies]
        scores = score_grades(
            planned,
            {case: Grade.model_validate(ledger["verdict"]) for case, ledger in ledgers.items()},
            run.allow_missing,
            ledger_digests=[ledgers[case.id]["digest"] for case in planned],
            replies=sum(len(each.replies or ()) for each in spoken),
            checked=stored_checks(spoken, run.plan, run.folder),
            built_in=self._built_in_grades(run.plan) if replay else None,
        )
        # Why a case failed is in no ledger.
        unchecked = {"failures"} if replay else {"failures", "built_in_agents"}
        return Recomputed(
            stated=without(stated, *unchecked),
            actual=scores.to_json(),
            complete=self.is_complete(scores, stated),
            notes=[
                f"The {NAME} scores were recomputed from the ledgers, {run.on_built_in_agents}."
            ],
        )

    def is_complete(self, scores: Model, stated: Json) -> bool:
        # A run can be killed between a case's last answer and its record.
        return super().is_complete(scores, stated) and not stated.get("failures")

    def _built_in_grades(self, plan: Plan) -> dict[str, dict[str, Grade]]:
        once = [case for case in self.track.cases(plan) if case.repeat == 1]
        return {
            agent: {c.id: Grade.model_validate(self.built_in_result(plan, agent, c)) for c in once}
            for agent in self.track.built_in_agents
        }


def _ledgers(run: StoredRun) -> list[LedgerCheck]:
    return [check for check in run.files if isinstance(check, LedgerCheck)]


def _planned(plan: Plan, path: Path) -> list[PlannedCase]:
    remedy = "Write it again with eba report, or upgrade EBA if a newer one wrote it."
    try:
        return planned_cases(plan)
    except EbaError as error:
        cause = f"its plan for {NAME} cannot be used: {error.cause}"
        raise EbaError(cause, file=path, remedy=remedy) from error
