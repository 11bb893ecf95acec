"""`eba init-agent` and `eba conform`."""

import shlex
from pathlib import Path
from typing import Annotated, Literal

import typer

from eba.cli.options import AsJson, option
from eba.cli.output import show
from eba.core.errors import Exit


def init_agent(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write it.")],
    language: Annotated[
        Literal["python", "javascript"], typer.Option(help="The adapter's language.")
    ] = "python",
    as_json: AsJson = False,
) -> None:
    """Write a small working adapter, to put your agent into. Nothing is overwritten.

    Example: eba init-agent my-agent
    """
    from eba.conformance.scaffolding import write_adapter
    from eba.report.parts import Document, Items, Section, Text

    files = [str(path) for path in write_adapter(folder, language)]
    check = Text(f"Check it:  eba conform {shlex.quote(str(folder))}")
    document = Document("", [Section("", [Items("Written", files), check])])
    show({"format": 1, "language": language, "files": files}, document, as_json)


def conform(
    agent: Annotated[
        str, typer.Argument(metavar="PATH", help="A folder, a file, or anything --agent takes.")
    ],
    world: Annotated[
        str, option("NAME", "The world to check it in; see eba worlds list.")
    ] = "practice",
    timeout: Annotated[float, option("SECONDS", "The wait for loading, and for an answer.")] = 30,
    as_json: AsJson = False,
) -> None:
    """Check, offline, that an agent keeps to the protocol. A failure exits with 1.

    Example: eba conform my-agent

    Example: eba conform my_agent.py --world settlement
    """
    from eba.conformance.checks import judged
    from eba.conformance.describing import as_document
    from eba.conformance.transcript import transcript_of

    result = judged(agent, transcript_of(agent, timeout, world))
    show(result, as_document(result), as_json)
    if not result["conformant"]:
        raise typer.Exit(Exit.CHECK_FAILED)
