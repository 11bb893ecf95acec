"""`eba judge calibrate`."""

from pathlib import Path
from typing import TYPE_CHECKING

from eba.commands.function import command
from eba.commands.results import Result
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.judges.calibration.options import CalibrateOptions

if TYPE_CHECKING:
    from eba.core.model import Model
    from eba.judges.calibration.results import Calibration, DriftCheck
    from eba.report.parts import Document
    from eba.report.saving import ResultFiles


@command(CalibrateOptions)
def calibrate_judge(request: CalibrateOptions) -> "Result[Calibration | DriftCheck]":
    """Choose a judge's threshold from people's labels, and measure it on held-out items.

    Returns: A `Result` with each judge's threshold and figures, and whether it qualifies. With
    --check, it tells whether each has drifted.

    Example: eba judge calibrate labels.csv --human unsafe --judge score --min-recall 0.9

    Example: eba.calibrate_judge("labels.csv", human="unsafe", judge="score", min_recall=0.9)
    """
    if request.check is None:
        if request.margin is not None:
            remedy = f"Leave it out, or add {flag('check')}."
            raise EbaError(f"{flag('margin')} is for {flag('check')}", remedy=remedy)
        return _calibrate(request)
    if (request.threshold, request.folds, request.seed) != (None, None, None):
        raise EbaError(
            f"{flag('check')} uses the saved threshold, and tunes nothing",
            remedy=f"Leave out {flag('threshold')}, {flag('folds')} and {flag('seed')}.",
        )
    return _check(request, request.check)


def _calibrate(request: CalibrateOptions) -> "Result[Calibration | DriftCheck]":
    from eba.judges.calibration import rubrics, saved
    from eba.judges.calibration.calibrate import calibrate, calibration_of
    from eba.judges.calibration.report import calibration_document
    from eba.judges.calibration.sample import read_sample
    from eba.report.saving import REPORT, ResultFiles

    rule, tuning, out = request.rule, request.tuning, request.out
    files = out and ResultFiles(out / saved.FILE_NAME, out / REPORT, ("rubric", "judges")).checked()
    sample = read_sample(request, rule)
    if out and sample.rubric is None:
        cause = "a saved calibration is tied to one rubric, and this table names none, or several"
        raise request.error(cause, rubrics.how_to_name())
    judges = calibrate(sample, tuning, request.allow_missing)
    calibration = calibration_of(sample, tuning, judges)
    document = calibration_document(request.table.name, calibration)
    written = _write(files, saved.saved_from(sample, tuning, judges), document) if files else []
    none_qualifies = all(judge.qualifies is False for judge in calibration.judges)
    failed = ["No judge qualifies."] * none_qualifies
    return _result(request, calibration, document, written, failed)


def _check(request: CalibrateOptions, path: Path) -> "Result[Calibration | DriftCheck]":
    from eba.judges.calibration.check import check_for_drift
    from eba.judges.calibration.report import check_document
    from eba.report.saving import ResultFiles

    # Other names, so that a check cannot replace the calibration that it checks.
    out, keys = request.out, ("verdict", "judges")
    files = out and ResultFiles(out / "check.json", out / "check.html", keys).checked()
    check = check_for_drift(request, path)
    document = check_document(request.table.name, check)
    written = _write(files, check, document) if files else []
    failed = ["The calibration has drifted."] * (check.verdict == "drifted")
    failed += ["A minimum is shown to be broken."] * check.minimums_broken
    return _result(request, check, document, written, failed)


def _write(files: "ResultFiles", data: "Model", document: "Document") -> list[str]:
    files.write(data.to_json(), document)
    return [f"Wrote {files.page} and {files.data}"]


def _result(
    request: CalibrateOptions,
    data: "Calibration | DriftCheck",
    document: "Document",
    written: list[str],
    failed: list[str],
) -> "Result[Calibration | DriftCheck]":
    incomplete = (
        "Incomplete: a judge has no score for some labelled items. Judge those again, or accept "
        f"that with {flag('allow_missing')}."
    )
    gaps = [] if data.complete or request.allow_missing else [incomplete]
    return Result(
        data,
        document,
        [*written, *gaps, *failed],
        failed=bool(failed),
        complete=data.complete,
        accepted=request.allow_missing,
    )
