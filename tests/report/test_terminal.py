from hypothesis import given
from hypothesis import strategies as st

from eba.report import terminal
from eba.report.parts import Document, Section, Table

CELLS = st.text(alphabet="ab1 -[/]\\:é漢\x1b", max_size=14)


def drawn(table):
    return terminal.as_text(Document("", [Section("", [table])]))


@st.composite
def tables(draw):
    count = draw(st.integers(1, 7))
    cells = draw(st.sampled_from([CELLS, st.text(alphabet="ab1 -[/]", max_size=20)]))
    columns, *rows = draw(st.lists(st.tuples(*[cells] * count), min_size=1, max_size=4))
    return Table("", columns, rows, numeric=draw(st.sets(st.integers(0, count - 1))))


@given(tables())
def test_a_table_looks_the_same_whether_rich_draws_it_or_not(table):
    padded, quick = terminal._padded, drawn(table)
    terminal._padded = lambda *_: None
    try:
        assert drawn(table) == quick
    finally:
        terminal._padded = padded
