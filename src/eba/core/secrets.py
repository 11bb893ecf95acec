"""Finds the user's API keys and passwords, and redacts them from other text."""

import base64
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from eba.core.errors import EbaError

_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_FIELD_FOR_A_KEY = re.compile(r"(api.?key|secret|password|authorization|token)$", re.IGNORECASE)
_LOGIN = re.compile(r"://([^\s/:@]*):([^\s/]+)@")
_QUERY = re.compile(r"[?&]([\w.-]+)=([^\s&#]+)")
_HEADER = re.compile(r"(?:\bBearer|\bBasic|api-?key:) +([\w.~+/=-]+)", re.IGNORECASE)
_RUN_TOKEN = re.compile(r"eba_[0-9a-f]{64}")
_SHORTEST = 8


def secrets_among(settings: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Maps each secret to its setting's name. They are found by that name, or inside URLs."""
    return {
        secret: name
        for name, value in settings
        for secret in _secrets_in(name, value)
        if len(secret) >= _SHORTEST
    }


def _secrets_in(name: str, value: str) -> Iterator[str]:
    if _SECRET_NAME.search(name):
        yield from (value, value.strip())
    yield from _HEADER.findall(value)
    for user, password in _LOGIN.findall(value):
        # Also as the header that a client makes of it.
        login = unquote(f"{user}:{password}").encode(errors="replace")
        yield from (password, unquote(password), base64.b64encode(login).decode())
    for field, given in _QUERY.findall(value):
        if _SECRET_NAME.search(field) or field.lower() in ("sig", "code", "auth"):
            yield from (given, unquote(given))


def known_secrets() -> Mapping[str, str]:
    # By the undecoded variables, as decoding them all would take longer than a tool's call.
    return _secrets_of(tuple(getattr(os.environ, "_data", os.environ).items()))


@lru_cache(maxsize=1)
def _secrets_of(_environment: object) -> dict[str, str]:
    return secrets_among(os.environ.items())


def likely_keys(secrets: Mapping[str, str] | None = None) -> dict[str, str]:
    """The secrets that are no ordinary words. Redacting others could change an answer's score."""
    found = known_secrets() if secrets is None else secrets
    return {value: name for value, name in found.items() if _looks_like_a_key(value)}


def _looks_like_a_key(value: str) -> bool:
    """Not the value of MAX_TOKENS=10000000, SORT_KEY=population or KEY_FILE=/etc/key1."""
    if value.startswith(("/", "~", ".")) or re.search(r"\s", value) or value.isdigit():
        return False
    return bool(re.search(r"\d", value)) or (len(value) >= 20 and not value.islower())


def redacted(value: Any, secrets: Mapping[str, str]) -> Any:
    """Text, or plain data that holds text. Anything else comes back as it is."""
    if isinstance(value, str):
        for secret in sorted((each for each in secrets if each in value), key=len, reverse=True):
            value = value.replace(secret, f"[{secrets[secret]}]")
        return _RUN_TOKEN.sub("[token]", value) if "eba_" in value else value
    if type(value) is dict:
        return {redacted(key, secrets): redacted(each, secrets) for key, each in value.items()}
    if type(value) in (list, tuple):
        return type(value)(redacted(each, secrets) for each in value)
    return value


def refuse_keys(settings: Mapping[str, Any]) -> None:
    """For settings that are stored verbatim, and so cannot be redacted."""
    if place := _place_of_a_key(settings):
        raise EbaError(
            "it holds what looks like a key, and would stand in the scorecard and the page",
            place=place,
            remedy="Give the key in an environment variable or a .env file instead.",
        )


def _place_of_a_key(value: object, place: str = "") -> str | None:
    """The first place in nested settings that holds a key, as a dotted path."""
    if isinstance(value, str):
        is_named = _FIELD_FOR_A_KEY.search(place) and len(value) >= _SHORTEST
        holds_one = is_named and _looks_like_a_key(value.removeprefix("Bearer "))
        return place if holds_one or redacted(value, likely_keys()) != value else None
    if not isinstance(value, dict | list):
        return None
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    found = (_place_of_a_key(each, f"{place}.{name}".lstrip(".")) for name, each in parts)
    return next(filter(None, found), None)


def create_private(path: Path, content: bytes) -> None:
    """Creates a file that only its owner can read, and syncs it. It never replaces a file."""
    file = open(path, "xb", opener=lambda at, how: os.open(at, how, 0o600))  # noqa: SIM115
    try:
        with file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
    except BaseException:
        path.unlink()  # A partial file would block the next attempt.
        raise
