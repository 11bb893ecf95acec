"""One case of a hosted run: it takes each answer once, and stores it before it says so."""

import hashlib
import json
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from eba.agents.contract import (
    NO_USAGE,
    Answer,
    Failure,
    ToolSpec,
    Usage,
)
from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.limits import MOST_CALLS_IN_A_REPLY
from eba.core.user_code import UserCodeError
from eba.runs.open_cases import OpenCases
from eba.runs.plan import Plan
from eba.runs.play import RESTART, carried_out, failure_in, must_restart, open_case, tools_of
from eba.runs.refusals import KeyReused, NoAnswer, NoUser, OutOfTurn, Restarted
from eba.runs.store import Store
from eba.runs.track import SUBJECT, Case, CaseRef, load_track
from eba.runs.user_model import awaits_user, user_model_of


class Host:
    """What the cases of one run share."""

    def __init__(self, plan: Plan, timeout: float | None) -> None:
        self.plan = plan
        self.timeout = timeout
        """For the calls to judges and to a model that plays the user."""
        self.lock = threading.RLock()
        self.store: Store | None = None
        self.in_memory = OpenCases()
        self.answered: dict[str, int] = {}
        self.finished: set[str] = set()
        self.late_answers = 0
        """How many have changed a finished case, and so outdated any published result."""
        self.stopped_by: UserCodeError | None = None
        """After a mistake in the user's code, no case can be played. The run can be published."""

    def read_progress(self, store: Store) -> None:
        self.answered, self.finished = store.answer_counts(), store.finished(SUBJECT)

    @contextmanager
    def locked(self) -> Iterator[Store]:
        """Never wait for a case's lock, or run a user's code, within the block."""
        with self.lock:
            yield self.open_store()

    def open_store(self) -> Store:
        if self.store is None:
            raise EbaError("this run is closed", remedy="Open it again to continue.")
        return self.store


