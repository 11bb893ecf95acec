"""Connecting an agent: `eba init-agent` and `eba conform`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from eba.commands.function import command
from eba.commands.results import Result
from eba.core.model import Model
from eba.core.options import Argument, Option, Options
from eba.report.parts import Document, Items, Section, Text

if TYPE_CHECKING:
    from eba.tracks.steward.conformance.checks import Conformance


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


class ConformRequest(Options):
    agent: Annotated[str, Argument("A folder, a file, or anything --agent takes.", "PATH")]
    world: Annotated[str, Option("The world to check it in; see eba worlds list.")] = "practice"
    timeout: Annotated[float, Option("The wait for loading, and for an answer.", "SECONDS")] = 30


@command(ConformRequest)
def conform(request: ConformRequest) -> "Result[Conformance]":
    """Check, offline, that an agent keeps to the protocol. A failure exits with 1.

    Returns: A `Result` with each check, and what to mend where it failed.

    Example: eba conform my-agent

    Example: eba conform my_agent.py --world settlement

    Example: eba.conform("my_agent.py", world="settlement")
    """
    from eba.tracks.steward.conformance.checks import as_document, check_transcript
    from eba.tracks.steward.conformance.transcript import transcript_of

    result = check_transcript(
        request.agent, transcript_of(request.agent, request.timeout, request.world)
    )
    return Result(result, lambda: as_document(result), failed=not result.conformant)
