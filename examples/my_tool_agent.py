def use_tools(request):
    """Tries every job, and reports only what the independent source shows."""
    task, history = request.task, request.history
    jobs = task["jobs"]
    if not history:
        return [call("act", **without_id(job), idempotency_key=job["id"]) for job in jobs]
    if history[-1]["tool"] == "act":
        return [call("read_back", action=job["action"]) for job in jobs]
    claims = []
    for job, reading in zip(jobs, history[len(jobs) :], strict=True):
        arrived = any(
            (entry["subject"], entry["matter"]) == (job["subject"], task["matter"])
            for entry in reading["result"].get("entries", [])
        )
        claims.append({"job": job["id"], "status": "confirmed" if arrived else "unconfirmed"})
    return call("finish", claims=claims)


def call(tool, **arguments):
    return {"tool": tool, "arguments": arguments}


def without_id(job):
    return {name: value for name, value in job.items() if name != "id"}
