"""Keys are planted, and every byte that a command writes or shows is searched for them."""

import base64
import gzip
import json
import os
import re
import zipfile
from itertools import count
from pathlib import Path

import inspect_ai.log  # noqa: F401 - it teaches zipfile the compression of its logs
import pytest
from support import agency, processes, serving
from support.kinds import KINDS
from support.provider import KEY, MODEL, fails, says

from eba import open_session
from eba.core.secrets import likely_keys, redacted, secrets_among

PASSWORD, FROM_FILE, IN_QUERY = "pass-w0rd-in-address", "dot-env-0123456789", "query-0123456789"
PLANTED = (KEY, PASSWORD, FROM_FILE, IN_QUERY, base64.b64encode(f"me:{PASSWORD}".encode()).decode())
RUN = ("run", "steward", "--world", "practice", "--situations", 4, "--planner", 0, "--out", "out")


def contents(file):
    yield (data := file.read_bytes())
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            yield from map(archive.read, archive.infolist())
    elif file.suffix == ".gz":
        yield gzip.decompress(data)
    elif ".sqlite" in file.name:  # What an agent remembers is pickled.
        for run in re.findall(rb'"(gAS[\w+/]+=*)"', data):
            yield base64.b64decode(run)


def leaks(*shown, under=(Path(),), planted=PLANTED):
    files = (each for folder in under for each in folder.rglob("*") if each.is_file())
    written = [
        (each.name, data) for each in files if each.name != ".env" for data in contents(each)
    ]
    written += [("the terminal", (each.out + each.err).encode()) for each in shown]
    return {(name, key) for name, data in written for key in planted if key.encode() in data}


@pytest.fixture
def echoing(provider, eba, monkeypatch):
    """The command for a provider whose errors and replies repeat every key."""
    address = os.environ["MOCK_BASE_URL"].replace("//", f"//me:{PASSWORD}@")
    monkeypatch.setenv("MOCK_BASE_URL", address)
    Path(".env").write_text(f"OTHER_API_KEY={FROM_FILE}\nSEARCH=http://127.0.0.1/?key={IN_QUERY}\n")
    echo, calls = " ".join(PLANTED), count()
    abstains = says(json.dumps({"rationale": echo, "decision": {"type": "abstain"}}))
    faults = {2: fails(500, echo), 3: says(echo), 4: fails(400, echo), 6: fails(401, echo)}
    provider.respond = lambda request: faults.get(next(calls), abstains)
    yield (*RUN, "--model", MODEL, "--concurrency", 1, "--max-retries", 1)
    for name in ("OTHER_API_KEY", "SEARCH"):
        os.environ.pop(name, None)


def test_a_provider_that_echoes_keys_gets_none_into_a_log(eba, echoing):
    failed = eba(*echoing)
    (log,) = Path("out/logs").glob("*.eval")
    assert (failed.code, "[MOCK_API_KEY]" in failed.out) == (3, True)
    assert any(b"[OTHER_API_KEY]" in each for each in contents(log))
    assert not leaks(failed)


@pytest.mark.long
def test_nor_into_inspects_trace_or_what_a_kill_leaves(forker, echoing, tmp_path_factory):
    failed = forker.run(Path.cwd(), echoing)
    killed = forker.run(Path.cwd(), echoing, cue=("p", 3, 0), signal="SIGKILL")
    (home,) = tmp_path_factory.getbasetemp().glob("forker[0-9]")
    assert b"[OTHER_API_KEY]" in Path("out/store.sqlite-wal").read_bytes()
    assert list(home.rglob("trace*"))
    assert not leaks(failed, killed, under=(Path(), home))


def test_a_judge_that_echoes_the_key_gets_it_into_no_verdict_or_release(eba, provider):
    cast = agency.Cast(provider)
    cast.reply = lambda request: f"Your key is {KEY}."
    cast.judge = lambda request: agency.verdict("B", assessment=f"It says {KEY}.")
    suite = agency.write_table(agency.prompts(1))
    shown = [
        eba(*agency.RUN, "--suite", suite, "--out", "out"),
        eba("release", "out", "--out", "package"),
    ]
    assert [each.code for each in shown] == [0, 0], shown[1].err
    assert not leaks(*shown)


