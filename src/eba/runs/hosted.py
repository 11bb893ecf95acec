"""A run whose cases are driven from outside: by a caller's own loop, over HTTP or over MCP."""

import hmac
import secrets
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from eba.agents.contract import (
    USER_MODEL,
    Agent,
    Player,
    Seat,
)
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import Json
from eba.runs.execution import Execution, play_built_in_agents
from eba.runs.extension import check_same_plan
from eba.runs.folder import RunFolder
from eba.runs.hosted_case import Host, HostedCase
from eba.runs.judging import judges_of
from eba.runs.plan import Plan
from eba.runs.planning import planned_cases
from eba.runs.provenance import SERVED, Served, sitting
from eba.runs.publishing import Run
from eba.runs.runner import judge_and_publish, repair_if_salvaged
from eba.runs.store import Store
from eba.runs.track import CaseRef, load_track, tracks_of
from eba.runs.user_model import user_model_of

_NAMING_KEY = "key of the cases' names"


class HostedRun(Host):
    """Holds its folder while it is entered. Any thread may use it and its cases."""

    def __init__(
        self,
        plan: Plan,
        folder: RunFolder | None,
        served: Served | None = None,
        timeout: float | None = None,
    ) -> None:
        """Without a `folder`, nothing is written. A run that was once `served` stays so."""
        if any(load_track(name, plan).stages(plan) for name in plan.tracks):
            cause = f"{flag('stop_when_clear')} is for runs in which EBA calls the agent"
            raise EbaError(cause, remedy="Leave it out.")
        super().__init__(plan, timeout)
        self.folder, self._served = folder, served
        self.cases = planned_cases(plan)
        """Once the run is entered, in the order in which the caller is to meet them."""
        self._held, self._sitting = ExitStack(), ExitStack()
        self._by_id: dict[str, HostedCase] = {}
        self._by_name: dict[str, HostedCase] = {}

    def __enter__(self) -> Self:
        with self.lock, ExitStack() as held:
            if self.folder:
                held.enter_context(self.folder.claimed(self.plan.materials))
            path = self.folder.store if self.folder else Path(":memory:")
            store = held.enter_context(Store(path, any_thread=True))
            if (continued := store.continued(self.plan)) != self.plan:
                self.plan, self.cases = continued, planned_cases(continued)
            check_same_plan(self.plan, store)
            # What is written here reaches the disk with the first answer.
            store.prepare_to_play(survive_power_loss=False)
            store.set_plan(self.plan)
            if self._served:
                store.set_note(SERVED, self._served.to_json())
            repair_if_salvaged(self.plan, store)
            self._name_cases(store)
            self.read_progress(store)
            # A server must be able to publish a run, and play its other cases, without the model.
            is_on_server = store.note(SERVED) and not self._served
            needs_user = self.unfinished() and not is_on_server
            if needs_user and (user := user_model_of(self.plan, self.timeout)):
                store.add_other_tokens(USER_MODEL, user.preflight())
            if self.folder and self.unfinished():
                subject = HostedAgent(self.plan.subject.name)
                held.enter_context(self._sitting).enter_context(sitting(store, subject, 1))
            store.prepare_to_play(survive_power_loss=True)
            held.callback(self.in_memory.close)
            self.store, self._held = store, held.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        with self.lock:
            self.store = None
            self._held.close()

    def _name_cases(self, store: Store) -> None:
        names = names_for_caller(self.plan, store)
        cases: list[HostedCase] = []
        for track in self.plan.tracks:
            own = [HostedCase(self, ref, names[ref.id]) for ref in self.cases if ref.track == track]
            # A hidden name is random, and so is the order that it gives.
            cases += sorted(own, key=lambda case: case.name * (case.name != case.ref.id))
        self.cases = [case.ref for case in cases]
        self._by_id = {case.ref.id: case for case in cases}
        self._by_name = {case.name: case for case in cases}

    def case(self, case_id: str) -> HostedCase:
        if case_id not in self._by_id:
            raise EbaError(f"this run has no case {case_id!r}")
        return self._by_id[case_id]

    def named(self, name: str) -> HostedCase | None:
        """By the name that a client knows."""
        return self._by_name.get(name)

    def unfinished(self) -> list[CaseRef]:
        return [case for case in self.cases if case.id not in self.finished]

    def receipt(self, case_id: str) -> Json:
        """Of a finished episode. It holds the score and the situation's key."""
        with self.locked() as store:
            return store.receipt(case_id)

    def publish(self, how: Execution | None = None, *, charts: bool = True) -> Run:
        """Play the built-in agents, ask any judges, and write the results so far."""
        if self.folder is None:
            raise EbaError("a run without a folder cannot be published", remedy="Give it `out`.")
        how = how or Execution(timeout=self.timeout)
        judges = judges_of(self.plan, how.timeout, how.max_retries)
        with self.locked() as store:
            try:
                store.prepare_to_play(survive_power_loss=False)
                if not self.unfinished():
                    self._sitting.close()  # So that the scorecard knows its length.
                play_built_in_agents(planned_cases(self.plan), self.plan, store)
            finally:
                store.prepare_to_play(survive_power_loss=True)
            return judge_and_publish(self.folder, self.plan, store, judges, how, charts=charts)


def names_for_caller(plan: Plan, store: Store) -> dict[str, str]:
    """By each case's id. Where that could give something away, the name comes from a secret."""
    trusted = ("anyone",) if store.note(SERVED) else ("anyone", "owner")
    hidden = {track.name for track in tracks_of(plan) if track.shows_ids_to not in trusted}
    if not (key := store.note(_NAMING_KEY)) and hidden:
        store.set_note(_NAMING_KEY, key := secrets.token_hex(16))
    cases = planned_cases(plan)
    return {ref.id: _hidden_name(key, ref) if ref.track in hidden else ref.id for ref in cases}


def _hidden_name(key: str, ref: CaseRef) -> str:
    return f"case-{hmac.new(key.encode(), ref.id.encode(), 'sha256').hexdigest()[:20]}"


class HostedAgent(Agent):
    """The subject of a hosted plan. EBA never calls it, and knows it by name alone."""

    form = "hosted"

    def __init__(self, name: str) -> None:
        if not isinstance(name, str) or not 0 < len(name) <= 200 or not name.isprintable():
            raise EbaError("an agent's name must be 1 to 200 printable characters")
        self.name = name

    def seat(self, seat: Seat) -> Player:
        raise EbaError(f"{self.name} drives its own cases, and cannot be called")
