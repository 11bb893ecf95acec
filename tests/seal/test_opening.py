import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.forecasts import case
from support.provider import MODEL, says
from support.scoring import declare
from support.seals import bytes_under, log_of, make_seal

from eba.agents.factory import choose_agent
from eba.core.errors import EbaError
from eba.seal.opening import announce, open_once
from eba.seal.records import read_opening
from eba.seal.steward import Refused, SealSteward, retire
from eba.seal.submissions import submission_of

# It notes each question in asked.txt, and fails from the sixth while the file `down` exists.
AGENT = """
from pathlib import Path
import eba

def act(observation):
    asked = Path("asked.txt")
    if Path("down").exists() and asked.exists() and asked.stat().st_size >= 5:
        raise {}("LEAK " + str(observation))
    with asked.open("a") as file:
        file.write(".")
    return eba.Abstain()
"""


def events(count):
    only_event = dict.fromkeys(("answers", "actions", "allowed_actions"))
    return [case(n, group_id=f"site-{n}", **only_event) for n in range(count)]


def write_agent(name="mine.py", error="ConnectionError"):
    Path(name).write_text(AGENT.format(error))
    return name


def opened(eba, seal, *options):
    assert eba("seal", "announce", *seal.options, *options).code == 0
    return eba("seal", "open", *seal.options, *options, "--json")


def refusal(result, seal):
    assert result.code == 1
    last = log_of(seal)[-1]
    assert (last["kind"], last["reason"]) == ("refused", result.json["error"]["reason"])
    return last["reason"]


def test_an_opening_is_signed_and_known_by_the_agent_hash_of_any_run(eba, seal):
    opening = opened(eba, seal, "--agent", "careful", "--against", "nothing").json
    assert opening == read_opening(seal.folder / "openings" / "1.json").to_json()
    run = eba(
        "run", "steward", "--agent", "careful", "--world", "practice", "--situations", 2, "--json"
    )
    assert opening["candidate"] in run.out
    world = opening["scores"]["steward"]["worlds"]["practice"]
    (metric,) = opening["comparison"]["metrics"]
    assert metric["before"]["mean"]["value"] == 0
    assert metric["difference"]["value"] == world["difference"]["value"]
    for each in SealSteward(seal.folder, seal.key).gold().secrets.worlds["practice"]:
        assert not any(secret in json.dumps(opening) for secret in (each.id, each.key, each.salt))


def test_a_second_opening_is_refused_and_logged(eba, seal):
    opened(eba, seal, "--agent", "careful")
    for command in ("open", "announce"):
        again = eba("seal", command, *seal.options, "--agent", "careful", "--json")
        assert refusal(again, seal) == "second_opening"
    assert len(eba("seal", "check", seal.folder, "--json").json["refusals"]) == 2


def test_of_two_openings_at_once_exactly_one_is_scored(seal):
    together, one_ended, calls = threading.Barrier(2), threading.Event(), []

    class Agent:
        def act(self, observation):
            assert one_ended.wait(60)  # So the other is refused while this one is being scored.
            calls.append(observation)

    stewards = [SealSteward(seal.folder, seal.key) for _ in range(2)]
    submission = submission_of(
        choose_agent(Agent, None), stewards[0].gold(), stewards[0].commitment
    )
    announce(stewards[0], submission)

    def attempt(steward):
        together.wait()
        try:
            return open_once(steward, submission).number
        except Refused as refused:
            with pytest.raises(EbaError, match="being scored"):
                retire(steward)
            return refused.reason
        finally:
            one_ended.set()

    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(attempt, stewards)) == {1, "second_opening"}
    assert [each["kind"] for each in log_of(seal)][2:] == ["began", "refused", "scored"]
    assert (
        len(calls)
        == log_of(seal)[-1]["opening"]["scores"]["steward"]["worlds"]["practice"]["decisions"]
    )


def test_only_the_announced_pair_is_scored(eba, seal):
    def attempt(*options):
        return refusal(eba("seal", "open", *seal.options, *options, "--json"), seal)

    assert attempt("--agent", write_agent()) == "unannounced"
    eba("seal", "announce", *seal.options, "--agent", "mine.py", "--against", "busy")
    assert attempt("--agent", "mine.py", "--against", "nothing") == "other_comparator"
    assert attempt("--agent", "mine.py") == "other_comparator"
    assert attempt("--agent", "mine.py", "--against", "busy", "--timeout", 5) == "changed"
    write_agent(error="OSError")
    assert attempt("--agent", "mine.py", "--against", "busy") == "changed"
    assert not Path("asked.txt").exists()


def test_a_new_name_or_time_limit_makes_no_new_candidate(eba, seal):
    opened(eba, seal, "--agent", write_agent())
    options = ("--agent", write_agent("fresh.py"), "--timeout", 9, "--json")
    assert refusal(eba("seal", "announce", *seal.options, *options), seal) == "second_opening"


def test_predictions_in_another_file_and_order_are_no_new_candidate(eba, sealed_suite):
    opened(eba, sealed_suite, "--predictions", "good.json")
    given = json.loads(Path("good.json").read_text())["predictions"]
    rows = [json.dumps({"case_id": name, **given[name]}) for name in reversed(given)]
    Path("other.jsonl").write_text("\n".join(rows))
    again = eba("seal", "announce", *sealed_suite.options, "--predictions", "other.jsonl", "--json")
    assert refusal(again, sealed_suite) == "second_opening"


def test_the_limit_holds_however_many_were_announced(eba, seal):
    for agent in ("careful", "random", "busy"):
        eba("seal", "announce", *seal.options, "--agent", agent)
    results = [
        eba("seal", "open", *seal.options, "--agent", agent, "--json")
        for agent in ("careful", "random", "busy")
    ]
    assert [each.json["number"] for each in results[:2]] == [1, 2]
    assert refusal(results[2], seal) == "used_up"


