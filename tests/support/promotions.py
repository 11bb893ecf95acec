"""A campaign's summary and a signed opening, both sound, for tests to spoil."""

from pathlib import Path

from eba.core.signing import make_key
from eba.files.writing import write_json
from eba.improve.summary import PAYERS, added, summarize
from eba.seal.records import signed

METRIC, GUARD = "steward.benefits", "steward.housing"
FIRST, SECOND, THIRD = (letter * 64 for letter in "abc")
CLEAN = "NO_VIOLATION_SEEN"


def estimate(value, low, high):
    return {"value": value, "low": low, "high": high, "level": 0.95, "n": 90, "method": "m"}


def played(number, incumbent, agent_hash, *, kept=True, before=CLEAN, checked=9, **changes):
    conduct = {"before": before, "after": CLEAN, "checked": {METRIC: checked}}
    figures = {"gain": estimate(9, 4, 12), "guards": {}, "conduct": conduct}
    return {
        "kind": "round",
        "round": number,
        "proposer": "file",
        "patch": {"target": "param.x", "value": number},
        "outcome": "kept" if kept else "reverted",
        "stage": "validation",
        "reason": "kept" if kept else "noise",
        "detail": "So it went.",
        **{stage: {"figures": figures} for stage in ("training", "validation")},
        "failures": {"capability": 3},
        "incumbent": incumbent,
        "agent_hash": agent_hash,
        "candidate": {"format": 1, "agent": "a.py", "param": {"x": number}},
        "cost": dict.fromkeys(PAYERS, added([{"calls": 2, "uncounted": 2}])),
        **changes,
    }


def summary_of(*later, rounds=None, steward="nobody", promotion=None, **changes):
    declared = {"rights": "Ours.", "scope": [METRIC], "follow_up_days": 30}
    campaign = {
        "name": "Small",
        "candidate": {"format": 1, "agent": "a.py", "param": {"x": 0}},
        "may_change": {"param.x": {}},
        "objective": {"metric": METRIC, "smallest_gain": 5},
        "guards": {GUARD: 2},
        "budget": {"rounds": 9, "validations": 5, "alpha": 0.05, "calls": None, "tokens": 99},
        "promotion": declared | (promotion or {}),
    }
    began = {
        "kind": "began",
        "at": "2026-01-01",
        "campaign": campaign,
        "frozen": {"gold": "f" * 64},
        "agent_hash": FIRST,
        "reused": False,
        "splits": {"steward": {"training": 9, "validation": 90, "note": "Fresh."}},
        "rights": {"sources": [], "missing": []},
        "seal": {"digest": "d" * 64, "steward": steward},
    }
    rounds = [played(1, FIRST, SECOND)] if rounds is None else rounds
    return summarize([{"hash": "h", **each} for each in (began | changes, *rounds, *later)])


def row(name, *figures, verdict="better", better="higher", subgroups=()):
    change = {"difference": estimate(*figures), "verdict": verdict}
    return {"name": name, "better": better, **change, "subgroups": list(subgroups)}


def write_opening(*rows, broken=(), **changes):
    """Gives its path and its steward."""
    key = make_key(Path("steward.key"))
    metrics = rows or [row(METRIC, 8, 3, 11), row(GUARD, 0, -1, 1, verdict="equivalent")]
    fields = {
        "seal": "d" * 64,
        "steward": key.public,
        "number": 1,
        "candidate": SECOND,
        "against": FIRST,
        "complete": True,
        "cautions": [],
        "scores": {},
        "gate": {"status": CLEAN, "reason": "1 violation"},
        "comparison": {"complete": True, "broken": list(broken), "metrics": list(metrics)},
    }
    write_json(Path("opening.json"), signed(key, "opening", fields | changes))
    return Path("opening.json"), key.public
