"""A table reads back as it was written, or is refused. It is never read as something else."""

import csv
import io
import json
import math
import zipfile
from contextlib import suppress

import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support.fuzzing import fuzzed, spliced

from eba.core.errors import EbaError
from eba.files.cells import PADDING
from eba.files.sheets import unescaped, write_new_table
from eba.files.tables import read_table

NAMES = ("id", "score", "note")
WORDS = [*"ab1é,;|\t\"'=+-#. \n", "id", "score", "NA", "007", "1,5", "# ", "```", "sep=;"]
prose = st.lists(st.sampled_from(WORDS), max_size=4).map(lambda s: "".join(s).strip(PADDING))
scores = st.none() | st.integers(-(10**8), 10**8).map(lambda n: n / 1000) | st.floats(-1e20, 1e20)
# With nothing beside it, such an id is a comment or a code fence.
rows = st.tuples(prose.filter(bool), scores, prose).filter(
    lambda row: row[1] is not None or not row[0].startswith(("#", "`"))
)
tables = st.lists(rows, min_size=1, max_size=5)


@pytest.fixture
def read_back(tmp_path):
    def read_back(content, restored=str):
        path = tmp_path / "table"
        path.write_bytes(content)
        table = read_table(path, NAMES[:2], others=True)
        numbers = [None if math.isnan(each) else each for each in table.numbers("score")]
        notes = table.texts("note") if "note" in table else [""] * len(table)
        return list(
            zip(map(restored, table.labels("id")), numbers, map(restored, notes), strict=True)
        )

    return read_back


def written_by_eba(rows, path):
    path.unlink(missing_ok=True)
    write_new_table(path, dict(zip(NAMES, zip(*rows, strict=True), strict=True)))
    return path.read_bytes()


def as_parquet(rows):
    file = io.BytesIO()
    schema = {"id": pl.String, "score": pl.Float64, "note": pl.String}
    pl.DataFrame(rows, schema, orient="row").write_parquet(file)
    return file.getvalue()


@fuzzed
@given(
    tables,
    st.sampled_from([",.", ";,", ";.", "\t.", "\t,", "|.", ",,"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["", "Results, by id\r\n\r\n", "# exported\r\n"]),
)
@example([("a", 1.0, ""), ("# 12", 2.0, "")], ",.", csv.QUOTE_MINIMAL, "utf-8", "")
@example([("a", 1.0, ""), ("#", 2.0, "b")], "\t.", csv.QUOTE_MINIMAL, "utf-8", "")
def test_delimited_text_is_never_misread(read_back, rows, dialect, quoting, encoding, title):
    delimiter, mark = dialect
    cells = [(id, "" if n is None else repr(n).replace(".", mark), note) for id, n, note in rows]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows([NAMES, *cells])
    with suppress(EbaError):
        assert read_back((title + text.getvalue()).encode(encoding)) == rows


@fuzzed
@given(rows=tables, suffix=st.sampled_from([".csv", ".jsonl", ".xlsx"]))
def test_what_eba_wrote_is_never_misread(read_back, tmp_path, rows, suffix):
    # A workbook keeps 16 digits.
    rows = [(id, n and float(f"{n:.15g}"), note) for id, n, note in rows]
    content = written_by_eba(rows, tmp_path / f"written{suffix}")
    with suppress(EbaError):
        assert read_back(content, unescaped if suffix == ".csv" else str) == rows


SOUND = [("a", 1.5, "x"), ("b", None, "y, z"), ("c", -2.0, "")]
TEXTS = [
    'id,score,note\na,1.5,x\nb,,"y, z"\nc,-2,\n',
    "Title\n\nid;score;note\na;1,5;x\nb;;y\n",
    "id score\na 1.5\nb 2\n",
    "id\tscore\na\t1.5\nb\t2\n",
    json.dumps([dict(zip(NAMES, row, strict=True)) for row in SOUND]),
    "\n".join(json.dumps(dict(zip(NAMES, row, strict=True))) for row in SOUND),
]


def is_sound(rows):
    return rows and all(id and (score is None or math.isfinite(score)) for id, score, _ in rows)


@fuzzed
@given(spliced(st.sampled_from(TEXTS)))
def test_damaged_text_is_read_or_refused(read_back, text):
    with suppress(EbaError):
        assert is_sound(read_back(text.encode(errors="surrogatepass")))


def edited_workbook(tmp_path, part, edit):
    sound = zipfile.ZipFile(io.BytesIO(written_by_eba(SOUND, tmp_path / "sound.xlsx")))
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as damaged:
        for name in sound.namelist():
            text = sound.read(name).decode()
            text = edit(text) if name == f"xl/{part}.xml" else text
            damaged.writestr(name, text.encode(errors="surrogatepass"))
    return file.getvalue()


@fuzzed
@given(st.data())
def test_a_damaged_workbook_is_read_or_refused(read_back, tmp_path, data):
    part = data.draw(st.sampled_from(["worksheets/sheet1", "sharedStrings", "workbook", "styles"]))
    content = edited_workbook(tmp_path, part, lambda xml: data.draw(spliced(st.just(xml))))
    with suppress(EbaError):
        assert is_sound(read_back(content))


cell_names = st.builds("{}{}".format, st.sampled_from([*"ABCD", "ZZZ"]), st.integers(0, 6))


@fuzzed
@given(st.lists(st.tuples(cell_names, cell_names), max_size=3))
def test_merged_cells_change_no_stored_value(read_back, tmp_path, ranges):
    merges = "".join(f'<mergeCell ref="{first}:{last}"/>' for first, last in ranges)
    end, merged = "</sheetData>", f"</sheetData><mergeCells>{merges}</mergeCells>"
    content = edited_workbook(tmp_path, "worksheets/sheet1", lambda xml: xml.replace(end, merged))
    with suppress(EbaError):
        for row, stored in zip(read_back(content), SOUND, strict=True):
            assert all(was in (cell, None, "") for cell, was in zip(row, stored, strict=True))


@fuzzed
@given(tables)
def test_parquet_is_never_misread(read_back, rows):
    with suppress(EbaError):
        assert read_back(as_parquet(rows)) == rows
