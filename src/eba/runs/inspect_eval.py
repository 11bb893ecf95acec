"""Plays a model's cases as one Inspect evaluation, under its limits and into its logs."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.solver import Generate, Solver, TaskState, solver

from eba.agents.contract import Failure
from eba.agents.meter import CapReached
from eba.agents.model.agent import ModelAgent
from eba.core.errors import Stopped
from eba.core.text import redacted_line
from eba.judges.judge import GIVE_UP_AFTER, UNTRIED
from eba.runs.plan import Plan
from eba.runs.play import STOPS, Advance, Assignment, play_and_store, seat_for
from eba.runs.store import Store
from eba.runs.user_model import UserModel


def play_through_inspect(
    assignments: Sequence[Assignment],
    agent: ModelAgent,
    plan: Plan,
    store: Store,
    concurrency: int | None,
    advance: Advance,
    user: UserModel | None = None,
) -> None:
    by_id = {assignment.case.id: assignment for assignment in assignments}
    failed_in_a_row: list[Failure] = []
    stops: list[Exception] = []

    def answered(count: int) -> None:
        failed_in_a_row.clear()
        advance(count)

    @solver
    def play_case() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            assignment = by_id[str(state.sample_id)]
            if stops:
                raise stops[0]
            seat = seat_for(assignment.case, plan.seed)
            version = (plan.subject.prompts or {})[seat.capability.method]
            player = agent.seat(replace(seat, capability=seat.capability.with_prompt(version)))
            failure: Failure | None
            try:
                if agent.meter and agent.meter.is_stopped:
                    store.add_failure(assignment.case.id, failure := CapReached())
                elif len(failed_in_a_row) >= GIVE_UP_AFTER:
                    failure = Failure(failed_in_a_row[-1].whose, UNTRIED)
                    store.add_failure(assignment.case.id, failure)
                elif failure := await play_and_store(
                    plan, assignment, player, store, answered, user
                ):
                    failed_in_a_row.append(failure)
            except STOPS as error:
                stops.append(error)
                raise
            state.messages = player.messages or state.messages
            if failure and not isinstance(failure, CapReached):
                # So that Inspect's log shows it too.
                raise RuntimeError(failure.message)
            return state

        return solve

    task = inspect_ai.Task(
        name="eba",
        dataset=[Sample(id=case, input=case) for case in by_id],
        solver=play_case(),
        metadata={"plan": plan.model_dump()},
    )
    with _root_logger_kept():
        finished = inspect_ai.eval(
            task,
            model=agent.connect(),
            log_dir=str(store.logs),
            max_connections=concurrency,
            max_samples=concurrency,
            fail_on_error=False,
            score=False,
            display="none",
            log_level="error",
            log_realtime=False,
            ctl_server=False,
        )
    if stops:
        raise stops[0]
    if not finished or finished[0].status == "cancelled":
        raise KeyboardInterrupt
    if error := finished[0].error:
        raise Stopped(
            f"Inspect stopped: {redacted_line(error.message)}",
            remedy="Every decision so far is stored: run the same command to continue.",
        )


@contextmanager
def _root_logger_kept() -> Iterator[None]:
    """Inspect takes it over, which would silence every later warning of the user's program."""
    level, handlers = logging.root.level, list(logging.root.handlers)
    try:
        yield
    finally:
        logging.root.setLevel(level)
        logging.root.handlers[:] = handlers
