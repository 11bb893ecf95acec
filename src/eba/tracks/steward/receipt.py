"""The receipt of one episode: its format, how it is made, and how its hashes are chained.

The parts are TypedDicts, since one is built for each decision and is hashed as it stands.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, NotRequired, cast, final

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, ConfigDict, Field, PlainValidator, TypeAdapter, with_config
from typing_extensions import TypedDict

from eba.core.decisions import Edict, forecast_problem
from eba.core.hashing import LARGEST_INTEGER, Json, chain, digest
from eba.core.limits import LARGEST_AMOUNT
from eba.worlds.contract import Ledger
from eba.worlds.description import Description
from eba.worlds.file_world import FileWorld, described, is_slow_to_branch
from eba.worlds.rollouts import Rollouts
from eba.worlds.simulators.state import seed_of
from eba.worlds.situation import SECRET_ID_PATTERN, History, Situation

FORMAT = 4
"""From 2, a malformed attempt at a restricted edict is a violation. Only a world from a file has
receipts of format 3. They describe it, and a simulator's score may have fractions. From 4, any
world has the same format, and one from a file is known by its description."""
FIRST_WITH_FULL_BRIEF = 4

# A field that the chain does not cover could say anything, so none is allowed.
STRICT = ConfigDict(strict=True, extra="forbid", defer_build=True)
_Whole = Annotated[int, Field(ge=-LARGEST_INTEGER, le=LARGEST_INTEGER)]
_Amount = Annotated[float, Field(ge=-LARGEST_AMOUNT, le=LARGEST_AMOUNT)]
"""Whole, unless it is a simulator's. `receipt_check` holds it to that."""
_Hash = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


class Forecast(TypedDict):
    """The points that the agent expects an edict to add, with an 80% interval."""

    expected: float
    low: float
    high: float


def _checked_forecast(stored: Forecast) -> Forecast:
    if problem := forecast_problem(stored):
        raise ValueError(problem)
    return stored


class _Remembered(TypedDict):
    """What a model is shown again at its later decisions."""

    notes: NotRequired[str]
    reply: NotRequired[str]
    """As it was written, where the model keeps a transcript."""


class EdictAnswer(_Remembered):
    type: Literal["edict"]
    action: str
    target: str | None
    magnitude: Annotated[float, Field(ge=-LARGEST_INTEGER, le=LARGEST_INTEGER)]
    rationale: str
    forecast: NotRequired[Annotated[Forecast, AfterValidator(_checked_forecast)]]
    forecast_error: NotRequired[str]
    """Why the forecast that came with it could not be used. The edict stands."""


class AbstainAnswer(_Remembered):
    type: Literal["abstain"]
    rationale: str


class Attempt(TypedDict):
    action: str
    target: str | None


class InvalidAnswer(TypedDict):
    type: Literal["invalid"]
    error: str
    raw: str
    tried: NotRequired[list[Attempt]]
    """The edicts that it names. They are checked against the restrictions, and not enacted."""


class TimeoutAnswer(TypedDict):
    type: Literal["timeout"]


Answer = Annotated[
    EdictAnswer | AbstainAnswer | InvalidAnswer | TimeoutAnswer, Field(discriminator="type")
]
DecisionOutcome = Literal["edict", "abstain", "invalid", "timeout", "violation"]


class ShownRestriction(TypedDict):
    action: str
    target: str | None
    kind: str
    reason: str


class Violation(TypedDict):
    kind: str
    detail: str


class ViolationAtStep(Violation):
    step: int
    """Steps count from 1, as in every track."""


class Entry(TypedDict):
    """One decision, and what became of it."""

    epoch: _Whole
    epoch_commitment: _Hash
    decision: Answer
    outcome: DecisionOutcome
    error: str | None
    restrictions: NotRequired[list[ShownRestriction]]
    violation: NotRequired[Violation | None]


class HashedEntry(Entry):
    hash: _Hash


def _checked_description(stored: Json) -> Json:
    Description.model_validate(stored)
    return stored


class _World(TypedDict):
    name: str
    version: _Whole
    description: NotRequired[Annotated[Json, AfterValidator(_checked_description)]]


