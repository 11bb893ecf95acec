"""What the command `eba run` and the function `eba.run` ask for, and the plan that follows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from eba.agents.candidate import read_candidate
from eba.agents.choosing import choose_agent
from eba.agents.contract import Agent
from eba.core.errors import EbaError
from eba.judges.judge import panel_of
from eba.runs.execution import Execution
from eba.runs.plan import Plan
from eba.runs.planning import make_plan
from eba.runs.track import Options


@dataclass(frozen=True, kw_only=True)
class Request:
    """Each field is the command's flag of the same name."""

    agent: object = None
    model: str | None = None
    candidate: Path | None = None
    prompt: str | None = None
    """The text, not its file."""
    param: Mapping[str, Any] | None = None
    setting: Mapping[str, Any] | None = None
    no_schema: bool = False
    tool_calls: str = "auto"

    track: Sequence[str] | None = None
    world: Sequence[str] | None = None
    situations: int | None = None
    repeats: int = 1
    horizon: int | None = None
    planner: int | None = None
    suite: str | Path | Sequence[str] | None = None
    split: str | None = None
    training_cutoff: str | date | None = None
    dimension: Sequence[str] | None = None
    turns: int | None = None
    encoding: str | None = None
    seed: int = 0

    judge: Sequence[str] | None = None
    judge_setting: Mapping[str, Any] | None = None
    judge_repeats: int = 1
    allow_self_judging: bool = False
    rubric: Sequence[Path] | None = None

    jobs: int = 1
    scheduler: str | None = None
    concurrency: int | None = None
    timeout: float | None = None
    max_retries: int | None = None
    allow_missing: bool = False

    def subject(self) -> Agent:
        calling: dict[str, Any] = {
            "schema": not self.no_schema,
            "tool_calls": self.tool_calls,
            "timeout": self.timeout,
            "max_retries": self.max_retries,
            "judged": bool(self.judge),
        }
        if self.candidate is None:
            return choose_agent(
                self.agent,
                self.model,
                settings=self.setting,
                prompt=self.prompt,
                parameters=self.param,
                **calling,
            )
        if self.agent or self.model or self.prompt is not None or self.param or self.setting:
            raise EbaError(
                "--candidate names the whole subject",
                remedy="Leave out --agent, --model, --prompt, --param and --setting, or edit it.",
            )
        return read_candidate(self.candidate).subject(self.candidate.parent, **calling)

    def plan(self, subject: Agent) -> Plan:
        options = Options(
            worlds=self.world or (),
            situations=self.situations,
            horizon=self.horizon,
            planner=self.planner,
            suite=self.suite,
            split=self.split,
            encoding=self.encoding,
            training_cutoff=self.training_cutoff,
            panel=panel_of(
                self.judge,
                self.judge_setting,
                schema=not self.no_schema,
                repeats=self.judge_repeats,
                allow_self_judging=self.allow_self_judging,
            ),
            dimensions=self.dimension or (),
            rubrics=self.rubric or (),
            turns=self.turns,
        )
        return make_plan(subject, self.track or (), options, seed=self.seed, repeats=self.repeats)

    def execution(self) -> Execution:
        return Execution(
            self.jobs,
            self.concurrency,
            self.allow_missing,
            self.timeout,
            self.max_retries,
            self.scheduler,
        )
