"""An audit's folder, and which files in it may be replaced."""

import hashlib
import json
from pathlib import Path

from eba.audits.options import AuditOptions
from eba.files.overwriting import IsOwn, check_output, holds, json_with, matching
from eba.report.saving import REPORT, ResultFiles

RESULT, LINES, MARKDOWN = "audit.json", "traces.jsonl", "report.md"
_KEYS = ("traces", "rules", "reading")


def folder_for(request: AuditOptions) -> Path:
    """The same files get the same folder, whatever the mandate."""
    key = json.dumps(sorted(str(each.resolve()) for each in request.files)).encode()
    return request.out or Path("eba-runs") / f"audit-{hashlib.sha256(key).hexdigest()[:8]}"


def checked_files(request: AuditOptions, folder: Path) -> ResultFiles:
    """A user's own log or notes may have one of these names, so each is known by its content."""
    files = ResultFiles(folder / RESULT, folder / REPORT, _KEYS, request.files).checked()
    is_ours = holds(files.data, json_with(*_KEYS))
    is_report = is_ours and holds(folder / MARKDOWN, matching(rb"(?m)^#+ Audit of [\d,]+ traces?$"))
    check_output(folder / MARKDOWN, force=is_report, inputs=request.files)
    is_list = begins_as(folder / LINES, matching(rb'\A\{"trace": .*, "digest": "'))
    check_output(folder / LINES, force=is_list, inputs=request.files)
    return files


def begins_as(path: Path, is_own: IsOwn) -> bool:
    """Only the first line is read, as a table may be large."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return is_own(file.readline())
