"""A calibration in words and tables."""

from collections.abc import Iterator

from eba.core.hashing import Json
from eba.core.text import counted
from eba.judges.calibration.assessment import HIGHER_IS_BETTER
from eba.report.numbers import Style, cells, fine, fine_signed, interval_of, value_of, with_interval
from eba.report.parts import Chart, Document, Part, Section, Table, Text
from eba.report.values_read import values_sentence

NAMES = {
    "precision": "Precision",
    "recall": "Recall",
    "specificity": "Specificity",
    "f1": "F1",
    "kappa": "Cohen's kappa",
    "auroc": "AUROC",
    "kendall_tau": "Kendall's tau",
    "brier_before": "Brier, unscaled",
    "brier_after": "Brier, Platt-scaled",
    "brier_minus_base_rate": "Brier minus the base rate's",
    "cost": "Cost an item",
}
LIMIT = (
    "These figures measure agreement with these labels, which may themselves be wrong. They hold "
    "for this judge and rubric, on items like these."
)


def four(number: float) -> str:
    return f"{round(number, 4) + 0.0:.4f}"


def two(number: float) -> str:
    return f"{round(number, 2) + 0.0:.2f}"


def rule_of(result: Json, threshold: float) -> str:
    return f"{threshold:.10g} or {'less' if result['rule']['lower_is_positive'] else 'more'}"


def failures_lead(result: Json) -> list[str]:
    return [
        f"{judge['name']} failed on {judge['failures']:,} of {result['labelled']:,} items. "
        "Bounds show its figures if all of those were wrong, or all right."
        for judge in result["judges"]
        if judge["failures"]
    ]


def sample_section(result: Json) -> Section:
    clusters = f", in {counted(result['clusters'], 'cluster')}" if result["clusters"] else ""
    counts = (
        f"{counted(result['labelled'], 'labelled item')}{clusters}: {result['positives']:,} "
        f"positive and {result['negatives']:,} negative. "
        f"The base rate is {with_interval(result['trivial']['base_rate'], fine)}."
    )
    rubric = [f"The rubric's digest is {result['rubric']}."] if result["rubric"] else []
    read = [values_sentence(result["values_read"])] if "values_read" in result else []
    return Section(
        "The sample", [Text(text) for text in (counts, *read, *result["notes"], *rubric)]
    )


def judge_parts(result: Json, judge: Json, title: str) -> Iterator[Part]:
    trivial = _trivial(result["trivial"])
    shown = {key: judge[key] for key in NAMES if key in judge}
    rows = [
        (NAMES[key], *_cells(each, fine if key == "cost" else four), _n(each), trivial.get(key, ""))
        for key, each in shown.items()
    ]
    yield Table(title, ("Figure", "Value", "95% interval", "n", "No judge"), rows, (1, 3, 4))
    yield Text(
        '"No judge" calls every item positive or, for Brier, always states the base rate. '
        "A lower Brier score is better."
    )
    if counts := judge["counts"]:
        listed = ", ".join(f"{name.replace('_', ' ')} {n:,}" for name, n in counts.items())
        yield Text(f"Counts: {listed}, judge failures {judge['failures']:,}.")
    caveats: dict[str, list[str]] = {}
    for key, each in shown.items():
        if "caveat" in each:
            caveats.setdefault(each["caveat"], []).append(NAMES[key])
    for caveat, names in caveats.items():
        yield Text(f"{', '.join(names)}: {caveat}.")
    yield from _charts(result, judge)
    yield from _subgroups(judge["subgroups"])


def methods_section(result: Json) -> Section:
    methods = {
        (NAMES[key], judge[key]["method"]): None
        for key in NAMES
        for judge in result["judges"]
        if "method" in judge.get(key, ())
    }
    table = Table("How each interval is made", ("Figure", "Method"), list(methods), page_only=True)
    return Section("Methods", [table])


def short(measure: Json, style: Style = two) -> str:
    if measure["value"] is None and "bounds" in measure:
        return f"worst {style(measure['bounds'][0])}, best {style(measure['bounds'][1])}"
    return with_interval(measure, style)


def _cells(measure: Json, style: Style) -> tuple[str, str]:
    if measure.get("low") is None or "bounds" not in measure:
        return cells(measure, style)
    worst, best = map(style, measure["bounds"])
    return value_of(measure, style), f"{interval_of(measure, style)}; worst {worst}, best {best}"


def _n(measure: Json) -> str:
    return f"{measure['n']:,}" if "n" in measure else ""


def _trivial(trivial: Json) -> dict[str, str]:
    brier = trivial["base_rate_brier"]["value"]
    values = {"precision": trivial["base_rate"]["value"], "recall": 1, "specificity": 0}
    values |= {"f1": trivial["always_positive_f1"]["value"], "kappa": 0, "auroc": 0.5}
    values |= {"brier_before": brier, "brier_after": brier}
    return {key: four(value) for key, value in values.items() if value is not None}


def _charts(result: Json, judge: Json) -> Iterator[Chart]:
    def roc() -> list[Json]:
        from eba.judges.calibration import charts  # Altair is slow to import.

        return charts.roc_and_precision(judge, result["trivial"]["base_rate"]["value"])

    def calibration() -> list[Json]:
        from eba.judges.calibration import charts

        return charts.calibration(judge)

    curves = judge["curves"]
    scored = f" Only the {judge['scored']:,} scored items are shown." if judge["failures"] else ""
    if curves["roc"]:
        caption = (
            "Each curve tries every threshold on all items, so its best point flatters the judge. "
            "A dot marks the figures in the table, and the dashed line is chance."
        )
        yield Chart("ROC and precision-recall curves", caption + scored, roc)
    if curves["calibration_before"] or curves["calibration_after"]:
        caption = "Ten equally wide bins, with 95% intervals. Honest probabilities lie on the line."
        yield Chart("Calibration", caption + scored, calibration)


def _subgroups(groups: Json) -> Iterator[Part]:
    if not groups:
        return
    keys = ("precision", "recall", "f1", "auroc")
    rows = [
        (name, f"{group['positives']:,} of {group['labelled']:,}", *(short(group[k]) for k in keys))
        for name, group in groups.items()
    ]
    yield Table("By subgroup", ("Subgroup", "Positive", *(NAMES[key] for key in keys)), rows, (1,))
    yield Text(
        "All subgroups share one threshold. Each interval is at 95% by itself, so among many "
        "subgroups some will differ by chance."
    )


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
            Section("", [], lead + failures_lead(result)),
            sample_section(result),
            *(
                Section(each["name"], list(_calibration_parts(result, each)))
                for each in result["judges"]
            ),
            Section("Judges in pairs", list(_pairs(result["pairs"]))),
            methods_section(result),
        ],
        LIMIT,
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
                short(judge[key], four),
                _ANSWERS[check["met"]],
                _ANSWERS[check["lower_bound_meets"]],
            )
            for key, check in judge["minimums"].items()
        ]
        columns = ("Figure", "Minimum", "Measured", "Met", "Lower bound meets it")
        yield Table("The minimums", columns, rows, (1,))
    yield from judge_parts(result, judge, "Held out" if result["tuned"] else "Figures")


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
            Section("", [], lead + failures_lead(result)),
            sample_section(result),
            *(Section(each["name"], list(_check_parts(result, each))) for each in result["judges"]),
            methods_section(result),
        ],
        LIMIT,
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
    rule = rule_of(result, judge["threshold"])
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
    yield from judge_parts(result, judge, "On the new items")


def _signed(number: float) -> str:
    return f"{round(number, 3) + 0.0:+.3f}"
