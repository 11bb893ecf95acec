"""The HTTP interface. A token reaches its own run's cases, and nothing else."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Query, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.limits import DEEPEST_BODY, LARGEST_BODY
from eba.core.user_code import UserCodeError
from eba.core.version import __version__
from eba.integrations.log import CASES_BROKEN, FAULT_IN_EBA, log_fault
from eba.integrations.server import limits
from eba.integrations.server.limits import Rates, Refusal, TooMuch, reply
from eba.integrations.server.open_runs import OpenRuns
from eba.integrations.server.register import Entry
from eba.runs.hosted_case import HostedCase
from eba.runs.refusals import NoAnswer, Refused
from eba.sessions import messages

_REFUSALS = {
    400: "The body is not JSON, is nested too deep, lacks a field, or holds no answer.",
    401: "The token is missing, unknown, revoked or expired.",
    403: "The token is not for this run.",
    404: "The run has no such case.",
    409: "The key came with another decision, the epoch is another, or the case is over or "
    "has begun again.",
    413: "The body is too large. It counts as an invalid answer.",
    429: "Too many requests. Retry-After gives the seconds to wait.",
    503: "The run cannot be played just now. Repeat the request, with the same key.",
}
_ERRORS: dict[int | str, Json] = {
    **{code: {"model": messages.Error, "description": text} for code, text in _REFUSALS.items()},
    "default": {"model": messages.Error, "description": "Any other error."},
}
_BODY = {"application/json": {"schema": messages.Submission.model_json_schema()}}
_Credentials = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]

router = APIRouter(prefix="/v1", responses=_ERRORS)
_CASE = "/runs/{run_id}/cases/{case_id}"


def make_app(open_runs: OpenRuns, rates: Rates) -> FastAPI:
    app = FastAPI(
        title="EBA",
        version=__version__,
        description=f"Play a run's cases. A body may have {LARGEST_BODY:,} "
        f"bytes, nested {DEEPEST_BODY} deep. A run may make {rates.per_second:,} requests "
        "a second.",
        docs_url=None,  # Both pages would load their scripts from a CDN.
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.open_runs, app.state.rates = open_runs, rates
    app.include_router(router)
    app.add_exception_handler(HTTPException, _no_route)
    app.add_middleware(_ErrorsAsJson)
    return app


def _holder(request: Request, credentials: _Credentials) -> Entry:
    register = request.app.state.open_runs.register
    entry: Entry | None = register.holder_of(credentials.credentials) if credentials else None
    is_valid = entry is not None and entry.token_state == "valid"
    request.app.state.rates.charge(entry.id if entry and is_valid else None)
    if entry and is_valid:
        return entry
    challenge = {"WWW-Authenticate": "Bearer"}
    if entry:
        message = "The token has expired. Ask the operator to renew it."
        raise Refusal(401, "token_expired", message, challenge)
    message = "The token is missing, unknown or revoked. Send it as Authorization: Bearer TOKEN."
    raise Refusal(401, "token_unknown", message, challenge)


_Holder = Annotated[Entry, Depends(_holder)]


class _Address:
    """A case as a request names it, once the token is known to be its run's."""

    def __init__(self, open_runs: OpenRuns, run: str, case: str) -> None:
        self._open_runs, self._run, self._case = open_runs, run, case

    @contextmanager
    def opened(self) -> Iterator[HostedCase]:
        with self._open_runs.using(self._run) as run:
            if (case := run.named(self._case)) is None:
                message = "The run has no such case. GET /v1/run lists them."
                raise Refusal(404, "no_such_case", message)
            try:
                yield case
            except Refused as error:
                status = 400 if isinstance(error, NoAnswer) else 409
                raise Refusal(status, error.code, str(error)) from None


async def _address(request: Request, holder: _Holder, run_id: str, case_id: str) -> _Address:
    if run_id != holder.id:
        # The same whether or not that run exists.
        raise Refusal(403, "other_run", "The token is not for this run. See GET /v1/run.")
    return _Address(request.app.state.open_runs, run_id, case_id)


_Case = Annotated[_Address, Depends(_address)]


