"""What the server refuses before a request reaches a case, and the format of its errors."""

import json
import math
import threading
import time
from collections.abc import Callable, Mapping

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from eba.core.hashing import Json
from eba.core.limits import DEEPEST_BODY, LARGEST_BODY, is_too_deep
from eba.files.documents import object_with_unique_keys

BURST_SECONDS = 5
"""A caller that has been quiet may make this many seconds' requests at once."""


class Refusal(Exception):
    """An HTTP error. Its message is fixed text, and never quotes the request."""

    def __init__(
        self, status: int, code: str, message: str, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(message)
        self.status, self.code, self.headers = status, code, headers

    def response(self) -> Response:
        return reply(
            {"error": {"code": self.code, "message": str(self)}}, self.status, self.headers
        )


class TooMuch(Refusal):
    """An answer that is too large or too deep to be read."""


def reply(content: Json, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", **(headers or {})}
    return Response(json.dumps(content, allow_nan=False), status, headers, "application/json")


class Rates:
    """A token bucket for each run, and one that all callers without a valid token share."""

    def __init__(self, per_second: int, clock: Callable[[], float] = time.monotonic) -> None:
        self.per_second, self._clock = per_second, clock
        self._buckets: dict[str | None, tuple[float, float]] = {}
        self._lock = threading.Lock()

    def charge(self, run: str | None) -> None:
        with self._lock:
            full, now = self.per_second * BURST_SECONDS, self._clock()
            left, then = self._buckets.get(run, (full, now))
            left = min(full, left + (now - then) * self.per_second)
            self._buckets[run] = (left - 1 if left >= 1 else left, now)
        if left < 1:
            wait = {"Retry-After": str(math.ceil((1 - left) / self.per_second))}
            message = f"The limit is {self.per_second:,} requests a second. Wait, then try again."
            raise Refusal(429, "too_many_requests", message, wait)


async def json_body(request: Request) -> object:
    """Counted as it arrives, since a chunked body declares no length."""
    too_large = TooMuch(413, "body_too_large", f"A body may have {LARGEST_BODY:,} bytes.")
    if int(request.headers.get("content-length", 0)) > LARGEST_BODY:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > LARGEST_BODY:
                raise too_large
    except ClientDisconnect:
        raise Refusal(400, "bad_json", "The body was cut off.") from None
    too_deep = TooMuch(400, "json_too_deep", f"JSON may be nested {DEEPEST_BODY} deep.")
    try:
        document = json.loads(body.decode(), object_pairs_hook=object_with_unique_keys)
    except RecursionError:
        raise too_deep from None
    except ValueError:
        message = "The body must be JSON in UTF-8, with no key twice in an object."
        raise Refusal(400, "bad_json", message) from None
    if is_too_deep(document):
        raise too_deep
    return document
