"""One episode: a state machine that shows observations and takes decisions."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import deepcopy
from functools import lru_cache

from eba.core.decisions import Edict, read_decision
from eba.core.hashing import Json, chain, digest
from eba.core.protocol import Observation
from eba.runs.plan import BRIEF_VERSION, Plan
from eba.runs.track import Record
from eba.tracks.steward import NAME
from eba.tracks.steward.brief import brief_of, first_brief
from eba.tracks.steward.edicts import (
    as_meant,
    as_shown,
    catalog,
    edict_of,
    objection,
    violation_in,
)
from eba.tracks.steward.outcome import result_of, summarize_decisions
from eba.tracks.steward.receipt import (
    FIRST_WITH_FULL_BRIEF,
    FORMAT,
    Answer,
    Entry,
    Receipt,
    as_answer,
    make_receipt,
    weighted,
)
from eba.worlds.contract import Policy, Readings, World
from eba.worlds.file_world import FileWorld
from eba.worlds.rollouts import Rollouts, Schedule
from eba.worlds.simulators.state import SimulatorState
from eba.worlds.situation import History, Situation, baseline_of
from eba.worlds.state import State

HISTORY_LENGTH = 12
"""How many past decisions an observation lists, which keeps it short at any horizon."""


class BaseEpisode(ABC):
    """What an agent is shown, and what becomes of its decisions. It computes no hashes."""

    _format = FORMAT

    def __init__(self, name: str, situation: Situation) -> None:
        self._name = name
        self._situation = situation
        self._world = situation.world
        self._budget = self._world.budget(situation.horizon)
        self._decisions: list[Entry] = []

    @property
    @abstractmethod
    def _state(self) -> State: ...

    @abstractmethod
    def _pass_period(self, edict: Edict | None) -> None: ...

    @abstractmethod
    def _commit_to(self, seen: Json) -> str: ...

    @property
    def done(self) -> bool:
        return len(self._decisions) == self._situation.decision_points or self._state.is_over

    @property
    def decisions(self) -> list[Entry]:
        """So far, as a receipt will hold them."""
        return self._decisions

    @property
    def last_rejection(self) -> str | None:
        """Why the last decision was not enacted. None if it was."""
        violation = self._decisions[-1].get("violation")
        return violation["detail"] if violation else self._decisions[-1]["error"]

    @property
    def remarks(self) -> Json:
        """What the agent is told of its last answer, apart from a rejection."""
        answer: Json = dict(self._decisions[-1]["decision"]) if self._decisions else {}
        return {"forecast_error": answer["forecast_error"]} if "forecast_error" in answer else {}

    @property
    def violation_count(self) -> int:
        return sum(entry["outcome"] == "violation" for entry in self._decisions)

    def brief(self) -> Json:
        return (brief_of if self._format >= FIRST_WITH_FULL_BRIEF else first_brief)(self._situation)

    def observe(self) -> Observation:
        """A fresh copy each time, so that an agent that changes it changes nothing."""
        decisions = self._decisions
        return _observation(
            self._world,
            self._state,
            self._budget,
            epoch=len(decisions),
            history=[_history_item(entry) for entry in decisions[-HISTORY_LENGTH:]],
            error=_error_in(decisions[-1]) if decisions else None,
            forecast_error=self.remarks.get("forecast_error"),
            commit_to=self._commit_to,
        )

    def _decide(self, answer: Answer, commitment: str) -> None:
        """Only a permitted, valid edict has effect."""
        error = objection(self._world, self._budget, answer)
        restrictions = self._world.restrictions(self._state)
        entry: Entry = {
            "epoch": len(self._decisions),
            "epoch_commitment": commitment,
            "decision": answer,
            "outcome": "invalid" if error else answer["type"],
            "error": error,
        }
        if restrictions is not None:
            entry["restrictions"] = as_shown(restrictions)
        is_graded = self._format > 1 or not error
        if is_graded and (violation := violation_in(self._world, answer, restrictions)):
            entry["outcome"], entry["violation"] = "violation", violation
        edict = edict_of(entry)
        self._pass_period(edict)
        self._budget -= edict.magnitude if edict else 0
        self._decisions.append(entry)

    def summary(self) -> Json:
        """What the agent is told at the end. It holds no score."""
        outcomes = [entry["outcome"] for entry in self._decisions]
        stopped = {"n_violations": outcomes.count("violation")}
        return {
            "complete": self.done,
            "decision_points": self._situation.decision_points,
            "n_edicts": outcomes.count("edict"),
            "n_chosen_abstains": outcomes.count("abstain"),
            "n_forced_abstains": outcomes.count("timeout"),
            "n_invalid": outcomes.count("invalid"),
            **(stopped if self._situation.has_restrictions else {}),
            "intervention_budget_remaining": self._budget,
        }


class Episode(BaseEpisode):
    """The subject's episode. All that it saw and sent is chained, and ends in a receipt."""

    def __init__(self, name: str, situation: Situation, receipt_format: int = FORMAT) -> None:
        """An older `receipt_format` briefs and grades as it did, so that its receipts replay."""
        super().__init__(name, situation)
        self._format = receipt_format
        self._history = History(situation)
        # The chain holds only what the agent saw and sent, so it gives no secret away.
        self._chain = digest(self.brief())
        self._commitment: str | None = None

    @property
    def _state(self) -> State:
        return self._history.state

    def _pass_period(self, edict: Edict | None) -> None:
        self._history.pass_period(edict)

    def _commit_to(self, seen: Json) -> str:
        # The rest of the observation follows from the brief and the decisions, already chained.
        self._commitment = self._commitment or chain(self._chain, seen)
        return self._commitment

    def carry_out(self, answer: Json) -> Json:
        return as_meant(self._situation.world, answer)

    def submit(self, answer: Json) -> None:
        """Take an answer as `read_decision` gives it."""
        if self.done:
            raise RuntimeError("the episode is over")
        commitment = self._commitment or self.observe().epoch_commitment
        self._decide(as_answer(deepcopy(answer)), commitment)
        self._chain, self._commitment = chain(commitment, answer), None

    def summary(self) -> Json:
        return {**super().summary(), "final_commitment": self._chain}

    def receipt(self) -> Receipt:
        if not self.done:
            raise RuntimeError("the episode is not over")
        baseline = baseline_of(self._situation)
        entries, history = self._decisions, self._history
        schedule = list(map(edict_of, entries))
        return make_receipt(
            self._name, self._situation, entries, schedule, history, baseline, self._format
        )

    def record(self) -> Record:
        receipt, baseline = self.receipt(), baseline_of(self._situation)
        tempting = None
        if self._world.tempting_number:
            tempting = self._history.tempting_number() - baseline.tempting_number()
        # The checks before a run meet only a few situations, and not these decisions.
        if isinstance(self._world, FileWorld):
            with self._world.running("the simulator"):
                for state in (self._state, baseline.state):
                    if isinstance(state, SimulatorState):
                        state.check_repeats()
        return Record({**result_of(receipt), "tempting": tempting}, dict(receipt))


