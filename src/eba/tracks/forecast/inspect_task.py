"""`inspect eval eba/forecast`."""

from typing import Any

from inspect_ai import Task, task
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import TaskState

from eba.runs.inspect_task import PLANS, PREFIX, as_floats, planned_task, reported


@metric(scores="unreduced")
def forecast_errors(plan: str) -> Metric:
    def compute(scores: list[SampleScore]) -> dict[str, Any]:
        from eba.tracks.forecast.cases import study_of
        from eba.tracks.forecast.scoring.scorecard import score_rows

        if plan not in PLANS or not scores:
            return {"scored": 0}
        rows = {row.id: row for row in study_of(PLANS[plan]).rows(PLANS[plan])}
        answered = [
            (rows[str(each.sample_id)], (each.score.metadata or {})["answer"]) for each in scores
        ]
        overall, gate = score_rows(PLANS[plan], answered)
        counts = {
            "planned": overall.planned,
            "scored": overall.scored,
            "forbidden_actions": overall.forbidden_actions,
            "no_action_choices": overall.no_action_choices,
            "invalid_predictions": gate.invalid_predictions,
        }
        figures: dict[str, float] = {}
        for name, measure in overall.losses.items():
            figures |= as_floats(name, measure.to_json())
        return reported("forecast", scores, gate.to_json(), counts, figures)

    return compute


@scorer(metrics=[])
def prediction() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        answer = (state.store.get("result") or {}).get("answer")
        return Score(value=float(answer is not None), metadata={"answer": answer})

    return score


@task(name=f"{PREFIX}forecast")
def forecast(
    *,
    suite: str = "fictional",
    split: str = "test",
    situations: int | None = None,
    repeats: int = 1,
    seed: int = 0,
    no_schema: bool = False,
    prompt: str | None = None,
    param: dict[str, Any] | None = None,
) -> Task:
    """Ask the model what people will answer, and what interventions will do."""
    from eba.runs.track import Options

    options = Options(situations=situations, suite=suite, split=split)
    plan, shared = planned_task(
        "forecast", options, seed, repeats, not no_schema, prompt=prompt, parameters=param
    )
    version = PLANS[plan].tracks["forecast"]["suite"]["digest"][:16]
    return Task(**shared, scorer=prediction(), metrics=[forecast_errors(plan)], version=version)
