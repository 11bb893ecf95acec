"""Tells a provider's errors apart: those that last, and those that another request would avoid."""

import re

from tenacity import RetryError

from eba.agents.contract import Failure
from eba.core.text import describe_exception, redacted_line

_NO_CREDIT = re.compile(
    # Not "exceeded your current quota", which Google also says of a limit per minute.
    r"insufficient_quota|billing_hard_limit|credit balance|API usage limits|limit: 0\b|PerDay"
)
_BAD_KEY = re.compile(r"API_KEY_INVALID|API key (not valid|expired)")
_ABOUT_ONE_PROMPT = re.compile(r"flagged|moderation", re.I)
_ABOUT_TOOLS = re.compile(r"\btools?\b|tool.(use|choice|call)|function.call|\bfunctions\b", re.I)
_UNSUPPORTED = re.compile(
    r"support|requires|unrecogni[sz]ed|unknown (field|param|arg)"
    r"|not (enabled|allowed|permitted|implemented)",
    re.I,
)


class LastingFailure(Failure):
    """Every later call would fail too, until the user changes something."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__("provider", f"{cause.rstrip('.')}. {remedy}")
        self.args = (cause, remedy)
        self.cause, self.remedy = cause, remedy


def underlying(error: BaseException) -> BaseException:
    """The provider's own error, which Inspect wraps."""
    if isinstance(error, RetryError):
        return error.last_attempt.exception() or error
    return error.__cause__ or error if isinstance(error, RuntimeError) else error


def status_of(error: BaseException) -> int | None:
    found = (getattr(error, name, None) for name in ("status_code", "code"))
    return next((each for each in found if isinstance(each, int)), None)


def lasting_failure(error: BaseException) -> LastingFailure | None:
    said, status = f"{error} {getattr(error, 'code', '')}", status_of(error)
    if refuses_tools(said):
        return None
    if status == 402 or (status in (None, 400, 403, 429) and _NO_CREDIT.search(said)):
        remedy = "Add credit or raise the quota at the provider, then run the same command."
    elif status == 401 or _BAD_KEY.search(said):
        remedy = "Put a valid key in the environment or .env, then run the same command."
    elif status == 403 and not _ABOUT_ONE_PROMPT.search(said):
        remedy = "Give this key access to the model, or use another key."
    elif status == 404:
        remedy = "Check the model's name, which may be retired, and the server's address."
    else:
        return None
    return LastingFailure(describe_exception(error), remedy)


def described(error: BaseException) -> str:
    return describe_exception(underlying(error))


def refuses_tools(message: str) -> bool:
    """Strict, since a case falls back to JSON on this error, and must not do so on an outage."""
    return bool(_ABOUT_TOOLS.search(message) and _UNSUPPORTED.search(message))


def exceeds_tokens_per_minute(message: str) -> bool:
    return "(TPM)" in message


def failed(cause: str) -> Failure:
    return Failure("provider", redacted_line(cause))
