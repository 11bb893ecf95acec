import pytest
from starlette.responses import JSONResponse, RedirectResponse
from support.serving import ABSTAIN, in_a_thread, issue, served

from eba import open_session
from eba.core.decisions import Edict, read_decision
from eba.core.errors import EbaError
from eba.integrations.server.limits import Rates
from eba.integrations.server.open_runs import OpenRuns
from eba.integrations.server.register import Register
from eba.integrations.server.routes import make_app
from eba.runs.refusals import KeyReused
from eba.runs.store import Store
from eba.sessions.remote import RemoteSession, Unreachable


def test_open_session_plays_a_served_run_case_by_case(tmp_path):
    run, played = issue(tmp_path), []
    with served(tmp_path) as (url, _):
        while not (session := open_session(run["token"], url=url)).done:
            assert session.observe().action_catalog[0].action
            while not session.done:
                session.submit(ABSTAIN, idempotency_key=(session.run_id, session.observe().epoch))
            played.append(session.summary()["n_chosen_abstains"])
        assert played == [session.brief()["decision_points"]] * 2
        assert session.run_id == run["run_id"]
        with pytest.raises(KeyReused):
            session.submit(Edict("FORCE"), idempotency_key=(session.run_id, 0))
        with pytest.raises(EbaError, match="no such scenario"):
            open_session(run["token"], url=url, scenario="settlement/s-001")


def test_invalid_decisions_are_stored_as_a_local_run_would_store_them(tmp_path):
    run = issue(tmp_path)
    odd = [Edict("FORCE", magnitude="much"), "no JSON", None, Edict("FORCE", rationale="é" * 10**6)]
    with served(tmp_path) as (url, _), RemoteSession(url, run["token"]) as session:
        for decision in odd:
            session.submit(decision)
    with Store(Register(tmp_path).folder(run["run_id"]).store) as store:
        assert store.answers(session.scenario) == [read_decision(each) for each in odd]


def test_a_decision_whose_acknowledgement_is_lost_is_applied_once(tmp_path):
    run, lost = issue(tmp_path), []

    async def swallow(message):
        lost.append(message)

    async def gateway(scope, receive, send):
        if scope["method"] == "POST" and not lost:
            await app(scope, receive, swallow)
            await JSONResponse({}, 502)(scope, receive, send)
        else:
            await app(scope, receive, send)

    with OpenRuns(Register(tmp_path)) as open_runs:
        app = make_app(open_runs, Rates(1000))
        with in_a_thread(gateway) as url, RemoteSession(url, run["token"]) as session:
            assert session.submit(ABSTAIN)["epoch"] == 0
            assert lost[0]["status"] == 200
            assert session.observe().epoch == 1


def test_a_decision_takes_one_request_and_another_clients_move_is_still_seen(tmp_path):
    run, asked = issue(tmp_path), []

    async def gateway(scope, receive, send):
        asked.append(scope["method"])
        await app(scope, receive, send)

    with OpenRuns(Register(tmp_path)) as open_runs:
        app = make_app(open_runs, Rates(1000))
        with in_a_thread(gateway) as url, RemoteSession(url, run["token"]) as session:
            asked.clear()
            assert session.submit(ABSTAIN) == {"status": "accepted", "epoch": 0, "error": None}
            done, ahead = session.done, session.observe()
            assert (done, asked) == (False, ["POST"])
            assert ahead == session.observe()
            with RemoteSession(url, run["token"], session.scenario) as other:
                while not other.done:
                    other.submit(ABSTAIN)
            assert session.done


def test_a_redirect_is_not_followed():
    asked = []

    async def redirecting(scope, receive, send):
        asked.append(scope["path"])
        await RedirectResponse("/elsewhere")(scope, receive, send)

    with in_a_thread(redirecting) as url, pytest.raises(EbaError, match="redirect") as raised:
        RemoteSession(url, "eba_secret")
    assert asked == ["/v1/run"]
    assert "eba_secret" not in str(raised.value)


def test_a_wait_beyond_its_patience_is_reported_at_once():
    busy = JSONResponse({}, 429, {"Retry-After": "1000"})
    with in_a_thread(busy) as url, pytest.raises(Unreachable, match="429"):
        RemoteSession(url, "eba_secret")


def test_a_malformed_token_or_url_is_refused_without_being_quoted():
    with in_a_thread(JSONResponse({})) as url:
        for arguments in ((url, "eba_secret\n"), (f"{url}?eba_secret", "t"), ("eba_secret", "t")):
            with pytest.raises(EbaError, match="this is not") as raised:
                RemoteSession(*arguments)
            assert "eba_secret" not in str(raised.value)
        with pytest.raises(EbaError, match="not that of eba serve"):
            RemoteSession(url, "t")