class HostedCase:
    """A handle on one case. Nothing that it returns holds a score or a secret."""

    def __init__(self, run: Host, ref: CaseRef, name: str) -> None:
        self._run, self.ref = run, ref
        self.name = name
        """What the caller knows it by. Its `ref` may give its answer away."""
        self._lock = threading.RLock()
        self._asked_at: float | None = None
        self._has_unseen_restart, self._is_inherited = False, True
        self._late_answers = 0

    @property
    def done(self) -> bool:
        return self.ref.id in self._run.finished

    @property
    def epoch(self) -> int:
        """How many answers it has taken."""
        return self._run.answered.get(self.ref.id, 0)

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keeps other threads from advancing the case within the block."""
        run = self._run
        with self._lock:
            run.open_store()
            # Otherwise a caller could go round a rule that raises, by calling in another way.
            if run.stopped_by:
                raise run.stopped_by.with_traceback(None)
            try:
                yield
            except UserCodeError as error:
                if not run.stopped_by:
                    run.stopped_by = error
                    with run.locked() as store:
                        store.add_failure(self.ref.id, Failure("eba", str(error)))
                raise

    def brief(self) -> Json:
        with self.held():
            return self._rebuilt().brief()

    def tools(self) -> Sequence[ToolSpec]:
        with self.held():
            return tools_of(self._rebuilt())

    def observe(self) -> Json:
        with self.held():
            case = self._ready()
            self._check_turn(None)
            self._has_unseen_restart = False
            self._asked_at = self._asked_at or time.monotonic()
            return case.observe()

    def restart_if_inherited(self) -> None:
        """For a caller that cannot go on from answers that were given before the run was opened."""
        with self.held():
            takes_restarts = load_track(self.ref.track, self.ref).capability.solving is not None
            if self._is_inherited and takes_restarts and not self.done:
                if must_restart(case := self._rebuilt(), self._stored(), player_can_resume=False):
                    self._apply(case, Answer(RESTART), None)
                self._is_inherited = False
                self.observe()

    def summary(self) -> Json:
        with self.held():
            return self._rebuilt().summary()

    def submit(
        self, raw: object, idempotency_key: str | None = None, *, epoch: int | None = None
    ) -> Json:
        """Gives `status`, `epoch` and `error`. A rejected answer counts, and uses up its epoch.

        With `epoch`, a new answer is refused unless the case stands there. Where an answer is
        tool calls, their `results` are given too.
        """
        answer = load_track(self.ref.track, self.ref).capability.read_without_keys(raw)
        key = None if idempotency_key is None else _fingerprint(idempotency_key)
        with self.held():
            if not (acknowledgement := self._first_acknowledgement(key, answer)):
                acknowledgement = self._take(answer, key, epoch)
            if not self.done:
                with suppress(NoUser):  # The answer was taken. The next observation asks again.
                    self._ready()
            return acknowledgement

    def _first_acknowledgement(self, key: str | None, answer: Json) -> Json | None:
        with self._run.locked() as store:
            first = store.under_key(self.ref.id, key) if key else None
        if first and first[0] != _fingerprint(answer):
            raise KeyReused(
                f"this key came with another decision, at epoch {first[1]['epoch']}",
                place=self.name,
                remedy="The first decision stands. Observe, and use a new key.",
            )
        return first[1] if first else None

    def _take(self, answer: Json, key: str | None, epoch: int | None) -> Json:
        if awaits_user(self._rebuilt()):
            raise self._no_user()
        case, failure = self._ready(), failure_in(answer)
        if self._has_unseen_restart:
            cause = "the case has begun again, and this answer was not taken"
            raise Restarted(cause, place=self.name, remedy="Observe, and start over.")
        if self.done and not failure:
            self._keep_late(case, answer, key)
        self._check_turn(epoch)
        if failure:
            with self._run.locked() as store:
                store.add_failure(self.ref.id, failure)
            cause = "this is a provider's error, not an answer"
            raise NoAnswer(cause, place=self.name, remedy="Submit an answer when you have one.")
        asked_at, self._asked_at, self._is_inherited = self._asked_at, None, False
        usage = NO_USAGE if asked_at is None else Usage(seconds=time.monotonic() - asked_at)
        return self._apply(case, Answer(answer, usage), key)

    def _keep_late(self, case: Case, answer: Json, key: str | None) -> None:
        """A reply's tool calls may come one by one. One after the end may still be a violation."""
        key = key and _fingerprint([key, answer])  # Its repetition is refused, as it was.
        if (
            getattr(case, "takes_late_answers", False)
            and self._late_answers < MOST_CALLS_IN_A_REPLY
            and not self._first_acknowledgement(key, answer)
        ):
            self._apply(case, Answer(answer), key)
            self._late_answers += 1
            with self._run.lock:
                self._run.late_answers += 1

    def _check_turn(self, epoch: int | None) -> None:
        if self.done:
            raise OutOfTurn("it is over", place=self.name, remedy="Read its summary.")
        if epoch is not None and epoch != self.epoch:
            cause = f"it is at epoch {self.epoch}, not {epoch}"
            raise OutOfTurn(cause, place=self.name, remedy="Observe, and decide again.")

    def _stored(self) -> list[Json]:
        with self._run.locked() as store:
            return store.answers(self.ref.id)

    def _rebuilt(self) -> Case:
        """It runs none of a sandbox's code."""
        if (case := self._run.in_memory.get(self.ref.id)) is None:
            case = open_case(self._run.plan, self.ref)
            for answer in self._stored():
                case.submit(answer)
            self._run.in_memory.keep(self.ref.id, case)
        return case

    def _ready(self) -> Case:
        """The case as it waits for the caller's next answer, unless it is over."""
        case, is_live = self._rebuilt(), self._run.in_memory.is_live(self.ref.id)
        if self.epoch and not self.done and _holds_state(case) and not is_live:
            stored = self._stored()
            with self._changing(case):
                restarts = must_restart(case, stored)
            if restarts:
                self._apply(case, Answer(RESTART), None)
            self._has_unseen_restart = restarts or stored[-1] == RESTART
        # A new one each time, since a server outlasts an outage after which one would give up.
        if awaits_user(case) and (user := user_model_of(self._run.plan, self._run.timeout)):
            try:
                turn = user.answer_now(case)
            except Failure as failure:
                with self._run.locked() as store:
                    store.add_failure(self.ref.id, failure)
                raise self._no_user() from None
            self._apply(case, turn, None)
        return case

    def _no_user(self) -> NoUser:
        cause = "the model that plays the user has not answered, which is no fault of yours"
        return NoUser(cause, place=self.name, remedy="Observe again later, or play another case.")

    @contextmanager
    def _changing(self, case: Case) -> Iterator[None]:
        """After an error, memory may differ from the store, which is what counts."""
        run, name = self._run, self.ref.id
        run.in_memory.keep(name, case, live=_holds_state(case))
        try:
            yield
        except BaseException:
            with suppress(UserCodeError):  # The first error is the one to report.
                run.in_memory.drop(name)
            with run.locked() as store:
                run.read_progress(store)
            raise
        if case.done and run.in_memory.is_live(name):
            run.in_memory.retire(name)

    def _apply(self, case: Case, answer: Answer, key: str | None) -> Json:
        run, name, epoch = self._run, self.ref.id, self.epoch
        with self._changing(case):
            case.submit(meant := carried_out(case, answer.content))
            error = _why_rejected(case, answer.content)
            status = "rejected" if error else "accepted"
            reply: Json = {"status": status, "epoch": epoch, "error": error}
            reply |= getattr(case, "remarks", {})
            if results := getattr(case, "results", None):
                reply["results"] = results()
            record = case.record() if case.done else None
            with run.locked() as store:
                with store.at_once():
                    store.add_answer(name, epoch, Answer(meant, answer.usage))
                    if key:
                        store.add_key(name, key, _fingerprint(answer.content), reply)
                    if self.done:  # A late answer may change the record.
                        store.reopen(name, is_begun=False)
                    if record:
                        store.add_record(SUBJECT, self.ref, record)
                run.answered[name] = epoch + 1
                if record:
                    run.finished.add(name)
        return reply


def _holds_state(case: Case) -> bool:
    return hasattr(case, "can_resume") or hasattr(case, "close")


def _fingerprint(value: object) -> str:
    # Not canonical JSON, which refuses some text that a caller can send.
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _why_rejected(case: Case, answer: Json) -> str | None:
    """A case that checks answers by rules of its own gives its reason in `last_rejection`."""
    if hasattr(case, "last_rejection"):
        reason: str | None = case.last_rejection
        return reason
    return answer.get("error") if answer["type"] == "invalid" else None
