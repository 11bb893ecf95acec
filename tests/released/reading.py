"""Holds what EBA gives today against a sample."""

import json
import math
from pathlib import Path

SAMPLES = sorted(Path(__file__).with_name("samples").glob("[0-9]*"))


def read(path):
    text = Path(path).read_text(encoding="utf-8")
    is_lines = Path(path).suffix == ".jsonl"
    return [json.loads(line) for line in text.splitlines()] if is_lines else json.loads(text)


def losses(stored, today, apart=(), place=""):
    """Where `today` lacks a part of `stored`, or has another value.

    Keys may be added, and sentences reworded. A key in `apart` must only be there.
    """
    if isinstance(stored, dict) and isinstance(today, dict):
        for key, value in stored.items():
            if key not in today:
                yield f"{place}.{key} is gone"
            elif key not in apart:
                yield from losses(value, today[key], apart, f"{place}.{key}")
    elif isinstance(stored, list) and isinstance(today, list) and len(stored) == len(today):
        for index, pair in enumerate(zip(stored, today, strict=True)):
            yield from losses(*pair, apart, f"{place}[{index}]")
    elif not _is_same(stored, today):
        yield f"{place} was {stored!r}, and is {today!r}"


def _is_same(stored, today):
    if isinstance(stored, float) and type(today) in (int, float):
        return math.isclose(stored, today, rel_tol=1e-7, abs_tol=1e-9)
    if _is_prose(stored):
        return isinstance(today, str) and bool(today)
    return stored == today and isinstance(stored, bool) == isinstance(today, bool)


def _is_prose(value):
    return isinstance(value, str) and len(value.split()) > 3


def assert_whole(sample, today, apart=()):
    """`today` is a document, or the path of one."""
    today = read(today) if isinstance(today, str | Path) else today
    assert list(losses(read(sample), today, apart)) == []


def succeeds(eba, line, code=0):
    """What the command prints with --json."""
    done = eba(*line.split(), "--json")
    assert done.code == code, done.out[:3000] + done.err
    return done.json
