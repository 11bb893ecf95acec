"""`eba verify`."""

from pathlib import Path
from typing import Annotated

import typer

from eba.cli.options import AsJson
from eba.cli.output import show
from eba.core.errors import EbaError, Exit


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

    Example: eba verify eba-demo --replay
    """
    from eba.tracks import verification_report
    from eba.tracks.steward.verifying import EXAMPLE
    from eba.tracks.verifying_files import check_file

    revealed = None
    if keys:
        from eba.tracks.steward.secret_sets import SecretSet

        revealed = SecretSet.read(keys)
    files, folders, packages = [], [], []
    for path in paths or [EXAMPLE]:
        # With a key, nothing passes that is not a signed package.
        if path.is_dir() and (public_key is not None or _is_package(path)):
            from eba.release.verifying import Asked, check_package, read_signer

            signer = None if public_key is None else read_signer(public_key)
            packages.append(check_package(path, Asked(signer, replay, revealed, suite or [])))
        elif (public_key is not None or suite) and path.exists():
            cause = "is not a package, so --public-key and --suite mean nothing to it"
            raise EbaError(cause, file=path, remedy="Name the folder that eba release wrote.")
        elif path.is_dir():
            from eba.tracks.verifying_folders import check_folder

            folders.append(check_folder(path, replay=replay, keys=revealed))
        else:
            files.append(check_file(path, replay=replay, keys=revealed))
    result = verification_report.as_json(files, folders, packages)
    show(result, verification_report.as_document(files, folders, packages), as_json)
    if result["status"] != "MATCH":
        raise typer.Exit(Exit.CHECK_FAILED if result["status"] == "MISMATCH" else Exit.INCOMPLETE)


def _is_package(folder: Path) -> bool:
    from eba.release.layout import is_package

    return is_package(folder)
