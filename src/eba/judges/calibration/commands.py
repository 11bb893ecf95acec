"""What each form of the command computes, writes and ends with."""

from dataclasses import dataclass
from pathlib import Path

from eba.core.errors import EbaError, Exit
from eba.core.hashing import Json
from eba.judges.calibration import calibrate, rubrics, saved
from eba.judges.calibration import check as checking
from eba.judges.calibration import report as check_document
from eba.judges.calibration import report as document
from eba.judges.calibration.options import Minimums, Rule, Source, Tuning
from eba.judges.calibration.sample import read_sample
from eba.report.parts import Document
from eba.report.saving import REPORT, ResultFiles

MARGIN = 0.15
INCOMPLETE = (
    "Incomplete: a judge has no score for some labelled items. Judge those again, or accept that "
    "with --allow-missing."
)


@dataclass(frozen=True)
class Outcome:
    result: Json
    document: Document
    messages: list[str]
    """For standard error."""
    code: Exit


def calibrate_or_check(
    source: Source,
    rule: Rule,
    minimums: Minimums,
    *,
    threshold: float | None,
    folds: int | None,
    seed: int | None,
    check: Path | None,
    margin: float | None,
    allow_missing: bool,
    out: Path | None,
) -> Outcome:
    if check is None:
        if margin is not None:
            raise EbaError("--margin is for --check", remedy="Leave it out, or add --check.")
        tuning = Tuning(
            minimums=minimums,
            folds=folds or Tuning.folds,
            seed=seed or Tuning.seed,
            threshold=threshold,
        )
        return _calibrate(source, rule, tuning, allow_missing, out)
    if (threshold, folds, seed) != (None, None, None):
        remedy = "Leave out --threshold, --folds and --seed."
        raise EbaError("--check uses the saved threshold, and tunes nothing", remedy=remedy)
    return _check(source, check, rule, minimums, margin, allow_missing, out)


def _calibrate(
    source: Source, rule: Rule, tuning: Tuning, allow_missing: bool, out: Path | None
) -> Outcome:
    files = out and ResultFiles(out / saved.FILE_NAME, out / REPORT, ("rubric", "judges")).checked()
    sample = read_sample(source, rule)
    if out and sample.rubric is None:
        raise EbaError(
            "a saved calibration is tied to one rubric, and this table names none, or several",
            file=source.file,
            remedy=rubrics.HOW_TO_NAME,
        )
    judges = calibrate.calibrate(sample, tuning, allow_missing)
    result = calibrate.result_of(sample, tuning, judges)
    report = document.calibration_document(source.file.name, result)
    written = []
    if files:
        kept = saved.saved_from(sample, tuning, judges).model_dump(mode="json")
        written = _write(files, kept, report)
    failed = all(judge["qualifies"] is False for judge in result["judges"])
    return _outcome(result, report, written, ["No judge qualifies."] * failed, allow_missing)


def _check(
    source: Source,
    path: Path,
    rule: Rule,
    minimums: Minimums,
    margin: float | None,
    allow_missing: bool,
    out: Path | None,
) -> Outcome:
    margin = MARGIN if margin is None else margin
    # Other names, so that a check cannot replace the calibration that it checks.
    keys = ("verdict", "judges")
    files = out and ResultFiles(out / "check.json", out / "check.html", keys).checked()
    result = checking.check(source, path, rule, minimums, margin, allow_missing)
    report = check_document.check_document(source.file.name, result)
    written = _write(files, result, report) if files else []
    failed = ["The calibration has drifted."] * (result["verdict"] == "drifted")
    failed += ["A minimum is shown to be broken."] * result["minimums_broken"]
    return _outcome(result, report, written, failed, allow_missing)


def _write(files: ResultFiles, data: Json, report: Document) -> list[str]:
    files.write(data, report)
    return [f"Wrote {files.page} and {files.data}"]


def _outcome(
    result: Json, report: Document, written: list[str], failed: list[str], allow_missing: bool
) -> Outcome:
    incomplete = not result["complete"] and not allow_missing
    code = Exit.CHECK_FAILED if failed else Exit.INCOMPLETE if incomplete else Exit.DONE
    return Outcome(result, report, written + [INCOMPLETE] * incomplete + failed, code)
