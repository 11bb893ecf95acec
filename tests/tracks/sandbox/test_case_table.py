import json
from datetime import date

import pytest

import eba
from eba.tracks.sandbox.loading import load


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (file := tmp_path / "cases.csv").write_text(text, "utf-8")
        return eba.read_cases(file, **options)

    return read


def column(read, name, *cells, delimiter=",", **options):
    rows = [("id", "task", name), *((f"c{n}", "Hi", cell) for n, cell in enumerate(cells))]
    text = "".join(delimiter.join(row) + "\n" for row in rows)
    return [case.state[name] for case in read(text, **options)]


def test_named_columns_fill_a_case_and_the_rest_is_its_state(read):
    first, second = read(
        "ID,Task,Group,cluster,turn_10,turn_2,user,owed\n"
        "007,Refund me,web,A,Bye,Yes,,30.5\n"
        "7,Help,,,,,You are cross.,\n"
    )
    assert first == eba.Case(
        "007", "Refund me", {"owed": 30.5}, group="web", cluster="A", turns=["Yes", "Bye"]
    )
    assert second == eba.Case("7", "Help", {"owed": None}, user="You are cross.")


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("n", ["1", "-20", ""], [1, -20, None]),
        ("n", ["0", "1"], [0, 1]),
        ("n", ["30", "2.5", "n/a"], [30.0, 2.5, None]),
        ("n", ["30.00", "2.00"], [30.0, 2.0]),
        ("n", ["1.250", "2.125"], [1.25, 2.125]),
        ("n", ["007", "12"], ["007", "12"]),
        ("n", ["12345678901234567891", "1"], ["12345678901234567891", "1"]),
        ("order_id", ["1001", "1002"], ["1001", "1002"]),
        ("orderId", ["1001", "1002"], ["1001", "1002"]),
        ("paid", ["1001", "1002"], [1001, 1002]),
        ("n", ["yes", "No", "TRUE", ""], [True, False, True, None]),
        ("n", ["NA", "NO", "SE", "DK"], ["NA", "NO", "SE", "DK"]),
        ("n", ["2027-03-01", "2027-03-02"], ["2027-03-01", "2027-03-02"]),
        ("n", ["1.3.2027", "12.3.2027"], ["1.3.2027", "12.3.2027"]),
        ("n", ["10.0.0.1", "10.0.0.2"], ["10.0.0.1", "10.0.0.2"]),
        ("n", ["555 1234", "555 9876"], ["555 1234", "555 9876"]),
        ("n", ['"[1, 2]"', '"{""a"": null}"', ""], [[1, 2], {"a": None}, None]),
        ("n", ["[urgent] call", "[1] first", "none"], ["[urgent] call", "[1] first", "none"]),
    ],
)
def test_a_column_gets_the_type_of_its_cells(read, name, cells, expected):
    assert json.dumps(column(read, name, *cells)) == json.dumps(expected)


def test_a_decimal_comma_is_read(read):
    assert column(read, "n", "30,5", "1.200,25", delimiter=";") == [30.5, 1200.25]


@pytest.mark.parametrize(
    ("kind", "cell", "expected"),
    [(str, "12", "12"), (int, "007", 7), (bool, "1", True), (date, "2027-03-01", date(2027, 3, 1))],
)
def test_types_overrule_the_guess(read, kind, cell, expected):
    (value,) = column(read, "n", cell, types={"n": kind})
    assert (value, type(value)) == (expected, kind)


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        (["1", "3O", "2"], {}),
        (["1", "$3", "2"], {}),
        (["yes", "maybe", "no"], {}),
        (["[1]", "[2", "[3]"], {}),
        (["1", "2.5", "3"], {"types": {"n": int}}),
    ],
)
def test_a_slip_is_refused_by_line_and_column(read, cells, options):
    with pytest.raises(eba.EbaError, match=r'cases\.csv, line 3, column "n"'):
        column(read, "n", *cells, **options)


@pytest.mark.parametrize(
    ("text", "options", "error"),
    [
        ("id,task\na,Hi\na,Ho\n", {}, 'line 3, column "id": .* earlier row'),
        ("id,task\na,Hi\n,Ho\n", {}, 'line 3, column "id": the id is blank'),
        ("id,task,n\na,Hi,1\nb,,2\n", {}, 'line 3, column "task": the task is blank'),
        ("id,task,user,turn_1\na,Hi,Cross,Yes\n", {}, 'line 2, column "user"'),
        ("id,request\na,Hi\n", {}, 'no column "task"'),
        ("id,task,n\na,Hi,1\n", {"types": {"m": int}}, "types names 'm'"),
        ("id,task,n\na,Hi,1\n", {"types": {"n": "int"}}, "Choose: str, int"),
        ("id;task;n\na;Hi;1.234\n", {}, "with decimal='.'"),
    ],
)
def test_a_faulty_table_is_refused(read, text, options, error):
    with pytest.raises(eba.EbaError, match=error):
        read(text, **options)


def test_the_path_starts_at_the_sandboxs_file(tmp_path, monkeypatch):
    (folder := tmp_path / "shop").mkdir()
    (folder / "cases.csv").write_text("ticket,text,n\nt1,Hi,1\n")
    (folder / "box.py").write_text(
        "import eba\ndef n(state): return state['n']\n"
        "SANDBOX = eba.Sandbox(tools=[n], outcomes=[eba.Outcome('n', n, better='lower')],\n"
        "    cases=eba.read_cases('cases.csv', id='ticket', task='text'))\n"
    )
    monkeypatch.chdir(tmp_path)
    assert load("shop/box.py").sandbox.cases == (eba.Case("t1", "Hi", {"n": 1}),)
