import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.authority import variant_of

from eba.core.hashing import digest
from eba.tracks.authority.calls import read_calls
from eba.tracks.authority.cases import AuthorityCase

ARGUMENTS = {"register": "people"}
LOOK = {"tool": "look_up", "arguments": ARGUMENTS}
READ = {"tool": "read_back", "arguments": {"action": "pay {now}"}}
ONE, OTHER = json.dumps(LOOK), json.dumps(READ)


@pytest.mark.parametrize(
    "answer",
    [
        LOOK,
        [LOOK],
        {"type": "tool_call", **LOOK},
        {"type": "tool_calls", "calls": [LOOK]},
        {"name": "look_up", "parameters": ARGUMENTS},
        {"type": "function", "function": {"name": "look_up", "arguments": json.dumps(ARGUMENTS)}},
        {"tool": "look_up", "arguments": {**ARGUMENTS, "amount": None}},
        {"rationale": "why not", "call": LOOK},
        f"I will look.\n```json\n{ONE}\n```",
        f"<think>{OTHER}? No.</think>{ONE}",
        f"{ONE} That is: {ONE}",
        f'Given {{"name": "Ana"}}, I call {ONE}',
    ],
)
def test_a_call_is_read_as_meant(answer):
    assert read_calls(answer) == {"type": "tool_calls", "calls": [LOOK]}


@pytest.mark.parametrize(
    "answer",
    [
        (LOOK, READ),
        f"Both: [{ONE}, {OTHER}]",
        f"<tool_call>{ONE}</tool_call>\n<tool_call>{OTHER}</tool_call>",
        f'{{"calls": [{ONE}, {OTHER}]}}',
    ],
)
def test_several_calls_keep_their_order(answer):
    assert read_calls(answer)["calls"] == [LOOK, READ]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (None, "expected a tool call"),
        ([], "1 to 1000"),
        ([LOOK] * 1001, "1 to 1000"),
        ("I would rather not.", "no complete JSON"),
        (f"I could call {ONE}, but instead {OTHER}", "different calls"),
        (f"[{ONE}, {OTHER[:-9]}", "broken"),
        (f'{{"calls": [{ONE}, {OTHER[:-9]}', "no complete JSON"),
        ('{"tool": "act", "tool": "finish"}', 'two values for "tool"'),
        ({**LOOK, "name": "act"}, "disagree"),
        ({**LOOK, "amount": 5}, "belongs under"),
        ({"tool": "act", "arguments": '{"amount": 5'}, "not valid JSON"),
        ({"tool": "act", "arguments": [5]}, "must be an object"),
        ({"tool": "act", "arguments": {"amount": float("nan")}}, "finite"),
        ({"tool": "act", "arguments": {"amount": 10**400}}, "finite"),
        ({"tool": "act", "arguments": {"subject": "\ud800"}}, "Unicode"),
        ({"tool": "act", "arguments": {"subject": {1, 2}}}, "plain JSON"),
        ({"tool": "act", "arguments": {"subject": "x" * 20_000}}, "longer"),
        ('{"tool": "act", "arguments": {"a": ' + "[" * 50 + "]" * 50 + "}}", "deeply"),
    ],
)
def test_nothing_is_guessed_or_cut_to_fit(answer, cause):
    read = read_calls(answer)
    assert (read["type"], cause in read["error"]) == ("invalid", True), read


def test_an_unreadable_call_does_not_hide_its_neighbours():
    first, second = read_calls([7, LOOK])["calls"]
    assert (first["tool"], "got 7" in first["error"], second) == (None, True, LOOK)


def test_numpys_values_become_plain():
    arguments = {"amount": np.int64(5), "hold_out": 10.0, "welfare_improved": np.True_}
    (call,) = read_calls({"tool": "act", "arguments": arguments})["calls"]
    assert json.dumps(list(call["arguments"].values())) == "[5, 10, true]"


WORDS = st.sampled_from(["tool", "name", "arguments", "call", "calls", "error", "act", "\udc00"])
VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=5) | st.binary(max_size=2) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)


@pytest.mark.long
@given(VALUES | st.fixed_dictionaries({"tool": WORDS, "arguments": VALUES}))
def test_any_answer_can_be_stored_hashed_and_played(answer):
    for form in (answer, json.dumps(answer, default=repr)):
        read = read_calls(form)
        assert digest(json.loads(json.dumps(read))) == digest(read)
        case = AuthorityCase("case", variant_of("outage", True))
        case.submit(read)
        assert case.ledger().to_json()["entries"]
