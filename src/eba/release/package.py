"""`eba release`: builds a package beside its place, scans it, and only then gives it its name."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib.metadata import distribution
from pathlib import Path
from typing import Literal

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import Json
from eba.core.model import Model
from eba.core.signing import Key, load_key
from eba.files.overwriting import check_output
from eba.files.writing import write_json, write_text
from eba.release import layout
from eba.release.campaign import campaign_for, campaign_item, campaign_lead
from eba.release.checklist import Checklist, ChecklistLine, Item, as_table, supplied
from eba.release.contents import Draft, Workspace
from eba.release.croissant import card
from eba.release.manifest import write_manifest
from eba.release.metadata import About, read_about
from eba.release.options import ReleaseRequest
from eba.release.private_cases import check_is_not_private, seals_near
from eba.release.scanner import Scanner
from eba.release.sealed_test import opening_for, opening_item, opening_lead
from eba.report.markdown import as_markdown
from eba.report.page import as_html
from eba.report.parts import Document, Part, Section, Table, Text
from eba.runs.folder import RunFolder

_ON_THE_MODEL_CARD = (
    "model_card",
    "intended_use",
    "groups",
    "campaign",
    "sealed_test",
    "limitations",
)


class ReleaseSummary(Model):
    format: Literal[1] = 1
    package: str
    kind: Literal["run", "trial"]
    digest: str
    signer: str | None
    withheld: dict[str, str]
    files: int
    checklist: list[ChecklistLine]


def release(request: ReleaseRequest, campaign: Json | None) -> tuple[ReleaseSummary, Document]:
    """`campaign` is the summary of the request's campaign, whose log was checked."""
    source, out, about = request.folder, request.out, read_about(request.about)
    key = load_key(request.key) if request.key else None
    check_is_not_private(source)
    _check_places(source, out)
    scanner = Scanner([source, out.parent])
    with _whole_or_nothing(out) as folder:
        seals = [*request.seal, *seals_near(source)]
        workspace = Workspace(folder, about, scanner, request.include, seals, request.every_split)
        draft = _with_tests(_draft(source, workspace), folder, request.opening, campaign)
        items = [*draft.items, *_of_the_publisher(about, key)]
        draft = replace(draft, title=about.title or draft.title, items=items)
        _write_documents(folder, draft, about)
        if found := next(scanner.in_folder(folder), None):
            raise EbaError(
                f"the package's {found[0]} would hold {found[1]}, so nothing was written",
                file=source,
                remedy=f"Take it out of the file for {flag('about')}, or make the result again "
                "without it.",
            )
        manifest = write_manifest(folder, draft.kind, draft.withheld, key)
    summary = ReleaseSummary(
        package=str(out),
        kind=manifest.kind,
        digest=manifest.digest,
        signer=manifest.signer,
        withheld=manifest.withheld,
        files=len(manifest.files),
        checklist=[item.line() for item in draft.items],
    )
    alerts = [each for each in draft.lead if each.startswith(("INCOMPLETE", "The records of"))]
    section = Section("Checklist", [as_table(draft.items)], alerts)
    return summary, Document(draft.title, [section], banner=draft.banner)


def _with_tests(draft: Draft, folder: Path, opening: Path | None, campaign: Json | None) -> Draft:
    """Adds the campaign that tuned the agent, and its sealed test."""
    opened = opening_for(opening, draft.agent_hash) if opening else None
    tuned = campaign_for(campaign, draft.agent_hash) if campaign else None
    lead, items = list(draft.lead), list(draft.items)
    if tuned:
        write_json(folder / layout.CAMPAIGN, tuned.to_json())
        lead.append(campaign_lead(tuned))
    if tuned or draft.kind == "run":
        items.append(campaign_item(tuned))
    if opened:
        write_json(folder / layout.OPENING, opened.to_json())
        lead.append(opening_lead(opened))
    return replace(draft, lead=lead, items=[*items, opening_item(opened)])


