import io
from decimal import Decimal

import polars as pl
import pytest


def parquet(**columns):
    file = io.BytesIO()
    pl.DataFrame(columns).write_parquet(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        '[{"id": 7.0, "score": 1.234}, {"id": 8, "score": null}]',
        '{"ID": 7, "score": 1.234}\n\n{"ID": 8, "score": NaN}\n',
        '{"id": " 7", "score": "1.234"}\n{"id": 8.0, "more": [1]}',
        '{"id": 7, "score": 1.234}\n{"id": 8, "score": "NA"}',
        parquet(id=[7.0, 8.0], score=[1.234, float("nan")]),
        parquet(Score=[Decimal("1.234"), None], id=pl.Series(["7", "8"], dtype=pl.Categorical)),
    ],
    ids=["list", "lines", "absent key", "mixed types", "parquet", "parquet decimals"],
)
def test_typed_formats_give_the_same_table(read, content):
    assert read(content) == [("7", 1.234), ("8", None)]


def test_a_stored_number_is_not_subject_to_the_decimal_option(read):
    content = '[{"id": 1, "score": 1.234}, {"id": 2, "score": "1.234"}]'
    assert read(content, decimal=",") == [("1", 1.234), ("2", 1234)]


@pytest.mark.parametrize("number", [2**53 + 1, 2**127 + 1])
def test_a_long_integer_id_keeps_every_digit(read, number):
    assert read(f'{{"id": {number}, "score": 1}}') == [(str(number), 1)]


def test_half_a_surrogate_pair_is_spelled_out(read):
    assert read('{"id": "a\\ud800", "score": 1}') == [("a\\ud800", 1)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[{"id": 1, "score": 1}, {"id": 2, "score": true}]', 'item 2, column "score": "true"'),
        ('\n{"id": 1, "score": Infinity}', 'line 2, column "score"'),
        ('{"id": 1, "score": NaN}\n{"id": 1, "id": 2}', 'line 2, column 11: the key "id"'),
        ('{"id": 1, "score": 1}\n{"id": 2, "sc', "line 2, column 11: the JSON ends too early"),
        ('{"id": 1, "score": 1}\n{"id": 2, "Score": 2}', 'line 2: has the key "Score"'),
        ('{"id": [1, 2], "score": [3, 4]}', "holds a list"),
        ('{\n"rows": []\n}', "is one JSON object"),
        ('[{"id": 1, "score": 1}, 5]', "item 2: is not a JSON object"),
        ('{"id": 1e17, "score": 1}', "too large to keep all its digits"),
        ("[]", "has no rows"),
    ],
)
def test_faulty_json_rows_are_refused_with_their_place(refusal, content, message):
    assert message in refusal(content)


def test_faulty_parquet_is_refused_with_its_place(refusal):
    assert 'row 1, column "score": "true"' in refusal(parquet(id=[1], score=[True]))
    assert 'row 2, column "id": the id is blank' in refusal(parquet(id=[1, None], score=[1, 2]))
    assert "neither text nor numbers" in refusal(parquet(id=[1], score=[[1]]))
    assert "neither text nor numbers" in refusal(parquet(id=[{"a": 1}], score=[1]))
    assert 'Its columns are: "id", "x"' in refusal(parquet(id=[1], x=[1]))
    assert "damaged" in refusal(parquet(id=[1], score=[1])[:-20])
