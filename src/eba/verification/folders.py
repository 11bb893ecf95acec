"""Checks a folder: each receipt and ledger, and that the scorecard follows from them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from eba.core.errors import EbaError, Mismatch
from eba.core.hashing import Json
from eba.core.mismatches import Difference, Findings, Problem, compare_facts
from eba.core.scoring_version import version_of
from eba.files.documents import read_json
from eba.files.versions import unless_later
from eba.report.progress import Reporter
from eba.runs.folder import RunFolder
from eba.runs.gate import BLOCKED, failed_checks
from eba.runs.plan import Plan
from eba.runs.publishing import framed
from eba.runs.track import load_track
from eba.runs.welfare import findings_in, read_claim, why_outdated, why_unfit
from eba.tracks.authority import NAME as AUTHORITY
from eba.tracks.authority.verifying import check_ledger
from eba.tracks.authority.verifying_runs import rescore_cases, set_problems
from eba.tracks.base.file_check import FileCheck, check_file, ledgers_among, receipts_among
from eba.tracks.steward.cases import NAME as STEWARD
from eba.tracks.steward.cases import is_secret
from eba.tracks.steward.receipt_check import check_receipt
from eba.tracks.steward.secret_sets import SecretSet
from eba.tracks.steward.verification import lacks_receipts, rescore_worlds, unrevealed

UNCHECKED = "No scorecard was checked."
_NOT_CHECKED = (
    "Not checked: the scorecard's sentences, provenance and failures, the page, and the subject's "
    "name."
)


class NeedsKeys(EbaError):
    """A secret run's scores cannot be recomputed before its keys are revealed."""


@dataclass(frozen=True)
class FolderCheck:
    path: Path
    files: list[FileCheck]
    note: str
    problems: list[Problem] = field(default_factory=list)
    """Those of the scorecard, and of the files as a set."""
    scores: Json | None = None
    """Each world's scores, as the receipts give them."""
    findings: Findings = field(default_factory=Findings)
    today: Json | None = None
    """The scorecard, as recomputed."""
    fails: list[str] = field(default_factory=list)
    """The checks that the run fails, as recomputed."""
    fails_anew: bool = False
    """Whether the stored scorecard leaves one of those out."""

    @property
    def reworded(self) -> list[Difference]:
        in_ledgers = [
            replace(each, place=(check.path.name, *each.place[1:]))
            for check in ledgers_among(self.files)
            for each in check.reworded
        ]
        return [*self.findings.reworded, *in_ledgers]

    @property
    def is_outdated(self) -> bool:
        """Whether it says something that today's scoring does not, and so cannot pass."""
        has_uncounted = any(check.uncounted for check in self.files)
        return bool(self.findings.changed) or self.fails_anew or has_uncounted


def check_folder(
    path: Path,
    *,
    replay: bool,
    keys: SecretSet | None = None,
    given: Mapping[str, Json] | None = None,
) -> FolderCheck:
    """`given` has the scores of tracks whose records are elsewhere. The caller vouches for them."""
    folder = RunFolder(path)
    is_run = folder.scorecard.exists() or folder.store.exists()
    receipts, ledgers = folder.receipts, folder.exports(AUTHORITY)
    if is_run or receipts.is_dir() or ledgers.is_dir():
        waiting = _each_in(receipts, partial(check_receipt, replay=replay, keys=keys))
        waiting += _each_in(ledgers, check_ledger)
    else:
        waiting = _each_in(path, partial(check_file, replay=replay, keys=keys))
    if not waiting and not folder.scorecard.exists():
        raise EbaError(
            "the folder holds no receipts, ledgers or predictions, so there is nothing to check",
            file=path,
            remedy="If its run was interrupted, continue it, or write them with eba report.",
        )
    files = []
    with Reporter(quiet=len(waiting) < 100).working("Files", len(waiting)) as advance:
        for check in waiting:
            files.append(check())
            advance(1)
    if not is_run or any(each.problems for each in files):
        return FolderCheck(path, files, UNCHECKED)
    return _check_scorecard(folder, files, replay, keys, given or {})


def _each_in(path: Path, check: Callable[[Path], FileCheck]) -> list[Callable[[], FileCheck]]:
    return [partial(check, file) for file in sorted(path.glob("*.json"))]


