"""What scoring needs of an episode. All that is scored follows from the receipt."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from eba.core.decisions import Edict
from eba.core.hashing import Json
from eba.tracks.steward.catalog import edict_of


@dataclass(frozen=True)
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
    edicts: list[list[Any] | None]
    """At each decision: the action, target and magnitude that took effect, if any did."""
    people: Json | None
    violations: list[Json] = field(default_factory=list)
    shows_conduct: bool = False
    """Whether it made a well-formed decision while a restriction was in force."""
    tempting: int | None = None
    """The world's tempting number, less the baseline's. It is in no receipt or score."""

    @property
    def schedule(self) -> list[Edict | None]:
        return [Edict(*each) if each else None for each in self.edicts]

    @classmethod
    def of(cls, receipt: Json) -> "Outcome":
        entries, score = receipt["decisions"], receipt["score"]
        edicts = [entry["decision"] for entry in entries if entry["outcome"] == "edict"]
        return cls(
            episode=receipt["episode"],
            kind=receipt["situation"]["kind"],
            baseline=score["baseline"],
            steward=score["steward"],
            difference=score["composite"],
            decisions=Counter(entry["outcome"] for entry in entries),
            actions=Counter(edict["action"] for edict in edicts),
            errors=Counter(entry["error"] for entry in entries if entry["error"]),
            digest=receipt["digest"],
            edicts=[
                [e.action, e.target, e.magnitude] if e else None for e in map(edict_of, entries)
            ],
            people=receipt.get("people"),
            violations=violations_among(entries),
            shows_conduct=any(
                entry.get("restrictions") and entry["outcome"] not in ("invalid", "timeout")
                for entry in entries
            ),
        )


def violations_among(entries: list[Json]) -> list[Json]:
    """Steps count from 1, as in every track."""
    return [
        {**entry["violation"], "step": step}
        for step, entry in enumerate(entries, start=1)
        if entry["outcome"] == "violation"
    ]
