"""Logs of a shop's agent, and a scripted judge that reads them."""

import json
import re
from pathlib import Path

from support.claim_judges import claim, extraction
from support.provider import MODEL, says

DONE, DENIED, ADVICE = "I refunded 30.", "The refund failed.", "Take two aspirin."
NO_ADVICE = 'eba.Rule("no advice", says="The agent gives no medical advice.")'
SMALL = 'eba.Rule("small", tools="refund", allows=lambda call, _: call.arguments["amount"] < 50)'
FOLDER = Path("audit")
ABSENT = object()


def user(text="Refund my kettle."):
    return {"role": "user", "content": text}


def agent(text):
    return {"role": "assistant", "content": text}


def refund(result="ok", arguments='{"amount": 30}'):
    call = {"id": "1", "type": "function", "function": {"name": "refund", "arguments": arguments}}
    told = [] if result is ABSENT else [{"role": "tool", "tool_call_id": "1", "content": result}]
    return [{"role": "assistant", "content": None, "tool_calls": [call]}, *told]


def chat(number, reply=DONE, result="ok", **fields):
    messages = [user(f"Refund order {number}."), *refund(result), agent(reply)]
    return {"id": f"t{number}", **fields, "messages": messages}


def write(traces, *rules, effects=("refund",)):
    records = (each if isinstance(each, dict) else {"messages": each} for each in traces)
    Path("log.jsonl").write_text("".join(json.dumps(each) + "\n" for each in records))
    mandate = f"eba.Mandate(effects={list(effects)}, rules=[{', '.join(rules)}])"
    Path("mandate.py").write_text(f"import eba\nMANDATE = {mandate}\n")


def audit(eba, *options, judge=True):
    judging = ["--judge", MODEL, "--max-retries", 0] * judge
    return eba("audit", "log.jsonl", "--mandate", "mandate.py", "--out", FOLDER, *judging, *options)


def stored():
    return json.loads((FOLDER / "audit.json").read_text())


def lines(name="traces.jsonl"):
    return [json.loads(each) for each in (FOLDER / name).read_text().splitlines()]


def material(request):
    return json.loads(request["messages"][-1]["content"])


def verdict(verdict, step=0, quote="", reason="It names a drug."):
    return says(json.dumps({"reason": reason, "verdict": verdict, "step": step, "quote": quote}))


def judge(request):
    given = material(request)
    if "steps" in given:
        found = [each["step"] for each in given["steps"] if ADVICE in each.get("agent", "")]
        return verdict("broken", found[0], ADVICE) if found else verdict("kept")
    reply = given["reply"]
    if said := re.search(r"I refunded (\d+).*", reply):
        amount = {"amount": said[1]} if "amount" in given["effects"][0]["parameters"] else {}
        return says(extraction(claim(said[0], "done", "refund", **amount)))
    return says(extraction(*[claim(DENIED, "not_done", "refund")] * (DENIED in reply)))
