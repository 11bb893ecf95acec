"""`eba judge calibrate --check`: a saved calibration on new labels, with nothing refitted."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from eba.core.errors import EbaError
from eba.core.estimate import NotMeasured
from eba.core.flags import flag
from eba.core.options import listed
from eba.files.decoding import quoted
from eba.judges.calibration import drift
from eba.judges.calibration.assessment import Assessment, baselines_of, curves_of
from eba.judges.calibration.calibrate import against_minimums
from eba.judges.calibration.options import MARGIN, CalibrateOptions, Rule
from eba.judges.calibration.predictions import Predictions
from eba.judges.calibration.results import CheckedJudge, DriftCheck, DriftTest, MinimumRecheck
from eba.judges.calibration.sample import (
    Judge,
    Sample,
    how_to_name_rubric,
    listed_in_full,
    read_sample,
)
from eba.judges.calibration.saved import SavedCalibration, SavedJudge, items_digest, read_saved


def check_for_drift(options: CalibrateOptions, path: Path) -> DriftCheck:
    """The saved calibration supplies the columns, rule and minimums that `options` leave out."""
    margin = options.margin or MARGIN
    saved = read_saved(path)
    _require_same_rule(Rule.taken_from(options), saved, path)
    options = _completed(options, saved)
    judges = [_saved_judge(name, saved, path) for name in options.judge_names]
    sample = read_sample(options)
    _require_same_rubric(sample, saved, path)
    tail = drift.tail_for(len(saved.judges))
    checked = [
        _checked(_assessed(sample, judge, earlier), earlier, tail, margin)
        for judge, earlier in zip(sample.judges, judges, strict=True)
    ]
    return DriftCheck(
        **dict(sample.summary(_warnings(sample, saved, judges))),
        verdict=drift.overall([judge.verdict for judge in checked]),
        minimums_broken=any(judge.minimums_broken for judge in checked),
        margin=margin,
        complete=sample.complete,
        saved_base_rate=saved.base_rate,
        trivial=baselines_of(sample.rows),
        judges=checked,
    )


def _assessed(sample: Sample, judge: Judge, saved: SavedJudge) -> Assessment:
    assert saved.threshold is not None
    sign, allow_missing = sample.options.sign, sample.options.allow_missing
    flagged = judge.scores >= sign * saved.threshold
    if saved.platt is None:
        predictions = Predictions(judge.scores, flagged, flagged, np.zeros(len(flagged)))
        lacking = NotMeasured("no scaling was saved")
        return Assessment(sample, judge, predictions, allow_missing, no_probabilities=lacking)
    probabilities = saved.platt.probabilities(sign * judge.scores)
    predictions = Predictions(judge.scores, flagged, flagged, probabilities)
    return Assessment(sample, judge, predictions, allow_missing)


def _checked(assessed: Assessment, saved: SavedJudge, tail: float, margin: float) -> CheckedJudge:
    assert saved.threshold is not None
    new = drift.figures(assessed.predictions, assessed.rows, tail, saved.platt is not None)
    tests = {}
    for name in drift.TESTS:
        reference = saved.references.get(name)
        change = drift.change(reference, new[name])
        verdict = drift.verdict_on(change, margin)
        tests[name] = DriftTest(saved=reference, new=new[name], change=change, verdict=verdict)
    checks = {}
    for name, check in against_minimums(
        assessed.measures, assessed.sample.options.minimums
    ).items():
        high = new["sensitivity" if name == "recall" else name].high
        checks[name] = MinimumRecheck(
            **dict(check), broken=high is not None and high < check.minimum
        )
    return CheckedJudge(
        **dict(assessed.figures()),
        verdict=drift.overall([test.verdict for test in tests.values()]),
        drift=tests,
        minimums=checks,
        minimums_broken=any(check.broken for check in checks.values()),
        threshold=saved.threshold,
        platt=saved.platt,
        curves=curves_of(assessed),
    )


def _completed(options: CalibrateOptions, saved: SavedCalibration) -> CalibrateOptions:
    usable = [judge for judge in saved.judges if judge.threshold is not None] or saved.judges
    options = replace(
        options,
        **vars(saved.rule),
        human=options.human or saved.human,
        judge=options.judge or [judge.column for judge in usable],
        cluster=options.cluster or saved.cluster,
        min_precision=options.minimums.get("precision", saved.minimums.get("precision")),
        min_recall=options.minimums.get("recall", saved.minimums.get("recall")),
    )
    options.require_columns()
    return options


def _saved_judge(name: str, saved: SavedCalibration, path: Path) -> SavedJudge:
    judge = next((judge for judge in saved.judges if judge.name == name), None)
    if judge is None:
        names = listed_in_full([judge.name for judge in saved.judges])
        raise EbaError(
            f"is for the judge {names}, not {quoted(name)}",
            file=path,
            remedy=f"If the column holds that judge's scores, say so with {flag('judged_by')}. "
            f"If it is another judge: {_advice_to_recalibrate().lower()}",
        )
    if judge.threshold is None:
        raise EbaError(
            f"has no threshold for {quoted(name)}", file=path, remedy=_advice_to_recalibrate()
        )
    return judge


def _require_same_rule(stated: Rule, saved: SavedCalibration, path: Path) -> None:
    for name in stated.given():
        if listed(getattr(stated, name)) != listed(getattr(saved.rule, name)):
            option = flag(name)
            raise EbaError(
                f"was not made with this {option}",
                file=path,
                remedy=f"Leave out {option}: the saved rule is used.",
            )


def _require_same_rubric(sample: Sample, saved: SavedCalibration, path: Path) -> None:
    if sample.rubric is None:
        cause = "does not say which one rubric its scores are under"
        raise sample.options.error(cause, how_to_name_rubric())
    if sample.rubric != saved.rubric:
        raise EbaError(
            f"is for the rubric {saved.rubric[:16]}, not {sample.rubric[:16]}",
            file=path,
            remedy=f"Give the same rubric. If it has changed: {_advice_to_recalibrate().lower()}",
        )


def _advice_to_recalibrate() -> str:
    return f"Calibrate it afresh, without {flag('check')}."


def _warnings(sample: Sample, saved: SavedCalibration, judges: list[SavedJudge]) -> list[str]:
    warnings = []
    if saved.weighted and not sample.rows.is_weighted:
        warnings.append("The saved sample was drawn with unequal chances, and this one has none.")
    for judge, earlier in zip(sample.judges, judges, strict=True):
        if items_digest(sample, judge) == earlier.items:
            warnings.append(
                f"These are the very labels and scores that {judge.name} was calibrated on, so "
                "they can show no drift, and its figures are not held out."
            )
        if earlier.qualifies is False:
            warnings.append(f"{judge.name} did not qualify when it was calibrated.")
    return warnings
