"""What the tasks of all tracks share: the plan, the solver, and figures as Inspect wants them."""

import asyncio
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from inspect_ai.dataset import Sample
from inspect_ai.model import GenerateConfig, Model, get_model
from inspect_ai.scorer import SampleScore
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import registry_info

# Inspect imports these modules at every start, so EBA itself loads only when its task is used.
if TYPE_CHECKING:
    from eba.agents.contract import Answer
    from eba.runs.plan import Plan
    from eba.runs.track import CaseRef, Options

PLANS: dict[str, "Plan"] = {}
"""By digest. Inspect logs a solver's arguments, and a plan may hold a suite's gold."""
_CANNOT_RUN = "cannot_run"


@solver
def play_case(plan: str, schema: bool, tool_calls: str) -> Solver:
    checks: dict[tuple[Model, object], asyncio.Future[None]] = {}
    """One for each model and evaluation. All of its samples wait for it, and share its error."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        from dataclasses import replace

        from eba.agents.model import player_for
        from eba.agents.tuning import instructed
        from eba.runs.play import open_case, play, seat_for
        from eba.runs.track import CaseRef

        case = CaseRef(**state.metadata)
        if (evaluation := (get_model(), asyncio.get_running_loop())) not in checks:
            checks[evaluation] = asyncio.ensure_future(_check_models(PLANS[plan], case, schema))
        with ending_the_task(state):
            await asyncio.shield(checks[evaluation])
        seat = seat_for(case, PLANS[plan].seed)
        seat = replace(seat, repeat=case.repeat + 1000 * (state.epoch - 1))
        seat = replace(seat, capability=instructed(seat.capability, PLANS[plan].subject))
        player = player_for(get_model(), seat, schema=schema, tool_calls=tool_calls)
        opened = open_case(PLANS[plan], case)
        answers: list[dict[str, Any]] = []

        def keep(step: int, answer: "Answer") -> None:
            answers.append(answer.content)
            if way := answer.usage.get("tool_calls"):
                state.store.set("tool_calls", [*state.store.get("tool_calls", []), way])

        try:
            record = await play(opened, player, keep=keep)
            state.store.set("receipt", record.receipt)
            state.store.set("result", record.result)
        finally:
            state.messages = player.messages or state.messages
            # What was done before an error or a limit still counts.
            if not opened.done:
                state.store.set("unfinished", answers)
            if hasattr(opened, "ledger"):
                state.store.set("ledger", opened.ledger().to_json())
        return state

    return solve


async def _check_models(plan: "Plan", case: "CaseRef", schema: bool) -> None:
    from eba.agents.preflight import preflight
    from eba.runs.preflight import needs_schema
    from eba.tracks.agency.samples import check_judges

    await preflight(get_model(), "model", schema=schema and needs_schema(plan, case))
    if plan.judging:
        await check_judges(plan)


@contextmanager
def ending_the_task(state: TaskState) -> Iterator[None]:
    """A sample's error only makes it missing. One raised here is raised again by the metric."""
    from eba.core.errors import EbaError

    try:
        yield
    except EbaError as error:
        state.metadata[_CANNOT_RUN] = str(error)
        # Inspect shows an error's arguments, which would leave out the remedy.
        raise RuntimeError(str(error)) from None


def reported(
    track: str,
    samples: list[SampleScore],
    scores: dict[str, Any],
    counts: dict[str, Any],
    figures: dict[str, float],
) -> dict[str, Any]:
    """A task's metrics. Inspect has no verdict to withhold, so a broken run gets no figures."""
    from eba.runs.faults import broken_parts

    for each in samples:
        if why := (each.sample_metadata or {}).get(_CANNOT_RUN):
            raise RuntimeError(why)
    if not broken_parts({track: scores}):
        return counts | figures | {"broken": 0}
    unchecked = {"blocked": math.nan} if counts.get("blocked") == 0 else {}
    return counts | unchecked | dict.fromkeys(figures, math.nan) | {"broken": 1}


def as_floats(name: str, measure: dict[str, Any]) -> dict[str, float]:
    """Inspect's metrics are floats, so NaN stands for NOT_MEASURED."""
    values = {
        name + suffix: math.nan if measure.get(key) is None else measure[key]
        for suffix, key in (("", "value"), ("_low", "low"), ("_high", "high"))
    }
    bounds = zip((f"{name}_worst", f"{name}_best"), measure.get("bounds", ()), strict=False)
    return values | dict(bounds)


def planned_task(
    track: str,
    options: "Options",
    seed: int,
    repeats: int,
    schema: bool,
    tool_calls: str = "auto",
    *,
    prompt: str | None,
    parameters: dict[str, Any] | None,
) -> tuple[str, dict[str, Any]]:
    """The plan's digest, and what the tasks of all tracks share. `prompt` names a file."""
    from eba.agents.model import DEFAULT_RETRIES, ModelAgent
    from eba.agents.tuning import checked_parameters, read_prompt
    from eba.core.hashing import digest
    from eba.runs.planning import make_plan, planned_cases

    subject = ModelAgent(
        "any/subject",
        prompt=None if prompt is None else read_prompt(Path(str(prompt))),
        parameters=checked_parameters(parameters),
        tool_calls=tool_calls,
    )
    plan = make_plan(subject, [track], options, seed=seed, repeats=repeats)
    key = digest(plan.model_dump())
    PLANS[key] = plan
    return key, {
        "dataset": [
            Sample(id=case.id, input=case.id, metadata=vars(case)) for case in planned_cases(plan)
        ],
        "solver": play_case(key, schema, tool_calls),
        "config": GenerateConfig(max_retries=DEFAULT_RETRIES),
        # A sample that fails must still reach the metric, as missing.
        "fail_on_error": False,
        "score_on_error": True,
    }


# Inspect adds the package's name to a task's, but not in an editable install of `eba-bench`.
PREFIX = "" if registry_info(play_case).name.startswith("eba/") else "eba/"
