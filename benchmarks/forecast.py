"""`eba forecast score` on 100,000 cases against 10,000, with its checks, store and page."""

import json
import random
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from timing import EBA, Row, Usage, apart, scaled, usage_of

SIZES = (10_000, 100_000)
OPTIONS = ("agree", "disagree", "unsure")
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
WORDS = [a + b + c for a in SYLLABLES for b in SYLLABLES for c in "lnrs"]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def shares(luck: random.Random) -> dict[str, float]:
    weights = [luck.random() + 0.05 for _ in OPTIONS]
    return {name: round(w / sum(weights), 6) for name, w in zip(OPTIONS, weights, strict=True)}


def case(number: int, luck: random.Random) -> dict[str, Any]:
    """Every part, and 60 words. A tenth of the groups are for training."""
    group = number // 2
    return {
        "case_id": f"case-{number}",
        "group_id": f"group-{group}",
        "domain": f"domain-{group % 4}",
        "split": "test" if group % 10 else "train",
        "origin": "synthetic",
        "text": " ".join(luck.choices(WORDS, cum_weights=ZIPF, k=60)),
        "subgroups": {"age": f"band-{number % 3}"},
        "source_published_at": "2026-01-01",
        "knowledge_cutoff": "2026-02-01",
        "outcome_observed_at": "2026-03-01",
        "rights": "CC0",
        "answers": {"shares": shares(luck), "sample_size": luck.randint(200, 2000)},
        "event": {"happened": luck.random() < 0.3},
        "actions": {"REMIND": {"effect": luck.gauss(0.05, 0.1), "harm": 0.01, "cost": 0.02}},
        "allowed_actions": ["NO_ACTION", "REMIND"],
    }


def prediction(luck: random.Random) -> dict[str, Any]:
    effect = luck.gauss(0.05, 0.1)
    return {
        "predicted_distribution": shares(luck),
        "predicted_probability": luck.random(),
        "predicted_delta": {"value": effect, "low": effect - 0.2, "high": effect + 0.2},
        "action": "REMIND" if effect > 0.03 else "NO_ACTION",
        "expected_error": luck.random(),
    }


def write_files(folder: Path, size: int) -> None:
    luck = random.Random(size)
    cases = [case(number, luck) for number in range(size)]
    said = {each["case_id"]: prediction(luck) for each in cases if each["split"] == "test"}
    (folder / "suite.json").write_text(json.dumps({"format": 1, "name": "large", "cases": cases}))
    (folder / "predictions.json").write_text(json.dumps(said))


def measured(size: int) -> Usage:
    with TemporaryDirectory() as folder:
        apart(write_files, Path(folder), size)
        return usage_of([*EBA, "forecast", "score", "suite.json", "predictions.json"], folder)


def rows(scale: float) -> Iterator[Row]:
    few, many = (scaled(size, scale) for size in SIZES)
    if scale == 1:
        measured(100)  # It compiles the kernels.
    small, large = measured(few), measured(many)
    work, ratio = f"Scoring {many:,} forecasts", large.seconds / small.seconds
    yield Row(f"{work}: time, against {few:,}", ratio, "times", ("at most", 12))
    yield Row(f"{work}: time", large.seconds, "s")
    yield Row(f"{work}: peak memory", large.megabytes, "MB", ("under", 1000))
