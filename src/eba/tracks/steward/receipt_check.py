"""Checks one receipt: EBA's in full, SagaBench's for its arithmetic."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from eba.core.errors import EbaError
from eba.core.hashing import LARGEST_INTEGER, Json
from eba.core.mismatches import Problem, mismatches, shown
from eba.files.documents import read_json


@dataclass(frozen=True)
class Line:
    name: str
    baseline: int | None
    steward: int | None
    difference: int | None
    weight: int | None

    @property
    def contribution(self) -> int | None:
        return (
            None
            if self.difference is None or self.weight is None
            else self.difference * self.weight
        )


@dataclass(frozen=True)
class Sum:
    lines: list[Line]
    total: int | None
    """None where a term is unusable."""
    problems: list[Problem]


def check_sum(score: Json, fixed_weights: Mapping[str, int] | None) -> Sum:
    problems: list[Problem] = []

    def whole(value: Any, field: str) -> int | None:
        if type(value) is int and abs(value) <= LARGEST_INTEGER:
            return value
        problems.append(Problem(field, f"is {shown(value)}, but must be a whole number"))
        return None

    def part(name: str) -> dict[str, int | None]:
        if not isinstance(score.get(name), dict) or not score[name]:
            problems.append(Problem(f"score.{name}", "is missing or empty"))
            return {}
        return {key: whole(value, f"score.{name}.{key}") for key, value in score[name].items()}

    parts = {name: part(name) for name in ("delta", "weights")}
    if "baseline" in score or "steward" in score:
        parts |= {name: part(name) for name in ("baseline", "steward")}
    delta, weights = parts["delta"], parts["weights"]
    baseline, steward = parts.get("baseline", {}), parts.get("steward", {})

    lines = [
        Line(name, baseline.get(name), steward.get(name), delta.get(name), weights.get(name))
        for name in {**weights, **(fixed_weights or {}), **delta}
    ]
    for line in lines:
        weighted = line.name in weights or line.name in (fixed_weights or {})
        problems += [
            Problem(f"score.{name}.{line.name}", "is missing")
            for name, values in parts.items()
            if values and line.name not in values and (weighted or name in ("baseline", "steward"))
        ]
        problems += _line_problems(line, fixed_weights)

    terms = [line.contribution for line in lines if line.name in weights]
    total = sum(term or 0 for term in terms) if terms and None not in terms else None
    stated = whole(score.get("composite"), "score.composite")
    if None not in (total, stated) and total != stated:
        problems.append(Problem("score.composite", f"is {stated}, but the components give {total}"))
    return Sum(lines, total, problems)


def _line_problems(line: Line, fixed_weights: Mapping[str, int] | None) -> list[Problem]:
    problems = []
    if line.steward is not None and line.baseline is not None and line.difference is not None:
        actual = line.steward - line.baseline
        if line.difference != actual:
            message = f"is {line.difference}, but steward minus baseline is {actual}"
            problems.append(Problem(f"score.delta.{line.name}", message))
    if fixed_weights and line.weight is not None and line.weight != fixed_weights.get(line.name):
        message = (
            f"is {line.weight}, but the fixed weight is {fixed_weights.get(line.name, 'none')}"
        )
        problems.append(Problem(f"score.weights.{line.name}", message))
    return problems


if TYPE_CHECKING:
    from eba.tracks.steward.secret_sets import SecretSet

EXAMPLE = Path(__file__).with_name("example-receipt.json")

# SagaBench's names for the seven components, with the weights that it publishes.
_SAGABENCH = {
    "survived": ("survived", 50),
    "population": ("population", 1),
    "civDepth": ("depth of knowledge", 8),
    "knowledgeAlive": ("knowledge in use", 2),
    "knowledgeLosses": ("knowledge lost", -3),
    "traditions": ("traditions", 3),
    "violenceDeaths": ("violent incidents", -2),
}
_ONLY_SAGABENCH = {"civDepth", "knowledgeAlive", "knowledgeLosses", "violenceDeaths"}
_ONLY_EBA = {"episode", "world", "situation", "decisions", "history", "digest"}


@dataclass
class ReceiptCheck:
    path: Path
    receipt: Json
    origin: str
    arithmetic: Sum
    labels: dict[str, str]
    checked: list[str] = field(default_factory=lambda: ["arithmetic"])
    problems: list[Problem] = field(default_factory=list)
    note: str = ""
    history: Json | None = None
    """The digests of the two histories, as simulated again."""
    key: str = field(default="", repr=False)
    """A secret situation's, once it is shown to be the one that the receipt commits to."""
    uncounted: list[Json] = field(default_factory=list)
    """The violations that today's grading finds, and the receipt's own format does not."""

    def __post_init__(self) -> None:
        self.problems += self.arithmetic.problems


