"""Plays a world's first situations as `eba run` would, and tells of each step as it happens."""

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
from eba.tracks.steward.cases import NAME
from eba.tracks.steward.episode import Episode
from eba.tracks.steward.situation import Situation
from eba.worlds.registry import PRACTICE, load_world
from eba.worlds.state import public_key

SEED = 0
NUMBERS = (1, 2, 3)
Tell = Callable[[Json], None]


def scenario_name(world: str, number: int) -> str:
    return f"{world}/s-{number:03}"


def case_of(world: str, number: int) -> CaseRef:
    loaded, key = load_world(world), public_key(world, SEED, number).hex()
    situation = Situation(world, loaded.version, key, loaded.default_horizon)
    name = f"{world}-s{number:04}-r1"
    return CaseRef(NAME, name, 1, situation.decision_points, vars(situation))


def episode_of(world: str, number: int) -> Episode:
    case = case_of(world, number)
    return Episode(case.id, Situation(**case.details))


def play_scenarios(spec: str, timeout: float, tell: Tell, world: str = PRACTICE) -> None:
    """It stops at the first timeout, so that a hanging agent is waited for only once."""
    try:
        with closing(choose_agent(spec, None, timeout=timeout)) as agent:
            if not agent.can(ACT, first=True):
                cause, remedy = agent.lacks(ACT)
                raise EbaError(cause, remedy=remedy)
            tell({"event": "loaded"})
            for number in NUMBERS:
                _play(agent, world, number, tell)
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


def _play(agent: Agent, world: str, number: int, tell: Tell) -> None:
    episode = episode_of(world, number)

    def keep(step: int, answer: Answer) -> None:
        if answer.content["type"] == "timeout":
            raise _Late
        said = {"answer": answer.content, "usage": answer.usage}
        tell({"event": "answer", **said, "commitment": episode.observe().epoch_commitment})

    playing = play(episode, agent.seat(seat_for(case_of(world, number), SEED)), keep=keep)
    record = run_in_loop(playing) if agent.is_async else run_without_loop(playing)
    tell({"event": "receipt", "receipt": record.receipt})


def _warm_up(world: str) -> None:
    """A world compiles when it is first played, which must not count as the agent's silence."""
    episode = episode_of(world, NUMBERS[0])
    while not episode.done:
        episode.submit({"type": "abstain", "rationale": ""})
    episode.record()


def serve() -> None:
    """In a process of its own: `SPEC TIMEOUT WORLD` in, one event a line out."""
    events = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # What the agent prints must not touch the events.

    def tell(event: Json) -> None:
        print(json.dumps(event), file=events, flush=True)

    spec, timeout, world = sys.argv.pop(1), float(sys.argv.pop(1)), sys.argv.pop(1)
    _warm_up(world)
    tell({"event": "ready"})
    try:
        play_scenarios(spec, timeout, tell, world)
    except BaseException as error:
        tell({"event": "stopped", "kind": "crash", "cause": describe_exception(error)})
