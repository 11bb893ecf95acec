"""`eba seal announce` and `eba seal open`."""

import typer

from eba.cli.options import AsJson, Concurrency, Jobs, MaxRetries
from eba.cli.output import show as show_result
from eba.cli.seal import Folder, KeyFile
from eba.cli.seal_subjects import Named, with_naming_options
from eba.core.errors import Exit
from eba.core.text import counted, printable


@with_naming_options
def announce(folder: Folder, key: KeyFile, named: Named, as_json: AsJson = False) -> None:
    """Name a candidate, and perhaps its comparator, in the public log. Nothing is scored.

    Example: eba seal announce final --key steward.key --agent mine.py --against careful
    """
    from eba.report.parts import Document, Section
    from eba.seal import opening as announcing

    with named.entered(folder, key) as entered:
        result = announcing.announce(*entered)
    own, other = result["candidate"], result["against"]
    lead = [
        f"Announced {own['name']}" + (f", against {other['name']}." if other else "."),
        f"Its agent hash: {own['hash']}",
        f"Publish {folder} again, then run eba seal open with the same options. "
        f"Left: {counted(result['openings_left'], 'opening')}.",
    ]
    show_result(result, Document("", [Section("", [], lead)]), as_json)


@with_naming_options
def open_once(
    folder: Folder,
    key: KeyFile,
    named: Named,
    max_retries: MaxRetries = None,
    jobs: Jobs = 1,
    concurrency: Concurrency = None,
    as_json: AsJson = False,
) -> None:
    """Score an announced candidate, once. Refused, worse, broken or blocked exits 1.

    Example: eba seal open final --key steward.key --agent mine.py --against careful
    """
    from eba.runs.runner import Execution
    from eba.seal.folder import opening_name
    from eba.seal.opening import open_seal
    from eba.seal.records import has_failed
    from eba.seal.report import opening_document

    how = Execution(jobs, concurrency)
    with named.entered(folder, key, max_retries) as entered:
        opening = open_seal(*entered, how)
    show_result(opening, opening_document(opening), as_json)
    if not as_json:
        print(printable(f"\nThe signed record: {folder / opening_name(opening['number'])}"))
    if has_failed(opening):
        raise typer.Exit(Exit.CHECK_FAILED)
