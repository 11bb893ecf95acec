"""Gives each path to the check that suits it. Each check loads only when it is needed."""

from collections.abc import Sequence
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.report.parts import Document
from eba.tracks.base.file_check import check_file
from eba.tracks.steward.receipt_check import EXAMPLE
from eba.verification import report, result

_MISTAKEN = {
    **dict.fromkeys((".zip", ".tar", ".gz", ".tgz"), "Unpack it, and name the folder."),
    ".html": "Name the folder that holds it.",
}


def verify_paths(
    paths: Sequence[Path], replay: bool, keys: Path | None, public_key: str | None, suite: list[str]
) -> tuple[Json, Document]:
    revealed = None
    if keys:
        from eba.tracks.steward.secret_sets import SecretSet

        revealed = SecretSet.read(keys)
    files, folders, packages = [], [], []
    for path in paths or [EXAMPLE]:
        if (remedy := _MISTAKEN.get(path.suffix.lower())) and path.is_file():
            raise EbaError("is no receipt, ledger or folder", file=path, remedy=remedy)
        # With a key, nothing passes that is not a signed package.
        if path.is_dir() and (public_key is not None or _is_package(path)):
            from eba.verification.packages import Asked, check_package, read_signer

            signer = None if public_key is None else read_signer(public_key)
            packages.append(check_package(path, Asked(signer, replay, revealed, suite)))
        elif (public_key is not None or suite) and path.exists():
            cause = "is not a package, so --public-key and --suite mean nothing to it"
            raise EbaError(cause, file=path, remedy="Name the folder that eba release wrote.")
        elif path.is_dir():
            from eba.verification.folders import check_folder

            folders.append(check_folder(path, replay=replay, keys=revealed))
        else:
            files.append(check_file(path, replay=replay, keys=revealed))
    checks = files, folders, packages
    return result.as_json(*checks), report.as_document(*checks)


def _is_package(folder: Path) -> bool:
    from eba.release.layout import is_package

    return is_package(folder)
