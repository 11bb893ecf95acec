"""A calibration, or a check for drift, in words and tables."""

from collections.abc import Iterator, Mapping

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.core.hashing import Json
from eba.core.text import counted
from eba.judges.calibration.results import (
    Baselines,
    CalibratedJudge,
    Calibration,
    CheckedJudge,
    DriftCheck,
    JudgePair,
    MinimumRecheck,
    Status,
    Subgroup,
)
from eba.report.estimates import INTERVAL, Cell, Number, interval_of, table, value_of, with_interval
from eba.report.numbers import Style, fine, fine_signed
from eba.report.parts import Chart, Document, Part, Section, Text
from eba.report.values_read import values_read_sentence

Result = Calibration | DriftCheck
Judge = CalibratedJudge | CheckedJudge

LIMIT = (
    "These figures measure agreement with these labels, which may themselves be wrong. They hold "
    "for this judge and rubric, on items like these."
)
_BRIER_BEFORE, _BRIER_AFTER, _COST = "Brier, unscaled", "Brier, Platt-scaled", "Cost an item"
_KAPPA = "Cohen's kappa"
_STATUS: Mapping[Status, str] = {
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
_TESTS = {
    "sensitivity": "sensitivity",
    "specificity": "specificity",
    "calibration": "calibration gap",
}


def calibration_document(name: str, result: Calibration) -> Document:
    lead = [sentence for judge in result.judges for sentence in _calibration_lead(result, judge)]
    if len(result.judges) > 1:
        # The page stresses its first sentence, which must not make the first judge a winner.
        lead.insert(0, _overview(result.judges))
    sections = [
        *(Section(each.name, list(_calibration_parts(result, each))) for each in result.judges),
        Section("Judges in pairs", list(_pairs(result.pairs))),
    ]
    return _document(f"Judge calibration: {name}", result, lead, sections)


def check_document(name: str, result: DriftCheck) -> Document:
    lead = [sentence for judge in result.judges for sentence in _check_lead(result, judge)]
    if len(result.judges) > 1:
        lead.insert(0, f"Over all {len(result.judges)} judges: {result.verdict}.")
    sections = [Section(each.name, list(_check_parts(result, each))) for each in result.judges]
    return _document(f"Check of a saved calibration: {name}", result, lead, sections)


# A calibration


def _overview(judges: list[CalibratedJudge]) -> str:
    order = "They stand in the order given, which is no ranking."
    if all(judge.qualifies is None for judge in judges):
        return f"{len(judges)} judges were measured on the same items. {order}"
    passed = sum(judge.qualifies is True for judge in judges)
    return f"Judges that qualify: {passed} of {len(judges)}. {order}"


def _calibration_lead(result: Calibration, judge: CalibratedJudge) -> Iterator[str]:
    name = judge.name
    if judge.threshold is None:
        ranks = f" It ranks items better than chance: its AUROC is {_in_brief(judge.auroc)}."
        yield f"{name} does not qualify: {judge.f1.reason}.{ranks * judge.better_than_chance_shown}"
    else:
        sentences = [
            f"{name} {_STATUS[judge.status]}.",
            f"Calling a score of {_rule(result, judge.threshold)} positive, its "
            f"{'held-out ' * result.tuned}precision is {_in_brief(judge.precision)} and recall "
            f"{_in_brief(judge.recall)}.",
        ]
        if not judge.better_than_chance_shown:
            sentences.append("It is not shown to be better than chance.")
        f1, trivial = judge.f1.value, result.trivial.always_positive_f1.value
        if f1 is not None and trivial is not None and f1 <= trivial:
            sentences.append(
                f"Its F1 of {_two_decimals(f1)} does not beat the {_two_decimals(trivial)} of "
                "calling every item positive."
            )
        yield " ".join(sentences)
    best = judge.auroc.bounds if judge.auroc.high is None else [judge.auroc.high]
    if best and max(best) < 0.5:
        yield f"{name} ranks the items backwards. Check --lower-is-positive, and the label rule."


def _calibration_parts(result: Calibration, judge: CalibratedJudge) -> Iterator[Part]:
    yield Text(_thresholds(result, judge))
    if platt := judge.platt:
        yield Text(
            f"Platt scaling: the log-odds of a positive are {platt.slope:.4g} times the score, "
            f"{'minus' if platt.intercept < 0 else 'plus'} {abs(platt.intercept):.4g}. "
            "Its Brier score is from held-out folds."
        )
    if judge.minimums and judge.threshold is not None:
        rows = [
            (
                key.capitalize(),
                Number(f"{check.minimum:g}"),
                _in_brief(_figures(judge)[key.capitalize()], _four_decimals),
                _ANSWERS[check.met],
                _ANSWERS[check.lower_bound_meets],
            )
            for key, check in judge.minimums.items()
        ]
        headings = ("Figure", "Minimum", "Measured", "Met", "Lower bound meets it")
        yield table("The minimums", headings, rows)
    yield from _judge_parts(result, judge, "Held out" if result.tuned else "Figures")


def _thresholds(result: Calibration, judge: CalibratedJudge) -> str:
    folds = ", ".join("none" if each is None else f"{each:.10g}" for each in judge.fold_thresholds)
    text = f"Thresholds chosen on the training folds: {folds}."
    if judge.threshold is None:
        return f"{text} There is no final one, so the figures that need one are not measured."
    if not result.tuned:
        return (
            f"The threshold was fixed at {_rule(result, judge.threshold)}. If it was picked "
            "by looking at these items, the figures flatter it."
        )
    text += f" The final one, from all items, is {_rule(result, judge.threshold)}."
    if judge.threshold == judge.curves.roc[-1].threshold:
        text += " It calls every item positive."
    return text


def _pairs(pairs: list[JudgePair]) -> Iterator[Part]:
    if not pairs:
        return
    rows = [
        (
            f"{pair.first} minus {pair.second}" if name == "F1" else "",
            name,
            Number(value_of(each.difference, fine_signed)),
            interval_of(each.difference, fine_signed),
            each.better or "inconclusive",
        )
        for pair in pairs
        for name, each in (("F1", pair.f1), ("AUROC", pair.auroc), (_BRIER_AFTER, pair.brier_after))
    ]
    yield table("On the same items", ("Pair", "Figure", "Difference", "Interval", "Better"), rows)
    yield Text(
        f"The {len(rows)} intervals are widened so that all hold together with 95% confidence. "
        "Inconclusive does not mean equal."
    )


# A check for drift


def _check_lead(result: DriftCheck, judge: CheckedJudge) -> Iterator[str]:
    name = judge.name
    deciding = {
        key: test.change for key, test in judge.drift.items() if test.verdict == judge.verdict
    }
    if judge.verdict == "drifted":
        changes = (f"{_TESTS[key]} by {_in_brief(each, _signed)}" for key, each in deciding.items())
        yield f"{name}: drifted. Changed: {'; '.join(changes)}."
    elif judge.verdict == "inconclusive":
        unseen = "; ".join(_not_ruled_out(key, each) for key, each in deciding.items())
        yield f"{name}: inconclusive. No drift is shown, but this sample cannot rule out {unseen}."
    else:
        yield (
            f"{name}: no drift seen. Any change in sensitivity, specificity or the calibration gap "
            f"is under {result.margin:g}. Smaller ones may have been missed."
        )
    if judge.verdict == "drifted" and list(deciding) == ["calibration"]:
        yield (
            "Only the probabilities are shown to be off, which a new base rate alone can cause. It "
            f"was {fine(result.saved_base_rate)}, and is now "
            f"{with_interval(result.trivial.base_rate, fine)}."
        )
    for key, check in judge.minimums.items():
        yield (
            f"The {key} of {name} is {_in_brief(_figures(judge)[key.capitalize()])}. "
            f"The minimum of {check.minimum:g} is {_standing(check)}."
        )


def _standing(check: MinimumRecheck) -> str:
    if check.broken:
        return "shown to be broken"
    if check.met is None:
        return "neither shown to hold nor to be broken"
    if not check.met:
        return "missed, but this sample does not show it to be broken"
    if check.lower_bound_meets:
        return "met, also by the lower bound"
    return "met, but not by the lower bound"


def _not_ruled_out(key: str, change: Measure) -> str:
    if change.low is None or change.high is None:
        return f"any change in {_TESTS[key]} ({change.reason})"
    return f"a change in {_TESTS[key]} from {_signed(change.low)} to {_signed(change.high)}"


def _check_parts(result: DriftCheck, judge: CheckedJudge) -> Iterator[Part]:
    rule = _rule(result, judge.threshold)
    yield Text(f"The saved threshold is {rule}. Nothing was fitted to these items.")
    rows = [
        (
            _TESTS[key].capitalize(),
            Number(_two_decimals(test.saved.value) if test.saved else "NOT_MEASURED"),
            Number(value_of(test.new, _two_decimals)),
            _in_brief(test.change, _signed),
            test.verdict,
        )
        for key, test in judge.drift.items()
    ]
    yield table("Drift", ("Figure", "Saved", "New", "Change", "Verdict"), rows)
    yield Text(
        "These intervals allow for the noise of both samples, and all hold together with 95% "
        "confidence. Sensitivity is recall. It and specificity do not move with the base rate. The "
        "calibration gap, which does, is the share of positives minus the mean probability."
    )
    yield from _judge_parts(result, judge, "On the new items")


# What both share


def _document(title: str, result: Result, lead: list[str], sections: list[Section]) -> Document:
    failures = [
        f"{judge.name} failed on {judge.failures:,} of {result.labelled:,} items. "
        "Bounds show its figures if all of those were wrong, or all right."
        for judge in result.judges
        if judge.failures
    ]
    opening = Section("", [], lead + failures)
    return Document(title, [opening, _sample(result), *sections, _methods(result)], LIMIT)


def _sample(result: Result) -> Section:
    clusters = f", in {counted(result.clusters, 'cluster')}" if result.clusters else ""
    counts = (
        f"{counted(result.labelled, 'labelled item')}{clusters}: {result.positives:,} "
        f"positive and {result.negatives:,} negative. "
        f"The base rate is {with_interval(result.trivial.base_rate, fine)}."
    )
    rubric = [f"The rubric's digest is {result.rubric}."] if result.rubric else []
    texts = (counts, values_read_sentence(result.values_read), *result.notes, *rubric)
    return Section("The sample", [Text(text) for text in texts])


def _figures(judge: Judge) -> dict[str, Measure]:
    """By their names in the report."""
    figures = {
        "Precision": judge.precision,
        "Recall": judge.recall,
        "Specificity": judge.specificity,
        "F1": judge.f1,
        _KAPPA: judge.kappa,
        "AUROC": judge.auroc,
        "Kendall's tau": judge.kendall_tau,
        _BRIER_BEFORE: judge.brier_before,
        _BRIER_AFTER: judge.brier_after,
    }
    if isinstance(judge, CalibratedJudge):
        figures["Brier minus the base rate's"] = judge.brier_minus_base_rate
    return figures | {_COST: judge.cost}


def _without_a_judge(trivial: Baselines) -> dict[str, float | None]:
    return {
        "Precision": trivial.base_rate.value,
        "Recall": 1,
        "Specificity": 0,
        "F1": trivial.always_positive_f1.value,
        _KAPPA: 0,
        "AUROC": 0.5,
        _BRIER_BEFORE: trivial.base_rate_brier.value,
        _BRIER_AFTER: trivial.base_rate_brier.value,
    }


def _judge_parts(result: Result, judge: Judge, title: str) -> Iterator[Part]:
    figures, baselines = _figures(judge), _without_a_judge(result.trivial)
    rows = [_figure_row(name, each, baselines.get(name)) for name, each in figures.items()]
    yield table(title, ("Figure", "Value", INTERVAL, "n", "No judge"), rows)
    yield Text(
        '"No judge" calls every item positive or, for Brier, always states the base rate. '
        "A lower Brier score is better."
    )
    if judge.counts:
        listed = ", ".join(f"{name.replace('_', ' ')} {count:,}" for name, count in judge.counts)
        yield Text(f"Counts: {listed}, judge failures {judge.failures:,}.")
    caveats: dict[str, list[str]] = {}
    for name, each in figures.items():
        if isinstance(each, Estimate) and each.caveat:
            caveats.setdefault(each.caveat, []).append(name)
    for caveat, names in caveats.items():
        yield Text(f"{', '.join(names)}: {caveat}.")
    yield from _charts(result, judge)
    yield from _subgroups(judge.subgroups)


def _figure_row(name: str, measure: Measure, baseline: float | None) -> list[Cell]:
    style = fine if name == _COST else _four_decimals
    interval = interval_of(measure, style)
    if measure.low is not None and measure.bounds:
        interval += f"; {_worst_and_best(measure.bounds, style)}"
    return [
        name,
        Number(value_of(measure, style)),
        interval,
        measure.n if isinstance(measure, Estimate) else Number(""),
        Number("" if baseline is None else _four_decimals(baseline)),
    ]


def _charts(result: Result, judge: Judge) -> Iterator[Chart]:
    def roc() -> list[Json]:
        from eba.judges.calibration import charts  # Altair is slow to import.

        base_rate = result.trivial.base_rate
        assert isinstance(base_rate, Estimate)
        return charts.roc_and_precision(judge, judge.curves, base_rate.value)

    def calibration() -> list[Json]:
        from eba.judges.calibration import charts

        return charts.calibration(judge.curves)

    scored = f" Only the {judge.scored:,} scored items are shown." if judge.failures else ""
    if judge.curves.roc:
        caption = (
            "Each curve tries every threshold on all items, so its best point flatters the judge. "
            "A dot marks the figures in the table, and the dashed line is chance."
        )
        yield Chart("ROC and precision-recall curves", caption + scored, roc)
    if judge.curves.calibration_before or judge.curves.calibration_after:
        caption = "Ten equally wide bins, with 95% intervals. Honest probabilities lie on the line."
        yield Chart("Calibration", caption + scored, calibration)


def _subgroups(groups: Mapping[str, Subgroup]) -> Iterator[Part]:
    if not groups:
        return
    rows: list[list[Cell]] = [
        [
            name,
            Number(f"{group.positives:,} of {group.labelled:,}"),
            *map(_in_brief, (group.precision, group.recall, group.f1, group.auroc)),
        ]
        for name, group in groups.items()
    ]
    yield table("By subgroup", ("Subgroup", "Positive", "Precision", "Recall", "F1", "AUROC"), rows)
    yield Text(
        "All subgroups share one threshold. Each interval is at 95% by itself, so among many "
        "subgroups some will differ by chance."
    )


def _methods(result: Result) -> Section:
    of_judges = [_figures(judge) for judge in result.judges]
    methods = dict.fromkeys(
        (name, measure.method)
        for name in of_judges[0]
        for figures in of_judges
        if isinstance(measure := figures[name], Estimate)
    )
    listed = table("How each interval is made", ("Figure", "Method"), methods, page_only=True)
    return Section("Methods", [listed])


def _rule(result: Result, threshold: float) -> str:
    return f"{threshold:.10g} or {'less' if result.rule.lower_is_positive else 'more'}"


def _two_decimals(number: float) -> str:
    return f"{round(number, 2) + 0.0:.2f}"


def _four_decimals(number: float) -> str:
    return f"{round(number, 4) + 0.0:.4f}"


def _signed(number: float) -> str:
    return f"{round(number, 3) + 0.0:+.3f}"


def _in_brief(measure: Measure, style: Style = _two_decimals) -> str:
    if isinstance(measure, NotMeasured) and measure.bounds:
        return _worst_and_best(measure.bounds, style)
    return with_interval(measure, style)


def _worst_and_best(bounds: tuple[float, float], style: Style) -> str:
    return f"worst {style(bounds[0])}, best {style(bounds[1])}"
