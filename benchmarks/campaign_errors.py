"""The error rates and power in docs/improving-method.md.

Its argument is a stochastic agent's run, whose episodes make the real pools.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support import simulated_campaigns as simulated
from support.comparing import Pool

from eba.comparing.runs import read_run

metrics = read_run(Path(sys.argv[1])).metrics
real = {each.name: simulated.Setting(Pool.of(each)) for each in metrics}
for name, setting in (simulated.settings() | real).items():
    fresh, reused = (simulated.noise_kept(setting, reused=each) for each in (False, True))
    naive = simulated.noise_kept(setting, reused=False, keeps=simulated.if_better)
    print(f"{name}: noise kept {fresh:.1%} fresh, {reused:.1%} reused, {naive:.1%} naive")
    if setting.patched is None:
        twice, sizes = simulated.kept_at_advised_size(setting, pilots=250)
        once, _ = simulated.kept_at_advised_size(setting, times=1, pilots=250)
        print(f"  kept {twice:.1%} at {sizes}; of the smallest gain {once:.1%}")
again, more = simulated.kept_at_advised_size(simulated.settings()["normal"], reused=True)
print(f"normal, reused: kept {again:.1%} at {more}")
for allows in (True, False):
    share = simulated.overfitted(allows_for_reuse=allows)
    print(f"learning the reused cases, {'this rule' if allows else 'equal shares'}: {share:.1%}")
