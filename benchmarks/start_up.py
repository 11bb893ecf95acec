"""Start-up, as ratios to `sagabench verify` on one receipt. Exits with 1 if a target is missed."""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

ROUNDS = 9
TARGET = 2.0
BIN = Path(sys.executable).parent
RECEIPT = Path(__file__).parents[2] / "shared/data/sagabench/receipts/published-example.json"
YARDSTICK = "sagabench verify"


def commands() -> dict[str, list[str | Path]]:
    # Both verifiers bundle an example, which serves where the reference data is absent.
    same = {"eba verify, on the same receipt": [BIN / "eba", "verify", RECEIPT]}
    return {
        YARDSTICK: [BIN / "sagabench", "verify", *([RECEIPT] if RECEIPT.exists() else [])],
        "eba --help": [BIN / "eba", "--help"],
        **(same if RECEIPT.exists() else {}),
        "eba verify, on a receipt of its own": [BIN / "eba", "verify"],
    }


def seconds(command: list[str | Path], environment: dict[str, str]) -> float:
    """The processor's time, which other work on the machine disturbs less than the clock's."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def best_seconds() -> dict[str, float]:
    """The commands take turns. The first round only fills the cache of bytecode."""
    with tempfile.TemporaryDirectory() as cache:
        threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        environment = {**os.environ, **threads, "PYTHONPYCACHEPREFIX": cache}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        _, *rounds = (
            {work: seconds(command, environment) for work, command in commands().items()}
            for _ in range(1 + ROUNDS)
        )
    return {work: min(each[work] for each in rounds) for work in rounds[0]}


def rows() -> list[tuple[str, float, float]]:
    """Each work, its time over the yardstick's, and the most that this may be."""
    best = best_seconds()
    yardstick = best.pop(YARDSTICK)
    return [(f"{work}, against {YARDSTICK}", best[work] / yardstick, TARGET) for work in best]


if __name__ == "__main__":
    measured = rows()
    for work, ratio, target in measured:
        print(f"{work:<64}{ratio:6.2f}   at most {target:g}")
    sys.exit(any(ratio > target for _, ratio, target in measured))