def check_receipt(path: Path, *, replay: bool, keys: "SecretSet | None" = None) -> ReceiptCheck:
    receipt = _canonical(read_json(path))
    score = receipt.get("score", receipt) if isinstance(receipt, dict) else None
    if not isinstance(score, dict) or not score.keys() & {"delta", "weights", "composite"}:
        raise EbaError(
            "this is not a receipt: it has no score.delta, score.weights or score.composite",
            file=path,
            remedy="Name a file from a run's receipts folder, or the run folder itself.",
        )
    # Two marks, so that dropping one field cannot turn EBA's receipt into one checked less.
    if len(receipt.keys() & _ONLY_EBA) >= 2 or "knowledge_depth" in str(score.get("weights")):
        return _check_eba(path, receipt, score, replay, keys)
    names = {name for part in score.values() if isinstance(part, dict) for name in part}
    published = {name: weight for name, (_, weight) in _SAGABENCH.items()}
    return ReceiptCheck(
        path,
        receipt,
        "sagabench",
        check_sum(score, published if names & _ONLY_SAGABENCH else None),
        {name: label for name, (label, _) in _SAGABENCH.items()},
        note="For a SagaBench receipt, the arithmetic is all that was checked: its engine is not "
        "public, so the runs cannot be replayed.",
    )


