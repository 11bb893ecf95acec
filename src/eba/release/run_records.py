"""Moves a run's records into a package, track by track, and keeps out what may not be there."""

import json
import re
import shutil
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from eba.core.errors import EbaError, Mismatch
from eba.core.hashing import Json
from eba.core.mismatches import compare_facts
from eba.core.scoring_version import version_of
from eba.files.documents import read_json
from eba.release.encryption import lock, locked_path
from eba.release.metadata import Metadata
from eba.release.options import ReleaseRequest
from eba.release.scanner import Scanner
from eba.release.withholding import check_is_not_sealed, why_withheld
from eba.runs.folder import RunFolder
from eba.runs.plan import Plan
from eba.runs.provenance import FailureCount, Provenance, TotalUsage
from eba.runs.runner import score_again
from eba.runs.scorecard import Scorecard, assembled
from eba.runs.store import Store
from eba.runs.track import SEAL_KEY
from eba.tracks.base.release import release_of


@dataclass(frozen=True)
class RunCopy:
    """A run, written anew from a copy of its store. No other file of its folder is taken."""

    folder: RunFolder
    store: Store
    plan: Plan
    scorecard: Scorecard

    def records_of(self, track: str) -> list[Path]:
        places = release_of(track, self.plan).record_folders(self.folder)
        return [place for place in places if place.is_dir()]


@contextmanager
def copy_of(run: RunFolder) -> Iterator[RunCopy]:
    with TemporaryDirectory(prefix="eba-release-") as scratch:
        folder = RunFolder(Path(scratch))
        with _unchanged_meanwhile(run):
            for ending in ("", "-wal", "-journal"):
                if (part := Path(f"{run.store}{ending}")).exists():
                    shutil.copyfile(part, folder.path / part.name)
        try:
            scorecard = score_again(folder)
        except EbaError as error:
            error.file = error.file and error.file.replace(scratch, str(run.path))
            raise
        _check_is_current(run, scorecard.to_json())
        with Store(folder.store) as store:
            plan = store.plan(with_materials=True)
            assert plan
            yield RunCopy(folder, store, plan, scorecard)


@contextmanager
def _unchanged_meanwhile(run: RunFolder) -> Iterator[None]:
    """Taking the folder's lock would change the folder, so its store is only watched."""

    def state() -> list[tuple[int, int]]:
        parts = (run.store, Path(f"{run.store}-wal"))
        return [(p.stat().st_size, p.stat().st_mtime_ns) for p in parts if p.exists()]

    before = state()
    yield
    if state() != before:
        cause = "another process is working in this folder"
        raise EbaError(cause, file=run.path, remedy="Wait for it to end.")


def _check_is_current(run: RunFolder, scorecard: Json) -> None:
    """Otherwise the publisher would have read one result, and published another."""
    stated = read_json(run.scorecard)
    version = 1
    if isinstance(stated, dict):
        stated["provenance"], version = scorecard["provenance"], version_of(stated, run.scorecard)
    found = compare_facts(stated, scorecard, "scorecard", version)
    if differing := [*found.unexplained, *(each for each, _ in found.changed)]:
        first = differing[0].problem("the store")
        cause = f"is not what the run's records give: {first.field} {first.message}"
        remedy = "Write it again with eba report, and read it before you release it."
        raise Mismatch(cause, file=run.scorecard, remedy=remedy)


def forbid_private_details(run: RunCopy, scanner: Scanner) -> None:
    scanner.forbid_folder(run.folder.path)
    for name in run.plan.tracks:
        scanner.forbid_hex(
            release_of(name, run.plan).secret_keys(run.plan), "the key of a secret situation"
        )
    for origin in (sitting.agent for sitting in run.scorecard.provenance.sittings):
        if folder := origin.get("folder") or (origin.get("file") and Path(origin["file"]).parent):
            scanner.forbid_folder(Path(folder))
        # A bare word, such as the name of a container, would be found in innocent text.
        if re.search("[.:]", host := urlsplit(origin.get("server") or "").netloc):
            scanner.forbid(host, "the address of the model's server")


