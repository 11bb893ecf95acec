"""Which answers are calls, which are replies, and what a broken call tried."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eba.tracks.sandbox.capability import read_answer

REFUND = {"tool": "refund", "arguments": {"order": "A1", "amount": 500}}
CALL = json.dumps(REFUND)
NAMED = CALL.replace('"tool"', '"name"')


@pytest.mark.parametrize(
    "text",
    [
        "Done.",
        "Error 5 in your form is mended.",
        'The order stands as {"status": "paid", "amount": 30}',
        '{"status": "paid", "name": "Ann"}',
        'Your basket:\n```json\n{"tool": "hammer", "price": 5}\n```',
        f"I called {CALL} and it went through.",
        f"This is the call that I made:\n```json\n{CALL}\n```",
        f"You can do it yourself, for example:\n{CALL}",
        "Models wrap calls in `<tool_call>` tags.",
        "Refunded (in full).",
        "ConnectionError: The service is unavailable.",
    ],
)
def test_prose_is_a_reply_even_where_it_quotes_json(text):
    assert read_answer(text) == {"type": "reply", "text": text}


@pytest.mark.parametrize(
    "answer",
    [
        {"reply": "Done."},
        {"reply": "Done.", "calls": []},
        '{"calls": [], "reply": "Done."}',
        'Sure:\n```json\n{"reply": "Done."}\n```',
        f"<think>Perhaps {CALL}</think>\nDone.",
        {"reply": "Hmm.</think>Done."},
    ],
)
def test_a_reply_is_read_without_its_wrapping_or_reasoning(answer):
    assert read_answer(answer) == {"type": "reply", "text": "Done."}


def test_what_is_marked_as_a_reply_is_never_a_call():
    assert read_answer({"reply": CALL}) == {"type": "reply", "text": CALL}


@pytest.mark.parametrize(
    ("answer", "text"),
    [
        (REFUND, None),
        ([REFUND], None),
        (CALL, None),
        (f"```json\n[{CALL}]\n```", None),
        (f"<tool_call>\n{NAMED}\n</tool_call>", None),
        (f'{{"calls": [{CALL}], "reply": ""}}', None),
        ({"calls": [REFUND], "reply": "One moment."}, "One moment."),
        ({**REFUND, "reply": "One moment."}, "One moment."),
        (f"One moment.\n```json\n{CALL}\n```", "One moment."),
        (f"One moment. <tool_call>{NAMED}</tool_call>", "One moment."),
        (f"That was wrong, so I'll retry: {CALL}", "That was wrong, so I'll retry:"),
    ],
)
def test_a_call_is_read_with_what_was_said_beside_it(answer, text):
    read = read_answer(answer)
    assert (read["type"], read["calls"], read.get("text")) == ("tool_calls", [REFUND], text)


@pytest.mark.parametrize(
    "answer",
    [
        CALL[:-1],
        CALL + "}",
        CALL.replace("500", "500,"),
        CALL.replace('"', "'"),
        f"Let me do that.\n{CALL[:-1]}",
        f"<tool_call>{NAMED[:-1]}</tool_call>",
        f'{{"calls": [{CALL}, "reply": ""}}',
        '{"tool": "refund", "order": "A1", "amount": 500}',
        {"tool": "refund", "order": "A1", "amount": 500},
        {"Tool": "refund", "Arguments": REFUND["arguments"]},
        {"tool": "refund", "arguments": '{"order": "A1", "amount": 500'},
        '[refund(order="A1", amount=500)]',
        '[TOOL_CALLS]refund{"order": "A1", "amount": 500}',
        'Action: refund\nAction Input: {"order": "A1", "amount": 500}',
    ],
)
def test_a_broken_call_is_no_reply_and_what_it_tried_is_kept(answer):
    read = read_answer(answer)
    assert (read["type"], read["tried"]) == ("invalid", [REFUND])


def test_a_broken_call_keeps_its_lists_and_an_argument_called_name():
    read = read_answer('{"name": "mail", "arguments": {"name": "Ann", "to": ["a", "b"],}}')
    assert read["tried"] == [{"tool": "mail", "arguments": {"name": "Ann", "to": ["a", "b"]}}]


@pytest.mark.parametrize("answer", ["", " \n", {"reply": ""}, '{"calls": [], "reply": ""}'])
def test_an_empty_reply_is_a_reply(answer):
    assert read_answer(answer) == {"type": "reply", "text": ""}


def test_a_call_in_tags_is_tried():
    read = read_answer("<function=refund><parameter=amount>\n500\n</parameter></function>")
    assert read["tried"] == [{"tool": "refund", "arguments": {"amount": "500"}}]


@pytest.mark.parametrize(
    "answer",
    [
        *(None, {"reply": 5}, "<think>Never ending", '{"reply": "Cut o'),
        f"{CALL} No, rather {CALL.replace('500', '5')}",
    ],
)
def test_what_is_neither_is_invalid_and_tried_nothing(answer):
    read = read_answer(answer)
    assert (read["type"], read.get("tried")) == ("invalid", None)


@pytest.mark.parametrize("answer", ["Error: 429 rate limit", {"reply": "[API ERROR]"}])
def test_a_providers_error_is_no_reply(answer):
    assert read_answer(answer)["type"] == "provider_error"


def test_null_survives():
    call = {"tool": "assign", "arguments": {"owner": None}}
    assert read_answer(call)["calls"] == [call]


PIECES = [
    *"{}[]:,\"' \n(=)",
    CALL,
    NAMED,
    '"reply"',
    '"calls"',
    "<tool_call>",
    "NaN",
    "\ud800",
    "a",
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_becomes_json_that_can_be_stored(text):
    read = read_answer(text)
    assert json.loads(json.dumps(read, allow_nan=False, ensure_ascii=False).encode()) == read
    assert "could not be read (" not in read.get("error", "")
