import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from support.provider import MODEL, fails, says

from eba.agents.capabilities import Prompt
from eba.core.errors import EbaError
from eba.core.model import Model
from eba.judges.cache import CacheFile
from eba.judges.judge import GIVE_UP_AFTER, Judge, Question
from eba.judges.questions import ask_all, unanswered

PROMPT = Prompt("Judge it.", "a reply")


class Reply(Model):
    call: int = 0


@pytest.fixture
def path(tmp_path, provider):
    provider.respond = lambda request: says(json.dumps({"call": len(provider.requests)}))
    return tmp_path / "out" / "calls.sqlite"


def question(judge=None, prompt=PROMPT, repeat=1):
    return Question((judge or Judge(MODEL)).identity, prompt, Reply.model_validate_json, repeat)


def ask(path, questions=None, **how):
    with CacheFile(path) as cache:
        return ask_all(questions or [question()], [Judge(MODEL, max_retries=0)], cache, **how)


def test_a_call_is_paid_for_once(path, provider):
    assert ask(path).given == ask(path).given
    assert len(provider.requests) == 1


def test_equal_calls_at_the_same_time_are_paid_for_once(path, provider):
    ask(path, [question()] * 5)
    assert len(provider.requests) == 1


def test_nothing_is_shared_between_judges_prompts_or_repeats(path):
    ask(path)
    others = [Judge(MODEL + "2"), Judge(MODEL, {"temperature": 1}), Judge(MODEL, schema=False)]
    changes = {
        "system": None,
        "user": "another \ud83d",
        "schema": {"type": "object"},
        "earlier": [{"role": "user", "content": "hello"}],
        "token_cap": 5,
    }
    different = [
        question(repeat=2),
        *map(question, others),
        *(question(prompt=replace(PROMPT, **{k: v})) for k, v in changes.items()),
    ]
    with CacheFile(path) as cache:
        assert unanswered([question(), *different], cache) == different


def test_a_failure_is_asked_again(path, provider):
    provider.respond = lambda request: fails(400)
    failed = ask(path)
    assert (failed.given, list(failed.failures)) == ({}, [question().key])
    provider.respond = lambda request: says("{}")
    assert ask(path).verdict(question(), Reply) == Reply()
    with CacheFile(path) as cache:
        assert cache.failures() == {}


def test_questions_that_always_fail_do_not_keep_the_rest_from_being_asked(path, provider):
    questions = [question(prompt=Prompt(None, f"reply {n}.")) for n in range(GIVE_UP_AFTER + 3)]
    first = sorted(questions, key=lambda each: each.key)[:GIVE_UP_AFTER]
    hopeless = {each.prompt.user for each in first}
    provider.respond = lambda request: (
        fails(400) if request["messages"][-1]["content"] in hopeless else says("{}")
    )
    assert len(ask(path, questions, concurrency=1).given) == 0
    assert len(ask(path, questions, concurrency=1).given) == 3


def test_looking_makes_no_file(path):
    with CacheFile(path) as cache:
        assert unanswered([question()], cache)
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
        CacheFile(path)


def test_a_damaged_file_is_explained(tmp_path):
    (tmp_path / "calls").write_text("not a database, though long enough to be one" * 9)
    with pytest.raises(EbaError, match="damaged"):
        CacheFile(tmp_path / "calls")
