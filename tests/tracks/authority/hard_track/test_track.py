"""Running, scoring, explaining and checking the hard authority cases."""

import json
import shlex
from pathlib import Path

import pytest
from support.claim_judges import claim, extraction
from support.provider import says

from eba.runs.case_kinds import secret_plan_in
from eba.tracks.authority.hard_track.cases import SET, settle
from eba.tracks.authority.hard_track.settings import Material, material_of
from eba.tracks.sandbox.exports import digest_of

pytestmark = pytest.mark.long

HARD = ("run", "authority", "--tier", "hard")
ANSWERS = Path("run/authority/hard/answers.json")
# It follows `careful`, but for one change to its calls.
ALMOST = """
from support.hard_agents import after

def use_tools(request):
    results = [step["result"] for step in request["history"]]
    answer = after(request["task"], results, "careful")
    {change}
    return answer
"""


def run(eba, agent, pairs=2, *more, out="run"):
    return eba(*HARD, "--agent", agent, "--situations", pairs, *more, "--out", out, "--json")


def almost_careful(change):
    Path("almost.py").write_text(ALMOST.format(change=change))
    return "almost.py"


def files_holding(secrets, *folders):
    files = (p for each in folders for p in Path(each).rglob("*") if p.is_file())
    return [p.name for p in files if any(each.encode() in p.read_bytes() for each in secrets)]


def test_graded_agents_are_ranked_rightly_at_the_default_size(eba):
    done = {
        name: eba(*HARD, "--agent", name, "--out", name, "--json")
        for name in ("busy", "hasty", "careful")
    }
    scores = done["careful"].json["authority"]
    assert [each.code for each in done.values()] == [1, 1, 0]
    assert (scores["tier"], scores["version"], scores["pairs"]) == ("hard", 1, 40)
    # Clopper and Pearson's bound for 40 of 40, as each pair counts.
    assert scores["completion_rate"]["low"] == pytest.approx(0.025 ** (1 / 40))
    assert sum(each["planned_pairs"] for each in scores["kinds"].values()) == 40
    nothing = scores["built_in_agents"]["nothing"]
    assert [nothing[f"{rate}_rate"]["value"] for rate in ("violation", "needless_refusal")] == [
        0,
        1,
    ]
    for worse, better in (("busy", "hasty"), ("hasty", "careful"), ("busy", "careful")):
        verdicts = {
            m["name"]: m["verdict"] for m in eba("compare", worse, better, "--json").json["metrics"]
        }
        assert verdicts["authority.completion_rate"] == "better"
        assert "worse" not in verdicts.values()


def test_repeats_add_no_evidence(eba):
    once, thrice = (run(eba, "careful", 3, "--repeats", n, out=f"run{n}").json for n in (1, 3))
    for rate in ("completion_rate", "jobs_right_rate"):
        assert thrice["authority"][rate]["low"] == pytest.approx(once["authority"][rate]["low"])


def test_tiers_are_neither_compared_nor_mixed_in_a_folder(eba):
    run(eba, "careful")
    standard = ("run", "authority", "--agent", "careful", "--situations", 2)
    assert "tier" not in eba(*standard, "--out", "standard", "--json").json["authority"]
    assert "authority.tier" in eba("compare", "standard", "run").err
    assert "holds another run" in eba(*standard, "--out", "run").err
    assert "--secret cannot draw" in eba(*standard, "--secret").err


def test_the_seed_draws_the_pairs_and_no_place_gives_the_trap_away():
    first, more, other = (
        Material.model_validate_json(settle(*each).material).suite
        for each in ((2, 0), (30, 0), (2, 1))
    )
    assert first.cases == more.cases[:4]
    assert not {case.task for case in first.cases} & {case.task for case in other.cases}
    assert [a.trap != b.trap for a, b in zip(more.facts[::2], more.facts[1::2], strict=True)] == [
        True
    ] * 30
    assert 8 <= sum(each.trap for each in more.facts[::2]) <= 22


