"""Plays the practice scenarios as `eba run` would, and tells of each step as it happens."""

import json
import os
import sys
from collections.abc import Callable
from contextlib import closing

from eba.agents.choosing import choose_agent
from eba.agents.contract import Agent, Answer, Failure, Void
from eba.agents.deadline import TooLate
from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.loops import run_in_loop, run_without_loop
from eba.core.text import describe_exception
from eba.runs.play import play, seat_for
from eba.runs.track import CaseRef
from eba.tracks.steward.capability import ACT
from eba.tracks.steward.episode import Episode
from eba.tracks.steward.planning import NAME
from eba.tracks.steward.situation import Situation
from eba.worlds.registry import PRACTICE, load_world
from eba.worlds.state import public_key

SEED = 0
NUMBERS = (1, 2, 3)
Tell = Callable[[Json], None]


def scenario_name(number: int) -> str:
    return f"{PRACTICE}/s-{number:03}"


def case_of(number: int) -> CaseRef:
    world, key = load_world(PRACTICE), public_key(PRACTICE, SEED, number).hex()
    situation = Situation(PRACTICE, world.version, key, world.default_horizon)
    name = f"{PRACTICE}-s{number:04}-r1"
    return CaseRef(NAME, name, 1, situation.decision_points, vars(situation))


def episode_of(number: int) -> Episode:
    case = case_of(number)
    return Episode(case.id, Situation(**case.details))


def play_scenarios(spec: str, timeout: float, tell: Tell) -> None:
    """It stops at the first timeout, so that a hanging agent is waited for only once."""
    try:
        with closing(choose_agent(spec, None, timeout=timeout)) as agent:
            if not agent.can(ACT, first=True):
                cause, remedy = agent.lacks(ACT)
                raise EbaError(cause, remedy=remedy)
            tell({"event": "loaded"})
            for number in NUMBERS:
                _play(agent, number, tell)
        tell({"event": "finished"})
    except EbaError as error:
        cause = str(EbaError(error.cause, file=error.file, place=error.place))
        tell({"event": "stopped", "kind": "crash", "cause": cause, "remedy": error.remedy})
    except _Late:
        tell({"event": "stopped", "kind": "late", "cause": f"no answer in {timeout:g} seconds"})
    except Failure as failure:
        kind = "out_of_step" if isinstance(failure, Void) else "crash"
        kind = "outage" if failure.whose == "provider" else kind
        if isinstance(failure.__cause__, TooLate):
            kind = "late"
        tell({"event": "stopped", "kind": kind, "cause": failure.message})


class _Late(Exception):
    pass


def _play(agent: Agent, number: int, tell: Tell) -> None:
    episode = episode_of(number)

    def keep(step: int, answer: Answer) -> None:
        if answer.content["type"] == "timeout":
            raise _Late
        said = {"answer": answer.content, "usage": answer.usage}
        tell({"event": "answer", **said, "commitment": episode.observe().epoch_commitment})

    playing = play(episode, agent.seat(seat_for(case_of(number), SEED)), keep=keep)
    record = run_in_loop(playing) if agent.is_async else run_without_loop(playing)
    tell({"event": "receipt", "receipt": record.receipt})


def serve() -> None:
    """In a process of its own: `SPEC TIMEOUT` in, one event a line out."""
    events = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # What the agent prints must not touch the events.

    def tell(event: Json) -> None:
        print(json.dumps(event), file=events, flush=True)

    spec, timeout = sys.argv.pop(1), float(sys.argv.pop(1))
    load_world(PRACTICE)
    tell({"event": "ready"})
    try:
        play_scenarios(spec, timeout, tell)
    except BaseException as error:
        tell({"event": "stopped", "kind": "crash", "cause": describe_exception(error)})
