"""Gives each path to the check that suits it. Each check is imported only when it is needed."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.release.layout import SCORECARD, is_package
from eba.tracks.base.file_check import CheckOptions, FileCheckers
from eba.verification.result import Verification

_REMEDY_BY_SUFFIX = {
    **dict.fromkeys((".zip", ".tar", ".gz", ".tgz"), "Unpack it, and name the folder."),
    ".html": "Name the folder that holds it.",
}


def verify_paths(
    paths: Sequence[Path], options: CheckOptions, public_key: str | None
) -> Verification:
    """Without paths, it checks the bundled example."""
    checkers, suites = FileCheckers(options), options.suites
    files, folders, packages = [], [], []
    for path in paths or checkers.examples:
        if (remedy := _REMEDY_BY_SUFFIX.get(path.suffix.lower())) and path.is_file():
            raise EbaError("is no receipt, ledger or folder", file=path, remedy=remedy)
        # With a key, nothing passes that is not a signed package.
        if path.is_dir() and (public_key is not None or is_package(path)):
            from eba.files.public_keys import read_public_key
            from eba.verification.packages import Given, check_package

            signer = None if public_key is None else read_public_key(public_key)
            packages.append(check_package(path, Given(checkers, signer)))
        elif (public_key is not None or not _takes(path, suites)) and path.exists():
            named = f"{flag('public_key')} and {flag('suite')}"
            cause = f"is not a package, so {named} mean nothing to it"
            raise EbaError(cause, file=path, remedy="Name the folder that eba release wrote.")
        elif path.is_dir():
            from eba.verification.folders import check_folder, keeps_its_keys

            is_owners = not options.keys and keeps_its_keys(path)
            own = FileCheckers(replace(options, keys=path)) if is_owners else checkers
            folders.append(check_folder(path, own))
        else:
            files.append(checkers.check(path))
    return Verification(files, folders, packages)


def _takes(path: Path, suites: Sequence[str]) -> bool:
    """Whether each is the code of one of the run's tracks."""
    if not (suites and (path / SCORECARD).is_file()):
        return not suites
    from eba.verification.folders import suites_left

    return not suites_left(path, suites)
