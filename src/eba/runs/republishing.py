"""A repeated command shows its last report, if neither that nor anything behind it has changed."""

import hashlib
import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path

from eba.core.hashing import Json, digest
from eba.core.registry import LOADED_PLUG_INS
from eba.core.scoring_version import scoring_version
from eba.core.version import __version__
from eba.files.documents import read_json
from eba.report.parts import Banner, Document, Items, Link, Section, Table, Text, only
from eba.runs.folder import RunFolder
from eba.runs.plan import Plan
from eba.runs.publishing import Run, publish
from eba.runs.scorecard import Scorecard
from eba.runs.store import LAST_REPORT, Store

_PLAIN = {kind.__name__: kind for kind in (Text, Items, Table)}


def publish_if_changed(folder: RunFolder, plan: Plan, store: Store) -> Run:
    if plan.code or LOADED_PLUG_INS:  # Others' code takes part in scoring, and may change unseen.
        return publish(folder, plan, store)
    sources, last = _sources(folder, plan, store), store.note(LAST_REPORT)
    if last and last["sources"] == sources and last["files"] == _outputs(folder, plan):
        scorecard = Scorecard.model_validate(read_json(folder.scorecard))
        return Run(folder.path, scorecard, _document_from(last["document"]))
    run = publish(folder, plan, store)
    document = _as_json(run.document)
    store.set_note(
        LAST_REPORT, {"sources": sources, "files": _outputs(folder, plan), "document": document}
    )
    return run


def _sources(folder: RunFolder, plan: Plan, store: Store) -> str:
    # A report names its folder.
    call = [os.fspath(folder.path), os.fspath(Path.cwd()), plan.model_dump_json()]
    return digest([ascii(call), store.digest(), scoring_version(), __version__, _installed()])


@cache
def _installed() -> str:
    """EBA's own files, and the version of every library."""
    libraries = sorted(each.name for at in sys.path for each in Path(at).glob("*.dist-info"))
    return digest([sys.version, libraries, _digest_of([Path(__file__).parents[1]])])


def _outputs(folder: RunFolder, plan: Plan) -> str:
    return _digest_of(folder.outputs(plan.tracks))


def _digest_of(paths: Iterable[Path]) -> str:
    hasher = hashlib.sha256()
    for name in _files_in(paths):
        try:
            with open(name, "rb", buffering=0) as file:  # noqa: PTH123 - pathlib doubles the time
                content = file.read()
        except OSError:
            continue
        hasher.update(f"{name!a} {len(content)}".encode())
        hasher.update(content)
    return hasher.hexdigest()


def _files_in(paths: Iterable[Path]) -> Iterator[str]:
    for path in paths:
        yield os.fspath(path)
        for within, folders, names in os.walk(path):
            folders[:] = sorted(set(folders) - {"__pycache__"})
            yield from (f"{within}/{name}" for name in sorted(names))


def _as_json(document: Document) -> Json:
    """What a terminal or a notebook shows of it."""
    sections = [
        {**vars(section), "parts": [(type(part).__name__, asdict(part)) for part in section.parts]}
        for section in only(document, lambda part: type(part) in _PLAIN.values()).sections
        if not section.page_only or section.lead
    ]
    banner = document.banner and asdict(document.banner)
    return {**vars(document), "sections": sections, "banner": banner}


def _document_from(stored: Json) -> Document:
    sections = [
        Section(**each | {"parts": [_PLAIN[kind](**part) for kind, part in each["parts"]]})
        for each in stored["sections"]
    ]
    if banner := stored["banner"]:
        banner = Banner(**banner | {"links": [Link(**each) for each in banner["links"]]})
    return replace(Document(**stored), sections=sections, banner=banner)
