"""The tipping point, and what the verdict assumes of the missing, in words."""

from eba.core.hashing import Json
from eba.trials.claims.phrases import arm_of, scale_of, unit_of
from eba.trials.estimation.allowance import CAUTIOUS_DELTA


def tipping_points(analysis: Json) -> str | None:
    """Of the primary results, and of the harms that the first sentence names."""
    rows = [
        row
        for row in analysis["effects"]
        if row["role"] == "primary"
        or (row["role"] == "harm" and (row["verdict"] == "harm" or row["possible_harm"]))
    ]
    return " ".join(_sentences(row) for row in rows if tipping_point_of(row)) or None


def tipping_point_of(row: Json) -> Json | None:
    return (row["attrition"] or {}).get("tipping_point")


def weaker_assumption(row: Json) -> str | None:
    """What a plan put in the place of the default, if this verdict rests on it."""
    if row["verdict"] == "inconclusive" or not row["attrition"]:
        return None
    delta = row["attrition"].get("delta", CAUTIOUS_DELTA)
    return assumption(delta) if delta < CAUTIOUS_DELTA else None


def assumption(delta: float) -> str:
    if delta == 0:
        return "outcomes are missing at random, given any covariates"
    return f"the missing differ from those seen by about {_sds(delta)} at most"


def gap(row: Json) -> str:
    """The size of the tipping point."""
    point = row["attrition"]["tipping_point"]
    if point["gap"] is None:
        return "none within the outcome's limits"
    number = point["gap"] * scale_of(row)
    unit = unit_of(row) or f"unit{'s' * (number != 1)} of {row['outcome']}"
    size = f"{number:,.10g} {unit}"
    size = f"{_sds(point['sds'])} ({size})" if point["sds"] else size
    return f"at least {size}" if point["at_least"] else size


def needed(row: Json) -> str:
    """The tipping point that a verdict must exceed."""
    delta, sds = row["attrition"]["delta"], row["attrition"]["tipping_point"]["sds_needed"]
    if delta == 0:
        return f"The plan assumes that {assumption(delta)}."
    whose = "A verdict" if delta == CAUTIOUS_DELTA else "By the plan, a verdict"
    if sds is None:
        return f"{whose} must withstand {_sds(delta)}, or more where one arm lost more."
    if sds > float(f"{delta:.2g}"):
        return f"{whose} must withstand {_sds(sds)} here, not {delta:g}, since one arm lost more."
    return f"{whose} must withstand {_sds(delta)}."


def _sentences(row: Json) -> str:
    result = f"the result for {arm_of(row)} on {row['outcome']}"
    if row["attrition"]["tipping_point"]["gap"] is None:
        return f"Whatever the missing outcomes were, they could not undo {result}."
    is_better = (row["effect"]["value"] > 0) == (row["better"] == "higher")
    ways = ("better", "worse") if is_better else ("worse", "better")
    (way, arm), *others = [
        (way, arm)
        for way, arm, count in zip(
            ways, ("NO_ACTION", arm_of(row)), row["attrition"]["missing"].values(), strict=True
        )
        if count
    ][::-1]
    also = "".join(f", and those missing from {arm} as much {way}" for way, arm in others)
    return (
        f"To undo {result}, those missing from {arm} would have to be {gap(row)} {way} off than "
        f"similar people who stayed{also}. {needed(row)}"
    )


def _sds(number: float) -> str:
    return f"{number:,.10g} standard deviation{'s' * (number != 1)}"