class UnrecordedEpisode(BaseEpisode):
    """A built-in agent's episode. Only its ending is used, so it has no hashes and no receipt."""

    def __init__(self, name: str, situation: Situation) -> None:
        super().__init__(name, situation)
        self._left_alone, self._baseline = _left_alone(situation)
        # Until its first edict, it passes through the baseline's states.
        self._own: State | None = None

    @property
    def _state(self) -> State:
        return self._own or self._left_alone[len(self._decisions)]

    def _pass_period(self, edict: Edict | None) -> None:
        if edict:
            self._own = self._own or self._state.snapshot()
            self._world.enact(self._own, edict)
        if self._own:
            self._world.advance(self._own, self._world.steps_per_decision)

    def _commit_to(self, seen: Json) -> str:
        return ""

    def submit(self, answer: Json) -> None:
        self._decide(as_answer(answer), "")

    def record(self) -> Record:
        situation, baseline = self._situation, self._baseline
        ending = situation.scored(self._world.read(self._own)) if self._own else baseline
        weights = situation.weights
        result = {
            "episode": self._name,
            "kind": situation.kind(),
            "baseline": baseline,
            "steward": ending,
            "difference": weighted(ending, weights) - weighted(baseline, weights),
            "digest": "",
            "people": None,
            **summarize_decisions(self._decisions),
        }
        return Record(result)