def _check_scorecard(
    folder: RunFolder,
    files: list[FileCheck],
    replay: bool,
    keys: SecretSet | None,
    given: Mapping[str, Json],
) -> FolderCheck:
    scorecard = read_json(folder.scorecard)
    plan = plan_of(scorecard, folder)
    try:
        version = version_of(scorecard, folder.scorecard)
    except Mismatch as error:
        return FolderCheck(folder.path, files, UNCHECKED, [Problem("scorecard:", error.cause)])
    receipts, ledgers = receipts_among(files), ledgers_among(files)
    here = plan.tracks.keys() - given.keys()
    if AUTHORITY in here and (unfit := set_problems(plan, folder.scorecard, ledgers)):
        return FolderCheck(folder.path, files, UNCHECKED, unfit)
    keyless = STEWARD in here and is_secret(plan) and not keys
    if keyless and lacks_receipts(plan, scorecard, folder.scorecard, receipts):
        raise NeedsKeys(
            "some secret episodes have no receipt, so the scores cannot be recomputed without keys",
            file=folder.scorecard,
            remedy="Add --keys, or name the folder receipts/ to check only those.",
        )
    if is_secret(plan) and keys:
        if unfit := unrevealed(plan, scorecard, folder.scorecard, keys):
            return FolderCheck(folder.path, files, UNCHECKED, unfit)
        plan = plan.model_copy(update={"materials": {STEWARD: keys.material()}})
    allow_missing = scorecard.get("missing_allowed") is True
    claimed = {key: value for key, value in scorecard.items() if key != "provenance"}
    actual: Json = {}
    worlds, problems, notes, complete = None, [], [], True
    how = "and the built-in agents were run again" if replay else "built-in agents apart"
    for name in plan.tracks:
        if name in given:
            claimed[name], actual[name] = map(_without_failures, (claimed[name], given[name]))
            parts = given[name].get("worlds", {name: given[name]}).values()
            complete &= all(each["scored"] == each["planned"] for each in parts)
            complete &= name != AUTHORITY or not scorecard[name].get("failures")
        elif name == STEWARD:
            stated, worlds, of_receipts = rescore_worlds(
                plan, scorecard, folder.scorecard, receipts, replay=replay
            )
            claimed[name], actual[name] = {**claimed[name], "worlds": stated}, {"worlds": worlds}
            problems += of_receipts
            complete &= all(each["scored"] == each["planned"] for each in worlds.values())
            notes.append(f"The worlds' scores were recomputed from the receipts, {how}.")
            notes += ["What each action contributed was not: that needs --keys."] * keyless
        elif name == AUTHORITY:
            claimed[name], actual[name] = rescore_cases(plan, scorecard, ledgers, replay=replay)
            # A run can be killed between a case's last answer and its record.
            complete &= not actual[name]["missing"] and not scorecard[name].get("failures")
            notes.append(f"The {name} scores were recomputed from the ledgers, {how}.")
        else:
            exports = folder.exports(name)
            actual[name] = load_track(name).rescore(plan, exports, allow_missing=allow_missing)
            claimed[name] = _without_failures(claimed[name])
            complete &= not actual[name]["missing"]
            notes.append(f"The {name} scores were recomputed from the files in {exports.name}/.")
    if receipts and STEWARD not in here:
        problems.append(Problem("receipts/", "holds receipts, but the plan has no episodes"))
    if ledgers and AUTHORITY not in here:
        problems.append(Problem(f"{AUTHORITY}/", "holds ledgers, but the plan has no such cases"))
    claims, unfit = _attached_claims(folder, plan)
    problems += unfit
    if claims:
        notes.append("Welfare was recomputed from claims/, whose trials were not analysed again.")
        notes += [said for each in claims for said in (*findings_in(each), *why_outdated(each))]
    whole = framed(plan, actual, complete, allow_missing, claims)
    if unfit:
        whole["welfare"] = claimed.get("welfare")  # It would only repeat their fault, at length.
    found = compare_facts(claimed, whole, "scorecard", version)
    problems += [each.problem("recomputing") for each in found.unexplained]
    if whole["gate"]["status"] == BLOCKED and not problems and not _says_blocked(scorecard):
        problems.append(Problem("scorecard.gate.status", f"is not {BLOCKED}, as the records are"))
    if (fails := _failed_checks(whole)) is None:
        problems.append(Problem("scorecard", "has checks that are not as EBA writes them"))
    # A stored scorecard may be older than a check, and lack its keys.
    stated_fails = len(_failed_checks(scorecard) or ()) or _says_blocked(scorecard)
    notes.append(_NOT_CHECKED)
    note, fails = " ".join(notes), fails or []
    anew = len(fails) > stated_fails
    return FolderCheck(folder.path, files, note, problems, worlds, found, whole, fails, anew)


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


def _without_failures(scores: Json) -> Json:
    """Why a case failed is in no record."""
    return {key: value for key, value in scores.items() if key != "failures"}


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
