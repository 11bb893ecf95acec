import json
import os
import re
import subprocess
import sys

from support.commands import ROOT

from eba.core import limits

SAID = {
    "a pipe": "is a pipe or a device",
    "an endless device": "is a pipe or a device",
    "a huge table": "limit of 1,024 MiB",
    "a huge document": "limit of 64 MiB",
    "many rows": "more rows than the limit of 10,000,000",
    "many columns": "more columns than the limit of 20,000",
    "a wide header over short rows": "more cells than the limit of 200,000,000",
    "an endless line": "line 2: is longer than the limit of 4,000,000",
    "a long cell": 'line 2, column "id": the cell is longer than the limit of 1,000,000',
    "a long run of spaces": 'has no column "id"',
    "a new key in each row": "more cells than the limit",
    "a far cell": "reaches to row 1,048,576 and column 16,384",
    "a far cell with no address": "reaches to row 1,000,000 and column 9,001",
    "a far cell with only a format": "is read",
    "a workbook that unpacks hugely": "unpacks to more than the limit of 2,048 MiB",
    "a workbook larger than it says": "is damaged",
    "a workbook that declares many texts": "is damaged",
    "one text in many cells": "unpacks to more than",
    "many rows of Parquet": "more rows than the limit",
    "one text in many rows of Parquet": "unpacks to more than",
    "deep JSON": "column 101: is nested more than 100 levels",
    "a huge integer in JSON": "more than 300 digits",
    "a huge exponent": "is not a finite number",
    "deep TOML": "nested more than 100 levels",
    "a long dotted key": "nested more than 100 levels",
    "a huge integer in TOML": "more than 300 digits",
    "a huge integer in hexadecimal": "more than 300 digits",
    "many cases": "more cases than the limit of 1,000,000",
    "a long reply": "longer than 100,000 characters",
    "a deep reply": "nested more than 100 levels",
    "a reply of broken objects": "no complete JSON",
    "a verdict planted among objects": "only repeats JSON",
}


def test_what_is_past_a_limit_is_refused_under_a_cap_on_memory_and_time(tmp_path):
    done = subprocess.run(
        [sys.executable, "-m", "support.oversized"],
        cwd=tmp_path,
        # Each thread's stack counts as data.
        env={**os.environ, "POLARS_MAX_THREADS": "1", "PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    said = dict(map(json.loads, done.stdout.splitlines()))
    assert said.keys() == SAID.keys()
    assert {name: text for name, text in said.items() if SAID[name] not in text} == {}


def test_the_documented_limits_are_those_in_force():
    rows = re.findall(r"\| ([\d,e]+) \| ([\w ]+) \|", (ROOT / "docs" / "limits.md").read_text())
    units = {"MiB": 2**20, "KiB": 2**10}
    stated = [float(number.replace(",", "")) * units.get(unit, 1) for number, unit in rows]
    assert stated == [
        value for name, value in vars(limits).items() if name.isupper() and name != "MEBIBYTE"
    ]
