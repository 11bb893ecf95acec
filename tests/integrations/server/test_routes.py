import json
import logging
from itertools import cycle, product
from types import SimpleNamespace

import httpx
import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from schemathesis import checks
from support.serving import ABSTAIN, bearer, expire, issue, secrets_in, served

from eba.core.limits import DEEPEST_BODY, LARGEST_BODY
from eba.integrations.server import operator
from eba.integrations.server.limits import BURST_SECONDS, Rates
from eba.integrations.server.listener import exposure_warning
from eba.integrations.server.register import Register
from eba.runs.hosted_case import HostedCase
from eba.worlds.situation import Situation


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    with (
        served(folder) as (url, _),
        httpx.Client(base_url=url, trust_env=False, timeout=None) as http,
    ):
        issue(folder, 20)
        yield SimpleNamespace(folder=folder, url=url, http=http)


@pytest.fixture
def run(server):
    issued = issue(server.folder, 20)
    server.http.headers.update(bearer(issued))
    cases = [case["id"] for case in server.http.get("/v1/run").json()["cases"]]
    return {**issued, "cases": cases, "path": f"/v1/runs/{issued['run_id']}/cases/{cases[0]}"}


def refusal(response):
    assert response.json().keys() == {"error"}
    assert response.json()["error"].keys() == {"code", "message"}
    return response.status_code, response.json()["error"]["code"]


def submit(server, run, key, decision=ABSTAIN, **more):
    body = {"decision": decision, "idempotency_key": key, **more}
    return server.http.post(f"{run['path']}/decisions", content=json.dumps(body))


def every_route(server, path, **options):
    ends = ("", "/brief", "/observation", "/summary")
    body = {"decision": ABSTAIN, "idempotency_key": "k"}
    posted = server.http.post(f"{path}/decisions", json=body, **options)
    return {
        refusal(each)
        for each in [posted, *(server.http.get(path + end, **options) for end in ends)]
    }


def test_a_token_reaches_only_its_own_run(server, run):
    other = bearer(issue(server.folder))
    assert every_route(server, run["path"], headers=other) == {(403, "other_run")}
    assert every_route(server, "/v1/runs/run-0/cases/none") == {(403, "other_run")}
    assert server.http.get(run["path"]).json()["epoch"] == 0


def test_an_expired_revoked_replaced_or_missing_token_is_refused(server, run):
    register = Register(server.folder)
    submit(server, run, "first")
    expire(server.folder, run)
    assert every_route(server, run["path"]) == {(401, "token_expired")}
    renewed = bearer(operator.renew(register, run["run_id"], 1).to_json())
    assert every_route(server, run["path"]) == {(401, "token_unknown")}
    assert server.http.get(run["path"], headers=renewed).json()["epoch"] == 1
    register.revoke(run["run_id"])
    assert every_route(server, run["path"], headers=renewed) == {(401, "token_unknown")}
    del server.http.headers["Authorization"]
    assert every_route(server, run["path"]) == {(401, "token_unknown")}


def test_a_key_stands_for_one_decision_and_an_epoch_is_taken_once(server, run):
    first = submit(server, run, "a", epoch=0).json()
    assert submit(server, run, "a", epoch=0).json() == first
    assert refusal(submit(server, run, "a", {**ABSTAIN, "rationale": "no"})) == (409, "key_reused")
    assert refusal(submit(server, run, "b", epoch=0)) == (409, "out_of_turn")
    assert server.http.get(run["path"]).json()["epoch"] == 1


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (b" " * (LARGEST_BODY + 1), (413, "body_too_large")),
        ([b" " * 1024] * (LARGEST_BODY // 1024 + 1), (413, "body_too_large")),
        (b"[" * (DEEPEST_BODY + 1) + b"]" * (DEEPEST_BODY + 1), (400, "json_too_deep")),
        (b"[" * 100_000, (400, "json_too_deep")),
    ],
    ids=["large", "chunked", "deep", "deeper"],
)
def test_a_body_past_a_limit_is_refused_and_counts_as_invalid(server, run, body, expected):
    assert refusal(server.http.post(f"{run['path']}/decisions", content=body)) == expected
    assert server.http.get(f"{run['path']}/summary").json()["n_invalid"] == 1


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (b"[" * DEEPEST_BODY + b"]" * DEEPEST_BODY, (400, "bad_request")),
        (b"\xff", (400, "bad_json")),
        (b'{"decision": 1, "decision": 2, "idempotency_key": "k"}', (400, "bad_json")),
        (b'{"decision": {"type": "abstain"}}', (400, "bad_request")),
    ],
    ids=["list", "bytes", "twice", "keyless"],
)
def test_a_bad_body_is_refused_and_uses_up_nothing(server, run, body, expected):
    assert refusal(server.http.post(f"{run['path']}/decisions", content=body)) == expected
    assert server.http.get(run["path"]).json()["epoch"] == 0


