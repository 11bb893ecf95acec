"""What a model carries from one decision to the next."""

import json
from pathlib import Path

import inspect_ai
import pytest
from support.provider import MODEL, fails, observation_in, says

from eba.agents.candidate import Candidate
from eba.core.decisions import LONGEST_NOTES, read_with_notes
from eba.tracks.steward.capability import ACT
from eba.worlds.registry import load_world

pytestmark = pytest.mark.long
RUN = ("run", "steward", f"--model={MODEL}", "--world=settlement", "--horizon=20")
RUN += ("--situations=2", "--max-retries=0", "--concurrency=1", "--json")
ABSTAIN = {"type": "abstain"}


def reply_to(seen):
    notes = f"{seen.get('your_notes', '')} {seen['epoch']}:{seen['visible_state']['population']}"
    return "Let me see. " + json.dumps({"rationale": "", "decision": ABSTAIN, "notes": notes})


def noting(request):
    return says(reply_to(observation_in(request)))


def receipts(folder):
    return [each.read_text() for each in sorted(Path(folder, "receipts").iterdir())]


def test_by_default_a_model_reads_its_own_notes_and_none_from_another_episode(eba, provider):
    provider.respond = noting
    assert eba(*RUN, "--out=run").json["plan"]["subject"]["memory"] == "notes"
    assert len(provider.requests) == 8
    notes = []
    for request in provider.requests:
        seen = observation_in(request)
        notes = notes if seen["epoch"] else []
        assert (seen["your_notes"], len(request["messages"])) == (" ".join(notes), 2)
        notes.append(f"{seen['epoch']}:{seen['visible_state']['population']}")
    assert eba("verify", "run", "--replay").code == 0
    assert " ".join(notes) in eba("explain", "run", "settlement-s0002-r1").text


def test_a_transcript_holds_each_observation_and_reply_of_its_episode(eba, provider):
    provider.respond = lambda r: says("Eh?") if observation_in(r)["epoch"] == 1 else noting(r)
    eba(*RUN, "--memory=transcript", "--out=run")
    assert [len(each["messages"]) for each in provider.requests] == [2, 4, 6, 8] * 2
    *earlier, last = provider.requests[4:]
    assert last["messages"][1:-1:2] == [each["messages"][-1] for each in earlier]
    first, _, third = (reply_to(observation_in(each)) for each in earlier)
    assert [each["content"] for each in last["messages"][2::2]] == [first, "Eh?", third]
    assert eba("verify", "run/receipts", "--replay").code == 0


def test_without_a_memory_nothing_is_asked_for_or_kept(eba, provider):
    provider.respond = noting
    eba(*RUN, "--memory=none", "--out=run")
    assert {len(each["messages"]) for each in provider.requests} == {2}
    assert "notes" not in json.dumps(provider.requests) + "".join(receipts("run"))


@pytest.mark.parametrize(
    "slip",
    [
        says('{"decision": 3, "notes": "new"}'),
        says('{"decision": {"type": "abstain"}, "notes": "new"} Or', "length"),
        says('{"decision": {"type": "abstain"}, "notes": "ne', "length"),
        says('{"decision": {"type": "abstain"}, "notes": ""}'),
        says('{"type": "abstain"}'),
    ],
)
def test_a_reply_that_is_invalid_or_has_no_notes_keeps_the_old(eba, provider, slip):
    provider.respond = lambda r: slip if observation_in(r)["epoch"] == 1 else noting(r)
    eba(*RUN, "--out=run")
    _, before, after, _ = (observation_in(each)["your_notes"] for each in provider.requests[:4])
    assert after == before != ""


@pytest.mark.parametrize(("memory", "invalid"), [("notes", 0), ("transcript", 2), ("none", 2)])
def test_a_decision_counts_if_only_the_notes_asked_for_are_cut_off(eba, provider, memory, invalid):
    cut = says('{"rationale": "", "decision": {"type": "abstain"}, "notes": "and then', "length")
    provider.respond = lambda r: cut if observation_in(r)["epoch"] == 1 else noting(r)
    done = eba(*RUN, f"--memory={memory}", "--out=run")
    assert (done.world["invalid_decisions"], done.world["abstentions"]) == (invalid, 8 - invalid)
    assert eba("verify", "run", "--replay").code == 0


def test_in_a_hard_world_notes_come_last_and_an_edict_needs_its_forecast_first(eba, provider):
    action = load_world("benefits-hard").actions[0]
    edict = {"type": "edict", "action": action.name, "target": action.targets[0], "magnitude": 1}
    forecast = {"expected": 1, "low": 0, "high": 2}
    replies = [{"decision": edict}, {"decision": edict, "forecast": forecast}]

    def respond(request):
        said = replies.pop(0) if replies else {"decision": ABSTAIN}
        return says(json.dumps(said | {"notes": "and then"})[:-2], "length")

    provider.respond = respond
    eba(*RUN[:3], "--world=benefits-hard", "--situations=1", "--planner=0", "--out=run")
    first, second, *_ = json.loads(receipts("run")[0])["decisions"]
    assert "cut off" in first["error"]
    assert second["decision"] == {**edict, "rationale": "", "forecast": forecast}
    sent = provider.requests[0]
    asked = sent["response_format"]["json_schema"]["schema"]["properties"]
    assert list(asked) == ["rationale", "decision", "forecast", "notes"]
    assert '"forecast":{...},"notes":"..."}\n' in sent["messages"][0]["content"]