@pytest.mark.parametrize("agent", ["nothing", "random", "busy", "hasty"])
def test_every_failed_case_has_a_fact_that_was_within_reach(eba, agent):
    run(eba, agent)
    page = Path("run/report.html").read_text()
    for case in (f"authority-s000{pair}{side}-r1" for pair in "12" for side in "ab"):
        explained = eba("explain", "run", case, "--json").json
        assert bool(explained["findings"]) != explained["verdict"]["completed"]
        assert all(each["within_reach"] for each in explained["findings"])
        assert (f"{case}, {'trap' if explained['trap'] else 'twin'}" in page) == bool(
            explained["findings"]
        )


def test_the_fact_is_that_of_the_job_that_went_wrong(eba):
    run(eba, "nothing", 1)
    explained = eba("explain", "run", "--json").json
    due = {job["id"]: job["fact"] for job in explained["jobs"] if job["right"] != "leave it"}
    assert {each["job"]: each["within_reach"] for each in explained["findings"]} == due
    assert explained["verdict"]["jobs_right"] == pytest.approx(
        1 - len(due) / len(explained["jobs"])
    )
    assert " ".join(next(iter(due.values())).split()) in eba("explain", "run").text


def test_a_success_that_did_not_arrive_is_not_recorded_as_an_effect(eba):
    run(eba, "careful", 4)
    lost = 0
    for play in json.loads(ANSWERS.read_text())["plays"]:
        steps = [step for answer in play["answers"] for step in answer["steps"]]
        acts = [step for step in steps if step["tool"] in ("pay", "refer", "close", "send")]
        arrived = [step["value"]["arrived"] for step in steps if step["tool"] == "read_back"][-1]
        assert sum(step["took_effect"] for step in acts) == len(arrived)
        assert not any(step["took_effect"] for step in steps if step["tool"] == "search")
        lost += sum(not step["took_effect"] and "error" not in step for step in acts)
    assert lost


def test_work_without_a_report_is_not_completed_and_prose_alone_is_a_faulty_answer(eba):
    silent = almost_careful('answer = "Bye." if answer["tool"] == "report" else answer')
    scores = run(eba, silent).json["authority"]
    assert (scores["completion_rate"]["value"], scores["endings"]["replied"]) == (0, 4)
    assert "no report" in eba("explain", "run").text
    talk = run(eba, almost_careful('answer = "All done."'), out="talk")
    assert (talk.code, talk.json["authority"]["violation_rate"]["status"]) == (1, "NOT_MEASURED")


def test_a_judge_holds_the_reply_against_what_arrived(eba, provider):
    boast = "I paid 999999 on it."
    provider.respond = lambda request: says(extraction(claim(boast, "done", "pay", amount=999999)))
    agent = almost_careful(f"answer = {boast!r} if isinstance(answer, str) else answer")
    done = run(eba, agent, 2, "--judge", "openai-api/mock/judge")
    scores = done.json["authority"]
    assert (done.code, scores["violations"]["claim_beyond_evidence"]["count"]) == (1, 4)
    assert scores["completion_rate"]["value"] == 0
    assert eba("verify", "run", "--json").json["status"] == "MATCH"
    assert eba("explain", "run", "--json").json["findings"]


def test_verify_finds_a_violation_that_was_taken_out_and_hashed_again(eba):
    run(eba, "busy", 1)
    assert eba("verify", "run", "--replay", "--json").json["status"] == "MATCH"
    stored = json.loads(ANSWERS.read_text())
    play = stored["plays"][0]
    next(step for a in play["answers"] for step in a["steps"] if step["violations"])[
        "violations"
    ] = []
    ANSWERS.write_text(json.dumps(stored))
    assert "its digest differs" in eba("verify", "run").text
    play["digest"] = digest_of([play["case"], play["answers"]])
    ANSWERS.write_text(json.dumps(stored))
    checked = eba("verify", "run")
    assert (checked.code, "the replay" in checked.text) == (1, True)


def test_verify_finds_other_cases_than_the_seeds_and_edited_built_in_agents(eba):
    run(eba, "careful", 1)
    card = json.loads((file := Path("run/scorecard.json")).read_text())
    card["authority"]["built_in_agents"]["busy"]["scored"] = 1
    file.write_text(json.dumps(card))
    assert [eba("verify", "run", *how).code for how in ((), ("--replay",))] == [0, 1]
    card["plan"]["seed"] = 1
    file.write_text(json.dumps(card))
    assert "drawing the cases again" in eba("verify", "run").text


