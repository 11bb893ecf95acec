"""What a report calls the forecast's figures."""

from eba.core.hashing import Json
from eba.core.text import clipped
from eba.tracks.forecast.scoring.scoring import OVER_ALL_CASES

METRICS = {"tvd": "TVD", "brier": "Brier", "causal_mae": "Causal MAE", "regret": "Regret"}
FLOORS = {
    "sampling": "a perfect forecast",
    "replication": "a second sample",
    "repeat_waves": "the previous wave",
}


def spaced(name: str) -> str:
    return name.replace("_", " ")


def against(effects: Json) -> str:
    gold = "a synthetic oracle" if effects["origin"] == "synthetic" else "observed effects"
    unit = f" (unit: {clipped(effects['unit'], 80)})" if effects["unit"] else ""
    return f"against {gold}{unit}"


def joined(names: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def unseen_part(scores: Json) -> Json:
    """The scores with counts that, like their figures, leave out what may have been seen."""
    seen = scores["may_have_seen"]
    return scores | {name: scores[name] - seen[name] for name in OVER_ALL_CASES if seen}


def baselines_of(scores: Json, metric: str) -> dict[str, Json]:
    return {name: each[metric] for name, each in scores["baselines"].items() if metric in each}
