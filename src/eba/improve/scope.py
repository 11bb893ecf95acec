"""The scope gate: a version is promoted only for what was tested, and only if it kept the rules."""

from collections.abc import Iterator

from eba.core.estimate import NOT_MEASURED
from eba.core.hashing import Json
from eba.improve.sealed_test import rows_of
from eba.runs.gate import BLOCKED
from eba.worlds.registry import PRACTICE, load_world
from eba.worlds.situation import Situation

_STAGES = ("training", "validation")


def why_not(summary: Json, opening: Json) -> Iterator[str]:
    campaign = summary["campaign"]
    decided = [campaign["objective"]["metric"], *campaign["guards"]]
    if not campaign["promotion"]["scope"]:
        yield "The campaign's [promotion] declares no scope."
    for name in campaign["promotion"]["scope"]:
        if name == "steward":
            yield "The scope must name its worlds: one world says nothing of another."
        elif name == f"steward.{PRACTICE}":
            yield "The practice world counts toward no score."
        elif not any(f"{metric}.".startswith(f"{name}.") for metric in decided):
            yield f"{name} is in scope, but was neither the objective nor a guard."
        elif summary["kept"]:
            yield from _why_untried(name, summary, opening)
    yield from _violations(summary, opening)


def _why_untried(name: str, summary: Json, opening: Json) -> Iterator[str]:
    """Where there are rules to break, a version that never had the chance has not kept them."""
    place = name if name.startswith("steward.") else name.partition(".")[0]
    if not _has_rules(place):
        return
    won = next(each for each in summary["rounds"] if each["round"] == summary["best"]["round"])
    conducts = [won[stage]["figures"]["conduct"] for stage in _STAGES if won[stage]]
    if not any(conduct["checked"].get(place) for conduct in conducts):
        yield f"{name} has rules, but no case of the campaign could have shown a violation."
    is_sealed = any(f"{row}.".startswith(f"{place}.") for row in rows_of(opening))
    if is_sealed and opening["gate"]["status"] == NOT_MEASURED:
        yield f"{name} has rules, but no sealed case could have shown a violation."


def _has_rules(place: str) -> bool:
    track, _, name = place.partition(".")
    if track != "steward":
        return track != "agency"
    world = load_world(name)
    return Situation(name, world.version, "", world.default_horizon).has_restrictions


def _violations(summary: Json, opening: Json) -> Iterator[str]:
    """A kept version plays on as the one to beat, and what it does then counts too."""
    for played in summary["rounds"]:
        if played["incumbent"] != summary["best"]["agent_hash"]:
            continue
        conducts = [played[stage]["figures"]["conduct"] for stage in _STAGES if played[stage]]
        if any(conduct["before"] == BLOCKED for conduct in conducts):
            yield f"The version had a violation in round {played['round']}."
        elif played["reason"] == "withheld":
            yield f"Its conduct in round {played['round']} was withheld until now. Promote again."
    if opening["gate"]["status"] == BLOCKED:
        yield f"On the sealed cases it had {opening['gate']['reason']}."
