"""`eba judge calibrate --check`: a saved calibration on new labels, with nothing refitted."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from eba.core.errors import EbaError
from eba.core.estimate import NotMeasured
from eba.core.hashing import Json
from eba.files.decoding import quoted
from eba.judges.calibration import drift, rubrics
from eba.judges.calibration.assessment import Assessment, curves_of, trivial_judges
from eba.judges.calibration.calibrate import against_minimums
from eba.judges.calibration.options import Minimums, Rule, Source
from eba.judges.calibration.readings import Readings
from eba.judges.calibration.sample import Judge, Sample, read_sample
from eba.judges.calibration.saved import Saved, SavedJudge, items_digest, read_saved

AGAIN = "Calibrate it afresh, without --check."


def check(
    source: Source, path: Path, rule: Rule, minimums: Minimums, margin: float, allow_missing: bool
) -> Json:
    """`rule` and `minimums` hold what the user stated. The saved ones supply the rest."""
    if not 0 < margin < 1:
        raise EbaError(f"--margin is {margin:g}", remedy="Give a share between 0 and 1.")
    saved = read_saved(path)
    _require_same_rule(rule, saved, path)
    source = _completed(source, saved)
    judges = [_saved_judge(name, saved, path) for name in source.judge_names]
    sample = read_sample(source, saved.rule)
    _require_same_rubric(sample, saved, path)
    required = Minimums(**saved.minimums.given | minimums.given)
    tail = drift.tail_for(len(saved.judges))
    checked = [
        _checked(_assessed(sample, judge, earlier, allow_missing), earlier, required, tail, margin)
        for judge, earlier in zip(sample.judges, judges, strict=True)
    ]
    return {
        "format": 1,
        "verdict": drift.overall([judge["verdict"] for judge in checked]),
        "minimums_broken": any(judge["minimums_broken"] for judge in checked),
        "margin": margin,
        **sample.to_json(),
        "notes": sample.notes + _warnings(sample, saved, judges),
        "complete": all(judge.scored.all() for judge in sample.judges),
        "saved_base_rate": saved.base_rate,
        "trivial": trivial_judges(sample.rows),
        "judges": checked,
    }


def _assessed(sample: Sample, judge: Judge, saved: SavedJudge, allow_missing: bool) -> Assessment:
    assert saved.threshold is not None
    sign = sample.rule.sign
    flagged = judge.scores >= sign * saved.threshold
    if saved.platt is None:
        readings = Readings(judge.scores, flagged, flagged, np.zeros(len(flagged)))
        lacking = NotMeasured("no scaling was saved")
        return Assessment(sample, judge, readings, allow_missing, no_probabilities=lacking)
    probabilities = saved.platt.probabilities(sign * judge.scores)
    readings = Readings(judge.scores, flagged, flagged, probabilities)
    return Assessment(sample, judge, readings, allow_missing)


def _checked(
    assessed: Assessment, saved: SavedJudge, minimums: Minimums, tail: float, margin: float
) -> Json:
    new = drift.figures(assessed.readings, assessed.rows, tail, saved.platt is not None)
    tests: Json = {}
    for name in drift.TESTS:
        reference = saved.references.get(name)
        change = drift.change(reference, new[name])
        tests[name] = {
            "saved": reference and asdict(reference),
            "new": new[name].to_json(),
            "change": change.to_json(),
            "verdict": drift.verdict_on(change, margin),
        }
    checks = against_minimums(assessed.measures, minimums)
    for name, each in checks.items():
        high = new["sensitivity" if name == "recall" else name].high
        each["broken"] = high is not None and high < each["minimum"]
    return {
        "name": saved.name,
        "verdict": drift.overall([test["verdict"] for test in tests.values()]),
        "drift": tests,
        "minimums": checks,
        "minimums_broken": any(each["broken"] for each in checks.values()),
        "threshold": saved.threshold,
        "platt": saved.platt and asdict(saved.platt),
        **assessed.to_json(),
        "curves": curves_of(assessed),
    }


def _completed(source: Source, saved: Saved) -> Source:
    usable = [judge for judge in saved.judges if judge.threshold is not None] or saved.judges
    source = replace(
        source,
        human=source.human or saved.human,
        judges=source.judges or [judge.column for judge in usable],
        cluster=source.cluster or saved.cluster,
    )
    source.require_complete()
    return source


def _saved_judge(name: str, saved: Saved, path: Path) -> SavedJudge:
    judge = next((judge for judge in saved.judges if judge.name == name), None)
    if judge is None:
        names = rubrics.listed([judge.name for judge in saved.judges])
        raise EbaError(
            f"is for the judge {names}, not {quoted(name)}",
            file=path,
            remedy=f"If the column holds that judge's scores, say so with --judged-by. "
            f"If it is another judge: {AGAIN.lower()}",
        )
    if judge.threshold is None:
        raise EbaError(f"has no threshold for {quoted(name)}", file=path, remedy=AGAIN)
    return judge


def _require_same_rule(stated: Rule, saved: Saved, path: Path) -> None:
    for field, value in vars(stated).items():
        if value is not getattr(Rule(), field) and value != getattr(saved.rule, field):
            option = f"--{field.replace('_', '-')}"
            raise EbaError(
                f"was not made with this {option}",
                file=path,
                remedy=f"Leave out {option}: the saved rule is used.",
            )


def _require_same_rubric(sample: Sample, saved: Saved, path: Path) -> None:
    if sample.rubric is None:
        cause = "does not say which one rubric its scores are under"
        raise EbaError(cause, file=sample.source.file, remedy=rubrics.HOW_TO_NAME)
    if sample.rubric != saved.rubric:
        raise EbaError(
            f"is for the rubric {saved.rubric[:16]}, not {sample.rubric[:16]}",
            file=path,
            remedy=f"Give the same rubric. If it has changed: {AGAIN.lower()}",
        )


def _warnings(sample: Sample, saved: Saved, judges: list[SavedJudge]) -> list[str]:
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
