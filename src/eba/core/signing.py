"""Ed25519 signatures over canonical JSON.

A key file is unencrypted PKCS #8 PEM, as OpenSSL writes it. A public key is `ed25519:` and 64 hex
digits. The `domain` names what is signed, so that no signature can pass for another kind.
"""

import re
from pathlib import Path
from typing import Any

import rfc8785
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from eba.core.errors import NO_ROOM, EbaError, Stopped
from eba.core.secrets import create_private

PREFIX = "ed25519:"
_PUBLIC = re.compile(f"(?:{PREFIX})?([0-9a-f]{{64}})")
_LARGEST_KEY_FILE = 16_384


class Key:
    """A private key. Nothing prints or stores it but `make_key`."""

    def __init__(self, private: Ed25519PrivateKey) -> None:
        self._private = private
        self.public = PREFIX + private.public_key().public_bytes_raw().hex()

    def sign(self, domain: str, value: Any) -> str:
        return self._private.sign(_message(domain, value)).hex()


def make_key(path: Path) -> Key:
    """Writes a new key that only its owner may read. An existing file is never replaced."""
    private = Ed25519PrivateKey.generate()
    pem = private.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    try:
        create_private(path, pem)
    except FileExistsError as error:
        remedy = "Choose another name: a key that is overwritten cannot be recovered."
        raise EbaError("already exists", file=path, remedy=remedy) from error
    except OSError as error:
        cause = f"cannot be written: {error.strerror}"
        if error.errno in NO_ROOM:
            remedy = "Free some space, then run the same command again."
            raise Stopped(cause, file=path, remedy=remedy) from error
        remedy = "Choose a folder that exists, and that you may write to."
        raise EbaError(cause, file=path, remedy=remedy) from error
    return Key(private)


def load_key(path: Path) -> Key:
    remedy = "Name the file that eba keygen wrote."
    if path.exists() and not path.is_file():
        raise EbaError("is not a file", file=path, remedy=remedy)
    try:
        with path.open("rb") as file:
            # PEM is ASCII, which PowerShell's > pads with zero bytes.
            pem = file.read(_LARGEST_KEY_FILE).replace(b"\0", b"")
        private = serialization.load_pem_private_key(pem, None)
    except OSError as error:
        raise EbaError(f"cannot be read: {error.strerror}", file=path, remedy=remedy) from error
    except (ValueError, TypeError, UnsupportedAlgorithm):
        private = None
    if not isinstance(private, Ed25519PrivateKey):
        raise EbaError("is not an unencrypted Ed25519 private key", file=path, remedy=remedy)
    return Key(private)


def public_key(text: str) -> str | None:
    """The canonical spelling of a public key, or None if the text is not one."""
    found = _PUBLIC.fullmatch(text.strip().lower())
    return PREFIX + found[1] if found else None


def is_signed(public: str, domain: str, value: Any, signature: str) -> bool:
    if (spelled := public_key(public)) is None:
        return False
    try:
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(spelled.removeprefix(PREFIX)))
        key.verify(bytes.fromhex(signature), _message(domain, value))
    except (InvalidSignature, ValueError):
        return False
    return True


def _message(domain: str, value: Any) -> bytes:
    return rfc8785.dumps([domain, value])
