"""Which folder a run continues, so that no stale answer is scored."""

import re
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from eba.agents.contract import Agent
from eba.core.errors import EbaError
from eba.core.hashing import digest
from eba.files.documents import read_json
from eba.report.progress import Reporter
from eba.runs.execution import is_model
from eba.runs.faults import broken_parts
from eba.runs.folder import RunFolder
from eba.runs.judging import judge_servers
from eba.runs.plan import Plan
from eba.runs.planning import planned_cases
from eba.runs.preflight import needs_schema
from eba.runs.store import Store, read_only
from eba.runs.track import read_scores

if TYPE_CHECKING:
    from eba.agents.model.agent import ModelAgent

RUNS = Path("eba-runs")
MOST_NAMED = 5


def default_folder(plan: Plan, server: str | None) -> Path:
    """Named for the plan and the servers, so that the same command finds it and no other does."""
    known_by = [plan.what_is_asked(), server, *judge_servers(plan).values()]
    return RUNS / f"{short_name(plan)}-{digest(known_by)[:8]}"


def short_name(plan: Plan) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", plan.subject.name).strip("-")[-60:]


def folder_for(plan: Plan, agent: Agent, out: Path | None, *, may_call: bool = True) -> RunFolder:
    """Without `out`: the last folder of this plan, if its answers still hold, or else a new one."""
    if out:
        return RunFolder(out)
    first = default_folder(plan, agent.server)
    last, new = None, first
    for number in count(2):
        if not new.exists():
            break
        last, new = RunFolder(new), first.with_name(f"{first.name}-{number}")
    if last and not (why := _why_stale(last, plan, agent, may_call)):
        return last
    if last:
        Reporter().say(f"The answers in {last.path} are not used again: {why}.")
    return RunFolder(new)


def _why_stale(folder: RunFolder, plan: Plan, agent: Agent, may_call: bool) -> str | None:
    if agent.is_free or not folder.store.exists():
        return None
    if not is_model(agent) and _is_finished(folder):
        return "that run is over, and EBA cannot be sure that the agent is unchanged"
    with read_only(folder.store) as store:
        if is_model(agent):
            is_same = not may_call or is_same_model(plan, agent, store)
            return None if is_same else "another model now answers under this name"
        if agent.inputs and store.inputs() is None and store.answer_counts():
            return "what the agent read was not recorded; --out continues it all the same"
        return _changed_inputs(agent, store)


def _is_finished(folder: RunFolder) -> bool:
    if not folder.scorecard.exists():
        return False
    try:
        scorecard = read_json(folder.scorecard)
        stored = {name: scorecard[name] for name in scorecard["plan"]["tracks"]}
        return bool(scorecard["complete"] or broken_parts(read_scores(stored)))
    except (EbaError, KeyError, TypeError, ValueError):
        return True


def is_same_model(plan: Plan, agent: "ModelAgent", store: Store) -> bool:
    """An alias moves to a new snapshot, and a local server is given other weights."""
    earlier = {usage.model for usage in store.usages()} - {None}
    if not earlier:
        return True
    first_cases = {case.track: case for case in planned_cases(plan)}.values()
    now = agent.answering_model(schema=any(needs_schema(plan, case) for case in first_cases))
    return now is None or now in earlier


def _changed_inputs(agent: Agent, store: Store) -> str | None:
    recorded = store.inputs()
    if not (agent.inputs and recorded is not None and store.answer_counts()):
        return None
    if not (changed := agent.inputs.changed_since(recorded)):
        return None
    more = f" and {len(changed) - MOST_NAMED:,} more" * (len(changed) > MOST_NAMED)
    return f"the agent reads {', '.join(changed[:MOST_NAMED])}{more}, which changed since"


def hold_to_its_inputs(agent: Agent, store: Store) -> None:
    """Record what the agent has read so far, or refuse to mix two versions of it."""
    if why := _changed_inputs(agent, store):
        raise EbaError(
            f"this folder holds another run: {why}",
            file=store.path.parent,
            remedy="Put that back to continue the run, or choose another --out.",
        )
    if agent.inputs and not store.answer_counts():
        store.set_inputs(agent.inputs.at_start)
