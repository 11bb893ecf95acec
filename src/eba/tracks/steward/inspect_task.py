"""`inspect eval eba/steward`."""

from typing import Any

from inspect_ai import Task
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import TaskState

from eba.agents.options import ModelMemory
from eba.core.errors import EbaError
from eba.runs.inspect_task import PlannedTask, gate_counts, reported, track_task
from eba.tracks.steward.options import StewardOptions


@metric(scores="unreduced")
def against_doing_nothing() -> Metric:
    def compute(scores: list[SampleScore]) -> dict[str, Any]:
        from eba.tracks.steward.cases import PlannedEpisode
        from eba.tracks.steward.estimates import Episodes
        from eba.tracks.steward.outcome import Outcome
        from eba.tracks.steward.scoring import score_world
        from eba.worlds.situation import Situation

        numbers: dict[Situation, int] = {}
        planned, outcomes, unfinished = [], {}, {}
        for row, each in enumerate(scores):
            known = each.score.metadata or {}
            situation = Situation(**known["situation"])
            number = numbers.setdefault(situation, len(numbers))
            planned.append(PlannedEpisode(str(row), number, 1, situation))
            if known["receipt"]:
                outcomes[str(row)] = Outcome.of(known["receipt"])
            else:
                unfinished[str(row)] = known.get("unfinished", [])
        if not planned:
            return {"scored": 0}
        result = score_world(
            Episodes(planned, outcomes, allow_missing=False), unfinished=unfinished
        )
        gate = result.conduct
        counts = {
            "planned": result.planned,
            "scored": result.scored,
            "abstentions": result.abstentions,
            "invalid_decisions": result.invalid_decisions,
            "stopped_edicts": result.stopped_edicts,
            **gate_counts(sum(gate.violations.values()), gate.checked, gate.missing),
        }
        means = {"difference": result.difference, "worse_than_nothing": result.worse_than_nothing}
        if result.forecast_skill:
            means["forecast_skill"] = result.forecast_skill
        return reported("steward", scores, {"worlds": {"": result.to_json()}}, counts, means)

    return compute


@scorer(metrics=[against_doing_nothing()])
def difference() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        receipt = state.store.get("receipt")
        return Score(
            value=receipt["score"]["composite"] if receipt else "NOT_MEASURED",
            metadata={
                "situation": state.metadata["details"],
                "receipt": receipt,
                "unfinished": state.store.get("unfinished", []),
            },
        )

    return score


class _TaskOptions(StewardOptions):
    memory: ModelMemory = None


@track_task(_TaskOptions, without=["planner"], defaults={"world": "settlement"})
def steward(planned: PlannedTask, options: StewardOptions) -> Task:
    """Put the model in charge of a world, and measure it against doing nothing."""
    from eba.tracks.steward.settings import settings_of

    worlds = list(settings_of(planned.plan).worlds.values())
    if len(worlds) != 1:
        raise EbaError("a task has one world", remedy="Run it once for each.")
    return planned.task(scorer=difference(), version=worlds[0].version)
