"""One case on this machine, driven by the caller, with its idempotency keys."""

import json
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from numbers import Integral
from typing import Any, Self
from uuid import UUID

from eba.core.errors import EbaError
from eba.core.hashing import Json, digest
from eba.runs.hosted import HostedRun
from eba.runs.hosted_case import HostedCase
from eba.runs.track import load_track
from eba.sessions.tools import as_functions


class Session:
    """One case: observe and submit until it is done."""

    def __init__(
        self, case: HostedCase, scenario: str, run_digest: str, owner: object = None
    ) -> None:
        self._case = case
        self._owner = owner  # Keeps the run open: it closes when its owner is collected.
        self.scenario = scenario
        self.track = case.ref.track
        self._track = load_track(self.track, case.ref)
        # The same after a restart, so that keys made of it are too.
        self.run_id = digest([run_digest, case.name])[:16]

    @property
    def done(self) -> bool:
        return self._case.done

    def brief(self) -> Json:
        return self._case.brief()

    def observe(self) -> Any:
        """What an agent's method would be given. It stays the same until the next `submit`."""
        return self._track.capability.argument(self._case.observe())

    def submit(self, decision: object, idempotency_key: object = None) -> Json:
        """Gives `status`, `epoch` and `error`. A repeated key gives its first result again."""
        with self._case.held():
            key = (self.run_id, self._case.epoch) if idempotency_key is None else idempotency_key
            return self._case.submit(decision, key_text(key), epoch=epoch_in(key, self.run_id))

    def tools(self) -> list[Callable[..., Any]]:
        """The case's tools as plain functions, for a framework. Any thread may call them.

        A framework knows nothing of calls made before a kill, so such a case begins again.
        """
        tools = as_functions(self._track, self._case.tools(), self.submit)
        self._case.restart_if_inherited()
        return tools

    def summary(self) -> Json:
        return {"run_id": self.run_id, "scenario": self.scenario, **self._case.summary()}


class LoneSession(Session):
    """An episode that has its run to itself. At its end it publishes, and frees the folder."""

    def __init__(self, run: HostedRun, case_id: str, scenario: str) -> None:
        self._run = run.__enter__()
        run_digest = digest(run.plan.what_is_asked())  # Of the plan as the folder continues it.
        super().__init__(run.case(case_id), scenario, run_digest)
        self._release = weakref.finalize(self, run.__exit__)
        self._brief = super().brief()
        self._ending: Json | None = None
        try:
            self._end_if_done()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Free the folder before the end. Every decision so far is kept."""
        self._release()

    def brief(self) -> Json:
        return deepcopy(self._brief)

    def submit(self, decision: object, idempotency_key: object = None) -> Json:
        with self._store_open():
            acknowledgement = super().submit(decision, idempotency_key)
        self._end_if_done()
        return acknowledgement

    def summary(self) -> Json:
        """Once it is done, also the `difference` from doing nothing and the `receipt_digest`."""
        self._end_if_done()
        return dict(self._ending or super().summary())

    @contextmanager
    def _store_open(self) -> Iterator[None]:
        if self._ending and self._run.folder:
            with self._run:  # A key may be repeated after the folder was freed.
                yield
        else:
            yield

    def _end_if_done(self) -> None:
        if self._ending or not self.done:
            return
        receipt = self._run.receipt(self._case.ref.id)
        result = {"difference": receipt["score"]["composite"], "receipt_digest": receipt["digest"]}
        ending = super().summary() | result
        if self._run.folder:
            self._run.publish(charts=False)  # They take far longer than all the decisions.
            self.close()
        self._ending = ending


def key_text(key: object) -> str:
    """An idempotency key as it is stored. Unlike `repr` and `hash`, it is the same in every run."""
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
