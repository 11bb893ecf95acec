"""The table of coverage, width and power in docs/audit-comparing.md."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))

from support.audit_pairs import DESIGNS, measured, wald

for name, design in DESIGNS.items():
    covers, widths, finds = zip(measured(design), measured(design, wald), strict=True)
    cells = (
        "{:.1%} ({:.1%})".format(*covers),
        "{:.1f} ({:.1f})".format(*(100 * each for each in widths)),
        "{:.1%} ({:.1%})".format(*finds),
    )
    print(f"| {name} | {' | '.join(cells)} |", flush=True)
