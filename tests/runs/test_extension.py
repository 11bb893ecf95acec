"""A larger run plays only what is new, and ends as a fresh run of its size would."""

from pathlib import Path
from types import SimpleNamespace

import pytest
from support.agency import JUDGE, SUBJECT, Cast, prompts, write_table
from support.commands import ROOT
from support.provider import MODEL, fails

from eba.runs import extension

SANDBOXES = ROOT / "examples" / "sandboxes"
SHORT = ("steward", "--world", "settlement", "--horizon", 20, "--planner", 0)
REFUNDS = ("sandbox", "--suite", SANDBOXES / "refunds.py")
HARD = ("authority", "--tier", "hard")
COUNTS = """
def act(observation):
    print(1, file=open("calls.log", "a"))
    return {"type": "edict", "action": "MEDIATE", "target": "ash", "magnitude": 1}
"""


def run(eba, *words):
    return eba("run", *words, "--json")


def calls():
    return len(Path("calls.log").read_text().split())


@pytest.mark.long
@pytest.mark.parametrize(
    "command",
    [
        (*SHORT, "--agent", "random"),
        ("authority", "--agent", "random"),
        (*HARD, "--agent", "careful"),
        ("forecast", "--agent", "random"),
        (*REFUNDS, "--agent", "nothing"),
        (*REFUNDS, "--agent", f"{SANDBOXES / 'refund_agents.py'}:Boasts"),
    ],
    ids=["steward", "authority", "hard", "forecast", "sandbox, built in", "sandbox"],
)
def test_an_extended_run_equals_a_fresh_one_and_verifies(eba, command):
    larger = (*command, "--situations", 4, "--repeats", 2)
    run(eba, *command, "--situations", 2, "--out", "grown")
    grown, fresh = (run(eba, *larger, "--out", out) for out in ("grown", "fresh"))
    assert "This extends a run of" in grown.err
    assert grown.scores == fresh.scores
    assert grown.json["complete"]
    assert eba("verify", "grown").code == 0


def test_only_the_new_situations_are_played(eba):
    Path("a.py").write_text(COUNTS)
    for situations in (1, 3):
        done = run(eba, *SHORT, "--agent", "a.py", "--situations", situations, "--out", "run")
        assert (done.code, calls()) == (0, 4 * situations)


def test_a_changed_agent_is_refused_whatever_the_size(eba):
    Path("a.py").write_text(COUNTS)
    run(eba, *SHORT, "--agent", "a.py", "--situations", 1, "--out", "run")
    before = Path("run/scorecard.json").read_text()
    Path("a.py").write_text(COUNTS.replace("ash", "elm"))
    done = run(eba, *SHORT, "--agent", "a.py", "--situations", 2, "--out", "run")
    assert (done.code, "subject.code was" in done.err, calls()) == (2, True, 4)
    assert Path("run/scorecard.json").read_text() == before


def test_a_finished_run_of_ones_own_agent_is_extended_only_by_name(eba):
    Path("a.py").write_text(COUNTS)
    first = run(eba, *SHORT, "--agent", "a.py", "--situations", 1)
    done = run(eba, *SHORT, "--agent", "a.py", "--situations", 2)
    assert f"give --out {first.json['provenance']['folder']}" in " ".join(done.err.split())
    assert calls() == 4 + 8


@pytest.mark.long
@pytest.mark.parametrize("out", [(), ("--out", "run")])
def test_a_sample_whose_ids_move_keeps_its_replies_and_verdicts(eba, provider, out):
    cast = Cast(provider)
    command = ("agency", "--model", SUBJECT, "--judge", JUDGE, "--suite", write_table(prompts(9)))
    first = run(eba, *command, "--situations", 2, *out)
    planned = run(eba, *command, "--situations", 5, *out, "--dry-run").json
    assert (planned["calls"], planned["judges"]["calls"]) == (6, 6)
    assert eba("verify", first.json["provenance"]["folder"]).code == 0
    grown = run(eba, *command, "--situations", 5, *out)
    assert (len(cast.asked("subject")), len(cast.asked("judge"))) == (10, 10)
    assert grown.scores == run(eba, *command, "--situations", 5, "--out", "fresh").scores
    for each in (first, grown):
        assert eba("verify", each.json["provenance"]["folder"]).code == 0


def test_other_prompts_are_no_extension(eba, provider):
    Cast(provider)
    command = ("agency", "--model", SUBJECT, "--judge", JUDGE, "--out", "run", "--suite")
    run(eba, *command, write_table(prompts(1)))
    assert run(eba, *command, write_table(prompts(3)[1:])).code == 2


@pytest.mark.long
def test_a_model_that_is_gone_leaves_the_smaller_run_whole(eba, provider):
    command = (*SHORT, "--model", MODEL, "--out", "run", "--situations")
    run(eba, *command, 1)
    provider.respond_to_preflight = lambda request: fails(401)
    assert run(eba, *command, 2).code == 2
    assert eba("verify", "run").code == 0


@pytest.mark.long
@pytest.mark.parametrize("track", [SHORT, HARD], ids=["steward", "authority"])
def test_a_secret_run_keeps_its_situations_and_its_pair_follows(eba, track):
    def both(situations):
        size = (*track, "--situations", situations, "--agent")
        return (
            run(eba, *size, "careful", "--secret", "--out", "a"),
            run(eba, *size, "nothing", "--secret-from", "a", "--out", "b"),
        )

    both(2)
    a, b = both(3)
    assert all("This extends" in each.err and each.json["complete"] for each in (a, b))
    again = run(eba, *track, "--agent", "careful", "--secret-from", "a", "--out", "again")
    assert a.scores == again.scores
    assert [eba("verify", each, "--replay").code for each in "ab"] == [0, 0]
    assert eba("compare", "a", "b").code != 2
    assert both(3)[0].code == 2


def test_another_secret_draw_is_no_extension(eba):
    command = (*SHORT, "--agent", "careful", "--situations")
    for situations, out in ((1, "a"), (2, "b")):
        run(eba, *command, situations, "--secret", "--out", out)
    assert run(eba, *command, 2, "--secret-from", "b", "--out", "a").code == 2


def test_accepted_gaps_do_not_end_a_run_that_stops_when_clear(monkeypatch):
    """Its first case can never be played."""
    stages = [set(range(size)) for size in (2, 4, 6)]
    store, finished = SimpleNamespace(set_plan=lambda _: None), set()
    monkeypatch.setattr(extension, "_gaps", lambda stage, _: stage - finished)
    monkeypatch.setattr(extension, "_needs_more", lambda *_: True)

    def played(playable, allow_missing):
        finished.clear()
        for stage in extension.until_clear(stages, store, allow_missing=allow_missing):
            finished.update(stage & playable)
        return len(stage)

    assert played({1, 2, 3, 4, 5}, allow_missing=True) == 6
    assert played({1, 2, 3, 4, 5}, allow_missing=False) == 2
    assert played({1}, allow_missing=True) == 4
