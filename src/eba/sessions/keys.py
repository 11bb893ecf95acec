"""Idempotency keys as callers write them, and as they are stored and sent."""

import json
from numbers import Integral
from uuid import UUID

from eba.core.errors import EbaError


def key_text(key: object) -> str:
    """The same in every process, which `repr` and `hash` are not."""
    return json.dumps(_plain(key), separators=(",", ":"))


def epoch_in(key: object, run_id: str) -> int | None:
    """The key `(run_id, epoch)` also says which epoch the decision is meant for."""
    match _plain(key):
        case [name, int(epoch)] if name == run_id:
            return epoch
    return None


def _plain(key: object) -> object:
    if isinstance(key, tuple | list):
        return [_plain(part) for part in key]
    if isinstance(key, str | UUID):
        return str(key)
    if isinstance(key, Integral):
        return int(key)
    raise EbaError(
        f"an idempotency key cannot hold a {type(key).__name__}",
        remedy="Use text, a whole number or a tuple of them, such as (session.run_id, epoch).",
    )
