"""Before a run spends, one cheap call goes to each model that has work left."""

from collections.abc import Iterator

from eba.agents.contract import USER_MODEL, Agent, Usage
from eba.agents.identity import instructed
from eba.runs.execution import Execution, is_model
from eba.runs.judging import Judges
from eba.runs.plan import Plan
from eba.runs.planning import planned_cases
from eba.runs.play import open_case
from eba.runs.store import JUDGES, Store
from eba.runs.track import SUBJECT, CaseRef, load_track
from eba.runs.user_model import user_model_of


def check_models(
    plan: Plan, agent: Agent, judges: Judges, how: Execution, store: Store | None = None
) -> Iterator[tuple[str, Usage]]:
    """Gives the tokens of each call, and whose they are. A judge is skipped if no case is left."""
    user = user_model_of(plan, how.timeout, how.max_retries, meter=how.meter)
    if not (is_model(agent) or judges or user) or (store and how.allow_missing):
        return  # What is stored may be wanted although a provider is gone.
    finished = store.finished(SUBJECT) if store else set()
    waiting = {case.track: case for case in planned_cases(plan) if case.id not in finished}
    if waiting and is_model(agent):
        agent.connect()  # A missing key shows without the wait for a case to open.
        schema = any(needs_schema(plan, case) for case in waiting.values())
        yield SUBJECT, agent.preflight("model", schema=schema)
    if waiting and user:
        yield USER_MODEL, user.preflight()
    if waiting.keys() & plan.judging.keys():
        yield from ((JUDGES, judge.preflight()) for judge in judges.values())


def needs_schema(plan: Plan, case: CaseRef) -> bool:
    capability = instructed(load_track(case.track, case).capability, plan.subject)
    if capability.tool_prompt:
        return plan.subject.tool_calls == "json"
    opened = open_case(plan, case)
    return capability.prompt(opened.brief(), opened.observe()).schema is not None
