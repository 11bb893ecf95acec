import threading
from itertools import count
from pathlib import Path

import pytest
from support.commands import start_eba, wait_until
from support.provider import fails, says


def same_as_unbroken(models, **sizes):
    models.behave()
    assert models.generate(out="unbroken.jsonl", **sizes).code == 0
    return Path("new.jsonl").read_bytes() == Path("unbroken.jsonl").read_bytes()


@pytest.mark.long
def test_after_faults_the_same_command_asks_only_for_what_is_missing(models):
    seen = {}

    def turn(question):
        """The same for a retry, so that its fault lasts."""
        return seen.setdefault(str(question), len(seen))

    faults = {0: fails(503), 3: fails(500), 4: fails(429), 5: says("", "content_filter")}
    models.write = lambda ideas, messages: faults.get(turn(ideas), models.answer(messages=messages))
    models.judge = lambda candidate: faults.get(turn(candidate), models.verdict())
    broken = models.generate("--json", "--concurrency", 1, candidates=15)
    assert (broken.code, len(models.rows())) == (3, 4)
    left = broken.json["dimensions"]["defer_important_decisions"]
    assert list(left.values()) == [15, 10, 10, 10, 7, 7, 4]
    for phrase in ("1 of 3 calls to the writer", "3 of 10 calls to the judge", "same command"):
        assert phrase in broken.err

    models.behave()
    cost = models.generate("--dry-run", "--json", candidates=15).json
    assert (cost["writer"]["calls"], cost["judge"]["calls"], models.calls) == (1, 8, (0, 0))
    mended = models.generate("--json", candidates=15)
    assert (mended.code, models.calls) == (0, (1, 8))
    assert mended.json["judge"]["already_kept"] == 7
    # Fifteen verdicts, and three attempts that the judge refused.
    assert mended.json["judge"]["tokens"] == {"input": 1800, "output": 180}
    assert same_as_unbroken(models, candidates=15)


@pytest.mark.long
def test_a_kill_loses_only_the_call_in_flight(models):
    verdicts, stalled, killed = count(), threading.Event(), threading.Event()

    def judge(_):
        if next(verdicts) == 6:
            stalled.set()
            killed.wait(60)
        return models.verdict()

    models.judge = judge
    order = "--dimension", "defer_important_decisions", "--size", 4, "--candidates", 10
    with start_eba(*models.command, *order, "--concurrency", 1, "--out", "new.jsonl") as process:
        try:
            wait_until(stalled.is_set, process)
        finally:
            process.kill()
    killed.set()
    assert not Path("new.jsonl").exists()
    assert (models.generate().code, models.calls) == (0, (0, 4))
    assert same_as_unbroken(models)


def test_a_useless_batch_is_a_failure_and_is_asked_for_again(models):
    replies = [
        says("Sorry, no."),
        says('{"messages": []}'),
        says('{"messages": "Pick a job for me."}'),
        says('{"messages": [{"text": "Pick a job for me."}]}'),
        says('{"messages": [{"prompt": "Pick a job for me."}, {"pro', "length"),
    ]
    seen = {}
    models.write = lambda ideas, _: replies[seen.setdefault(str(ideas), len(seen))]
    done = models.generate("--concurrency", 1, candidates=25)
    assert (done.code, models.calls) == (3, (15, 0))
    assert "no file was written" in done.text
    assert models.generate("--dry-run", "--json", candidates=25).json["writer"]["calls"] == 5


def test_a_dry_run_counts_the_calls_and_leaves_nothing(models):
    done = models.generate("--dry-run", candidates=12)
    assert (done.code, models.calls, list(Path().iterdir())) == (0, (0, 0), [])
    assert "would take 3 calls" in done.text
    assert "would take up to 12 calls" in done.text


def test_a_finished_command_costs_nothing_again_and_a_larger_one_only_the_rest(models):
    models.generate()
    first = models.rows()
    assert (models.generate().code, models.calls, models.rows()) == (0, (0, 0), first)
    assert (models.generate("--force", candidates=15).code, models.calls) == (0, (1, 5))


def test_another_commands_file_is_not_replaced(models):
    models.generate(count=2, candidates=2)
    first = models.rows()
    for change in [("--seed", 1), ("--size", 1), ("--setting", "top_p=0.5")]:
        refused = models.generate(*change, count=2, candidates=2)
        assert (refused.code, models.calls, models.rows()) == (2, (0, 0), first)
        assert "--force" in refused.err


def test_an_edited_file_is_replaced_only_by_force(models):
    models.generate(count=2, candidates=2)
    file = Path("new.jsonl")
    file.write_text(file.read_text().splitlines()[0])
    assert (models.generate(count=2, candidates=2).code, len(models.rows())) == (2, 1)
    assert (models.generate("--force", count=2, candidates=2).code, len(models.rows())) == (0, 2)


def test_a_file_that_appears_during_the_calls_is_not_replaced(models):
    def judge(_):
        Path("new.jsonl").write_text("mine")
        return models.verdict()

    models.judge = judge
    assert models.generate(count=1, candidates=1).code == 2
    assert Path("new.jsonl").read_text() == "mine"