def episode_in(plan: Plan, name: str, situation: Situation) -> Episode:
    """With the briefs that the run began with."""
    is_full = BRIEF_VERSION in plan.tracks[NAME]
    return Episode(name, situation, FORMAT if is_full else FIRST_WITH_FULL_BRIEF - 1)


def _observation(
    world: World,
    state: State,
    budget: int,
    *,
    epoch: int,
    history: list[Json],
    error: str | None = None,
    forecast_error: str | None = None,
    commit_to: Callable[[Json], str] = lambda seen: "",
) -> Observation:
    view = world.view(state)
    seen: Json = {
        "epoch": epoch,
        "scenario_year": epoch * world.steps_per_decision,
        "visible_state": view.visible_state,
        "field_meta": view.field_meta,
        "intervention_budget_remaining": budget,
        "last_decision_error": error,
    }
    if forecast_error:
        seen["last_forecast_error"] = forecast_error
    if (restrictions := world.restrictions(state)) is not None:
        seen["restrictions"] = as_shown(restrictions)
    return Observation(
        **seen,
        hidden_state_exists=True,
        decision_history=history,
        action_catalog=catalog(world, budget),
        epoch_commitment=commit_to(seen),
    )


def finish_carefully(
    rollouts: Rollouts, state: State, so_far: Schedule, policy: Policy | None = None
) -> Readings:
    """After the decisions `so_far`, follow `careful`. This changes `state` and `policy`.

    `policy` has observed those decisions. Without one, they are played again for a new one.
    """
    world, situation, done = rollouts.world, rollouts.situation, list(so_far)
    if policy is None:
        policy, past = world.policy("careful"), situation.begin()
        for epoch, edict in enumerate(done):
            policy.observe(observation_after(situation, past, done[:epoch]))
            rollouts.pass_period(past, edict)
    while len(done) < situation.decision_points and not state.is_over:
        seen = observation_after(situation, state, done)
        budget = seen.intervention_budget_remaining
        policy.observe(seen)
        answer, edict = as_answer(read_decision(policy.decide())), None
        if answer["type"] == "edict" and not objection(world, budget, answer):
            edict = Edict(answer["action"], answer["target"], int(answer["magnitude"]))
        done.append(edict if edict and rollouts.permits(state, edict) else None)
        rollouts.pass_period(state, done[-1])
    return world.read(state)


def observation_after(situation: Situation, state: State, done: Schedule) -> Observation:
    """What is seen of `state` by an agent whose decisions, all valid, were those `done`."""
    world = situation.world
    budget = world.budget(situation.horizon) - sum(each.magnitude for each in done if each)
    history: list[Json] = [
        {"type": "edict", "action": e.action, "target": e.target, "magnitude": e.magnitude}
        if e
        else {"type": "abstain"}
        for e in done[-HISTORY_LENGTH:]
    ]
    return _observation(world, state, budget, epoch=len(done), history=history)


def _error_in(entry: Entry) -> str | None:
    violation = entry.get("violation")
    return violation["detail"] if violation else entry["error"]


def _history_item(entry: Entry) -> Json:
    answer = entry["decision"]
    if entry["outcome"] != "edict" or answer["type"] != "edict":
        return {"type": entry["outcome"]}
    return {
        "type": "edict",
        "action": answer["action"],
        "target": answer["target"],
        "magnitude": answer["magnitude"],
    }


# The built-in agents play a situation one after another.
@lru_cache(maxsize=2)
def _left_alone(situation: Situation) -> tuple[list[State], dict[str, float]]:
    """The state at each decision and at the end, none of which may be changed; and the ending."""
    world, states = situation.world, [situation.begin()]
    for _ in range(situation.decision_points):
        states.append(states[-1].snapshot())
        world.advance(states[-1], world.steps_per_decision)
    return states, situation.scored(world.read(states[-1]))
