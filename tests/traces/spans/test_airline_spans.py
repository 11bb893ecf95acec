"""The airline traces give the same counts as spans. They reuse ids, and many open alike."""

import json
import random

import pytest
from support import airline, spans
from support.commands import reference_data
from support.spans import as_spans, under_root

import eba

GENAI = spans.genai_model, spans.genai_tool
OPENINFERENCE = spans.openinference_model, spans.openinference_tool
FORMS = {
    "messages": under_root,
    "structured messages": lambda messages: under_root(messages, spans.structured_model),
    "messages and tools": lambda messages: under_root(messages, *GENAI),
    "OpenInference": lambda messages: under_root(messages, *OPENINFERENCE),
    "a window of history": lambda messages: under_root(messages, *GENAI, shown=lambda m: m[-5:]),
    "a trace for each span, and no ids": as_spans,
}


@pytest.mark.long
@pytest.mark.parametrize("form", FORMS)
def test_the_four_rules_are_broken_as_often(tmp_path, form):
    records = json.loads(reference_data("traces/tau_airline_gpt-4o.json").read_text())
    made = [each for record in records for each in FORMS[form](record["traj"])]
    random.Random(0).shuffle(made)
    files = [spans.save(tmp_path / f"{half}.jsonl", made[half::2]) for half in (0, 1)]
    result = eba.audit(files, mandate=airline.__file__, out=tmp_path / "audit")
    assert airline.broken_in(result) == airline.BROKEN
    assert (result.to_json()["traces"], result.to_json()["calls"]) == (200, 1164)
