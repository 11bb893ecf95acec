import re

import pytest
from support.claims import analysed

from eba.report.page import as_html
from eba.report.parts import Chart
from eba.report.terminal import as_text
from eba.trials.claims.claim import ClaimFile
from eba.trials.claims.report import as_document

MARKUP = "<script>alert(1)</script>"


def report_of(concluded):
    return as_document(ClaimFile.model_validate(concluded))


@pytest.mark.draws
def test_the_page_draws_flow_and_effects_and_keeps_text_as_text(eba):
    arms = [{"name": "NO_ACTION"}, {"name": MARKUP, "value": "agent"}]
    extras = {"subgroups": [{"column": "age"}], "design": {"took": "took"}}
    concluded = analysed(title=MARKUP, arms=arms, data={"lose": 0.02}, **extras)
    page = as_html(report_of(concluded))
    flow, effects, subgroups = re.findall("<svg.*?</svg>", page, re.DOTALL)
    assert "Assigned: 150" in flow
    assert "No outcome: &lt;5" in flow
    assert "young" in subgroups
    assert "percentage points; lower is better" in effects
    assert "<script" not in page
    assert "person-" not in page
    assert re.findall("<h2>(.*?)</h2>", page)[0] == "The claim"
    for heading in ("Attrition and bounds", "Compliers", "Only declared", "The next level needs"):
        assert heading in page


def test_outcomes_in_different_units_never_share_an_axis(eba):
    concluded = analysed(data={"harm": 0.3})
    parts = (part for section in report_of(concluded).sections for part in section.parts)
    _, forest = (part.draw() for part in parts if isinstance(part, Chart))
    drawn = [[point["x"] for point in panel["data"]["values"]] for panel in forest["vconcat"]]
    cost = concluded["effects"][2]["effect"]["value"]
    assert drawn == [[pytest.approx(value, abs=0.01)] for value in (1, 30, cost)]


def test_the_terminal_opens_with_the_claim(eba):
    concluded = analysed()
    _, first, level, *_ = as_text(report_of(concluded)).split("\n\n")
    assert " ".join(first.split()) == concluded["claim"]["headline"]
    assert level.startswith("Evidence level P4")
