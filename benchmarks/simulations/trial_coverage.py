"""Coverage of trial effects' intervals in awkward designs. Exits with 1 if a target is missed."""

import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))
from support.awkward_trials import BEYOND_REACH, FURTHER, TESTED, coverage, intervals

TARGET, TARGET_WITHOUT_EFFECT = 0.93, 0.94


def main() -> int:
    is_missed = False
    print("| Trial | Covered | By ±1.96 SE | Width against ±1.96 SE |\n|---|---|---|---|")
    for name, trial in (TESTED | FURTHER | BEYOND_REACH).items():
        value, low, high, se = intervals(trial)
        covered = coverage(low, high, trial.truth)
        plain = coverage(value - 1.96 * se, value + 1.96 * se, trial.truth)
        width = np.nanmean(high - low) / np.nanmean(3.92 * se)
        print(f"| {name} | {covered:.1%} | {plain:.1%} | {width:.2f} |", flush=True)
        target = TARGET if trial.truth else TARGET_WITHOUT_EFFECT
        is_missed |= covered < target and name not in BEYOND_REACH
    return int(is_missed)


if __name__ == "__main__":
    sys.exit(main())
