"""An audit from its request to its folder."""

import gc
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from eba.audits.folder import LINES, MARKDOWN, checked_files
from eba.audits.mandate_file import MandateFile, load_mandate
from eba.audits.options import AuditOptions
from eba.audits.report import as_document
from eba.audits.saved_case import save_case
from eba.audits.scan import scan
from eba.audits.scores import Audit
from eba.audits.scoring import score, trace_lines
from eba.audits.starter import write_starter
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.files.decoding import quoted
from eba.files.writing import locked, write_text
from eba.judges.cost import DryRun
from eba.report.markdown import as_markdown
from eba.report.parts import Document

if TYPE_CHECKING:
    from eba.audits.judging.work import JudgesWork


def dry_run(request: AuditOptions, folder: Path) -> DryRun:
    given = load_mandate(request.mandate)
    return _judges(request, given, folder).dry_run(scan(request, given))


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """The collector would walk the growing list of rows over and over, for a sixth of the time."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@_collecting_seldom()
def run_audit(request: AuditOptions, folder: Path) -> tuple[Audit, Document]:
    files = checked_files(request, folder)
    if request.save_case and not request.mandate:
        remedy = f"Audit once without {flag('save_case')}, which writes a starter."
        raise EbaError(f"{flag('save_case')} needs {flag('mandate')}", remedy=remedy)
    given = load_mandate(request.mandate)
    judges = _judges(request, given, folder) if request.judge else None
    found = scan(request, given)
    for option, names in (("show", request.show), ("save_case", request.save_case)):
        if unknown := set(names).difference(row.name for row in found.rows):
            cause = f"no trace is called {quoted(min(unknown))}, which {flag(option)} names"
            raise EbaError(cause, remedy=f"The first is {quoted(found.rows[0].name)}.")
    audit = score(found, given, request, judges.run(found) if judges else None)
    document = as_document(audit, found, request.show)
    with locked(folder):
        written = [] if given.path else [write_starter(found, folder)]
        written += [save_case(name, found, given, folder) for name in request.save_case]
        document = replace(document, sections=[*document.sections, *written])
        files.write(audit.to_json(), document)
        write_text(folder / MARKDOWN, as_markdown(document))
        write_text(folder / LINES, (json.dumps(e) + "\n" for e in trace_lines(found, request.by)))
    return audit, document


def _judges(request: AuditOptions, given: MandateFile, folder: Path) -> "JudgesWork":
    from eba.audits.judging.work import JudgesWork  # Slow to import, and most audits have none.

    return JudgesWork(request, given, folder)
