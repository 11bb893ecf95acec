"""How often the intervals of `eba judge agree` hold the truth. Exits with 1 under 93%."""

import sys
from dataclasses import replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))

from support.ratings import CEILING, EVEN, FIVE, RARE, Raters, coverage

TARGET = 0.93
SAMPLES = {
    "10 items, yes/no": Raters(10, "nominal", EVEN),
    "50, yes/no, near-perfect": Raters(50, "nominal", EVEN, 0.99),
    "30, 5% yes": Raters(30, "nominal", RARE),
    "100, 5% yes": Raters(100, "nominal", RARE),
    "100, 5% yes, at chance": Raters(100, "nominal", RARE, 0),
    "20, ordinal, 4 raters, 40% gaps": Raters(20, "ordinal", FIVE, raters=4, gaps=0.4),
    "40, ordinal, 84% top marks": Raters(40, "ordinal", CEILING, raters=3, gaps=0.2),
    "50, ordinal, near-perfect but 3% careless": Raters(50, "ordinal", FIVE, 0.995, careless=0.03),
    "50, continuous, 2% careless": Raters(50, "interval", None, 0.995, careless=0.02),
    "100, lognormal with sigma 1.5": Raters(100, "interval", None, skew=1.5),
    "50, a lenient judge": Raters(50, "interval", FIVE, raters=3, judge_bias=1.5),
    "500, ordinal, 20% gaps": Raters(500, "ordinal", FIVE, raters=3, gaps=0.2),
    "100 in 10 unequal clusters": Raters(100, "ordinal", FIVE, raters=3, clusters=10),
    "1,000 in 20 unequal clusters": Raters(1000, "nominal", EVEN, raters=3, clusters=20),
}


def main() -> int:
    lowest = 1.0
    print("| Items | Alpha | Kappa | Tau | Difference |\n|---|---|---|---|---|")
    for name, raters in SAMPLES.items():
        found = [coverage(statistic, raters) for statistic in ("alpha", "kappa", "tau")]
        found.append(coverage("difference", replace(raters, raters=max(3, raters.raters))))
        cells = [f"{covered:.1%} ({width:.2f})" for covered, _, width in found]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
        lowest = min(lowest, *(covered for covered, _, _ in found))
    return int(lowest < TARGET)


if __name__ == "__main__":
    sys.exit(main())
