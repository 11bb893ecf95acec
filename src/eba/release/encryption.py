"""Answers to a withheld suite, encrypted so that only those who hold the suite can read them.

Answers quote their cases, and so cannot be published. But without them nobody could check a score.
"""

import base64
import json
import os
import zlib
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from eba.core.errors import EbaError
from eba.core.limits import MEBIBYTE
from eba.core.model import Model
from eba.files.documents import read_json
from eba.files.writing import write_json
from eba.release.layout import LOCKED
from eba.tracks.base.release import Lockable, TrackRelease

_LARGEST = 1024 * MEBIBYTE
_SALT, _NONCE = 16, 12


def locked_path(package: Path, track: str) -> Path:
    return package / LOCKED / f"{track}.json"


def lock(path: Path, records: Lockable) -> None:
    salt, nonce = os.urandom(_SALT), os.urandom(_NONCE)
    packed = zlib.compress(json.dumps(records.content).encode())
    sealed = salt + nonce + _cipher(records.secret, salt).encrypt(nonce, packed, None)
    encrypted = base64.b64encode(sealed).decode()
    write_json(path, {"format": 1, "hints": records.hints, "encrypted": encrypted})


def unlock(path: Path, release: TrackRelease[Model, Model], suite: Path) -> Lockable:
    stored = read_json(path, limit=_LARGEST)
    sealed = base64.b64decode(stored["encrypted"])
    salt, nonce, body = sealed[:_SALT], sealed[_SALT : _SALT + _NONCE], sealed[_SALT + _NONCE :]
    secret = release.secret_from(suite, stored["hints"])
    try:
        packed = _cipher(secret, salt).decrypt(nonce, body, None)
    except InvalidTag:
        cause = f"is not the suite that the {release.name} track used: it opens no records"
        raise EbaError(cause, file=suite, remedy="Name the very file that was run.") from None
    return Lockable(secret, json.loads(zlib.decompressobj().decompress(packed, _LARGEST)))


def _cipher(secret: bytes, salt: bytes) -> AESGCM:
    return AESGCM(HKDF(SHA256(), 32, salt, b"eba release records").derive(secret))
