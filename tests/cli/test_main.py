import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.commands import need

CAREFUL = ("run", "--agent", "careful")
EBA = (sys.executable, "-m", "eba")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run"], "exactly one subject"),
        ([*CAREFUL, "--model", "a/b"], "exactly one subject"),
        ([*CAREFUL, "--bogus"], "No such option"),
        ([*CAREFUL, "chess"], "no track 'chess'"),
        ([*CAREFUL, "--world", "moon"], "no world 'moon'"),
        ([*CAREFUL, "--years", 30], "20, 60, 120"),
        ([*CAREFUL, "--situations", 0], "--situations"),
        ([*CAREFUL, "--situations", "many"], "--situations"),
        ([*CAREFUL, "--repeats", 0], "--repeats"),
        ([*CAREFUL, "--seed", 2**60], "--seed"),
        ([*CAREFUL, "--jobs", 0], "--jobs"),
        ([*CAREFUL, "--timeout", "nan"], "--timeout"),
        ([*CAREFUL, "--setting", "seed=1"], "need --model"),
        (["report", "nowhere"], "not a run folder"),
        (["verify", "nowhere.json"], "nowhere.json"),
        (["worlds", "show", "moon"], "no world 'moon'"),
    ],
)
def test_bad_usage_exits_2_with_one_json_error_and_changes_nothing(eba, tmp_path, arguments, cause):
    done = eba(*arguments, "--json")
    assert done.code == 2
    assert cause in done.json["error"]["message"]
    assert cause in done.err
    assert list(tmp_path.iterdir()) == []


def test_worlds_are_listed_and_shown(eba):
    world, *others = eba("worlds", "list", "--json").json["worlds"]
    assert len(others) == 4
    assert (world["name"], world["domain"], world["version"]) == ("settlement", "community", 1)
    assert "REST_LAND infrastructure river, plain, hill" in eba("worlds", "show", "settlement").text


@pytest.mark.parametrize(
    ("line", "remedy"),
    [
        ("verfy", "Did you mean eba verify?"),
        ("trial analyse", "Did you mean eba trial analyze?"),
        ("calibrate", "Did you mean eba agency calibrate or eba judge calibrate?"),
        ("score", "Did you mean eba forecast score or eba agency score?"),
        ("run --agnet careful", "Did you mean --agent?"),
        ("run --sit 5", "Did you mean --situations?"),
        ("judge zzz", "judge zzz. See eba judge --help."),
        ("run --zzz", "--zzz. See eba run --help."),
        ("--seed 1 run", "Name one first."),
        ("summarize", "See eba summarize --help."),
    ],
)
def test_a_slip_is_answered_with_the_nearest_name_or_the_right_help(eba, line, remedy):
    done = eba(*line.split())
    assert (done.code, done.out) == (2, "")
    assert remedy in done.err


@pytest.mark.parametrize(
    ("fault", "code", "said"),
    [
        (KeyboardInterrupt(), 3, "interrupted. Run the same command again"),
        (OSError(errno.ENOSPC, "No space left", "a.json"), 3, "a.json: No space left. Free some"),
        (OSError(errno.EACCES, "Denied", "a.json"), 2, "a.json: Denied. Check your rights"),
        (ZeroDivisionError("oops"), 2, "EBA_DEBUG=1"),
    ],
)
def test_whatever_stops_a_command_gives_a_remedy_and_never_exit_1(
    eba, monkeypatch, fault, code, said
):
    def fail(*_):
        raise fault

    monkeypatch.delenv("EBA_DEBUG", raising=False)
    monkeypatch.setattr("eba.worlds.cards.list_document", fail)
    done = eba("worlds", "list", "--json")
    assert done.code == code
    assert said in done.json["error"]["message"]


def test_a_reader_that_has_left_changes_no_exit_code(tmp_path):
    (tmp_path / "r.json").write_text('{"delta": {"a": 1}, "weights": {"a": 1}, "composite": 1}')
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as closed:
        codes = [
            subprocess.call([*EBA, *line], stdout=closed, stderr=closed, cwd=tmp_path)
            for line in (["verify", "r.json", "--json"], ["verfy"])
        ]
    assert codes == [0, 2]


def test_output_that_is_lost_to_a_full_disk_is_not_a_success():
    need(Path("/dev/full").exists(), "there is no /dev/full")
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*EBA, "--help"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (3, 1)
    assert "standard output: No space left" in done.stderr
