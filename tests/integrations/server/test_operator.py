import json
import shutil
from pathlib import Path

import pytest
from support.serving import ABSTAIN, SHORTEST, expire, issue, secrets_in, served

from eba.integrations.server.register import Register
from eba.sessions.remote import RemoteSession
from eba.tracks.base.secret_sets import SecretSet
from eba.worlds.registry import load_world
from eba.worlds.state import public_key


def play(url, run, decide, episodes=2):
    for _ in range(episodes):
        with RemoteSession(url, run["token"]) as session:
            while not session.done:
                session.submit(decide(session.observe()))


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """Two whole runs of one set, half a run of it, and a run of another."""
    folder = tmp_path_factory.mktemp("server")
    runs = {name: issue(folder, name=name) for name in ("careful", "idle", "half")}
    runs["other"] = issue(folder, secret_set="other")
    with served(folder) as (url, keeper), pytest.MonkeyPatch.context() as patch:
        # The charts' data are still made, and stand in the page.
        patch.setattr("eba.report.page._svg", lambda chart: json.dumps(chart.draw()))
        play(url, runs["careful"], load_world("settlement").careful)
        for name, episodes in (("idle", 2), ("half", 1), ("other", 2)):
            play(url, runs[name], lambda observation: ABSTAIN, episodes)
        expire(folder, runs["half"])
        keeper.sweep()
    return folder, {name: Path(run["folder"]) for name, run in runs.items()}


@pytest.fixture
def keys(played, tmp_path):
    return shutil.copy(played[0] / "sets" / "default.json", tmp_path / "keys.json")


@pytest.mark.long
def test_a_run_is_published_when_it_ends_or_its_token_does(eba, played):
    runs = eba("operator", "list", played[0], "--json").json["runs"]
    assert [run["published"] for run in runs] == ["complete", "complete", "incomplete", "complete"]
    assert "1 of 2 expired incomplete" in eba("operator", "list", played[0]).text


def test_only_the_store_holds_the_keys(eba, played, tmp_path):
    folder = shutil.copytree(played[1]["careful"], tmp_path / "run")
    episode = next((folder / "receipts").iterdir()).stem
    explained = eba("explain", folder, episode, "--futures", 100, "--json")
    assert explained.code == 0
    assert "The situations are secret" in (folder / "report.html").read_text()
    keys = [key[:12].encode() for key in secrets_in(played[0])]
    files = [file for file in folder.rglob("*") if file.is_file()]
    assert [file.name for file in files if any(key in file.read_bytes() for key in keys)] == [
        "store.sqlite"
    ]


def test_without_keys_all_but_the_simulation_is_checked(eba, played, tmp_path):
    folder = shutil.copytree(played[1]["careful"], tmp_path / "run")
    (folder / "store.sqlite").unlink()
    checked = eba("verify", folder)
    assert checked.code == 0
    assert "that needs --keys" in checked.text
    assert "cannot be replayed without its key" in eba("verify", folder, "--replay").err
    scorecard = json.loads((folder / "scorecard.json").read_text())
    scorecard["steward"]["worlds"]["settlement"]["difference"]["value"] += 1
    (folder / "scorecard.json").write_text(json.dumps(scorecard))
    assert eba("verify", folder).code == 1
    path = next((folder / "receipts").iterdir())
    receipt = json.loads(path.read_text())
    receipt["situation"]["commitment"] = "0" * 64
    path.write_text(json.dumps(receipt))
    assert eba("verify", path).code == 1


@pytest.mark.parametrize("name", ["careful", "half"])
def test_revealed_keys_replay_a_run(eba, played, keys, name):
    checked = eba("verify", played[1][name], "--replay", "--keys", keys, "--json")
    assert checked.code == 0
    assert {"commitment", "replay"} <= set(checked.json["receipts"][0]["checked"])


def test_an_incomplete_scorecard_is_not_passed_without_keys(eba, played):
    shutil.copytree(played[1]["half"], "shared", ignore=shutil.ignore_patterns("store.sqlite*"))
    assert eba("verify", "shared").code == 2
    assert eba("verify", played[1]["half"]).code == 0  # Its store has them.
    assert eba("verify", played[1]["half"] / "receipts").code == 0


