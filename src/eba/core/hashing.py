"""Canonical JSON (RFC 8785) and the hashes built on it."""

import hashlib
import json
from typing import Any

import rfc8785

Json = dict[str, Any]

LARGEST_INTEGER = 2**53 - 1
"""Beyond this, JSON readers disagree, so canonical JSON refuses it."""

_COMPACT = json.JSONEncoder(
    sort_keys=True, separators=(",", ":"), ensure_ascii=False, check_circular=False
)


def digest(value: Any) -> str:
    """SHA-256 of the canonical JSON of a value, in hex."""
    try:
        canonical = _COMPACT.encode(_for_json_module(value)).encode()
    except (TypeError, ValueError):
        canonical = rfc8785.dumps(value)
    return hashlib.sha256(canonical).hexdigest()


def _for_json_module(value: Any) -> Any:
    """The value in a form that the faster `json` module encodes as RFC 8785 does, or an error."""
    kind = type(value)
    if isinstance(value, dict) and "".join(value).isascii():
        return {key: v if type(v) is str else _for_json_module(v) for key, v in value.items()}
    if kind is list or kind is tuple:
        return [each if type(each) is str else _for_json_module(each) for each in value]
    if (kind is int or kind is float) and abs(value) <= LARGEST_INTEGER:
        if value == int(value):
            return int(value)
        if abs(value) >= 1e-4:  # Below it, the two spell exponents differently.
            return value
    if kind is str or kind is bool or value is None:
        return value
    raise ValueError


def chain(previous: str, value: Any) -> str:
    """The next link of a hash chain."""
    return digest([previous, value])
