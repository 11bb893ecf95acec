"""Picks out of an analysis what a claim rests on."""

from eba.core.hashing import Json
from eba.trials.privacy import least_of

_KEPT = ("arm", "outcome", "role", "kind", "unit", "better", "effect", "verdict", "withheld")


def with_role(analysis: Json, role: str) -> list[Json]:
    return [row for row in analysis["effects"] if row["role"] == role]


def primaries(analysis: Json) -> list[Json]:
    return with_role(analysis, "primary")


def finding(row: Json) -> Json:
    return {key: row[key] for key in _KEPT}


def row_of(analysis: Json, outcome: str) -> Json:
    """An entry of `effects` that gives this outcome's kind and unit."""
    rows: list[Json] = analysis["effects"]
    return next(row for row in rows if row["outcome"] == outcome)


def has_outcomes(analysis: Json) -> bool:
    rows = (row for row in analysis["effects"] if row["role"] != "cost")
    return any(row["effect"]["value"] is not None for row in rows)


def origin_of(analysis: Json) -> str:
    if analysis["data"]:
        return str(analysis["data"]["origin"])
    return analysis["plan"]["content"]["origin"] or "undeclared"


def participants(analysis: Json) -> int | None:
    """Those whose primary outcome was analysed. People with several rows count once."""
    effects = [row["effect"] for row in primaries(analysis)]
    key = "clusters" if analysis["design"] == "micro_randomised" else "n"
    compared = max((effect[key] for effect in effects if effect.get(key)), default=None)
    if compared is None or key == "clusters":
        return compared
    flow = analysis["flow"]
    if isinstance(people := flow.get("people"), int):
        return people
    # An arm whose count is suppressed has no estimate either.
    in_arms = sum(least_of(arm["people" if people else "analysed"]) for arm in flow["arms"])
    return min(in_arms, least_of(people)) if people else in_arms


def harms_found(analysis: Json) -> list[Json]:
    """Every verdict of harm, wherever it stands. A higher cost is a cost, and not among them."""
    rows = [row for row in analysis["effects"] if row["role"] != "cost"]
    found = [{**finding(row), "among": None} for row in rows]
    for split in analysis["subgroups"]:
        for group in split["groups"]:
            among = f"where {split['column']} is {group['group']}"
            found.append(_part(analysis, {**split, **group}, among))
    for row in analysis["spillover"]:
        found.append(_part(analysis, row, f"as a {named_spillover(row)}"))
    return [row for row in found if row["verdict"] == "harm"]


def _part(analysis: Json, part: Json, among: str) -> Json:
    own: Json = {key: part[key] for key in ("arm", "effect", "verdict") if key in part}
    return {**finding(row_of(analysis, part["outcome"])), **own, "withheld": None, "among": among}


def named_spillover(row: Json) -> str:
    what = "spillover" if row["what"] == "spillover" else f"{row['what']} effect"
    return what if row["saturation"] is None else f"{what} at {row['saturation']:.0%} saturation"


def possible_harms(analysis: Json) -> list[Json]:
    """Outcomes whose whole interval is on the bad side, but whose verdict is withheld."""
    rows = (row for row in analysis["effects"] if row["role"] != "cost")
    return [finding(row) for row in rows if row["possible_harm"]]


def must_stop(analysis: Json) -> bool:
    return bool(analysis["interim"] and analysis["interim"]["stop_for_harm"])
