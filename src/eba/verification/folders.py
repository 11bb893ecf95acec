"""Checks a folder: each receipt and ledger, and that the scorecard follows from them."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from eba.core.errors import EbaError, Mismatch
from eba.core.hashing import Json
from eba.core.mismatches import Problem, compare_facts
from eba.core.model import Model
from eba.core.scoring_version import version_of
from eba.files.documents import read_json, unless_later
from eba.report.progress import Reporter
from eba.runs.case_kinds import secret_plan_in
from eba.runs.folder import RunFolder
from eba.runs.gate import BLOCKED
from eba.runs.plan import Plan
from eba.runs.publishing import framed
from eba.runs.scorecard import failed_checks
from eba.runs.welfare import findings_in, read_claim, why_outdated, why_unfit
from eba.tracks.base.file_check import FileCheck, FileCheckers, by_kind
from eba.tracks.base.verification import (
    Recomputed,
    StoredRun,
    verification_of,
    without,
)
from eba.verification.result import FolderCheck

_NO_SCORECARD = "No scorecard was checked."
_NOT_CHECKED = (
    "Not checked: the scorecard's sentences, provenance and failures, the page, and the subject's "
    "name."
)


def check_folder(
    path: Path, checkers: FileCheckers, given: Mapping[str, Model] | None = None
) -> FolderCheck:
    """`given` has the scores of tracks whose records are elsewhere. The caller vouches for them."""
    folder, given = RunFolder(path), given or {}
    is_run = folder.scorecard.exists() or folder.store.exists()
    files = _check_files(folder, checkers, is_run=is_run)
    if not is_run or any(each.problems for each in files):
        return FolderCheck(path, files, _NO_SCORECARD)
    scorecard = read_json(folder.scorecard)
    plan = plan_of(scorecard, folder)
    try:
        version = version_of(scorecard, folder.scorecard)
    except Mismatch as error:
        return FolderCheck(path, files, _NO_SCORECARD, [Problem("scorecard:", error.cause)])
    run = StoredRun(folder, plan, scorecard, files, checkers.options, given.keys())
    tracks = [verification_of(name, plan) for name in plan.tracks]
    if mismatches := [problem for track in tracks for problem in track.mismatches(run)]:
        return FolderCheck(path, files, _NO_SCORECARD, mismatches)
    recomputed = {
        track.name: track.beside_stated(run, given[track.name])
        if track.name in given
        else track.recompute(run)
        for track in tracks
    }
    return _check_scorecard(run, version, recomputed, _unplanned_records(run, checkers))


def keeps_its_keys(path: Path) -> bool:
    """Whether it is a secret run with its store. Any fault is left for the check to report."""
    folder = RunFolder(path)
    with suppress(EbaError):
        is_secret = plan_of(read_json(folder.scorecard), folder).secret_tracks()
        return bool(is_secret and secret_plan_in(path))
    return False


def suites_left(path: Path, suites: Sequence[str], withheld: Collection[str] = ()) -> list[str]:
    """Less those that serve to replay a track whose records are in the folder."""
    folder = RunFolder(path)
    plan = plan_of(read_json(folder.scorecard), folder)
    kept = (verification_of(name, plan) for name in plan.tracks if name not in withheld)
    taken = {track.suite_among(suites) for track in kept}
    return [each for each in suites if each not in taken]


def _check_files(folder: RunFolder, checkers: FileCheckers, *, is_run: bool) -> list[FileCheck]:
    """In a run's folders, a file must be of that folder's kind, whatever it looks like."""
    places = {folder.path / each.folder: each.check for each in checkers.by_noun.values()}
    if not is_run and not any(place.is_dir() for place in places):
        places = {folder.path: checkers.check}
    waiting = [(check, path) for at, check in places.items() for path in sorted(at.glob("*.json"))]
    if not waiting and not folder.scorecard.exists():
        raise EbaError(
            "the folder holds no receipts, ledgers or predictions, so there is nothing to check",
            file=folder.path,
            remedy="If its run was interrupted, continue it, or write them with eba report.",
        )
    files = []
    with Reporter(quiet=len(waiting) < 100).working("Files", len(waiting)) as advance:
        for check, path in waiting:
            files.append(check(path))
            advance(1)
    return files


def _unplanned_records(run: StoredRun, checkers: FileCheckers) -> list[Problem]:
    expected, found = run.plan.tracks.keys() - set(run.withheld), by_kind(run.files)
    return [
        Problem(f"{checker.folder}/", checker.when_unplanned)
        for noun, checker in checkers.by_noun.items()
        if found[noun] and checker.track not in expected
    ]


def _check_scorecard(
    run: StoredRun, version: int, tracks: Mapping[str, Recomputed], unplanned: list[Problem]
) -> FolderCheck:
    """Builds the scorecard around the tracks' recomputed scores, and compares the stored one."""
    claims, unfit = _attached_claims(run.folder, run.plan)
    problems = [*(each for own in tracks.values() for each in own.problems), *unplanned, *unfit]
    notes = [note for own in tracks.values() for note in own.notes]
    if claims:
        notes.append("Welfare was recomputed from claims/, whose trials were not analysed again.")
        notes += [said for each in claims for said in (*findings_in(each), *why_outdated(each))]

    stated = without(run.scorecard, "provenance")
    stated |= {name: own.stated for name, own in tracks.items()}
    scores = {name: own.actual for name, own in tracks.items()}
    complete = all(own.complete for own in tracks.values())
    today = framed(run.plan, scores, complete, run.allow_missing, claims)
    if unfit:
        today["welfare"] = stated.get("welfare")  # It would only repeat their fault, at length.
    found = compare_facts(stated, today, "scorecard", version)
    problems += [each.problem("recomputing") for each in found.unexplained]

    if _says_blocked(today) and not problems and not _says_blocked(run.scorecard):
        problems.append(Problem("scorecard.gate.status", f"is not {BLOCKED}, as the records are"))
    if (fails := _failed_checks(today)) is None:
        problems.append(Problem("scorecard", "has checks that are not as EBA writes them"))
    # A stored scorecard may be older than a check, and lack its keys.
    stated_fails = len(_failed_checks(run.scorecard) or ()) or _says_blocked(run.scorecard)
    return FolderCheck(
        run.folder.path,
        run.files,
        " ".join([*notes, _NOT_CHECKED]),
        problems,
        unchecked=[each for own in tracks.values() for each in own.unchecked],
        today=today,
        parts=[part for own in tracks.values() for part in own.parts],
        digests={name: each for own in tracks.values() for name, each in own.digests.items()},
        findings=found,
        failed_checks=fails or (),
        omits_a_failure=len(fails or ()) > stated_fails,
    )


