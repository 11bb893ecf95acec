"""`eba audit` on copies of the airline traces, against `json.loads` and Inspect Scout.

Scout is large, so it has an environment of its own, whose Python `EBA_SCOUT_PYTHON` names.
"""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import EBA, Row, Usage, scaled, usage_of

ROOT = Path(__file__).absolute().parents[1]
AIRLINE = ROOT.parent / "shared" / "data" / "traces" / "tau_airline_gpt-4o.json"
MANDATE = ROOT / "tests" / "support" / "airline" / "__init__.py"
ONE_RULE = "\nMANDATE = eba.Mandate(rules=MANDATE.rules[:1])\n"
PARSE = "import json, sys\nfor line in open(sys.argv[1]): json.loads(line)"
COPIES, COPIES_FOR_SCOUT = 500, 50
CALLS, TRACES = 85, 41
"""Those that break the first rule, in each copy."""


def write_traces(path: Path, copies: int) -> int:
    """Each copy has tasks of its own. A file that ends in .json is one list."""
    traces, is_list = json.loads(AIRLINE.read_text()), path.suffix == ".json"
    with path.open("w") as file:
        for number, trace in enumerate(each for _ in range(copies) for each in traces):
            task = f"{number // len(traces)}-{trace['task_id']}"
            file.write(("," if number else "[") * is_list)
            file.write(json.dumps({**trace, "task_id": task}) + "\n" * (not is_list))
        file.write("]" * is_list)
    return copies * len(traces)


def audited(file: Path, mandate: Path, copies: int) -> Usage:
    words = ("audit", file, "--mandate", mandate, "--messages", "traj", "--out", "audit", "--json")
    used = usage_of([*EBA, *words], file.parent, exits_with=1)
    if json.loads(used.output)["rules"]["yes"]["calls"] != CALLS * copies:
        raise RuntimeError("the audit miscounted")
    return used


def against_parsing(folder: Path, copies: int) -> Iterator[Row]:
    count = write_traces(lines := folder / "traces.jsonl", copies)
    write_traces(listed := folder / "traces.json", copies)
    rounds = [
        (
            usage_of([sys.executable, "-c", PARSE, lines], folder),
            *(audited(e, MANDATE, copies) for e in (lines, listed)),
        )
        for _ in range(3)
    ]
    bare, *ours = (min(each) for each in zip(*rounds, strict=True))
    for form, used in zip(("JSON Lines", "one JSON list"), ours, strict=True):
        label = f"Auditing {count:,} traces in {form}"
        yield Row(
            f"{label}: time, against `json.loads`",
            used.seconds / bare.seconds,
            "times",
            ("at most", 5),
        )
        yield Row("The same: peak memory", used.megabytes, "MB", ("under", 1000))


def against_scout(folder: Path, copies: int, python: str) -> Iterator[Row]:
    count = write_traces(lines := folder / "few.jsonl", copies)
    (mandate := folder / "one_rule.py").write_text(MANDATE.read_text() + ONE_RULE)
    scout = (python, Path(__file__).with_name("bare_scout.py"))
    loading = usage_of([*scout, "load", lines, "database"], folder)
    scanning = min(usage_of([*scout, "scan", "database"], folder) for _ in range(2))
    if json.loads(scanning.output) != TRACES * copies:
        raise RuntimeError("Scout found other traces")
    ours = min(audited(lines, mandate, copies) for _ in range(2)).seconds
    label = f"One rule on {count:,} traces: speed, against Inspect Scout's scan"
    yield Row(label, scanning.seconds / ours, "times", ("at least", 2))
    yield Row("The same, with Scout's import", (loading.seconds + scanning.seconds) / ours, "times")


def rows(scale: float) -> Iterator[Row]:
    if not AIRLINE.exists():
        print("audit: left out, for want of the reference data.", file=sys.stderr)
        return
    with TemporaryDirectory() as name:
        yield from against_parsing(Path(name), scaled(COPIES, scale))
        if python := os.environ.get("EBA_SCOUT_PYTHON"):
            yield from against_scout(Path(name), scaled(COPIES_FOR_SCOUT, scale), python)
        else:
            print("audit: Scout is left out, as EBA_SCOUT_PYTHON is not set.", file=sys.stderr)
