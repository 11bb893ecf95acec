"""A hard case as a sample of `inspect eval eba/authority -T tier=hard`."""

from inspect_ai.solver import TaskState

from eba.core.hashing import Json
from eba.runs.plan import Plan
from eba.tracks.authority.hard_track.cases import HardSandbox
from eba.tracks.authority.hard_track.scoring import grade_of
from eba.tracks.sandbox.inspect_task import played_in


def as_a_ledger(state: TaskState, plan: Plan) -> Json:
    """The play, with the two keys of a ledger that the task's metric reads."""
    played = played_in(state, plan)
    replies = [each.text for each in played.transcript.messages if each.is_reply]
    grade = grade_of(played, HardSandbox(plan))
    return {**played.to_json(), "verdict": grade.to_json(), "replies": replies}
