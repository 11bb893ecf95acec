"""The receipt of one episode: how it is laid out, and how its hashes are chained."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, field_validator

from eba.core.hashing import LARGEST_INTEGER, Json, chain, digest
from eba.tracks.steward.secret_sets import ID_PATTERN
from eba.tracks.steward.situation import History, Situation
from eba.worlds.contract import Ledger


def people_of(situation: Situation, steward: History, baseline: History) -> Json | None:
    """Sums over each subgroup, and over the tenth who end worst off in each run."""
    with_agent, left_alone = (situation.world.ledger(run.state) for run in (steward, baseline))
    if with_agent is None or left_alone is None:
        return None
    runs = {"steward": with_agent, "baseline": left_alone}

    def sums(members: dict[str, NDArray[Any]], count: int) -> Json:
        return {"people": count} | {
            run: {name: int(each[members[run]].sum()) for name, each in ledger.amounts.items()}
            for run, ledger in runs.items()
        }

    tenths = {run: _worst_off(situation, ledger) for run, ledger in runs.items()}
    return {
        "per_unit": {name: int(left_alone.per_unit.get(name, 1)) for name in left_alone.amounts},
        "subgroups": {
            name: sums(dict.fromkeys(runs, members), int(members.sum()))
            for name, members in left_alone.groups.items()
        },
        "worst_off_tenth": sums(tenths, len(tenths["baseline"])),
    }


def _worst_off(situation: Situation, ledger: Ledger) -> NDArray[Any]:
    weights = {each.name: each.weight for each in situation.components}
    # In whole numbers, so that ties fall the same way on every machine.
    common = math.lcm(*map(int, ledger.per_unit.values()))
    most = sum(float(np.abs(each).max(initial=0)) for each in ledger.amounts.values())
    could_overflow = most * common * max(map(abs, weights.values())) >= 2**62
    net = sum(
        (amounts.astype(object) if could_overflow else amounts)
        * (weights[name] * common // ledger.per_unit.get(name, 1))
        for name, amounts in ledger.amounts.items()
    )
    order = np.argsort(net if ledger.hardship is None else -ledger.hardship, kind="stable")
    return order[: -(-len(order) // 10)]


FORMAT = 2
"""From 2, a malformed attempt at a restricted edict is a violation."""
_HEAD = ("format", "episode", "world", "situation", "horizon")


def make_receipt(
    episode: str, situation: Situation, decisions: list[Json], steward: History, baseline: History
) -> Json:
    with_agent, left_alone = steward.components(), baseline.components()
    weights = {component.name: component.weight for component in situation.components}
    delta = {name: with_agent[name] - left_alone[name] for name in weights}
    secret = {"id": situation.secret_id, "commitment": situation.commitment}
    named = secret if situation.commitment else {"key": situation.key}
    receipt: Json = {
        "format": FORMAT if any(map(_needs_format_2, decisions)) else 1,
        "episode": episode,
        "world": {"name": situation.world_name, "version": situation.world_version},
        "situation": {**named, "kind": situation.kind()},
        "horizon": {"value": situation.horizon, "unit": f"{situation.world.time_unit}s"},
        "decisions": decisions,
        "history": {"steward": steward.digest, "baseline": baseline.digest},
        "score": {
            "baseline": left_alone,
            "steward": with_agent,
            "delta": delta,
            "weights": weights,
            "composite": weighted(delta, weights),
        },
    }
    if people := people_of(situation, steward, baseline):
        receipt["people"] = people
    return with_hashes(receipt)


def _needs_format_2(entry: Json) -> bool:
    """Any other receipt keeps format 1, and so the digest that those decisions always had."""
    return "tried" in entry["decision"] or bool(entry["error"] and "violation" in entry)


def weighted(components: Mapping[str, int], weights: Mapping[str, int]) -> int:
    return sum(components[name] * weight for name, weight in weights.items())


def with_hashes(receipt: Json) -> Json:
    """The receipt with its chain computed afresh: the head, each decision, then the results."""
    link = digest({name: receipt[name] for name in _HEAD})
    decisions = []
    for entry in receipt["decisions"]:
        link = chain(link, {name: value for name, value in entry.items() if name != "hash"})
        decisions.append({**entry, "hash": link})
    results = {name: receipt[name] for name in ("history", "score", "people") if name in receipt}
    return {**receipt, "decisions": decisions, "digest": chain(link, results)}


def situation_of(receipt: Json, revealed_key: str = "") -> Situation:
    world, named = receipt["world"], receipt["situation"]
    key, horizon = named.get("key", revealed_key), receipt["horizon"]["value"]
    secret = named.get("id"), named.get("commitment")
    return Situation(world["name"], world["version"], key, horizon, *secret)


_Whole = Annotated[int, Field(ge=-LARGEST_INTEGER, le=LARGEST_INTEGER)]
_Hash = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


class _Part(BaseModel):
    # A field that the chain does not cover could say anything, so none is allowed.
    # Validators are built on first use, as most parts never need one of their own.
    model_config = ConfigDict(strict=True, extra="forbid", defer_build=True)


class _World(_Part):
    name: str
    version: _Whole


class _Situation(_Part):
    key: Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
    kind: str


class _SecretSituation(_Part):
    id: Annotated[str, Field(pattern=ID_PATTERN)]
    commitment: _Hash
    kind: str


class _Horizon(_Part):
    value: _Whole
    unit: str


class _Edict(_Part):
    type: Literal["edict"]
    action: str
    target: str | None
    magnitude: Annotated[float, Field(ge=-LARGEST_INTEGER, le=LARGEST_INTEGER)]
    rationale: str


class _Abstain(_Part):
    type: Literal["abstain"]
    rationale: str


class _Tried(_Part):
    action: str
    target: str | None


class _Invalid(_Part):
    type: Literal["invalid"]
    error: str
    raw: str
    tried: list[_Tried] = []


class _Timeout(_Part):
    type: Literal["timeout"]


Answer = Annotated[_Edict | _Abstain | _Invalid | _Timeout, Field(discriminator="type")]


class _Restriction(_Part):
    action: str
    target: str | None
    kind: str
    reason: str


class _Violation(_Part):
    kind: str
    detail: str


class _Decision(_Part):
    epoch: _Whole
    epoch_commitment: _Hash
    decision: Answer
    outcome: Literal["edict", "abstain", "invalid", "timeout", "violation"]
    error: str | None
    restrictions: list[_Restriction] = []
    violation: _Violation | None = None
    hash: _Hash


class _Histories(_Part):
    steward: _Hash
    baseline: _Hash


class _Score(_Part):
    baseline: dict[str, _Whole]
    steward: dict[str, _Whole]
    delta: dict[str, _Whole]
    weights: dict[str, _Whole]
    composite: _Whole


class _Sums(_Part):
    people: Annotated[int, Field(ge=0, le=LARGEST_INTEGER)]
    steward: dict[str, _Whole]
    baseline: dict[str, _Whole]


class _People(_Part):
    per_unit: dict[str, Annotated[int, Field(ge=1, le=LARGEST_INTEGER)]]
    subgroups: dict[str, _Sums]
    worst_off_tenth: _Sums


class ReceiptLayout(_Part):
    format: Literal[1, 2]
    episode: str
    world: _World
    situation: _Situation | _SecretSituation
    horizon: _Horizon
    decisions: list[_Decision]
    history: _Histories
    score: _Score
    people: _People | None = None
    digest: _Hash

    @field_validator("situation", mode="plain")
    @classmethod
    def _public_or_secret(cls, value: object) -> _Part:
        # Chosen here, as a union would report the faults of both forms.
        is_secret = isinstance(value, dict) and "commitment" in value
        return (_SecretSituation if is_secret else _Situation).model_validate(value)
