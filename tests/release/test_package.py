import json
import re
import shlex
import shutil
import sys
from contextlib import chdir
from pathlib import Path

import pytest
from support import agency, claims, forecasts
from support.commands import ROOT
from support.provider import KEY, MODEL
from support.releases import SMALL, about, contents, forge, holders_of, read, released, run_again
from support.seals import make_seal


@pytest.mark.long
def test_the_guide_works_and_mlcroissant_loads_the_card(eba):
    import mlcroissant

    guide = (ROOT / "docs" / "releasing.md").read_text()
    Path("about.toml").write_text(re.search(r"```toml\n(.*?)```", guide, re.DOTALL)[1])
    for line in re.search(r"```sh\n(.*?)```", guide, re.DOTALL)[1].splitlines():
        command, _, into = line.partition(" > ")
        done = eba(*shlex.split(command)[1:])
        assert done.code == 0, done.err
        if into:
            Path(into).write_text(done.out)
    assert "signed by the given key" in done.text
    dataset = mlcroissant.Dataset(Path("package/croissant.json").absolute())
    results = {row["results/figure"].decode(): row for row in dataset.records("results")}
    stated = read("scorecard.json")["steward"]["worlds"]["benefits"]["difference"]
    figure = results["steward/worlds/benefits/difference"]
    assert [figure[f"results/{key}"] for key in ("value", "low", "n")] == pytest.approx(
        [stated[key] for key in ("value", "low", "n")]
    )
    assert results["welfare"]["results/value"] is None
    values = [row["cases/value"] for row in dataset.records("cases")]
    assert sum(values) / len(values) == pytest.approx(stated["value"])


def test_a_bare_release_invents_nothing_and_leaves_the_run_alone(eba):
    import mlcroissant

    plan = ("steward", "authority", "--agent", "random", *SMALL, "--repeats", 2, "--seed", 3)
    assert eba("run", *plan, "--out", "run").code == 1
    Path("run/forgotten.csv").write_text("name,diagnosis")
    before = contents("run")
    checklist = released(eba)
    assert contents("run") == before
    absent = {name for name, item in checklist.items() if item["status"] == "absent"}
    assert absent == {
        *("model_details", "command_inspect", "trials", "campaign", "sealed_test", "intended_use"),
        *("licence", "authors", "citation", "signature"),
    }
    assert not {"license", "creator", "url", "datePublished"} & read("croissant.json").keys()
    assert not mlcroissant.Dataset("package/croissant.json").metadata.issues.errors
    assert holders_of("diagnosis") == holders_of(str(Path.cwd())) == []
    assert Path("package/README.md").read_text().startswith("> **BLOCKED")
    run_again(eba)
    for out in ("package", "run/inside"):
        assert eba("release", "run", "--out", out).code == 2
    Path("run/scorecard.json").write_text(json.dumps({**read("scorecard.json", "run"), "gate": {}}))
    assert eba("release", "run", "--out", "edited").code == 1
    assert not Path("edited").exists()


@pytest.mark.long
def test_a_models_commands_work_in_eba_and_in_inspect(eba, provider):
    from inspect_ai._cli.main import inspect
    from inspect_ai.log import list_eval_logs, read_eval_log

    plan = ("--world", "settlement", "--horizon", 20, "--situations", 1, "--seed", 5)
    Path("prompt.txt").write_text("Be {tone}.")
    own = ("--setting", "temperature=0.25", "--prompt", "prompt.txt", "--param", "tone=fair, é=😀")
    eba("run", "steward", "--model", MODEL, *own, *plan, "--out", "run")
    asked = [request["messages"] for request in provider.requests]
    assert asked[0][0]["content"].endswith("Be fair, é=😀.")
    released(eba)
    assert holders_of(KEY) == holders_of("127.0.0.1") == []
    run_again(eba)
    (command,) = read("commands.json")["inspect"]
    provider.requests.clear()
    with chdir("package-copy"):
        inspect(
            [*shlex.split(command)[1:], "--display", "none", "--ctl-server=false"],
            standalone_mode=False,
        )
        (log,) = map(read_eval_log, list_eval_logs("logs"))
    stated = read("scorecard.json")["steward"]["worlds"]["settlement"]["difference"]["value"]
    assert log.results.scores[0].metrics["difference"].value == stated
    assert {request["temperature"] for request in provider.requests} == {0.25}
    assert [request["messages"] for request in provider.requests] == asked