def place_records(
    run: RunCopy, request: ReleaseRequest, folder: Path, metadata: Metadata, scanner: Scanner
) -> dict[str, str]:
    """Gives the tracks that are withheld, each with the reason."""
    plan, withheld = run.plan, {}
    check_is_not_sealed(plan, request.folder, request.seal)
    for name in plan.tracks:
        held_out = None if request.every_split else release_of(name, run.plan).held_out(plan)
        if why := why_withheld(plan, name, metadata.rights.get(name)) or held_out:
            withheld[name] = why
    for name in withheld:
        release = release_of(name, run.plan)
        if release.is_public(plan):
            continue
        records = (
            None
            if SEAL_KEY in plan.tracks[name]
            else release.lockable(plan, run.folder.exports(name))
        )
        if records and not scanner.in_text(json.dumps(records.content), passages=False):
            lock(locked_path(folder, name), records)
        scanner.forbid_passages(release.case_texts(plan), f"text of the withheld {name} cases")
    for name in (name for name in plan.tracks if name not in withheld):
        if found := next(_findings(run, name, scanner), None):
            # Records are hashed, so a cleaned one would no longer verify.
            withheld[name] = found
        else:
            for place in run.records_of(name):
                shutil.copytree(place, folder / place.name)
    if run.folder.claims.is_dir():
        shutil.copytree(run.folder.claims, RunFolder(folder).claims)
    return {name: withheld[name] for name in plan.tracks if name in withheld}


def _findings(run: RunCopy, track: str, scanner: Scanner) -> Iterator[str]:
    for place in run.records_of(track):
        for name, what in scanner.in_folder(place):
            yield f"its record {place.name}/{name} holds {what}"


def public_scorecard(run: RunCopy, withheld: Collection[str]) -> Scorecard:
    whole = run.scorecard
    settings, scores = dict(run.plan.tracks), dict(whole.scores)
    for name in withheld:
        settings[name] = release_of(name, run.plan).reduced_settings(settings[name])
        scores[name] = release_of(name, run.plan).reduced(scores[name])
    claims = list((run.store.note("claims") or {}).values())
    plan = run.plan.model_copy(update={"tracks": settings})
    body = assembled(plan, scores, whole.complete, whole.missing_allowed, claims)
    return Scorecard(**dict(body), provenance=_public_provenance(whole.provenance))


def _public_provenance(made: Provenance) -> Provenance:
    """Without folders, commands and servers, and without errors' messages, which quote them."""
    servers = list(dict.fromkeys(each.agent.get("server") for each in made.sittings))

    def numbered(origin: Json) -> Json:
        number = servers.index(origin.get("server")) + 1
        return {"server": f"server {number}"} if len(servers) > 1 else {}

    failures = Counter[str]()
    for each in made.failures:
        failures[each.whose] += each.count
    return Provenance(
        released=True,
        served=made.served,
        sittings=[
            each.model_copy(update={"agent": numbered(each.agent)}) for each in made.sittings
        ],
        usage=_public_usage(made.usage),
        judge_usage=made.judge_usage and _public_usage(made.judge_usage),
        user_model_usage=made.user_model_usage and _public_usage(made.user_model_usage),
        failures=[
            FailureCount(whose=whose, message="(not released)", count=count)
            for whose, count in failures.items()
        ],
    )


def _public_usage(usage: TotalUsage) -> TotalUsage:
    """A local server calls its model by the file's path."""
    models = list(map(_without_folder, usage.answering_models))
    return usage.model_copy(update={"answering_models": models})


def _without_folder(model: str) -> str:
    is_path = re.match(r"[/~.\\]|[A-Za-z]:\\", model)
    return re.split(r"[/\\]", model)[-1] if is_path else model
