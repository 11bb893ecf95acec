"""A check for drift in words and tables."""

from collections.abc import Iterator

from eba.core.hashing import Json
from eba.judges.calibration import sections
from eba.judges.calibration.sections import short, two
from eba.report.numbers import fine, with_interval
from eba.report.parts import Document, Part, Section, Table, Text

_TESTS = {
    "sensitivity": "sensitivity",
    "specificity": "specificity",
    "calibration": "calibration gap",
}


def check_document(name: str, result: Json) -> Document:
    lead = [sentence for judge in result["judges"] for sentence in _check_lead(result, judge)]
    if len(result["judges"]) > 1:
        lead.insert(0, f"Over all {len(result['judges'])} judges: {result['verdict']}.")
    return Document(
        f"Check of a saved calibration: {name}",
        [
            Section("", [], lead + sections.failures_lead(result)),
            sections.sample_section(result),
            *(Section(each["name"], list(_check_parts(result, each))) for each in result["judges"]),
            sections.methods_section(result),
        ],
        sections.LIMIT,
    )


def _check_lead(result: Json, judge: Json) -> Iterator[str]:
    name, tests = judge["name"], judge["drift"]
    those = [key for key, test in tests.items() if test["verdict"] == judge["verdict"]]
    if judge["verdict"] == "drifted":
        changes = (f"{_TESTS[key]} by {short(tests[key]['change'], _signed)}" for key in those)
        yield f"{name}: drifted. Changed: {'; '.join(changes)}."
    elif judge["verdict"] == "inconclusive":
        unseen = "; ".join(_unseen(key, tests[key]["change"]) for key in those)
        yield f"{name}: inconclusive. No drift is shown, but this sample cannot rule out {unseen}."
    else:
        yield (
            f"{name}: no drift seen. Any change in sensitivity, specificity or the calibration gap "
            f"is under {result['margin']:g}. Smaller ones may have been missed."
        )
    if judge["verdict"] == "drifted" and those == ["calibration"]:
        yield (
            "Only the probabilities are shown to be off, which a new base rate alone can cause. It "
            f"was {fine(result['saved_base_rate'])}, and is now "
            f"{with_interval(result['trivial']['base_rate'], fine)}."
        )
    for key, check in judge["minimums"].items():
        yield (
            f"The {key} of {name} is {short(judge[key])}. "
            f"The minimum of {check['minimum']:g} is {_standing(check)}."
        )


def _standing(check: Json) -> str:
    if check["broken"]:
        return "shown to be broken"
    if check["met"] is None:
        return "neither shown to hold nor to be broken"
    if not check["met"]:
        return "missed, but this sample does not show it to be broken"
    return (
        "met, also by the lower bound"
        if check["lower_bound_meets"]
        else "met, but not by the lower bound"
    )


def _unseen(key: str, change: Json) -> str:
    if change.get("low") is None:
        return f"any change in {_TESTS[key]} ({change['reason']})"
    return f"a change in {_TESTS[key]} from {_signed(change['low'])} to {_signed(change['high'])}"


def _check_parts(result: Json, judge: Json) -> Iterator[Part]:
    rule = sections.rule_of(result, judge["threshold"])
    yield Text(f"The saved threshold is {rule}. Nothing was fitted to these items.")
    rows = [
        (
            _TESTS[key].capitalize(),
            two(test["saved"]["value"]) if test["saved"] else "NOT_MEASURED",
            "NOT_MEASURED" if test["new"]["value"] is None else two(test["new"]["value"]),
            short(test["change"], _signed),
            test["verdict"],
        )
        for key, test in judge["drift"].items()
    ]
    yield Table("Drift", ("Figure", "Saved", "New", "Change", "Verdict"), rows, (1, 2))
    yield Text(
        "These intervals allow for the noise of both samples, and all hold together with 95% "
        "confidence. Sensitivity is recall. It and specificity do not move with the base rate. The "
        "calibration gap, which does, is the share of positives minus the mean probability."
    )
    yield from sections.judge_parts(result, judge, "On the new items")


def _signed(number: float) -> str:
    return f"{round(number, 3) + 0.0:+.3f}"
