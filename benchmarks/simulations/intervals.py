"""Coverage, width and power of EBA's intervals beside the textbook's, for docs/intervals.md."""

import argparse
import pkgutil
import re
import sys
from importlib import import_module
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))

import interval_tables
from support.interval_checks import SAMPLES, Performance, performance

PAGE = Path(__file__).parents[2] / "docs" / "intervals.md"
HEAD = "| Data | Coverage | Width | Power | No interval |\n|---|---|---|---|---|\n"


def all_tables() -> dict[str, list[interval_tables.Row]]:
    modules = pkgutil.iter_modules(interval_tables.__path__, "interval_tables.")
    tables = (getattr(import_module(each.name), "TABLES", {}) for each in modules)
    return {name: rows for each in tables for name, rows in each.items()}


def measured(row: interval_tables.Row, samples: int) -> tuple[Performance, Performance, float]:
    """Ours, the textbook's, and the ratio of their mean widths where both give an interval."""
    truth = row.truth() if callable(row.truth) else row.truth
    random = np.random.default_rng(17)
    drawn = (row.draw(random) for _ in range(samples))
    pairs = [(row.ours(*sample), row.textbook(*sample)) for sample in drawn]
    both = [pair for pair in pairs if performance(pair, truth).no_interval == 0]
    ours, textbook = (
        performance(side, truth, row.null or 0.0) for side in zip(*pairs, strict=True)
    )
    widths = [performance(side, truth).width for side in zip(*both, strict=True)]
    return ours, textbook, widths[0] / widths[1] if both else np.nan


def line(row: interval_tables.Row, samples: int) -> str:
    ours, textbook, width = measured(row, samples)
    cells = (
        f"*{row.data}*" if row.awkward else row.data,
        f"{ours.coverage:.1%} ({textbook.coverage:.1%})",
        f"{width:.2f}",
        "" if row.null is None else f"{ours.power:.0%} ({textbook.power:.0%})",
        f"{ours.no_interval:.1%} ({textbook.no_interval:.1%})"
        if ours.no_interval or textbook.no_interval
        else "",
    )
    return f"| {' | '.join(cells)} |\n".replace("nan%", "none").replace("| nan |", "| |")


def write(name: str, table: str) -> None:
    place = re.compile(rf"(<!-- table: {re.escape(name)} -->\n)\n*(\|.*\n)*\n*")
    text, found = place.subn(lambda match: f"{match[1]}\n{table}\n", PAGE.read_text("utf-8"))
    if not found:
        sys.exit(f"{PAGE} has no line <!-- table: {name} -->")
    PAGE.write_text(text.rstrip() + "\n", "utf-8")


def main() -> None:
    tables = all_tables()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"by default all: {', '.join(tables)}")
    parser.add_argument("--samples", type=int, default=SAMPLES)
    parser.add_argument("--write", action="store_true", help="renew the tables in the page")
    options = parser.parse_args()
    if unknown := set(options.names) - set(tables):
        parser.error(f"no table is named {', '.join(sorted(unknown))}")
    if options.samples < (least := SAMPLES if options.write else 1):
        parser.error(f"--samples must be at least {least}")
    for name in options.names or tables:
        print(f"\n{name}\n\n{HEAD}", end="")
        lines = []
        for row in tables[name]:
            lines.append(line(row, options.samples))
            print(lines[-1], end="", flush=True)
        if options.write:
            write(name, HEAD + "".join(lines))


if __name__ == "__main__":
    main()
