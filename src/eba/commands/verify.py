"""`eba verify`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from eba.commands.function import command
from eba.commands.results import Result
from eba.commands.worlds import open_worlds
from eba.core.hashing import Json
from eba.core.options import Argument, Option, Options, WorldFiles
from eba.tracks.base.file_check import CheckOptions


class Request(Options):
    path: Annotated[
        Sequence[Path],
        Argument("Receipts, ledgers, run folders or packages. Default: a bundled example.", "PATH"),
    ] = ()
    replay: Annotated[
        bool,
        Option(
            "Simulate episodes and make a sandbox's calls again, and rerun the built-in agents."
        ),
    ] = False
    keys: Annotated[
        Path | None, Option("The revealed keys of secret situations, or the run that holds them.")
    ] = None
    public_key: Annotated[
        str | None, Option("The key that a package must be signed by.", "KEY|FILE")
    ] = None
    suite: Annotated[
        Sequence[str],
        Option(
            "Your copy of a suite that a package withholds, or a sandbox's file to run.",
            "[TRACK=]FILE",
        ),
    ] = ()
    world: WorldFiles = ()


@command(Request, positional=["path", "*others"])
def verify(request: Request) -> Result[Json]:
    """Check that numbers follow from receipts, ledgers and predictions. A mismatch exits with 1.

    A package's files and signature are checked too. If it withholds records, that exits with 3.
    So does a figure whose method has since changed. Sentences are not checked.

    Returns: A `Result` with the `status` of the whole and of each path, and every problem found.

    Example: eba verify eba-demo --replay

    Example: assert eba.verify("eba-demo", replay=True).exit_code == 0
    """
    from eba.verification.paths import verify_paths
    from eba.verification.report import as_document

    open_worlds(request.world)
    options = CheckOptions(request.replay, request.keys, request.suite)
    found = verify_paths(request.path, options, request.public_key)
    failed = found.status == "MISMATCH"
    return Result(found.to_json(), as_document(found), failed=failed, complete=found.is_complete)
