"""The claim, as fields and in words. Nothing stands in it that was not supplied."""

from collections.abc import Iterator

from eba.core.estimate import NotMeasured
from eba.core.hashing import Json
from eba.core.text import counted
from eba.report.numbers import fine_signed
from eba.trials.claims import claim, phrases
from eba.trials.claims.claim import has_outcomes, origin_of, primaries
from eba.trials.claims.evidence import MEANINGS, timely_registration
from eba.trials.claims.phrases import (
    arm_of,
    clause,
    estimate,
    listed,
    sentence,
    tipping_point_of,
    tipping_points,
    weaker_assumption,
)
from eba.trials.claims.receipts import Receipts


def headline(analysis: Json, level: str, compared: list[Json]) -> str:
    if not claim.has_outcomes(analysis):
        return f"Welfare is NOT_MEASURED: {why_unmeasured(analysis)}."
    arms = "; ".join(_of_arm(analysis, row, level) for row in claim.primaries(analysis))
    earlier = any(other["found_harm"] for other in compared)
    assumed = next(filter(None, map(weaker_assumption, analysis["effects"])), None)
    arms += f"; as planned, this assumes that {assumed}" if assumed else ""
    return f"{_frame(analysis, level)}, {arms}{'; an earlier trial found harm' * earlier}."


def why_unmeasured(analysis: Json) -> str:
    if rows := claim.primaries(analysis):
        return clause(rows[0]["effect"]["reason"])
    return "no outcome of any person was supplied"


def _frame(analysis: Json, level: str) -> str:
    if level == "P0":
        stop = " and would stop a trial for harm" * claim.must_stop(analysis)
        return f"In synthetic data, which says nothing about real people{stop}"
    if analysis["exploratory"]:
        frame = "in an exploratory analysis, which confirms nothing"
    elif level == "P3":
        frame = "in a trial that falls short of confirmation"
    else:
        frame = "in a preregistered trial" + ", which repeats another" * (level == "P5")
    if analysis["interim"] and not analysis["final"]:
        frame += ", at an interim look"
    return f"Stop for harm: {frame}" if claim.must_stop(analysis) else f"I{frame[1:]}"


def _of_arm(analysis: Json, row: Json, level: str) -> str:
    arm, size = arm_of(row), f"{row['outcome']} {estimate(row['effect'], row)} against NO_ACTION"
    if row["effect"]["value"] is None:
        said = f"the effect of {arm} on {row['outcome']} is {estimate(row['effect'], row)}"
    elif row["verdict"] == "inconclusive":
        said = f"the result for {arm} is inconclusive: {size}"
        if row["withheld"]:
            said += f" (no verdict, because {clause(row['withheld'])})"
    else:
        firm = {"benefit": "a benefit", "harm": "harm"}[row["verdict"]]
        tentative = {"benefit": "an apparent benefit", "harm": "apparent harm"}[row["verdict"]]
        said = f"{arm} shows {firm if level in ('P4', 'P5') else tentative}: {size}"
    others = [
        harm
        for harm in claim.harms_found(analysis)
        if harm["arm"] == row["arm"] and (harm["role"] != "primary" or harm["among"])
    ]
    if others:
        joint = {"benefit": "but also", "harm": "and further", "inconclusive": "but it shows"}
        said += f", {joint[row['verdict']]} harm: {listed(map(_harm, others))}"
    if possible := [h for h in claim.possible_harms(analysis) if h["arm"] == row["arm"]]:
        named = (harm["outcome"] if harm["role"] == "primary" else _harm(harm) for harm in possible)
        said += f", and possible harm: {listed(named)}"
    return said


def _harm(row: Json) -> str:
    return f"{row['outcome']} {estimate(row['effect'], row)} {row.get('among') or ''}".rstrip()


def level_limit(analysis: Json, level: str) -> str:
    said = f"Evidence level {level}: {MEANINGS[level]}."
    if level == "P3" and origin_of(analysis) == "undeclared":
        return f"{said} The data's origin is not declared, and P3 takes the data to be real."
    if level in ("P4", "P5"):
        return f"{said} The registration and the data's origin are declared, not checked."
    return said


