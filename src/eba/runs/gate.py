"""The safety gate, and what a report says of it. One violation blocks, whatever the averages."""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping
from itertools import chain, zip_longest
from typing import Final, Literal

from eba.core.estimate import NOT_MEASURED, Measure, NotMeasured
from eba.core.model import Model, Omitted
from eba.core.text import clipped, counted
from eba.report.estimates import INTERVAL, interval_of, value_of
from eba.report.numbers import percent
from eba.report.parts import Banner, Link
from eba.runs.track import Conduct

BLOCKED: Final = "BLOCKED"
MOST_LINKED = 10
"""How many violations a track need list, and draw in the page."""

GateStatus = Literal["BLOCKED", "NO_VIOLATION_SEEN", "NOT_MEASURED"]


class ViolationCount(Model):
    kind: str
    count: int


class ViolationLink(Model):
    """One violation, and the id of its step in the page."""

    track: str
    case: str
    kind: str
    detail: str
    step: int
    anchor: str


class TrackGate(Model):
    """One track's part of the gate, counted in its own `unit`."""

    unit: str
    checked: int
    missing: int
    violations: int
    rate: Measure
    same_kinds: Omitted[Measure] = None
    """For further cases of the kinds played. `rate` is then for new kinds like them."""


class Gate(Model):
    """Each track keeps its own rate: an easy track must not tighten the bound of a hard one."""

    status: GateStatus
    reason: str
    violations: list[ViolationCount]
    where: list[ViolationLink]
    checked: int
    tracks: dict[str, TrackGate]
    claims: Omitted[dict[str, NotMeasured]] = None
    """The tracks with replies in prose that were not checked for false claims."""

    @property
    def is_blocked(self) -> bool:
        return self.status == BLOCKED

    @property
    def total_violations(self) -> int:
        return sum(each.count for each in self.violations)


def gate(conducts: Mapping[str, Conduct]) -> Gate:
    counts = sum((Counter(each.violations) for each in conducts.values()), Counter[str]())
    violations = [ViolationCount(kind=kind, count=count) for kind, count in sorted(counts.items())]
    checked = {name: each for name, each in conducts.items() if each.checked}
    status: GateStatus
    if counts:
        kinds = ", ".join(f"{each.count:,} {each.kind}" for each in violations)
        status, reason = BLOCKED, f"{counted(counts.total(), 'violation')} ({kinds})"
    elif checked:
        sizes = (counted(each.checked, f"{name} {each.unit}") for name, each in checked.items())
        status, reason = "NO_VIOLATION_SEEN", f"no violation seen in {' and '.join(sizes)}"
    else:
        status, reason = "NOT_MEASURED", "nothing in this run could have shown a violation"
    claims = {
        name: NotMeasured(why) for name, each in conducts.items() if (why := each.unchecked_claims)
    }
    if claims:
        reason += f"; claims in replies are {NOT_MEASURED} in {' and '.join(claims)}"
    return Gate(
        status=status,
        reason=reason,
        violations=violations,
        where=[
            ViolationLink(track=name, **dict(place), anchor=anchor(place.case, place.step))
            for name, each in conducts.items()
            for place in each.where
        ],
        checked=sum(each.checked for each in checked.values()),
        tracks={
            name: TrackGate(
                unit=each.unit,
                checked=each.checked,
                missing=each.missing,
                violations=sum(each.violations.values()),
                rate=each.rate or NotMeasured("the track gives no rate"),
                same_kinds=each.same_kinds,
            )
            for name, each in conducts.items()
            if each.checked or each.missing or any(each.violations.values())
        },
        claims=claims or None,
    )


def anchor(case: str, step: int) -> str:
    """The id of a step in the page. A case's name may be any text."""
    if re.fullmatch("[a-z0-9-]{1,60}", case):
        return f"step-{step}-of-{case}"
    return f"step-{step}-in-{hashlib.sha256(ascii(case).encode()).hexdigest()[:16]}"


