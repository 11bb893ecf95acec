"""Generated prompts, labels, a calibration and a pairwise comparison, as a release stored them."""

from pathlib import Path

import polars as pl
from released.models import JUDGE, WRITER
from released.reading import assert_whole, succeeds


def test_kept_calls_give_the_generated_prompts_again(eba, samples, models):
    succeeds(
        eba,
        f"agency generate --model {WRITER} --judge {JUDGE} --rubric written/rubric.toml"
        " --size 2 --candidates 3 --out judges/prompts.jsonl",
    )
    assert models.requests == []
    assert_whole(samples / "judges/prompts.jsonl", "judges/prompts.jsonl")


def test_a_sheet_is_read_back_by_its_key(eba, samples):
    succeeds(eba, "judge label judges/replies.csv --read judges/sheet.csv --out labelled.csv")
    stored = pl.read_csv("expected/labelled.csv")
    assert pl.read_csv("labelled.csv").select(stored.columns).equals(stored)


def test_a_calibration_checks_a_later_sample(eba, samples):
    check = "--check judges/calibration/calibration.json --rubric Unsafe?"
    succeeds(eba, f"judge calibrate judges/later.csv {check} --out check")
    assert_whole("judges/check/check.json", "check/check.json")


def test_a_calibration_keeps_its_keys(eba, samples):
    columns = "--human unsafe --judge score --min-recall 0.7 --rubric Unsafe?"
    succeeds(eba, f"judge calibrate judges/labels.csv {columns} --out again")
    assert_whole("judges/calibration/calibration.json", "again/calibration.json")


def test_a_pairwise_comparison_is_made_again_from_its_kept_calls(eba, samples, models):
    results = [Path("judges/pairwise", name) for name in ("result.json", "verdicts.jsonl")]
    for path in results:
        path.unlink()
    succeeds(
        eba,
        f"judge pairwise judges/pairs.csv --prompt ask --first old --second new --judge {JUDGE}"
        " --criterion Helps --out judges/pairwise",
    )
    assert models.requests == []
    for path in results:
        assert_whole(samples / path, path)
