"""Compares two runs, two audits or two Inspect logs, and saves the result."""

from collections.abc import Mapping
from pathlib import Path

from eba.comparison import audit_report, log_report, report
from eba.comparison.audit_folders import holds_audit, read_audit
from eba.comparison.audit_verdicts import compare_audits
from eba.comparison.check import checked
from eba.comparison.log_reading import is_log
from eba.comparison.logs import compare_logs
from eba.comparison.options import CheckOptions, LogOptions
from eba.comparison.results import AnyComparison
from eba.comparison.runs import compare_runs, read_run
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.files.overwriting import check_output, matching
from eba.files.writing import write_text
from eba.report.markdown import as_markdown
from eba.report.parts import Document
from eba.report.saving import ResultFiles
from eba.runs.folder import RunFolder


def compare_paths(
    before: Path,
    after: Path,
    margins: Mapping[str, float],
    allow_missing: bool,
    demands: CheckOptions,
    of_logs: LogOptions,
    out: Path | None,
) -> tuple[AnyComparison, Document]:
    are_logs, of_audits = _are_logs(before, after, of_logs), _are_audits(before, after)
    if out and any(out.resolve().is_relative_to(each.resolve()) for each in (before, after)):
        cause = (
            "is a log" if are_logs else f"lies in {'an audit' if of_audits else 'a run'}'s folder"
        )
        raise EbaError(cause, file=out, remedy=f"Choose another {flag('out')}.")
    files = out and _checked_files(out)
    result: AnyComparison
    if are_logs:
        result = checked(compare_logs(before, after, margins, allow_missing, of_logs), demands)
        document = log_report.describe(result)
    elif of_audits:
        audits = read_audit(before), read_audit(after)
        result = checked(compare_audits(*audits, margins, allow_missing), demands)
        document = audit_report.describe(result)
    else:
        runs = read_run(before), read_run(after)
        result = checked(compare_runs(*runs, margins=margins, allow_missing=allow_missing), demands)
        document = report.describe(result)
    if files:
        files.write(result.to_json(), document)
        write_text(files.page.with_suffix(".md"), as_markdown(document))
    return result, document


def _are_logs(before: Path, after: Path, options: LogOptions) -> bool:
    if is_log(before) != is_log(after):
        log, other = (before, after) if is_log(before) else (after, before)
        cause = f"{log} is named as an Inspect log, and {other} is not"
        raise EbaError(cause, remedy="Compare two .eval or .json logs, two runs, or two audits.")
    for folder in () if is_log(before) else (before, after):
        if not RunFolder(folder).store.is_file() and (logs := sorted(folder.glob("*.eval"))):
            remedy = f"Name one, such as {logs[-1]}."
            raise EbaError("is a folder of Inspect logs", file=folder, remedy=remedy)
    if not is_log(before) and (given := options.given()):
        raise EbaError(f"{flag(given[0])} is only for Inspect logs", remedy="Leave it out.")
    return is_log(before)


def _are_audits(*folders: Path) -> bool:
    audits = [each for each in folders if holds_audit(each)]
    for other in folders if audits else ():
        if other not in audits and RunFolder(other).store.is_file():
            raise EbaError(
                f"{audits[0]} is an audit and {other} is a run, and they measure different things",
                remedy="Compare two runs, or two audits.",
            )
    return bool(audits)


def _checked_files(out: Path) -> ResultFiles:
    check_output(out / "comparison.md", matching(rb"(?m)^## .*\(after\) against .*\(before\)"))
    keys = ("before", "after")
    return ResultFiles(out / "comparison.json", out / "comparison.html", keys).checked()
