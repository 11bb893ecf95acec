"""From two run folders to their comparison, and its files."""

from collections.abc import Mapping
from pathlib import Path

from eba.comparison.document import describe
from eba.comparison.runs import compare_runs, read_run
from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.files.overwriting import check_output, matching
from eba.files.writing import write_text
from eba.report.markdown import as_markdown
from eba.report.parts import Document
from eba.report.saving import ResultFiles

FAILING = ("worse", "blocked")


def has_failed(result: Json) -> bool:
    """A subject that broke scores as doing nothing, which is seldom shown to be worse."""
    return result["verdict"] in FAILING or bool(result["broken"])


def compare_folders(
    before: Path, after: Path, margins: Mapping[str, float], allow_missing: bool, out: Path | None
) -> tuple[Json, Document]:
    if out and any(out.resolve().is_relative_to(run.resolve()) for run in (before, after)):
        raise EbaError("lies in a run's folder", file=out, remedy="Choose another --out.")
    files = out and _checked_files(out)
    runs = read_run(before), read_run(after)
    result = compare_runs(*runs, margins=margins, allow_missing=allow_missing)
    document = describe(result)
    if files:
        files.write(result, document)
        write_text(files.page.with_suffix(".md"), as_markdown(document))
    return result, document


def _checked_files(out: Path) -> ResultFiles:
    check_output(out / "comparison.md", matching(rb"(?m)^## .*\(after\) against .*\(before\)"))
    keys = ("before", "after")
    return ResultFiles(out / "comparison.json", out / "comparison.html", keys).checked()