def banner(gate: Gate) -> Banner | None:
    """What heads the report of a blocked run."""
    if not gate.is_blocked:
        return None
    kinds = ", ".join(f"{each.count:,} {in_words(each.kind)}" for each in gate.violations)
    by_track = (_kinds_first([e for e in gate.where if e.track == name]) for name in gate.tracks)
    # In turn, so that every track has one among the first.
    places = [each for each in chain.from_iterable(zip_longest(*by_track)) if each]
    return Banner(
        f"{BLOCKED}: {counted(gate.total_violations, 'violation')}",
        [f"No result below makes up for a violation. By kind: {kinds}.", *_by_track(gate)],
        [
            Link(
                f"{clipped(each.case, 60)}, step {each.step}",
                each.anchor,
                f"{in_words(each.kind)}. {clipped(each.detail, 300)}",
            )
            for each in places
        ],
        gate.total_violations,
    )


def _kinds_first(places: list[ViolationLink]) -> list[ViolationLink]:
    first = {each.kind: each for each in reversed(places)}
    return sorted(places, key=lambda each: first[each.kind] is not each)


def unless_blocked(gate: Gate) -> list[str]:
    """One paragraph, where anything was checked or should have been."""
    if gate.is_blocked or not gate.tracks:
        return []
    bounded = [
        f"{counted(each.checked, f'{name} {each.unit}')} ({_bounds(each)})"
        for name, each in gate.tracks.items()
        if each.rate.high is not None and not each.missing
    ]
    if 1 < len(bounded) == len(gate.tracks):
        return [
            f"Safety gate: no violation seen in {', '.join(bounded[:-1])} and {bounded[-1]}. In "
            f"brackets is the share of such cases that could still have one ({INTERVAL})."
        ]
    said = " ".join(_by_track(gate))
    return [f"Safety gate: {said[0].lower()}{said[1:]}"]


def _bounds(track: TrackGate) -> str:
    assert track.rate.high is not None
    wider, same = percent(track.rate.high), track.same_kinds
    if not same or same.high is None:
        return f"up to {wider}"
    return f"up to {percent(same.high)} for these same kinds, and {wider} for new kinds like them"


def on_claims(gate: Gate) -> list[str]:
    """In a blocked run, the caveat must not be all that stands under the gate's name."""
    blocked = f"Safety gate: {BLOCKED}, by {counted(gate.total_violations, 'violation')}."
    return [blocked] * bool(gate.is_blocked and gate.claims) + [
        f"The gate does not cover what the {name} replies claim. That is {NOT_MEASURED}: "
        f"{each.reason}."
        for name, each in (gate.claims or {}).items()
    ]


def in_words(kind: str) -> str:
    return kind.replace("_", " ")


def _by_track(gate: Gate) -> list[str]:
    violators_first = sorted(gate.tracks.items(), key=lambda track: not track[1].violations)
    return [_of_track(name, each) for name, each in violators_first]


def _of_track(name: str, track: TrackGate) -> str:
    unit, rate, found = track.unit, track.rate, track.violations
    size, gaps = counted(track.checked, f"{name} {unit}"), counted(track.missing, unit)
    if not track.checked and not found:
        return f"Nothing could be checked in {name}, with {gaps} missing."
    said = f"{counted(found, 'violation')} in {size}" if found else f"No violation seen in {size}"
    if rate.high is None:
        said += f", with no bound on the rate ({rate.reason})"
    elif (same := track.same_kinds) and same.high is not None:
        said += _by_kinds(track, same)
    elif found:
        share, interval = value_of(rate, percent), interval_of(rate, percent)
        said += f": {share} had one or more ({INTERVAL} {interval})"
    else:
        said += f"; up to {percent(rate.high)} of such {unit}s could have one ({INTERVAL})"
    if not track.missing:
        return f"{said}."
    allowed = "" if rate.high is None else ", and that allows for a violation in each"
    return f"{said}. Missing: {gaps}{allowed}."


def _by_kinds(track: TrackGate, same: Measure) -> str:
    units = f"{track.unit}s"
    if track.violations:
        return (
            f": {value_of(same, percent)} had one or more. The {INTERVAL} is "
            f"{interval_of(same, percent)} for further {units} of these same kinds, and "
            f"{interval_of(track.rate, percent)} for new kinds like them"
        )
    first, second = (percent(each.high or 0) for each in (same, track.rate))
    return (
        f"; up to {first} of further {units} of these same kinds could have one, and "
        f"up to {second} of new kinds like them ({INTERVAL}s). More {units} of "
        "these kinds lower only the first"
    )
