"""The steward's key file, the private folder beside it, and how to recognise secret files."""

import json
import re
import secrets
from pathlib import Path
from typing import Annotated, Literal, Self

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from pydantic import BaseModel, ConfigDict, Field

from eba.core.errors import EbaError, Mismatch
from eba.core.secrets import create_private
from eba.core.signing import Key
from eba.files.decoding import read_text
from eba.files.documents import unless_later

ENCRYPTED = b"EBA-SEALED-1\n"
"""Begins every encrypted file. The nonce and the AES-256-GCM ciphertext follow."""
KEY_KIND = "eba seal key"
STATE_ENDING = ".seal-state"

_NONCE_BYTES = 12
_Bits = Annotated[str, Field(pattern="^[0-9a-f]{64}$", repr=False)]


class SealKey(BaseModel):
    """Two independent keys, which serve one seal only."""

    model_config = ConfigDict(frozen=True, strict=True, extra="forbid", hide_input_in_errors=True)

    format: Literal[1] = 1
    kind: Literal["eba seal key"] = "eba seal key"
    signing: _Bits
    encryption: _Bits

    @classmethod
    def draw(cls) -> Self:
        return cls(signing=secrets.token_hex(32), encryption=secrets.token_hex(32))

    @classmethod
    def read(cls, path: Path) -> Self:
        remedy = "Name the key file that eba seal create wrote."
        try:
            text = read_text(path)
        except EbaError as error:
            raise EbaError(error.cause, file=path, remedy=remedy) from error
        try:
            return cls.model_validate(unless_later(json.loads(text), path))
        except (ValueError, RecursionError):
            raise EbaError("is not a seal's key", file=path, remedy=remedy) from None

    def write(self, path: Path) -> None:
        """For its owner alone, and never over another file."""
        try:
            create_private(path, self.model_dump_json().encode() + b"\n")
        except OSError as error:
            remedy = "Choose a new name, in a folder that you may write to."
            cause = f"cannot be written: {error.strerror}"
            raise EbaError(cause, file=path, remedy=remedy) from error

    @property
    def signer(self) -> Key:
        return Key(Ed25519PrivateKey.from_private_bytes(bytes.fromhex(self.signing)))

    def encrypt(self, plain: bytes, bound_to: str) -> bytes:
        nonce = secrets.token_bytes(_NONCE_BYTES)
        return ENCRYPTED + nonce + self._cipher.encrypt(nonce, plain, bound_to.encode())

    def decrypt(self, path: Path, bound_to: str) -> bytes:
        content = path.read_bytes().removeprefix(ENCRYPTED)
        nonce, rest = content[:_NONCE_BYTES], content[_NONCE_BYTES:]
        try:
            return self._cipher.decrypt(nonce, rest, bound_to.encode())
        except (InvalidTag, ValueError):
            cause = "was changed, or belongs to another seal"
            raise Mismatch(cause, file=path, remedy="Restore it from a backup.") from None

    @property
    def _cipher(self) -> AESGCM:
        return AESGCM(bytes.fromhex(self.encryption))


def state_folder(key_file: Path) -> Path:
    """Holds the log's head, encrypted readings, and the answers of an unfinished opening."""
    real = key_file.resolve()
    return real.with_name(real.name + STATE_ENDING)


_SIGNS = {
    "a private key": rb"-----BEGIN [A-Z0-9 ]*PRIVATE KEY( BLOCK)?-----",
    "a seal's key": rb'"kind"\s*:\s*"' + KEY_KIND.encode() + b'"',
    "a campaign's validation key": rb"eba-validation-key-\d+\s+[0-9a-f]{64}",
    "sealed gold": rb"\A" + ENCRYPTED,
    "a set of secret situations": rb'"key"\s*:\s*"[0-9a-f]{32}"\s*,\s*"salt"\s*:',
}


def is_secret_material(path: Path, head: bytes) -> str | None:
    """What the file is, as in "a private key", judging by its place and its first bytes."""
    if any(part.endswith(STATE_ENDING) for part in path.parts):
        return "a part of a seal's private state"
    return next((what for what, sign in _SIGNS.items() if re.search(sign, head)), None)
