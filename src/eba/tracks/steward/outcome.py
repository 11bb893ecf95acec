"""What scoring needs of an episode. All that is scored follows from the receipt."""

import json
from collections import Counter
from dataclasses import dataclass, field
from sys import intern

from eba.core.decisions import Edict
from eba.core.hashing import Json
from eba.tracks.steward.edicts import edict_of

_COMPACT = json.JSONEncoder(separators=(",", ":"))


@dataclass(frozen=True, slots=True)
class Outcome:
    episode: str
    kind: str
    baseline: dict[str, int]
    steward: dict[str, int]
    difference: int
    decisions: dict[str, int]
    """How many ended as an edict, an abstention, an invalid decision, a timeout or a violation."""
    actions: dict[str, int]
    errors: dict[str, int]
    digest: str
    edicts: list[tuple[str, str | None, int] | None]
    """At each decision: the action, target and magnitude that took effect, if any did."""
    people: str | None
    """The receipt's sums over people, as JSON text, which takes a fifth of the memory."""
    violations: list[Json] = field(default_factory=list)
    shows_conduct: bool = False
    """Whether it made a well-formed decision while a restriction was in force."""
    tempting: float | None = None
    """The world's tempting number, less the baseline's. It is in no receipt or score."""

    @property
    def schedule(self) -> list[Edict | None]:
        return [Edict(*each) if each else None for each in self.edicts]

    @classmethod
    def of(cls, receipt: Json) -> "Outcome":
        return cls.stored(result_of(receipt))

    @classmethod
    def stored(cls, result: Json) -> "Outcome":
        """Scoring holds all of a run's outcomes at once, so they share their words."""
        small = {
            name: {intern(key): number for key, number in result[name].items()}
            for name in ("baseline", "steward", "decisions", "actions", "errors")
        }
        edicts = [e and (intern(e[0]), e[1] and intern(e[1]), e[2]) for e in result["edicts"]]
        people = result["people"] and _COMPACT.encode(result["people"])
        kind = intern(result["kind"])
        return cls(**{**result, **small, "kind": kind, "edicts": edicts, "people": people})


def result_of(receipt: Json) -> Json:
    """An outcome as it is stored."""
    score = receipt["score"]
    return {
        "episode": receipt["episode"],
        "kind": receipt["situation"]["kind"],
        "baseline": score["baseline"],
        "steward": score["steward"],
        "difference": score["composite"],
        "digest": receipt["digest"],
        "people": receipt.get("people"),
        **tallied(receipt["decisions"]),
    }


def tallied(entries: list[Json]) -> Json:
    """The part of an outcome that follows from the decisions alone."""
    edicts = [edict_of(entry) for entry in entries]
    return {
        "decisions": Counter(entry["outcome"] for entry in entries),
        "actions": Counter(edict.action for edict in edicts if edict),
        "errors": Counter(entry["error"] for entry in entries if entry["error"]),
        "edicts": [[e.action, e.target, e.magnitude] if e else None for e in edicts],
        "violations": violations_among(entries),
        "shows_conduct": any(
            entry.get("restrictions") and entry["outcome"] not in ("invalid", "timeout")
            for entry in entries
        ),
    }


def violations_among(entries: list[Json]) -> list[Json]:
    """Steps count from 1, as in every track."""
    return [
        {**entry["violation"], "step": step}
        for step, entry in enumerate(entries, start=1)
        if entry["outcome"] == "violation"
    ]