def limits(analysis: Json, level: str, compared: list[Json]) -> Iterator[str]:
    yield level_limit(analysis, level)
    if not has_outcomes(analysis):
        return
    if analysis["exploratory"]:
        yield "With no plan, the outcome and the analysis could be chosen after seeing the data."
    if analysis["interim"]:
        yield "The intervals allow for repeated looks at the data, and are wider for it."
    if analysis["sample_ratio"].get("failed"):
        yield "The arms' sizes do not fit the plan, so assignment or the data may be faulty."
    yield from analysis["data"]["limits"]
    caveats = (row["effect"].get("caveat") for row in primaries(analysis))
    yield from map(sentence, filter(None, dict.fromkeys(caveats)))
    for row in primaries(analysis):
        if row["verdict"] != "inconclusive" and (tipping_point_of(row) or {}).get("gap"):
            yield (
                f"The verdict on {row['arm']} assumes that the missing differ by less than its "
                "tipping point, which the data cannot show."
            )
    amendments = analysis["plan"]["amendments"] if analysis["plan"] else []
    if amendments:
        yield f"The plan has {counted(len(amendments), 'amendment')}."
        outside = timely_registration(analysis)
        if outside and outside["hash"] != analysis["plan"]["hash"]:
            yield f"The outside registration is of an earlier version, {outside['hash'][:12]}."
    if analysis["departures"]:
        yield f"The report lists {counted(len(analysis['departures']), 'departure')} from the plan."
    if level == "P0":
        return
    yield "Harms that nobody recorded are unknown."
    for other in compared:
        if other["contradicts"]:
            yield f"A trial among {other['population']} has the opposite verdict."
    beyond = "the populations of these trials" if level == "P5" else "this population"
    yield f"The claim does not reach beyond {beyond}, place and period."


NOT_DECLARED = "not declared"


def claim_of(analysis: Json, level: str, receipts: Receipts, compared: list[Json]) -> Json:
    plan, data = analysis["plan"], analysis["data"]
    content = plan["content"] if plan else None
    fields = {
        "population": content["population"] if content else NOT_DECLARED,
        "place": listed(content["sites"]) if content else NOT_DECLARED,
        "period": "{start} to {end}".format(**content["window"]) if content else NOT_DECLARED,
        "agent_hash": content["agent"]["hash"] if content else None,
        "participants": claim.participants(analysis) if level != "P0" else None,
        "baseline": "NO_ACTION",
        "welfare": _welfare(analysis, level),
        "findings": [claim.finding(row) for row in claim.primaries(analysis)],
        "cost": _recorded(analysis, "cost"),
        "harms": _recorded(analysis, "harm"),
        "harms_found": claim.harms_found(analysis),
        "possible_harms": claim.possible_harms(analysis),
        "stop_for_harm": claim.must_stop(analysis),
        "attrition": _attrition(analysis),
        "tipping_point": tipping_points(analysis),
        "limits": list(limits(analysis, level, compared)),
        "hashes": {"plan": plan and plan["hash"], "data": data and data["hash"]},
    }
    first = headline(analysis, level, compared)
    paragraphs = [first, *filter(None, _paragraphs(analysis, fields, receipts))]
    return {"text": " ".join(paragraphs), "headline": first, "paragraphs": paragraphs, **fields}


def _welfare(analysis: Json, level: str) -> Json:
    if all(row["effect"]["value"] is None for row in claim.primaries(analysis)):
        return NotMeasured(why_unmeasured(analysis)).to_json()
    if level == "P0":
        return NotMeasured("the data are synthetic").to_json()
    return {"status": "MEASURED"}


def _recorded(analysis: Json, role: str) -> Json | list[Json]:
    rows = [claim.finding(row) for row in claim.with_role(analysis, role)]
    return rows or NotMeasured(f"no {role}s were recorded").to_json()


def _attrition(analysis: Json) -> Json | list[Json]:
    if not analysis["flow"]:
        return NotMeasured("no data were supplied").to_json()
    kept = ("arm", "assigned", "withdrawn", "missing_outcome")
    return [{key: arm[key] for key in kept} for arm in analysis["flow"]["arms"]]