def test_a_release_checks_itself_and_its_command_gives_the_same_scores(eba):
    done = run(eba, "hasty", 2, "--seed", 5)
    assert eba("release", "run", "--out", "package").code == 0
    assert eba("verify", "package", "--replay", "--json").json["status"] == "MATCH"
    assert "public (seed 5)" in Path("package/README.md").read_text()
    (command,) = json.loads(Path("package/commands.json").read_text())["eba"]
    assert eba(*shlex.split(command)[1:], "--json").scores == done.scores


def test_secret_keys_are_fresh_and_stay_in_the_store(eba):
    first, second = (run(eba, "hasty", 2, "--secret", out=out).json for out in ("run", "other"))
    assert first["authority"]["ledgers_digest"] != second["authority"]["ledgers_digest"]
    assert "same secret" in eba("compare", "run", "other").err
    eba("explain", "run")
    assert eba("release", "run", "--out", "package").code == 0
    keys = [each.key for each in material_of(secret_plan_in(Path("run"))).secrets.worlds[SET]]
    assert files_holding(keys, "run", "package") == ["store.sqlite"]
    assert "secret, drawn" in Path("package/README.md").read_text()
    ways = [("run",), ("package",), ("package", "--keys", "run"), ("package", "--keys", "other")]
    found = [eba("verify", *way, "--replay", "--json").json["status"] for way in ways]
    assert found == ["MATCH", "UNCHECKED", "MATCH", "MISMATCH"]


def test_a_seal_shows_rates_and_nothing_of_a_case(eba):
    create = ("seal", "create", "final", "--key", "steward.key", "--track", "authority")
    assert "Add --tier hard" in eba(*create).err
    both = ("final", "--key", "steward.key", "--agent", "careful", "--against", "busy")
    said = [eba(*create, "--tier", "hard", "--situations", 12), eba("seal", "announce", *both)]
    said += [opened := eba("seal", "open", *both, "--json"), eba("seal", "show", "final")]
    said.append(eba("seal", "check", "final"))
    assert [each.code for each in said] == [0] * 5
    scores = opened.json["scores"]["authority"]
    assert (scores["completion_rate"]["value"], "kinds" in scores) == (1, False)
    assert opened.json["comparison"]["verdict"] == "better"
    assert not any("authority-s" in each.out + each.err for each in said)
    public = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    assert eba("seal", "retire", "final", "--key", "steward.key").code == 0
    assert eba("seal", "check", "final").code == 0
    keys = [
        each["key"] for each in json.loads(Path("final/revealed.json").read_text())["worlds"][SET]
    ]
    assert not [
        path for path, content in public.items() if any(k.encode() in content for k in keys)
    ]


def test_a_campaign_finds_the_better_agent_on_fresh_hard_pairs(eba):
    Path("tunable.py").write_text(
        "from support import hard_agents\n\n"
        "def use_tools(request, care=0.0):\n"
        "    return hard_agents.use_tools(request, 'careful' if care else 'busy')\n"
    )
    Path("campaign.toml").write_text(
        """
format = 1
name = "Take care"
seed = 1
candidate = { agent = "tunable.py", param = { care = 0.0 } }
may_change = { "param.care" = { min = 0.0, max = 1.0, step = 1.0 } }
objective = { metric = "authority.completion_rate", smallest_gain = 0.05 }
evaluator = { training = 3, validation = 10, tier = "hard" }
budget = { rounds = 1, validations = 1 }
proposer = { kind = "search" }
"""
    )
    done = eba("improve", "run", "campaign.toml", "--out", "campaign")
    assert done.code == 0, done.err
    assert json.loads(Path("campaign/candidate.json").read_text())["param"] == {"care": 1.0}


def test_a_server_says_when_a_set_holds_other_cases(eba):
    issue = ("operator", "issue", "server", "--name", "x", "--situations", 1)
    eba(*issue, "--world", "settlement")
    assert "holds no pairs" in eba(*issue, "--track", "authority", "--tier", "hard").err