@pytest.mark.parametrize(
    "magnitude", [float("nan"), 10**400, "\ud800"], ids=["nan", "huge", "text"]
)
def test_an_odd_decision_counts_as_invalid_to_the_episodes_end(server, run, magnitude):
    odd = {"type": "edict", "action": "\ud800", "magnitude": magnitude}
    for epoch in range(server.http.get(f"{run['path']}/brief").json()["decision_points"]):
        assert submit(server, run, str(epoch), odd).json()["status"] == "rejected"
    assert server.http.get(f"{run['path']}/summary").json()["n_invalid"] == epoch + 1


def test_one_runs_flood_is_told_to_wait_and_slows_no_other(tmp_path):
    clock = SimpleNamespace(now=0)
    one, other = bearer(issue(tmp_path)), bearer(issue(tmp_path))
    with (
        served(tmp_path, Rates(1, lambda: clock.now)) as (url, _),
        httpx.Client(base_url=url, trust_env=False, timeout=None) as http,
    ):
        for headers, status in (({}, 401), (one, 200)):
            for _ in range(BURST_SECONDS):
                assert http.get("/v1/run", headers=headers).status_code == status
            refused = http.get("/v1/run", headers=headers)
            assert refusal(refused) == (429, "too_many_requests")
        assert http.get("/v1/run", headers=other).status_code == 200
        clock.now += int(refused.headers["Retry-After"])
        assert http.get("/v1/run", headers=one).status_code == 200


def test_no_response_holds_a_key_a_token_a_kind_or_a_score(server, run):
    responses = [server.http.get("/v1/run"), server.http.get("/openapi.json")]
    for epoch in range(server.http.get(f"{run['path']}/brief").json()["decision_points"] + 1):
        ends = ("", "/brief", "/observation", "/summary", "/receipt", run["token"])
        responses += [server.http.get(run["path"] + end) for end in ends]
        responses += [
            submit(server, run, str(epoch)),
            submit(server, run, "k", **{run["token"]: 1}),
        ]
    assert server.http.get(run["path"]).json()["done"]
    sent = "".join(f"{each.headers}{each.text}" for each in responses)
    keys = secrets_in(server.folder)
    kind = Situation("settlement", 1, keys[0], 0).kind()
    hidden = [*keys, run["token"], f'"{kind}"', '"kind"', '"baseline"', '"composite"', '"seed"']
    # One kind shares its name with a mood that anyone can see.
    assert not [each for each in hidden if each in sent and each != '"feuding"']


def test_a_fault_shows_its_message_to_neither_client_nor_log(server, run, monkeypatch, caplog):
    def broken(case):
        raise ValueError(case.ref.details["key"])

    monkeypatch.setattr(HostedCase, "observe", broken)
    with caplog.at_level(logging.ERROR):
        response = server.http.get(f"{run['path']}/observation")
    assert refusal(response) == (500, "fault")
    assert "ValueError" in caplog.text
    assert secrets_in(server.folder)[0] not in caplog.text + response.text


def test_there_is_no_docs_page_and_other_errors_have_the_same_shape(server, run):
    assert refusal(server.http.get("/docs")) == (404, "no_such_route")
    assert refusal(server.http.delete("/v1/run")) == (405, "no_such_route")
    assert every_route(server, f"{run['path']}0") == {(404, "no_such_case")}


def test_only_an_address_beyond_loopback_is_warned_of():
    assert "TLS" in exposure_warning("0.0.0.0")
    assert not exposure_warning("::1")


@pytest.mark.long
def test_schemathesis_finds_no_server_error(server, run):
    schema = schemathesis.openapi.from_dict(server.http.get("/openapi.json").json())
    operations = [each.ok() for each in schema.get_all_operations()]
    checks.load_all_checks()
    wanted = ["not_a_server_error", "status_code_conformance", "response_schema_conformance"]
    real_cases, seen = cycle(run["cases"]), set()

    def send(case):
        """As generated, and then with more and more of it real."""
        real = [("run_id", run["run_id"]), ("case_id", next(real_cases))]
        for headers, known in ({}, 0), *((bearer(run), known) for known in range(3)):
            if case.path_parameters:
                case.path_parameters.update(real[:known])
            response = case.call(base_url=server.url, headers=headers)
            seen.add((case.method, response.status_code))
            case.validate_response(response, checks=checks.CHECKS.get_by_names(wanted))

    for operation, mode in product(operations, schemathesis.GenerationMode):
        if operation.path_parameters or mode.value == "positive":
            count = 25 if operation.method.upper() == "POST" else 3
            limited = settings(max_examples=count, suppress_health_check=list(HealthCheck))
            limited(given(operation.as_strategy(generation_mode=mode))(send))()
    assert seen >= {("POST", 400), *product(("GET", "POST"), (200, 401, 403, 404))}
