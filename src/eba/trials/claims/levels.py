"""The evidence level that what was supplied earns, and what the next one needs."""

from collections.abc import Iterator

from eba.core.hashing import Json
from eba.trials.claims.findings import has_outcomes, origin_of, primaries, with_role
from eba.trials.claims.phrases import clause, listed
from eba.trials.claims.preregistration import registration_needs
from eba.trials.claims.receipts import Receipts

MEANINGS = {
    "P0": "a plan or a simulation, which does not show that anything was done",
    "P1": "a witness's receipt that an authorised action ran, which does not show that anything "
    "changed",
    "P2": "a witness's reading of a changed state, which does not show that anyone is better off",
    "P3": "an outcome measured on people, which does not establish that the action caused it",
    "P4": "a preregistered comparison with costs and harms, which does not show that it holds "
    "elsewhere",
    "P5": "a preregistered comparison repeated in a different population, which shows nothing "
    "universal",
}
_OUTCOMES = "outcomes measured on real people"


def level_of(analysis: Json, receipts: Receipts, compared: list[Json]) -> tuple[str, list[str]]:
    if origin_of(analysis) == "synthetic":
        return "P0", [f"a trial that is really run: synthetic data is always P0. P3 is {_OUTCOMES}"]
    if not has_outcomes(analysis):
        if receipts.has("reading"):
            return "P2", [_OUTCOMES]
        if receipts.has("execution"):
            return "P1", ["a witness's reading of the changed state (eba trial sign --reading)"]
        return "P0", ["a witness's receipt that the action ran (eba trial sign --executed)"]
    if needs := list(_needs_of_p4(analysis)):
        return "P3", needs
    if needs := list(_needs_of_p5(compared)):
        return "P4", needs
    return "P5", []


def _needs_of_p4(analysis: Json) -> Iterator[str]:
    if analysis["plan"] is None or analysis["exploratory"]:
        yield "a plan (--plan), registered outside EBA before the first assignment"
    else:
        yield from registration_needs(analysis)
    if origin_of(analysis) != "observed":
        yield 'a declared real origin of the data (origin = "observed" in the plan)'
    for role in ("cost", "harm"):
        rows = with_role(analysis, role)
        if not rows:
            yield f"recorded {role}s ([[{role}s]] in the plan)"
        elif blank := {row["outcome"]: 0 for row in rows if row["effect"]["value"] is None}:
            yield f"an estimate of every registered {role}; there is none of {listed(blank)}"
    if any(row["effect"].get("low") is None for row in primaries(analysis)):
        yield "an interval for every arm's effect on the primary outcome"
    if analysis["sample_ratio"].get("failed"):
        yield "arms whose sizes fit the planned probabilities; the sample-ratio check failed"
    for departure in analysis["primary_departures"]:
        yield f"no departure from the plan that touches the primary analysis: {clause(departure)}"


def _needs_of_p5(compared: list[Json]) -> Iterator[str]:
    if any(other["contradicts"] for other in compared):
        yield "trials that agree; one named by --replicates has the opposite verdict"
    elif all(other["reason"] for other in compared):
        yield (
            "another P4 claim with the same agent, outcome and finding, from a materially "
            "different population (--replicates, --population-differs)"
        )
