import pytest
from support.proposing import ALLOWED, MODEL, briefing

from eba.core.errors import EbaError
from eba.improve.campaign import ProposerSettings
from eba.improve.patches.patch import apply_patch
from eba.improve.proposers.briefing import Past
from eba.improve.proposers.files import read_patch_file
from eba.improve.runner import choose_proposer

TOML = 'target = "param.limit"\nvalue = 5\n'
JSON = '{"target": "param.limit", "value": 5}'
OTHER = 'target = "setting.temperature"\nvalue = 0\n'


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "patch").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_patch_file(tmp_path / "patch")

    return read


def test_a_patch_is_read_however_it_was_saved(read):
    forms = [TOML, JSON, f"[{JSON}]", f"# Why not?\n[patch]\n{TOML}", f"[[patch]]\n{TOML}"]
    forms += [TOML.replace("\n", "\r\n").encode("utf-8-sig"), JSON.encode("utf-16")]
    forms += [f"```toml\n{TOML}```\n"]
    assert [read(each) for each in forms] == [{"target": "param.limit", "value": 5}] * 8


@pytest.mark.parametrize(
    "content",
    [
        TOML + OTHER,
        TOML + "value = 7\n",
        f"[[patch]]\n{TOML}[[patch]]\n{OTHER}",
        f"[patch]\n{TOML}[patch]\n{OTHER}",
        TOML + "setting.temperature = 0\n",
        f"[{JSON}, {JSON.replace('5', '7')}]",
        f"{JSON}\n{JSON.replace('5', '7')}",
        JSON.replace("}", ', "target": "setting.temperature", "value": 0}'),
    ],
)
def test_two_changes_in_a_file_are_refused_as_such(read, content):
    assert apply_patch(read(content), MODEL, ALLOWED).reason == "two_changes"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty|names no target"),
        (TOML.replace('"', "“"), "straight double quotes"),
        (JSON[:-1], "ends too early"),
        (TOML.replace("value", "vaule"), '"vaule" is not a known field'),
    ],
)
def test_a_slip_in_writing_is_an_error_and_no_round(read, content, cause):
    with pytest.raises(EbaError, match=cause):
        read(content)


def test_a_folder_gives_one_patch_a_round_in_the_order_that_people_count(tmp_path):
    for name, value in (("10.toml", 9), ("2.TOML", 7), ("1.toml", 5), (".1.toml", 1), ("a.md", 1)):
        (tmp_path / name).write_text(TOML.replace("5", str(value)))
    proposer, history = choose_proposer(ProposerSettings(kind="file", file="."), 0, tmp_path), []
    while len(history) < 9 and (made := proposer.propose(briefing(history=history))):
        history.append(Past(made.raw, 1.0, kept=True))
    assert [past.patch["value"] for past in history] == [5, 7, 9]
