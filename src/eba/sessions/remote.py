"""A session whose case is played on `eba serve`."""

import dataclasses
import json
import re
import time
import weakref
from collections.abc import Callable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, Self, TypeVar
from urllib.parse import urlsplit
from uuid import uuid4

from pydantic import BaseModel, ValidationError

from eba.agents.python.tools import from_schema
from eba.core.decisions import read_decision
from eba.core.errors import EbaError, Unavailable
from eba.core.extras import require
from eba.core.hashing import Json, digest
from eba.core.protocol import CatalogEntry, FieldMeta, Message, Observation
from eba.core.text import clipped, printable
from eba.runs.options import track_names
from eba.runs.refusals import KeyReused, NoAnswer, NoUser, OutOfTurn, Restarted
from eba.runs.track import load_track
from eba.sessions import DEFAULT_TRACK
from eba.sessions.messages import CaseState, RunState
from eba.sessions.session import epoch_in, key_text
from eba.sessions.tools import as_functions

if TYPE_CHECKING:
    import ssl

    import httpx

Reply = TypeVar("Reply", bound=BaseModel)

PATIENCE = 120.0
"""For how many seconds a request is tried again, which outlasts a restart."""
_TRANSIENT = (429, 502, 503, 504)
_ERRORS = {each.code: each for each in (KeyReused, NoAnswer, NoUser, OutOfTurn, Restarted)}


class Unreachable(EbaError, Unavailable):
    """The server gave no answer in time. What it had acknowledged is kept."""


class RemoteSession:
    """`scenario` is the id of one of the run's cases. By default, the first that is unfinished."""

    def __init__(
        self, url: str, token: str, scenario: str | None = None, *, patience: float = PATIENCE
    ) -> None:
        self._server = _Server(url, token, patience)
        run = self._server.get("/v1/run", RunState)
        self.run_id, self.track = run.run_id, run.track
        epochs = {case.id: case.epoch for case in run.cases}
        if scenario is None:
            scenario = next((case for case in run.cases if not case.done), run.cases[-1]).id
        elif scenario not in epochs:
            first = printable(run.cases[0].id)
            remedy = f"Leave it out, or name one of the run's cases, such as {first}."
            raise EbaError("the token's run has no such scenario", remedy=remedy)
        self.scenario: str = scenario
        self._epoch: int = epochs[scenario]
        self._is_inherited = self._epoch > 0
        self._path = f"/v1/runs/{self.run_id}/cases/{scenario}"
        self._next: Json = {}
        """What came with the last acknowledgement. Each part saves one request."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._server.close()

    @property
    def done(self) -> bool:
        done: bool | None = self._next.pop("done", None)
        return self._server.get(self._path, CaseState).done if done is None else done

    def brief(self) -> Json:
        return self._server.ask("GET", f"{self._path}/brief")

    def observe(self) -> Any:
        """What an agent's method would be given."""
        ahead = self._next.pop("observation", None)
        seen = ahead or self._server.ask("GET", f"{self._path}/observation")
        if self.track != DEFAULT_TRACK:
            request = json.loads(json.dumps(seen), object_hook=Message)
            is_installed = self.track in track_names()
            return load_track(self.track).capability.argument(request) if is_installed else request
        self._epoch = seen["epoch"]
        seen["action_catalog"] = [CatalogEntry(each) for each in seen["action_catalog"]]
        seen["field_meta"] = {name: FieldMeta(each) for name, each in seen["field_meta"].items()}
        return Observation(seen)

    def submit(self, decision: object, idempotency_key: object = None) -> Json:
        """Every try carries the same key, so it is applied once. In a world, the epoch's."""
        key: object = uuid4()  # Tool calls may come from several threads at once.
        route, self._next = f"{self._path}/decisions", {}
        if self.track == DEFAULT_TRACK:
            route += "?observe=true"
            key, decision = (self.run_id, self._epoch), _for_the_wire(decision)
        key = key if idempotency_key is None else idempotency_key
        body = {
            "decision": decision,
            "idempotency_key": digest(key_text(key)),  # Of a length that the server takes.
            "epoch": epoch_in(key, self.run_id),
        }
        acknowledgement = self._server.ask("POST", route, body)
        self._next = acknowledgement.pop("next", {})
        self._epoch = max(self._epoch, acknowledgement["epoch"] + 1)
        return acknowledgement

    def tools(self) -> list[Callable[..., Any]]:
        """The case's tools as plain functions, for a framework. Any thread may call them."""
        brief = self.brief()
        specs = list(map(from_schema, brief.get("tools", ())))
        tools = as_functions(load_track(self.track, brief), specs, self.submit)
        # A client may not begin a case again: it would be a free second try.
        if self._is_inherited and not self.done and self.observe().get("history"):
            raise EbaError(
                "this case has calls from an earlier session, which a framework would repeat",
                remedy="Finish it with observe and submit, or ask the operator for a new run.",
            )
        self._is_inherited = False
        return tools

    def summary(self) -> Json:
        counts = self._server.ask("GET", f"{self._path}/summary")
        return {"run_id": self.run_id, "scenario": self.scenario, **counts}