def _says_blocked(scorecard: Json) -> bool:
    """No change of method excuses a scorecard that hides a violation."""
    gate = scorecard.get("gate")
    return isinstance(gate, dict) and gate.get("status") == BLOCKED


def _failed_checks(scorecard: Json) -> list[str] | None:
    try:
        return failed_checks(scorecard)
    except (KeyError, TypeError, ValueError, AttributeError):
        return None


def _attached_claims(folder: RunFolder, plan: Plan) -> tuple[list[Json], list[Problem]]:
    claims, problems = {}, []
    for path in sorted(folder.claims.glob("*.json")):
        try:
            claim = read_claim(path)
            fault = why_unfit(claim, plan)
        except EbaError as error:
            fault = error.cause
        if fault:
            problems.append(Problem(f"{folder.claims.name}/{path.name}", fault))
        else:
            claims[claim["digest"]] = claim
    return list(claims.values()), problems


def plan_of(scorecard: Json, folder: RunFolder) -> Plan:
    try:
        plan = Plan.model_validate(unless_later(scorecard, folder.scorecard)["plan"])
        if not plan.tracks or not all(isinstance(scorecard[name], dict) for name in plan.tracks):
            raise ValueError("no scores")
    except (KeyError, TypeError, ValueError) as error:
        raise EbaError(
            "this is not a whole scorecard: its plan or its scores cannot be read",
            file=folder.scorecard,
            remedy="Write it again with eba report, or upgrade EBA if a newer one wrote it.",
        ) from error
    return plan
