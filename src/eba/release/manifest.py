"""The list of a package's files, its signature, and the check of both."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, ValidationError

from eba.core.errors import EbaError
from eba.core.hashing import Json, digest
from eba.core.limits import MEBIBYTE
from eba.core.mismatches import Problem
from eba.core.model import Model
from eba.core.signing import Key, is_signed
from eba.core.version import __version__
from eba.files.documents import read_json
from eba.files.writing import json_text, write_json
from eba.release.layout import MANIFEST, SIGNATURE

FORMAT = 1
_DOMAIN = "eba release"
_LARGEST = 512 * MEBIBYTE
Kind = Literal["run", "trial"]
_Hash = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


class Manifest(Model):
    model_config = ConfigDict(strict=True)

    format: Literal[1] = 1
    kind: Kind
    eba: str
    signer: str | None
    withheld: dict[str, str]
    """The tracks whose records are not in the package, each with the reason."""
    files: dict[str, _Hash]

    @property
    def digest(self) -> str:
        return digest(self.to_json())

    def stored(self) -> Json:
        return {**self.to_json(), "digest": self.digest}


class Signature(Model):
    format: Literal[1] = 1
    signer: str
    signature: str
    """Of the manifest's digest."""


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def entries_of(folder: Path, prefix: str = "") -> Iterator[tuple[str, bool]]:
    """Every file, link and empty folder, and whether it is a plain file. No link is followed."""
    with os.scandir(folder / prefix) as found:
        entries = sorted(found, key=lambda entry: entry.name)
    if prefix and not entries:
        yield prefix, False
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            yield from entries_of(folder, f"{prefix}{entry.name}/")
        else:
            yield prefix + entry.name, entry.is_file(follow_symlinks=False)


def write_manifest(
    folder: Path, kind: Kind, withheld: Mapping[str, str], key: Key | None
) -> Manifest:
    files = {name: sha256_of(folder / name) for name, plain in entries_of(folder) if plain}
    signer = key.public if key else None
    manifest = Manifest(
        kind=kind, eba=__version__, signer=signer, withheld=dict(withheld), files=files
    )
    write_json(folder / MANIFEST, manifest.stored())
    if key:
        signature = key.sign(_DOMAIN, manifest.digest)
        write_json(folder / SIGNATURE, Signature(signer=key.public, signature=signature).to_json())
    return manifest


def check_files(folder: Path, expected_signer: str | None) -> tuple[Manifest | None, list[Problem]]:
    present = dict(entries_of(folder))
    if not present.get(MANIFEST):
        fault = "is not a plain file" if MANIFEST in present else "is missing"
        return None, [Problem(MANIFEST, f"{fault}, so no file of this package can be checked")]
    if (manifest := _read(folder / MANIFEST)) is None:
        return None, [Problem(MANIFEST, "was changed: it does not match its own digest")]
    expected = {*manifest.files, MANIFEST, *([SIGNATURE] if manifest.signer else [])}
    problems = [Problem(name, "was removed") for name in sorted(expected - present.keys())]
    for name, is_plain in present.items():
        if name not in expected:
            problems.append(Problem(name, "was added: the manifest does not list it. Remove it"))
        elif not is_plain:
            problems.append(Problem(name, "is a link or a device, not a plain file"))
        elif name in manifest.files and sha256_of(folder / name) != manifest.files[name]:
            problems.append(Problem(name, "was changed"))
    if (
        manifest.signer
        and present.get(SIGNATURE)
        and not _is_valid_signature(folder / SIGNATURE, manifest)
    ):
        problems.append(Problem(SIGNATURE, "is not the signer's signature of this manifest"))
    if expected_signer and expected_signer != manifest.signer:
        by = f"is signed by another key, {manifest.signer}" if manifest.signer else "is not signed"
        problems.append(Problem("The package", by))
    return manifest, problems


def _read(path: Path) -> Manifest | None:
    """It must be exactly as EBA writes it, byte for byte, since no other file has its hash."""
    try:
        stored = read_json(path, limit=_LARGEST)
        body = {name: value for name, value in stored.items() if name != "digest"}
        is_newer = body["format"] > FORMAT and digest(body) == stored["digest"]
    except (EbaError, AttributeError, KeyError, TypeError, ValueError):
        return None
    if is_newer:
        cause = f"has format {body['format']}, and this EBA reads format {FORMAT}"
        raise EbaError(cause, file=path, remedy="Upgrade EBA.")
    try:
        manifest = Manifest.model_validate(body)
        is_exact = path.read_bytes() == json_text(manifest.stored()).encode()
    except (ValidationError, ValueError):
        return None
    return manifest if is_exact and list(manifest.files) == _in_order(manifest.files) else None


def _in_order(names: dict[str, str]) -> list[str]:
    return sorted(names, key=lambda name: name.split("/"))


def _is_valid_signature(path: Path, manifest: Manifest) -> bool:
    assert manifest.signer
    try:
        signature = bytes.fromhex(read_json(path)["signature"]).hex()
    except (EbaError, KeyError, TypeError, ValueError):
        return False
    stored = Signature(signer=manifest.signer, signature=signature).to_json()
    is_exact = path.read_bytes() == json_text(stored).encode()
    return is_exact and is_signed(manifest.signer, _DOMAIN, manifest.digest, signature)
