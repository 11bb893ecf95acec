"""A run whose cases are driven from outside: by a caller's own loop, over HTTP or over MCP."""

import hashlib
import json
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Self

from eba.agents.contract import NO_USAGE, Agent, Answer, Player, Seat, Usage
from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.runs.execution import Execution, play_built_in_agents
from eba.runs.folder import RunFolder
from eba.runs.judging import judges_of
from eba.runs.plan import Plan
from eba.runs.planning import planned_cases
from eba.runs.play import carried_out, failure_in, open_case
from eba.runs.provenance import sitting
from eba.runs.publishing import Run
from eba.runs.runner import check_same_plan, judge_and_publish, repair_if_salvaged
from eba.runs.store import Store
from eba.runs.track import SUBJECT, Case, CaseRef, load_track

KEPT_OPEN = 1024
"""How many cases stay in memory. Any other is rebuilt from its answers when it is next used."""


class KeyReused(EbaError):
    """An idempotency key came again, with another decision."""


class OutOfTurn(EbaError):
    """The case is over, or it is not at the epoch that the caller meant."""


class HostedRun:
    """Holds its folder while it is entered. Any thread may use it and its cases."""

    def __init__(self, plan: Plan, folder: RunFolder | None) -> None:
        """Without a `folder`, nothing is written."""
        self.folder = folder
        self._set_plan(plan)
        self._lock = threading.RLock()
        self._held, self._sitting = ExitStack(), ExitStack()
        self._store: Store | None = None
        self._open: dict[str, Case] = {}
        self._asked_at: dict[str, float] = {}
        self._answered: dict[str, int] = {}
        self._finished: set[str] = set()

    def _set_plan(self, plan: Plan) -> None:
        self.plan, self.cases = plan, planned_cases(plan)
        self._refs = {case.id: case for case in self.cases}

    def __enter__(self) -> Self:
        with self._lock, ExitStack() as held:
            if self.folder:
                held.enter_context(self.folder.claimed(self.plan.materials))
            path = self.folder.store if self.folder else Path(":memory:")
            store = held.enter_context(Store(path, any_thread=True))
            if (continued := self.plan.continuing(store.plan())) != self.plan:
                self._set_plan(continued)
            check_same_plan(self.plan, store)
            store.prepare_to_play(survive_power_loss=True)
            store.set_plan(self.plan)
            repair_if_salvaged(self.plan, store)
            self._answered, self._finished = store.answer_counts(), store.finished(SUBJECT)
            if self.folder and self.unfinished():
                subject = HostedAgent(self.plan.subject.name)
                held.enter_context(self._sitting).enter_context(sitting(store, subject, 1))
            self._open.clear()
            self._store, self._held = store, held.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._store = None
            self._held.close()

    def case(self, case_id: str) -> "HostedCase":
        if case_id not in self._refs:
            raise EbaError(f"this run has no case {case_id!r}")
        return HostedCase(self, self._refs[case_id])

    def unfinished(self) -> list[CaseRef]:
        with self._lock:
            return [case for case in self.cases if case.id not in self._finished]

    def receipt(self, case_id: str) -> Json:
        """Of a finished episode. It holds the score and the situation's key."""
        with self._locked() as store:
            return store.receipt(case_id)

    def publish(self, how: Execution | None = None) -> Run:
        """Play the built-in agents, ask any judges, and write the results so far."""
        if self.folder is None:
            raise EbaError("a run without a folder cannot be published", remedy="Give it `out`.")
        how = how or Execution()
        judges = judges_of(self.plan, how.timeout, how.max_retries)
        with self._locked() as store:
            if not self.unfinished():
                self._sitting.close()  # So that the scorecard knows its length.
            try:
                play_built_in_agents(self.cases, self.plan, store)
            finally:
                # Playing the built-in agents made writes less durable.
                store.prepare_to_play(survive_power_loss=True)
            return judge_and_publish(self.folder, self.plan, store, judges, how)

    @contextmanager
    def _locked(self) -> Iterator[Store]:
        with self._lock:
            if self._store is None:
                raise EbaError("this run is closed", remedy="Open it again to continue.")
            yield self._store

    def _rebuilt(self, ref: CaseRef, store: Store) -> Case:
        if (case := self._open.pop(ref.id, None)) is None:
            case = open_case(self.plan, ref)
            for answer in store.answers(ref.id):
                case.submit(answer)
        self._open[ref.id] = case
        if len(self._open) > KEPT_OPEN:
            del self._open[next(iter(self._open))]
        return case


