"""Run as a script: caps its own memory and time, and prints how each oversized input is refused."""

import io
import json
import os
import resource
import zipfile
from pathlib import Path

import polars as pl

from eba.core.errors import EbaError
from eba.core.reply_json import answers_in
from eba.files.documents import read_json, read_toml
from eba.files.sheets import write_new_table
from eba.files.tables import read_table
from eba.judges.judge import verdict_in
from eba.tracks.forecast.suites.files import suite_in

SHEET, TEXTS = "xl/worksheets/sheet1.xml", "xl/sharedStrings.xml"


def saved(content):
    path = Path("given")
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def table(content):
    return read_table(content if isinstance(content, Path) else saved(content), ["id"], others=True)


def pipe():
    os.mkfifo("pipe")
    return Path("pipe")


def hollow(size):
    os.truncate(saved(""), size)
    return Path("given")


def workbook(rows="", text="a", texts=2, unpacked=None):
    if not Path("sound.xlsx").exists():
        write_new_table(Path("sound.xlsx"), {"id": ["a"]})
    file = io.BytesIO()
    with zipfile.ZipFile("sound.xlsx") as sound, zipfile.ZipFile(file, "w") as book:
        parts = {name: sound.read(name).decode() for name in sound.namelist()}
        parts[SHEET] = parts[SHEET].replace("</sheetData>", f"{rows}</sheetData>")
        parts[SHEET] = parts[SHEET].replace('ref="A1:A2"', 'ref="A1:XFD1048576"')
        parts[TEXTS] = parts[TEXTS].replace(">a<", f">{text}<")
        parts[TEXTS] = parts[TEXTS].replace('uniqueCount="2"', f'uniqueCount="{texts}"')
        for name, part in parts.items():
            book.writestr(name, part)
        if unpacked:
            book.getinfo(SHEET).file_size = unpacked
    return table(file.getvalue())


def parquet(cell, rows):
    file = io.BytesIO()
    pl.select(
        id=pl.repeat(cell, rows, dtype=pl.Categorical if rows < 10**6 else None)
    ).write_parquet(file)
    return table(file.getvalue())


CASES = {
    "a pipe": lambda: table(pipe()),
    "an endless device": lambda: read_json(Path("/dev/zero")),
    "a huge table": lambda: table(hollow(2**31)),
    "a huge document": lambda: read_json(hollow(2**31)),
    "many rows": lambda: table("id\n" + "\n" * 10_000_002),
    "many columns": lambda: table("id" + ",a" * 30_000 + "\n1\n"),
    "a wide header over short rows": lambda: table("id" + ",a" * 5000 + "\n1" * 100_000),
    "an endless line": lambda: table("id\n" + "," * 5_000_000),
    "a long cell": lambda: table("id\n" + "a" * 1_000_001),
    "a long run of spaces": lambda: table("a" + " " * 500_000 + "b\n1\n"),
    "a new key in each row": lambda: table(json.dumps([{"id": 1, n: 1} for n in range(19_000)])),
    "a far cell": lambda: workbook('<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'),
    "a far cell with no address": lambda: workbook(
        f'<row r="1000000">{"<c/>" * 9000}<c><v>1</v></c></row>'
    ),
    "a far cell with only a format": lambda: workbook('<row><c r="XFD1048576" s="1"/></row>'),
    "a workbook that unpacks hugely": lambda: workbook(unpacked=2**32),
    "a workbook larger than it says": lambda: workbook(unpacked=100),
    "a workbook that declares many texts": lambda: workbook(texts=10**12),
    "one text in many cells": lambda: workbook(
        '<row><c t="s"><v>1</v></c></row>' * 5000, text="a" * 500_000
    ),
    "many rows of Parquet": lambda: parquet(True, 10_000_001),
    "one text in many rows of Parquet": lambda: parquet("a" * 500_000, 5000),
    "deep JSON": lambda: read_json(saved("[" * 1_000_000)),
    "a huge integer in JSON": lambda: read_json(saved("9" * 1_000_000)),
    "a huge exponent": lambda: read_json(saved("1e" + "9" * 100_000)),
    "deep TOML": lambda: read_toml(saved("a = " + "[" * 100_000)),
    "a long dotted key": lambda: read_toml(saved("a." * 400_000 + "a = 1")),
    "a huge integer in TOML": lambda: read_toml(saved("a = " + "9" * 100_000)),
    "a huge integer in hexadecimal": lambda: read_toml(saved("a = 0x" + "f" * 100_000)),
    "many cases": lambda: suite_in({"format": 1, "cases": [{}] * 1_000_001}, Path("given")),
    "a long reply": lambda: answers_in("{}" * 1_000_000, ["a"]),
    "a deep reply": lambda: answers_in('{"a":' * 101 + "1" + "}" * 101, ["a"]),
    "a reply of broken objects": lambda: answers_in('{"' * 49_000 + "</think>", ["a"]),
    "a verdict planted among objects": lambda: verdict_in(
        '{"a": 1}', "a", ['{"b":' * 500 + "[" + "1," * 100_000 + '{"b":1},' * 3000 + '{"a": 1}']
    ),
}

if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
    for name, read in CASES.items():
        try:
            read()
            said = "is read"
        except (EbaError, ValueError) as error:
            said = str(error)
        print(json.dumps([name, said]), flush=True)
