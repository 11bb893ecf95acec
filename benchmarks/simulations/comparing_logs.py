"""The table of coverage, width and power in docs/log-comparing.md."""

import sys
from pathlib import Path

import numpy as np
from scipy.stats import t

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))
from support.interval_checks import SAMPLES, performance

from eba.comparison.log_metrics import MARGIN
from eba.stats.gains import Gains

DESIGNS = {
    "30 samples, 3% lost and none gained": (30, 1, 0, 0.03),
    "200 samples, 8% gained and 8% lost": (200, 1, 0.08, 0.08),
    "200 samples, 15% gained and 5% lost": (200, 1, 0.15, 0.05),
    "1,000 samples, 5% gained and 9% lost": (1000, 1, 0.05, 0.09),
    "40 clusters of 5 copies, 10% gained and 10% lost": (40, 5, 0.1, 0.1),
}

for name, (clusters, size, gained, lost) in DESIGNS.items():
    draw, ours, textbook = np.random.default_rng(0), [], []
    for _ in range(SAMPLES):
        changes = draw.choice([1.0, -1.0, 0.0], clusters, p=[gained, lost, 1 - gained - lost])
        gains = Gains(changes, changes, np.full(clusters, float(size)), 1, MARGIN, room=1)
        ours.append(gains.interval(0.025))
        rows = np.repeat(changes, size)
        half = t.ppf(0.975, len(rows) - 1) * rows.std(ddof=1) / np.sqrt(len(rows))
        textbook.append((rows.mean() - half, rows.mean() + half))
    print(name, *(performance(each, gained - lost) for each in (ours, textbook)), sep="\n  ")
