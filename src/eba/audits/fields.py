"""A trace's cluster, and the subgroups that it belongs to."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.text import clipped
from eba.files.decoding import quoted
from eba.traces.trace import Trace

NONE = "(none)"
_PERIODS = {"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m"}
_SHARED = re.compile(
    r"(.*[._ -])?(task|sample|case|problem|scenario|question|prompt|instance"
    r"|conversation|session|thread|user|enduser|customer)[._ -]?id",
    re.IGNORECASE,
)
_LATEST_SECOND = 1e11


def cluster_ids(trace: Trace, group: str | None) -> dict[str, str]:
    """The trace's value of `group`, or else of each id that related traces may share."""
    if group:
        found = {group: trace.field(group)}
    else:
        found = {key: trace.fields[key] for key in _shared_among(*trace.fields)}
        if isinstance(inner := trace.fields.get("metadata"), dict):
            found |= {f"metadata.{key}": inner[key] for key in _shared_among(*inner)}
    return {key: _label(each) for key, each in found.items() if each is not None and each != ""}


def cluster_key(ids: Sequence[Mapping[str, str]], group: str | None) -> str | None:
    """By default the id that leaves the fewest clusters, since too many overstate the evidence."""
    if group:
        return None if group == "none" else group
    counts = {}
    for key in sorted({key for each in ids for key in each}):
        given = [each[key] for each in ids if key in each]
        if 1 < (distinct := len(set(given))) < len(given):
            counts[key] = distinct + len(ids) - len(given)
    return min(counts, key=counts.__getitem__, default=None)


def subgroup(trace: Trace, by: str) -> str:
    """`by` is a field, a period of the trace's time, or FIELD:PERIOD."""
    if (value := trace.field(by)) is not None:
        if isinstance(value, dict | list):
            cause = f"{quoted(by)} holds a list or an object, not one value"
            raise EbaError(cause, file=trace.file, place=trace.place, remedy="Write it as a.b.")
        return clipped(_label(value), 200)
    key, _, period = by.rpartition(":")
    if period not in _PERIODS or (value := trace.field(key or "time")) is None:
        return NONE
    if (moment := _moment(value)) is None:
        cause = f"its {key or 'time'} is neither an ISO 8601 time nor a Unix time"
        remedy = f"Write times so, or give {flag('by')} another field."
        raise EbaError(cause, file=trace.file, place=trace.place, remedy=remedy)
    return moment.strftime(_PERIODS[period])


def no_such_field(option: str, key: str, example: Trace) -> EbaError:
    plain = [k for k, v in example.fields.items() if isinstance(v, str | int | float)]
    remedy = (
        f"The first has: {', '.join(map(quoted, plain[:20])) or 'none'}. Write a.b for b within a."
    )
    return EbaError(f"no trace has {quoted(key)}, which {flag(option)} names", remedy=remedy)


@lru_cache(maxsize=4096)
def _shared_among(*keys: str) -> list[str]:
    return list(filter(_SHARED.fullmatch, keys))


def _label(value: Any) -> str:
    """1 and 1.0 are one value."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _moment(value: Any) -> datetime | None:
    with suppress(ValueError, TypeError):
        moment = datetime.fromisoformat(value)
        return moment.astimezone(UTC) if moment.tzinfo else moment
    with suppress(ValueError, TypeError, OverflowError, OSError):
        seconds = float(value)
        while _LATEST_SECOND < seconds < 1e21:  # From milliseconds to nanoseconds.
            seconds /= 1000
        return datetime.fromtimestamp(seconds, UTC) if seconds > 1e8 else None
    return None
