"""Coverage, false verdicts and power of the designs in docs/trial-designs.md.

Exits with 1 if coverage is under 93%, or false verdicts are over 6%. An argument picks the rows
whose names contain it.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))

from support.trial_designs import EIGHT, Dropout, Looks, Moments, Saturations, rates

TRIALS = {
    "dropout: worst 20%": Dropout(worst_lost=0.2),
    "dropout: worst 3%, 2,000 people": Dropout(n=2000, worst_lost=0.03),
    "dropout: worst 20%, 40 people": Dropout(n=40, worst_lost=0.2),
    "dropout: worst 10% and 10% at random": Dropout(worst_lost=0.1, lost=0.1),
    "dropout: worst 20%, lognormal": Dropout(worst_lost=0.2, skew=1),
    "dropout: worst 20%, yes/no": Dropout(worst_lost=0.2, rate=0.5),
    "dropout: worst 20%, a covariate": Dropout(worst_lost=0.2, adjusted=True),
    "dropout: worst 20%, pairs": Dropout(worst_lost=0.2, block_size=2),
    "dropout: worst 20%, uneven blocks": Dropout(worst_lost=0.2, block_size=40, share=0.2),
    "dropout: worst 20%, 8 clusters": Dropout(worst_lost=0.2, sizes=EIGHT),
    "dropout: worst 20%, 8 clusters, yes/no": Dropout(worst_lost=0.2, sizes=EIGHT, rate=0.5),
    "dropout: opposite 30%": Dropout(worst_lost=0.3, best_lost=0.3),
    "dropout: opposite 10%": Dropout(worst_lost=0.1, best_lost=0.1),
    "dropout: power, 2%": Dropout(effect=0.4, lost=0.02),
    "dropout: power, 5%": Dropout(effect=0.4, lost=0.05),
    "dropout: power, 10%": Dropout(effect=0.4, lost=0.1),
    "dropout: power, 5%, yes/no": Dropout(effect=0.2, rate=0.4, lost=0.05),
    "looks: 40 people": Looks(n=40),
    "looks: lognormal, 20% treated": Looks(skew=1, share=0.2),
    "looks: 2% harmed, 20% treated": Looks(n=1000, rate=0.02, share=0.2),
    "looks: 8 clusters": Looks(sizes=EIGHT),
    "looks: 8 clusters, 5% harmed": Looks(sizes=EIGHT, rate=0.05),
    "looks: 24 clusters in turn": Looks(sizes=EIGHT * 3, by_cluster=True),
    "looks: power, 0.4 sd": Looks(effect=0.4),
    "looks: power, 0.6 sd": Looks(effect=0.6),
    "looks: power, 2% to 8% harmed": Looks(n=1000, rate=0.02, effect=0.06),
    "stages: 8 clusters": Saturations(sizes=EIGHT, spread=0.3),
    "stages: 8 clusters, yes/no": Saturations(sizes=EIGHT, rate=0.1),
    "stages: 24 clusters, 0 to 100%, lognormal": Saturations(
        sizes=EIGHT * 3, levels=(0, 0.5, 1), skew=1, effect=0.5, spillover=1
    ),
    "moments: 8 people": Moments(sizes=EIGHT, spread=0.5, tilt=0.2),
    "moments: 8 people, lognormal": Moments(sizes=EIGHT, skew=1, share=0.2),
    "moments: 30 people": Moments(sizes=(40,) * 30, effect=0.3, spread=0.3, tilt=0.3),
    "moments: 30 people, 1% yes": Moments(sizes=(40,) * 30, rate=0.01, share=0.2),
}
KNOWN_MISSES = {"dropout: opposite 10%"}


def main(part: str = "") -> int:
    missed = False
    for name, trial in TRIALS.items():
        if part not in name:
            continue
        found = rates(trial)
        print(name, *(f"{what} {rate:.3f}" for what, rate in found.items()), sep=" | ", flush=True)
        breaks_lee = getattr(trial, "best_lost", 0)
        too_narrow = not breaks_lee and any(found[k] < 0.93 for k in found if "covers" in k)
        too_bold = not trial.effect and found.get("verdict", 0) > 0.06
        missed |= (too_narrow or too_bold) and name not in KNOWN_MISSES
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
