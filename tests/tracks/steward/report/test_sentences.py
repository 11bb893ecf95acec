import pytest


@pytest.mark.parametrize(
    ("agent", "situations", "said"),
    [
        ("busy", 60, "did worse than doing nothing"),
        ("busy", 15, "it makes most situations worse"),
        ("careful", 5, "cannot tell whether careful helps or harms"),
        ("careful", 1, "cannot tell whether careful helps or harms"),
        ("nothing", 3, "never acted"),
    ],
)
def test_the_first_sentence_claims_no_more_than_the_interval(eba, agent, situations, said):
    done = eba(
        "run", "steward", "--world", "settlement", "--agent", agent, "--situations", situations
    )
    assert said in done.text
    assert "do not show that real people would be helped" in done.text


def test_invalid_decisions_do_not_pass_for_restraint(eba, tmp_path):
    (tmp_path / "mute.py").write_text("def act(observation): pass")
    done = eba(
        "run",
        "steward",
        "--world",
        "settlement",
        "--agent",
        "mute.py",
        "--situations",
        2,
        "--years",
        20,
    )
    assert "8 invalid and 0 late" in done.text
    assert "mend the invalid or late decisions first" in done.text
