"""A plain file takes a quicker way through the reader, which must not change what is read."""

import pytest

from eba.core.errors import EbaError
from eba.files.tables import read_table


def outcome_of(path, text):
    path.write_text(text)
    try:
        table = read_table(path, ["a", "b"])
        places = [table.place(row) for row in range(len(table))]
        return places, table.texts("a"), table.numbers("b").astype(str).tolist()
    except EbaError as error:
        return str(error)


@pytest.mark.parametrize(
    "rows",
    [
        "x,1.5\ny,\n,2",
        " x ,\u00a01\n,\nA,B\ny,2\n",
        "x\ny,1,2\n",
        "x,1,2\ny\n",
        "x,1,\ny\n",
        "\ny,1,2\n",
        "x,1\nTotal,1\n",
        "x,1\nNote: y,\n",
    ],
)
def test_a_quoted_header_changes_nothing(tmp_path, rows):
    path = tmp_path / "t.csv"
    assert outcome_of(path, f"a,b\n{rows}") == outcome_of(path, f'"a",b\n{rows}')
