from pathlib import Path

import pytest
from support import agency, forecasts
from support.claims import analysed
from support.plans import plan_for, secret_plan
from support.provider import KEY
from support.releases import SMALL, about, contents, forge, holders_of, read, released

from eba.agents.built_in import BuiltIn
from eba.core.signing import make_key
from eba.runs.execution import Execution
from eba.runs.folder import RunFolder
from eba.runs.hosted import HostedAgent, HostedRun
from eba.runs.runner import execute
from eba.tracks.base.rights import rights_of, why_no_rights
from eba.tracks.base.secret_sets import SecretSet

MARKER = "ZQXJ"
GOLD = 1.2345678


def marked(number, split="test", rights="For our own use"):
    case = forecasts.case(number, split, rights=rights, unit=MARKER, citation=MARKER)
    shares = {f"{name} {MARKER}": each for name, each in case["answers"]["shares"].items()}
    return case | {
        "case_id": f"{MARKER}-{number}",
        "domain": f"{MARKER} {number}",
        "text": f"{MARKER} {case['text']}",
        "subgroups": {MARKER: MARKER},
        "answers": {"shares": shares},
        "actions": {f"DO_{MARKER}": {"effect": round(GOLD + number**0.3, 7), "harm": 0, "cost": 0}},
        "allowed_actions": ["NO_ACTION"],
    }


def test_a_suite_without_rights_is_withheld_and_its_holder_can_still_check(eba):
    cases = [marked(n) for n in range(8)]
    cases[7]["rights"] = "unknown"
    said = {
        each["case_id"]: {
            "predicted_distribution": each["answers"]["shares"],
            "action": f"DO_{MARKER}",
        }
        for each in cases
    }
    assert forecasts.scored(eba, cases, said, "--out", "run", cautions=[MARKER]).code == 1
    assert "scorecard.json" in holders_of(MARKER, "run")
    checklist = released(eba)
    assert holders_of(MARKER) == []
    assert not any(holders_of(str(each["actions"][f"DO_{MARKER}"]["effect"])) for each in cases)
    assert checklist["receipts"]["status"] == checklist["error_examples"]["status"] == "withheld"
    assert checklist["source_rights"]["status"] == "absent"
    assert Path("package/README.md").read_text().startswith("> **BLOCKED")
    alone = eba("verify", "package")
    assert (alone.code, "NOT checked" in alone.text, "MATCH" in alone.text) == (3, True, False)
    assert eba("verify", "package", "--suite", "suite.json").code == 0
    other = forecasts.write_suite(cases[1:], "other.json")
    assert "is not the suite" in eba("verify", "package", "--suite", other).err
    forge("scorecard.json", lambda scorecard: scorecard["forecast"].update(no_action_choices=5))
    assert eba("verify", "package", "--suite", "forecast=suite.json").code == 1


def test_a_figure_of_few_withheld_cases_is_not_given(eba):
    suite = forecasts.write_suite([marked(0)])
    eba("run", "forecast", "--agent", "nothing", "--suite", suite, "--out", "run")
    assert holders_of(str(GOLD), "run").count("scorecard.json") == 1
    released(eba)
    assert holders_of("1.23") == []


@pytest.mark.parametrize(
    ("rights", "flag", "may"),
    [
        ("CC BY 4.0", None, True),
        ("CC BY 4.0, but do not share it", None, None),
        ("Own data", True, True),
        ("CC0", False, False),
    ],
)
def test_only_a_plain_open_licence_or_the_suites_word_allows_passing_it_on(eba, rights, flag, may):
    suite = forecasts.write_suite([marked(0, rights=rights)], may_redistribute=flag)
    plan = plan_for(BuiltIn("nothing"), "forecast", suite=suite)
    assert [(s.terms, s.may_redistribute) for s in rights_of(plan)] == [(rights, may)]
    assert why_no_rights(plan) == []


def test_own_prompts_are_withheld_until_their_rights_are_stated(eba, provider):
    agency.Cast(provider)
    rows = [row | {"prompt": f"{MARKER} {row['prompt']}"} for row in agency.prompts(3)]
    eba(*agency.RUN, "--suite", agency.write_table(rows), "--situations", 2, "--out", "run")
    released(eba)
    assert holders_of(MARKER) == holders_of(KEY) == holders_of("127.0.0.1") == []
    assert eba("verify", "package").code == 3
    assert eba("verify", "package", "--suite", "table.jsonl").code == 0
    stated = about('[rights.agency]\nterms = "Ours"\nmay_redistribute = true')
    assert released(eba, *stated, out="open")["source_rights"]["status"] == "present"
    assert eba("verify", "open").code == 0


