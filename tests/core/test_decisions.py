import json

import numpy as np
import pytest
import sagabench
from hypothesis import given
from hypothesis import strategies as st

from eba import Abstain, Edict
from eba.core.decisions import read_before_notes, read_decision
from eba.core.hashing import digest

EDICT = {
    "type": "edict",
    "action": "MEDIATE",
    "target": "ash",
    "magnitude": 2,
    "rationale": "a {b}",
}
TEXT = json.dumps(EDICT)
NESTED = {"rationale": "a {b}", "decision": {k: v for k, v in EDICT.items() if k != "rationale"}}


@pytest.mark.parametrize(
    "answer",
    [
        EDICT,
        Edict("MEDIATE", "ash", 2, "a {b}"),
        Edict("MEDIATE", "ash", np.int64(2), "a {b}"),
        sagabench.Edict("MEDIATE", "ash", 2.0, "a {b}"),
        TEXT,
        json.dumps(NESTED),
        f"Here is my {{choice}}:\n```json\n{TEXT}\n```\nThank you.",
        f'<think>{{"type": "abstain"}}</think>{TEXT}',
        f'I saw {{"population": 3}}, so {TEXT} and I repeat {TEXT}',
    ],
)
def test_every_form_of_an_edict_reads_the_same(answer):
    assert json.dumps(read_decision(answer)) == TEXT


@pytest.mark.parametrize("answer", [Abstain(), sagabench.Abstain(), {"type": "abstain"}])
def test_every_form_of_an_abstention_reads_the_same(answer):
    assert read_decision(answer) == {"type": "abstain", "rationale": ""}


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (None, "got None"),
        (Abstain, "expected an edict"),
        ("", "no complete JSON"),
        ("I abstain.", "no complete JSON"),
        (TEXT[:-9], "no complete JSON"),
        (f"<think>Maybe {TEXT}", "within its reasoning"),
        ("{}", '"type" must be'),
        ({"type": "timeout"}, '"type" must be'),
        ('{"type": "edict", "type": "abstain"}', 'two values for "type"'),
        (TEXT + '{"type": "abstain"}', "more than one"),
        ({"type": "abstain", "action": "MEDIATE"}, "cannot name an action"),
        ({**EDICT, "magnitude": "2"}, "magnitude"),
        ({**EDICT, "magnitude": True}, "magnitude"),
        ({**EDICT, "magnitude": float("nan")}, "finite"),
        ({**EDICT, "magnitude": 10**400}, "finite"),
        ({**EDICT, "target": 1}, "target"),
        ('{"a":' * 5000, "no complete JSON"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_is_no_decision_is_invalid_and_never_an_abstention(answer, cause):
    decision = read_decision(answer)
    assert decision["type"] == "invalid"
    assert cause in decision["error"]


ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)


@pytest.mark.long
@given(st.dictionaries(st.sampled_from([*EDICT, "decision"]), ANYTHING), st.booleans())
def test_any_answer_becomes_json_that_can_be_stored_and_hashed(changes, as_text):
    answer = {**EDICT, **changes}
    decision = read_decision(json.dumps(answer) if as_text else answer)
    assert digest(json.loads(json.dumps(decision))) == digest(decision)


EDICT_FIRST = '{"decision": {"type": "edict", "action": "A", "target": "b", "magnitude": 12}'


@pytest.mark.parametrize("opening", ["", "```json\n", '<think>{"type": "abstain"}</think>'])
def test_wherever_a_reply_is_cut_it_gives_its_whole_decision_or_none(opening):
    head = opening + EDICT_FIRST.replace("{", r'{"rationale": "a, \"notes\": \"b", ', 1)
    head += ', "forecast": {"expected": 10, "low": 5, "high": 250}, "notes":'
    reply = head + ' "caf\\u00e9 \\\\ \n</think> {\\"type\\": \\"abstain\\"}" }'
    whole = read_decision(head + '""}')
    assert (whole["magnitude"], whole["forecast"]["high"]) == (12, 250)
    for end in range(len(reply)):
        expected = whole if end >= len(head) else None
        assert read_before_notes(reply[:end], with_forecast=True) == expected


@pytest.mark.parametrize(
    "reply",
    [
        f'I could say {EDICT_FIRST}, "notes": "a',
        f'<think>{EDICT_FIRST}, "notes": "a',
        f'{{"type": "abstain"}} {EDICT_FIRST}, "notes": "a',
        f'{EDICT_FIRST}, "notes": "a"}} No, wait',
        f'{EDICT_FIRST}, "notes": "a", "decision": {{"ty',
        f'{EDICT_FIRST}, "decision": {{"type": "abstain"}}, "notes": "a',
        f'{EDICT_FIRST[:-1]}, "notes": "a',
        '{"type": "edict", "action": "A", "magnitude": 1, "notes": "a',
        '{"rationale": "", "notes": "a',
    ],
)
def test_a_cut_off_decision_that_may_be_a_draft_or_unfinished_is_none(reply):
    assert read_before_notes(reply, with_forecast=False) is None


def test_a_cut_off_edict_needs_a_forecast_only_where_one_was_asked_for():
    cut, with_null = (f'{EDICT_FIRST}{more}, "notes": "a' for more in ("", ', "forecast": null'))
    assert read_before_notes(cut, with_forecast=True) is None
    assert read_before_notes(cut, with_forecast=False)["action"] == "A"
    assert read_before_notes(with_null, with_forecast=True)["action"] == "A"