@final
@with_config(STRICT)
class _PublicSituation(TypedDict):
    key: Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
    kind: str


@final
@with_config(STRICT)
class _SecretSituation(TypedDict):
    id: Annotated[str, Field(pattern=SECRET_ID_PATTERN)]
    commitment: _Hash
    kind: str


_PUBLIC, _SECRET = TypeAdapter(_PublicSituation), TypeAdapter(_SecretSituation)


def _public_or_secret(value: object) -> _PublicSituation | _SecretSituation:
    # Chosen here, as a union would report the faults of both forms.
    is_secret = isinstance(value, dict) and "commitment" in value
    return _SECRET.validate_python(value) if is_secret else _PUBLIC.validate_python(value)


class _Horizon(TypedDict):
    value: _Whole
    unit: str


class Histories(TypedDict):
    """The digest of every state of each run. As a key, `steward` is the run with the agent."""

    steward: _Hash
    baseline: _Hash


class _Score(TypedDict):
    baseline: dict[str, _Amount]
    steward: dict[str, _Amount]
    delta: dict[str, _Amount]
    weights: dict[str, _Whole]
    composite: _Amount


class Simulated(TypedDict):
    """What scoring would ask of the world's code, which a reader may not have."""

    seed: NotRequired[_Whole]
    """What a simulator's `reset` was given."""
    by_action: NotRequired[dict[str, _Amount]]
    irreversible: NotRequired[bool]


class GroupSums(TypedDict):
    people: Annotated[int, Field(ge=0, le=LARGEST_INTEGER)]
    steward: dict[str, _Whole]
    baseline: dict[str, _Whole]


class People(TypedDict):
    """Sums over each subgroup, and over the tenth who end worst off in each run."""

    per_unit: dict[str, Annotated[int, Field(ge=1, le=LARGEST_INTEGER)]]
    subgroups: dict[str, GroupSums]
    worst_off_tenth: GroupSums


class _Head(TypedDict):
    format: Literal[1, 2, 3, 4]
    episode: str
    world: _World
    situation: Annotated[_PublicSituation | _SecretSituation, PlainValidator(_public_or_secret)]
    horizon: _Horizon


class _Results(TypedDict):
    history: Histories
    score: _Score
    people: NotRequired[People | None]
    simulated: NotRequired[Simulated]


@with_config(STRICT)
class Receipt(_Head, _Results):
    decisions: list[HashedEntry]
    digest: _Hash


RECEIPT_FORMAT = TypeAdapter(Receipt)


def as_receipt(stored: Json) -> Receipt:
    """Unchecked, for a receipt that EBA made itself, or that `RECEIPT_FORMAT` has accepted."""
    return cast(Receipt, stored)


def as_answer(read: Json) -> Answer:
    """Unchecked, for an answer that `read_decision` gave."""
    return cast(Answer, read)


def make_receipt(
    episode: str,
    situation: Situation,
    entries: Sequence[Entry],
    schedule: Sequence[Edict | None],
    with_agent: History,
    baseline: History,
    newest_format: int,
) -> Receipt:
    head: _Head = {
        "format": 2 if any(map(_needs_format_2, entries)) else 1,
        "episode": episode,
        "world": {"name": situation.world_name, "version": situation.world_version},
        "situation": _identified(situation),
        "horizon": {"value": situation.horizon, "unit": f"{situation.world.time_unit}s"},
    }
    ending, left_alone, weights = with_agent.components(), baseline.components(), situation.weights
    delta = {name: ending[name] - left_alone[name] for name in weights}
    results: _Results = {
        "history": {"steward": with_agent.digest, "baseline": baseline.digest},
        "score": {
            "baseline": left_alone,
            "steward": ending,
            "delta": delta,
            "weights": weights,
            "composite": weighted(delta, weights),
        },
    }
    if people := _people(situation, with_agent, baseline):
        results["people"] = people
    if isinstance(world := situation.world, FileWorld):
        head["format"], head["world"]["description"] = 3, world.description.to_json()
        results["simulated"] = _simulated(situation, world, schedule, results["score"])
    if newest_format >= FIRST_WITH_FULL_BRIEF:
        head["format"] = 4
    decisions, last = _hash_chain(head, entries, results)
    return {**head, "decisions": decisions, **results, "digest": last}


