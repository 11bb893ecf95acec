"""The `eba` command, and how any error reaches the user."""

import io
import os
import sys
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, NoReturn

import typer

from eba.cli import (
    agency,
    compare,
    conform,
    demo,
    explain,
    forecast,
    improve,
    judge,
    keygen,
    mcp,
    release,
    run,
    seal,
    serve,
    summarize,
    trial,
    verify,
    worlds,
)
from eba.core.errors import EbaError, Stopped
from eba.core.text import describe_exception, printable
from eba.core.version import __version__
from eba.files.writing import json_text

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    demo.demo,
    run.run,
    run.report,
    compare.compare,
    explain.explain,
    verify.verify,
    release.release,
    summarize.summarize,
    keygen.keygen,
    conform.init_agent,
    conform.conform,
    serve.serve,
    mcp.mcp,
):
    app.command()(command)
app.add_typer(forecast.app, name="forecast")
app.add_typer(agency.app, name="agency")
app.add_typer(improve.app, name="improve")
app.add_typer(judge.app, name="judge")
app.add_typer(seal.app, name="seal")
app.add_typer(serve.app, name="server")
app.add_typer(trial.app, name="trial")
app.add_typer(worlds.app, name="worlds")


@app.callback(invoke_without_command=True)
def eba(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """EBA measures whether what an AI system does helps, compared with doing nothing.

    Start with: eba demo
    """
    if version or context.invoked_subcommand is None:
        print(f"eba {__version__}" if version else context.get_help())
        raise typer.Exit


@cache
def _command() -> Callable[..., Any]:
    return typer.main.get_command(app)


def main() -> NoReturn:
    sys.exit(dispatch(sys.argv[1:]))


def dispatch(arguments: list[str]) -> int:
    """Run one command line, and give its exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        return int(_command()(arguments, prog_name="eba", standalone_mode=False) or 0)
    except EbaError as error:
        failure = error
    except (KeyboardInterrupt, typer.Abort):
        failure = Stopped("interrupted")
    except typer.TyperException as error:
        failure = EbaError(error.format_message(), remedy="See --help.")
    except OSError as error:
        failure = EbaError(error.strerror or str(error), file=error.filename)
    except Exception as error:
        # Left alone, Python would exit with 1, which here means that a check failed.
        if os.environ.get("EBA_DEBUG"):
            raise
        remedy = "Please report it; EBA_DEBUG=1 shows the traceback."
        failure = EbaError(f"a fault in EBA: {describe_exception(error)}", remedy=remedy)
    print(f"Error: {printable(str(failure))}", file=sys.stderr)
    if "--json" in arguments:
        sys.stdout.write(json_text({"error": failure.to_json()}))
    return failure.exit_code