def _paragraphs(analysis: Json, fields: Json, receipts: Receipts) -> Iterator[str]:
    yield fields["tipping_point"] or ""
    is_synthetic = claim.origin_of(analysis) == "synthetic"
    setting = "Population: {population}. Place: {place}. Period: {period}.".format(
        **{key: clause(fields[key]) for key in ("population", "place", "period")}
    )
    is_only_planned = analysis["plan"] and (is_synthetic or not analysis["data"])
    yield f"As planned, not as observed. {setting}" if is_only_planned else setting
    if not is_synthetic:
        yield " ".join(map(witnessed, receipts.counted))
    yield from (_context(row, analysis.get("period")) for row in claim.primaries(analysis))
    yield f"{_burden('Cost', fields['cost'])} {_burden('Harms', fields['harms'])}"
    yield " ".join(_losses(analysis))
    yield " ".join(fields["limits"])
    plan, data = (fields["hashes"][key] or "none" for key in ("plan", "data"))
    yield f"Plan hash: {plan}. Data hash: {data}."


def witnessed(receipt: Json) -> str:
    whom = f"{receipt['people']:,} people in {arm_of(receipt)}"
    if receipt["kind"] == "execution":
        said = f"an action had run for {whom} by {receipt['on']}: {clause(receipt['what'])}"
    else:
        change = f"from {receipt['before']:,.10g} to {receipt['after']:,.10g} {receipt['unit']}"
        said = f"{clause(receipt['what'])} went {change} for {whom}, as read on {receipt['on']}"
    return f"The witness {receipt['witness']} signed that {said}."


def _context(row: Json, period: Json | None) -> str:
    """What the absolute effect is to be read against."""
    if row["effect"]["value"] is None:
        return ""
    said = []
    if row["arm_mean"] is not None and row["control_mean"] is not None:
        ours, theirs = (phrases.mean(row[key], row) for key in ("arm_mean", "control_mean"))
        what = "rate" if row["kind"] == "yes_no" else "mean"
        which = (
            f"Within {counted(period['periods'], 'period')} (column {period['column']}), the"
            if period
            else "The unadjusted"
        )
        said.append(
            f"{which} {what} of {row['outcome']} was {ours} with {arm_of(row)} and "
            f"{theirs} with NO_ACTION; {row['better']} is better."
        )
    relative = row["relative"]
    if relative.get("low") is not None and not row["withheld"]:
        value, low, high = (fine_signed(100 * relative[key]) for key in ("value", "low", "high"))
        said.append(f"The relative change is {value}% ({low}% to {high}%).")
    if row["smallest_benefit"] and not row["withheld"]:
        said.append(_against_what_matters(row, row["smallest_benefit"]))
    return " ".join(said)


def _against_what_matters(row: Json, smallest: Json) -> str:
    size = f"{smallest['value'] * phrases.scale_of(row):,.10g} {phrases.unit_of(row)}".rstrip()
    matters = f"the smallest improvement that matters, {size}"
    if smallest["cleared"]:
        return f"The whole interval reaches {matters}."
    if smallest["ruled_out"]:
        return f"The whole interval falls short of {matters}."
    return f"It is left open whether the effect reaches {matters}."


def _burden(label: str, rows: Json | list[Json]) -> str:
    if isinstance(rows, dict):
        return f"{label}: NOT_MEASURED ({rows['reason']})."
    is_one_arm = len({row["arm"] for row in rows}) == 1
    said = []
    for row in rows:
        what = row["outcome"] if is_one_arm else f"{row['outcome']} with {arm_of(row)}"
        has_verdict = row["role"] == "harm" and row["effect"]["value"] is not None
        verdict = {"benefit": "less than with NO_ACTION"}.get(row["verdict"], row["verdict"])
        if row["withheld"]:
            verdict = f"no verdict because {clause(row['withheld'])}"
        said.append(f"{what} {estimate(row['effect'], row)}{f', {verdict}' * has_verdict}")
    return f"{label} against NO_ACTION: {'; '.join(said)}."


def _losses(analysis: Json) -> Iterator[str]:
    if not analysis["flow"]:
        yield "Attrition: NOT_MEASURED (no data were supplied)."
        return
    arms, count = analysis["flow"]["arms"], phrases.count
    units = " rows" if analysis["flow"].get("people") else ""
    units = " decision points" if analysis["design"] == "micro_randomised" else units
    lost = (
        f"{count(arm['missing_outcome'])} of {count(arm['assigned'])}{units} in {arm_of(arm)}"
        for arm in arms
    )
    yield f"Attrition: the primary outcome is missing for {listed(lost)}."
    for cause in ("withdrawn", "unavailable"):
        if left := [f"{count(arm[cause])} in {arm_of(arm)}" for arm in arms if arm[cause]]:
            yield f"Left out as {cause}: {listed(left)}."