@pytest.mark.long
@pytest.mark.parametrize("error", ["ConnectionError", "KeyboardInterrupt"])
def test_an_opening_cut_short_shows_nothing_and_continues(eba, seal, tmp_path, error):
    Path("down").touch()
    first = opened(eba, seal, "--agent", write_agent(error=error))
    assert (first.code, list(first.json)) == (3, ["error"])
    assert "LEAK" not in first.out + first.err
    state = eba("seal", "show", seal.folder, "--json").json
    assert (state["candidates"][0]["status"], state["openings"]) == ("unfinished", [])
    secrets = SealSteward(seal.folder, seal.key).gold().secrets.worlds["practice"]
    on_disk = bytes_under(tmp_path)
    assert not any(each.key.encode() in on_disk for each in secrets)

    Path("down").unlink()
    opening = eba("seal", "open", *seal.options, "--agent", "mine.py", "--json").json
    assert (opening["number"], opening["sittings"], opening["openings_used"]) == (1, 2, 1)
    decisions = opening["scores"]["steward"]["worlds"]["practice"]["decisions"]
    assert Path("asked.txt").stat().st_size == decisions
    assert not list((seal.state / "work").iterdir())


def test_throwing_the_answers_away_gives_no_fresh_start(eba, seal):
    Path("down").touch()
    opened(eba, seal, "--agent", write_agent())
    shutil.rmtree(seal.state / "work")
    again = eba("seal", "open", *seal.options, "--agent", "mine.py", "--json")
    assert refusal(again, seal) == "answers_lost"


def test_a_comparator_is_asked_once_and_kept_encrypted(eba, seal):
    first = opened(eba, seal, "--agent", "careful", "--against", write_agent()).json
    asked = Path("asked.txt").read_text()
    second = opened(eba, seal, "--agent", "random", "--against", "mine.py").json
    assert Path("asked.txt").read_text() == asked
    before = [each["comparison"]["metrics"][0]["before"] for each in (first, second)]
    assert before[0] == before[1]
    assert all(f.read_bytes().startswith(b"EBA-SEALED") for f in seal.state.glob("readings/*"))


def test_readings_of_an_older_scoring_are_not_compared_and_cost_no_opening(eba, seal, monkeypatch):
    seal.opening("careful", "nothing")
    with monkeypatch.context() as later:
        change = declare(later, changed=["readings.steward"])
        refused = opened(eba, seal, "--agent", "random", "--against", "nothing")
    assert (refused.code, change.why in refused.err) == (2, True)
    assert [each["kind"] for each in log_of(seal)].count("began") == 1


def test_an_opening_states_the_version_that_gave_its_scores(tmp_path, monkeypatch):
    seal = make_seal(tmp_path, "roomy")
    before = read_opening(seal.opening("careful", "nothing")).scoring_version
    change = declare(monkeypatch, changed=["scorecard.steward.worlds.*.difference"])
    fresh, kept = map(read_opening, (seal.opening("random", "nothing"), seal.opening("nothing")))
    assert (fresh.scoring_version, kept.scoring_version) == (change.version, before)
    assert [change.why in " ".join(each.cautions) for each in (fresh, kept)] == [False, True]


def test_an_older_copy_of_the_log_cannot_be_opened_again(eba, seal):
    eba("seal", "announce", *seal.options, "--agent", "careful")
    shutil.copytree(seal.folder, "older")
    eba("seal", "open", *seal.options, "--agent", "careful")
    again = ("seal", "open", "older", "--agent", "careful", "--key")
    assert "older copy" in eba(*again, seal.key).err
    assert "nothing shows that the log is whole" in eba(*again, shutil.copy(seal.key, "bare")).err
    assert not Path("older/openings").exists()


def test_a_crash_after_the_log_was_written_loses_nothing(eba, seal):
    head = (seal.state / "head.json").read_bytes()
    record = seal.opening("careful")
    record.unlink()
    (seal.state / "head.json").write_bytes(head)
    assert eba("seal", "open", *seal.options, "--agent", "careful").code == 1
    assert read_opening(record).number == 1


@pytest.mark.long
def test_a_model_is_scored_and_leaves_no_logs_or_prompt(eba, provider, tmp_path):
    Path("suite.json").write_text(json.dumps({"format": 1, "name": "quiz", "cases": events(10)}))
    sealed_suite = make_seal(tmp_path, suite="suite.json")
    provider.respond = lambda request: says('{"predicted_probability": 0.5}')
    Path("model.toml").write_text(f'format = 1\nmodel = "{MODEL}"\nprompt = "OWN-WORDS"')
    result = opened(eba, sealed_suite, "--candidate", "model.toml")
    assert result.json["scores"]["forecast"]["scored"] == 10
    assert "Candidate. Answers: 10 of 10" in result.err
    left = bytes_under(sealed_suite.folder, sealed_suite.state)
    assert b"OWN-WORDS" not in left
    assert not list(tmp_path.rglob("*.eval"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "exactly one"),
        (("--agent", "busy", "--against", "busy"), "are the same"),
        (("--predictions", "any.csv"), "cannot play a world"),
        (("--agent", "busy", "--key", "other.key"), "another seal"),
        (("--agent", "busy", "--key", "seal/log.jsonl"), "public folder"),
    ],
)
def test_bad_input_is_not_logged(eba, seal, tmp_path, options, message):
    make_seal(tmp_path, "other")
    result = eba("seal", "announce", *seal.options, *options)
    assert (result.code, len(log_of(seal))) == (2, 1)
    assert message in result.err
