"""Escapes, shortens and redacts text for messages."""

import re

from eba.core.secrets import known_secrets, redacted

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Escape the characters that could control a terminal or reorder a line."""
    return _CONTROL.sub(lambda match: ascii(match.group())[1:-1], text)


def clipped(text: str, limit: int) -> str:
    """Valid Unicode of at most `limit` characters, which shows where it was cut."""
    text = text[: limit + 1].encode("utf-8", "backslashreplace").decode()
    return text if len(text) <= limit else text[: limit - 1] + "…"


def describe_exception(error: BaseException) -> str:
    return redacted_line(f"{type(error).__name__}: {error}".removesuffix(": "))


def redacted_line(text: str, limit: int = 300) -> str:
    """A message on one line, without any key from the environment that it may echo."""
    return clipped(" ".join(redacted(text, known_secrets()).split()), limit)


def counted(count: int, noun: str) -> str:
    plural = f"{noun[:-1]}ies" if noun.endswith("reply") else f"{noun}s"
    return f"{count:,} {noun if count == 1 else plural}"


def spaced(name: str) -> str:
    """A key such as last_wave, as words."""
    return name.replace("_", " ")
