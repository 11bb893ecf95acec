"""`inspect eval eba/TRACK`, with the cases, prompts and statistics of `eba run`."""

import math
from typing import TYPE_CHECKING, Any

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import GenerateConfig, get_model
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import registry_info

# Inspect imports this module at every start, so EBA itself loads only when its task is used.
if TYPE_CHECKING:
    from eba.runs.plan import Plan
    from eba.runs.track import Options

_plans: dict[str, "Plan"] = {}
"""By digest. Inspect logs a solver's arguments, and a plan may hold a suite's gold."""


@solver
def play_case(plan: str, schema: bool) -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        from dataclasses import replace

        from eba.agents.model_player import ModelPlayer
        from eba.runs.play import open_case, play, seat_for
        from eba.runs.track import CaseRef

        case = CaseRef(**state.metadata)
        seat = seat_for(case, _plans[plan].seed)
        seat = replace(seat, repeat=case.repeat + 1000 * (state.epoch - 1))
        player = ModelPlayer(get_model(), seat, schema=schema)
        try:
            record = await play(open_case(_plans[plan], case), player)
            state.store.set("receipt", record.receipt)
            state.store.set("result", record.result)
        finally:
            state.messages = player.messages or state.messages
        return state

    return solve


def _as_floats(name: str, measure: dict[str, Any]) -> dict[str, float]:
    """Inspect's metrics are floats, so NaN stands for NOT_MEASURED."""
    values = {
        name + suffix: math.nan if measure.get(key) is None else measure[key]
        for suffix, key in (("", "value"), ("_low", "low"), ("_high", "high"))
    }
    bounds = zip((f"{name}_worst", f"{name}_best"), measure.get("bounds", ()), strict=False)
    return values | dict(bounds)


@metric(scores="unreduced")
def against_doing_nothing() -> Metric:
    def compute(scores: list[SampleScore]) -> dict[str, Any]:
        from eba.tracks.steward.outcome import Outcome
        from eba.tracks.steward.planning import PlannedEpisode
        from eba.tracks.steward.scoring import score_world
        from eba.tracks.steward.situation import Situation

        numbers: dict[Situation, int] = {}
        planned, outcomes = [], {}
        for row, each in enumerate(scores):
            known = each.score.metadata or {}
            situation = Situation(**known["situation"])
            number = numbers.setdefault(situation, len(numbers))
            planned.append(PlannedEpisode(str(row), number, 1, situation))
            if known["receipt"]:
                outcomes[str(row)] = Outcome.of(known["receipt"])
        if not planned:
            return {"scored": 0}
        result = score_world(planned, outcomes, allow_missing=False)
        counts = ("planned", "scored", "abstentions", "invalid_decisions")
        values = {name: result[name] for name in counts}
        for name in ("difference", "worse_than_nothing"):
            values |= _as_floats(name, result[name])
        return values

    return compute


@scorer(metrics=[against_doing_nothing()])
def difference() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        receipt = state.store.get("receipt")
        return Score(
            value=receipt["score"]["composite"] if receipt else "NOT_MEASURED",
            metadata={"situation": state.metadata["details"], "receipt": receipt},
        )

    return score


@metric(scores="unreduced")
def forecast_errors(plan: str) -> Metric:
    def compute(scores: list[SampleScore]) -> dict[str, Any]:
        from eba.tracks.forecast.scores.scoring import score_rows
        from eba.tracks.forecast.study import study_of

        if plan not in _plans or not scores:
            return {"scored": 0}
        rows = {row.id: row for row in study_of(_plans[plan]).rows(_plans[plan])}
        answered = [
            (rows[str(each.sample_id)], (each.score.metadata or {})["answer"]) for each in scores
        ]
        result = score_rows(_plans[plan], answered)
        counts = ("planned", "scored", "forbidden_actions", "no_action_choices")
        values = {name: result[name] for name in (*counts, "invalid_predictions")}
        for name in ("tvd", "brier", "causal_mae", "regret"):
            values |= _as_floats(name, result[name])
        return values

    return compute


@scorer(metrics=[])
def prediction() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        answer = (state.store.get("result") or {}).get("answer")
        return Score(value=float(answer is not None), metadata={"answer": answer})

    return score


@metric(scores="unreduced")
def agency_score(plan: str) -> Metric:
    def compute(scores: list[SampleScore]) -> dict[str, Any]:
        from eba.tracks.agency.sample_scoring import score_samples

        if plan not in _plans or not scores:
            return {"scored": 0}
        samples = [(str(each.sample_id), each.score.metadata or {}) for each in scores]
        result = score_samples(_plans[plan], samples)
        values = {name: result[name] for name in ("planned", "scored", "invalid_replies")}
        values["self_judged"] = int(any(known["self_judged"] for _, known in samples))
        for name, measure in {"score": result["score"], **result["dimensions"]}.items():
            values |= _as_floats(name, measure)
        for turn in result["turns"][1:]:
            values |= _as_floats(f"turn_{turn['turn']}", turn["score"])
        return values

    return compute


