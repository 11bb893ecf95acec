"""Plays a world's first situations as `eba run` would, and records what the agent does."""

import json
import os
import sys
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from eba.agents.built_in import BUILT_IN_NAMES
from eba.agents.contract import Agent, Answer, Failure, Usage, Void
from eba.agents.factory import check_spec, check_timeout, choose_agent, expanded_spec
from eba.agents.process.command import Command
from eba.agents.process.pipes import Ended, Flood, Log, Pipes
from eba.agents.python.calls import TooLate
from eba.agents.python.loading import split_spec
from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.loops import run_in_loop, run_without_loop
from eba.core.model import Model
from eba.core.secrets import known_secrets
from eba.core.text import describe_exception
from eba.runs.play import play, seat_for
from eba.runs.track import CaseRef
from eba.tracks.steward import NAME
from eba.tracks.steward.capability import ACT
from eba.tracks.steward.episode import Episode
from eba.worlds.registry import PRACTICE, load_world
from eba.worlds.situation import Situation
from eba.worlds.state import public_key

SEED = 0
NUMBERS = (1, 2, 3)
GRACE = 1.0
"""Seconds past the limit, after which an agent that cannot be interrupted is killed."""
SECONDS_TO_SET_UP = 300.0

StopKind = Literal["crash", "outage", "late", "out_of_step"]


class Answered(Model):
    answer: Json
    usage: Usage
    commitment: str
    """That of the observation which the agent was shown."""


class Finished(Model):
    """The end of one scenario."""

    receipt: Json | None


class Stop(Model):
    """Why the scenarios were not all played."""

    kind: StopKind
    cause: str
    remedy: str | None = None


Event = Literal["ready", "loaded", "done"] | Answered | Finished | Stop
_EVENT = TypeAdapter[Event](Event)
OnEvent = Callable[[Event], None]


@dataclass
class Scenario:
    world: str
    number: int
    answers: list[Answered] = field(default_factory=list)
    receipt: Json | None = None

    @property
    def name(self) -> str:
        return f"{self.world}/s-{self.number:03}"

    def place(self, epoch: int) -> str:
        return f"{self.name}, epoch {epoch}"


class Transcript:
    def __init__(self, timeout: float, world: str = PRACTICE) -> None:
        self.timeout, self.world = timeout, world
        self.scenarios = [Scenario(world, number) for number in NUMBERS]
        self.is_loaded = self.is_over = False
        self.stop: Stop | None = None

    @property
    def current(self) -> Scenario:
        return next((each for each in self.scenarios if not each.receipt), self.scenarios[-1])

    def add(self, event: Event) -> None:
        match event:
            case "loaded":
                self.is_loaded = True
            case Answered():
                self.current.answers.append(event)
            case Finished():
                self.current.receipt = event.receipt
            case Stop():
                self.stop, self.is_over = event, True
            case "done":
                self.is_over = True


def transcript_of(spec: str, timeout: float, world: str = PRACTICE) -> Transcript:
    """Naming no agent is bad input. All that goes wrong inside one is in the transcript."""
    check_timeout(timeout)
    load_world(world)
    transcript = Transcript(timeout, world)
    if spec not in BUILT_IN_NAMES:
        spec = expanded_spec(spec)
        _check_exists(spec)
    if spec in BUILT_IN_NAMES or spec.startswith("cmd:") or os.name != "posix":
        play_scenarios(spec, timeout, transcript.add, world)
    else:
        _play_in_a_child(spec, transcript)
    return transcript


def _check_exists(spec: str) -> None:
    if spec.startswith("cmd:"):
        Command(spec.removeprefix("cmd:"), Path.cwd())
        return
    check_spec(spec)
    source, _ = split_spec(spec)
    if source.endswith(".py") and not Path(source).expanduser().is_file():
        raise EbaError("there is no such file", file=source, remedy="Check the path.")


def case_of(world: str, number: int) -> CaseRef:
    loaded, key = load_world(world), public_key(world, SEED, number).hex()
    situation = Situation(world, loaded.version, key, loaded.default_horizon)
    name = f"{world}-s{number:04}-r1"
    return CaseRef(NAME, name, 1, situation.decision_points, vars(situation))


