from pathlib import Path

import pytest
from support.claims import analysed
from support.promotions import FIRST, SECOND, THIRD, harm_by, played, summary_of

from eba.core.errors import EbaError, Mismatch
from eba.improve.follow_up import trial_record
from eba.improve.report.campaign import campaign_document, trial_document
from eba.report.terminal import as_text

ROUNDS = [played(1, FIRST, SECOND), played(2, SECOND, THIRD)]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def attached(name, agent, *earlier, **trial):
    analysed(name, agent={"hash": agent}, **trial)
    return trial_record(summary_of(*earlier, rounds=ROUNDS), Path(f"{name}.json"))


def text_of(document):
    return " ".join(as_text(document).split())


def test_harm_beside_a_benefit_marks_the_version_and_a_later_benefit_does_not_clear_it():
    harm = attached("harm", THIRD, data={"harm": 0.4})
    assert harm.reversal.go_back_to.agent_hash == SECOND
    benefit = attached("benefit", THIRD, harm)
    assert (benefit.harms, benefit.reversal) == ([], harm.reversal)
    text = text_of(campaign_document(summary_of(harm, benefit, rounds=ROUNDS)))
    assert text.startswith("MARKED FOR REVERSAL")
    assert "stop using candidate.json. Take no action, or go back to the version of round 1" in text


def test_harm_by_an_earlier_version_marks_all_that_were_built_on_it():
    def going_back(*harmed):
        return summary_of(*map(harm_by, harmed), rounds=ROUNDS).reversal.go_back_to

    assert going_back(2, 1).agent_hash == FIRST
    assert going_back(0) is None


def test_attrition_and_a_short_follow_up_are_shown():
    trial = attached("lossy", THIRD, data={"lose": 0.2})
    assert trial.reversal is None
    assert "without an outcome: 30" in text_of(trial_document(trial))
    days = trial.window.days
    for declared, words in {days: "That covers", days + 1: "That does not cover"}.items():
        window = trial.window.model_copy(update={"days_declared": declared})
        assert words in text_of(trial_document(trial.model_copy(update={"window": window})))


def test_a_claim_of_another_agent_or_of_no_people_or_an_edited_one_is_refused():
    with pytest.raises(EbaError, match="no version of this campaign"):
        attached("other", "e" * 64)
    with pytest.raises(EbaError, match="P0"):
        attached("made-up", THIRD, origin="synthetic")
    claim = Path("other.json")
    claim.write_text(claim.read_text().replace("e" * 64, THIRD))
    with pytest.raises(Mismatch):
        trial_record(summary_of(rounds=ROUNDS), claim)
