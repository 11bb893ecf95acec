"""Documents that the steward signs. The signature covers every other field."""

from pathlib import Path
from typing import Any

from eba.core.errors import EbaError, Mismatch
from eba.core.hashing import Json, digest
from eba.core.signing import Key, is_signed
from eba.files.documents import read_json
from eba.runs.faults import broken_parts
from eba.runs.gate import BLOCKED
from eba.seal.folder import COMMITMENT, RESTORE, SealFolder, sha256

FORMAT = 1


def signed(key: Key, kind: str, fields: Json) -> Json:
    body = {"format": FORMAT, **fields}
    return {**body, "signature": key.sign(f"eba seal {kind}", body)}


def body_of(document: Json) -> Json:
    return {name: value for name, value in document.items() if name != "signature"}


def is_intact(document: Any, kind: str, steward: str | None = None) -> bool:
    """By default, the signer is the steward whom the document names."""
    if not isinstance(document, dict):
        return False
    signer, signature = steward or document.get("steward"), document.get("signature")
    if not (isinstance(signer, str) and isinstance(signature, str)):
        return False
    return is_signed(signer, f"eba seal {kind}", body_of(document), signature)


def read_signed(path: Path, kind: str) -> Json:
    try:
        document = read_json(path)
    except EbaError as error:
        if not path.is_file():
            raise
        raise Mismatch(error.cause, file=path, place=error.place, remedy=RESTORE) from error
    if not is_intact(document, kind):
        cause = f"is not a seal's {kind} as its steward signed it"
        raise Mismatch(cause, file=path, remedy="Get the file that the steward published.")
    if document.get("format") != FORMAT:
        cause = f"has format {document.get('format')}, and this EBA reads format {FORMAT}"
        raise EbaError(cause, file=path, remedy="Upgrade EBA.")
    return dict(document)


SALT_BYTES = 32


def read_commitment(folder: Path) -> Json:
    """With its signature checked, and with its `digest`, by which the seal is known."""
    SealFolder(folder).require_seal()
    if not (folder / COMMITMENT).is_file():
        raise Mismatch("is missing", file=folder / COMMITMENT, remedy=RESTORE)
    return with_digest(read_signed(folder / COMMITMENT, "commitment"))


def with_digest(commitment: Json) -> Json:
    return {**commitment, "digest": digest(body_of(commitment))}


def salted(salt: bytes, gold: bytes) -> str:
    """Without the salt, gold with few possible values could be found by trying them all."""
    return sha256(salt + gold)


def read_opening(path: Path) -> Json:
    """Anyone can sign a file, so compare its `seal` and `steward` with the commitment's."""
    return read_signed(path, "opening")


def has_failed(opening: Json) -> bool:
    comparison = opening["comparison"] or {}
    is_worse = comparison.get("verdict") == "worse" or bool(comparison.get("broken"))
    return opening["gate"]["status"] == BLOCKED or is_worse or bool(broken_parts(opening["scores"]))
