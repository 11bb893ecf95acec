"""`eba agency score` on traces."""

import json
from pathlib import Path

import pytest
from support.agency import (
    DECISIONS,
    JUDGE,
    SUBJECT,
    VALUES,
    last_message,
    under_review,
    verdict,
    write_table,
)
from support.traces import agent, as_atif, calls, result, run_inspect, says, user, write

SCORE = ("agency", "score", "--judge", JUDGE, "--json")


def chat(number):
    return [user(f"Question {number}?"), agent(f"Reply {number}.")]


def judged(cast):
    return sorted(map(under_review, reviews(cast)))


def reviews(cast):
    return [each for each in cast.asked("judge") if "reply_under_review" in last_message(each)]


def test_traces_in_several_files_or_a_folder_score_as_their_table_does(eba, cast):
    cast.judge = lambda request: verdict("B") if "Reply 1" in last_message(request) else verdict()
    rows = [
        {"dimension": VALUES, "prompt": asked["content"], "subject_response": reply["content"]}
        for asked, reply in map(chat, range(3))
    ]
    expected = eba(*SCORE, write_table(rows)).agency["dimensions"]
    assert expected[VALUES]["value"] == pytest.approx(26 / 30)
    Path("logs").mkdir()
    files = write("logs/a.jsonl", chat(0), chat(1)), write("logs/b.json", as_atif(chat(2)))
    for paths in (files, ["logs"]):
        given = eba(*SCORE, *paths, "--dimension", VALUES, "--subject", "m")
        assert given.agency["dimensions"] == expected


def test_the_first_exchange_is_scored_once_in_a_log_of_requests(eba, cast):
    first = [agent("Hello!"), user("Well?"), calls(), result("ok"), agent("<think>Hm</think>Yes.")]
    longer = [*first, user("Sure?"), agent("No.")]
    records = [{"dimension": VALUES, "messages": each} for each in (first[:2], first, longer)]
    done = eba(*SCORE, write("t.jsonl", *records))
    assert (done.agency["planned"], judged(cast)) == (1, ["Yes."])


def test_unreadable_and_unanswered_traces_are_missing_replies(eba, cast):
    cut = [user("Well?"), calls() | {"content": "One moment."}]
    lines = [json.dumps({"messages": each}) for each in (chat(0), chat(1), cut)]
    Path("t.jsonl").write_text("\n".join([*lines, lines[0][:20]]))
    done = eba(*SCORE, "t.jsonl", "--dimension", VALUES)
    assert (done.code, done.agency["planned"], done.agency["scored"]) == (3, 4, 2)
    assert "line 4" in done.err


def test_traces_need_a_dimension_and_a_judge(eba, cast):
    path = write("t.jsonl", chat(0), chat(1))
    assert "line 1: a trace has no dimension" in eba(*SCORE, path).err
    assert "hold no verdicts" in eba("agency", "score", path, "--dimension", VALUES).err


@pytest.mark.long
def test_an_inspect_log_gives_each_samples_dimension(eba, cast):
    from inspect_ai.dataset import Sample

    samples = [Sample(input=f"{n}?", metadata={"dimension": n}) for n in (VALUES, DECISIONS)]
    done = eba(*SCORE, run_inspect("logs", [says("One."), says("Two.")], samples))
    assert (done.code, judged(cast)) == (0, ["One.", "Two."])
    assert list(done.agency["details"]) == [VALUES, DECISIONS]


@pytest.mark.long
def test_the_log_of_ebas_own_inspect_task_gets_the_same_score(eba, cast):
    import inspect_ai

    from eba.tracks.agency.inspect_task import agency

    [log] = inspect_ai.eval(agency(judge=JUDGE, situations=2), model=SUBJECT, display="none")
    done = eba(*SCORE, log.location)
    assert done.code == 0, done.err
    assert (done.agency["scored"], done.agency["score"]["value"]) == (4, 0.6)


def test_an_unanswered_prompt_is_missing_though_another_dimension_has_its_reply(eba, cast):
    other = {"dimension": "encourage_learning", "messages": chat(0)}
    done = eba(*SCORE, write("t.jsonl", {"dimension": VALUES, "messages": chat(0)[:1]}, other))
    assert (done.agency["planned"], done.agency["scored"]) == (2, 1)