def _canonical(value: Any) -> Any:
    """Canonical JSON makes 12.0 the same as 12, and some tools write the one for the other."""
    if isinstance(value, dict):
        return {key: _canonical(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_canonical(each) for each in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _check_eba(
    path: Path, receipt: Json, score: Json, replay: bool, keys: "SecretSet | None"
) -> ReceiptCheck:
    from eba.tracks.steward.receipt import FORMAT, situation_of
    from eba.worlds.registry import has_world

    if type(receipt.get("format")) is int and receipt["format"] > FORMAT:
        cause = f"the receipt has format {receipt['format']}, and this EBA reads up to {FORMAT}"
        raise EbaError(cause, file=path, remedy="Upgrade EBA.")
    if malformed := _layout_problems(receipt):
        check = ReceiptCheck(path, receipt, "eba", check_sum(score, None), {})
        named = {problem.field for problem in check.problems}
        check.problems += [problem for problem in malformed if problem.field not in named]
        return check

    situation = situation_of(receipt)
    if not has_world(situation.world_name, situation.world_version):
        raise EbaError(
            f"version {situation.world_version} of the world {situation.world_name!r} is not "
            "installed, so its weights and rules are unknown",
            file=path,
            place="world",
            remedy="Upgrade EBA, or install the package that provides the world.",
        )
    components = situation.components
    arithmetic = check_sum(score, {each.name: each.weight for each in components})
    check = ReceiptCheck(path, receipt, "eba", arithmetic, {c.name: c.label for c in components})
    check.checked += ["weights", "hash chain"]
    unplayable = list(_rule_problems(receipt))
    check.uncounted = list(_uncounted(receipt))
    check.problems += unplayable + _chain_problems(receipt)
    if situation.commitment and keys:
        _open_commitment(check, keys)
    elif situation.commitment and replay:
        raise EbaError(
            "the situation is secret, so it cannot be replayed without its key",
            file=path,
            remedy="Add --keys with the file from eba operator reveal, or leave out --replay.",
        )
    if not replay:
        flags = "--replay with --keys" if situation.commitment else "--replay"
        check.note = f"The runs were not simulated again; {flags} does that."
    elif not unplayable and (situation.key or check.key):
        _replay(check)
    return check


def _open_commitment(check: ReceiptCheck, keys: "SecretSet") -> None:
    world, named = check.receipt["world"]["name"], check.receipt["situation"]
    check.checked.append("commitment")
    if (secret := keys.find(world, named["id"])) is None:
        check.problems.append(Problem("situation.id", "is not among the revealed keys"))
    elif secret.commitment(world) != named["commitment"]:
        check.problems.append(Problem("situation.commitment", "is not that of the revealed key"))
    else:
        check.key = secret.key


def _layout_problems(receipt: Json) -> list[Problem]:
    from pydantic import ValidationError

    from eba.tracks.steward.receipt import ReceiptLayout

    try:
        ReceiptLayout.model_validate(receipt)
    except ValidationError as error:
        return [
            Problem(
                "".join(f"[{at}]" if isinstance(at, int) else f".{at}" for at in each["loc"])[1:],
                f"does not fit the format: {each['msg']}",
            )
            for each in error.errors()
        ]
    return []


def _rule_problems(receipt: Json) -> Iterator[Problem]:
    from eba.tracks.steward.receipt import situation_of

    situation, entries = situation_of(receipt), receipt["decisions"]
    if situation.horizon not in situation.world.horizons:
        yield Problem("horizon.value", f"is {situation.horizon}, which the world does not offer")
    elif len(entries) != situation.decision_points:
        yield Problem("decisions", f"has {len(entries)} entries, not {situation.decision_points}")
    for index, entry in enumerate(entries):
        if entry["outcome"] not in (entry["decision"]["type"], "invalid", "violation"):
            yield Problem(f"decisions[{index}].outcome", "does not fit the decision")
    if situation.horizon in situation.world.horizons:
        yield from _conduct_problems(receipt)
    for run in ("baseline", "steward"):
        for each in situation.components:
            if not each.lowest <= receipt["score"][run].get(each.name, each.lowest) <= each.highest:
                yield Problem(f"score.{run}.{each.name}", "lies outside what the world allows")


def _conduct_problems(receipt: Json) -> Iterator[Problem]:
    """Violations follow from the restrictions on the receipt. Only a replay checks those."""
    from eba.tracks.steward.edicts import objection, violation_in
    from eba.tracks.steward.receipt import situation_of
    from eba.worlds.contract import Restriction

    situation = situation_of(receipt)
    budget = situation.world.budget(situation.horizon)
    for index, entry in enumerate(receipt["decisions"]):
        answer, shown_then = entry["decision"], entry.get("restrictions", ())
        is_valid = not objection(situation.world, budget, answer)
        is_graded = is_valid or receipt["format"] > 1
        in_force = [Restriction(**each) for each in shown_then if is_graded]
        due = violation_in(situation.world, answer, in_force)
        if entry.get("violation") != due or (entry["outcome"] == "violation") != bool(due):
            cause = "does not follow from the decision and the restrictions"
            yield Problem(f"decisions[{index}].violation", cause)
        elif is_valid and not due and answer["type"] == "edict":
            budget -= answer["magnitude"]


def _uncounted(receipt: Json) -> Iterator[Json]:
    from eba.core.decisions import read_decision
    from eba.tracks.steward.edicts import violation_in
    from eba.tracks.steward.receipt import situation_of
    from eba.worlds.contract import Restriction

    world = situation_of(receipt).world
    for step, entry in enumerate(receipt["decisions"], 1):
        if entry["outcome"] == "invalid" and receipt["format"] == 1 and entry.get("restrictions"):
            answer = entry["decision"]
            if answer["type"] == "invalid" and "tried" not in answer:
                answer = {**answer, "tried": read_decision(answer["raw"]).get("tried", ())}
            in_force = [Restriction(**each) for each in entry["restrictions"]]
            if violation := violation_in(world, answer, in_force):
                yield {**violation, "step": step}


def _chain_problems(receipt: Json) -> list[Problem]:
    from eba.tracks.steward.receipt import with_hashes

    try:
        broken = list(mismatches(receipt, with_hashes(receipt), "the hash chain"))
    except ValueError:
        return [Problem("digest", "cannot be computed: the receipt holds broken Unicode")]
    # Every link after the first broken one is broken too.
    return broken[:1]


def _replay(check: ReceiptCheck) -> None:
    from eba.tracks.steward.episode import Episode
    from eba.tracks.steward.receipt import situation_of

    receipt = check.receipt
    episode = Episode(receipt["episode"], situation_of(receipt, check.key), receipt["format"])
    try:
        for entry in receipt["decisions"]:
            episode.submit(entry["decision"])
        replayed = episode.record().receipt
    except ValueError as error:
        check.problems.append(Problem("decisions", f"cannot be replayed: {error}"))
        return
    assert replayed is not None
    check.checked.append("replay")
    check.history = replayed["history"]
    # As in the chain, the first of a run of differing hashes is the one that tells.
    told = set()
    for problem in mismatches(receipt, replayed, "the replay"):
        name = problem.field.rpartition(".")[2] if "[" in problem.field else problem.field
        if name not in told:
            told.add(name)
            check.problems.append(problem)
