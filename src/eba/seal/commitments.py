"""The commitment: all that a seal fixes before any candidate is known."""

from pathlib import Path

from eba.core.errors import Mismatch
from eba.core.hashing import Json, digest
from eba.seal.folder import COMMITMENT, RESTORE, SealFolder, sha256
from eba.seal.signed import body_of, read_signed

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
