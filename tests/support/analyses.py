"""Small trials, and the command that analyses them."""

import numpy as np
import polars as pl

FLAGS = ("--outcome", "score", "--arm", "arm", "--control", "NO_ACTION")
MARKER = "ZQX"
"""Starts every id, so that a leak is easy to find."""


def trial(n=200, effect=1.0, seed=0, **columns):
    """Alternate rows are in alternate arms. A further column is an expression of ROW and ACTED."""
    row = np.arange(n)
    frame = pl.DataFrame(
        {
            "id": [f"{MARKER}{number:04}" for number in row],
            "arm": np.where(row % 2, "agent", "NO_ACTION"),
            "score": (noise(n, seed) + effect * (row % 2)).round(4),
        }
    )
    return frame.with_columns(**columns)


def noise(n, seed):
    return np.random.default_rng(seed).normal(size=n)


ROW = pl.int_range(pl.len())
ACTED = ROW % 2 == 1


def where(condition, then, otherwise):
    """`otherwise` is an expression, or the name of a column."""
    return pl.when(condition).then(pl.lit(then)).otherwise(otherwise)


def analyze(eba, frame, *arguments, name="data.csv"):
    frame.write_csv(name)
    return eba("trial", "analyze", name, *arguments, "--json")


def analysed(eba, frame, *arguments, **options):
    result = analyze(eba, frame, *arguments, **options)
    assert result.code == 0, result.err
    assert MARKER not in result.out + result.err
    return result.json


def refusal(eba, frame, *arguments):
    result = analyze(eba, frame, *arguments)
    assert result.code == 2, result.out
    assert MARKER not in result.out + result.err
    assert "a fault in EBA" not in result.err
    return result.err


def outcome(column, **fields):
    return {"name": column, "column": column, "unit": "points", **fields}
