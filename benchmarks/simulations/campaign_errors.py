"""The error rates and power in docs/improving-method.md.

Its arguments are a stochastic agent's run, whose episodes make the real pools, and optionally
some of the parts: noise, power, held-out, attack.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))

from support import simulated_campaigns as simulated
from support.comparing import Pool

from eba.comparison.runs import read_run

parts = sys.argv[2:] or ["noise", "power", "held-out", "attack"]
metrics = read_run(Path(sys.argv[1])).metrics
settings = {each.name: simulated.Setting(Pool.of(each)) for each in metrics} | simulated.settings()

if "noise" in parts:
    for name, setting in settings.items():
        fresh, reused = (simulated.noise_kept(setting, reused=each) for each in (False, True))
        naive = simulated.noise_kept(setting, reused=False, keeps=simulated.if_better)
        print(f"{name}: noise kept {fresh:.1%} fresh, {reused:.1%} reused, {naive:.1%} naive")
if "power" in parts:
    for name, setting in settings.items():
        if setting.patched is None:
            kept, sizes = simulated.kept_at_advised_size(setting, pilots=250)
            print(f"{name}: {kept:.1%} kept at {sizes}")
    for name, changes in {"smallest gain": {"times": 1}, "reused": {"reused": True}}.items():
        kept, sizes = simulated.kept_at_advised_size(settings["normal"], pilots=250, **changes)
        print(f"normal, {name}: {kept:.1%} kept at {sizes}")
if "held-out" in parts:
    for name, setting in simulated.held_out().items():
        kept, sizes = simulated.kept_at_advised_size(setting, pilots=100, campaigns=1000)
        print(f"{name}: {kept:.1%} kept at {sizes}")
if "attack" in parts:
    for name, allows, count in (("this rule", True, 5000), ("equal shares", False, 500)):
        kept = simulated.overfitted(allows_for_reuse=allows, campaigns=count)
        print(f"learning the reused cases, {name}: {kept:.1%}")
