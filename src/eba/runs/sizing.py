"""The largest plan that fits a cap."""

import io
import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import redirect_stderr, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from eba.agents.meter import Cap
from eba.agents.prices import Prices, in_dollars
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.text import counted
from eba.report.progress import Reporter
from eba.runs.extension import extension_of
from eba.runs.folder import RunFolder
from eba.runs.needs import needs_of
from eba.runs.options import TrackOptions
from eba.runs.plan import Plan
from eba.runs.planning import planned_cases
from eba.runs.reuse import default_folders
from eba.runs.spending import Budget, check_prices, last_metered, models_of, prices_of
from eba.runs.store import read_only
from eba.runs.track import Size, tracks_of

Sizes = Mapping[str, int]
"""By track, in the unit of its `Size`."""

FOR_RETRIES, FOR_ESTIMATES = 1.02, 1.1
"""The room that is left on a model's calls, and on whatever is not known exactly."""


def sized_plan(
    make: Callable[[Sizes], Plan], budget: Budget, out: Path | None, options: TrackOptions
) -> tuple[Plan, Budget]:
    """`make` gives the plan of some sizes, or with none the one that `options` ask for."""
    plan = make({})
    check_prices(plan, budget.prices, budget.cap)
    if not budget.cap or options.situations or getattr(options, "total_situations", None):
        return plan, budget
    # The keys of an earlier run are all that there are.
    may_grow = not getattr(options, "secret_from", None)
    with redirect_stderr(io.StringIO()):  # A plan's notes were given with the first.
        sizes = _sizes_begun(plan, make, budget.cap, out)
        sizes = sizes or _fitting_sizes(plan, make, budget.cap, budget.prices, may_grow=may_grow)
        plan = make(sizes)
    if sizes:
        cases = Counter(case.track for case in planned_cases(plan))
        parts = ", ".join(f"{counted(count, 'case')} of {name}" for name, count in cases.items())
        Reporter().say(f"Planned for {budget.cap}: {parts}.")
    return plan, replace(budget, sizes=sizes)


def _fitting_sizes(
    default: Plan, make: Callable[[Sizes], Plan], cap: Cap, own: Prices, *, may_grow: bool
) -> Sizes:
    """Every track's `default` size is scaled alike, as far as the track has cases."""
    sizes = {track.name: track.size(default) for track in tracks_of(default)}
    unit = max(each.now for each in sizes.values())

    def scaled(to: int) -> Sizes:
        return {name: _within(each.now * to // unit, each) for name, each in sizes.items()}

    @cache
    def needed(to: int) -> tuple[float, float]:
        return _with_room(default if to == unit else make(scaled(to)), own)

    def share_of_cap(to: int) -> float:
        pairs = zip(needed(to), (cap.calls, cap.dollars), strict=True)
        return max(amount / most for amount, most in pairs if most)

    if not share_of_cap(unit):
        return {}  # Nothing costs anything, so the cap sets no size.
    most = max(each.most * unit // each.now + 1 for each in sizes.values()) if may_grow else unit
    guess = unit
    for _ in range(2):
        guess = max(1, min(most, int(guess / share_of_cap(guess))))
    if largest := _largest(lambda to: cap.allows(*needed(to)), guess, most):
        return scaled(largest)
    calls, dollars = needed(1)
    amount = counted(math.ceil(calls), "call") if not cap.allows(calls) else in_dollars(dollars)
    raise EbaError(
        f"no plan fits {cap}: the smallest needs {amount}",
        remedy=f"Raise the cap, name fewer tracks or worlds, or give {flag('situations')} to "
        "play a part now and the rest later.",
    )


def _within(wanted: int, size: Size) -> int:
    return max(size.least, min(size.most, wanted))


def _with_room(plan: Plan, own: Prices) -> tuple[float, float]:
    """The calls and the dollars that a plan should be given."""
    models, prices = models_of(plan), prices_of(plan, own)
    calls, dollars = float(len(models)), 0.0  # Each model is first tried with one call.
    for need in needs_of(plan):
        for_retries = FOR_RETRIES if need.model in models else 1
        calls += need.calls * (FOR_ESTIMATES if need.typical else for_retries)
        if price := prices.get(need.model):
            dollars += price.of(need.tokens_in, need.tokens_out) * FOR_ESTIMATES
    return calls, dollars


def _largest(fits: Callable[[int], bool], guess: int, most: int) -> int:
    """From 1 to `most`, or else 0. Plans are slow to make, so it looks near the guess first."""
    low, high, step = guess, guess + 1, 1
    while low and not fits(low):
        low, high, step = max(0, low - step), low, 2 * step
    while high <= most and fits(high):
        low, high, step = high, min(most + 1, high + step), 2 * step
    return low + bisect_left(range(low + 1, high), True, key=lambda each: not fits(each))


def _sizes_begun(
    default: Plan, make: Callable[[Sizes], Plan], cap: Cap, out: Path | None
) -> Sizes | None:
    """Those of this command's run, if it had the same cap or was stopped by a smaller one.

    It cost more than was estimated, so a plan that grew with the cap would never be finished.
    """
    for folder in [RunFolder(out)] if out else default_folders(default):
        if not folder.store.exists():
            continue
        with suppress(EbaError, OSError), read_only(folder.store) as store:
            last, stored = last_metered(store), store.plan()
            if not (last and stored and last.sizes.keys() == default.tracks.keys()):
                continue
            if last.is_stopped or last.cap == cap:
                plan = store.continued(make(last.sizes))
                # A run that stops when its answer is clear stores only the stage that it reached.
                if not plan.differences_from(stored) or extension_of(plan, store):
                    return last.sizes
    return None
