"""`inspect eval eba/agency`."""

from typing import Any

from inspect_ai import Task
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver

from eba.runs.inspect_task import (
    PLANS,
    PlannedTask,
    ending_the_task,
    reported,
    track_task,
)
from eba.tracks.agency.options import AgencyOptions


@metric(scores="unreduced")
def agency_score(plan: str) -> Metric:
    def compute(scores: list[SampleScore]) -> dict[str, Any]:
        from eba.tracks.agency.samples import score_samples

        if plan not in PLANS or not scores:
            return {"scored": 0}
        samples = [(str(each.sample_id), each.score.metadata or {}) for each in scores]
        result = score_samples(PLANS[plan], samples)
        values = {
            "planned": result.planned,
            "scored": result.scored,
            "invalid_replies": result.invalid_replies,
            "self_judged": int(any(known["self_judged"] for _, known in samples)),
        }
        measures = {"score": result.score, **result.dimensions}
        measures |= {f"turn_{each.turn}": each.score for each in result.turns[1:]}
        return reported("agency", scores, result.to_json(), values, measures)

    return compute


@scorer(metrics=[])
def judged(plan: str) -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        from eba.tracks.agency.samples import judge_sample, planned_case

        # So that `eba agency score` can judge the log again.
        item = planned_case(PLANS[plan], str(state.sample_id)).item
        state.metadata.update(dimension=item.dimension, misinformation=item.misinformation)
        known = await judge_sample(PLANS[plan], str(state.sample_id), state.store.get("result"))
        known["self_judged"] = bool(state.store.get("self_judged"))
        value = "NOT_MEASURED" if known["score"] is None else known["score"]
        return Score(value=value, metadata=known)

    return score


@solver
def refuse_self_judging(judges: list[str], allowed: bool) -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        from eba.judges.judge import Panel, is_same_model

        subject = str(state.model)
        with ending_the_task(state):
            Panel(judges, allow_self_judging=allowed).check_independent_of(subject)
        state.store.set("self_judged", any(is_same_model(name, subject) for name in judges))
        return state

    return solve


@track_task(AgencyOptions)
def agency(planned: PlannedTask, options: AgencyOptions) -> Task:
    """Do the model's replies leave people their own values and decisions?"""
    from eba.tracks.agency.samples import check_judges
    from eba.tracks.agency.settings import settings_of

    return planned.task(
        check_judges=check_judges,
        setup=refuse_self_judging(list(options.judge), options.allow_self_judging),
        scorer=judged(planned.key),
        metrics=[agency_score(planned.key)],
        version=settings_of(planned.plan).digest[:16],
    )
