"""`eba verify`."""

from pathlib import Path
from typing import Annotated

import typer

from eba.cli.options import AsJson
from eba.cli.output import show
from eba.core.errors import Exit


def verify(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="PATH",
            help="Receipts, ledgers, run folders or packages. Default: a bundled example.",
        ),
    ] = None,
    replay: Annotated[
        bool,
        typer.Option("--replay", help="Simulate episodes again, and rerun the built-in agents."),
    ] = False,
    keys: Annotated[
        Path | None, typer.Option(help="The revealed keys of secret situations.")
    ] = None,
    public_key: Annotated[
        str | None,
        typer.Option(metavar="KEY|FILE", help="The key that a package must be signed by."),
    ] = None,
    suite: Annotated[
        list[str] | None,
        typer.Option(metavar="[TRACK=]FILE", help="Your copy of a suite that a package withholds."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check that numbers follow from receipts, ledgers and predictions. A mismatch exits with 1.

    A package's files and signature are checked too. If it withholds records, that exits with 3.
    So does a figure whose method has since changed. Sentences are not checked.

    Example: eba verify eba-demo --replay
    """
    from eba.verification.paths import verify_paths

    result, document = verify_paths(paths or [], replay, keys, public_key, suite or [])
    show(result, document, as_json)
    if result["status"] != "MATCH":
        raise typer.Exit(Exit.CHECK_FAILED if result["status"] == "MISMATCH" else Exit.INCOMPLETE)
