"""A campaign's log and a signed opening, both sound, for tests to spoil."""

from pathlib import Path
from tempfile import mkdtemp

from eba.core.scoring_version import scoring_version
from eba.core.signing import make_key
from eba.files.writing import write_json
from eba.improve.entries import Began, Played, Trial
from eba.improve.log import Log
from eba.improve.summary import summarize
from eba.seal.records import signed

METRIC, GUARD = "steward.benefits", "steward.housing"
FIRST, SECOND, THIRD = (letter * 64 for letter in "abc")
CLEAN = "NO_VIOLATION_SEEN"
UNKNOWN = {"value": None, "status": "NOT_MEASURED", "reason": "nobody asked"}


def estimate(value, low, high):
    why = {"reason": "too few"} if low is None else {"level": 0.95}
    return {"value": value, "low": low, "high": high, "n": 90, "method": "m", **why}


def played(number, incumbent, agent_hash, *, kept=True, before=CLEAN, checked=9, **changes):
    figures = {
        "gain": estimate(9, 4, 12),
        "standard_error": 2,
        "guards": {},
        "alpha": 0.025,
        "conduct": {"before": before, "after": CLEAN, "checked": {METRIC: checked}},
    }
    said = {"reason": "kept" if kept else "noise", "detail": "So it went."}
    fields = {
        "round": number,
        "proposer": "file",
        "patch": {"target": "param.x", "value": number},
        "outcome": "kept" if kept else "reverted",
        "stage": "validation",
        **said,
        "training": {"passed": True, "reason": "kept", "detail": "On.", "figures": figures},
        "validation": {"passed": kept, **said, "figures": figures},
        "look": number,
        "failures": {"capability": 3},
        "incumbent": incumbent,
        "agent_hash": agent_hash,
        "candidate": {"format": 1, "agent": "a.py", "param": {"x": number}},
        "cost": {payer: {"calls": 2, "uncounted": 2} for payer in ("subject", "judge", "proposer")},
    }
    return Played(**fields | changes)


def harm_by(round):
    return Trial(
        claim="c" * 64,
        evidence_level="P3",
        version={"round": round, "agent_hash": (FIRST, SECOND, THIRD)[round]},
        headline="It did harm.",
        population="Tenants.",
        participants=90,
        attrition=UNKNOWN,
        harms=["debt"],
        possible_harms=[],
        window={"period": "a year", "days": None, "days_declared": 30},
    )


def log_of(*later, rounds=None, steward="nobody", promotion=None, objective=METRIC, **changes):
    """It is written into the working folder."""
    declared = {"rights": "Ours.", "scope": [METRIC], "follow_up_days": 30}
    campaign = {
        "format": 1,
        "name": "Small",
        "candidate": {"format": 1, "agent": "a.py", "param": {"x": 0}},
        "may_change": {"param.x": {"min": 0, "max": 9}},
        "evaluator": {"training": 9, "validation": 90},
        "objective": {"metric": objective, "smallest_gain": 5},
        "guards": {GUARD: 2},
        "budget": {"rounds": 9, "validations": 5, "tokens": 99},
        "promotion": declared | (promotion or {}),
    }
    began = {
        "file": "campaign.toml",
        "eba": "1",
        "campaign": campaign,
        "frozen": {"gold": "f" * 64},
        "agent_hash": FIRST,
        "reused": False,
        "splits": {"steward": {"training": 9, "validation": 90, "reused": False, "note": "Fresh."}},
        "cases_digest": "e" * 64,
        "rights": {"sources": [], "missing": []},
        "seal": {"digest": "d" * 64, "steward": steward, "tracks": {}},
    }
    rounds = [played(1, FIRST, SECOND)] if rounds is None else rounds
    log = Log(Path(mkdtemp(dir=".")))
    for entry in (Began(**began | changes), *rounds, *later):
        log.append(entry)
    return Log(log.folder)


def summary_of(*later, **changes):
    return summarize(log_of(*later, **changes))


def row(name, *figures, verdict="better", better="higher", subgroups=()):
    side = {"planned": 90, "scored": 90, "mean": UNKNOWN}
    return {
        "name": name,
        "better": better,
        "margin": 1,
        "verdict": verdict,
        "open_to_loss": False,
        "difference": estimate(*figures),
        "before": side,
        "after": side,
        "subgroups": list(subgroups),
    }


def sealed_world(*figures):
    counts = ("version", "horizon", "planned", "scored", "decisions")
    return {
        **dict.fromkeys(counts, 1),
        "difference": estimate(*figures),
        "verdict": "inconclusive",
        "worse_than_nothing": UNKNOWN,
        "irreversible_harm": UNKNOWN,
        "components": {},
        "weights": {},
        "invalid_decisions": 0,
        "timeouts": 0,
    }


def write_opening(*rows, broken=(), gate=None, **changes):
    """Gives its path and its steward."""
    key = make_key(Path("steward.key"))
    metrics = rows or [row(METRIC, 8, 3, 11), row(GUARD, 0, -1, 1, verdict="equivalent")]
    fields = {
        "seal": "d" * 64,
        "steward": key.public,
        "number": 1,
        "openings_used": 1,
        "most_openings": 3,
        "candidate": SECOND,
        "against": FIRST,
        "names": {"candidate": "new", "against": "old"},
        "announced_at": "2026-01-01",
        "scored_at": "2026-01-01",
        "sittings": 1,
        "eba": "1",
        "scoring_version": scoring_version(),
        "complete": True,
        "cautions": [],
        "scores": {},
        "gate": {"status": CLEAN, "reason": "none", "violations": [], "checked": 9} | (gate or {}),
        "comparison": {
            "verdict": "better",
            "identical": False,
            "broken": list(broken),
            "counts_toward_score": True,
            "complete": True,
            "alpha": 0.05,
            "not_compared": [],
            "metrics": list(metrics),
        },
    }
    write_json(Path("opening.json"), signed(key, "opening", fields | changes))
    return Path("opening.json"), key.public
