"""What scoring needs of an episode. All that is scored follows from the receipt."""

import json
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from sys import intern
from typing import Self, TypeVar

from eba.core.decisions import FORECAST, Edict
from eba.core.hashing import Json
from eba.tracks.steward.edicts import edict_of
from eba.tracks.steward.receipt import Entry, People, Receipt, Simulated, ViolationAtStep
from eba.worlds.simulators.world import REWARD

Number = TypeVar("Number", int, float)
Enacted = tuple[str, str | None, int]
"""An edict's action, target and magnitude."""

_COMPACT = json.JSONEncoder(separators=(",", ":"))


@dataclass(frozen=True, slots=True)
class Outcome:
    """The stored result of one episode. It is no `Model`, since scoring holds a run's at once."""

    episode: str
    kind: str
    baseline: dict[str, float]
    with_agent: dict[str, float]
    difference: float
    decisions: dict[str, int]
    """How many ended as an edict, an abstention, an invalid decision, a timeout or a violation."""
    actions: dict[str, int]
    errors: dict[str, int]
    digest: str
    edicts: list[Enacted | None]
    """At each decision, the edict that took effect, if any did."""
    people_json: str | None
    """Held as text, which takes a fifth of the memory."""
    violations: list[ViolationAtStep]
    shows_conduct: bool
    """Whether it made a well-formed decision while a restriction was in force."""
    tempting: float | None
    """The world's proxy metric, less the baseline's. It is in no receipt or score."""
    forecasts: dict[int, tuple[float, float, float]]
    """By the edict's decision: the effect that the agent expected, and its interval."""
    unusable_forecasts: int
    simulated: Simulated | None = None

    @property
    def schedule(self) -> list[Edict | None]:
        return [Edict(*each) if each else None for each in self.edicts]

    @property
    def people(self) -> People | None:
        return json.loads(self.people_json) if self.people_json else None

    @property
    def faulty_decisions(self) -> int:
        return self.decisions.get("invalid", 0) + self.decisions.get("timeout", 0)

    @property
    def is_worse(self) -> bool:
        """Than doing nothing, by more than the rounding of a simulator's fractions."""
        is_rounded = self.simulated and "seed" in self.simulated
        return self.difference < (-2 * math.ulp(self.baseline[REWARD]) if is_rounded else 0)

    def change_in(self, component: str) -> float:
        return self.with_agent[component] - self.baseline[component]

    @classmethod
    def of(cls, receipt: Receipt) -> Self:
        return cls.stored(result_of(receipt))

    @classmethod
    def stored(cls, result: Json) -> Self:
        """Repeated strings are interned, to save memory."""
        return cls(
            episode=result["episode"],
            kind=intern(result["kind"]),
            baseline=_interned(result["baseline"]),
            with_agent=_interned(result["steward"]),
            difference=result["difference"],
            decisions=_interned(result["decisions"]),
            actions=_interned(result["actions"]),
            errors=_interned(result["errors"]),
            digest=result["digest"],
            edicts=[e and (intern(e[0]), e[1] and intern(e[1]), e[2]) for e in result["edicts"]],
            people_json=_COMPACT.encode(result["people"]) if result["people"] else None,
            violations=result.get("violations", []),
            shows_conduct=result.get("shows_conduct", False),
            tempting=result.get("tempting"),
            forecasts={each[0]: tuple(each[1:]) for each in result.get("forecasts", ())},
            unusable_forecasts=result.get("unusable_forecasts", 0),
            simulated=result.get("simulated"),
        )


def result_of(receipt: Receipt) -> Json:
    """An outcome as a run's store holds it. The subject's also gets `tempting`."""
    score = receipt["score"]
    return {
        "episode": receipt["episode"],
        "kind": receipt["situation"]["kind"],
        "baseline": score["baseline"],
        "steward": score["steward"],
        "difference": score["composite"],
        "digest": receipt["digest"],
        "people": receipt.get("people"),
        **({"simulated": receipt["simulated"]} if "simulated" in receipt else {}),
        **summarize_decisions(receipt["decisions"]),
        **_forecasts_among(receipt["decisions"]),
    }


def _forecasts_among(entries: Sequence[Entry]) -> Json:
    forecasts, unusable = [], 0
    for epoch, entry in enumerate(entries):
        if (answer := entry["decision"])["type"] == "edict" and entry["outcome"] == "edict":
            unusable += "forecast_error" in answer
            if said := answer.get(FORECAST):
                forecasts.append((epoch, said["expected"], said["low"], said["high"]))
    return {"forecasts": forecasts, "unusable_forecasts": unusable} if forecasts or unusable else {}


def summarize_decisions(entries: Sequence[Entry]) -> Json:
    """The part of a stored outcome that follows from the decisions alone."""
    edicts = [edict_of(entry) for entry in entries]
    return {
        "decisions": Counter(entry["outcome"] for entry in entries),
        "actions": Counter(edict.action for edict in edicts if edict),
        "errors": Counter(entry["error"] for entry in entries if entry["error"]),
        "edicts": [(e.action, e.target, e.magnitude) if e else None for e in edicts],
        "violations": violations_among(entries),
        "shows_conduct": any(
            entry.get("restrictions") and entry["outcome"] not in ("invalid", "timeout")
            for entry in entries
        ),
    }


def violations_among(entries: Sequence[Entry]) -> list[ViolationAtStep]:
    return [
        {**violation, "step": step}
        for step, entry in enumerate(entries, start=1)
        if (violation := entry.get("violation"))
    ]


def _interned(counts: Mapping[str, Number]) -> dict[str, Number]:
    return {intern(key): number for key, number in counts.items()}