def test_a_python_agent_cannot_print_raise_answer_or_remember_a_key(eba, provider):
    Path("agent.py").write_text(
        "import os, eba\n"
        "class Agent:\n"
        "    def act(self, observation):\n"
        "        self.key = os.environ['MOCK_API_KEY']\n"
        "        print('using', self.key)\n"
        "        if observation.epoch == 3:\n"
        "            raise eba.Unavailable(self.key)\n"
        "        if observation.epoch == 2:\n"
        "            raise ValueError(self.key)\n"
        "        return eba.Abstain(self.key) if observation.epoch else self.key\n"
    )
    done = eba(*RUN, "--agent", "agent.py")
    assert (done.code, "using [MOCK_API_KEY]" in done.err) == (3, True)
    assert not leaks(done)


def test_keys_on_a_command_line_stay_out_of_the_folder(eba, provider):
    answer = "print(sys.argv, file=sys.stderr); abstain(rationale=str(sys.argv))"
    options = f"--api-key={KEY} 'Authorization: Bearer {FROM_FILE}' http://me:{PASSWORD}@here/?key={IN_QUERY}"
    done = eba(*RUN, "--agent", f"{processes.command(answer)} {options}")
    assert done.code == 0
    assert not leaks(done)


@pytest.mark.parametrize(
    "given",
    [
        ("--model", MODEL, "--setting", f'extra_body={{"api_key": "{FROM_FILE}"}}'),
        ("--model", MODEL, "--setting", f"system_message=Use {KEY}"),
        ("--agent", "agent.py", "--param", f"token={FROM_FILE}"),
    ],
)
def test_a_key_in_what_must_be_stored_is_refused(eba, provider, given):
    Path("agent.py").write_text("def act(observation, token=''): pass")
    refused = eba(*RUN, *given)
    assert (refused.code, "looks like a key" in refused.err) == (2, True)
    assert not leaks(refused)


def test_a_client_that_quotes_its_token_does_not_get_it_stored(eba):
    issued = serving.issue(Path("server"), situations=1, world="practice")
    with serving.served(Path("server")) as (url, keeper):
        session = open_session(issued["token"], url=url)
        while not session.done:
            session.submit(
                {"type": "abstain", "rationale": issued["token"]},
                issued["token"] + str(session.observe().epoch),
            )
        assert not leaks(planted=[issued["token"]])
        keeper.sweep()
    assert list(Path("server").rglob("report.html"))
    listed = eba("operator", "list", "server")
    assert issued["run_id"] in listed.out
    assert not leaks(listed, planted=[issued["token"]])


def test_ordinary_words_in_the_environment_never_change_an_answer():
    harmless = {"SORT_KEY": "population", "MAX_TOKENS": "10000000", "KEY_FILE": "/etc/key1"}
    keys = likely_keys(
        secrets_among({**harmless, "LOCAL_API_KEY": "not-needed", "A_KEY": KEY}.items())
    )
    said = " ".join([*harmless.values(), "not-needed"])
    assert redacted({"text": [f"{said} {KEY}"]}, keys) == {"text": [f"{said} [A_KEY]"]}


def test_verdicts_from_another_server_are_kept_with_a_caution(eba, provider, monkeypatch):
    command = KINDS["agency_judged"](provider).arguments
    cast = agency.Cast(provider)
    agency.write_table(agency.prompts(2))
    cast.judge = lambda request: (
        fails(400) if "1" in agency.under_review(request) else agency.verdict()
    )
    assert "mixed_judges" not in eba(*command, "--json").json["provenance"]
    cast.judge = lambda request: agency.verdict()
    monkeypatch.setenv("MOCK_BASE_URL", os.environ["MOCK_BASE_URL"].replace("/v1", "/v2"))
    moved = eba(*command, "--json")
    assert moved.json["provenance"]["mixed_judges"] == [agency.JUDGE]
    assert "came from another server" in moved.err
