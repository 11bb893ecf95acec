"""The error rates and power in docs/comparing.md.

Its arguments are a stochastic agent's run, and optionally the names of some pools.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))

from support import comparing

from eba.comparison.runs import read_run

real = {each.name: comparing.Pool.of(each) for each in read_run(Path(sys.argv[1])).metrics}
for name, pool in (real | comparing.awkward_pools()).items():
    if name in sys.argv[2:] or not sys.argv[2:]:
        false = comparing.false_winners([pool], 100, repeats=(1, 4))
        caught, size = comparing.caught_at_advised_size(pool, 20, pilots=50)
        print(f"{name}: {false:.1%} false winners; {caught:.1%} caught at {size:.0f}", flush=True)
