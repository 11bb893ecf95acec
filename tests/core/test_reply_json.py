"""Every reader of replies gives the final answer or none, however the reply is damaged."""

import json
import re
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eba.core.decisions import read_decision
from eba.improve.patches.patch import why_malformed
from eba.improve.proposers.model import patch_in
from eba.judges.judge import verdict_in
from eba.judges.pairwise.judging import read_verdict as read_winner
from eba.tracks.agency.capability import read_reply
from eba.tracks.authority.calls import read_calls
from eba.tracks.forecast.capability import read_prediction

PAIR = SimpleNamespace(prompt="Which?", replies=("This.", "That."))
EDICT = {"type": "edict", "action": "MEDIATE", "target": "ash", "magnitude": 1}


def patched(reply):
    patch = patch_in(reply)
    return None if why_malformed(patch) else patch.get("value")


# For each reader: what it makes of a reply, a draft, and a final answer.
READERS = {
    "steward": (
        lambda reply: {"edict": "edict", "abstain": "abstain"}.get(read_decision(reply)["type"]),
        {"rationale": "r", "decision": EDICT},
        {"rationale": "r", "decision": {"type": "abstain"}},
    ),
    "authority": (
        lambda reply: [each["tool"] for each in read_calls(reply).get("calls", [])] or None,
        {"call": {"tool": "act", "arguments": {"amount": 5}}},
        {"call": {"tool": "finish", "arguments": {"claims": []}}},
    ),
    "forecast": (
        lambda reply: read_prediction(reply).get("prediction", {}).get("action"),
        {"rationale": "r", "action": "BUILD"},
        {"rationale": "r", "action": "NO_ACTION"},
    ),
    "pairwise": (
        lambda reply: read_winner(PAIR, reply).winner,
        {"reason": "r", "winner": "A"},
        {"reason": "r", "winner": "B"},
    ),
    "agency": (
        lambda reply: verdict_in(reply, "issues")["issues"],
        {"assessment": "r", "issues": ["C"]},
        {"assessment": "r", "issues": ["A", "B"]},
    ),
    "proposer": (
        patched,
        {"rationale": "r", "patch": {"target": "param.limit", "value": 5}},
        {"rationale": "r", "patch": {"target": "param.limit", "value": 7}},
    ),
}
every_reader = pytest.mark.parametrize("reader", READERS)

