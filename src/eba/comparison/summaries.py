"""One metric over several of a track's, which have units that make them comparable."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from eba.runs.metrics import SUMMARY, Metric, Reading

Pair = tuple[Metric, Metric]


def summaries_of(shared: Sequence[Pair], margins: Mapping[str, float]) -> Iterator[Pair]:
    """Before and after, for each track with several metrics that decide, if all have a unit."""
    by_track: dict[str, list[Pair]] = {}
    for pair in shared:
        if pair[1].decides:
            by_track.setdefault(pair[1].name.partition(".")[0], []).append(pair)
    for track, pairs in by_track.items():
        if len(pairs) > 1 and all(after.unit for _, after in pairs):
            before, after = (summary(track, side, margins) for side in zip(*pairs, strict=True))
            yield before, after


def summary(track: str, parts: Sequence[Metric], margins: Mapping[str, float]) -> Metric:
    """Each part counts once. Their cases are pooled, so it allows for one unmet loss in all."""
    units = {part.name: part.unit or 1 for part in parts}
    cases = {part.name: len({each.case for each in part.readings}) for part in parts}
    factors = {name: fmean(cases.values()) / cases[name] / unit for name, unit in units.items()}
    readings = [
        Reading(f"{p.name} {r.case}", f"{p.name} {r.cluster}", k * r.least, k * r.most)
        for p, k in zip(parts, factors.values(), strict=True)
        for r in p.readings
    ]
    return replace(
        parts[0],
        name=f"{track}.{SUMMARY}",
        widest=max(part.widest * factors[part.name] for part in parts),
        margin=float(f"{fmean(margins[name] / unit for name, unit in units.items()):.2g}"),
        readings=readings,
        situations=max(part.situations for part in parts),
        faults=None,
        unit=None,
        parts=tuple(units),
    )
