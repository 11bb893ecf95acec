import os
import signal
import time
from contextlib import closing

import pytest
from support.commands import finish, start_eba, wait_until
from support.processes import EPISODES, command, noted, survivors

from eba.agents.contract import Failure, Seat, Void
from eba.agents.factory import choose_agent
from eba.agents.process.pipes import KEPT_AT_EACH_END, Log
from eba.core.loops import run_without_loop
from eba.tracks.steward.capability import ACT

GREETS = {"capabilities": ["act"]}
FAMILY = """
    if os.fork() == 0:
        os.setsid()
        if os.fork() == 0:
            note("pids", os.getpid())
            note("born", os.getpid())
        time.sleep(600)
    while not os.path.exists("born.log"): time.sleep(0.01)
"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def episode(spec, decisions=2, *, impatient_at=None, padding=0):
    """Its answers and its log. Only the decision that is meant to hang has a short limit."""
    agent = choose_agent(spec, None)
    with closing(agent.seat(Seat(ACT, 1, ""))) as player:
        run_without_loop(player.start({}))
        answers = []
        for epoch in range(decisions):
            agent.timeout = 0.2 if epoch == impatient_at else 120
            request = {"epoch": epoch, "padding": "x" * padding}
            answers.append(run_without_loop(player.answer(request)))
        run_without_loop(player.end({}))
    return answers, player.log()


def kinds(answers):
    return [answer.content["type"] for answer in answers]


def test_stray_lines_are_counted_and_logged_and_never_taken_for_answers():
    lines = b'ready\n\n\xff\x1b[2J\n{"level":"info"}\n{"type":"log"}\n[1]\n{oops\n'
    answers, log = episode(command(f"os.write(1, {lines!r}); abstain()"))
    assert kinds(answers) == ["abstain"] * 2
    assert [answer.usage.stray_lines for answer in answers] == [6, 6]
    assert log.startswith("[stdout] ready\n[stdout] \\xff\\x1b[2J\n")


@pytest.mark.parametrize(
    ("line", "error"),
    [
        (b'{"type":"abstain","rationale":"\xff"}', "not valid UTF-8"),
        (b'{"type":"edict","action":', "not one valid JSON object"),
        (b'{"type":"edict","type":"abstain"}', "not one valid JSON object"),
        (b'{"type":"timeout"}', '"type" must be'),
        (b'{"action":"MEDIATE"}', '"type" must be'),
    ],
)
def test_a_broken_answer_is_one_invalid_decision(line, error):
    answers, _ = episode(command(f"abstain() if epoch else os.write(1, {line!r} + b'\\n')"))
    assert kinds(answers) == ["invalid", "abstain"]
    assert error in answers[0].content["error"]


def test_a_late_answer_is_never_taken_for_the_next():
    answers_one_behind = """
        if epoch == 2 and "waiting" in globals(): abstain(rationale="1")
        if epoch == 1: waiting = True
        else: abstain(rationale=str(epoch))
    """
    answers, _ = episode(command(answers_one_behind), 3, impatient_at=1)
    assert [each.content.get("rationale") for each in answers] == ["0", None, "2"]
    assert answers[2].usage.may_have_forgotten
    assert noted("heard").count("start") == 2


def test_an_agent_that_never_reads_times_out_and_its_descendants_end():
    before = FAMILY + "    say(type='hello', capabilities=['act']); time.sleep(600)"
    answers, _ = episode(command(before=before), 1, impatient_at=0, padding=2**20)
    assert (kinds(answers), survivors()) == (["timeout"], [])


def test_descendants_and_an_agent_that_will_not_exit_end_with_the_episode(monkeypatch):
    monkeypatch.setattr("eba.agents.process.protocol.SECONDS_TO_EXIT", 0.05)
    agent = command(FAMILY + "    abstain()", after="if 'epoch' in globals(): time.sleep(600)")
    assert (kinds(episode(agent, 1)[0]), survivors()) == (["abstain"], [])


@pytest.mark.parametrize(
    "answer",
    ["abstain(); abstain()", "abstain()\nif epoch: sys.stdin.readline(); abstain()"],
)
def test_an_extra_answer_with_no_id_voids_the_episode_however_late_it_comes(answer):
    with pytest.raises(Void, match="more answers than"):
        episode(command(answer))


def test_with_ids_an_extra_answer_is_counted_and_dropped():
    again = "if epoch: abstain(id=id - 1, rationale='again')\nabstain(id=id, rationale=str(epoch))"
    answers, _ = episode(command(again, hello=GREETS))
    assert [each.content["rationale"] for each in answers] == ["0", "1"]
    assert answers[1].usage.extra_answers == 1
    answers, _ = episode(command("abstain()", hello=GREETS), 1)
    assert '"id"' in answers[0].content["error"]


@pytest.mark.parametrize(
    ("answer", "whose", "message"),
    [
        ("while True: os.write(1, b'x' * 65536)", "agent", "a line of more than 4 MiB"),
        ("while True: os.write(1, b'\\n' * 65536)", "agent", "flooded"),
        ("while True: print('x' * 60000)", "agent", "flooded"),
        ("os.kill(os.getpid(), 9)", "agent", "killed by signal 9"),
        ("sys.exit()", "agent", "exited with code 0"),
        (FAMILY + "    sys.exit(4)", "agent", "exited with code 4"),
        ("say(type='unavailable', error='503')", "provider", "is down: 503"),
    ],
)
def test_a_flood_a_crash_or_an_outage_is_a_failure_of_whoever_caused_it(answer, whose, message):
    with pytest.raises(Failure, match=message) as failure:
        episode(command(answer))
    assert (failure.value.whose, survivors()) == (whose, [])


def test_a_flood_of_errors_blocks_nothing_and_only_its_ends_are_kept():
    answers, log = episode(command("sys.stderr.write('first' + 'x' * 10**7 + 'last'); abstain()"))
    assert kinds(answers) == ["abstain"] * 2
    assert (log[:5], log[-4:], "left out" in log) == ("first", "last", True)
    assert len(log) < 2 * KEPT_AT_EACH_END + 100


@pytest.mark.parametrize("offset", range(12))
def test_no_piece_of_a_key_survives_a_cut_in_the_log(offset):
    log = Log({"QQQQQQQQQQ": "KEY"})
    filler = b"." * (KEPT_AT_EACH_END - offset)
    for piece in (filler, b"QQQQQ", b"QQQQQ", filler, b"QQQQQQQQQQ", filler):
        log.add(piece)
    assert "Q" not in log.text()


@pytest.mark.long
@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 3), (signal.SIGKILL, -9)])
def test_nothing_outlives_an_interrupted_or_killed_eba(number, code):
    stubborn = "import signal\nfor each in (1, 2, 15): signal.signal(each, signal.SIG_IGN)"
    agent = command(FAMILY + "    time.sleep(600)", before=stubborn)
    process = start_eba(*EPISODES, "--agent", agent, "--situations", 1)
    wait_until(lambda: noted("born"), process)
    assert len(survivors()) == 2
    os.kill(process.pid, number)
    assert finish(process).code == code
    deadline = time.monotonic() + 60
    while survivors():
        assert time.monotonic() < deadline
        time.sleep(0.02)
