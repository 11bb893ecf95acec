"""How many situations each world of a run gets."""

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from statistics import median_low

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.limits import MOST_CASES
from eba.runs.planning import check_whole_number
from eba.tracks.steward.options import StewardOptions
from eba.tracks.steward.scales import Scale

DEFAULT_TOTAL = {"standard": 100, "hard": 300}
DEFAULT_UNTIL_CLEAR = 300
WITHOUT_A_SCALE = 100
"""The default for each world, where the run can have no summary."""
FIRST_LOOK, GROWTH = 24, 1.1

Scales = Mapping[str, Scale | None]


def sizes_of(options: StewardOptions, scales: Scales, tier: str) -> dict[str, int]:
    if options.situations:
        if options.total_situations:
            raise EbaError(
                f"{flag('situations')} and {flag('total_situations')} both give the run's size",
                remedy="Leave out one of them.",
            )
        return dict.fromkeys(scales, options.situations)
    if not (options.total_situations or all(scales.values())):
        return dict.fromkeys(scales, WITHOUT_A_SCALE)
    shares = shares_of(scales)
    default = DEFAULT_UNTIL_CLEAR if options.stop_when_clear else DEFAULT_TOTAL[tier]
    total = options.total_situations or default
    least = sum(shares.values()) if options.stop_when_clear else len(scales)
    check_whole_number(flag("total_situations"), total, least, MOST_CASES // options.repeats)
    return shared_out(max(looks(total, shares)) if options.stop_when_clear else total, shares)


def shares_of(scales: Scales) -> dict[str, int]:
    """In proportion to the worst loss, so that no one world's widens the summary's interval."""
    losses = {name: -each.worst / each.reference_gain for name, each in scales.items() if each}
    if len(losses) < len(scales):
        return dict.fromkeys(scales, 1)
    usual = median_low(losses.values())
    return {name: max(1, round(loss / usual)) for name, loss in losses.items()}


def shared_out(total: int, shares: Mapping[str, int]) -> dict[str, int]:
    """By Adams's method, so that every world gets one, and none loses any as the total grows."""
    rounds, rest = divmod(total, sum(shares.values()))
    sizes = {name: rounds * share for name, share in shares.items()}
    for _ in range(rest):
        sizes[min(sizes, key=lambda name: Fraction(sizes[name], shares[name]))] += 1
    return sizes


def looks(most: int, shares: Mapping[str, int]) -> Iterator[int]:
    """The totals at which a run may stop. Each is of whole rounds, as its interval requires."""
    size = sum(shares.values())
    last = max(1, most // size)
    rounds = math.ceil(FIRST_LOOK / size)
    while rounds < last:
        yield rounds * size
        rounds = math.ceil(rounds * GROWTH)
    yield last * size
