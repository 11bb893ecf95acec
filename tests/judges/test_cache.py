import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from support.provider import MODEL, fails, says

from eba.agents.capabilities import Prompt
from eba.agents.contract import Failure
from eba.core.errors import EbaError
from eba.core.loops import run_in_loop
from eba.judges.cache import KeptCalls
from eba.judges.judge import Judge, for_each

PROMPT = Prompt("Judge it.", "a reply")


@pytest.fixture
def path(tmp_path, provider):
    provider.respond = lambda request: says(json.dumps({"call": len(provider.requests)}))
    return tmp_path / "out" / "calls.sqlite"


def ask(path, judge=None, prompt=PROMPT, repeat=1):
    with KeptCalls(path) as kept:
        return run_in_loop(kept.ask(judge or Judge(MODEL), prompt, json.loads, repeat))


def test_a_call_is_paid_for_once(path, provider):
    assert ask(path) == ask(path)
    assert len(provider.requests) == 1


def test_equal_calls_at_the_same_time_are_paid_for_once(path, provider):
    judge = Judge(MODEL)
    with KeptCalls(path) as kept:
        for_each(range(5), lambda _: kept.ask(judge, PROMPT, json.loads))
    assert len(provider.requests) == 1


def test_nothing_is_shared_between_judges_prompts_or_repeats(path):
    ask(path)
    judge = Judge(MODEL)
    others = [Judge(MODEL + "2"), Judge(MODEL, {"temperature": 1}), Judge(MODEL, schema=False)]
    changes = {
        "system": None,
        "user": "another \ud83d",
        "schema": {"type": "object"},
        "earlier": [{"role": "user", "content": "hello"}],
        "token_cap": 5,
    }
    with KeptCalls(path) as kept:
        assert kept.has(judge, PROMPT)
        assert not kept.has(judge, PROMPT, 2)
        assert not any(kept.has(other, PROMPT) for other in others)
        assert not any(kept.has(judge, replace(PROMPT, **{k: v})) for k, v in changes.items())


def test_a_failure_is_asked_again(path, provider):
    provider.respond = lambda request: fails(400)
    with pytest.raises(Failure):
        ask(path, Judge(MODEL, max_retries=0))
    provider.respond = lambda request: says("{}")
    assert ask(path).content == {}


def test_looking_makes_no_file(path):
    with KeptCalls(path) as kept:
        assert not kept.has(Judge(MODEL), PROMPT)
    assert not path.parent.exists()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("PRAGMA user_version = 2", "format 2"),
        ("PRAGMA application_id = 0", "not a database of this command"),
    ],
)
def test_a_newer_or_foreign_file_is_refused(path, change, cause):
    ask(path)
    with closing(sqlite3.connect(path)) as db:
        db.execute(change)
    with pytest.raises(EbaError, match=cause):
        KeptCalls(path)


def test_a_damaged_file_is_explained(tmp_path):
    (tmp_path / "calls").write_text("not a database, though long enough to be one" * 9)
    with pytest.raises(EbaError, match="damaged"):
        KeptCalls(tmp_path / "calls")
