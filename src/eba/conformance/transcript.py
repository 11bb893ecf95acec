"""What an agent did in its scenarios, gathered so that it cannot hang or end EBA."""

import json
import os
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

from eba.agents.built_in import BUILT_IN_NAMES
from eba.agents.choosing import check_spec, check_timeout
from eba.agents.loading import spelt_out
from eba.conformance.playing import NUMBERS, play_scenarios, scenario_name
from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.text import printable, secrets_among
from eba.worlds.registry import PRACTICE, load_world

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
        from eba.agents.process_command import Command

        Command(spec.removeprefix("cmd:"), Path.cwd())
        return
    check_spec(spec)
    source = spec if spec.endswith(".py") else spec.rpartition(":")[0]
    if source.endswith(".py") and not Path(source).expanduser().is_file():
        raise EbaError("there is no such file", file=source, remedy="Check the path.")


def _play_apart(spec: str, transcript: Transcript) -> None:
    """Python code can hang on import, swallow an interrupt, exit, or change EBA's own rules."""
    from eba.agents.process_log import Log
    from eba.agents.process_pipes import Ended, Flood, Pipes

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