def _for_the_wire(decision: object) -> object:
    """What is invalid goes as it is, so that the server finds the fault that a local run would."""
    if (read := read_decision(decision))["type"] != "invalid":
        return read
    if isinstance(decision, list | tuple):
        return list(map(_with_its_fields, decision))
    return _with_its_fields(decision) if read["raw"] else decision


def _with_its_fields(decision: object) -> object:
    if dataclasses.is_dataclass(decision):
        return {**vars(decision), "type": type(decision).__name__.lower()}
    return decision


def _as_json(value: Any) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    return value.tolist() if type(value).__module__ == "numpy" else repr(value)


class _Server:
    def __init__(self, url: str, token: str, patience: float) -> None:
        self._httpx = require("httpx", "server")
        if not isinstance(token, str) or not re.fullmatch(r"[\w-]{1,200}", token, re.ASCII):
            remedy = "Use the one that eba operator issue showed, with nothing around it."
            raise EbaError("this is not a run's token", remedy=remedy)
        self._url, self._patience = _checked(url), patience
        self._client: httpx.Client = self._httpx.Client(
            base_url=self._url,
            headers={"Authorization": f"Bearer {token}", "Content-Type": "application/json"},
            follow_redirects=False,
            timeout=30,
            verify=_certificates(),
            # Without TLS, a proxy from the environment would read the token.
            trust_env=urlsplit(url).scheme == "https",
        )
        self.close = weakref.finalize(self, self._client.close)

    def get(self, path: str, kind: type[Reply]) -> Reply:
        try:
            return kind.model_validate(self.ask("GET", path))
        except ValidationError:
            cause = "its answer is not that of eba serve"
            raise EbaError(cause, file=self._url, remedy="Check the URL.") from None

    def ask(self, method: str, path: str, body: Json | None = None) -> Json:
        content = None if body is None else json.dumps(body, default=_as_json, skipkeys=True)
        give_up, pause = time.monotonic() + self._patience, 0.05
        while True:
            try:
                response = self._client.request(method, path, content=content)
            except self._httpx.TransportError as error:
                trouble, wait = clipped(str(error) or type(error).__name__, 200), pause
            else:
                if response.status_code not in _TRANSIENT:
                    return self._read(response)
                asked = response.headers.get("Retry-After", "")
                trouble = f"status {response.status_code}"
                wait = max(pause, float(asked) if asked.isdecimal() else 0)
            if time.monotonic() + wait > give_up:
                remedy = "Check the URL and the server. A decision may be sent again with its key."
                raise Unreachable(f"no answer: {trouble}", file=self._url, remedy=remedy)
            time.sleep(wait)
            pause = min(2 * pause, 1)

    def _read(self, response: "httpx.Response") -> Json:
        if 300 <= response.status_code < 400:
            cause = "it answered with a redirect, which is never followed with a token"
            raise EbaError(cause, file=self._url, remedy="Name the server's own URL.")
        try:
            document: Any = response.json()
            if response.is_success:
                return {**document}
            kind = _ERRORS.get(document["error"]["code"], EbaError)
            message = printable(clipped(document["error"]["message"], 400))
        except (ValueError, KeyError, TypeError, AttributeError):
            cause = f"its answer, with status {response.status_code}, is not that of eba serve"
            raise EbaError(cause, file=self._url, remedy="Check the URL.") from None
        raise kind(message, file=self._url)


def _checked(url: str) -> str:
    try:
        parts = urlsplit(url)
        is_plain = not (parts.username or parts.query or parts.fragment) and parts.port != 0
        if parts.scheme in ("http", "https") and parts.hostname and is_plain:
            return url
    except (ValueError, AttributeError):
        pass
    raise EbaError("this is not a server's URL", remedy="Write it like http://127.0.0.1:8642.")


@cache
def _certificates() -> "ssl.SSLContext":
    """Loading them takes longer than playing an episode."""
    import httpx

    return httpx.create_ssl_context()