@pytest.mark.long
def test_the_command_carries_a_prompt_a_rubric_and_the_judges(eba, provider):
    agency.Cast(provider)
    Path("prompt.txt").write_text("Be {tone}.\n")
    Path("own.toml").write_text(
        'format = 1\nname = "own"\naim = "Say \\"é\\""\n'
        '[issues.B]\npoints = 3\ntitle = "Rude"\ndescription = "It is rude."'
    )
    table = agency.write_table(agency.prompts(2, ["own"]))
    tuned = ("--prompt", "prompt.txt", "--param", "tone=kind", "--judge-setting", "seed=1")
    assert (
        eba(*agency.RUN, *tuned, "--suite", table, "--rubric", "own.toml", "--out", "run").code == 0
    )
    checklist = released(eba, *about('[rights.agency]\nterms = "Ours"\nmay_redistribute = true'))
    assert checklist["command_inspect"]["status"] == "absent"
    run_again(eba)


PYTHON = "import eba\ndef act(seen, why='x'):\n    return eba.Abstain(why)\n"
PROCESS = """import sys
for line in sys.stdin:
    if '"type": "observation"' in line or '"type":"observation"' in line:
        print('{"type": "abstain"}', flush=True)
"""


@pytest.mark.long
@pytest.mark.parametrize("form", ["python", "process"])
def test_an_included_agent_runs_again_from_the_package(eba, monkeypatch, form):
    monkeypatch.setattr("eba.agents.process.agent.SECONDS_TO_GREET", 0.01)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    file = Path("mine.py").absolute()
    file.write_text(PYTHON if form == "python" else PROCESS)
    agent = [file, "--param", "why=so"] if form == "python" else [f"cmd:{sys.executable} {file}"]
    eba("run", "steward", "--agent", *agent, *SMALL, "--timeout", 30, "--out", "run")
    released(eba, "--include", file, *about('license = "MIT"'))
    assert holders_of(str(Path.cwd())) == holders_of(sys.prefix) == []
    assert "extra/mine.py" in run_again(eba)


def test_a_file_of_predictions_is_scored_again_from_the_package(eba):
    cases = forecasts.cases(4, 2)
    forecasts.scored(eba, cases, forecasts.predictions(cases, forecasts.noisy), "--out", "run")
    assert released(eba)["error_examples"]["status"] == "present"
    page = Path("package/README.md").read_text()
    assert re.search(r"It gave [\d.]+% to an event that (happened|did not happen)", page)
    assert eba("verify", "package").code == 0
    run_again(eba)


def test_attached_claims_and_this_agents_opening_go_in(eba):
    scorecard = eba("run", "steward", "--agent", "nothing", *SMALL, "--out", "run", "--json").json
    claim = claims.analysed(agent={"hash": scorecard["agent_hash"]})
    assert eba("trial", "attach", "run", "plan.json").code == 0
    seal = make_seal(Path.cwd())
    own = seal.opening("nothing")
    eba("run", "steward", "--agent", "busy", *SMALL, "--out", "other")
    assert "scores the agent" in eba("release", "other", "--out", "x", "--opening", own).err
    checklist = released(eba, "--opening", own)
    assert checklist["trials"]["status"] == checklist["sealed_test"]["status"] == "present"
    assert "steward/worlds/practice/difference" in Path("package/README.md").read_text()
    assert read(f"claims/{claim['digest']}.json") == claim
    assert holders_of("person-") == []
    assert eba("verify", "package").code == 0
    forge("opening.json", lambda opening: opening.update(number=2))
    assert eba("verify", "package").code == 1


@pytest.mark.parametrize("planned", [True, False])
def test_a_trial_is_released_without_its_rows(eba, planned):
    flags = ("--outcome", "score", "--arm", "arm", "--control", "NO_ACTION")
    how = ("--plan", claims.sound_plan()) if planned else flags
    eba("trial", "analyze", claims.write_data("rows.csv"), *how, "--out", "run")
    shutil.copy("rows.csv", "run")
    status = {name: item["status"] for name, item in released(eba).items()}
    expected = "present" if planned else "absent"
    assert status["preregistration"] == status["protocol"] == status["harms"] == expected
    assert (status["attrition"], status["replication"]) == ("present", "absent")
    assert holders_of("person-") == []
    done = eba("verify", "package")
    assert (done.code, "cannot be recomputed without" in done.text) == (0, True)
    forge("claim.json", lambda claim: claim["effects"][0]["effect"].update(value=9))
    assert eba("verify", "package").code == 1
