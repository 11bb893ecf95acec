"""`eba release`: builds a package in a hidden folder, scans it, and only then renames it."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Literal

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.model import Model
from eba.core.signing import load_key
from eba.files.overwriting import check_output
from eba.files.writing import write_json
from eba.improve.summary import Summary
from eba.release import layout
from eba.release.campaign import campaign_for, campaign_item, campaign_lead, read_summary
from eba.release.checklist import ChecklistLine, as_table, of_the_publisher
from eba.release.documents import Contents, write_documents
from eba.release.manifest import Kind, write_manifest
from eba.release.metadata import Metadata, read_metadata
from eba.release.options import ReleaseRequest
from eba.release.scanner import Scanner
from eba.release.sealed_test import opening_for, opening_item, opening_lead
from eba.release.withholding import check_is_not_private
from eba.report.parts import Document, Section
from eba.runs.folder import RunFolder


class ReleaseSummary(Model):
    format: Literal[1] = 1
    package: str
    kind: Kind
    digest: str
    signer: str | None
    withheld: dict[str, str]
    files: int
    checklist: list[ChecklistLine]


def release(request: ReleaseRequest) -> tuple[ReleaseSummary, Document]:
    campaign = read_summary(request.campaign) if request.campaign else None
    source, out = request.folder, request.out
    metadata = read_metadata(request.about, request.include)
    key = load_key(request.key) if request.key else None
    check_is_not_private(source)
    _check_places(source, out)
    scanner = Scanner([source, out.parent])
    with _whole_or_nothing(out) as folder:
        contents = _add_records(request, folder, metadata, scanner)
        contents = _with_tests(contents, folder, request.opening, campaign)
        items = [*contents.items, *of_the_publisher(metadata, key)]
        contents = replace(contents, title=metadata.title or contents.title, items=items)
        write_documents(folder, contents, metadata)
        if found := next(scanner.in_folder(folder), None):
            raise EbaError(
                f"the package's {found[0]} would hold {found[1]}, so nothing was written",
                file=source,
                remedy=f"Take it out of the file for {flag('about')}, or make the result again "
                "without it.",
            )
        manifest = write_manifest(folder, contents.kind, contents.withheld, key)
    summary = ReleaseSummary(
        package=str(out),
        kind=manifest.kind,
        digest=manifest.digest,
        signer=manifest.signer,
        withheld=manifest.withheld,
        files=len(manifest.files),
        checklist=[*contents.items],
    )
    alerts = [each for each in contents.lead if each.startswith(("INCOMPLETE", "The records of"))]
    section = Section("Checklist", [as_table(contents.items)], alerts)
    return summary, Document(contents.title, [section], banner=contents.banner)


def _with_tests(
    contents: Contents, folder: Path, opening: Path | None, campaign: Summary | None
) -> Contents:
    """Adds the campaign that tuned the agent, and its sealed test."""
    opened = opening_for(opening, contents.agent_hash) if opening else None
    tuned = campaign_for(campaign, contents.agent_hash) if campaign else None
    lead, items = list(contents.lead), list(contents.items)
    if tuned:
        write_json(folder / layout.CAMPAIGN, tuned.to_json())
        lead.append(campaign_lead(tuned))
    if tuned or contents.kind == "run":
        items.append(campaign_item(tuned))
    if opened:
        write_json(folder / layout.OPENING, opened.to_json())
        lead.append(opening_lead(opened))
    return replace(contents, lead=lead, items=[*items, opening_item(opened)])


def _check_places(source: Path, out: Path) -> None:
    if not (RunFolder(source).store.is_file() or (source / layout.CLAIM).is_file()):
        cause = "is neither a run's folder nor a trial's: it has no store.sqlite or claim.json"
        remedy = "Name a folder that eba run or eba trial analyze wrote."
        raise EbaError(cause if source.exists() else "does not exist", file=source, remedy=remedy)
    check_output(out, remedy=f"Give {flag('out')} a new folder.")
    if out.resolve().is_relative_to(source.resolve()):
        cause = "lies within the folder that is released"
        raise EbaError(cause, file=out, remedy=f"Give {flag('out')} a folder beside it.")


def _add_records(
    request: ReleaseRequest, folder: Path, metadata: Metadata, scanner: Scanner
) -> Contents:
    # Each kind has slow imports that the other does not need.
    if RunFolder(request.folder).store.is_file():
        from eba.release.run import package_run

        return package_run(request, folder, metadata, scanner)
    from eba.release.trial import package_trial

    return package_trial(request, folder, metadata, scanner)


@contextmanager
def _whole_or_nothing(out: Path) -> Iterator[Path]:
    partial = out.with_name(f".{out.name}.{secrets.token_hex(4)}.part")
    try:
        partial.mkdir(parents=True)
        yield partial
        # This fails if a folder with anything in it has appeared meanwhile.
        partial.rename(out)
    except OSError as error:
        remedy = "Choose a new folder, where you may write and there is space."
        raise EbaError(f"cannot be written: {error.strerror}", file=out, remedy=remedy) from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)
