"""Tells what must not be published, for those who package runs."""

import re
from pathlib import Path

from eba.seal.keys import ENCRYPTED, KEY_KIND, STATE_ENDING

MARK = "seal"
"""In a track's settings, the digest of the seal that its cases came from."""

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
