"""Plays a few cases of each track as `eba run` would, and records what the agent does."""

import json
import os
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from pydantic import TypeAdapter

from eba.agents.built_in import ALL_BUILT_IN_NAMES
from eba.agents.contract import Agent, Answer, Failure, Void
from eba.agents.factory import check_spec, choose_agent, expanded_spec
from eba.agents.process.command import Command
from eba.agents.process.pipes import Ended, Flood, Log, Pipes
from eba.agents.python.calls import TooLate
from eba.agents.python.loading import split_spec
from eba.core.errors import EbaError
from eba.core.loops import run_in_loop, run_without_loop
from eba.core.secrets import known_secrets
from eba.core.text import describe_exception
from eba.runs.play import play, seat_for
from eba.runs.track import CaseRef
from eba.tracks.base.conformance.checks import Asked, TrackConformance, conformance_of
from eba.tracks.base.conformance.transcript import (
    Answered,
    Began,
    Event,
    Finished,
    Stop,
    StopKind,
    Transcript,
)

SEED = 0
GRACE = 1.0
"""Seconds past the limit, after which an agent that cannot be interrupted is killed."""
SECONDS_TO_SET_UP = 300.0

_EVENT = TypeAdapter[Event](Event)
OnEvent = Callable[[Event], None]


class Recorder:
    def __init__(self, tracks: Sequence[TrackConformance]) -> None:
        self.tracks = {each.track.name: each for each in tracks}
        self.transcripts: dict[str, Transcript] = {}
        self.is_over = False

    def add(self, event: Event) -> None:
        self.is_over = event == "done" or isinstance(event, Stop)
        if isinstance(event, Began):
            self.transcripts[event.track] = Transcript(list(self.tracks[event.track].cases))
        elif not isinstance(event, str):
            if not self.transcripts:  # It did not load, so what it serves is unknown.
                name, first = next(iter(self.tracks.items()))
                self.transcripts[name] = Transcript(list(first.cases), is_loaded=False)
            next(reversed(self.transcripts.values())).add(event)


def transcripts_of(spec: str, tracks: Sequence[TrackConformance]) -> dict[str, Transcript]:
    """Naming no agent is bad input. All that goes wrong inside one is in a transcript."""
    recorder = Recorder(tracks)
    if spec not in ALL_BUILT_IN_NAMES:
        spec = expanded_spec(spec)
        _check_exists(spec)
    if spec in ALL_BUILT_IN_NAMES or spec.startswith("cmd:") or os.name != "posix":
        play_scenarios(spec, tracks, recorder.add)
    else:
        _play_in_a_child(spec, tracks[0].asked, recorder)
    return recorder.transcripts


def _check_exists(spec: str) -> None:
    if spec.startswith("cmd:"):
        Command(spec.removeprefix("cmd:"), Path.cwd())
        return
    check_spec(spec)
    source, _ = split_spec(spec)
    if source.endswith(".py") and not Path(source).expanduser().is_file():
        raise EbaError("there is no such file", file=source, remedy="Check the path.")


def play_scenarios(spec: str, tracks: Sequence[TrackConformance], on_event: OnEvent) -> None:
    """It stops at the first timeout, so that a hanging agent is waited for only once."""
    timeout = tracks[0].asked.timeout
    try:
        with closing(choose_agent(spec, None, timeout=timeout)) as agent:
            on_event("setting_up")
            served = [t for t in tracks if agent.can(t.track.capability, first=t is tracks[0])]
            if not served:
                cause, remedy = agent.lacks(tracks[0].track.capability)
                raise EbaError(cause, remedy=remedy)
            for each in served:
                on_event("setting_up")
                each.warm_up()
                on_event(Began(track=each.track.name))
                for case in each.cases.values():
                    _play(agent, each, case, on_event)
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


def _play(agent: Agent, track: TrackConformance, ref: CaseRef, on_event: OnEvent) -> None:
    case = track.open(ref)

    def keep(step: int, answer: Answer) -> None:
        if answer.content["type"] == "timeout":
            raise TooLate
        commitment = track.commitment(case)
        on_event(Answered(answer=answer.content, usage=answer.usage, commitment=commitment))

    playing = play(case, agent.seat(seat_for(ref, SEED)), keep=keep)
    record = run_in_loop(playing) if agent.is_async else run_without_loop(playing)
    on_event(Finished(receipt=record.receipt))


def _play_in_a_child(spec: str, asked: Asked, recorder: Recorder) -> None:
    """Python code can hang on import, swallow an interrupt, exit, or change EBA's own rules.

    So it is run as a user's command is, and is killed with all that it has started.
    """
    timeout, log = asked.timeout, Log(known_secrets())
    code = f"from {__name__} import serve; serve()"
    command = [sys.executable, "-P", "-c", code, spec, asked.model_dump_json(), *recorder.tracks]
    pipes, seconds = Pipes(command, Path.cwd(), log), SECONDS_TO_SET_UP
    try:
        pipes.close_input()
        while not recorder.is_over:
            if (line := pipes.line(time.monotonic() + seconds)) is None:
                cause = f"it was silent for over {timeout:g} seconds, and had to be killed"
                recorder.add(Stop(kind="late", cause=cause))
            elif line:
                recorder.add(event := _EVENT.validate_python(json.loads(line)))
                # The constructor, on_start and the first answer each have the full timeout.
                is_opening = isinstance(event, Began | Finished)
                patience = (3 if is_opening else 1) * timeout + GRACE
                seconds = SECONDS_TO_SET_UP if event == "setting_up" else patience
    except (Ended, Flood) as ending:
        cause = f"its process {ending}: {log.likely_cause()}".removesuffix(": ")
        recorder.add(Stop(kind="crash", cause=cause))
    finally:
        pipes.stop()
    if printed := log.text().strip():
        print(printed, file=sys.stderr)


def serve() -> None:
    """The child process. Its arguments are SPEC ASKED TRACK..., and it writes one event a line."""
    events = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # What the agent prints must not touch the events.

    def write(event: Event) -> None:
        print(json.dumps(_EVENT.dump_python(event)), file=events, flush=True)

    spec, asked, *names = sys.argv[1:]
    del sys.argv[1:]
    tracks = [conformance_of(name, Asked.model_validate_json(asked)) for name in names]
    write("ready")
    try:
        play_scenarios(spec, tracks, write)
    except BaseException as error:
        write(Stop(kind="crash", cause=describe_exception(error)))