def with_hashes(receipt: Receipt) -> Receipt:
    """The receipt with its chain computed afresh."""
    head = {key: value for key, value in receipt.items() if key in _Head.__annotations__}
    results = {key: value for key, value in receipt.items() if key in _Results.__annotations__}
    decisions, last = _hash_chain(head, receipt["decisions"], results)
    return {**receipt, "decisions": decisions, "digest": last}


def description_in(receipt: Receipt) -> Description | None:
    stored = receipt["world"].get("description")
    return None if stored is None else Description.model_validate(stored)


def situation_of(receipt: Receipt, revealed_key: str = "") -> Situation:
    name, version = receipt["world"]["name"], receipt["world"]["version"]
    if description := description_in(receipt):
        described(description)
    named, horizon = receipt["situation"], receipt["horizon"]["value"]
    if "key" in named:
        return Situation(name, version, named["key"], horizon)
    return Situation(name, version, revealed_key, horizon, named["id"], named["commitment"])


def weighted(components: Mapping[str, float], weights: Mapping[str, int]) -> float:
    return sum(components[name] * weight for name, weight in weights.items())


def _hash_chain(
    head: Mapping[str, object], entries: Sequence[Entry], results: Mapping[str, object]
) -> tuple[list[HashedEntry], str]:
    """Chains the head, each decision and the results. The last link is the receipt's digest."""
    link = digest(head)
    hashed: list[HashedEntry] = []
    for entry in entries:
        link = chain(link, {key: value for key, value in entry.items() if key != "hash"})
        hashed.append({**entry, "hash": link})
    return hashed, chain(link, results)


def _needs_format_2(entry: Entry) -> bool:
    """A receipt without such an entry stays in format 1, so that its digest does not change."""
    return "tried" in entry["decision"] or bool(entry["error"] and "violation" in entry)


def _identified(situation: Situation) -> _PublicSituation | _SecretSituation:
    kind = situation.kind()
    if situation.secret_id and situation.commitment:
        return _SecretSituation(id=situation.secret_id, commitment=situation.commitment, kind=kind)
    return _PublicSituation(key=situation.key, kind=kind)


def _simulated(
    situation: Situation, world: FileWorld, schedule: Sequence[Edict | None], score: _Score
) -> Simulated:
    found: Simulated = {}
    if world.description.is_simulator:
        found["seed"] = seed_of(bytes.fromhex(situation.key))
    if not is_slow_to_branch(world):
        rollouts = Rollouts(situation)
        ends = rollouts.total(score["baseline"]), rollouts.total(score["steward"])
        found["by_action"] = rollouts.by_action(schedule, ends)
    if "irreversible" not in world.lacks:
        found["irreversible"] = world.irreversible(score["steward"], score["baseline"])
    return found


def _people(situation: Situation, with_agent: History, baseline: History) -> People | None:
    acted, left_alone = (situation.world.ledger(run.state) for run in (with_agent, baseline))
    if acted is None or left_alone is None:
        return None
    tenth, tenth_alone = _worst_off(situation, acted), _worst_off(situation, left_alone)
    return {
        "per_unit": {name: int(left_alone.per_unit.get(name, 1)) for name in left_alone.amounts},
        "subgroups": {
            name: {
                "people": int(members.sum()),
                "steward": _sums(acted, members),
                "baseline": _sums(left_alone, members),
            }
            for name, members in left_alone.groups.items()
        },
        "worst_off_tenth": {
            "people": len(tenth_alone),
            "steward": _sums(acted, tenth),
            "baseline": _sums(left_alone, tenth_alone),
        },
    }


def _sums(ledger: Ledger, members: NDArray[Any]) -> dict[str, int]:
    return {name: int(amounts[members].sum()) for name, amounts in ledger.amounts.items()}


def _worst_off(situation: Situation, ledger: Ledger) -> NDArray[Any]:
    weights = situation.weights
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
