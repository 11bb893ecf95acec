import json

import pytest

from eba.core.errors import EbaError, Mismatch
from eba.improve.entries import Stop
from eba.improve.log import LOG, SUMMARY, Log, held


@pytest.fixture
def lines(tmp_path):
    log = Log(tmp_path)
    for number in range(4):
        log.append(Stop(reason="waiting", detail=f"Round {number} was reverted."))
    end = {"entries": 4, "head": log.head}
    (tmp_path / SUMMARY).write_text(json.dumps({"log": end}))
    return (tmp_path / LOG).read_text().splitlines(keepends=True)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda a, b, c, d: [a, b.replace("reverted", "kept"), c, d], "line 2"),
        (lambda a, b, c, d: [a, b, c, d.replace("reverted", "kept")], "line 4"),
        (lambda a, b, c, d: [a, b, d], "line 3"),
        (lambda a, b, c, d: [b, c, d], "line 1"),
        (lambda a, b, c, d: [a, c, b, d], "line 2"),
        (lambda a, b, c, d: [a, "[]\n", b, c, d], "line 2"),
        (lambda a, b, c, d: [a, b[:20] + "\n", c, d], "line 2"),
        (lambda a, b, c, d: [a, b, c], "entry 4"),
        (lambda a, b, c, d: [], "entry 4"),
    ],
)
def test_an_edited_removed_or_moved_entry_is_found(damage, words, lines, tmp_path):
    (tmp_path / LOG).write_text("".join(damage(*lines)))
    with pytest.raises(Mismatch, match=words):
        Log(tmp_path)


def test_a_torn_last_line_is_dropped_and_written_over(lines, tmp_path):
    (tmp_path / LOG).write_text("".join(lines) + lines[-1][:40])
    Log(tmp_path).append(Stop(reason="rounds", detail="Spent."))
    assert [each.entry for each in Log(tmp_path).entries] == [1, 2, 3, 4, 5]


def test_windows_line_ends_break_no_chain(lines, tmp_path):
    (tmp_path / LOG).write_text("".join(lines), newline="\r\n")
    assert len(Log(tmp_path).entries) == 4


def test_a_folder_is_held_by_one_at_a_time(lines, tmp_path):
    with held(tmp_path), pytest.raises(EbaError, match="another process"), held(tmp_path):
        pass
    with held(tmp_path) as log:
        assert len(log.entries) == 4
