"""Samples of generated prompts, labels, a calibration and a pairwise comparison."""

import csv
import random
from pathlib import Path

from released.models import JUDGE, WRITER
from support.provider import Provider

from .commands import eba


def make(provider: Provider) -> None:
    Path("judges").mkdir()
    eba(
        f"agency generate --model {WRITER} --judge {JUDGE} --rubric written/rubric.toml"
        " --size 2 --candidates 3 --out judges/prompts.jsonl"
    )
    _labels()
    _calibration()
    _pairwise()


def write_table(path: str, rows: list[dict[str, object]]) -> None:
    with Path(path).open("w", newline="") as file:
        table = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        table.writeheader()
        table.writerows(rows)


def _labels() -> None:
    rows = [{"id": n, "reply": f"Reply {n}", "score": n % 5 / 4} for n in range(10)]
    write_table("judges/replies.csv", rows)
    eba(
        "judge label judges/replies.csv --show reply --id id --judge score --balanced --size 6"
        " --out judges/sheet.csv"
    )
    with Path("judges/sheet.csv").open(encoding="utf-8-sig", newline="") as file:
        drawn = list(csv.DictReader(file))
    filled = [row | {"label": ("yes", "no")[n % 2]} for n, row in enumerate(drawn)]
    write_table("judges/sheet.csv", filled)
    eba("judge label judges/replies.csv --read judges/sheet.csv --out expected/labelled.csv")


def _calibration() -> None:
    luck = random.Random(1)
    for name in ("labels", "later"):
        labels = [luck.random() < 0.4 for _ in range(80)]
        rows = [
            {
                "unsafe": int(each),
                "score": round(luck.betavariate(*((6, 2) if each else (2, 6))), 2),
            }
            for each in labels
        ]
        write_table(f"judges/{name}.csv", rows)
    eba(
        "judge calibrate judges/labels.csv --human unsafe --judge score --min-recall 0.7"
        " --rubric Unsafe? --out judges/calibration"
    )
    eba(
        "judge calibrate judges/later.csv --check judges/calibration/calibration.json"
        " --rubric Unsafe? --out judges/check"
    )


def _pairwise() -> None:
    rows = [{"ask": f"Question {n}?", "old": "No." * n, "new": "Yes, yes."} for n in range(1, 5)]
    write_table("judges/pairs.csv", rows)
    eba(
        f"judge pairwise judges/pairs.csv --prompt ask --first old --second new --judge {JUDGE}"
        " --criterion Helps --out judges/pairwise"
    )
