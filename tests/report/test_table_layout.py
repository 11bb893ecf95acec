import pytest

from eba.core.estimate import Estimate
from eba.report.estimates import table
from eba.report.markdown import as_markdown
from eba.report.page import as_html
from eba.report.parts import Document, Section
from eba.report.terminal import as_text


@pytest.mark.parametrize("render", [as_text, as_markdown, as_html])
def test_a_reason_that_rows_share_is_given_once(render):
    reasons = ("too few", "too few", "all alike")
    rows = [[Estimate(value=1, n=2, method="mean", reason=why)] for why in reasons]
    shown = render(Document("", [Section("", [table("Means", ("Mean",), rows)])]))
    assert shown.count("too few") == shown.count("No interval: too few.") == 1
    assert "none: all alike" in shown