def _check_places(source: Path, out: Path) -> None:
    if not (RunFolder(source).store.is_file() or (source / layout.CLAIM).is_file()):
        cause = "is neither a run's folder nor a trial's: it has no store.sqlite or claim.json"
        remedy = "Name a folder that eba run or eba trial analyze wrote."
        raise EbaError(cause if source.exists() else "does not exist", file=source, remedy=remedy)
    check_output(out, remedy=f"Give {flag('out')} a new folder.")
    if out.resolve().is_relative_to(source.resolve()):
        cause = "lies within the folder that is released"
        raise EbaError(cause, file=out, remedy=f"Give {flag('out')} a folder beside it.")


def _draft(source: Path, workspace: Workspace) -> Draft:
    workspace.check_stated_rights()
    if RunFolder(source).store.is_file():
        from eba.release.run import draft_of_run

        return draft_of_run(source, workspace)
    from eba.release.trial import draft_of_trial

    return draft_of_trial(source, workspace)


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


def _of_the_publisher(about: About, key: Key | None) -> Iterator[Item]:
    yield supplied("intended_use", "Intended use", about.intended_use, "intended_use")
    yield supplied("licence", "Licence of the results", about.license, "license")
    yield supplied("authors", "Authors", "; ".join(about.authors), "authors")
    yield supplied("citation", "Citation", about.citation, "citation")
    if key is None:
        remedy = "Make a key with eba keygen, and give it with --key."
        yield Item("signature", "Signature", "absent", "No key was given.", remedy)
    else:
        said = "It is signed by this key. That means something only if you know whose it is:"
        parts = [Text(said), Text(key.public, verbatim=True)]
        yield Item("signature", "Signature", "present", f"{layout.SIGNATURE}.", parts=parts)


def _write_documents(folder: Path, draft: Draft, about: About) -> None:
    for extra in draft.extras:
        (folder / layout.EXTRA).mkdir(exist_ok=True)
        (folder / extra.place).write_bytes(extra.content)
    if licence := distribution("eba-bench").read_text("licenses/LICENSE"):
        write_text(folder / layout.LICENCE, licence)
    checklist = Checklist(items=[item.line() for item in draft.items])
    write_json(folder / layout.CHECKLIST, checklist.to_json())
    blocked = [f"{draft.banner.heading}."] if draft.banner else []
    summary = " ".join([*blocked, *draft.lead, draft.limits[0]])
    write_json(folder / layout.CARD, card(folder, draft.title, summary, draft.limits, about))
    opening = [Section("", [], draft.lead), *_described(about), draft.results]
    checking = [
        Text("With EBA installed, in this folder. Add --public-key with the publisher's key."),
        Text("eba verify .", verbatim=True),
    ]
    sections = [
        *opening,
        Section("Checklist", [as_table(draft.items)]),
        Section("Checking this package", checking),
        *(item.section() for item in draft.items),
    ]
    page = Document(draft.title, sections, draft.limits[0], banner=draft.banner)
    write_text(folder / layout.PAGE, as_html(page))
    write_text(folder / layout.README, _markdown(page))
    chosen = [item.section() for item in draft.items if item.name in _ON_THE_MODEL_CARD]
    model = replace(page, title=f"Model card: {draft.title}", sections=[*opening, *chosen])
    write_text(folder / layout.MODEL_CARD, _markdown(model))


def _markdown(page: Document) -> str:
    """With the tables' titles, which the renderer leaves out."""

    def titled(section: Section) -> Iterator[Part]:
        for part in section.parts:
            if isinstance(part, Table) and part.title and len(section.parts) > 1:
                yield Text(f"{part.title}:")
            yield replace(part, page_only=False) if isinstance(part, Table | Text) else part

    sections = [replace(each, parts=list(titled(each))) for each in page.sections]
    return as_markdown(replace(page, sections=sections))


def _described(about: About) -> Iterator[Section]:
    facts = {"Version": about.version, "Published": about.published, "Address": about.url}
    said = [about.description, " ".join(f"{name}: {each}" for name, each in facts.items() if each)]
    yield Section("From the publisher", [Text(text) for text in said if text])