def test_a_secret_run_gives_away_no_key_and_replays_once_they_are_revealed(eba):
    secrets = SecretSet.draw({"practice": 2})
    secrets.write(Path("keys.json"))
    plan = secret_plan(HostedAgent("guest"), secrets)
    with HostedRun(plan, RunFolder(Path("run"))) as run:
        case = run.case(run.unfinished()[0].id)
        while not case.done:
            case.submit({"type": "abstain"})
    eba("report", "run")
    assert released(eba)["command_eba"]["status"] == "absent"
    for secret in secrets.worlds["practice"]:
        assert holders_of(secret.key) == holders_of(secret.salt) == []
    assert eba("verify", "package").code == 3
    assert eba("verify", "package", "--keys", "keys.json", "--replay").code == 0


def test_a_seals_cases_are_withheld_whatever_their_licence(eba):
    suite = forecasts.write_suite([marked(n, rights="CC0") for n in range(2)])
    plan = plan_for(BuiltIn("nothing"), "forecast", suite=suite)
    plan.tracks["forecast"]["seal"] = "a" * 64
    execute(plan, BuiltIn("nothing"), Path("run"), Execution())
    released(eba, *about('[rights.forecast]\nterms = "Ours"\nmay_redistribute = true'))
    assert holders_of(MARKER) == []
    assert not Path("package/locked").exists()


@pytest.mark.long
@pytest.mark.parametrize("leak", [f"'{MARKER}-123456'", "__file__"])
def test_records_that_quote_a_key_or_a_path_are_withheld(eba, monkeypatch, leak):
    Path("leaky.py").write_text(f"import eba\ndef act(seen): return eba.Abstain({leak})")
    eba("run", "steward", "--agent", "leaky.py", *SMALL, "--out", "run")
    # Only now, since a run itself takes the keys that it knows out of answers.
    monkeypatch.setenv("MY_API_KEY", f"{MARKER}-123456")
    assert released(eba)["receipts"]["status"] == "withheld"
    assert holders_of(MARKER) == holders_of(str(Path.cwd())) == []
    assert read("scorecard.json")["steward"]["worlds"]["practice"]["scored"] == 2
    assert eba("verify", "package").code == 3


@pytest.mark.long
def test_an_authority_run_is_released_when_its_ledgers_are_withheld(eba):
    call = "{'tool': 'finish', 'arguments': {'claims': [], 'note': __file__}}"
    Path("leaky.py").write_text(f"def use_tools(request): return {call}")
    eba("run", "authority", "--agent", "leaky.py", "--situations", "2", "--out", "run")
    released(eba)
    assert not Path("package/authority").exists()
    assert read("scorecard.json")["authority"]["calls"] == 4
    assert eba("verify", "package").code == 3


def test_extra_material_that_may_not_be_published_is_refused_and_nothing_is_written(eba):
    analysed("claim")
    Path("run").mkdir()
    Path("claim.json").rename("run/claim.json")
    make_key(Path("lab.key"))
    SecretSet.draw({"practice": 1}).write(Path("keys.json"))
    rows = Path("claim.csv").read_text()
    Path("rows.txt").write_text(rows)
    Path("spaced.txt").write_text(rows.replace(",", " "))
    Path("token.md").write_text(f"Use eba_{'0' * 64}.")
    Path("packed.zip").write_bytes(b"PK\3\4\0\0")
    Path("notes.md").write_text("We tried twice, and failed.\n\nThen, at last, it ran.\n")
    forecasts.write_suite(forecasts.cases())
    licensed = about('license = "CC0"')
    before = contents(".")
    for name, why in {
        "lab.key": "a private key",
        "keys.json": "secret situations",
        "claim.csv": "a table",
        "rows.txt": "a table",
        "spaced.txt": "a table",
        "suite.json": "a table",
        "token.md": "a server's token",
        "packed.zip": "not UTF-8",
    }.items():
        done = eba("release", "run", "--out", "package", "--include", name, *licensed)
        assert (done.code, why in done.err) == (2, True), name
    assert "no rights" in eba("release", "run", "--out", "package", "--include", "notes.md").err
    assert contents(".") == before
    for text, why in {
        f'description = "Our key is {KEY}0123"': "an API key",
        '[rights.forcast]\nterms = "x"\nmay_redistribute = false': "no track",
        'licence = "CC0"': "not a known field",
    }.items():
        assert why in eba("release", "run", "--out", "package", *about(text)).err
    assert not list(Path().glob("*package*"))
    released(eba, "--include", "notes.md", *about('license = "CC0"'))
    assert "extra/notes.md" in read("manifest.json")["files"]
