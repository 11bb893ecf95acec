"""Whether a trial repeats another's finding in a different population."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path

from eba.core.hashing import Json
from eba.runs.welfare import read_claim
from eba.trials.claims.claim import primaries
from eba.trials.plans.plan import NO_ACTION

BY_CHANCE = 0.001
"""How seldom a distinct trial of the same size and true mean may have an arm's very total."""
_FINEST_STEP = 10_000


def why_a_copy(one: Json, other: Json, *, distinct: bool = False) -> str | None:
    """Words that lead up to the other claim's name. With `distinct`, no figures are compared."""
    if one["data"]["hash"] == other["data"]["hash"]:
        return "rests on the same data as"
    if distinct:
        return None
    if set(_results(one)) & set(_results(other)):
        return "has exactly the same result as"
    if set(_telling_arms(one)) & set(_telling_arms(other)):
        return "has an arm with exactly the same size and mean as"
    return None


def _numeric(claim: Json) -> list[Json]:
    """Counts of yes and no can agree by chance."""
    return [row for row in primaries(claim) if row["kind"] == "number" and row["effect"].get("se")]


def _results(claim: Json) -> Iterator[tuple[int, str]]:
    """As t-values, which outlast saving the file again, shuffling it and changing the unit."""
    for effect in (row["effect"] for row in _numeric(claim)):
        if effect["value"]:
            yield effect["n"], f"{effect['value'] / effect['se']:.6e}"


def _telling_arms(claim: Json) -> Iterator[tuple[int, float]]:
    """The size and mean of each arm whose outcomes are too fine for both to recur by chance."""
    sizes = {arm["arm"]: arm["analysed"] for arm in claim["flow"]["arms"]}
    # Claims of release 0.1.0 do not say which values were read.
    coarse = {each["outcome"] for each in claim["data"].get("outcomes", ()) if each.get("values")}
    for row in _numeric(claim):
        for arm, mean in (NO_ACTION, row["control_mean"]), (row["arm"], row["arm_mean"]):
            size = sizes.get(arm)
            if isinstance(size, int) and mean is not None and row["outcome"] not in coarse:
                step = 1 / Fraction(size * mean).limit_denominator(_FINEST_STEP).denominator
                # Two totals differ by about the size times the effect's error.
                if step <= BY_CHANCE * math.sqrt(2 * math.pi) * size * row["effect"]["se"]:
                    yield size, mean


def compare_with(paths: Sequence[Path], analysis: Json, difference: str | None) -> list[Json]:
    """For each earlier claim, the `reason` why it does not count, or None."""
    compared = []
    for path in paths:
        other = read_claim(path)
        incomparable = _why_incomparable(analysis, other)
        pairs = [] if incomparable else _verdicts(analysis, other)
        reason = incomparable or _why_no_repeat(pairs) or _why_alike(analysis, other, difference)
        compared.append(
            {
                "claim": other["digest"],
                "population": other["claim"]["population"],
                "headline": other["claim"]["headline"],
                "found_harm": not incomparable and bool(other["claim"]["harms_found"]),
                "contradicts": any({*pair} == {"benefit", "harm"} for pair in pairs),
                "difference": difference,
                "reason": reason,
            }
        )
    return compared


def _why_incomparable(analysis: Json, other: Json) -> str | None:
    if other["evidence_level"] not in ("P4", "P5"):
        return f"it is at {other['evidence_level']}, below P4"
    if not analysis["plan"] or not primaries(analysis):
        return "this analysis lacks a plan or outcomes"
    if why := why_a_copy(analysis, other):
        return f"it {why} this trial"
    if _names_of(analysis["plan"]) & _names_of(other["plan"]):
        return "it has the same plan or the same outside registration, so it is the same trial"
    agent = analysis["plan"]["content"]["agent"]["hash"]
    if agent is None or agent != other["claim"]["agent_hash"]:
        return "the two plans do not name the same agent's hash"
    ours, theirs = primaries(analysis)[0], primaries(other)[0]
    if any(_plain(ours[k]) != _plain(theirs[k]) for k in ("outcome", "unit", "kind", "better")):
        return "its primary outcome has another name, unit, kind or direction"
    return None


def _names_of(plan: Json) -> set[str]:
    return {plan["hash"], *(_plain(f"{o['registry']} {o['id']}") for o in plan["outsides"])}


def _verdicts(analysis: Json, other: Json) -> list[tuple[str, str]]:
    """Of the same arms. Where there are several, an arm is known by its name."""
    ours, theirs = ({row["arm"]: row["verdict"] for row in primaries(a)} for a in (analysis, other))
    if len(ours) == len(theirs) == 1:
        return list(zip(ours.values(), theirs.values(), strict=True))
    return [(verdict, theirs.get(arm, "untried")) for arm, verdict in ours.items()]


def _why_no_repeat(pairs: list[tuple[str, str]]) -> str | None:
    """The level stands over the whole claim, so every finding in it must be a repeat."""
    for ours, theirs in pairs:
        if ours != "inconclusive" and ours != theirs:
            return f"the verdict is {ours} here and {theirs} there"
    if all(ours == "inconclusive" for ours, _ in pairs):
        return "this trial is inconclusive, so it repeats no finding"
    return None


def _why_alike(analysis: Json, other: Json, difference: str | None) -> str | None:
    if _plain(analysis["plan"]["content"]["population"]) == _plain(other["claim"]["population"]):
        return "the two plans name the same population"
    if not difference:
        return "no material difference between the populations is declared (--population-differs)"
    return None


def _plain(text: str | None) -> str:
    return " ".join((text or "").casefold().split()).rstrip(".")
