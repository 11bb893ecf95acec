"""`inspect eval eba/forecast`."""

from typing import Any

from inspect_ai import Task
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import TaskState

from eba.runs.inspect_task import PLANS, PlannedTask, reported, track_task
from eba.tracks.forecast.options import ForecastOptions


@metric(scores="unreduced")
def forecast_errors(plan: str) -> Metric:
    def compute(scores: list[SampleScore]) -> dict[str, Any]:
        from eba.tracks.forecast.cases import Answer, planned_cases
        from eba.tracks.forecast.scoring.scorecard import score_rows

        if plan not in PLANS or not scores:
            return {"scored": 0}
        rows = {row.id: row for row in planned_cases(PLANS[plan])}
        answers = ((each.score.metadata or {})["answer"] for each in scores)
        answered = [
            (rows[str(each.sample_id)], answer and Answer.model_validate(answer))
            for each, answer in zip(scores, answers, strict=True)
        ]
        overall, gate = score_rows(PLANS[plan], answered)
        counts = {
            "planned": overall.planned,
            "scored": overall.scored,
            "forbidden_actions": overall.forbidden_actions,
            "no_action_choices": overall.no_action_choices,
            "invalid_predictions": gate.invalid_predictions,
        }
        losses = {str(name): each for name, each in overall.losses.items()}
        return reported("forecast", scores, gate.to_json(), counts, losses)

    return compute


@scorer(metrics=[])
def prediction() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        answer = (state.store.get("result") or {}).get("answer")
        return Score(value=float(answer is not None), metadata={"answer": answer})

    return score


@track_task(ForecastOptions, without=["training_cutoff"])
def forecast(planned: PlannedTask, options: ForecastOptions) -> Task:
    """Ask the model what people will answer, and what interventions will do."""
    from eba.tracks.forecast.settings import settings_of

    version = settings_of(planned.plan).suite.digest[:16]
    metrics = [forecast_errors(planned.key)]
    return planned.task(scorer=prediction(), metrics=metrics, version=version)
