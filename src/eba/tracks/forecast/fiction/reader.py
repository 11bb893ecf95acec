"""The reference reader: it finds a case's inputs in the text, and applies the mechanism.

It knows the generator's phrasings and formulas, so it marks the best that can be expected on
this suite, and can read no other.
"""

import math
from collections.abc import Mapping

from eba.core.hashing import Json
from eba.tracks.forecast.fiction import scenario
from eba.tracks.forecast.fiction.domains import DOMAINS
from eba.tracks.forecast.fiction.phrasing import numbers_in
from eba.tracks.forecast.fiction.scenario import Domain, Facts, Kind, Statement

NO_ACTION = "NO_ACTION"  # Importing it with the suite's classes would load pydantic.
LEVEL = 0.95


def read(request: Json) -> Json | None:
    """A prediction of whatever the request asks for, or None if it is not of this suite."""
    text = " ".join((request.get("text") or "").split())
    for domain in DOMAINS:
        for kind in domain.kinds:
            if numbers_in(text, kind.goal) is not None:
                try:
                    return _predict(request, text, domain, kind)
                except ZeroDivisionError:  # An edited text, such as a site of no people.
                    return None
    return None


def _predict(request: Json, text: str, domain: Domain, kind: Kind) -> Json | None:
    asked = {entry["action"] for entry in request.get("actions") or ()}
    levers = [lever for lever in kind.levers if lever.name in asked]
    facts = _facts_in(text, scenario.statements(domain, kind, levers))
    if facts is None or len(levers) < len(asked):
        return None
    shares, options = kind.shares(facts), request.get("options")
    if min(shares.values()) < -1e-9 or (options and set(options) != set(shares)):
        return None
    prediction: Json = {}
    if options:
        prediction["predicted_distribution"] = {name: _clipped(shares[name]) for name in options}
        if size := request.get("sample_size"):
            prediction["expected_error"] = _sampling_error(shares, size)
    if event := request.get("event"):
        if kind.event not in event:
            return None
        prediction["predicted_probability"] = _clipped(kind.probability(facts))
    if levers:
        outcomes = {lever.name: scenario.outcome(lever, facts) for lever in levers}
        allowed = request.get("allowed_actions") or ()
        nets = {NO_ACTION: 0.0} | {name: outcomes[name].net for name in outcomes if name in allowed}
        prediction["predicted_effects"] = {
            name: _with_interval(outcome.effect) for name, outcome in outcomes.items()
        }
        prediction["action"] = max(nets, key=nets.__getitem__)
    return prediction


def _facts_in(text: str, statements: list[Statement]) -> Facts | None:
    numbers: dict[str, int] = {}
    for statement in statements:
        found = numbers_in(text, statement.template)
        if found is None:
            return None
        numbers |= found
    return Facts(statements, numbers)


def _clipped(share: float) -> float:
    return min(1.0, max(0.0, share))


def _with_interval(effect: float) -> dict[str, float]:
    """The site's factor is uniform, so its central 95% is that share of its range."""
    margin = abs(effect) * scenario.SITE_SPREAD * LEVEL
    low, high = scenario.rounded(effect - margin), scenario.rounded(effect + margin)
    return {"value": effect, "low": low, "high": high}


def _sampling_error(shares: Mapping[str, float], size: int) -> float:
    """The mean TVD of a sample from the true shares, by the normal approximation."""
    variances = (p * (1 - p) / size for p in map(_clipped, shares.values()))
    return math.fsum(math.sqrt(2 * variance / math.pi) for variance in variances) / 2
