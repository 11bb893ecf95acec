"""`eba verify`."""

from pathlib import Path
from typing import Annotated

import typer

from eba.cli.output import AsJson, show
from eba.core.errors import Exit


def verify(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(help="Receipts, ledgers or folders. Default: a bundled example."),
    ] = None,
    replay: Annotated[
        bool,
        typer.Option("--replay", help="Simulate episodes again, and rerun the built-in agents."),
    ] = False,
    keys: Annotated[
        Path | None, typer.Option(help="The revealed keys of secret situations.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check that numbers follow from receipts, ledgers and predictions. A mismatch exits with 1.

    Example: eba verify eba-demo --replay
    """
    from eba.tracks import verification_report
    from eba.tracks.steward.verifying import EXAMPLE
    from eba.tracks.verifying_files import check_file

    revealed = None
    if keys:
        from eba.tracks.steward.secret_sets import SecretSet

        revealed = SecretSet.read(keys)
    files, folders = [], []
    for path in paths or [EXAMPLE]:
        if path.is_dir():
            from eba.tracks.verifying_folders import check_folder

            folders.append(check_folder(path, replay=replay, keys=revealed))
        else:
            files.append(check_file(path, replay=replay, keys=revealed))
    result = verification_report.as_json(files, folders)
    show(result, verification_report.as_document(files, folders), as_json)
    if result["status"] != "MATCH":
        raise typer.Exit(Exit.CHECK_FAILED)
