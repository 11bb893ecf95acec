"""`eba release`."""

import shlex
from typing import TYPE_CHECKING

from eba.commands.function import command
from eba.commands.results import Result
from eba.release.options import ReleaseRequest

if TYPE_CHECKING:
    from eba.release.package import ReleaseSummary


@command(ReleaseRequest)
def make_release(request: ReleaseRequest) -> "Result[ReleaseSummary]":
    """Write a package that anyone can check, and list what it lacks. Nothing is uploaded.

    Returns: A `Result` with the package's `digest`, what it withholds, and its checklist.

    Example: eba release eba-demo --out demo-release

    Example: eba.make_release("eba-demo", out="demo-release")
    """
    from eba.release.layout import PAGE
    from eba.release.package import release

    summary, document = release(request)
    signed = ["--public-key", summary.signer] if summary.signer else []
    footer = [
        f"Read it first:   {request.out / PAGE}",
        f"Check it:        {shlex.join(['eba', 'verify', str(request.out), *signed])}",
        f"Its digest:      {summary.digest}",
    ]
    return Result(summary, document, footer=footer)
