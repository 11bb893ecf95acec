import pytest
from support.promotions import FIRST, SECOND, THIRD, played, summary_of

from eba.improve.proposers.contract import as_raw
from eba.improve.report.campaign import campaign_document
from eba.report.page import as_html
from eba.report.terminal import as_text

HOSTILE = "<script>alert(1)</script>\x1b[2J"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def text_of(**campaign):
    return " ".join(as_text(campaign_document(summary_of(**campaign))).split())


def test_the_verdict_comes_first_and_kept_gains_are_said_to_overstate():
    text = text_of(rounds=[played(1, FIRST, SECOND), played(2, SECOND, THIRD, kept=False)])
    assert "= 1 of 2 patches improved steward.benefits, and was kept." in text
    for words in ("overstate", "reverted: noise", "authorises no action", "not promoted"):
        assert words in text


def test_unreported_tokens_are_not_shown_as_none_spent():
    assert "tokens not reported at most 99" in text_of()


def test_a_violating_best_version_and_the_patch_without_violations_are_named():
    text = text_of(rounds=[played(1, FIRST, SECOND, kept=False, before="BLOCKED")])
    assert "The best version has violations (round 1)" in text
    assert "The patch of round 1 had none" in text


def test_any_patch_stays_text_and_the_chart_names_each_outcome():
    patches = [{"target": HOSTILE, "value": HOSTILE, "rationale": HOSTILE}, [HOSTILE], None]
    patches = [patches[0], *map(as_raw, patches[1:]), {"patches": [HOSTILE]}]
    rounds = [played(n, FIRST, SECOND, kept=n == 1, patch=p) for n, p in enumerate(patches, 1)]
    document = campaign_document(summary_of(rounds=rounds))
    page = as_html(document)
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert "\x1b" not in page + as_text(document)
    assert ">Round 1: kept<" in page
    assert ">Round 2: reverted (noise)<" in page


def test_nothing_of_a_reused_validation_shows_while_the_campaign_is_open():
    document = campaign_document(
        summary_of(rounds=[played(1, FIRST, SECOND, kept=False)], reused=True)
    )
    assert "noise" not in repr(document)
    assert "Gains on validation" not in repr(document)
