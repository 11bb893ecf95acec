"""Making a package that anyone can check, and checking one."""

import os
from collections.abc import Sequence
from pathlib import Path

from eba.api.arguments import File, listed, path_of, paths_of, public
from eba.api.packaging import release_from_files
from eba.commands.results import Result
from eba.core.errors import EbaError
from eba.verification.paths import verify_paths


@public
def make_release(
    folder: File,
    *,
    out: File,
    key: File | None = None,
    about: File | None = None,
    include: File | Sequence[File] = (),
    opening: File | None = None,
    campaign: File | None = None,
    seal: File | Sequence[File] = (),
    every_split: bool = False,
) -> Result:
    """Write the package of a run or of a trial's analysis. Nothing is uploaded."""
    if not isinstance(folder, str | os.PathLike):
        remedy = "Give a run, or the folder that analyze_trial wrote as out=."
        raise EbaError(f"folder= is of type {type(folder).__name__}", remedy=remedy)
    released = release_from_files(
        Path(folder),
        Path(out),
        key=path_of(key),
        about=path_of(about),
        include=paths_of(include),
        opening=path_of(opening),
        campaign=path_of(campaign),
        seal=paths_of(seal),
        every_split=every_split,
    )
    notes = [
        f"Read it first: {Path(out, 'index.html')}",
        f"Its digest: {released.summary['digest']}",
    ]
    return Result(released.summary, released.document, notes)


@public
def verify(
    path: File,
    *others: File,
    replay: bool = False,
    keys: File | None = None,
    public_key: File | None = None,
    suite: File | Sequence[File] = (),
) -> Result:
    """Check receipts, ledgers, run folders or packages. A mismatch shows in `exit_code`."""
    result, document = verify_paths(
        [Path(each) for each in (path, *others)],
        replay,
        path_of(keys),
        None if public_key is None else os.fspath(public_key),
        [os.fspath(each) for each in listed(suite)],
    )
    unchecked = any(package["unchecked"] for package in result["packages"]) or any(
        each["changed"] for each in (*result["folders"], *result["packages"])
    )
    complete = result["status"] in ("MATCH", "MISMATCH") and not unchecked
    return Result(result, document, failed=result["status"] == "MISMATCH", complete=complete)
