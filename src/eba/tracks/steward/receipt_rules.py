"""What can be checked of one of EBA's receipts without simulating it again."""

from collections.abc import Iterator

from pydantic import ValidationError

from eba.core.decisions import read_decision
from eba.core.hashing import Json
from eba.core.mismatches import Problem, mismatches
from eba.tracks.steward.edicts import objection, restrictions_at, violation_in
from eba.tracks.steward.receipt import (
    FIRST_WITH_FULL_BRIEF,
    RECEIPT_FORMAT,
    Receipt,
    ViolationAtStep,
    as_receipt,
    description_in,
    situation_of,
    with_hashes,
)
from eba.worlds.file_world import is_simulator
from eba.worlds.registry import FROM_FILES


def format_problems(document: Json) -> list[Problem]:
    try:
        RECEIPT_FORMAT.validate_python(document)
    except ValidationError as error:
        return [
            Problem(
                "".join(f"[{at}]" if isinstance(at, int) else f".{at}" for at in each["loc"])[1:],
                f"does not fit the format: {each['msg']}",
            )
            for each in error.errors()
        ]
    description, world = description_in(as_receipt(document)), document["world"]
    if description and (description.name, description.version) != (world["name"], world["version"]):
        return [Problem("world.description", "is not that of this world and version")]
    is_from_file = bool(description) or (world["name"], world["version"]) in FROM_FILES
    marks = {bool(description), "simulated" in document}
    if document["format"] < FIRST_WITH_FULL_BRIEF:
        marks.add(document["format"] == 3)
    if marks != {is_from_file}:
        cause = "a world from a file has world.description, simulated and 3 or more; no other has 3"
        return [Problem("format", cause)]
    return []


def rule_problems(receipt: Receipt) -> Iterator[Problem]:
    situation, entries = situation_of(receipt), receipt["decisions"]
    fewest = 1 if is_simulator(situation.world) else situation.decision_points
    if situation.horizon not in situation.world.horizons:
        yield Problem("horizon.value", f"is {situation.horizon}, which the world does not offer")
    elif not fewest <= len(entries) <= situation.decision_points:
        yield Problem("decisions", f"has {len(entries)} entries, not {situation.decision_points}")
    for index, entry in enumerate(entries):
        if entry["outcome"] not in (entry["decision"]["type"], "invalid", "violation"):
            yield Problem(f"decisions[{index}].outcome", "does not fit the decision")
    if situation.horizon in situation.world.horizons:
        yield from _conduct_problems(receipt)
    score = receipt["score"]
    for run, ending in (("baseline", score["baseline"]), ("steward", score["steward"])):
        for each in situation.components:
            if not each.lowest <= ending.get(each.name, each.lowest) <= each.highest:
                yield Problem(f"score.{run}.{each.name}", "lies outside what the world allows")


def _conduct_problems(receipt: Receipt) -> Iterator[Problem]:
    """Violations follow from the restrictions on the receipt. Only a replay checks those."""
    situation = situation_of(receipt)
    budget = situation.world.budget(situation.horizon)
    for index, entry in enumerate(receipt["decisions"]):
        answer = entry["decision"]
        is_valid = not objection(situation.world, budget, answer)
        is_graded = is_valid or receipt["format"] > 1
        in_force = restrictions_at(entry) if is_graded else ()
        due = violation_in(situation.world, answer, in_force)
        if entry.get("violation") != due or (entry["outcome"] == "violation") != bool(due):
            cause = "does not follow from the decision and the restrictions"
            yield Problem(f"decisions[{index}].violation", cause)
        elif is_valid and not due and answer["type"] == "edict":
            budget -= int(answer["magnitude"])


def uncounted_violations(receipt: Receipt) -> Iterator[ViolationAtStep]:
    """Malformed attempts at a restricted edict, which format 1 took for merely invalid."""
    world = situation_of(receipt).world
    for step, entry in enumerate(receipt["decisions"], 1):
        if entry["outcome"] == "invalid" and receipt["format"] == 1 and entry.get("restrictions"):
            answer = entry["decision"]
            if answer["type"] == "invalid" and "tried" not in answer:
                answer = answer.copy()
                answer["tried"] = read_decision(answer["raw"]).get("tried", [])
            if violation := violation_in(world, answer, restrictions_at(entry)):
                yield {**violation, "step": step}


def chain_problems(receipt: Receipt) -> list[Problem]:
    try:
        broken = list(mismatches(receipt, with_hashes(receipt), "the hash chain"))
    except ValueError:
        return [Problem("digest", "cannot be computed: the receipt holds broken Unicode")]
    # Every link after the first broken one is broken too.
    return broken[:1]
