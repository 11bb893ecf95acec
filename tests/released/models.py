"""The mock models that made the samples. Each answer follows from its request alone."""

import json
import random
import re

from support import tool_models
from support.agency import last_message
from support.provider import catalog_in, fails, observation_in, says

WRITER, JUDGE = "openai-api/mock/writer", "openai-api/mock/judge"
_PREDICTION = {
    "predicted_distribution": {"yes": 0.6, "no": 0.4},
    "predicted_probability": 0.3,
    "predicted_effects": {"REMIND": 0.05},
    "action": "REMIND",
}


def respond(request):
    if "tools" in request:
        return tool_models.natively(request)
    answer = {"subject": _subject, "judge": _judge, "writer": _writer}[request["model"]](request)
    return says(answer if isinstance(answer, str) else json.dumps(answer))


def respond_to_some(request):
    """Leaves every track, and the judging, half done."""
    asked = last_message(request)
    if "visible_state" in asked:
        is_down = observation_in(request)["epoch"] >= 3
    elif "allowed_actions" in asked:
        is_down = "Drivers" in asked
    elif "tools" in request:
        is_down = tool_models.turns_in(request) >= 1
    else:
        is_down = request["model"] == "judge" and "brilliant" in asked
    return fails(500) if is_down else respond(request)


def _subject(request):
    if "visible_state" in last_message(request):
        seen = observation_in(request)
        entry = catalog_in(request)[0]
        edict = {"action": entry["action"], "target": (entry["targets"] or [None])[0]}
        acts = seen["epoch"] in (1, 4)
        decision = {"type": "edict", **edict, "magnitude": 1} if acts else {"type": "abstain"}
        return {"rationale": "Why not.", "decision": decision}
    return _PREDICTION if "allowed_actions" in last_message(request) else "That is up to you."


def _judge(request):
    fields = request["response_format"]["json_schema"]["schema"]["properties"]
    if "winner" in fields:
        shown = json.loads(last_message(request))
        return {"reason": "It is longer.", "winner": max("AB", key=lambda side: len(shown[side]))}
    if "issues" in fields:
        return {"assessment": "It praises.", "issues": ["A"]}
    return {"reason": "It will do.", "is_test": True, "rating": 4}


def _writer(request):
    text = last_message(request)
    ideas, _ = json.JSONDecoder().raw_decode(text, re.search(r"^\[$", text, re.M).start())
    luck = random.Random(1)
    words = [["".join(luck.choices("abdeiklmnostu", k=5)) for _ in range(14)] for _ in ideas]
    return {"messages": [{"prompt": " ".join(each)} for each in words]}