async def _submission(request: Request, address: _Address) -> messages.Submission:
    """It needs the case's address, so that no body is read before its token is checked."""
    try:
        return messages.Submission.model_validate(await limits.json_body(request))
    except TooMuch as refusal:
        await run_in_threadpool(_count_as_invalid, address, str(refusal))
        raise
    except ValidationError:
        message = (
            'The body must be an object with "decision", "idempotency_key" (text of 1 to 200 '
            'characters) and, if wanted, "epoch" (a whole number).'
        )
        raise Refusal(400, "bad_request", message) from None


_Observe = Annotated[str | None, Query(description="With `true`, the reply also holds `next`.")]


def _count_as_invalid(address: _Address, why: str) -> None:
    """As on any other route. Otherwise such an answer would earn a free second try."""
    with address.opened() as case, suppress(Refused):
        case.submit({"error": why})


@router.get("/run", response_model=messages.RunState)
def run(request: Request, holder: _Holder) -> Response:
    """The token's run, and its cases."""
    with request.app.state.open_runs.using(holder.id) as hosted:
        cases = [_state(hosted.case(each.id)) for each in hosted.cases]
    done = all(each.done for each in cases)
    state = messages.RunState(
        run_id=holder.id, track=hosted.cases[0].track, expires=holder.expiry, done=done, cases=cases
    )
    return reply(state.model_dump())


@router.get(_CASE, response_model=messages.CaseState)
def state(address: _Case) -> Response:
    """How far a case has come."""
    with address.opened() as case:
        return reply(_state(case).model_dump())


@router.get(f"{_CASE}/brief", response_model=dict[str, Any])
def brief(address: _Case) -> Response:
    """What holds throughout the case, such as its rules, and its actions or tools."""
    with address.opened() as case:
        return reply(case.brief())


@router.get(f"{_CASE}/observation", response_model=dict[str, Any])
def observe(address: _Case) -> Response:
    """What is seen now. It stays the same until a decision is submitted."""
    with address.opened() as case:
        return reply(case.observe())


@router.post(
    f"{_CASE}/decisions",
    response_model=messages.Acknowledgement,
    openapi_extra={"requestBody": {"required": True, "content": _BODY}},
)
async def submit(request: Request, address: _Case, observe: _Observe = None) -> Response:
    """Acknowledged once it is on disk. A repeated key gives the first acknowledgement."""
    body = await _submission(request, address)
    return reply(await run_in_threadpool(_submit, address, body, observe == "true"))


def _submit(address: _Address, body: messages.Submission, with_next: bool) -> Json:
    with address.opened() as case:
        said = case.submit(body.decision, body.idempotency_key, epoch=body.epoch)
        if with_next:
            with case.held(), suppress(Refused):  # The decision stands, whatever comes next.
                seen = None if case.done else case.observe()
                return {**said, "next": {"done": case.done, "observation": seen}}
        return said


@router.get(f"{_CASE}/summary", response_model=dict[str, Any])
def summary(address: _Case) -> Response:
    """Counts of the answers so far. It holds no score."""
    with address.opened() as case:
        return reply(case.summary())


def _state(case: HostedCase) -> messages.CaseState:
    world = case.ref.details.get("world_name")
    return messages.CaseState(id=case.name, world=world, epoch=case.epoch, done=case.done)


async def _no_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    message = "There is no such route and method. See /openapi.json."
    return Refusal(error.status_code, "no_such_route", message, error.headers).response()


class _ErrorsAsJson:
    """Catches errors before Starlette does, which would log messages that may quote a key."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self._app(scope, receive, send)
            return
        except Refusal as error:
            refusal = error
        except UserCodeError as error:
            log_fault("A run has stopped", error)
            refusal = Refusal(500, "cases_broken", CASES_BROKEN)
        except EbaError as error:
            log_fault("A request failed", error)
            refusal = Refusal(503, "unavailable", _REFUSALS[503], {"Retry-After": "1"})
        except Exception as error:
            log_fault("A request failed", error)
            refusal = Refusal(500, "fault", FAULT_IN_EBA)
        await refusal.response()(scope, receive, send)
