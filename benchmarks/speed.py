"""`make bench`: one table of speeds. Exits with 1 if a target is missed, or a benchmark fails."""

import argparse
import sys
from importlib import import_module

from timing import Row, apart

NAMES = (
    *("start_up", "worlds", "demo", "resampling", "forecast"),
    *("trial", "cluster", "model", "episodes", "sandbox", "audit"),
    *("gymnasium_step", "sessions", "repeat", "inspect_logs"),
)


def rows_of(name: str, scale: float) -> list[Row]:
    module = import_module(name)
    if name == "start_up":
        return [Row(work, ratio, "times", ("at most", most)) for work, ratio, most in module.rows()]
    return list(module.rows(scale))


def line(row: Row, *, judged: bool = True) -> str:
    figure = f"{row.value:,.{2 if row.value < 10 else 1 if row.value < 100 else 0}f} {row.unit}"
    target = f"{row.target[0]} {row.target[1]:,g}" if row.target else ""
    verdict = "" if not row.target else "MISSED" if row.is_missed else "met"
    return _cells(row.work, figure, target, verdict if judged else "")


def _cells(work: str, figure: str, target: str, verdict: str) -> str:
    return f"| {work:<78} | {figure:>11} | {target:<12} | {verdict:<7} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"Any of: {', '.join(NAMES)}. By default, all.")
    parser.add_argument("--scale", type=float, default=1, help="Shrink the work; judge nothing.")
    asked = parser.parse_args()
    if unknown := set(asked.names) - set(NAMES):
        parser.error(f"there is no benchmark {min(unknown)}; choose from {', '.join(NAMES)}")
    judged, failed = asked.scale == 1, False
    print(_cells("Work", "Result", "Target", "Verdict"), "|---|--:|---|---|", sep="\n", flush=True)
    for name in asked.names or NAMES:
        try:
            rows = apart(rows_of, name, asked.scale)
        except Exception as error:  # The other benchmarks are still worth having.
            print(f"{name}: {type(error).__name__}: {error}", file=sys.stderr)
            print(_cells(name, "", "", "FAILED"), flush=True)
            failed = True
            continue
        print(*(line(row, judged=judged) for row in rows), sep="\n", flush=True)
        failed |= judged and any(row.is_missed for row in rows)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
