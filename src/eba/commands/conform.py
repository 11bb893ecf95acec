"""Getting started: `eba init-agent`, `eba init-sandbox` and `eba conform`."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from eba.commands.function import command
from eba.commands.results import Result
from eba.core.model import Model
from eba.core.options import Argument, Option, Options
from eba.report.parts import Document, Items, Section, Text
from eba.runs.options import TierChoice

if TYPE_CHECKING:
    from eba.tracks.base.conformance.conforming import Conformance


class InitRequest(Options):
    folder: Annotated[Path, Argument("Where to write it.", "DIR")]
    language: Annotated[Literal["python", "javascript"], Option("The adapter's language.")] = (
        "python"
    )


class Adapter(Model):
    format: Literal[1] = 1
    language: str
    files: list[str]


@command(InitRequest)
def init_agent(request: InitRequest) -> Result[Adapter]:
    """Write a small working adapter, to put your agent into. Nothing is overwritten.

    Returns: A `Result` that lists the files.

    Example: eba init-agent my-agent

    Example: eba.init_agent("my-agent", language="javascript")
    """
    from eba.tracks.steward.conformance.adapters import write_adapter

    files = [str(path) for path in write_adapter(request.folder, request.language)]
    check = Text(f"Check it:  eba conform {shlex.quote(str(request.folder))}")
    document = Document("", [Section("", [Items("Written", files), check])])
    return Result(Adapter(language=request.language, files=files), document)


class InitSandboxRequest(Options):
    folder: Annotated[Path, Argument("Where to write it.", "DIR")]


class Written(Model):
    format: Literal[1] = 1
    files: list[str]


@command(InitSandboxRequest)
def init_sandbox(request: InitSandboxRequest) -> Result[Written]:
    """Write a small working sandbox and an agent, to put your own into. Nothing is overwritten.

    Returns: A `Result` that lists the files.

    Example: eba init-sandbox my-sandbox

    Example: eba.init_sandbox("my-sandbox")
    """
    from eba.tracks.sandbox.starter import write_starter

    files = [str(path) for path in write_starter(request.folder)]
    suite, agent = map(shlex.quote, files)
    run = f"Run it:  eba run sandbox --suite {suite} --agent {agent}"
    document = Document("", [Section("", [Items("Written", files)])])
    return Result(Written(files=files), document, footer=[run])


class ConformRequest(Options):
    agent: Annotated[str, Argument("Anything that --agent takes, or a sandbox's file.", "PATH")]
    track: Annotated[
        Sequence[str], Option("A track to check it in. Default: each that it serves.")
    ] = ()
    tier: TierChoice = None
    world: Annotated[str, Option("The world to check it in; see eba worlds list.")] = "practice"
    suite: Annotated[
        Path | None, Option("The sandbox to check it in, which is checked too.", "FILE")
    ] = None
    timeout: Annotated[float, Option("The wait for loading, and for an answer.", "SECONDS")] = 30


@command(ConformRequest)
def conform(request: ConformRequest) -> "Result[Conformance]":
    """Check, offline, that an agent keeps to the protocol, or that a sandbox works.

    A failure exits with 1. In the hard tier, the hard worlds take the place of practice.

    Returns: A `Result` with each check, and what to mend where it failed.

    Example: eba conform my-agent

    Example: eba conform my_agent.py --world settlement

    Example: eba conform my_agent.py --tier hard

    Example: eba conform refunds.py

    Example: eba.conform("my_agent.py", world="settlement")
    """
    from eba.tracks.base.conformance import conforming
    from eba.tracks.base.conformance.checks import Asked

    suite = str(request.suite) if request.suite else None
    asked = Asked(timeout=request.timeout, world=request.world, suite=suite, tier=request.tier)
    result = conforming.conform(request.agent, asked, request.track, request.given())
    return Result(result, lambda: conforming.as_document(result), failed=not result.conformant)