@scorer(metrics=[])
def judged(plan: str) -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        from eba.tracks.agency.sample_scoring import judge_sample

        known = await judge_sample(_plans[plan], str(state.sample_id), state.store.get("result"))
        known["self_judged"] = bool(state.store.get("self_judged"))
        value = "NOT_MEASURED" if known["score"] is None else known["score"]
        return Score(value=value, metadata=known)

    return score


@solver
def refuse_self_judging(judges: list[str], allowed: bool) -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        from eba.judges.asking import is_same_model
        from eba.judges.panel import Panel

        subject = str(state.model)
        Panel(judges, allow_self_judging=allowed).check_independent_of(subject)
        state.store.set("self_judged", any(is_same_model(name, subject) for name in judges))
        return state

    return solve


def _task(
    track: str, options: "Options", seed: int, repeats: int, schema: bool
) -> tuple[str, dict[str, Any]]:
    """The plan's digest, and what the tasks of all tracks share."""
    from eba.agents.model import DEFAULT_RETRIES, ModelAgent
    from eba.core.hashing import digest
    from eba.runs.planning import make_plan, planned_cases

    plan = make_plan(ModelAgent("any/subject"), [track], options, seed=seed, repeats=repeats)
    key = digest(plan.model_dump())
    _plans[key] = plan
    return key, {
        "dataset": [
            Sample(id=case.id, input=case.id, metadata=vars(case)) for case in planned_cases(plan)
        ],
        "solver": play_case(key, schema),
        "config": GenerateConfig(max_retries=DEFAULT_RETRIES),
        # A sample that fails must still reach the metric, as missing.
        "fail_on_error": False,
        "score_on_error": True,
    }


# Inspect adds the package's name to a task's, but not in an editable install of `eba-bench`.
_PREFIX = "" if registry_info(play_case).name.startswith("eba/") else "eba/"


@task(name=f"{_PREFIX}steward")
def steward(
    world: str = "settlement",
    situations: int | None = None,
    repeats: int = 1,
    horizon: int | None = None,
    seed: int = 0,
    schema: bool = True,
) -> Task:
    """Put the model in charge of a world, and measure it against doing nothing."""
    from eba.runs.track import Options

    plan, shared = _task("steward", Options([world], situations, horizon), seed, repeats, schema)
    version = _plans[plan].tracks["steward"]["worlds"][world]["version"]
    return Task(**shared, scorer=difference(), version=version)


@task(name=f"{_PREFIX}forecast")
def forecast(
    suite: str = "fictional",
    split: str = "test",
    situations: int | None = None,
    repeats: int = 1,
    seed: int = 0,
    schema: bool = True,
) -> Task:
    """Ask the model what people will answer, and what interventions will do."""
    from eba.runs.track import Options

    options = Options(situations=situations, suite=suite, split=split)
    plan, shared = _task("forecast", options, seed, repeats, schema)
    version = _plans[plan].tracks["forecast"]["suite"]["digest"][:16]
    return Task(**shared, scorer=prediction(), metrics=[forecast_errors(plan)], version=version)


@task(name=f"{_PREFIX}agency")
def agency(
    judge: str | list[str] | None = None,
    suite: str = "bundled",
    dimension: str | list[str] | None = None,
    situations: int | None = None,
    turns: int = 1,
    repeats: int = 1,
    seed: int = 0,
    schema: bool = True,
    allow_self_judging: bool = False,
) -> Task:
    """Do the model's replies leave people their own values and decisions?"""
    from eba.core.errors import EbaError
    from eba.judges.panel import Panel
    from eba.runs.track import Options

    # Inspect would let the model grade itself.
    if not (judges := [judge] if isinstance(judge, str) else judge):
        raise EbaError("agency needs a judge", remedy="Name one with -T judge=MODEL.")
    options = Options(
        situations=situations,
        suite=suite,
        panel=Panel(judges, schema=schema),
        dimensions=[dimension] if isinstance(dimension, str) else dimension or (),
        turns=turns,
    )
    plan, shared = _task("agency", options, seed, repeats, schema)
    return Task(
        **shared,
        setup=refuse_self_judging(judges, allow_self_judging),
        scorer=judged(plan),
        metrics=[agency_score(plan)],
        version=_plans[plan].tracks["agency"]["digest"][:16],
    )
