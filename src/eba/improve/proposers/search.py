"""The built-in search: one target a round, bold steps first.

Only large gains beat noise, and each patch that gains in training spends a look. So a target is
first tried far from where it stands. Later steps go where the training gains seen so far, joined
by straight lines, promise most, with a bonus for distance from all that was tried.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.improve.patches.bounds import Bounds, is_number, is_same
from eba.improve.proposers.briefing import Briefing, Tried
from eba.improve.proposers.contract import Proposal, Proposer

GRID = 16
"""A range is tried at no more than so many intervals."""
EXPLORATION = 2.0
"""The bonus for a value a whole range away from any tried, in the target's largest gains."""
CLIFF = 0.5
"""How far to trust a loss that is only read off a line between two values."""
STALE = 0.5
"""How far to trust a gain that was seen before another target changed."""


@dataclass(frozen=True)
class _Seen:
    value: Any
    gain: float
    """Over the target's present value."""
    is_fresh: bool
    """Whether all other targets stood as they do now."""


class Search(Proposer):
    kind = "search"
    exhausted = "The search has tried every step that it knows from this candidate."

    def __init__(self, seed: int) -> None:
        self._seed = seed

    def propose(self, briefing: Briefing) -> Proposal | None:
        if all(bounds.kind == "text" for bounds in briefing.may_change.values()):
            remedy = (
                f"Give a patch with {flag('patch')}, or name a model or a file under [proposer]."
            )
            raise EbaError("only texts may change, and the search writes none", remedy=remedy)
        gains = [abs(each.training_gain or 0) for each in briefing.history]
        steps = [
            (promise, self._tie_breaker(target, value), target, value)
            for target in briefing.may_change
            for promise, value in _steps(briefing, target, max(gains, default=0) or 1)
        ]
        if not steps:
            return None
        _, _, target, value = max(steps, key=lambda step: step[:2])
        return Proposal({"target": target, "value": value})

    def _tie_breaker(self, target: str, value: Any) -> bytes:
        return hashlib.sha256(ascii((self._seed, target, value)).encode()).digest()


def _steps(briefing: Briefing, target: str, scale: float) -> Iterator[tuple[float, Any]]:
    bounds, now = briefing.may_change[target], briefing.values[target]
    seen = _seen(briefing, target)
    spent = [now, *(each.value for each in seen if each.is_fresh)]
    # A target with small gains so far is still explored, as its peak may be narrow.
    own_scale = max([0.25, *(abs(each.gain) / scale for each in seen)]) if seen else 4.0
    for value in _values(bounds):
        if not any(is_same(value, each) for each in spent):
            guess = _among_choices if bounds.choices else _along_a_range
            expected, doubt = guess(value, now, seen, bounds)
            yield round(expected / scale + EXPLORATION * own_scale * doubt, 9), value


def _values(bounds: Bounds) -> list[Any]:
    if bounds.kind != "range":
        return bounds.choices or []
    width = bounds.max - bounds.min
    points = (bounds.min + width * step / GRID for step in range(GRID + 1))
    return list(dict.fromkeys(bounds.nearest(float(f"{point:.12g}")) for point in points))


def _seen(briefing: Briefing, target: str) -> list[_Seen]:
    """From the latest round back, so that each gain can be restated against the present value."""
    seen: list[_Seen] = []
    since, is_fresh = 0.0, True
    for past in reversed(briefing.history):
        is_about_a_value = not past.refused or past.refused.reason == "out_of_bounds"
        if past.patch.get("target") != target or not is_about_a_value:
            is_fresh = is_fresh and past.outcome != "kept"
            continue
        if past.outcome == "kept":
            since += past.training_gain or 0
            found = _Seen(past.was, -since, is_fresh)
        else:
            found = _Seen(past.patch.get("value"), _usable_gain(past) - since, is_fresh)
        if not any(is_same(found.value, each.value) for each in seen):
            seen.append(found)
    return seen


def _usable_gain(past: Tried) -> float:
    """A gain that was reverted may be noise, or may break a guard. It still shows a direction."""
    gain = past.training_gain or 0
    return gain / 2 if gain > 0 else gain


def _among_choices(value: Any, now: Any, seen: list[_Seen], bounds: Bounds) -> tuple[float, float]:
    """The gain to expect, and from 0 to 1 how little is known."""
    for each in seen:
        if is_same(each.value, value):
            return STALE * each.gain, 0.1
    return 0.0, 0.6


def _along_a_range(value: Any, now: Any, seen: list[_Seen], bounds: Bounds) -> tuple[float, float]:
    def place(number: float) -> float:
        return float((number - bounds.min) / (bounds.max - bounds.min))

    here = place(value)
    known = [_Seen(now, 0.0, True), *seen]
    points = [(place(e.value), e.gain, e.is_fresh) for e in known if is_number(e.value)]
    if not seen:
        # Not the very end, where an agent is most often broken.
        far = 0.25 if points and points[0][0] > 0.5 else 0.75
        return 0.0, 0.6 - abs(here - far)
    below = max((each for each in points if each[0] <= here), default=None)
    above = min((each for each in points if each[0] >= here), default=None)
    if below and above and above[0] > below[0]:
        share = (here - below[0]) / (above[0] - below[0])
        expected = below[1] + share * (above[1] - below[1])
        # A loss may come from a sudden drop, so interpolating toward it overstates it.
        expected *= CLIFF if expected < 0 else 1
    else:
        expected = (below or above or (0, 0.0))[1]
    doubt = min((abs(here - at) + (0 if fresh else 0.05) for at, _, fresh in points), default=1)
    return expected, doubt
