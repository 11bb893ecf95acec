"""A calibration in words and tables."""

from collections.abc import Iterator

from eba.core.hashing import Json
from eba.judges.calibration import sections
from eba.judges.calibration.pairs import HIGHER_IS_BETTER
from eba.judges.calibration.sections import NAMES, rule_of, short, two
from eba.report.numbers import cells, fine_signed
from eba.report.parts import Document, Part, Section, Table, Text

_STATUS = {
    "shown": "qualifies: its figures and their lower bounds meet the minimums",
    "met": "qualifies, but not beyond doubt: its figures meet the minimums, and not every lower "
    "bound does",
    "chance": "does not qualify: it meets the minimums, but so might a judge that guesses",
    "weak threshold": "does not qualify at this threshold: it ranks items better than chance, but "
    "guessing might meet the minimums as well as these verdicts do",
    "missed": "does not qualify: its figures miss a minimum",
    "unknown": "does not qualify: whether it meets the minimums could not be measured",
    "no minimums": "was held to no minimum",
}
_ANSWERS = {True: "yes", False: "no", None: "unknown"}


def calibration_document(name: str, result: Json) -> Document:
    lead = [sentence for judge in result["judges"] for sentence in _calibration_lead(result, judge)]
    if len(result["judges"]) > 1:
        # The page stresses its first sentence, which must not make the first judge a winner.
        lead.insert(0, _overview(result["judges"]))
    return Document(
        f"Judge calibration: {name}",
        [
            Section("", [], lead + sections.failures_lead(result)),
            sections.sample_section(result),
            *(
                Section(each["name"], list(_calibration_parts(result, each)))
                for each in result["judges"]
            ),
            Section("Judges in pairs", list(_pairs(result["pairs"]))),
            sections.methods_section(result),
        ],
        sections.LIMIT,
    )


def _overview(judges: list[Json]) -> str:
    order = "They stand in the order given, which is no ranking."
    if all(judge["qualifies"] is None for judge in judges):
        return f"{len(judges)} judges were measured on the same items. {order}"
    passed = sum(judge["qualifies"] is True for judge in judges)
    return f"Judges that qualify: {passed} of {len(judges)}. {order}"


def _calibration_lead(result: Json, judge: Json) -> Iterator[str]:
    name = judge["name"]
    if judge["threshold"] is None:
        ranks = f" It ranks items better than chance: its AUROC is {short(judge['auroc'])}."
        shown = ranks * judge["better_than_chance_shown"]
        yield f"{name} does not qualify: {judge['f1']['reason']}.{shown}"
    else:
        sentences = [
            f"{name} {_STATUS[judge['status']]}.",
            f"Calling a score of {rule_of(result, judge['threshold'])} positive, its "
            f"{'held-out ' * result['tuned']}precision is {short(judge['precision'])} and recall "
            f"{short(judge['recall'])}.",
        ]
        if not judge["better_than_chance_shown"]:
            sentences.append("It is not shown to be better than chance.")
        f1, trivial = judge["f1"]["value"], result["trivial"]["always_positive_f1"]["value"]
        if f1 is not None and f1 <= trivial:
            sentences.append(
                f"Its F1 of {two(f1)} does not beat the {two(trivial)} of calling every item "
                "positive."
            )
        yield " ".join(sentences)
    auroc = judge["auroc"]
    best = [auroc["high"]] if auroc.get("high") is not None else auroc.get("bounds")
    if best and max(best) < 0.5:
        yield f"{name} ranks the items backwards. Check --lower-is-positive, and the label rule."


def _calibration_parts(result: Json, judge: Json) -> Iterator[Part]:
    yield Text(_thresholds(result, judge))
    if platt := judge["platt"]:
        yield Text(
            f"Platt scaling: the log-odds of a positive are {platt['slope']:.4g} times the score, "
            f"{'minus' if platt['intercept'] < 0 else 'plus'} {abs(platt['intercept']):.4g}. "
            "Its Brier score is from held-out folds."
        )
    if judge["minimums"] and judge["threshold"] is not None:
        rows = [
            (
                NAMES[key],
                f"{check['minimum']:g}",
                short(judge[key], sections.four),
                _ANSWERS[check["met"]],
                _ANSWERS[check["lower_bound_meets"]],
            )
            for key, check in judge["minimums"].items()
        ]
        columns = ("Figure", "Minimum", "Measured", "Met", "Lower bound meets it")
        yield Table("The minimums", columns, rows, (1,))
    yield from sections.judge_parts(result, judge, "Held out" if result["tuned"] else "Figures")


def _thresholds(result: Json, judge: Json) -> str:
    if not result["tuned"]:
        return (
            f"The threshold was fixed at {rule_of(result, judge['threshold'])}. If it was picked "
            "by looking at these items, the figures flatter it."
        )
    folds = ", ".join("none" if t is None else f"{t:.10g}" for t in judge["fold_thresholds"])
    text = f"Thresholds chosen on the training folds: {folds}."
    if judge["threshold"] is None:
        return f"{text} There is no final one, so the figures that need one are not measured."
    text += f" The final one, from all items, is {rule_of(result, judge['threshold'])}."
    if judge["threshold"] == judge["curves"]["roc"][-1]["threshold"]:
        text += " It calls every item positive."
    return text


def _pairs(pairs: list[Json]) -> Iterator[Part]:
    if not pairs:
        return
    rows = [
        (
            f"{pair['first']} minus {pair['second']}" if key == "f1" else "",
            NAMES[key],
            *cells(pair[key]["difference"], fine_signed),
            pair[key]["better"] or "inconclusive",
        )
        for pair in pairs
        for key in HIGHER_IS_BETTER
    ]
    columns = ("Pair", "Figure", "Difference", "Interval", "Better")
    yield Table("On the same items", columns, rows, (2,))
    yield Text(
        f"The {len(rows)} intervals are widened so that all hold together with 95% confidence. "
        "Inconclusive does not mean equal."
    )