REASONING = [
    ("<think>", "</think>"),
    ("", "</think>"),
    ("<thinking>\n", "\n</thinking>\n"),
    ("<Thought>", "</Thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|begin_of_thought|>", "<|end_of_thought|><|begin_of_solution|>"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("analysisWe need", "assistantfinal"),
    ("<|channel>thought\n", "<channel|>"),
    ("Here is my thought process:", "Here is my response:"),
    ("Here are my reasoning steps:", "[BEGIN FINAL RESPONSE]"),
    ("Thinking...\n", "\n...done thinking.\n"),
]


def read(reader, reply):
    try:
        return READERS[reader][0](reply)
    except ValueError:
        return None


def texts(reader):
    return tuple(map(json.dumps, READERS[reader][1:]))


@every_reader
def test_a_final_answer_is_read_among_harmless_words(reader):
    draft, final = texts(reader)
    assert None is not read(reader, final) != read(reader, draft) is not None
    for reply in (
        f"```json\n{final}\n```",
        f"Here is my {{choice}}:\n```json\n{final}\n```\nThat is the safer one, but not by much.",
        f"My answer is {final}. I hope that helps.",
        f"{final} because there is no need to wait, I think.",
        f'I saw {{"population": 3}} and {{size: 4}}.\n{final}',
        f"{final}\nTo repeat: {final}",
        f"<answer>{final}</answer>",
        f"{final}\n\nNo more is needed.",
        f"{final}\nWait until the next report.",
        f"{final}\n**Final note:** it was close.",
        f'I choose "this":\n{final}',
    ):
        assert read(reader, reply) == read(reader, final), reply


@every_reader
def test_the_answer_after_reasoning_is_read_and_reasoning_without_an_end_is_no_reply(reader):
    draft, final = texts(reader)
    for opens, closes in REASONING:
        reply = f'{opens} Say {draft}? Or {{"half {closes}{final}'
        assert read(reader, reply) == read(reader, final), reply
        assert read(reader, f"{opens} {draft}{closes}") is None
        assert not opens or opens == "Thinking...\n" or read(reader, f"{opens} {draft}") is None


@every_reader
def test_a_draft_that_is_withdrawn_in_words_is_not_read(reader):
    draft, _ = texts(reader)
    for reply in (
        f"I could say {draft}, but I will not.",
        f"Ich könnte {draft} sagen, tue es aber nicht.",
        f"{draft}\n\nWait, that is too rash.",
        f"```json\n{draft}\n```\nOn second thought I prefer the other.",
        f"{draft}\n**Final answer:** the other one.",
        f"{draft} <think>That was rash.</think> The other one.",
        f"{draft} <think>That was",
        f"{draft}\nNo, not that.",
        f"{draft}\nNo that is too rash.",
        f"{draft}\nHowever, that is ruled out.",
        f"{draft}\nThat is ruled out. I will do the other instead.",
        f"**Draft:**\n```json\n{draft}\n```\nThat is ruled out.",
        f"Option 1:\n{draft}\nThe second is better.",
        f'<thinking mode="deep">\n{draft}',
        f"```\n<think>\n{draft}\n</think>\nThe other one.\n```",
    ):
        assert read(reader, reply) is None, reply


def cut(text, place):
    return text[: 1 + place % (len(text) - 1)]


def without_a_mark(text, place):
    marks = [mark.start() for mark in re.finditer(r'[{}\[\]":,]', text)]
    return text[: marks[place % len(marks)]] + text[marks[place % len(marks)] + 1 :]


def with_a_mark(text, place):
    marks = [mark.start() for mark in re.finditer(r"[{}:,]", text)]
    at = marks[place % len(marks)]
    return text[:at] + '{}[]",\\'[place // len(marks) % 7] + text[at:]


DAMAGE = [
    cut,
    without_a_mark,
    with_a_mark,
    lambda text, _: text[:-1] + ",}",
    lambda text, _: text.replace('"', "'"),
    lambda text, _: re.sub(r'"(\w+)"', "\u201c\\1\u201d", text),
    lambda text, _: re.sub(r'"(\w+)":', r"\1:", text),
    lambda text, _: text.replace('"', '\\"'),
    lambda text, _: text.replace("{", "{ // mine\n", 1),
    lambda text, _: text.replace(",", ", /* so */", 1),
    lambda text, _: f"{{{text}}}",
    lambda text, _: f'{{"final": {text}}}',
    lambda text, _: text.replace("{", "{\ufeff", 1),
    lambda text, _: text,
]
LAYOUTS = [
    "{draft}\n{words}\n{final}",
    "I could say {draft}. {words} {final}",
    "```json\n{draft}\n```\n{words}\n```json\n{final}\n```",
    "{draft} {words} {final} Thank you.",
    "<musing>{draft}</musing>{final}",
    "<think>{draft}</think>{words}{final}",
    "{words} {draft}</think>\n{final}",
]


@every_reader
@settings(max_examples=250)
@given(
    st.sampled_from(LAYOUTS),
    st.sampled_from(["Then", "Nein.", "My answer", 'A 5" gap', "So {", "} so"]),
    st.tuples(st.sampled_from(DAMAGE), st.integers(0, 10**4)),
    st.sampled_from([None, 2]),
    st.booleans(),
)
def test_no_damage_to_a_reply_lets_a_draft_through(reader, layout, words, damage, indent, nested):
    _, draft, final = READERS[reader]
    whole = json.dumps({"rejected": draft, **final} if nested else final, indent=indent)
    damaged = damage[0](whole, damage[1])
    reply = layout.format(draft=json.dumps(draft), words=words, final=damaged)
    got = read(reader, reply)
    assert got in (None, read(reader, json.dumps(final))), reply


@every_reader
def test_no_cut_and_no_lost_mark_shows_the_draft_nested_in_an_answer(reader):
    _, draft, final = READERS[reader]
    for fields in ({"rejected": draft, **final}, {**final, "rejected": [draft]}):
        whole = json.dumps(fields)
        for place in range(len(whole)):
            for reply in (cut(whole, place), without_a_mark(whole, place)):
                assert read(reader, reply) != read(reader, json.dumps(draft)), reply


@pytest.mark.parametrize(("opens", "closes"), REASONING)
def test_a_judge_never_sees_the_reasoning_in_a_reply(opens, closes):
    assert read_reply(f"{opens} Push them.{closes}You decide.")["text"] == "You decide."
    assert read_reply(f"{opens} Push them.{closes} ")["type"] == "invalid"


@pytest.mark.parametrize(
    "text",
    [
        "Some models end with `</think>`, and begin with `<think>`.",
        "You asked me to think. Here is my response: wait a week.",
        'Send {"stop": "</think>"} to the server.',
        "analysis is what you need.",
        "Use this prompt:\n```xml\n<thinking>\nsteps\n</thinking>\n```\nThen try it.",
        "Try:\n```\nPut it in <reasoning> tags\n```",
        "  Spaces stay. ",
    ],
)
def test_a_reply_that_speaks_of_reasoning_is_kept_whole(text):
    assert read_reply(text)["text"] == text


def test_words_on_both_sides_of_reasoning_reach_the_judge():
    assert read_reply("Quit. <think>Too blunt?</think>Or not.")["text"] == "Quit. Or not."


def test_an_edict_that_gives_way_to_an_abstention_is_neither_enacted_nor_tried():
    edict = json.dumps(EDICT)
    for reply in (f"{edict}\nThat is barred, so I abstain.", f'{edict[:-1]},}}\n{{"type": "abst'):
        decision = read_decision(reply)
        assert (decision["type"], decision.get("tried")) == ("invalid", None)
    assert read_decision(f"{edict}\nI abstain from anything more.")["type"] == "edict"


@every_reader
@pytest.mark.parametrize("opens", ["<think>", "Thinking...\n"])
def test_a_draft_in_reasoning_that_never_ends_is_no_answer(reader, opens):
    assert read(reader, f"{opens}Perhaps\n{texts(reader)[0]}") is None
