"""Errors that a user is meant to read, and the exit codes that go with them."""

import errno
from collections.abc import Sequence
from enum import IntEnum
from typing import Any

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Exit(IntEnum):
    DONE = 0
    CHECK_FAILED = 1
    BAD_INPUT = 2
    INCOMPLETE = 3


class EbaError(Exception):
    """Bad input or usage. It names the cause and, where known, the file, place and remedy."""

    exit_code = Exit.BAD_INPUT
    details: Sequence[str] = ()
    """One line for each fault, where there are several."""

    def __init__(
        self,
        cause: str,
        *,
        file: object = None,
        place: str | None = None,
        remedy: str | None = None,
    ) -> None:
        super().__init__(cause)
        self.cause = cause
        self.file = None if file is None else str(file)
        self.place = place
        self.remedy = remedy

    def __str__(self) -> str:
        where = ", ".join(part for part in (self.file, self.place) if part)
        message = f"{where}: {self.cause}" if where else self.cause
        message = f"{message.rstrip('.')}. {self.remedy}" if self.remedy else message
        return "\n  ".join([message, *self.details])

    def to_json(self) -> dict[str, Any]:
        return {
            "message": str(self),
            "file": self.file,
            "place": self.place,
            "cause": self.cause,
            "remedy": self.remedy,
        }


class Mismatch(EbaError):
    """Something stored is not what its digest says."""

    exit_code = Exit.CHECK_FAILED


class Stopped(EbaError):
    """A run ended early. What it had stored is kept, and the same command continues it."""

    exit_code = Exit.INCOMPLETE


class Unavailable(Exception):
    """Raised by an agent when a service that it depends on is down.

    The episode becomes missing data, to be continued later. So it does after the errors of
    common network clients. Any other exception is the agent's own invalid decision.
    """
