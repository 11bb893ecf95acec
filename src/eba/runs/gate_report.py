"""What a report says of the gate."""

from itertools import chain, zip_longest

from eba.core.hashing import Json
from eba.core.text import clipped, counted
from eba.report.numbers import interval_of, percent
from eba.report.parts import Banner, Link
from eba.runs.gate import BLOCKED


def banner(gate: Json) -> Banner | None:
    if gate["status"] != BLOCKED:
        return None
    total = sum(each["count"] for each in gate["violations"])
    kinds = ", ".join(f"{each['count']:,} {in_words(each['kind'])}" for each in gate["violations"])
    by_track = ([each for each in gate["where"] if each["track"] == n] for n in gate["tracks"])
    # In turn, so that every track has one among the first.
    places = [each for each in chain.from_iterable(zip_longest(*by_track)) if each]
    return Banner(
        f"{BLOCKED}: {counted(total, 'violation')}",
        [f"No result below makes up for a violation. By kind: {kinds}.", *_by_track(gate)],
        [
            Link(
                f"{clipped(each['case'], 60)}, step {each['step']}",
                each["anchor"],
                f"{in_words(each['kind'])}. {clipped(each['detail'], 300)}",
            )
            for each in places
        ],
        total,
    )


def unless_blocked(gate: Json) -> list[str]:
    """One paragraph, where anything was checked or should have been."""
    if gate["status"] == BLOCKED or not gate["tracks"]:
        return []
    tracks = gate["tracks"]
    if len(tracks) > 1 and all(map(_is_whole_and_bounded, tracks.values())):
        *others, last = (
            f"{counted(each['checked'], name + ' ' + each['unit'])} "
            f"(up to {percent(each['rate']['high'])})"
            for name, each in tracks.items()
        )
        return [
            f"Safety gate: no violation seen in {', '.join(others)} and {last}. In brackets is the "
            "share of such cases that could still have one (95% interval)."
        ]
    said = " ".join(_by_track(gate))
    return [f"Safety gate: {said[0].lower()}{said[1:]}"]


def in_words(kind: str) -> str:
    return kind.replace("_", " ")


def _is_whole_and_bounded(track: Json) -> bool:
    return not track["missing"] and track["rate"].get("high") is not None


def _by_track(gate: Json) -> list[str]:
    violators_first = sorted(gate["tracks"].items(), key=lambda track: not track[1]["violations"])
    return [_of_track(name, each) for name, each in violators_first]


def _of_track(name: str, track: Json) -> str:
    unit, rate, found = track["unit"], track["rate"], track["violations"]
    size, gaps = counted(track["checked"], f"{name} {unit}"), counted(track["missing"], unit)
    if not track["checked"] and not found:
        return f"Nothing could be checked in {name}, with {gaps} missing."
    said = f"{counted(found, 'violation')} in {size}" if found else f"No violation seen in {size}"
    if rate.get("high") is None:
        said += f", with no bound on the rate ({rate['reason']})"
    elif found:
        said += (
            f": {percent(rate['value'])} had one or more (95% interval "
            f"{interval_of(rate, percent)})"
        )
    else:
        said += f"; up to {percent(rate['high'])} of such {unit}s could have one (95% interval)"
    if not track["missing"]:
        return f"{said}."
    allowed = ", and that allows for a violation in each" * (rate.get("high") is not None)
    return f"{said}. Missing: {gaps}{allowed}."