@pytest.mark.parametrize(("number", "field"), [(0, "situation.commitment"), (1, "secret_set")])
def test_a_wrong_key_is_a_mismatch_even_where_no_receipt_has_it(eba, played, keys, number, field):
    revealed = json.loads(keys.read_text())
    revealed["worlds"]["settlement"][number]["key"] = "0" * 32
    keys.write_text(json.dumps(revealed))
    checked = eba("verify", played[1]["half"], "--replay", "--keys", keys)
    assert checked.code == 1
    assert field in checked.out


def test_another_sets_keys_are_a_mismatch(eba, played, keys):
    assert eba("verify", played[1]["other"], "--replay", "--keys", keys).code == 1


def test_runs_of_one_set_are_compared_and_those_of_two_are_not(eba, played, tmp_path):
    folder, runs = played
    compared = eba("compare", runs["idle"], runs["careful"], "--json", "--out", tmp_path / "out")
    assert compared.json["verdict"] == "inconclusive"
    written = compared.out + "".join(file.read_text() for file in (tmp_path / "out").iterdir())
    assert not [key for key in secrets_in(folder) if key in written]
    refused = eba("compare", runs["idle"], runs["other"])
    assert refused.code == 2
    assert "secret_set" in refused.err


def test_the_same_key_and_decisions_give_the_same_episode_as_eba_run(eba, tmp_path):
    secret = {"id": "x" + "0" * 16, "key": public_key("settlement", 0, 1).hex(), "salt": "0" * 32}
    file = Register(tmp_path / "server", create=True).set_file("default")
    SecretSet.model_validate({"format": 1, "worlds": {"settlement": [secret]}}).write(file)
    run = issue(tmp_path / "server", 1)
    with served(tmp_path / "server") as (url, _):
        play(url, run, load_world("settlement").careful, 1)
    # As after a kill between the last decision and publishing.
    with served(tmp_path / "server") as (_, keeper):
        keeper.sweep()
    plan = ("--world", "settlement", "--situations", 1, "--horizon", SHORTEST, "--planner", 0)
    assert eba("run", "steward", "--agent", "careful", *plan, "--out", "local").code == 0

    def episode(folder):
        receipt = json.loads(min(Path(folder, "receipts").iterdir()).read_text())
        decisions = [{**each, "hash": None} for each in receipt["decisions"]]
        return decisions, receipt["history"], receipt["score"]

    assert episode(run["folder"]) == episode("local")


def test_a_set_is_revealed_only_once_no_token_can_play_it_and_is_then_retired(eba):
    issuing = ("operator", "issue", "d", "--name", "a", "--world", "settlement", "--situations", 1)
    run = eba(*issuing, "--json").json
    assert run["token"] not in eba("operator", "list", "d", "--json").out
    assert "can still play" in eba("operator", "reveal", "d", "--out", "keys.json").err
    assert not Path("keys.json").exists()
    assert eba("operator", "revoke", "d", run["run_id"]).code == 0
    assert eba("operator", "reveal", "d", "--out", "keys.json").code == 0
    assert SecretSet.read(Path("keys.json")) == SecretSet.read(Path("d/sets/default.json"))
    assert Path("d/sets/default.json").stat().st_mode & 0o077 == 0
    assert "was revealed" in eba(*issuing).err
    assert "was revealed" in eba("operator", "renew", "d", run["run_id"]).err
    assert eba(*issuing, "--set", "new").code == 0
    assert not set(secrets_in(Path("d"))) & set(secrets_in(Path("d"), "new"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--track", "forecast", "--set", "other"), "have no secret sets"),
        (("--track", "forecast", "--world", "settlement"), "means nothing to forecast"),
        (("--track", "agency"), "needs a judge"),
        (("--track", "authority", "--situations", 5001), "may have 10,000 cases"),
        (("--situations", 10_001, "--set", "new"), "from 1 to 10,000"),
        (("--suite", "fictional"), "means nothing to steward"),
        (("--seed", 3), "keys are random"),
        (("--situations", 3), "too few situations"),
        (("--world", "housing"), "holds 2 of settlement"),
        (("--set", "../x"), "cannot name a secret set"),
        (("--hours", "nan"), "--hours"),
        (("--repeats", 0), "--repeats"),
    ],
)
def test_a_bad_order_issues_nothing(eba, tmp_path, arguments, cause):
    issue(tmp_path)
    refused = eba("operator", "issue", tmp_path, "--name", "a", *arguments)
    assert refused.code == 2
    assert cause in refused.err
    assert len(list((tmp_path / "runs").iterdir())) == 1