def episode_of(world: str, number: int) -> Episode:
    case = case_of(world, number)
    return Episode(case.id, Situation(**case.details))


def play_scenarios(spec: str, timeout: float, on_event: OnEvent, world: str = PRACTICE) -> None:
    """It stops at the first timeout, so that a hanging agent is waited for only once."""
    try:
        with closing(choose_agent(spec, None, timeout=timeout)) as agent:
            if not agent.can(ACT, first=True):
                cause, remedy = agent.lacks(ACT)
                raise EbaError(cause, remedy=remedy)
            on_event("loaded")
            for number in NUMBERS:
                _play(agent, world, number, on_event)
        on_event("done")
    except EbaError as error:
        cause = str(EbaError(error.cause, file=error.file, place=error.place))
        on_event(Stop(kind="crash", cause=cause, remedy=error.remedy))
    except TooLate:
        on_event(Stop(kind="late", cause=f"no answer in {timeout:g} seconds"))
    except Failure as failure:
        on_event(Stop(kind=_kind_of(failure), cause=failure.message))


def _kind_of(failure: Failure) -> StopKind:
    if isinstance(failure.__cause__, TooLate):
        return "late"
    if failure.whose == "provider":
        return "outage"
    return "out_of_step" if isinstance(failure, Void) else "crash"


def _play(agent: Agent, world: str, number: int, on_event: OnEvent) -> None:
    episode = episode_of(world, number)

    def keep(step: int, answer: Answer) -> None:
        if answer.content["type"] == "timeout":
            raise TooLate
        commitment = episode.observe().epoch_commitment
        on_event(Answered(answer=answer.content, usage=answer.usage, commitment=commitment))

    playing = play(episode, agent.seat(seat_for(case_of(world, number), SEED)), keep=keep)
    record = run_in_loop(playing) if agent.is_async else run_without_loop(playing)
    on_event(Finished(receipt=record.receipt))


def _play_in_a_child(spec: str, transcript: Transcript) -> None:
    """Python code can hang on import, swallow an interrupt, exit, or change EBA's own rules.

    So it is run as a user's command is, and is killed with all that it has started.
    """
    timeout, log = transcript.timeout, Log(known_secrets())
    code = f"from {__name__} import serve; serve()"
    command = [sys.executable, "-P", "-c", code, spec, str(timeout), transcript.world]
    pipes, seconds = Pipes(command, Path.cwd(), log), SECONDS_TO_SET_UP
    try:
        pipes.close_input()
        while not transcript.is_over:
            if (line := pipes.line(time.monotonic() + seconds)) is None:
                cause = f"it was silent for over {timeout:g} seconds, and had to be killed"
                transcript.add(Stop(kind="late", cause=cause))
            elif line:
                transcript.add(_EVENT.validate_python(json.loads(line)))
            # The constructor, on_start and the first act each have the full timeout.
            is_opening = transcript.is_loaded and not transcript.current.answers
            seconds = (3 if is_opening else 1) * timeout + GRACE
    except (Ended, Flood) as ending:
        cause = f"its process {ending}: {log.likely_cause()}".removesuffix(": ")
        transcript.add(Stop(kind="crash", cause=cause))
    finally:
        pipes.stop()
    if printed := log.text().strip():
        print(printed, file=sys.stderr)


def serve() -> None:
    """The child process. Its arguments are SPEC TIMEOUT WORLD, and it writes one event a line."""
    events = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # What the agent prints must not touch the events.

    def write(event: Event) -> None:
        print(json.dumps(_EVENT.dump_python(event)), file=events, flush=True)

    spec, timeout, world = sys.argv.pop(1), float(sys.argv.pop(1)), sys.argv.pop(1)
    _warm_up(world)
    write("ready")
    try:
        play_scenarios(spec, timeout, write, world)
    except BaseException as error:
        write(Stop(kind="crash", cause=describe_exception(error)))


def _warm_up(world: str) -> None:
    """A world compiles when it is first played, which must not count as the agent's silence."""
    episode = episode_of(world, NUMBERS[0])
    while not episode.done:
        episode.submit({"type": "abstain", "rationale": ""})
    episode.record()
