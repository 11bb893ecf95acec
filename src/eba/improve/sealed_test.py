"""Whether an opening of the campaign's seal bears out its best version."""

from collections.abc import Iterator

from eba.core import scoring_version
from eba.core.hashing import Json
from eba.improve.versions import is_version, name_of
from eba.report.numbers import fine, fine_signed, with_interval
from eba.runs.scoring_changes import changes_to
from eba.tracks.base.seal import seal_of


def why_unfit(opening: Json, summary: Json) -> Iterator[str]:
    """Why it says nothing of this campaign, whatever its result."""
    seal = summary["seal"]
    if not seal:
        yield "The campaign froze no seal at its start, and one chosen afterwards does not count."
    elif (opening["seal"], opening["steward"]) != (seal["digest"], seal["steward"]):
        yield "The opening is not of the seal that the campaign froze at its start."
    for role, version in (("candidate", summary["best"]), ("against", summary["first"])):
        if not is_version(opening[role], version, summary):
            yield (
                f"The opening's `{role}` must be {name_of(version)}, {version['agent_hash'][:12]}, "
                f"with the same code and timeout, but is {(opening[role] or 'absent')[:12]}."
            )
    if not (opening["complete"] and (opening["comparison"] or {}).get("complete")):
        yield "The opening holds no complete comparison."


def why_failed(opening: Json, summary: Json) -> Iterator[str]:
    campaign, rows = summary["campaign"], rows_of(opening)
    objective, guards = campaign["objective"]["metric"], campaign["guards"]
    if objective not in rows:
        yield f"The seal does not test the objective, {objective}."
    for name in opening["comparison"]["broken"]:
        yield f"Invalid and late answers rose in {name}."
    for name, row in rows.items():
        gain, allowed = _gain(row), guards.get(name, 0)
        shown = with_interval(gain, fine_signed)
        holds = gain.get("low") is not None and gain["low"] > -allowed
        if name == objective and not holds:
            yield f"The sealed gain in {name} is {shown}, which is not shown to be above 0."
        elif name in guards and not holds:
            yield f"The sealed gain in {name} is {shown}: a loss of {fine(allowed)} is possible."
        elif name not in guards and row["verdict"] == "worse":
            yield f"{name} is worse on the sealed cases, and no guard allows it a loss: {shown}."
        for group in row["subgroups"]:
            # A withheld figure cannot show that the loss is an allowed one.
            high = _gain({**row, **group}).get("high")
            if group["verdict"] == "worse" and (high is None or high < -allowed):
                yield f"{name} is worse in {group['by']} {group['name']} on the sealed cases."


def described(opening: Json, summary: Json) -> Json:
    row = rows_of(opening).get(summary["campaign"]["objective"]["metric"])
    facts = {key: opening[key] for key in ("seal", "number", "signature")}
    return {**facts, "gain": row and _gain(row)}


def limits(opening: Json, summary: Json) -> Iterator[str]:
    rows = rows_of(opening)
    for track, aggregates in opening["scores"].items():
        yield from seal_of(track).limits(aggregates)
    for name, loss in summary["campaign"]["guards"].items():
        if name not in rows:
            yield (
                f"The seal does not test the guard {name}. It rests on validation, which let each "
                f"kept patch lose up to {fine(loss)}, so {fine(loss * summary['kept'])} in all."
            )
    if opening["number"] > 1:
        yield (
            f"This was the seal's opening {opening['number']}. Each is a further chance of a false "
            "gain, which the interval does not allow for."
        )
    if changes := changes_to(opening["scores"], scoring_version.version_of(opening)):
        yield "The opening's methods have changed since. " + scoring_version.described(changes)
    yield from opening["cautions"]


def rows_of(opening: Json) -> dict[str, Json]:
    return {row["name"]: row for row in opening["comparison"]["metrics"]}


def _gain(row: Json) -> Json:
    """The difference, turned so that positive is better."""
    change: Json = row["difference"]
    if row["better"] == "higher" or change["value"] is None:
        return change
    turned = {"value": "value", "low": "high", "high": "low"}
    return change | {key: change[other] and -change[other] for key, other in turned.items()}
