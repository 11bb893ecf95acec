"""What a run is asked for: its subject, its tracks with their options, and how to do the work."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, Self, cast

from eba.agents.options import CallOptions, SubjectOptions, ToolCalls
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.options import WORK, AllowMissing, Argument, Declared, Option, declared
from eba.judges.options import SubjectJudgeOptions
from eba.runs.options import Jobs, SuiteSource, TrackOptions, options_by_track, track_names
from eba.runs.registry import BUILT_IN_TRACKS

if TYPE_CHECKING:
    from eba.agents.contract import Agent
    from eba.runs.execution import Execution
    from eba.runs.plan import Plan

*_FIRST, _LAST = BUILT_IN_TRACKS


class CasesRequest(TrackOptions, SubjectJudgeOptions):
    """Which cases to play. As a user meets it, it has the options of every installed track too."""

    @classmethod
    def extended(cls) -> type[Self]:
        return cast(type[Self], _with_options_of(tuple(track_names()), cast(Any, cls)))


class PlanRequest(CasesRequest):
    track: Annotated[
        Sequence[str],
        Argument(f"{', '.join(_FIRST)} or {_LAST}. Default: all that can be run.", "TRACK"),
    ] = ()

    def plan(self, subject: "Agent", sizes: Mapping[str, int] | None = None) -> "Plan":
        from eba.runs.planning import make_plan

        return make_plan(subject, self.track, self, sizes)


class RunRequest(SubjectOptions, PlanRequest, CallOptions):
    tool_calls: ToolCalls = "auto"
    jobs: Jobs = 1
    scheduler: Annotated[
        str | None,
        Option("A Dask scheduler, whose workers take the place of --jobs.", "ADDRESS", WORK),
    ] = None
    allow_missing: AllowMissing = False

    def subject(self) -> "Agent":
        from eba.agents.candidate import read_candidate
        from eba.agents.factory import choose_agent

        calling: dict[str, Any] = {
            "schema": not self.no_schema,
            "tool_calls": self.tool_calls,
            "timeout": self.timeout,
            "max_retries": self.max_retries,
            "judged": bool(self.judge or getattr(self, "user_model", None)),
        }
        if self.candidate is None:
            return choose_agent(
                self.agent,
                self.model,
                settings=self.setting,
                prompt=self.prompt,
                parameters=self.param,
                memory=self.memory,
                **calling,
            )
        named = self.agent or self.model or self.param or self.setting or self.memory
        if named or self.prompt is not None:
            others = ", ".join(map(flag, ("agent", "model", "prompt", "param", "memory")))
            raise EbaError(
                f"{flag('candidate')} names the whole subject",
                remedy=f"Leave out {others} and {flag('setting')}, or edit it.",
            )
        return read_candidate(self.candidate).subject(self.candidate.parent, **calling)

    def execution(self) -> "Execution":
        from eba.runs.execution import Execution

        return Execution(
            self.jobs,
            self.concurrency,
            self.allow_missing,
            self.timeout,
            self.max_retries,
            self.scheduler,
        )


@cache
def _with_options_of(tracks: tuple[str, ...], request: type[CasesRequest]) -> type[CasesRequest]:
    own, annotations, defaults = declared(request), {}, {}
    for name, by_track in options_by_track(tracks).items():
        first = own.get(name) or next(iter(by_track.values()))
        if name in own and all(each == first for each in by_track.values()):
            continue
        # A run may name a suite for each track.
        kind = Sequence[SuiteSource] if name == "suite" else first.annotation
        # Unless the option is given, each track keeps its own default.
        defaults[name] = first.default if name in own or not first.default else None
        is_the_runs = name in own and name not in declared(TrackOptions)
        option = first.option if is_the_runs else as_in_a_run(first.option, by_track)
        annotations[name] = Annotated[kind | None if defaults[name] is None else kind, option]
    for_some = (*(name for name in annotations if name not in own), "judge")
    members = {"__annotations__": annotations, "for_some_tracks": for_some, **defaults}
    return type(request.__name__, (request,), members)


def as_in_a_run(option: Option, by_track: Mapping[str, Declared]) -> Option:
    """With a help that says which tracks it is for."""
    helps = {
        track: each.option.help
        + f" Default: {each.default}." * bool(each.default and not each.required)
        for track, each in by_track.items()
    }
    if len(helps) == 1:
        ((track, help),) = helps.items()
        return replace(option, help=help, section=f"Only for {track}")
    if len(set(helps.values())) == 1:
        return replace(option, help=f"{next(iter(helps.values()))} For {' and '.join(helps)}.")
    joined = (f"For {track}: {help[:1].lower()}{help[1:]}" for track, help in helps.items())
    return replace(option, help=" ".join(joined))
