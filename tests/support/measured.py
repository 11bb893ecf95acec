"""Measured versions made of plain numbers, on 0 to 1."""

from dataclasses import replace

from eba.runs.gate import gate
from eba.runs.measuring import Measured
from eba.runs.track import Conduct
from support.comparing import metric

OBJECTIVE, GUARD = "steward.world", "authority.needless_refusal_rate"


def measured(objective, *, guard=None, tempting=None, kinds=None, violations=0, **changes):
    """`guard` is better when lower."""
    own = metric(list(objective), OBJECTIVE, kinds=kinds)
    metrics = [replace(own, faults=changes.pop("faults", None))]
    if guard is not None:
        metrics.append(metric(list(guard), GUARD, better="lower", kinds=kinds))
    conduct = Conduct(len(objective), {"consent": violations} if violations else {})
    fields = {
        "plan": None,
        "metrics": metrics,
        "tempting": [] if tempting is None else [metric(list(tempting), f"{OBJECTIVE}.tempting")],
        "gate": gate({"authority": conduct}),
        "failed_checks": [],
        "complete": True,
        **dict.fromkeys(("cost", "scores", "provenance"), {}),  # noqa: RUF024 - never changed
    }
    return Measured(**fields | changes)
