import errno
import socket
import urllib.error
from types import SimpleNamespace

import httpx
import httpx2
import openai
import pytest
import tenacity

from eba.agents.python.calls import outage_behind


def error_of(name, module="some_client", **fields):
    error = type(name, (Exception,), {"__module__": module})("down")
    vars(error).update(fields)
    return error


def raised_by(call):
    with pytest.raises(Exception) as caught:  # noqa: PT011
        call()
    return caught.value


def chained(error):
    def call():
        try:
            raise error
        except Exception:
            raise RuntimeError("the step failed") from None

    return raised_by(call)


def retried(error):
    @tenacity.retry(stop=tenacity.stop_after_attempt(1))
    def call():
        raise error

    return tenacity.RetryError(raised_by(call).last_attempt)


WRAPPERS = [
    lambda error: error,
    chained,
    retried,
    lambda error: ExceptionGroup("in a task group", [KeyError(), error]),
    lambda error: ValueError("the tool failed", error),
    lambda error: error_of("StepFailed", original=error),
    lambda error: ExceptionGroup("twice", [chained(retried(error))]),
]


@pytest.mark.parametrize("wrapped", WRAPPERS)
def test_an_outage_is_found_however_it_is_wrapped(wrapped):
    for outage in (
        ConnectionError(),
        TimeoutError(),
        socket.gaierror(),
        OSError(errno.ENETUNREACH, "unreachable"),
        urllib.error.URLError("down"),
        httpx.ReadError("down"),
        httpx2.ReadError("down"),
        error_of("ClientError", "google.genai.errors"),
        error_of("ApiError", status_code=503),
        error_of("BadStatus", response=SimpleNamespace(status_code=429)),
        error_of("RateLimitedError"),
    ):
        assert outage_behind(wrapped(outage)) is outage


@pytest.mark.parametrize("wrapped", WRAPPERS)
def test_an_agents_own_mistake_is_no_outage(wrapped):
    for mistake in (
        KeyError("SECRET"),
        FileNotFoundError(errno.ENOENT, "prompt.txt"),
        error_of("DecodeError", "google.protobuf.message"),
        error_of("Failed", status=1),
        openai.ContentFilterFinishReasonError(),
    ):
        assert outage_behind(wrapped(mistake)) is None


def test_errors_that_wrap_each_other_do_not_hang():
    first, second = KeyError(), KeyError()
    first.__cause__, second.__cause__ = second, first
    assert outage_behind(first) is None