class HostedCase:
    """A handle on one case. Nothing that it returns holds a score or a secret."""

    def __init__(self, run: HostedRun, ref: CaseRef) -> None:
        self._run, self.ref = run, ref

    @property
    def done(self) -> bool:
        return self.ref.id in self._run._finished

    @property
    def epoch(self) -> int:
        """How many answers it has taken."""
        return self._run._answered.get(self.ref.id, 0)

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keeps other threads from advancing the case within the block."""
        with self._run._lock:
            yield

    def brief(self) -> Json:
        with self._run._locked() as store:
            return self._run._rebuilt(self.ref, store).brief()

    def observe(self) -> Json:
        with self._run._locked() as store:
            self._check_turn(None)
            self._run._asked_at.setdefault(self.ref.id, time.monotonic())
            return self._run._rebuilt(self.ref, store).observe()

    def summary(self) -> Json:
        with self._run._locked() as store:
            return self._run._rebuilt(self.ref, store).summary()

    def submit(
        self, raw: object, idempotency_key: str | None = None, *, epoch: int | None = None
    ) -> Json:
        """Gives `status`, `epoch` and `error`. A rejected answer counts, and uses up its epoch.

        With `epoch`, a new answer is refused unless the case stands there. Where an answer is
        tool calls, their `results` are given too.
        """
        answer = load_track(self.ref.track).capability.read_without_keys(raw)
        key = None if idempotency_key is None else _fingerprint(idempotency_key)
        with self._run._locked() as store:
            if key and (first := store.under_key(self.ref.id, key)):
                if first[0] != _fingerprint(answer):
                    raise KeyReused(
                        f"this key came with another decision, at epoch {first[1]['epoch']}",
                        place=self.ref.id,
                        remedy="The first decision stands. Observe, and use a new key.",
                    )
                return first[1]
            if self.done and not failure_in(answer):
                self._keep_late(answer, store)
            self._check_turn(epoch)
            if failure := failure_in(answer):
                store.add_failure(self.ref.id, failure)
                cause = "this is a provider's error, not an answer"
                raise EbaError(
                    cause, place=self.ref.id, remedy="Submit an answer when you have one."
                )
            return self._apply(answer, key, store)

    def _keep_late(self, answer: Json, store: Store) -> None:
        """A reply's tool calls may come one by one. One after the end may still be a violation."""
        if getattr(self._run._rebuilt(self.ref, store), "takes_late_answers", False):
            self._apply(answer, None, store)

    def _check_turn(self, epoch: int | None) -> None:
        if self.done:
            raise OutOfTurn("it is over", place=self.ref.id, remedy="Read its summary.")
        if epoch is not None and epoch != self.epoch:
            cause = f"it is at epoch {self.epoch}, not {epoch}"
            raise OutOfTurn(cause, place=self.ref.id, remedy="Observe, and decide again.")

    def _apply(self, answer: Json, key: str | None, store: Store) -> Json:
        run, name, epoch = self._run, self.ref.id, self.epoch
        asked_at = run._asked_at.pop(name, None)
        usage = NO_USAGE if asked_at is None else Usage(seconds=time.monotonic() - asked_at)
        case = run._rebuilt(self.ref, store)
        try:
            case.submit(meant := carried_out(case, answer))
            error = _why_rejected(case, answer)
            status = "rejected" if error else "accepted"
            reply: Json = {"status": status, "epoch": epoch, "error": error}
            if results := getattr(case, "results", None):
                reply["results"] = results()
            with store.at_once():
                store.add_answer(name, epoch, Answer(meant, usage))
                if key:
                    store.add_key(name, key, _fingerprint(answer), reply)
                if self.done:  # A late answer may change the record.
                    store.reopen(name, is_begun=False)
                if case.done:
                    store.add_record(SUBJECT, self.ref, case.record())
            run._answered[name] = epoch + 1
            if case.done:
                run._finished.add(name)
        except BaseException:
            # Memory may now differ from the store, which is what counts.
            del run._open[name]
            run._answered, run._finished = store.answer_counts(), store.finished(SUBJECT)
            raise
        return reply


def _fingerprint(value: object) -> str:
    # Not canonical JSON, which refuses some text that a caller can send.
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _why_rejected(case: Case, answer: Json) -> str | None:
    """A case that checks answers by rules of its own gives its reason in `last_rejection`."""
    if hasattr(case, "last_rejection"):
        reason: str | None = case.last_rejection
        return reason
    return answer.get("error") if answer["type"] == "invalid" else None


class HostedAgent(Agent):
    """The subject of a hosted plan. EBA never calls it, and knows it by name alone."""

    form = "hosted"

    def __init__(self, name: str) -> None:
        if not isinstance(name, str) or not 0 < len(name) <= 200 or not name.isprintable():
            raise EbaError("an agent's name must be 1 to 200 printable characters")
        self.name = name

    def seat(self, seat: Seat) -> Player:
        raise EbaError(f"{self.name} drives its own cases, and cannot be called")
