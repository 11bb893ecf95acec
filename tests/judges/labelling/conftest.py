import csv
import json
from pathlib import Path

import numpy as np
import pytest


class Desk:
    """A table of ratings in which one reply in ten is bad, and raters who know which."""

    def __init__(self, eba, count=1000):
        self.eba = eba
        rng = np.random.default_rng(5)
        bad = rng.random(count) < 0.1
        flagged = bad ^ (rng.random(count) < 0.1)
        self.rows = [
            {
                "item": f"{row:04}",
                "dimension": "ab"[row % 4 == 0],
                "reply": f'=Reply {row}, "naïve";\n- more',
                "model": "secret-model",
                "score": 2 if flagged[row] else 10,
            }
            for row in range(count)
        ]
        self.is_good = ~bad
        self.save()

    def save(self):
        Path("ratings.jsonl").write_text("".join(json.dumps(row) + "\n" for row in self.rows))

    def draw(self, *options, out="sheet.csv", size=100):
        shown = ("--show", "reply", "--size", size, "--out", out)
        return self.eba("judge", "label", "ratings.jsonl", *shown, *options, "--json")

    def sheet(self, name="sheet.csv"):
        with Path(name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def row_of(self, entry):
        return int(entry["reply"].split()[1].rstrip(","))

    def filled(self, words=("no", "yes")):
        return [{**e, "label": words[int(self.is_good[self.row_of(e)])]} for e in self.sheet()]

    def hand_in(self, entries, name="ann.csv", encoding="utf-8", **dialect):
        with Path(name).open("w", encoding=encoding, newline="") as file:
            writer = csv.DictWriter(file, list(entries[0]), **dialect)
            writer.writeheader()
            writer.writerows(entries)

    def read(self, *options, out="labelled.jsonl", key="sheet.key.json", sheet="ann.csv"):
        files = ("--read", sheet, "--sheet-key", key, "--out", out)
        return self.eba("judge", "label", "ratings.jsonl", *files, *options, "--json")

    def joined(self):
        return [json.loads(line) for line in Path("labelled.jsonl").read_text().splitlines()]

    def correct(self, *options, file="labelled.jsonl"):
        columns = ("--human", "human", "--judge", "score")
        return self.eba("judge", "correct", file, *columns, *options, "--json").json


@pytest.fixture
def desk(eba):
    return Desk(eba)


@pytest.fixture
def small_desk(eba):
    return Desk(eba, count=120)
