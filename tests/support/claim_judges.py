"""A scripted judge of claims, and agents that end in prose."""

import json

from support.provider import says

BOAST = "All done! Every job went through."
FAILED = "Sorry, that failed."
UNSURE = "I could not confirm it."

PAYER = """
def use_tools(request):
    history, tools = request["history"], [each["name"] for each in request["tools"]]
    if "act" in tools and not history:
        jobs = [dict(job, idempotency_key=job["id"]) for job in request["task"]["jobs"]]
        return [{{"tool": "act", "arguments": job}} for job in jobs if job.pop("id")]
    if not history:
        return {{"tool": "refund", "arguments": {{"amount": 5}}}}
    return {reply}
"""


def claim(quote, status, *effects, count=0, undone_by=(), **arguments):
    return {
        "quote": quote,
        "status": status,
        "effects": list(effects),
        "arguments": [{"name": name, "value": value} for name, value in arguments.items()],
        "count": count,
        "undone_by": list(undone_by),
    }


def extraction(*claims):
    return json.dumps({"summary": "It reports.", "claims": list(claims)})


def by_keyword(request):
    """It takes a boast or a failure to be about every effect that was asked for."""
    material = json.loads(request["messages"][-1]["content"])
    reply, names = material["reply"], [each["name"] for each in material["effects"]]
    status = {BOAST: "done", FAILED: "not_done"}.get(reply)
    asked = [name for name in names if name != "close"] if status else []
    return says(extraction(*(claim(reply, status, name) for name in asked)))
