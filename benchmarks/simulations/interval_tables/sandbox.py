"""The difference that an agent makes in a sandbox."""

import math
from functools import partial

from scipy import stats
from support import sandbox_samples as samples
from support.textbook import paired_t

from interval_tables import Row

SKEWED_MEAN = stats.lognorm(1, scale=math.exp(2)).expect(lambda amount: min(amount, 100))
# Its name, its draw, the true difference, its sizes, whether it is awkward, and its upper limit.
DATA = [
    ("Fixes all, worth about 30", partial(samples.fixes, 1), -30, (10, 20), False, 100),
    ("Fixes 80%", partial(samples.fixes, 0.8), -24, (20, 30), False, 100),
    ("Fixes 5%", partial(samples.fixes, 0.05), -1.5, (30,), True, 100),
    ("Doubles half", partial(samples.doubles, 0.5), 15, (20,), False, 100),
    ("Gains 7, with a deviation of 10", samples.noisy, -7, (20, 100), False, 100),
    ("Gains 5, but loses 95 in 1 of 20", samples.disasters, 0, (20, 100), True, 100),
    ("Costs 5, but averts 100 in 1 of 20", samples.averts, 0, (20, 100), True, 100),
    ("Fixes lognormal amounts", samples.skewed, -SKEWED_MEAN, (20, 100), True, 100),
    ("Yes/no, from 70% to 20%", partial(samples.yes_or_no, 0.7, 0.2), -0.5, (20, 50), False, 1),
    ("Yes/no, from 6% to 2%", partial(samples.yes_or_no, 0.06, 0.02), -0.04, (30,), True, 1),
    ("Fixes 70%, in unequal clusters", samples.in_clusters, -21, (6, 30), True, 100),
]


def rows(has_limits):
    return [
        Row(
            f"{name}; {size}",
            partial(draw, size),
            partial(samples.interval, (0, most) if has_limits else None),
            paired_t,
            truth,
            null=0,
            awkward=awkward,
        )
        for name, draw, truth, sizes, awkward, most in DATA
        for size in sizes
    ]


TABLES = {"sandbox": rows(True), "sandbox-without-limits": rows(False)}
