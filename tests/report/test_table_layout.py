import pytest

from eba.report.markdown import as_markdown
from eba.report.numbers import cells
from eba.report.page import as_html
from eba.report.parts import Document, Section, Table
from eba.report.terminal import as_text


@pytest.mark.parametrize("render", [as_text, as_markdown, as_html])
def test_a_reason_that_rows_share_is_given_once(render):
    rows = [cells({"value": 1, "reason": why}) for why in ("too few", "too few", "all alike")]
    shown = render(Document("", [Section("", [Table("Means", ("Mean", "Interval"), rows)])]))
    assert shown.count("too few") == shown.count("No interval: too few.") == 1
    assert "none: all alike" in shown