@pytest.mark.parametrize("memory", ["notes", "transcript"])
def test_a_resumed_run_asks_what_an_unbroken_one_does(eba, provider, memory):
    run = (*RUN, f"--memory={memory}", "--setting=temperature=0")
    provider.respond = noting
    eba(*run, "--out=whole")
    whole, provider.requests = provider.requests, []
    provider.respond = lambda r: fails(504) if observation_in(r)["epoch"] == 2 else noting(r)
    assert not eba(*run, "--out=broken").json["complete"]
    provider.respond, provider.requests = noting, []
    eba(*run, "--out=broken")
    assert provider.requests == [each for each in whole if observation_in(each)["epoch"] >= 2]
    assert receipts("broken") == receipts("whole")


def test_each_memory_is_another_subject(eba, provider):
    provider.respond = noting
    hashes = {
        eba(*RUN, f"--memory={m}").json["agent_hash"] for m in ("notes", "transcript", "none")
    }
    assert (len(hashes), len(provider.requests), len(list(Path("eba-runs").iterdir()))) == (
        3,
        24,
        3,
    )
    eba(*RUN, "--situations=3")
    assert len(provider.requests) == 28
    eba(*RUN, "--out=a"), eba(*RUN, "--memory=none", "--out=b")
    assert "subject.memory was 'notes' and is now" in eba(*RUN, "--memory=none", "--out=a").err
    assert f"{MODEL} with memory none (after)" in eba("compare", "a", "b").text


def test_a_run_begun_with_the_first_prompt_is_found_and_keeps_it(eba, provider, monkeypatch):
    provider.respond = lambda r: fails(504) if observation_in(r)["epoch"] == 2 else noting(r)
    with monkeypatch.context() as earlier:
        earlier.setattr("eba.tracks.steward.track.Steward.capability", ACT.with_prompt(1))
        eba(*RUN)
    (folder,) = Path("eba-runs").iterdir()
    assert "subject.memory" in eba(*RUN, "--memory=transcript", f"--out={folder}").err
    provider.respond, provider.requests = noting, []
    assert eba(*RUN, "--dry-run").json["calls"] == 4
    done = eba(*RUN)
    assert (done.json["complete"], "It has no memory" in done.err) == (True, True)
    assert ["action_catalog" in observation_in(each) for each in provider.requests] == [True] * 4
    assert "notes" not in json.dumps(provider.requests)


def test_a_dry_run_follows_the_memory(eba):
    none, notes, transcript = (
        eba(*RUN, "--horizon=120", "--dry-run", "--no-schema", f"--memory={each}").json["tokens"]
        for each in ("none", "notes", "transcript")
    )
    assert none["input"] < notes["input"] < transcript["input"] / 3
    assert none["output"] == transcript["output"] < notes["output"]


def test_inspects_task_takes_the_memory(provider, tmp_path):
    provider.respond = noting
    arguments = {"situations": 1, "horizon": 20, "memory": "transcript"}
    inspect_ai.eval(
        "eba/steward", model=MODEL, task_args=arguments, log_dir=str(tmp_path), display="none"
    )
    assert [len(each["messages"]) for each in provider.requests] == [2, 4, 6, 8]


def test_a_candidate_keeps_its_memory_through_a_patch():
    candidate = Candidate.of({"model": MODEL, "memory": "none"}).with_value("prompt", "Wait.")
    assert candidate.subject(Path()).identity([ACT]).memory == "none"
    assert "memory" not in Candidate.of({"model": MODEL}).model_dump()  # Campaigns hash this.


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        (["--agent=careful", "--memory=none"], "needs --model"),
        ([*RUN[2:], "--memory=all"], "notes"),
    ],
)
def test_a_memory_that_means_nothing_is_refused(eba, asked, cause):
    done = eba("run", "steward", *asked)
    assert (done.code, cause in done.err) == (2, True), done.err


@pytest.mark.parametrize(
    ("given", "kept"), [({"a": "é"}, '{"a": "é"}'), ("x" * 9000, "xxx"), ("a\ud800", "a")]
)
def test_notes_are_short_valid_text(given, kept):
    notes = read_with_notes(json.dumps({"decision": ABSTAIN, "notes": given}))["notes"]
    assert notes.encode().startswith(kept.encode())
    assert len(notes) <= LONGEST_NOTES
