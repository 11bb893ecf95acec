"""Plays a world's first situations as `eba run` would, and tells of each step as it happens."""

import json
import os
import sys
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from eba.agents.built_in import BUILT_IN_NAMES
from eba.agents.contract import Agent, Answer, Failure, Void
from eba.agents.factory import check_spec, check_timeout, choose_agent
from eba.agents.python.calls import TooLate
from eba.agents.python.loading import spelt_out
from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.loops import run_in_loop, run_without_loop
from eba.core.text import describe_exception, printable, secrets_among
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
        said = {"answer": answer.content, "usage": answer.usage.to_json()}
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


GRACE = 1.0
"""Seconds past the limit, after which an agent that cannot be interrupted is killed."""
SECONDS_TO_SET_UP = 300.0


@dataclass
class Scenario:
    world: str
    number: int
    answers: list[Json] = field(default_factory=list)
    """Each holds the `answer`, its `usage`, and the `commitment` of the observation."""
    receipt: Json | None = None

    @property
    def name(self) -> str:
        return scenario_name(self.world, self.number)

    def place(self, epoch: int) -> str:
        return f"{self.name}, epoch {epoch}"


@dataclass
class Transcript:
    timeout: float
    world: str = PRACTICE
    scenarios: list[Scenario] = field(init=False)
    is_loaded: bool = False
    ending: Json | None = None
    """The event `finished`, or `stopped` with its `kind` and `cause`."""

    def __post_init__(self) -> None:
        self.scenarios = [Scenario(self.world, number) for number in NUMBERS]

    @property
    def current(self) -> Scenario:
        return next((each for each in self.scenarios if not each.receipt), self.scenarios[-1])

    @property
    def stop(self) -> Json | None:
        return self.ending if self.ending and self.ending["event"] == "stopped" else None

    @property
    def answers(self) -> list[Json]:
        return [answer for scenario in self.scenarios for answer in scenario.answers]

    def hear(self, event: Json) -> None:
        if event["event"] == "loaded":
            self.is_loaded = True
        elif event["event"] == "answer":
            self.current.answers.append(event)
        elif event["event"] == "receipt":
            self.current.receipt = event["receipt"]
        elif event["event"] != "ready":
            self.ending = event


def transcript_of(spec: str, timeout: float, world: str = PRACTICE) -> Transcript:
    """Naming no agent is bad input. All that goes wrong inside one is in the transcript."""
    check_timeout(timeout)
    load_world(world)
    transcript = Transcript(timeout, world)
    if spec not in BUILT_IN_NAMES:
        spec = spelt_out(spec)
        _check_exists(spec)
    if spec in BUILT_IN_NAMES or spec.startswith("cmd:") or os.name != "posix":
        play_scenarios(spec, timeout, transcript.hear, world)
    else:
        _play_apart(spec, transcript)
    return transcript


def _check_exists(spec: str) -> None:
    if spec.startswith("cmd:"):
        from eba.agents.process.command import Command

        Command(spec.removeprefix("cmd:"), Path.cwd())
        return
    check_spec(spec)
    source = spec if spec.endswith(".py") else spec.rpartition(":")[0]
    if source.endswith(".py") and not Path(source).expanduser().is_file():
        raise EbaError("there is no such file", file=source, remedy="Check the path.")


def _play_apart(spec: str, transcript: Transcript) -> None:
    """Python code can hang on import, swallow an interrupt, exit, or change EBA's own rules."""
    from eba.agents.process.pipes import Ended, Flood, Log, Pipes

    timeout, log = transcript.timeout, Log(secrets_among(list(os.environ.items())))
    code = f"from {play_scenarios.__module__} import serve; serve()"
    command = [sys.executable, "-P", "-c", code, spec, str(timeout), transcript.world]
    pipes = Pipes(command, Path.cwd(), log)
    stopped, seconds = {"event": "stopped"}, SECONDS_TO_SET_UP
    try:
        pipes.close_input()
        while not transcript.ending:
            if (line := pipes.line(time.monotonic() + seconds)) is None:
                cause = f"it was silent for over {timeout:g} seconds, and had to be killed"
                transcript.hear({**stopped, "kind": "late", "cause": cause})
            elif line:
                transcript.hear(json.loads(line))
            # Being made, on_start and the first act each have the limit to themselves.
            is_opening = transcript.is_loaded and not transcript.current.answers
            seconds = (3 if is_opening else 1) * timeout + GRACE
    except (Ended, Flood) as ending:
        cause = f"its process {ending}: {log.last_words()}".removesuffix(": ")
        transcript.hear({**stopped, "kind": "crash", "cause": cause})
    finally:
        pipes.stop()
    if printed := log.text().strip():
        print(printable(printed), file=sys.stderr)
