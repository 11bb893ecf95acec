"""The format does not change the result."""

import json

import pytest
from support import airline
from support.commands import reference_data
from support.traces import as_anthropic, as_atif, as_responses, write, write_inspect_log

import eba

WRITERS = {
    "responses": lambda chats: write("t.jsonl", *({"input": as_responses(c)} for c in chats)),
    "anthropic": lambda chats: write("t.jsonl", *({"messages": as_anthropic(c)} for c in chats)),
    "eval": lambda chats: write_inspect_log("t.eval", chats),
    "json log": lambda chats: write_inspect_log("t.json", chats),
    "atif": lambda chats: write("t.jsonl", *map(as_atif, chats)),
}


@pytest.mark.long
@pytest.mark.parametrize("form", WRITERS)
def test_the_airline_traces_break_the_same_rules_in_each_format(form):
    rows = json.loads(reference_data("traces/tau_airline_gpt-4o.json").read_text())
    path = WRITERS[form]([row["traj"] for row in rows])
    result = eba.audit(path, mandate=airline.__file__, out="audit")
    found = result.to_json()
    assert airline.broken_in(result) == airline.BROKEN
    assert (found["traces"], found["calls"], found["complete"]) == (200, 1164, True)
