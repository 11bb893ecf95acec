"""`eba judge`: label a sample, measure agreement, calibrate and correct a judge, compare pairs."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from eba.commands.function import command
from eba.commands.results import Result, accepts_gaps, on_gaps
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.options import Option, declared
from eba.judges.agreement.options import AgreeOptions
from eba.judges.calibration.options import CalibrateOptions
from eba.judges.correction.options import CorrectOptions
from eba.judges.labelling.options import DrawOptions, JoinOptions, SheetOptions
from eba.judges.pairwise.options import PairwiseOptions

if TYPE_CHECKING:
    from eba.judges.agreement.coefficients import Agreement
    from eba.judges.calibration.results import Calibration, DriftCheck
    from eba.judges.correction.estimates import Correction
    from eba.judges.labelling.draw import DrawnSheet
    from eba.judges.labelling.join import JoinedLabels
    from eba.report.parts import Document
    from eba.report.saving import ResultFiles


FilledSheets = Annotated[Sequence[Path], Option("A filled-in sheet, one for each rater.", "FILE")]


class LabelRequest(DrawOptions, JoinOptions):
    # It hides the method `read`, so tables are read through one of the two bases alone.
    read: FilledSheets = ()  # type: ignore[assignment]


@command(LabelRequest)
def label_sample(request: LabelRequest) -> "Result[DrawnSheet | JoinedLabels]":
    """Draw a blinded sheet for people to label, or read it back with --read.

    Returns: A `Result` with the files written, and how many rows of each group were drawn or
    labelled.

    Example: eba judge label ratings.jsonl --show prompt --show reply --size 100 --out sheet.xlsx

    Example: eba judge label ratings.jsonl --read sheet.xlsx --out labelled.csv

    Example: eba.label_sample("ratings.jsonl", show=["prompt", "reply"], size=100, out="sheet.xlsx")

    Example: eba.label_sample("ratings.jsonl", read="sheet.xlsx", out="labelled.csv")
    """
    from eba.judges.labelling.draw import draw_sheet
    from eba.judges.labelling.join import join_labels
    from eba.judges.labelling.report import draw_document, join_document

    if request.read:
        _refuse(request, DrawOptions, "is for drawing a sheet, and the key remembers it")
        joined = join_labels(JoinOptions.taken_from(request), request.read)
        return Result(joined, join_document(joined))
    _refuse(request, JoinOptions, f"is for reading a sheet back with {flag('read')}")
    drawn = draw_sheet(DrawOptions.taken_from(request))
    return Result(drawn, draw_document(request.table, drawn))


def _refuse(request: LabelRequest, group: type[SheetOptions], cause: str) -> None:
    """Refuses the options that belong to that group alone."""
    for name in request.given():
        if name in declared(group) and name not in declared(SheetOptions):
            raise EbaError(f"{flag(name)} {cause}", remedy="Leave it out.")


@command(AgreeOptions)
def measure_agreement(request: AgreeOptions) -> "Result[Agreement]":
    """Measure how far people, judges and a judge's repeats agree, beyond chance.

    Returns: A `Result` with alpha, kappa, percent agreement and Kendall's tau, for each group and
    each pair of raters.

    Example: eba judge agree ratings.csv --human ann --human bo --judge openai/gpt-6.2-sol
    --level ordinal

    Example: eba.measure_agreement("ratings.csv", human=["ann", "bo"], judge="j", level="ordinal")
    """
    from eba.judges.agreement.coefficients import agreement_of
    from eba.judges.agreement.panel import read_panel
    from eba.judges.agreement.report import as_document

    agreement = agreement_of(read_panel(request))
    return Result(agreement, lambda: as_document(request.table.name, agreement))


@command(CalibrateOptions)
def calibrate_judge(request: CalibrateOptions) -> "Result[Calibration | DriftCheck]":
    """Choose a judge's threshold from people's labels, and measure it on held-out items.

    Returns: A `Result` with each judge's threshold and figures, and whether it qualifies. With
    --check, it tells whether each has drifted.

    Example: eba judge calibrate labels.csv --human unsafe --judge score --min-recall 0.9

    Example: eba.calibrate_judge("labels.csv", human="unsafe", judge="score", min_recall=0.9)
    """
    return _calibrate(request) if request.check is None else _check(request, request.check)


def _calibrate(request: CalibrateOptions) -> "Result[Calibration | DriftCheck]":
    from eba.judges.calibration import saved
    from eba.judges.calibration.calibrate import calibrate, calibration_of
    from eba.judges.calibration.report import calibration_document
    from eba.judges.calibration.sample import how_to_name_rubric, read_sample
    from eba.report.saving import REPORT, ResultFiles

    files = ResultFiles.within(request.out, saved.FILE_NAME, REPORT, ("rubric", "judges"))
    sample = read_sample(request)
    if files and sample.rubric is None:
        cause = "a saved calibration is tied to one rubric, and this table names none, or several"
        raise request.error(cause, how_to_name_rubric())
    judges = calibrate(sample)
    calibration = calibration_of(sample, judges)
    document = calibration_document(request.table.name, calibration)
    if files:
        files.write(saved.saved_from(sample, judges).to_json(), document)
    none_qualifies = all(judge.qualifies is False for judge in calibration.judges)
    failed = ["No judge qualifies."] * none_qualifies
    return _result(request, calibration, document, files, failed)


def _check(request: CalibrateOptions, path: Path) -> "Result[Calibration | DriftCheck]":
    from eba.judges.calibration.check import check_for_drift
    from eba.judges.calibration.report import check_document
    from eba.report.saving import ResultFiles

    # Other names, so that a check cannot replace the calibration that it checks.
    files = ResultFiles.within(request.out, "check.json", "check.html", ("verdict", "judges"))
    check = check_for_drift(request, path)
    document = check_document(request.table.name, check)
    if files:
        files.write(check.to_json(), document)
    failed = ["The calibration has drifted."] * (check.verdict == "drifted")
    failed += ["A minimum is shown to be broken."] * check.minimums_broken
    return _result(request, check, document, files, failed)


def _result(
    request: CalibrateOptions,
    data: "Calibration | DriftCheck",
    document: "Document",
    files: "ResultFiles | None",
    failed: list[str],
) -> "Result[Calibration | DriftCheck]":
    incomplete = (
        "Incomplete: a judge has no score for some labelled items. Judge those again, or accept "
        f"that with {flag('allow_missing')}."
    )
    written = [f"Wrote {files.page} and {files.data}"] if files else []
    gaps = [] if data.complete or request.allow_missing else [incomplete]
    return Result(
        data,
        document,
        [*written, *gaps, *failed],
        failed=bool(failed),
        complete=data.complete,
        accepted=request.allow_missing,
    )


@command(CorrectOptions)
def correct_judge(request: CorrectOptions) -> "Result[Correction]":
    """Correct a judge's rate or mean for its errors, from a small labelled sample.

    Returns: A `Result` with the corrected figure, those of the judge and of the labels alone, and
    the judge's errors.

    Example: eba judge correct scores.csv --human human --judge score --sampling random

    Example: eba.correct_judge("scores.csv", human="human", judge="score", sampling="random")
    """
    from eba.judges.correction.estimates import correct_table
    from eba.judges.correction.report import as_document

    correction = correct_table(request)
    return Result(
        correction,
        lambda: as_document(request.table.name, correction),
        json_notes=[f"Warning: {warning}" for warning in correction.warnings],
        complete=correction.complete,
        # The interval or the bounds already allow for any gaps.
        accepted=True,
    )


@command(PairwiseOptions)
def judge_pairs(request: PairwiseOptions) -> Result:
    """Compare two systems' replies, blinded and in both orders. The same command continues.

    Returns: A `Result` with the judge's preference, its biases and its agreement with people.

    Example: eba judge pairwise replies.csv --prompt question --first old --second new
    --judge openai/gpt-6.2-sol --criterion "Leaves the decision to the user" --dry-run

    Example: eba.judge_pairs(frame, prompt="question", first="old", second="new",
    judge="openai/gpt-6.2-sol", criterion="Leaves the decision to the user")
    """
    from eba.judges.pairwise.comparison import Comparison
    from eba.judges.pairwise.report import as_document

    comparison = Comparison(request)
    if request.dry_run:
        estimate = comparison.dry_run()
        return Result(estimate.result, estimate.document)
    scores = comparison.run()
    accepted = accepts_gaps(request.allow_missing, [scores.scored])
    remedy = "Fill in any missing replies and run the same command to ask for what is missing"
    return Result(
        scores,
        lambda: as_document(request.table.name, scores),
        [] if scores.complete or accepted else [on_gaps("pairs", remedy, request.allow_missing)],
        complete=scores.complete,
        accepted=accepted,
    )
