"""Tells what must not be published, for those who package runs."""

import re
from pathlib import Path

from eba.runs.plan import Plan
from eba.sealing.keys import ENCRYPTED, KEY_KIND, STATE_ENDING
from eba.tracks.steward.planning import is_secret

MARK = "seal"
"""In a track's settings, the digest of the seal that its cases came from."""

_SIGNS = {
    "a private key": rb"-----BEGIN [A-Z0-9 ]*PRIVATE KEY( BLOCK)?-----",
    "a seal's key": rb'"kind"\s*:\s*"' + KEY_KIND.encode() + b'"',
    "sealed gold": rb"\A" + ENCRYPTED,
    "a set of secret situations": rb'"key"\s*:\s*"[0-9a-f]{32}"\s*,\s*"salt"\s*:',
}


def why_sealed(plan: Plan) -> str | None:
    """A run of the plain file that a seal was made from bears no mark, and is not recognised."""
    for name, settings in plan.tracks.items():
        if MARK in settings:
            return f"its {name} cases are those of the seal {str(settings[MARK])[:12]}"
    return "its situations are secret" if is_secret(plan) else None


def is_secret_material(path: Path, head: bytes) -> str | None:
    """What the file is, as in "a private key", judging by its place and its first bytes."""
    if any(part.endswith(STATE_ENDING) for part in path.parts):
        return "a part of a seal's private state"
    return next((what for what, sign in _SIGNS.items() if re.search(sign, head)), None)
